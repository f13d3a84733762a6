import pytest
import torch
from browsing import legend_of
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS, SMALL_TABLE, TEXTS, new_pipeline, record, triplets, write_jsonl
from torch.nn.functional import one_hot
from transformers import EvalPrediction

import spectral_absa as absa
from spectral_absa.data.readers import read_training_data
from spectral_absa.data.records import parse_records
from spectral_absa.decoding import tagging
from spectral_absa.decoding.triplets import decode_implicit, decode_triplets
from spectral_absa.models.pair_table import targets

IMPLICIT = [
    record("Works great!", (None, "Works great", "positive")),
    record("The soup was cold, never again.", ("soup", "cold", "negative")),
]
IMPLICIT[1]["mentions"].append({"aspect": None, "opinion": "never again", "sentiment": "negative"})


@pytest.fixture(scope="module")
def model(roberta, tmp_path_factory):
    settings = SMALL_TABLE | {"num_layers": 1, "sequence_size": 32, "head_dropout": 0}
    settings |= {"max_steps": 150, "learning_rate": 3e-3, "head_learning_rate": 1e-2}
    settings |= {"save_strategy": "no", "freeze_embeddings": False, "implicit_aspects": True}
    folder = tmp_path_factory.mktemp("implicit")
    data = absa.pool([parse_records(IMPLICIT), parse_records(RECORDS[:1])])
    absa.train("triplets", data, folder, encoder=roberta, settings=settings)
    return folder


def test_they_are_found_and_can_be_switched_off(model, cli, tmp_path):
    extract, text = absa.load(model), IMPLICIT[1]["text"]
    both = [("soup", "cold", "negative"), (None, "never again", "negative")]
    assert triplets(extract(text)) == both
    assert triplets(extract(text, implicit=False)) == both[:1]
    [found] = cli("analyze", "--model", model, "--text", text, "--no-implicit").records
    assert triplets(found["mentions"]) == both[:1]
    [found] = cli("analyze", "--model", model, "--text", text, "--report", "r.html").records
    assert triplets(found["mentions"]) == both
    assert legend_of(tmp_path / "r.html")["aspects"] == ["(the whole)", "soup"]
    assert absa.explain(extract, "Works great!")[0].rectangles == [((0, 2), (0, 2), "positive")]


def test_scoring_counts_them_only_where_the_data_labels_them(model, caplog):
    extract = absa.load(model)
    assert absa.evaluate_pipeline(extract, IMPLICIT)["f1"] == 1
    assert "leaves out" not in caplog.text
    wrong = [record("Works great!", (None, "Works", "positive")), IMPLICIT[1]]
    assert absa.evaluate_pipeline(extract, wrong)["f1"] == pytest.approx(2 / 3)

    unlabelled = [record(IMPLICIT[1]["text"], ("soup", "cold", "negative"))]
    assert absa.evaluate_pipeline(extract, unlabelled)["f1"] == 1
    assert "scoring leaves out the 1 found" in caplog.text
    assert absa.evaluate_pipeline(absa.load(model, implicit=False), IMPLICIT)["f1"] == 1


def test_the_trainers_hook_does_the_same():
    pair, implicit, padding = (0, 1, 2, 3, 0), (-1, -1, 4, 5, 0), (-100,) * 5
    gold = [[pair, tagging.IMPLICIT_UNLABELLED], [pair, padding]]
    outputs = EvalPrediction(([[pair, implicit]] * 2,), gold)
    assert absa.compute_triplet_metrics(outputs) == {"precision": 2 / 3, "recall": 1, "f1": 0.8}


def test_a_source_without_them_is_no_evidence_against_them(roberta, tmp_path):
    files = [
        str(write_jsonl(tmp_path / name, rows))
        for name, rows in [("a.jsonl", [IMPLICIT[0], RECORDS[4]]), ("b.jsonl", [RECORDS[4]])]
    ]
    absa.write_records(read_training_data(files, None)[0], tmp_path / "pooled.jsonl")
    pipeline = new_pipeline("triplets", roberta, implicit_aspects=True)
    model, tokenizer = pipeline.model, pipeline.tokenizer
    pooled = absa.read_dataset(tmp_path / "pooled.jsonl")
    learns = []
    for row in absa.encode_dataset(pooled, tokenizer, model.config):
        model.zero_grad()
        model(**absa.AbsaCollator(tokenizer)([row])).loss.backward()
        learns.append(bool(model.head.implicit.weight.grad.any()))
    assert learns == [True, True, False]


def test_a_diagonal_block_counts_as_one_of_its_rows(roberta):
    pipeline = new_pipeline("triplets", roberta, implicit_aspects=True)
    rows = absa.encode_dataset(IMPLICIT[:1], pipeline.tokenizer, pipeline.model.config)
    output = pipeline.model(**absa.AbsaCollator(pipeline.tokenizer)(rows.to_list()))
    tags, cells, implicit = (
        output[f"{name}_logits"][0].log_softmax(-1) for name in ("tag", "pair", "implicit")
    )  # of "Works great !"
    pairs = cells[:2, :2, 3].sum() / 2 + cells[..., 0].sum() - cells[:2, :2, 0].sum()
    expected = tags[:, 0].sum() + implicit[range(3), [1, 2, 0]].sum() + 0.5 * pairs
    assert output.loss.item() == pytest.approx(-expected.item() / 3)


def test_a_trained_model_can_take_them_on(trained, tmp_path, caplog):
    short = {"max_steps": 1, "learning_rate": 0, "head_learning_rate": 0}
    absa.train("triplets", IMPLICIT, tmp_path / "a", model=trained("triplets"), settings=short)
    assert "2 labels can't be learned: the aspect is implicit (see the setting" in caplog.text
    short |= {"implicit_aspects": True, "labels": ["negative", "neutral", "positive"]}
    absa.train("triplets", IMPLICIT, tmp_path / "b", model=trained("triplets"), settings=short)
    after = absa.load(tmp_path / "b", implicit=False)
    assert after.model.config.implicit_aspects
    gold = [[tuple(mention.values()) for mention in row["mentions"]] for row in RECORDS]
    assert [*map(triplets, after(TEXTS))] == gold


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3), st.integers(0, 2)), max_size=4))
def test_decoding_undoes_encoding(opinions):
    pair, rows, n = (0, 1, 1, 2, 0), [], 2
    for gap, length, sentiment in opinions:
        rows.append((-1, -1, n + gap, n + gap + length, sentiment))
        n += gap + length
    tags, table = targets.encode_triplets([pair, *rows], n)
    table = one_hot(table, 4).to(torch.float32)
    explicit = decode_triplets(tags.tolist(), table)
    implicit_tags = targets.encode_implicit([pair, *rows], n).tolist()
    implicit_tags[1] = tagging.IMPLICIT  # a pair's opinion isn't given twice
    implicit = decode_implicit(implicit_tags, table, explicit)
    assert [row for row, _ in explicit + implicit] == [pair, *rows]
