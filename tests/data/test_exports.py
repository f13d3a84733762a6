"""Files as scrapers, survey tools and spreadsheets really write them."""

import csv
import datetime
import decimal
import io
import json
import zipfile

import openpyxl
import pandas as pd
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
from spectral_absa.reports.columns.dates import find_dates

SAID = ["The van came late again.", "A kind driver, and on time.", "My box was left in the rain."]
SORRY = "We are so very sorry. " * 9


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
    "with replies": [{"text": x, "comments": [{"text": SORRY}]} for x in SAID],
    "a reply after each comment": [
        {"id": 1, "thread": [{"buyerComment": {"text": x}}, {"sellerComment": {"text": SORRY}}]}
        for x in SAID
    ],
    "replies in a list of their own": {
        "data": [{"attributes": {"body": x}} for x in SAID],
        "included": [{"attributes": {"responseBody": SORRY}}],
    },
    "comments on each review": [
        {"depot": "A", "reviews": [{"text": x, "comments": [{"text": SORRY}]} for x in SAID]}
    ],
    "an unnamed review and a named reply": [{"said": x, "reply": {"text": SORRY}} for x in SAID],
    "unnamed in a list of reviews": [
        {"content": "A depot north of the river", "reviews": [{"said": x} for x in SAID]}
    ],
    "with captions": [
        {"review": {"text": x, "photos": [{"caption": "A box on the step"}]}} for x in SAID
    ],
    "JSON in a string": {"status": 200, "payload": json.dumps([{"text": x} for x in SAID])},
    "with an answer": [{"review": {"text": x}, "reply": {"text": SORRY}} for x in SAID],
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


def as_csv(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def as_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def numbered(text, stars, start=0):
    names = [name.format(n) for n in (start, start + 1) for name in (text, stars)]
    return as_csv(["depot", *names], ["A", SAID[0], 1, SAID[1], 2], ["B", SAID[2], 3, "", ""])


ITEMS = [{"text": x, "stars": n} for n, x in enumerate(SAID, 1)]
DEPOTS = pd.DataFrame({"depot": ["A", "B", "C"], "found": [ITEMS[:2], ITEMS[2:], None]})
FLAT = [["depot", "text", "stars"], *zip("AAB", SAID, (1, 2, 3), strict=True)]
PACKED = {
    "json.csv": DEPOTS.assign(found=DEPOTS["found"].map(json.dumps)).to_csv(index=False),
    "pandas.csv": DEPOTS.to_csv(index=False),
    "pandas.xlsx": saved(lambda file: DEPOTS.to_excel(file, index=False)),
    "lists.parquet": DEPOTS.to_parquet(),
    "slashes.csv": numbered("found/{}/text", "found/{}/stars"),
    "brackets.csv": numbered("page.found[{}].text", "page.found[{}].stars"),
    "underscores.csv": numbered("review_{}_text", "review_{}_stars", start=1),
    "side by side.csv": numbered("Review {}", "stars {}", start=1),
    "one.zip": as_zip({"a/b.csv": as_csv(*FLAT), "__MACOSX/a/._b.csv": b"\0\5", "c.png": b"\0"}),
    "both.zip": as_zip({"a.xlsx": saved(lambda file: DEPOTS.to_excel(file, index=False))}),
    "among others.zip": as_zip(
        {
            "README.txt": "Here is the export that you asked for.",
            "depots.csv": "depot,about\nA,It lies north of the river",
            "owner_replies.csv": as_csv(FLAT[0], ["A", SORRY, 1]),
            "export.csv": as_csv(*FLAT).encode("utf-16"),
        }
    ),
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_reviews_get_a_row_each(name, read):
    assert [{key: str(cell) for key, cell in row.items()} for row in read(name, PACKED[name])] == [
        {"depot": depot, "text": text, "stars": str(stars), "mentions": "[]"}
        for depot, text, stars in FLAT[1:]
    ]


def test_a_cell_of_json_that_is_cut_short_is_that_rows_error(read):
    cut = json.dumps(ITEMS)[:40]
    *whole, last = read("a.csv", as_csv(["reviews"], [json.dumps(ITEMS)], [cut]))
    assert (texts(whole), last["reviews"]) == (SAID, cut)
    assert "line 3: 'reviews' isn't valid JSON" in last["error"]


def test_what_is_packed_beside_the_texts_stays_as_it_is(read):
    cells = {"text": SAID[0], "more": '{"message": "Sent from my phone"}', "tags/0": "van"}
    assert read("a.csv", as_csv(cells, cells.values())) == [cells | {"mentions": []}]


def test_questions_and_columns_that_are_named_stay_columns(read):
    with pytest.raises(absa.DataError, match="`column` one of 'Q1', 'Q2'"):
        read("a.csv", as_csv(["Q1", "Q2"], SAID[:2]))
    assert texts(read("a.csv", PACKED["slashes.csv"], column="found/0/text")) == SAID[::2]
    assert texts(read("a.csv", PACKED["slashes.csv"], column="text")) == SAID


def test_a_zips_pages_are_one_table_and_other_tables_are_a_choice(read):
    pages = {"1.json": json.dumps(ITEMS[:2]), "2.json": json.dumps(ITEMS[2:])}
    rows = read("a.zip", as_zip(pages))
    assert (texts(rows), [x["file"] for x in rows]) == (SAID, ["1.json", "1.json", "2.json"])
    twice = as_zip({"a.csv": as_csv(*FLAT), "a.json": json.dumps(ITEMS[:1])})
    with pytest.raises(absa.DataError, match=r"`sheet` one of 'a\.csv', 'a\.json'"):
        read("a.zip", twice)
    assert texts(read("a.zip", twice, sheet="a.json")) == SAID[:1]
    with pytest.raises(absa.DataError, match="can't be unpacked"):
        read("a.zip", twice[:-30])


@pytest.mark.parametrize("name", ["Developer Reply Text", "response_from_owner", "reply"])
def test_a_reply_is_not_the_review_however_long(name, read):
    assert texts(read("a.csv", as_csv(["said", name], *([x, SORRY] for x in SAID)))) == SAID
    stars_only = [{"thread": [{"user": {"text": ""}}, {name: {"text": SORRY}}]}]
    assert texts(read("a.json", stars_only)) == [""]


ASKED = "Beschreiben Sie bitte in eigenen Worten die letzte Lieferung"


@pytest.mark.parametrize(
    ("keys", "question", "stop"),
    [
        (["york", "hull", "bath"], ASKED, "."),
        (["York", "Hull", "Bath"], f"{ASKED}.", "."),
        (["york", "hull", "bath"], "Say in your own words what was good or bad.", ""),
        ([1, 2, 3], f"{ASKED}.", ""),
        (["R7", "R81", "R9"], "The driver was very kind", ""),
        (["york", "hull", "bath"] * 7, f"{ASKED}.", ""),
    ],
)
def test_a_long_question_is_a_header(keys, question, stop, read):
    said = [x[:-1] + stop for x in SAID] * (len(keys) // 3)
    rows = read("a.csv", as_csv(["depot", question], *zip(keys, said, strict=True)))
    assert (texts(rows), [x["depot"] for x in rows]) == (said, list(map(str, keys)))


@pytest.mark.parametrize(
    "second", [["", "Antwort", "Offene Antwort"], ["Person", "Marks out of five", ASKED]]
)
def test_a_second_header_row_in_any_words(second, read):
    body = ([700 + n, n, x] for n, x in enumerate(SAID))
    assert texts(read("a.csv", as_csv(["Nr", "Q1", ASKED], second, *body))) == SAID


@pytest.mark.parametrize(
    ("top", "is_name"),
    [
        *(("NPS remark", True), ("Freitext Antwort", True), (ASKED, True)),
        *(("Kind driver", False), ("Far too slow", False), ("It never came at all.", False)),
    ],
)
def test_the_top_of_a_single_column(top, is_name, read):
    assert texts(read("a.csv", as_csv(*zip([top, *SAID])))) == (SAID if is_name else [top, *SAID])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"March export\n\nNPS remark\n{SAID[0]}\n{SAID[2]}", SAID[::2]),
        (f"```csv\nid,text\n1,{SAID[0]}\n```\n", SAID[:1]),
        (f"depot,Anything else?\nyork,\nhull,\nbath,\nleeds,{SAID[0]}", ["", "", "", SAID[0]]),
        (f"depot, Say what you made of it\nyork, {SAID[0]}\nhull, {SAID[2]}", SAID[::2]),
        (f"york,No idea\nyork,No idea\nyork,{SAID[0]}", ["No idea", "No idea", SAID[0]]),
    ],
)
def test_tables_that_give_few_signs(content, expected, read):
    assert texts(read("a.csv", content)) == expected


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
def test_an_encoding_is_found_and_told(encoding, text, read, caplog):
    content = f"text\n{SAID[0]}\n{text}\n".encode(encoding)
    assert texts(read("a.csv", content)) == [SAID[0], text]
    assert "reading it as" in caplog.text
    with pytest.raises(absa.DataError, match="isn't text in utf-8"):
        read("a.csv", content, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-be"])
def test_a_large_files_only_accent_may_be_at_its_end(encoding, read):
    reviews = [SAID[0] * 40] * 300 + ["Left at the café"]
    assert texts(read("a.csv", "\n".join(["text", *reviews]).encode(encoding))) == reviews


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
