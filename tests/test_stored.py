"""What was stored with a release still opens, and gives the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest
from tiny import TEXTS, WITHOUT_PACKAGE, python, read_lines, triplets

import spectral_absa as absa

STORED = Path(__file__).parent / "stored"
RESULTS, CHECKPOINTS = STORED / "format-1-results", sorted(STORED.glob("format-?/*"))
ANSWER = """
import json, pathlib, sys, transformers
for folder in sys.argv[1:]:
    item = json.loads(pathlib.Path(folder, "expected.json").read_text())["input"]
    print(json.dumps(transformers.pipeline(model=folder, trust_remote_code=True)(item)))
"""


def expected_of(folder):
    """A checkpoint's input, and the mentions that it gave."""
    stored = json.loads((folder / "expected.json").read_text())
    assert stored["mentions"]
    return stored["input"], [
        x | {key: pytest.approx(x[key], abs=1e-4) for key in x if "score" in key}
        for x in stored["mentions"]
    ]


@pytest.mark.parametrize("folder", CHECKPOINTS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_stored_checkpoints_give_what_they_gave(folder):
    item, mentions = expected_of(folder)
    assert absa.load(folder)(item) == mentions


def test_they_give_it_too_when_exported_and_run_without_the_package(tmp_path):
    copies = [absa.export(x, tmp_path / str(number)) for number, x in enumerate(CHECKPOINTS)]
    for folder, copy in zip(CHECKPOINTS, copies, strict=True):
        shutil.copy(folder / "expected.json", copy)
    done = python("-c", WITHOUT_PACKAGE + ANSWER, *copies, env={"HF_MODULES_CACHE": tmp_path})
    assert read_lines(done.stdout) == [expected_of(folder)[1] for folder in CHECKPOINTS]


def essence(records):
    return [(row["shop"], row["text"], triplets(row["mentions"])) for row in records]


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_stored_results_open_whole(ending):
    expected = read_lines((RESULTS / "results.jsonl").read_text())
    assert essence(absa.read_results(RESULTS / f"results.{ending}")) == essence(expected)
    assert {row["text"] for row in absa.read_dataset(RESULTS / f"results.{ending}")} == set(TEXTS)


def test_a_stored_pipeline_gets_the_decoded_triplets_that_it_reads():
    """With `trust_remote_code`, a checkpoint's own pipeline may be given this release's model."""
    extract = absa.load(STORED / "format-2/triplets")
    [(row, _)] = extract.analyzer.processor.table_inputs(TEXTS[0])
    batch = absa.AbsaCollator(extract.tokenizer)([row])
    assert {"triplets", "scores"} <= extract.model(**batch, output_triplets=False).keys()
