"""Files as scrapers, survey tools and spreadsheets really write them."""

import csv
import datetime
import decimal
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import record, triplets

import spectral_absa as absa
from spectral_absa.data.files import open_source
from spectral_absa.data.records import parse_record
from spectral_absa.data.tables import Table
from spectral_absa.jobs.job import FileJob
from spectral_absa.reports.dates import find_dates

SAID = ["The van came late again.", "A kind driver, and on time.", "My box was left in the rain."]


def load(path, **options):
    with open_source(path, options.get("encoding")) as source:
        return list(FileJob(Table(source, absa.TableOptions(**options))))


@pytest.fixture
def read(tmp_path):
    def records(name, content, **options):
        if hasattr(content, "save"):
            content.save(tmp_path / name)
        else:
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(tmp_path / name, **options)

    return records


def texts(records):
    return [row["text"] for row in records]


NESTED = {
    "in each depot": [
        {
            "depot": "A",
            "content": "A depot north of the river",
            "reviews": [{"body": x} for x in SAID[:2]],
        },
        {"depot": "B", "content": "Our newest depot by far", "reviews": [{"body": SAID[2]}]},
    ],
    "bare strings": [{"depot": "A", "reviews": SAID[:1]}, {"depot": "B", "reviews": SAID[1:]}],
    "under wrappers": {
        "message": "All is well with the server",
        "a": {"b": {"items": [{"comment": x} for x in SAID]}},
    },
    "edges and nodes": {"data": {"edges": [{"node": {"id": 1, "said": x}} for x in SAID]}},
    "in a holder": [{"kind": "a kind of row", "content": {"rendered": x}} for x in SAID],
    "by id": {f"r{i}": {"stars": 3, "review": x} for i, x in enumerate(SAID)},
    "with replies": [
        {"text": x, "comments": [{"text": "We are so very sorry. " * 9}]} for x in SAID
    ],
    "with an answer": [
        {"review": {"text": x}, "reply": {"text": "We are so very sorry. " * 9}} for x in SAID
    ],
}


@pytest.mark.parametrize("name", NESTED)
def test_nested_json(name, read):
    assert texts(read("a.json", NESTED[name])) == SAID


def test_outer_fields_come_along_and_a_path_settles_a_doubt(read):
    assert [row["depot"] for row in read("a.json", NESTED["in each depot"])] == ["A", "A", "B"]
    two = [{"id": 1, "form": {"id": 2, "first": SAID[0], "second": SAID[1]}}]
    with pytest.raises(absa.DataError, match=r"`column` one of 'form\.first', 'form\.second'"):
        read("a.json", two)
    [row] = read("a.json", two, column="form.second")
    assert row == {"text": SAID[1], "id": 1, "form.id": 2, "first": SAID[0], "mentions": []}
    assert texts(read("a.json", two, column=["form.first", "form.second"])) == [
        "\n\n".join(SAID[:2])
    ]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_stray_quote_stops_the_run_until_it_is_settled(separator, read):
    said = ['"Express they call it', "It took a week", 'The box was 3"']
    content = f"id{separator}text\n" + "".join(f"{i}{separator}{x}\n" for i, x in enumerate(said))
    with pytest.raises(absa.DataError, match=r"line 2: .* up to 4 .*`quotes=False`"):
        read("a.csv", content)
    assert texts(read("a.csv", content, quotes=False)) == said
    assert len(read("a.csv", content, quotes=True)) == 1


@pytest.mark.parametrize("row", ["2,Late, and wet,1,", "2,Late,and wet,1,", "2,Late, and wet,1"])
def test_an_unquoted_comma_is_that_rows_error(row, read):
    rows = read(
        "a.csv",
        f"id,text,stars,note\n1,Quick,5,\n{row}\n3,Slow,2,\n4,Fine,n/a,\n5,Good,4,\n6,Ok,3,\n",
    )
    assert ["error" in x for x in rows] == [False, True, False, False, False, False]


@pytest.mark.parametrize(
    "head",
    ["north,Quick delivery\n", "ann,Very late\n", "R1,Quick delivery\n", "bob,Too slow!\n"],
)
def test_a_file_with_no_header_keeps_its_first_row(head, read):
    keys = ("R22", "R3") if head[0] == "R" else ("south", "north")
    rows = read("a.csv", head + "".join(f"{key},{SAID[0]}\n" for key in keys))
    assert texts(rows) == [head.strip().split(",")[1], SAID[0], SAID[0]]


@pytest.mark.parametrize(
    "more",
    [
        ",,Open-Ended Response\n",
        "Started,How many stars?,Tell us more\n",
        'Start,Stars,Why\n"{""ImportId"":""a""}",b,c\n',
    ],
)
def test_a_surveys_further_header_rows(more, read):
    body = "".join(f'2025-01-0{i},{i},"{x}"\n' for i, x in enumerate(SAID, 1))
    assert texts(read("a.csv", f"Date,Q1,Q2\n{more}{body}")) == SAID
    assert texts(read("a.csv", f"Date,Q1,Q2\nn/a,n/a,It never came at all\n{body}"))[1:] == SAID


def test_a_web_page_under_a_workbooks_name(read):
    rows = "<tr><td rowspan=2>A<td>Late &amp; wet<br>again<tr><td><b>Quick</b> van"
    found = read("a.xls", f"<html><table><tr><th>depot<th>Comment{rows}</table>")
    assert [(x["depot"], x["text"]) for x in found] == [
        ("A", "Late & wet\nagain"),
        ("A", "Quick van"),
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Курьер опоздал на два часа и не извинился."),
        ("cp932", "配達がとても遅くて、箱も潰れていました。"),
        ("gbk", "快递很慢，包装也坏了，非常失望。"),
        ("cp1252", "The crème brûlée wasn’t worth £9."),
    ],
)
def test_an_encoding_is_found_also_far_into_a_file(encoding, text, read, caplog):
    content = (
        "text\n" + "The soup was good and they were kind to us\n" * 8000 + f"{text}\n" * 40
    ).encode(encoding)
    assert texts(read("a.csv", content))[-1] == text
    assert "reading it as" in caplog.text
    with pytest.raises(absa.DataError, match="isn't text in utf-8"):
        read("a.csv", content, encoding="utf-8")


def test_long_lines_that_start_alike_stay_utf8(read):
    reviews = [f"{'Доставка снова опоздала. ' * 12}Заказ {i}" for i in range(3)]
    assert texts(read("a.csv", "\n".join(["text", *reviews]))) == reviews


def test_a_workbooks_hidden_sheet_merged_cells_and_bare_formula(read):
    book = openpyxl.Workbook()
    for row in ["text"], ["A stale copy"]:
        book.active.append(row)
    book.active.sheet_state, sheet = "hidden", book.create_sheet("now")
    for row in (
        ["March"],
        ["depot", "Said"],
        ["A", SAID[0]],
        [None, SAID[1]],
        ["#N/A", SAID[2]],
        ["B", "=B3"],
    ):
        sheet.append(row)
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("A3:A4")
    book.active = 1
    *whole, formula = read("a.xlsx", book)
    assert [(x["depot"], x["text"]) for x in whole] == list(
        zip(["A", "A", "#N/A"], SAID, strict=True)
    )
    assert "row 6: a formula has no stored value" in formula["error"]


def test_more_columns_than_excel_holds(tmp_path):
    with pytest.raises(ValueError, match="Excel holds 16,384 columns"):
        absa.write_records(
            [dict.fromkeys(map(str, range(17_000)), 1) | record("a")], tmp_path / "a.xlsx"
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("release", "10.11.12"),
        ("app", "3.4.21"),
        ("app version", "2024.1.3"),
        ("time_spent", 45000),
        ("wait time", 30001),
    ],
)
def test_versions_and_durations_are_no_dates(name, cell):
    assert find_dates([{name: cell}], None, None, "file") is None
    assert find_dates([{name: cell, "date": "2025-03-04"}], None, None, "file") is not None


def test_types_survive_from_parquet_and_excel(trained, tmp_path):
    moment = datetime.datetime(2025, 3, 4, 5, 6, 7)
    typed = {"day": [moment.date()], "at": [moment], "took": [datetime.timedelta(minutes=90)]}
    table = pa.table(typed | {"stars": pa.array([4], "int8"), "paid": [decimal.Decimal("1.50")]})
    table = table.append_column("zoned", pa.array([moment], pa.timestamp("ms", "Asia/Tokyo")))
    pyarrow.parquet.write_table(
        table.append_column("text", pa.array(["Café".encode()])), tmp_path / "in.parquet"
    )
    for source, target in ("in.parquet", "a.parquet"), ("in.parquet", "a.xlsx"):
        absa.analyze_file(tmp_path / source, tmp_path / target, model=trained("triplets"))
    found = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    assert (found.select(table.column_names), found["text"].to_pylist()) == (table, ["Café"])
    absa.analyze_file(tmp_path / "a.xlsx", tmp_path / "b.xlsx", model=trained("triplets"))
    cells = dict(
        zip(*list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values)[:2], strict=True)
    )
    assert [cells[x] for x in ("at", "took", "stars", "paid")] == [moment, typed["took"][0], 4, 1.5]
    assert cells["day"].date() == moment.date()


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_long_text_is_written_once_and_read_back(ending, tmp_path):
    text = "The tea was hot. " * 400
    spans = ({"start": start + 4, "end": start + 7} for start in range(0, len(text), 17))
    row = parse_record(
        {"text": text, "mentions": [{"aspect": x, "sentiment": "positive"} for x in spans]}
    )
    absa.write_records([row], path := tmp_path / f"a.{ending}")
    with open_source(path) as source:
        assert [bool(x.cells["text"]) for x in Table(source)] == [True] + [False] * 399
    assert absa.read_dataset(path).to_list() == [row]
    assert [x["mentions"] for x in absa.read_results(path)] == [row["mentions"]]
    assert ending != "csv" or path.read_text().splitlines()[-1].endswith("The tea was hot.,")


def test_labels_in_any_case_but_no_typos_or_conflicts(tmp_path):
    def labels(*rows):
        (tmp_path / "a.csv").write_text(
            "\n".join(["text,aspect,aspect_start,aspect_end,sentiment", *rows])
        )
        return [triplets(x["mentions"]) for x in absa.read_dataset(tmp_path / "a.csv")]

    assert labels("Hot tea,TEA,4,7,Good", "Hot jam,jam,,,good") == [
        [("tea", None, "good")],
        [("jam", None, "good")],
    ]
    assert len(labels(*[f"Tea {i},tea,,,1 star" for i in range(9)], "Jam,jam,,,2 star")) == 10
    with pytest.raises(absa.DataError, match="line 3: the label 'negtaive' looks like a typo"):
        labels("Tea,tea,,,negative", "Jam,jam,,,negtaive")
    with pytest.raises(absa.DataError, match=r"line 2: 'Tea' is good here, and bad at .*line 4"):
        labels("Tea,tea,,,good", "Jam,jam,,,bad", "Tea,tea,,,bad")


def test_a_benchmarks_conflicts_are_counted(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("hot tea####[([1], [0], 'POS'), ([1], [0], 'NEG')]")
    assert len(absa.read_dataset(tmp_path / "a.txt")[0]["mentions"]) == 2
    assert "1 terms have two sentiments" in caplog.text


WORDS = st.sampled_from(
    ["van", "late", "so", 'a 3" box', '"kind"', "wet,", "é;", "a|b", "x\ny", "12"]
)
REVIEWS = st.lists(
    st.lists(WORDS, max_size=5).map(lambda x: " ".join(["It was just", *x])), min_size=2, max_size=6
)


@given(
    REVIEWS,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(
        [
            [],
            [["n", "Review"]],
            [["Export"], ["n", "Q2"]],
            [["Q1", "Q2"], ["Which visit was it?", "Why?"]],
        ]
    ),
)
def test_the_texts_of_any_table_come_out(tmp_path_factory, reviews, separator, quoting, header):
    file, path = io.StringIO(), tmp_path_factory.getbasetemp() / "random.csv"
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([*header, *enumerate(reviews)])
    path.write_bytes(file.getvalue().encode())
    try:
        rows, refusal = load(path), None
    except absa.DataError as error:
        rows, refusal = load(path, quotes=True), str(error)
    assert texts(rows) == reviews
    assert refusal is None or "they look like rows" in refusal


@given(
    REVIEWS,
    st.lists(st.sampled_from(["data", "result"]), max_size=3),
    st.lists(st.sampled_from(["node", "fields"]), max_size=2),
    st.booleans(),
)
def test_the_texts_under_any_wrappers_come_out(tmp_path_factory, reviews, outer, inner, grouped):
    def wrapped(value, keys):
        return {"status": "ok", keys[0]: wrapped(value, keys[1:])} if keys else value

    rows = [wrapped({"text": x}, inner) for x in reviews]
    rows = [{"shop": "A", "rows": rows[:1]}, {"shop": "B", "rows": rows[1:]}] if grouped else rows
    path = tmp_path_factory.getbasetemp() / "random.json"
    path.write_text(json.dumps(wrapped(rows, outer)))
    assert texts(load(path)) == reviews


@pytest.mark.parametrize(
    "header", ["End Date,Q1,Q2\nEnd Date,How likely?,Why?\n", "EndDate, Q1, Q2\n"]
)
def test_a_header_that_recurs_or_has_spaces_after_its_commas(header, read):
    reviews = ["The van came a day late", "Nothing was broken this time", "They rang ahead, thanks"]
    comma = ", " if ", " in header else ","
    rows = (comma.join([f"2025-01-0{i}", str(i), f'"{x}"']) for i, x in enumerate(reviews, 1))
    assert texts(read("a.csv", header + "\n".join(rows))) == reviews
