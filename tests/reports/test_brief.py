"""The brief, as text and as Chromium prints it."""

import re
from pathlib import Path

import pytest
from feedback import said
from tiny import write_jsonl

import spectral_absa as absa
from spectral_absa.reports.masking import masked

PRIVATE = "<b>ann.o'neil@post.example or +44 (0)20 7946 0321</b>"


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    monkeypatch.setattr(
        "spectral_absa.reports.confounds.are_firm", lambda said, _: [True] * len(said)
    )


def results(padding=""):
    """Six complaints come with an update, and the other points only before it."""
    kinds = [("negative", False)] * 8 + [("negative", True)] * 4 + [("positive", False)] * 4
    records = []
    for number, (sentiment, request) in enumerate(kinds):
        for person in range(20 - number % 8):
            text = f"Point {number} by person {person}, {PRIVATE}{padding}"
            row = said(text, sentiment, stars=1 + number % 2 * 3 + person % 2, id=len(records))
            row["text"] += "\n\nMy password is swordfish."
            title = f"Title {number} {PRIVATE}{padding}"
            row["mentions"][0] |= {"topic": PRIVATE, "key_point": title, "request": request}
            row["branch"] = f"{PRIVATE} {number % 2}{padding[:60]}"
            records.append(row | ({"added_by_update": 1} if 1 <= number < 7 else {}))
    return records


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mail jo+shop@mail.example.org.", "Mail [e-mail]."),
        ("müller＠post.example, jo [at] post.example", "[e-mail], [e-mail]"),
        ("Ring (555) 010-4477 or 555.010.4477!", "Ring [number] or [number]!"),
        ("tel07700900123, +33 1 99 00 12 34", "tel[number], [number]"),
        ("06.12.20.19.78 / 030/2312 5678", "[number]"),
        ("電話０３－５５５０－１２３４へ", "電話[number]へ"),
        (
            "On 2025-03-01 10:30 and 1.3.2025 we paid 1,250,000 @ 5.30, in 2019-2020 on a 737-800",
            None,
        ),
    ],
)
def test_masking(text, expected):
    assert masked(text) == (expected or text)


def test_a_number_is_masked_where_a_quote_cuts_it():
    text = "Call 555. 010. 4477 soon"
    assert (masked(text, 0, 9), masked(text, 15)) == ("Call [number]", "[number] soon")


def test_the_brief_holds_the_counts_and_nothing_private(cli, visit):
    write_jsonl(Path("ann@post.example.jsonl"), results())
    assert cli("report", "ann@post.example.jsonl", "--brief").status == 0
    source = Path("brief.html").read_text("utf-8")
    assert not re.search("neil|post.example|7946|swordfish|<script|<b>\\[", source)
    assert source.count("by person") == 2 * (5 + 3 + 2)
    page = visit(Path("brief.html").resolve())
    page.set_viewport_size({"width": 320, "height": 600})
    for section, numbers in (
        ("fix", range(5)),
        ("requests", range(8, 11)),
        ("praise", range(12, 14)),
    ):
        titles = [f"Title {number} <b>[e-mail] or [number]</b>" for number in numbers]
        assert page.locator(f"#{section} h3").all_inner_texts() == titles
        assert page.locator(f"#{section} .count").all_inner_texts() == [
            str(20 - n % 8) for n in numbers
        ]
    assert page.inner_text("#changes").count("New: ") == 5
    assert "Where branch is <b>[e-mail] or [number]</b>" in page.inner_text("#groups")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert "writes an .html" in cli("report", "in.jsonl", "--brief", "-o", "b.xlsx").error


def test_long_content_prints_on_two_pages(visit, tmp_path):
    absa.write_report(results(" " + "W" * 200), tmp_path / "b.html", title="W" * 300, brief=True)
    page = visit(tmp_path / "b.html")
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 2


def test_a_sentence_with_two_complaints_is_quoted_once(tmp_path):
    texts = ["Narrow and hard.", "A narrow seat, and hard.", "So hard, so narrow!"]
    records = [said(text) for text in texts]
    for record in records:
        [mention] = record["mentions"]
        record["mentions"] = [
            mention | {"topic": "Seat", "key_point": x} for x in ("Narrow", "Hard")
        ]
    absa.write_report(records, tmp_path / "b.html", brief=True)
    brief = (tmp_path / "b.html").read_text("utf-8")
    assert sorted(re.findall(r">([^>]+)</blockquote>", brief)) == sorted(texts)
    assert "The model marked no requests" in brief


def test_without_key_points_the_brief_has_the_aspects(tmp_path):
    mention = {"aspect": {"text": "soap", "start": 3, "end": 7}, "sentiment": "negative"}
    for records, expected in (
        ([{"text": "No soap", "mentions": [mention]}], ">soap</h3>"),
        ([], "No complaint recurs"),
    ):
        absa.write_report(records, tmp_path / "b.html", brief=True)
        assert expected in (tmp_path / "b.html").read_text("utf-8")


def test_the_page_says_what_an_update_changed(visit, tmp_path):
    absa.write_report(results(), tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert "The latest update added 99 of these 264 reviews." in page.inner_text("main")
    page.get_by_text("New: complaints that “Title 1 ").click()
    assert "19" in page.inner_text("#reviews-count")
    assert page.get_by_text("Went away: complaints that “Title 0 ").count() == 1
