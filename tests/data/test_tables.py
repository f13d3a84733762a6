import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from spectral_absa import DataError, TableOptions, write_records
from spectral_absa.data.files import open_source
from spectral_absa.data.tables import Table, json_rows
from spectral_absa.data.writers import spreadsheets
from spectral_absa.jobs.job import FileJob

HEADER = ["id", "Review", "note"]
ROWS = [
    ["007", 'Café was "fine", I guess; “so-so”.', "NA"],
    ["008", "Two\nlines, one cell", "null"],
    ["008", "", "empty"],
    ["009", "None", "x"],
]
EXPECTED = [{"text": text, "id": key, "note": note, "mentions": []} for key, text, note in ROWS]


@pytest.fixture
def read(tmp_path):
    def records(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_source(tmp_path / name) as source:
            return list(FileJob(Table(source, TableOptions(**options))))

    return records


def texts(records):
    return [record["text"] for record in records]


def as_csv(rows, separator=",", ending="\n"):
    file = io.StringIO()
    csv.writer(
        file,
        delimiter=separator,
        lineterminator=ending,
        quoting=csv.QUOTE_ALL if ending == "\r" else 0,
    ).writerows(rows)
    return file.getvalue()


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_old_workbook(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("a")
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(file)
    return file.getvalue()


TABLE, FRAME = [HEADER, *ROWS], pd.DataFrame(ROWS, columns=HEADER)
OBJECTS = FRAME.to_dict("records")
FILES = {
    "plain.csv": as_csv(TABLE),
    "semicolons.CSV": as_csv(TABLE, ";", "\r\n").encode("cp1252"),
    "mac.csv": as_csv(TABLE, "|", "\r").encode("utf-8-sig"),
    "unicode.txt": as_csv(TABLE, "\t", "\r\n").encode("utf-16"),
    "unmarked.tsv": as_csv(TABLE, "\t").encode("utf-16-le"),
    "table.txt": as_csv(TABLE),
    "hint.csv": "sep=:\n" + as_csv(TABLE, ":"),
    "title.csv": as_csv([["Reviews", "", ""], ["Exported", "2025-01-01"], [], *TABLE]),
    "heading.csv": "Reviews, all of March\n" + as_csv(TABLE),
    "gaps.csv": as_csv([[], HEADER, ROWS[0], ["", "", ""], [], *ROWS[1:], [" "]]),
    "trailing.csv": as_csv([[*row, ""] for row in TABLE]),
    "packed.csv.gz": gzip.compress(as_csv(TABLE).encode()),
    "book.xlsx": as_workbook(About=[["Made on Monday"]], Data=[["Export"], [], *TABLE], Empty=[]),
    "margin.xlsx": as_workbook(a=[[], *([None, *row] for row in TABLE)]),
    "old.xls": as_old_workbook(TABLE),
    "a.parquet": FRAME.to_parquet(),
    "a.jsonl": FRAME.to_json(orient="records", lines=True) + "\n",
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "array.json": json.dumps(OBJECTS),
    "array": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"count": 4, "tags": ["a"], "reviews": OBJECTS}, indent=1),
    "pandas.json": FRAME.to_json(),
    "columns.json": json.dumps(FRAME.to_dict("list")),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_records(name, read):
    assert read(name, FILES[name]) == EXPECTED


@pytest.mark.parametrize(
    "lines",
    [
        ["Great pizza, rude waiter", "Cold soup, warm beer", "Nice view, bad review"],
        ["Good review, bad pizza", "Fine", '"Best" in town; really'],
        ["Great,really great food.", "Bad,very bad service."],
        ["[Edited] Good", "\tIndented", "{sigh}", "a\u2028b"],
        ["Delicious", "Awful"],
    ],
)
def test_plain_text_is_a_text_on_each_line(lines, read):
    assert texts(read("a.txt", "\n\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('review\nGood, cheap\n""\n\n"Bad, dear"\n', ["Good, cheap", "", "Bad, dear"]),
        ("Good food here\nBad, sadly\n", ["Good food here", "Bad, sadly"]),
        ("1,The food was good\n2,It was bad\n", ["The food was good", "It was bad"]),
        ("n,who,How was it?\n1,A B,The food was good\n", ["The food was good"]),
        ("review,stuff\n5,The food was good\n", ["The food was good"]),
        (",text\n0,Good\n1,Bad\n", ["Good", "Bad"]),
        ('id, text\n1, "Good, cheap"\n', ["Good, cheap"]),
        (
            'id\ttext\n1\t"Great" pie\n2\t"Never closed\n3\tA 12" pie\n',
            ['"Great" pie', '"Never closed', 'A 12" pie'],
        ),
        ("text\nGood\0 pie\n", ["Good\0 pie"]),
        ("text\n", []),
        ("", []),
    ],
)
def test_awkward_tables(content, expected, read):
    assert texts(read("a.csv", content)) == expected


def test_what_is_ambiguous_lists_the_choices_and_the_flag(read):
    two = "pros,cons\nthe food was good,the wait was long\n"
    with pytest.raises(DataError, match="`column` one of 'pros', 'cons'"):
        read("a.csv", two)
    assert texts(read("a.csv", two, column="CONS")) == ["the wait was long"]
    book = as_workbook(May=TABLE[:2], June=TABLE)
    with pytest.raises(DataError, match="`sheet` one of 'May', 'June'"):
        read("a.xlsx", book)
    assert read("a.xlsx", book, sheet="june") == EXPECTED


def test_clashing_and_repeated_names_are_kept(read):
    [record] = read("a.csv", "body,text,error,input_error,a,a,\nHi,1,2,3,4,5,6\n", column="body")
    assert record == {
        **{"text": "Hi", "input_text": "1", "input_input_error": "2", "input_error": "3"},
        **{"a": "4", "a (6)": "5", "column 7": "6", "mentions": []},
    }


def test_a_bad_row_keeps_its_place_and_its_content(read):
    rows = read("a.jsonl", '{"text": "a"}\n{"text": \n{"text": 5}\n{"id": 1}\n{"text": null}\n')
    assert ["error" in row for row in rows] == [False, True, True, True, False]
    assert "a.jsonl, line 2: not valid JSON" in rows[1]["error"]
    assert (rows[1]["unread"], rows[2]["input_text"], rows[3]["id"]) == ('{"text": ', 5, 1)
    _, row = read("a.csv", "id,text\n1,Good\n2,Good, cheap\n")
    assert (row["column 3"], "line 3: 3 cells" in row["error"]) == (" cheap", True)


def test_typed_cells_become_json(read):
    book = as_workbook(a=[["text", "day", "n"], [5, datetime.datetime(2025, 1, 2), 1.5]])
    assert read("a.xlsx", book) == [{"text": "5", "day": "2025-01-02", "n": 1.5, "mentions": []}]


REFUSED = {
    "cell.csv": ("id,text\n1," + "a" * 1_000_100, "line 2: a cell has over"),
    "deep.jsonl": ('{"text": "a", "b": ' + "[" * 99 + "]" * 99 + "}", "line 1: values are nested"),
    "deeper.json": ("[" * 100_000, "nested"),
    "cut.json": (json.dumps(OBJECTS)[:-1], "item 4: .* cut short"),
    "unjoined.json": ('[{"text": "a"} {"text": "b"}]', "item 1: no ',' or"),
    "twice.json": ('[{"text": "a"}] [{"text": "b"}]', "more follows the array"),
    "cut.gz": (FILES["packed.csv.gz"][:-9], "cut short"),
    "cut.xlsx": (FILES["book.xlsx"][:999], "as a workbook"),
    "cut.parquet": (FILES["a.parquet"][:-9], "damaged Parquet"),
    "picture.png": (
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1" + bytes(range(256)),
        "isn't text",
    ),
    "bomb.gz": (gzip.compress(b"\n" * 2**22) * 70, "unpacks to over"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_damaged_and_outsized_files_are_refused(name, read):
    with pytest.raises(DataError, match=f"{name}.*{REFUSED[name][1]}"):
        read(name, REFUSED[name][0])


CELLS = st.lists(st.text(' ,;\t|"\r\n\\aé😀[{0', max_size=12), min_size=1, max_size=8)


@given(CELLS, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_cells_come_back_from_csv(tmp_path_factory, cells, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(
        as_csv([("id", "text"), *enumerate(cells)], separator, "\r\n").encode(encoding)
    )
    with open_source(path) as source:
        assert texts(FileJob(Table(source))) == cells


@given(CELLS, st.sampled_from([None, 2]), st.integers(1, 3000))
def test_any_cells_come_back_from_a_json_array(tmp_path_factory, cells, indent, times):
    path, cells = tmp_path_factory.getbasetemp() / "any.json", [cell * times for cell in cells]
    path.write_text(json.dumps([{"text": cell} for cell in cells], indent=indent))
    with open_source(path) as source:
        assert texts(FileJob(Table(source))) == cells


@pytest.mark.parametrize("block", range(1, 24))
def test_a_json_array_is_whole_wherever_its_blocks_end(block, read, monkeypatch):
    monkeypatch.setattr(json_rows, "BLOCK", block)
    rows = read("a.json", '[ "a\nb" , 12.5e3,{"text": "\\ud83d", "n": NaN},\n]\n')
    assert (texts(rows), rows[1]["unread"], rows[2]["n"]) == (["a\nb", "", "\ud83d"], 12500, None)


FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "#N/A"]


def test_formulas_stay_text_in_spreadsheets(tmp_path):
    records = [{"text": text, "=name": "-5", "score": 1, "mentions": []} for text in FORMULAS]
    write_records(records, tmp_path / "a.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in header[:4]] == ["row", "=name", "input_score", "text"]
    assert [(row[3].value, row[3].data_type) for row in rows] == [(text, "s") for text in FORMULAS]
    write_records(records, tmp_path / "a.csv")
    frame = pd.read_csv(tmp_path / "a.csv", dtype=str, keep_default_na=False)
    assert frame["text"].tolist() == [*(f"'{text}" for text in FORMULAS[:-1]), "#N/A"]
    assert set(frame["'=name"]) == {"-5"}


def test_what_passes_excels_limits_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    long = "abc" * 20_000
    write_records(
        [{"text": text, "mentions": []} for text in ("a", "b", long)], tmp_path / "a.xlsx"
    )
    first, second = (list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx"))
    assert [row[1] for row in first] == ["text", "a", "b"]
    assert (second[1][1] + second[1][-1], second[1][-2]) == (long, "text, continued:")


def test_parquet_holds_mixed_columns(tmp_path):
    records = [
        {"text": "a", "mentions": [], "n": 1, "x": 1},
        {"text": "b", "mentions": [], "x": [2]},
    ]
    write_records(records, tmp_path / "a.parquet")
    frame = pd.read_parquet(tmp_path / "a.parquet")
    assert (frame["n"][0], frame["x"].tolist()) == (1, ["1", "[2]"])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.jsonl").write_text("old")
    with pytest.raises(TypeError, match="not JSON serializable"):
        write_records([{"text": "a"}, {"text": object()}], tmp_path / "a.jsonl")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.jsonl", "old")]


def test_long_names_above_numbers_are_a_header(tmp_path):
    lines = [
        "Id,Mark,Free text,Information given to you by the staff",
        "1,4,The nurse was kind to us all,",
        "2,1,We waited for five hours in a corridor,1",
    ]
    (tmp_path / "survey.csv").write_text("\n".join(lines))
    with open_source(tmp_path / "survey.csv") as source:
        table = Table(source, TableOptions())
        assert (table.text_column, table.total) == ("Free text", 2)
