"""Requests, and answers that are read with their question."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import FAMILIES, RECORDS, SMALL_TABLE, make_tokenizer, new_pipeline, record, triplets

import spectral_absa as absa
from spectral_absa.data.records import parse_records
from spectral_absa.decoding.requests import find_requests
from spectral_absa.text.questions import question_ids

LIKED, DISLIKED, IMPROVE = "What did you like?", "What didn't you like?", "What should we add?"


def saying(text, aspect, clause, sentiment, *stated, question=None, **flags):
    row = record(text, *stated) | {"question": question}
    implied = {"aspect": aspect, "opinion": clause, "sentiment": sentiment, "opinion_implied": True}
    return row | {"mentions": [*row["mentions"], implied | flags]}


WISH = "The soup was great, just add some bread."
ROWS = [
    saying(
        WISH, "bread", "add some bread", "negative", ("soup", "great", "positive"), request=True
    ),
    saying("Open on a Tuesday", None, "Open on a Tuesday", "negative", request=True),
    saying("The lid fell off.", "lid", "The lid fell off", "negative"),
    saying("The tea", "tea", "The tea", "positive", question=LIKED),
    saying("The tea", "tea", "The tea", "negative", question=DISLIKED),
    saying("The tea", "tea", "The tea", "negative", question=IMPROVE, request=True),
    record("The tea"),
    *(record("Pass") | {"question": question} for question in (LIKED, DISLIKED)),
]
PRAISE, COMPLAINT, REQUEST = [("tea", "positive")], [("tea", "negative")], [("tea", "request")]


def said(mentions):
    return [
        (m["aspect"] and m["aspect"]["text"], "request" if m.get("request") else m["sentiment"])
        for m in mentions
    ]


@pytest.fixture(scope="module")
def model(roberta, tmp_path_factory):
    settings = SMALL_TABLE | {"num_layers": 1, "sequence_size": 32, "head_dropout": 0}
    settings |= {"max_steps": 250, "learning_rate": 3e-3, "head_learning_rate": 5e-3}
    settings |= {"save_strategy": "no", "freeze_embeddings": False, "encoder_dropout": False}
    settings |= dict.fromkeys(
        ["implicit_aspects", "implied_opinions", "requests", "read_questions"], True
    )
    settings |= {"per_device_train_batch_size": len(ROWS)}
    folder = tmp_path_factory.mktemp("requests")
    absa.train("triplets", ROWS, folder, encoder=roberta, settings=settings)
    return folder


def test_a_request_is_negative_and_only_it_has_the_key(model):
    found = absa.load(model)(ROWS)
    assert triplets(found[0]) == [
        ("soup", "great", "positive"),
        ("bread", "add some bread", "negative"),
    ]
    assert triplets(found[1]) == [(None, "Open on a Tuesday", "negative")]
    assert [["request" in m for m in x] for x in found[:3]] == [[False, True], [True], [False]]
    assert list(map(said, found[3:])) == [PRAISE, COMPLAINT, REQUEST, [], [], []]


def test_an_inputs_own_question_wins_over_the_calls(model):
    extract = absa.load(model)
    inputs = ["The tea", {"text": "The tea", "question": LIKED}, {"text": "The tea"}]
    assert list(map(said, extract(inputs, question=IMPROVE))) == [REQUEST, PRAISE, REQUEST]
    with pytest.raises(ValueError, match="a question must be a string"):
        extract({"text": "The tea", "question": {"id": 1}})


def test_a_model_that_reads_no_questions_says_so(roberta, caplog):
    extract = new_pipeline("triplets", roberta)
    assert extract(WISH, question=LIKED) == extract(WISH)
    assert "reads no questions" in caplog.text


@pytest.mark.parametrize(
    ("table", "flags", "expected"),
    [
        (f"id,{IMPROVE}\n1,The tea\n", ["--column", IMPROVE], [REQUEST]),
        (f"id,{IMPROVE}\n1,The tea\n", [], [REQUEST]),
        (f"id,{IMPROVE}\n1,The tea\n", ["--question", LIKED], [PRAISE]),
        (
            f"Question,text\n{LIKED},The tea\n{IMPROVE},The tea\n,The tea\n",
            [],
            [PRAISE, REQUEST, []],
        ),
        ("question,text\nQ1,The tea\n", [], [[]]),
        (
            f"item,text\n{LIKED},The tea\n,The tea\n",
            ["--question-column", "item", "--question", DISLIKED],
            [PRAISE, COMPLAINT],
        ),
        (
            "a,b\nThe tea,The tea\nPass,The tea\n,The tea\nThe tea,Pass\n",
            ["--positive-column", "a", "--negative-column", "b"],
            [PRAISE + COMPLAINT, COMPLAINT, COMPLAINT, PRAISE],
        ),
    ],
)
def test_a_file_gives_its_questions(model, cli, tmp_path, table, flags, expected):
    (file := tmp_path / "survey.csv").write_text(table)
    records = cli("analyze", file, "--model", model, *flags).records
    assert [said(x["mentions"]) for x in records] == expected
    assert all(("question" in x) == table.startswith("question") for x in records)


def test_every_column_of_answers_is_read_and_no_address(model, cli, tmp_path):
    rows = [
        f'"{WISH}",The tea,4 Mill Lane Upper Town',
        "The lid fell off.,Pass it,9 Kiln Road East",
    ]
    header = f"{LIKED},{IMPROVE},Where do you live?"
    (file := tmp_path / "survey.csv").write_text("\n".join([header, *rows]))
    first = cli("analyze", file, "--model", model).records[0]
    assert first["text"] == f"{WISH}\n\nThe tea"
    assert said(m for m in first["mentions"] if m["column"] == IMPROVE) == REQUEST


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_results_train_again_with_their_requests_and_questions(model, cli, tmp_path, ending):
    (file := tmp_path / "in.csv").write_text(f"question,text\n{LIKED},The tea\n{IMPROVE},The tea\n")
    cli("analyze", file, "--model", model, "-o", out := tmp_path / f"out.{ending}")
    again = [(x["question"], said(x["mentions"])) for x in absa.read_dataset(out)]
    assert again == [(LIKED, PRAISE), (IMPROVE, REQUEST)]


def test_so_do_label_studios_tasks(model, cli, tmp_path):
    tasks = tmp_path / "tasks.json"
    cli(
        "analyze",
        "--text",
        "The tea",
        "--question",
        IMPROVE,
        "--model",
        model,
        "--label-studio",
        tasks,
    )
    [task] = json.loads(tasks.read_text())
    tasks.write_text(json.dumps([{"data": task["data"], "annotations": task["predictions"]}]))
    [again] = absa.read_dataset(tasks)
    assert (again["question"], said(again["mentions"])) == (IMPROVE, REQUEST)


def test_the_server_takes_a_question(model):
    from fastapi.testclient import TestClient

    from spectral_absa.server.app import make_app

    body = {"inputs": ["The tea", ROWS[3]], "parameters": {"question": IMPROVE}}
    with TestClient(make_app(absa.load(model))) as client:
        assert list(map(said, client.post("/analyze", json=body).json())) == [REQUEST, PRAISE]


def test_requests_are_scored_by_text(model):
    missed = saying("The lid fell off.", "lid", "The lid fell off", "negative", request=True)
    scores = absa.evaluate_pipeline(absa.load(model), [ROWS[0], missed])
    assert (scores["request_precision"], scores["request_recall"]) == (1, 0.5)


def test_a_source_that_marks_none_teaches_nothing_of_them(model):
    pipeline = absa.load(model)
    pooled = absa.pool([parse_records(ROWS[1:3]), parse_records(RECORDS[:1])])
    learns = []
    for row in absa.encode_dataset(pooled, pipeline.tokenizer, pipeline.config):
        pipeline.model.zero_grad()
        pipeline.model(**absa.AbsaCollator(pipeline.tokenizer)([row])).loss.backward()
        learns.append(bool(pipeline.model.head.requests.weight.grad.any()))
    assert learns == [True, True, False]


def test_a_student_learns_them_from_its_teacher(model, roberta, tmp_path):
    settings = {"max_steps": 250, "learning_rate": 3e-3, "head_learning_rate": 5e-3}
    settings |= {"save_strategy": "no", "freeze_embeddings": False, "encoder_dropout": False}
    settings |= {"sequence_size": 32, "table_size": 16, "num_heads": 2, "head_dropout": 0}
    texts = [{"text": "The tea", "question": x} for x in (LIKED, DISLIKED, IMPROVE)]
    absa.distill(model, texts, tmp_path, encoder=roberta, settings=settings)
    assert list(map(said, absa.load(tmp_path)(texts))) == [PRAISE, COMPLAINT, REQUEST]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-4, 4), min_size=1, max_size=9))
def test_the_clause_is_the_best_of_all_runs(logits):
    config = absa.PairTableTripletConfig(
        implicit_aspects=True, implied_opinions=True, requests=True
    )
    n, gains = len(logits), 1 / (1 + np.exp(-np.array(logits))) - 0.5
    batch = {"word_spans": np.ones((1, n, 2)), "request_logits": np.array([logits])}
    [request] = find_requests(batch, config)
    best = max(gains[a:b].sum() for a in range(n) for b in range(a, n + 1))
    if request:
        assert gains[request.first : request.end].sum() == pytest.approx(best)
    else:
        assert best == pytest.approx(max(0, gains.max() if n > 2 else 0), abs=1e-9)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_question_is_the_second_text_of_a_pair(family):
    tokenizer, config = make_tokenizer(family), absa.PairTableTripletConfig()
    pair, alone = tokenizer("The tea", LIKED).input_ids, tokenizer("The tea").input_ids
    closing = 2 if family == "xlnet" else 1
    assert alone[:-closing] + question_ids(LIKED, tokenizer, config) == pair
    long = question_ids("Tell us. " * 500 + LIKED, tokenizer, config)
    assert len(long) <= 48 + 3
    assert long[-6:] == pair[-6:]
