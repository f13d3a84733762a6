"""Exclusions and a report's count in a topics file, and edits by hand on top of them."""

import pytest
from feedback import DRYERS, FLOOR, RESULTS, grouped

import spectral_absa as absa
from spectral_absa.errors import DataError
from spectral_absa.topics.corrections import statement_fingerprint

FILE = f"""
[Machines]
excluded = ["{DRYERS[0]}"]
[Machines.key_points.Dryers]
examples = {DRYERS[2:]}
excluded = ["{DRYERS[0].upper()}"]
[Building]

["(counted so far)".key_points]
Dryers = "{statement_fingerprint(FLOOR[0], -1)}"
["(counted so far)".topics]
Machines = ""
Building = "{statement_fingerprint(DRYERS[1], -1)}"
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "topics.toml").write_text(text)
        return absa.Topics.load(tmp_path / "topics.toml")

    return load


def test_exclusions_and_the_count_overrule_meaning_and_outlast_extending(load, tmp_path):
    rows = load(FILE).assign(RESULTS)
    assert grouped(rows)["Dryers"] == {*DRYERS[2:], FLOOR[0]}
    assert DRYERS[0] in grouped(rows, "topic")[None]
    assert DRYERS[1] in grouped(rows, "topic")["Building"]
    load(FILE).extend(RESULTS[:6]).save(tmp_path / "again.toml")
    assert absa.Topics.load(tmp_path / "again.toml").assign(RESULTS) == rows


@pytest.mark.parametrize(
    ("old", "new", "title", "texts"),
    [
        ("examples = [", f"examples = ['{DRYERS[1]}', ", "Dryers", [*DRYERS[1:], FLOOR[0]]),
        (".Dryers]", ".Broken]", "Broken", DRYERS[1:]),
        ("[Building]", f"[Building.key_points.Dirt]\nexamples = {FLOOR[1:]}", "Dirt", FLOOR),
        (FILE[FILE.index('["(counted') :], "", "Dryers", DRYERS[1:]),
    ],
    ids=["an example", "a new title", "a new key point", "no count"],
)
def test_a_later_edit_wins_over_the_count(load, old, new, title, texts):
    assert grouped(load(FILE.replace(old, new)).assign(RESULTS))[title] == set(texts)


def test_a_damaged_count_is_named(load):
    with pytest.raises(DataError, match=r"counted so far.* was changed"):
        load(FILE.replace('Machines = ""', "Machines = 3"))
