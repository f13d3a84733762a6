"""Implied opinions and labelling styles."""

import pytest
from tiny import RECORDS, SMALL_TABLE, new_pipeline, record, triplets

import spectral_absa as absa
from spectral_absa.data.records import parse_records
from spectral_absa.decoding import tagging
from spectral_absa.models.pair_table import targets
from spectral_absa.text.inputs import IGNORE


def implied(text, aspect, sentiment, *stated):
    row = record(text, *stated)
    row["mentions"].append({"aspect": aspect, "sentiment": sentiment, "opinion_implied": True})
    return row


IMPLIED = [
    implied("The lid fell off.", "lid", "negative"),
    implied(
        "The soup was great but we waited an hour.", None, "negative", ("soup", "great", "positive")
    ),
    RECORDS[4],
]
TERSE = record("The lid fell off.", ("lid", "fell", "negative")) | {"label_style": "terse"}
FOUND = [
    [("lid", "The lid fell off", "negative")],
    [("soup", "great", "positive"), (None, "we waited an hour", "negative")],
    [],
]
TEXTS = [row["text"] for row in IMPLIED]


@pytest.fixture(scope="module")
def model(roberta, tmp_path_factory):
    settings = SMALL_TABLE | {"num_layers": 1, "sequence_size": 32, "head_dropout": 0}
    settings |= {"max_steps": 100, "learning_rate": 3e-3, "head_learning_rate": 1e-2}
    settings |= {"save_strategy": "no", "freeze_embeddings": False, "styles": ["full", "terse"]}
    settings |= {"implicit_aspects": True, "implied_opinions": True}
    folder = tmp_path_factory.mktemp("implied")
    absa.train("triplets", [*IMPLIED, TERSE], folder, encoder=roberta, settings=settings)
    return folder


def test_they_are_found_with_their_clause_and_can_be_switched_off(model, cli):
    found = absa.load(model)(TEXTS)
    assert list(map(triplets, found)) == FOUND
    assert [mention.get("opinion_implied") for mention in found[1]] == [None, True]
    assert absa.load(model, implied_opinions=False)(TEXTS[0]) == []
    assert (
        cli("analyze", "--model", model, "--text", TEXTS[0], "--no-implied-opinions").records[0][
            "mentions"
        ]
        == []
    )


def test_a_style_answers_as_its_source_labels(model):
    assert triplets(absa.load(model, style="terse")(TEXTS[0])) == [("lid", "fell", "negative")]
    with pytest.raises(ValueError, match="no style 'long'; choose from full, terse"):
        absa.load(model, style="long")


def test_a_classifier_learns_styles_that_disagree(roberta, tmp_path):
    rows = [
        record("I had tea", ("tea", None, x)) | {"label_style": x} for x in ("neutral", "positive")
    ]
    settings = {
        "styles": ["neutral", "positive"],
        "max_steps": 40,
        "head_learning_rate": 1e-2,
        "save_strategy": "no",
    }
    absa.train("aspects", rows, tmp_path, encoder=roberta, settings=settings)
    for style in "neutral", "positive":
        assert (
            absa.load(tmp_path, style=style)("I had tea", aspects=["tea"])[0]["sentiment"] == style
        )


def test_they_score_as_null_and_only_where_the_data_labels_them(model):
    extract = absa.load(model)
    scores = absa.evaluate_pipeline(extract, IMPLIED)
    assert (scores["f1"], scores["complaints_heard"], scores["praise_heard"]) == (1, 1, 1)
    unlabelled = [record(TEXTS[1], ("soup", "great", "positive"))]
    assert absa.evaluate_pipeline(extract, unlabelled) == {"precision": 1, "recall": 1, "f1": 1}
    harsher = [
        implied(TEXTS[2], None, "negative"),
        implied(TEXTS[0], "lid", "positive"),
        IMPLIED[1],
    ]
    scores = absa.evaluate_pipeline(extract, harsher)
    assert (scores["complaints_heard"], scores["false_complaints"]) == (0.5, 1)
    other_words = [implied(TEXTS[1], None, "negative", ("The soup", "was great", "positive"))]
    scores = absa.evaluate_pipeline(extract, [*other_words, implied(TEXTS[0], "off", "negative")])
    assert (scores["f1"], scores["overlap_f1"]) == pytest.approx((1 / 3, 1 / 1.5))


def test_each_style_keeps_its_own_calibration(model):
    extract = absa.load(model)
    absa.calibrate(extract, IMPLIED)
    fitted = dict(extract.model.config.score_calibration)
    extract.model.config.style = "terse"
    absa.calibrate(extract, [TERSE])
    assert fitted["implied"] != [1, 0]
    assert extract.model.config.score_calibration.items() > fitted.items()


def test_a_source_without_them_teaches_no_silence(roberta):
    pipeline = new_pipeline("triplets", roberta, implicit_aspects=True, implied_opinions=True)
    pooled = absa.pool([parse_records(IMPLIED[::2]), parse_records(IMPLIED[2:])])
    learns = []
    for row in absa.encode_dataset(pooled, pipeline.tokenizer, pipeline.model.config):
        pipeline.model.zero_grad()
        pipeline.model(**absa.AbsaCollator(pipeline.tokenizer)([row])).loss.backward()
        learns.append(bool(pipeline.model.head.verdicts.classifier.weight.grad.any()))
    assert learns == [True, True, False]


def test_the_words_of_a_label_that_cant_be_held_are_ignored(roberta):
    tags, _ = targets.encode_triplets([(0, 1, 3, 4, 0), (0, 2, 3, 4, 0)], 5)
    assert tags.tolist() == [tagging.ASPECT, IGNORE, 0, tagging.OPINION, 0]
    pipeline = new_pipeline("triplets", roberta)
    apart = [record("The tea. So cold", ("tea", "cold", "negative"))]
    first, _ = absa.encode_dataset(apart, pipeline.tokenizer, pipeline.model.config)
    assert targets.encode_triplets(first["labels"], 3)[0].tolist() == [0, IGNORE, 0]
