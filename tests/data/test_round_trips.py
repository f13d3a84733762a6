"""Results come back whole from a spreadsheet, whatever people have done to it there."""

import csv
import datetime
import random
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook

from spectral_absa import DataError, read_dataset, read_results, write_records
from spectral_absa.data.files import open_source
from spectral_absa.data.tables import Table, workbooks
from spectral_absa.data.writers import spreadsheets

NAMES = [
    *("row", "aspect", "opinion", "sentiment", "score", "aspect_start", "opinion_end"),
    *("topic", "key_point", "column", "sentence", "score_positive", "score_food"),
    *("input_score", "input_input_score", "input_text", "Score", "label", "=total", "shop"),
]
WORDS = ["kettle", "=lid", "-5", "'cord'", 'a "spout"', "naïve", "汤", "😀", "x,y;z", "a\r\nb"]
TOPICS = ["Build quality", "Price", "Größe"]


def mention(text, word, sentiment="negative", **fields):
    start = text.index(word)
    aspect = {"text": word, "start": start, "end": start + len(word)}
    return {"aspect": aspect, "opinion": None, "sentiment": sentiment, **fields}


def random_records(rng):
    """With some of our names for the user's columns, and with texts too long for a cell."""
    names, has_topics = rng.sample(NAMES, 6), rng.random() < 0.5
    for number, size in enumerate([3, 0, 2, 1, 3, 4]):
        words = rng.sample(WORDS, size)
        text = "so " * (25_000 if number == 2 else 0) + " & ".join([*words, f"no. {number}"])
        mentions = [mention(text, x, rng.choice(["positive", "negative"])) for x in words]
        for place, x in enumerate(mentions if has_topics else []):
            x["topic"] = [*TOPICS, None][place]
        own = {name: f"{rng.choice(WORDS)} {name}" for name in names}
        yield {"text": text, **own, "mentions": mentions}


def load(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    csv.field_size_limit(10**6)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(grid, path):
    if path.suffix == ".xlsx":
        spreadsheets.write_workbook({"Sheet1": spreadsheets.Grid(grid[0], grid[1:])}, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(grid)


def table_of(path):
    with open_source(path) as source:
        return Table(source)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("seed", range(6))
def test_results_come_back_as_they_were(seed, ending, tmp_path):
    rng, path = random.Random(seed), tmp_path / f"a.{ending}"
    records = list(random_records(rng))
    write_records(records, path)
    assert read_results(path) == records

    header, *rows = load(path)
    for row in rng.sample(rows, 4):
        row[header.index("sentiment")] = row[header.index("sentiment")].title()
    if "topic" in records[0]["mentions"][0]:
        rows[0][header.index("topic")] = "build  QUALITY "
    rng.shuffle(rows)
    order = rng.sample(range(len(header)), len(header))
    save([[row[i] for i in order] for row in [header, *rows]], path)
    assert read_results(path) == records
    assert {x["text"]: [m["aspect"] for m in x["mentions"]] for x in read_dataset(path)} == {
        x["text"]: [m["aspect"] for m in x["mentions"]] for x in records
    }


def test_in_a_sheet_too_small_to_tell_a_topic_goes_by_its_place(tmp_path):
    path, text = tmp_path / "a.csv", "The lid rattles"
    theirs = {"text": text, "topic": "Returns", "mentions": [mention(text, "lid")]}
    ours = {"text": text, "mentions": [mention(text, "lid", topic="Noise")]}
    for record in theirs, ours:
        write_records([record], path)
        assert read_results(path) == [record]


def test_an_added_column_is_the_reviews_or_the_mentions_by_its_cells(tmp_path):
    path, text = tmp_path / "a.csv", "lid and cord"
    write_records(
        [{"text": text, "mentions": [mention(text, "lid"), mention(text, "cord")]}] * 2, path
    )
    added = [["owner", "fix"], ["Ada", "glue"], ["", "tape"], ["Bo", "nail"], ["Bo", "wire"]]
    save([more + row for more, row in zip(added, load(path), strict=True)], path)
    found = [
        (x["owner"], "fix" in x, [m["fix"] for m in x["mentions"]]) for x in read_results(path)
    ]
    assert found == [("Ada", False, ["glue", "tape"]), ("Bo", False, ["nail", "wire"])]


@pytest.mark.parametrize("retype", [str.upper, lambda x: x.replace("_", " ")])
def test_a_retyped_header(retype, tmp_path):
    path, text = tmp_path / "a.csv", "lid"
    record = {"text": text, "score": "4", "mentions": [mention(text, text, key_point="Loose lid")]}
    write_records([record], path)
    header, row = load(path)
    save([list(map(retype, header)), row], path)
    assert read_results(path) == [record]


def test_two_runs_pasted_together_stay_apart(tmp_path, caplog):
    path, grid = tmp_path / "a.csv", []
    records = [{"text": text, "mentions": [mention(text, text)]} for text in ("lid", "cord")]
    for record in records:
        write_records([record], path)
        grid += load(path)[bool(grid) :]
    save(grid, path)
    assert read_results(path) == records
    assert "different texts with the number 1" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lid,,negative", "lid,,negatve", "line 2: the label 'negatve' looks like a typo"),
        ("sentiment", "feeling", "results need the column 'sentiment'"),
        ("lid and cord", "", "line 2: no row of this review has its text"),
    ],
)
def test_a_slip_is_named(old, new, message, tmp_path):
    path, text = tmp_path / "a.csv", "lid and cord"
    write_records([{"text": text, "mentions": [mention(text, "lid"), mention(text, "cord")]}], path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(DataError, match=message):
        read_results(path)


def test_further_sheets_and_pieces_without_a_header_are_joined(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    texts = ["lid", "a lid", "so " * 12_000 + "lid"]
    records = [{"text": text, "mentions": [mention(text, "lid")]} for text in texts]
    write_records(records, path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    for cell in (cell for sheet in book for cell in sheet[1] if "overflow" in cell.value):
        cell.value = None
    book.save(path)
    assert (book.sheetnames, read_results(path)) == (["mentions", "mentions 2"], records)


def test_exact_numbers_and_far_dates_go_from_parquet_through_excel(tmp_path):
    days = [datetime.datetime(1601, 3, 4, 5, 6), datetime.datetime(9999, 12, 31, 8)]
    ids = [Decimal("40000000000000000123"), Decimal(7)]
    columns = {"text": ["a", "b"], "id": ids, "at": days, "part": [0.1 + 0.2, 0.5]}
    source = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pa.table(columns), source, use_deprecated_int96_timestamps=True)
    table = table_of(source)
    write_records([x.cells | {"mentions": []} for x in table], tmp_path / "a.xlsx", table.types)
    assert [(x["id"], x["at"], x["part"]) for x in read_results(tmp_path / "a.xlsx")] == [
        ("40000000000000000123", "1601-03-04T05:06:00", 0.1 + 0.2),
        (7, "9999-12-31T08:00:00", 0.5),
    ]


@pytest.mark.parametrize("place", ["XFD1048576", "BZ90000", "F300"])
def test_a_stray_far_cell_costs_nothing(place, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for row in [], [], ["shop", "review"], ["Oslo", "Fine"], [None, "#N/A"], [], ["Bergen", "Slow"]:
        book.active.append(row)
    book.active.merge_cells("A4:A5")
    book.active[place] = "x"
    book.save(tmp_path / "a.xlsx")
    areas, grid = [], workbooks._grid
    monkeypatch.setattr(workbooks, "_grid", lambda x: areas.append(x.height * x.width) or grid(x))
    found = [(Path(x.place).name, *x.cells.values()) for x in table_of(tmp_path / "a.xlsx")]
    assert found == [
        ("a.xlsx, row 4", "Oslo", "Fine"),
        ("a.xlsx, row 5", "Oslo", "#N/A"),
        ("a.xlsx, row 7", "Bergen", "Slow"),
    ]
    assert max(areas) < 2_000
