import json
import math
import shutil

import numpy as np
import pytest
import transformers
from sklearn.calibration import calibration_curve
from tiny import RECORDS, TEXTS, new_pipeline, record, triplets, write_jsonl

import spectral_absa as absa
from spectral_absa.decoding.scores import calibrated, span_probability
from spectral_absa.evaluation import calibration
from spectral_absa.evaluation.comparison import Outcome
from spectral_absa.tasks.calibrators import fit_slopes

MOSTLY_RIGHT = [RECORDS[2]] * 90 + [record(TEXTS[2], ("battery life", "average", "negative"))] * 60
MOSTLY_RIGHT[-30:] = [record(TEXTS[2], ("battery life", "average", "positive"))] * 30


def outcome(score, right, aspect="pizza"):
    return Outcome({"aspect": aspect, "sentiment": "a", "score": score}, {"a"} if right else set())


def test_the_error_and_its_bins():
    random = np.random.default_rng(0)
    scores, right = random.uniform(0.3, 1, 500), random.random(500) < 0.6
    fit = calibration.Reliability.of([*map(outcome, scores, right)])
    assert np.allclose([fit.right, fit.scores], calibration_curve(right, scores, n_bins=10))
    by_hand = [outcome(1.0, True), outcome(0.9, False), outcome(0.2, False)]
    assert calibration.Reliability.of(by_hand).error == pytest.approx((2 * 0.45 + 0.2) / 3)


def test_fitting_recovers_each_kinds_own_curve():
    random, outcomes = np.random.default_rng(0), []
    for aspect, slope, bias in ("pizza", 0.5, -1), (None, 1.5, 0.5):
        logits = random.normal(0, 2, 5000)
        right = random.logistic(size=5000) < slope * logits + bias
        scores = 1 / (1 + np.exp(-logits))
        outcomes += [outcome(*pair, aspect) for pair in zip(scores, right, strict=True)]
    fit = fit_slopes(outcomes, absa.PairTableTripletConfig())
    assert fit["explicit"] + fit["implicit"] == pytest.approx([0.5, -1, 1.5, 0.5], abs=0.1)


def test_an_exact_score_counts_the_terms_and_their_neighbours():
    confidence = [0.9, 0.8, 0.1, 0.7, 0.6]
    score = calibrated(0.5 * span_probability((0, 1, 4, 5, 0), confidence), 2, 1)
    joint = 0.5 * 0.9 * 0.8 * 0.7 * 0.6
    assert score == pytest.approx(1 / (1 + ((1 - joint) / joint) ** 2 / math.e))


@pytest.mark.parametrize("task", ["aspects", "triplets", "aesc"])
def test_calibrating_changes_the_scores_alone_and_is_saved(task, trained, cli, tmp_path):
    data = write_jsonl(tmp_path / "dev.jsonl", MOSTLY_RIGHT)
    assert cli("calibrate", trained(task), "fitted", "--data", data).status == 0
    before = absa.load(trained(task))
    after = transformers.pipeline(model="fitted", trust_remote_code=True)
    assert [*map(triplets, after(RECORDS))] == [*map(triplets, before(RECORDS))]
    assert after(RECORDS[2])[0]["score"] == pytest.approx(0.6, abs=0.03)
    assert absa.reliability(before, MOSTLY_RIGHT).error > 0.3

    arguments = "--model", "fitted", "--data", data, "--json", "--reliability", "plot.svg"
    assert json.loads(cli("evaluate", *arguments).out)["calibration_error"] < 0.03
    assert "150 mentions" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("label", "share"),
    [
        (("battery", "just average", "neutral"), 1),
        ((None, "just average", "neutral"), 1),
        (("The", "average", "neutral"), 0),
        (("battery life", "average", "negative"), 0),
    ],
)
def test_a_score_is_for_what_is_said_whatever_the_words_marked(trained, label, share):
    extract = absa.load(trained("triplets"))
    absa.calibrate(extract, [record(TEXTS[2], label)] * 60 + [record(TEXTS[2])] * 40 + [RECORDS[2]])
    assert extract(TEXTS[2])[0]["score"] == pytest.approx(0.6 * share, abs=0.06)


def test_a_stored_model_keeps_its_exact_scores_until_it_is_calibrated_again(trained, tmp_path):
    stored = shutil.copytree(trained("triplets"), tmp_path / "stored")
    config = json.loads((stored / "config.json").read_text()) | {"format_version": 2}
    del config["exact_scores"]
    config["score_calibration"] = {"explicit": [1, 0], "implicit": [1, 0], "explicit:aste": [2, 1]}
    (stored / "config.json").write_text(json.dumps(config))
    extract, other_words = absa.load(stored), [record(TEXTS[2], ("battery", "just", "neutral"))]
    assert absa.reliability(extract, other_words).right.tolist() == [0]
    absa.calibrate(extract, other_words)
    assert absa.reliability(extract, other_words).right.tolist() == [1]
    assert extract.config.score_calibration.keys() == {"explicit", "implicit"}


def test_training_fits_on_dev_and_drops_an_older_fit(trained, tmp_path):
    first, second, settings = tmp_path / "a", tmp_path / "b", {"max_steps": 1}
    model = trained("aspects")
    absa.train("aspects", RECORDS, first, model=model, dev=MOSTLY_RIGHT, settings=settings)
    absa.train("aspects", RECORDS, second, model=first, settings=settings)
    assert absa.load_model(first)[0].config.score_temperature > 2
    assert absa.load_model(second)[0].config.score_temperature == 1


def test_min_score(roberta, cli, tmp_path):
    pipeline = new_pipeline("aspects", roberta)
    asked = {"text": TEXTS[3], "aspects": ["soup", "bread", "room"]}
    _, *best = sorted(pipeline(asked), key=lambda mention: mention["score"])
    limit, best = best[0]["score"] - 1e-6, sorted(best, key=lambda m: m["aspect"]["start"])
    assert pipeline(asked, min_score=limit) == best
    pipeline.model.save_pretrained("model")
    pipeline.tokenizer.save_pretrained("model")
    strict = absa.load("model", min_score=limit)
    assert (triplets(strict(asked)), len(strict(asked, min_score=0))) == (triplets(best), 3)
    assert absa.evaluate_pipeline(strict, RECORDS) == absa.evaluate_pipeline(pipeline, RECORDS)

    file = write_jsonl(tmp_path / "in.jsonl", [asked])
    [found] = cli("classify", file, "--model", "model", "--min-score", limit).records
    assert triplets(found["mentions"]) == triplets(best)
    assert "--min-score" in cli("classify", file, "--min-score", 90).error
    for wrong in 90, math.nan:
        with pytest.raises(ValueError, match="from 0 to 1"):
            pipeline(asked, min_score=wrong)
