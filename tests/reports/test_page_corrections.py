"""Correcting topics and key points in the page, and giving what it saves to the next run."""

import tomllib

import pytest
from browsing import cells, close_dialog
from feedback import DRYERS, FLOOR, KIND, LONE, PRICES, RESULTS, VAGUE, grouped, said
from page_records import MARKUP, RANKED
from tiny import write_jsonl

import spectral_absa as absa
from spectral_absa.topics import KeyPoint, Topic

# No encoder would group them like this, so only the saved file can bring it back.
GROUPS = [
    (DRYERS[:3], "Machines", "Broken dryers"),
    (DRYERS[3:], "Repairs", "Dryers down"),
    (FLOOR[:3], "Building", "Dirty floor"),
    (FLOOR[3:], None, None),
    (PRICES, "Money", "Too dear"),
    (KIND, "Staff", "Kind staff"),
    (LONE, "Building", None),
    (VAGUE, "Overall", None),
]
LABELS = {x: {"topic": topic, "key_point": title} for own, topic, title in GROUPS for x in own}
LABELLED = [x | {"mentions": [x["mentions"][0] | LABELS[x["text"][:-1]]]} for x in RESULTS]
ODD_TITLE = f'Dryers "fail" \\ 乾燥機.\x7f {MARKUP}'


def edit(page, subject, **fields):
    page.get_by_label(f"Edit the {subject}").first.press("Enter")
    for field, value in fields.items():
        (page.fill if field == "name" else page.select_option)(f"#edit [name={field}]", value)
    page.get_by_text("Apply").press("Enter")
    page.wait_for_selector("#editor", state="hidden")


def save(page, path):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(path)
    return path


def ranking(page):
    sizes = [int(x.split()[0]) for x in page.locator("#complaint .size").all_text_contents()]
    return dict(zip(page.locator("#complaint h3").all_text_contents(), sizes, strict=True))


def test_the_saved_file_gives_the_next_run_what_the_page_shows(visit, cli, tmp_path):
    write_jsonl(tmp_path / "results.jsonl", LABELLED)
    assert cli("report", "results.jsonl").status == 0
    page = visit(tmp_path / "report.html")
    edit(page, "key point Dryers down", into="Broken dryers")
    edit(page, "key point Broken dryers", name=ODD_TITLE)
    edit(page, "key point Too dear", topic="Staff")
    edit(page, "topic Building", into="Machines")
    edit(page, "topic Machines", name="The shop")
    page.locator("#complaint .size").first.press("Enter")
    page.get_by_role("dialog").get_by_label(f"“{DRYERS[0]}” doesn't belong").press("Space")
    assert page.inner_text("#reviews-count") == "5 reviews, with 5 mentions"
    close_dialog(page)
    assert ranking(page) == {ODD_TITLE: 5, "Dirty floor": 3, "Too dear": 3}
    shown = cells(page, "#topics")
    topics = absa.Topics.load(save(page, tmp_path / "topics.toml"))

    rows = topics.assign(RESULTS)
    assert grouped(rows) == {
        ODD_TITLE: set(DRYERS[1:]),
        "Dirty floor": set(FLOOR[:3]),
        "Too dear": set(PRICES),
        "Kind staff": set(KIND),
        None: {DRYERS[0], FLOOR[3], *LONE, *VAGUE},
    }
    assert grouped(rows, "topic") == {
        "The shop": {*DRYERS, *FLOOR[:3], *LONE},
        "Staff": {*KIND, *PRICES},
        "Overall": set(VAGUE),
        None: {FLOOR[3]},
    }
    later = topics.assign([said("One of the dryers is broken")])
    assert list(grouped(later)) == [ODD_TITLE]
    assert cli("report", "results.jsonl", "--topics", "topics.toml", "-o", "next.html").status == 0
    assert cells(visit(tmp_path / "next.html"), "#topics") == shown


def test_a_given_set_is_saved_whole_but_for_the_corrections(visit, tmp_path):
    unsaid = KeyPoint("No change for notes", examples=("The changer is empty",), excluded=("Hm",))
    given = [
        Topic("Money", "coins, cards", key_points=(unsaid, KeyPoint(PRICES[0]))),
        Topic("Pets"),
    ]
    gone = KeyPoint("The radio is loud")
    absa.write_report(RESULTS, tmp_path / "r.html", topics=absa.Topics(given, discovered=[gone]))
    page = visit(tmp_path / "r.html")
    edit(page, f"key point {PRICES[0]}", name="Ticket 7")
    saved = absa.Topics.load(save(page, tmp_path / "topics.toml"))
    renamed = KeyPoint("Ticket 7", examples=(PRICES[0],))
    assert saved.topics == (given[0]._replace(key_points=(unsaid, renamed)), given[1])
    assert saved.discovered == (gone,)


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    path = tmp_path_factory.mktemp("ranked") / "r.html"
    absa.write_report(RANKED, path)
    return path


def test_numbers_follow_at_once_and_the_rest_is_marked_until_undone(visit, ranked):
    page = visit(ranked)
    before = page.inner_text("main")
    edit(page, "key point The door sticks", into="The dryers are broken")
    titles = {"The door sticks", "The dryers are broken"}
    either = sum(any(x["key_point"] in titles for x in row["mentions"]) for row in RANKED)
    assert ranking(page) == {"The dryers are broken": either}
    assert "lower" not in page.inner_text("#complaint .point")
    assert page.locator(".outdated:visible").count() == 2
    assert "Building" not in page.inner_text("#topics")
    page.get_by_text("Undo").press("Enter")
    assert (page.inner_text("main"), page.is_visible("#corrected")) == (before, False)


def test_a_quote_goes_by_keyboard_and_unsaved_changes_are_told(visit, ranked, tmp_path):
    page = visit(ranked)
    quote, before = page.locator("#complaint blockquote").first.inner_text(), ranking(page)
    page.locator("#complaint .quote button").first.press("Enter")
    fewer = before["The dryers are broken"] - sum(quote in row["text"] for row in RANKED)
    assert ranking(page)["The dryers are broken"] == fewer
    assert page.locator("#complaint .quote :focus").count() == 1

    is_leaving_stopped = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert (page.inner_text("#unsaved"), page.evaluate(is_leaving_stopped)) == (
        "1 unsaved change.",
        True,
    )
    tables = tomllib.loads(save(page, tmp_path / "topics.toml").read_text("utf-8"))
    assert tables["Machines"]["key_points"]["The dryers are broken"]["excluded"] == [quote[:-1]]
    assert (page.inner_text("#unsaved")[:5], page.evaluate(is_leaving_stopped)) == ("Saved", False)
    page.click("#undo")
    assert page.inner_text("#unsaved") == "1 unsaved change."


def test_a_name_that_the_file_couldnt_hold_is_refused(visit, ranked):
    page = visit(ranked)
    page.get_by_label("Edit the topic Machines").press("Enter")
    for name in " ", "  STAFF", "(no topic)", "(counted so far)":
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(name)
        page.keyboard.press("Enter")
        assert (page.locator("#edit input:invalid").count(), page.is_hidden("#corrected")) == (
            1,
            True,
        )
    close_dialog(page)
    assert page.locator(":focus").get_attribute("aria-label") == "Edit the topic Machines"
