"""The report in a real Chromium."""

import os
import shutil
from collections import Counter

import pytest
from page_records import COLUMN, MARKUP, RANKED, RECORDS
from playwright.sync_api import sync_playwright

from spectral_absa import summarize, write_report


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser, tmp_path):
    write_report(RECORDS, tmp_path / "r.html", title=MARKUP)
    with browser.new_context(offline=True) as context:
        page, requests, faults = context.new_page(), [], []
        page.set_default_timeout(10_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.goto((tmp_path / "r.html").as_uri())
        yield page
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)
    assert faults == []


def cells(page, table):
    rows = page.locator(f"{table} tbody tr")
    return rows.evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def shown_counts(page):
    return {row[0]: int(row[1]) for row in cells(page, "#aspects")}


def counts(records):
    return Counter(
        m["aspect"]["text"].lower().removesuffix("s") for r in records for m in r["mentions"]
    )


def test_the_counts_are_the_records(page):
    assert {name.removesuffix("s"): n for name, n in shown_counts(page).items()} == counts(RECORDS)
    for shown, row in zip(cells(page, "#aspects"), summarize(RECORDS).itertuples(), strict=True):
        assert shown[:5] == list(map(str, row[1:6]))
        assert int(shown[5].rstrip("?").replace("−", "-")) == pytest.approx(100 * row.net, abs=0.5)
        assert shown[5].endswith("?") == row.uncertain
    assert page.inner_text("#totals") == "302 reviews · 301 mentions · 1 with no mention"


def test_a_number_opens_its_reviews_by_keyboard(page):
    page.get_by_label("soup, negative").focus()
    page.keyboard.press("Enter")
    expected = [row["text"] for row in RECORDS if "soup was cold" in row["text"]]
    assert page.locator("dialog .text").all_text_contents() == expected
    assert page.locator("dialog mark").all_text_contents() == ["soup", "cold"] * len(expected)
    page.keyboard.press("Escape")
    page.get_by_label("Reviews: 302").click()
    page.get_by_text("More reviews").click()
    assert page.locator("dialog li").count() == 100


def test_filters_combine(page):
    page.fill("[name=search]", "TEA was")
    page.select_option("[name=value]", label="south")
    page.select_option("[name=label]", label="positive")
    page.fill("[name=from]", "2025-03-01")
    rows = [r for r in RECORDS if "tea was great" in r["text"] and r[COLUMN] == "south"]
    assert shown_counts(page) == counts(row for row in rows if row["date"] > "2025-03")
    page.fill("[name=search]", "nothing has this")
    assert (page.is_visible("#aspects"), page.inner_text("#empty")) == (
        False,
        "No mention fits these filters.",
    )
    page.get_by_text("Clear filters").click()
    assert page.inner_text("#totals").startswith("302 reviews")


def test_groups_and_trends(page):
    by_shop = {row[0]: row[1] for row in cells(page, "#groups")}
    assert by_shop["north"].endswith(f"({sum(row.get(COLUMN) == 'north' for row in RECORDS)})")
    assert "1 mention without a readable date" in page.inner_text("#trend-note")
    page.select_option("#trend-aspect", label="tea")
    page.locator("#trend [role=button]").last.press("Enter")
    april = [row for row in RECORDS if "tea" in row["text"] and row["date"] == "2025-04-15"]
    assert page.inner_text("#reviews-count").startswith(f"{len(april)} mentions")


def test_markup_stays_text(page):
    page.locator("#aspects tbody tr").last.get_by_role("button").first.click()
    assert page.text_content("dialog .text") == f"{MARKUP} bad"
    assert page.text_content("#groups-title") == f"By {COLUMN}"
    assert (page.locator("img").count(), page.title()) == (0, f"{MARKUP}: what people say")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_finding_opens_its_reviews_and_a_topic_unfolds_to_quotes(page):
    cold = [row for row in RECORDS if "cold" in row["text"] and "tea" not in row["text"]]
    page.get_by_text("Food is faulted most").click()
    assert page.inner_text("#reviews-count").endswith(f"in {len(cold)} reviews")
    page.mouse.click(2, 2)  # the backdrop
    for name in "Drinks", "tea":
        page.locator("#topics .fold", has_text=name).click()
    assert "😀 The tea was cold." in page.locator("#topics blockquote").all_text_contents()


def test_back_forward_and_a_link_restore_the_numbers(page, tmp_path):
    everything = shown_counts(page)
    page.select_option("[name=value]", label="south")
    south, link = shown_counts(page), page.url
    (tmp_path / "elsewhere.html").write_text("")
    page.goto((tmp_path / "elsewhere.html").as_uri())
    for move, expected in (
        (page.go_back, south),
        (page.go_back, everything),
        (page.go_forward, south),
    ):
        move()
        assert shown_counts(page) == expected
    page.goto((tmp_path / "elsewhere.html").as_uri())
    page.goto(link)
    assert shown_counts(page) == south != everything


def test_the_trend_keeps_its_subject_and_shows_shares_under_a_sentiment(page):
    page.select_option("#trend-aspect", label="tea")
    page.select_option("[name=label]", label="negative")
    page.select_option("[name=period]", "quarter")
    april = [row["text"] for row in RECORDS if row.get("date") == "2025-04-15"]
    share = sum("tea was cold" in text for text in april) / len(april)
    last = page.locator("#trend [role=button]").last.get_attribute("aria-label")
    assert last.startswith(f"tea, quarter 2025 Q2: {share:.0%}")


def test_a_stray_date_doesnt_stretch_the_trend(page, tmp_path):
    write_report([*RECORDS, RECORDS[0] | {"date": "1970-01-01"}], tmp_path / "r.html")
    page.reload()
    assert "1 mention far from the other dates" in page.inner_text("#trend-note")
    assert page.locator("#trend [role=button]").count() == 4


def test_search_takes_any_order_and_apostrophe_and_marks_its_words(page):
    page.fill("[name=search]", "IT'S hello")
    page.get_by_label("Reviews: 1").click()
    assert page.locator("dialog mark.found").all_text_contents() == ["Hello", "it’s"]


def test_focus_stays_in_the_list_and_print_has_all_of_it(page):
    page.get_by_label("Reviews: 302").click()
    for _ in range(6):
        page.get_by_text("More reviews").click()
    assert page.evaluate("document.activeElement.tagName") == "LI"
    page.keyboard.press("Escape")
    page.get_by_label("Reviews: 302").click()
    pages = page.pdf().count(b"/Type /Page\n")
    assert (page.locator("dialog li").count(), pages > 10) == (302, True)


def test_of_many_groups_the_largest_come_first(page, tmp_path):
    shops = [f"shop {number}" for number in range(30) for _ in range(5 if number < 10 else 10)]
    rows = [row | {"shop": shop} for row, shop in zip(RECORDS, shops, strict=False)]
    write_report(rows, tmp_path / "many.html", groups=["shop"])
    page.goto((tmp_path / "many.html").as_uri())
    assert [row[0] for row in cells(page, "#groups")] == [f"shop {n}" for n in range(10, 30)]
    page.click("#more-groups")
    assert len(cells(page, "#groups")) == 30
    assert page.is_hidden("#more-groups")


def test_versions_are_groups_even_if_none_recurs(page, tmp_path):
    rows = [{"text": x["text"], "mentions": x["mentions"]} for x in RECORDS[:3]]
    rows = [row | {"id": f"r{n}", "App version": f"3.4.1{n}"} for n, row in enumerate(rows)]
    write_report(rows, tmp_path / "versions.html")
    page.goto((tmp_path / "versions.html").as_uri())
    assert [row[0] for row in cells(page, "#groups")] == ["3.4.10", "3.4.11", "3.4.12"]
    assert page.is_hidden("#trend")


def test_it_opens_with_what_to_fix_and_a_topics_parts_add_up(page, tmp_path):
    write_report(RANKED, tmp_path / "r.html")
    page.reload()
    headings = ["What to fix first", "What people ask for", "What people love", "Findings"]
    assert page.locator("h2").all_text_contents()[:4] == headings
    first, second = page.locator("#complaint li").all()
    broken = [x["text"] for x in RANKED if "The dryers are broken" in str(x["mentions"])]
    assert (
        first.locator(".size").text_content() == f"{len(broken)} reviews, {len(broken) / 600:.0%}"
    )
    assert ("lower" in first.text_content(), "Rising" in second.text_content()) == (True, True)
    quotes = first.locator("blockquote").all_text_contents()
    first.locator(".size").click()
    assert page.locator("dialog .text").all_text_contents() == broken[:50]
    page.keyboard.press("Escape")

    for name in "Machines", "The dryers are broken":
        page.locator("#topics .fold", has_text=name).click()
    counts = {row[0]: int(row[1]) for row in cells(page, "#topics") if len(row) > 1}
    assert (
        counts["Machines"] - counts["(no key point)"]
        == counts["The dryers are broken"]
        == len(broken)
    )
    assert page.locator("#topics blockquote").all_text_contents() == quotes
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_title_stays_text(page, tmp_path):
    row = RECORDS[-2]
    write_report(
        [row | {"mentions": [row["mentions"][0] | {"key_point": MARKUP}]}], tmp_path / "r.html"
    )
    page.reload()
    assert (page.text_content("#complaint h3"), page.locator("img").count()) == (MARKUP, 0)
