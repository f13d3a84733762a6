"""A review counts once, and a row that is no review doesn't."""

import random
from pathlib import Path

import pandas as pd
import pytest
from feedback import RESULTS, said
from tiny import write_jsonl

import spectral_absa as absa
from spectral_absa.data.repeats import Fingerprints
from spectral_absa.reports.census import Census


def people(count, columns, seed=0):
    """Many write the same few words, and give stars to match."""
    draw = random.Random(seed)
    for number in range(count):
        text, stars = draw.choice([("Love it", 5), ("Love it", 5), ("Rubbish", 1), (None, 3)])
        text = text or f"It was on day {number} that I found out how much this kettle leaks."
        cells = {"id": f"r{number}", "stars": stars, "shop": draw.choice("abc")}
        cells["date"] = f"2025-{draw.randint(1, 12)}-{draw.randint(1, 28)}"
        yield {"text": text, "mentions": []} | {name: cells[name] for name in columns}


def repeats(rows):
    return Fingerprints(rows).repeats().nonzero()[0].tolist()


COLUMNS = [[], ["stars"], ["stars", "shop"], ["date", "stars"], ["id"], ["id", "date", "stars"]]


@pytest.mark.parametrize("columns", COLUMNS)
@pytest.mark.parametrize("count", [6, 400])
def test_people_who_write_the_same_are_no_repeats(columns, count):
    assert repeats(list(people(count, columns))) == []


@pytest.mark.parametrize("columns", COLUMNS)
def test_overlapping_exports_repeat_just_their_overlap(columns):
    rows = list(people(400, columns))
    found = repeats(rows[:300] + rows[200:])
    slack = 0 if "id" in columns else 3  # a short text at the edge may equal its neighbour's
    assert len(set(found) ^ set(range(300, 400))) <= slack


def test_what_changes_between_exports_makes_no_new_review():
    rows = list(people(200, ["id", "date"]))
    first = [row | {"exported": "May", "votes": 1} for row in rows]
    again = [row | {"exported": "June", "votes": n % 3} for n, row in enumerate(rows[::-1])]
    both = [row | {"line": number} for number, row in enumerate(first + again)]
    assert repeats(both) == list(range(200, 400))


def test_a_long_text_from_different_people_is_no_repeat():
    text = "The shop asked us all to paste this sentence to get a voucher."
    assert repeats([row | {"text": text} for row in people(100, ["id", "date", "shop"])]) == []


def test_respondents_are_told_from_shops():
    rows = list(people(200, ["id"]))
    rows = [row | {"text": f"{row['text']} at {n} o'clock"} for n, row in enumerate(rows)]
    survey = Census([x | {"id": n // 2, "item": "ab"[n % 2]} for n, x in enumerate(rows)])
    assert (
        str(survey) == "Counted: 200 reviews with text in 200 rows, from 100 respondents (by id)."
    )
    assert survey.question_columns == ["item"]
    draw = random.Random(0)
    shops = [x | {"shop_id": draw.randrange(50), "item": draw.choice("ab")} for x in rows]
    assert str(Census(shops)) == ""


def test_a_forms_filler_is_a_non_answer_and_a_common_complaint_is_not():
    def vague(text, topic):
        row = said(text)
        return row | {"mentions": [row["mentions"][0] | {"topic": topic}]}

    rows = [vague("Left blank", "Overall"), vague("Keeps freezing", "Crashes")] * 20
    rows = [row | {"id": n} for n, row in enumerate([*rows, vague("Never again", "Overall")])]
    assert Census(rows).left_out == {"non-answer": list(range(0, 40, 2))}


def test_every_output_counts_a_review_once_and_says_so(cli):
    clean = [row | {"id": f"r{number}"} for number, row in enumerate(RESULTS)]
    others = [{"text": x, "id": f"x{x}", "mentions": []} for x in ("", "?", "None")]
    others.append({"text": "Lost", "mentions": [], "error": "row 9: unreadable"})
    rows = [*others, *clean, *clean[-1:] * 3, *clean[:6]]
    for by in None, "aspect":
        pd.testing.assert_frame_equal(absa.summarize(rows, by), absa.summarize(clean, by))

    absa.write_report(clean, "clean.xlsx")
    write_jsonl(Path("rows.jsonl"), rows)
    terminal = cli("report", "rows.jsonl", "-o", "rows.xlsx").err
    expected, sheets = (pd.read_excel(f"{x}.xlsx", sheet_name=None) for x in ("clean", "rows"))
    for name in "key_points", "topics":
        pd.testing.assert_frame_equal(sheets[name], expected[name])
    assert sheets["reviews"]["row"].tolist() == list(range(5, 5 + len(clean)))
    assert sheets["left_out"]["row"].tolist()[-4:] == [1, 2, 3, 4]
    note = (
        f"Counted: {len(clean)} reviews with text in {len(rows)} rows. "
        "Left out: 9 repeats, 2 rows without text, 1 non-answer, 1 row not analysed."
    )
    assert (sheets["findings"]["finding"][0], terminal.count(note)) == (note, 1)


def test_the_notes_on_dates_and_ratings_are_given_once(cli):
    def cells(number):
        when = "soon" if number == 1 else f"{number + 2} days ago"
        return {
            "id": number,
            "date": when,
            "Would you recommend us?": [10, 9, 7, 2, 99][number % 5],
        }

    rows = [x | cells(n) for n, x in enumerate([*RESULTS[:19], {"text": "", "mentions": []}])]
    write_jsonl(Path("rows.jsonl"), rows + rows[:5])
    command = "report", "rows.jsonl", "-o", "r.xlsx", "--topics", "none"
    assert "Give its day as --export-date" in cli(*command).err
    terminal = cli(*command, "--export-date", "2025-03-01").err
    findings = pd.read_excel("r.xlsx", "findings").query("kind == 'note'")["finding"].tolist()
    assert [terminal.count(note) for note in findings] == [1] * 6
    assert "+25" in findings[1]
    assert "Of 16 answers, 8 are promoters and 4 detractors" in findings[1]
    assert "on 2025-03-01" in findings[2]
