"""The report in a real Chromium."""

import re
from collections import Counter

import pytest
from browsing import DRAWN, cells, close_dialog
from page_records import COLUMN, MARKUP, RANKED, RECORDS, TRACKS, VENUES

from spectral_absa import summarize, write_report
from spectral_absa.reports import page_data


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    write_report(RECORDS, folder / "meals.html", title=MARKUP)
    write_report(VENUES, folder / "venues.html")
    return folder


@pytest.fixture
def page(visit, reports):
    return visit(reports / "meals.html")


@pytest.fixture
def venues(visit, reports):
    return visit(reports / "venues.html")


@pytest.fixture
def report_on(visit, tmp_path):
    def report_on(records, **options):
        write_report(records, tmp_path / "r.html", **options)
        return visit(tmp_path / "r.html")

    return report_on


def saying(topic, sentiment, records=VENUES):
    def says(mention):
        return (mention["topic"], mention["sentiment"]) == (topic, sentiment)

    return [row for row in records if any(map(says, row["mentions"]))]


def shown_counts(page):
    page.wait_for_selector(DRAWN)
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


def test_the_blocks_of_a_large_page_join_up(report_on, monkeypatch):
    def shown(page):
        page.locator("#totals button").first.click()
        return page.text_content("main"), page.inner_html("#reviews-list")

    whole = shown(report_on(RECORDS))
    monkeypatch.setattr(page_data, "BLOCK", 7)
    assert shown(report_on(RECORDS)) == whole


def test_a_number_opens_its_reviews_by_keyboard(page):
    page.get_by_label("soup, negative").focus()
    page.keyboard.press("Enter")
    expected = [row["text"] for row in RECORDS if "soup was cold" in row["text"]]
    assert page.locator("dialog .text").all_text_contents() == expected
    assert page.locator("dialog mark").all_text_contents() == ["soup", "cold"] * len(expected)
    close_dialog(page)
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
    by_shop = {row[0]: row[2] for row in cells(page, "#groups")}
    assert by_shop["north"].endswith(f"({sum(row.get(COLUMN) == 'north' for row in RECORDS)})")
    assert "1 mention without a readable date" in page.inner_text("#trend-note")
    page.select_option("#trend-aspect", label="tea")
    page.locator("#trend [role=button]").last.press("Enter")
    april = [row for row in RECORDS if "tea" in row["text"] and row["date"] == "2025-04-15"]
    assert page.inner_text("#reviews-count").startswith(f"{len(april)} reviews")


def test_markup_stays_text(page):
    page.locator("#aspects tbody tr").last.get_by_role("button").first.click()
    assert page.text_content("dialog .text") == f"{MARKUP} bad"
    assert page.text_content("#groups-title") == f"By {COLUMN}"
    assert (page.locator("img").count(), page.title()) == (0, f"{MARKUP}: what people say")


def test_a_finding_opens_its_reviews_and_a_topic_unfolds_to_quotes(page):
    cold = [row for row in RECORDS if "cold" in row["text"] and "tea" not in row["text"]]
    page.get_by_text("Food is faulted most").click()
    assert page.inner_text("#reviews-count").startswith(f"{len(cold)} reviews")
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


def test_a_stray_date_doesnt_stretch_the_trend(report_on):
    page = report_on([*RECORDS, RECORDS[0] | {"date": "1970-01-01"}])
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
    close_dialog(page)
    page.get_by_label("Reviews: 302").click()
    pages = page.pdf().count(b"/Type /Page\n")
    assert (page.locator("dialog li").count(), pages > 10) == (302, True)


def test_of_many_groups_the_largest_come_first(report_on):
    shops = [f"shop {number}" for number in range(30) for _ in range(5 if number < 10 else 10)]
    rows = [row | {"shop": shop} for row, shop in zip(RECORDS, shops, strict=False)]
    page = report_on(rows, groups=["shop"])
    assert [row[0] for row in cells(page, "#groups")] == [f"shop {n}" for n in range(10, 30)]
    page.click("#more-groups")
    assert len(cells(page, "#groups")) == 30
    assert page.locator(":focus").inner_text() == "All 30 groups."


def test_versions_are_groups_even_if_none_recurs(report_on):
    rows = [{"text": x["text"], "mentions": x["mentions"]} for x in RECORDS[:3]]
    rows = [row | {"id": f"r{n}", "App version": f"3.4.1{n}"} for n, row in enumerate(rows)]
    page = report_on(rows)
    assert [row[0] for row in cells(page, "#groups")] == ["3.4.10", "3.4.11", "3.4.12"]
    assert page.is_hidden("#trend")


def test_it_opens_with_what_to_fix_and_a_topics_parts_add_up(report_on):
    page = report_on(RANKED)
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
    close_dialog(page)

    for name in "Machines", "The dryers are broken":
        page.locator("#topics .fold", has_text=name).click()
    counts = {row[0]: int(row[1]) for row in cells(page, "#topics") if len(row) > 1}
    assert (
        counts["Machines"] - counts["(no key point)"]
        == counts["The dryers are broken"]
        == len(broken)
    )
    assert page.locator("#topics blockquote").all_text_contents() == quotes


def test_a_title_stays_text(report_on):
    row = RECORDS[-2]
    page = report_on([row | {"mentions": [row["mentions"][0] | {"key_point": MARKUP}]}])
    assert (page.text_content("#complaint h3"), page.locator("img").count()) == (MARKUP, 0)


def test_a_topics_aspects_add_up(report_on):
    words = [f"dish{letter}" for letter in "abcdefghijk"]
    spans = [{"text": word, "start": 0, "end": 5} for word in words]
    labels = {"sentiment": "negative", "topic": "Food", "key_point": None}
    page = report_on(
        [{"text": f"{x['text']} is bad", "mentions": [{"aspect": x} | labels]} for x in spans]
    )
    page.click("#topics .fold")
    topic, *parts = cells(page, "#topics")
    assert parts[-1][:2] == ["(other aspects)", "3"]
    assert sum(int(part[1]) for part in parts) == int(topic[1]) == len(words)


def test_the_order_and_the_lists_are_those_of_the_findings(venues):
    venues.select_option("#order", "criticised")
    rows = [(row[0], int(row[5].split()[0])) for row in cells(venues, "#topics")]
    names = ["Track", "Helmets", "Karts", "Overall"]
    assert rows == [(name, len(saying(name, "negative"))) for name in names]
    for verb, sentiment, other in ("faulted", "negative", "up"), ("praised", "positive", "down"):
        venues.get_by_text(f"Track is {verb} most").click()
        count = len(saying("Track", sentiment))
        assert venues.inner_text("#reviews-count") == f"{count} reviews, with {count} mentions"
        assert venues.locator(f"dialog mark.{other}").count() == 0
        close_dialog(venues)


def test_a_ratings_count_is_that_of_its_list_and_hollow_dots_are_explained(venues):
    rated = [row for row in saying("Track", "negative") if row["stars"]]
    venues.get_by_label(f"Rated reviews that fault Track: {len(rated)}").click()
    assert venues.inner_text("#reviews-count").startswith(f"{len(rated)} reviews")
    for chart in "#drivers", "#trend":
        assert "hollow dot" in venues.text_content(f"section:has({chart})")


def test_quotes_are_typical_whole_and_different(venues):
    for name in "Track", "(no key point)":
        venues.locator("#topics .fold", has_text=name).click()
    quotes = venues.locator("#topics blockquote")
    assert sorted(quotes.all_text_contents()) == sorted(
        f"{x}." for x in {*TRACKS[:-1], "A fast track"}
    )
    venues.fill("[name=search]", "unswept")
    assert f"{TRACKS[-1]}." in quotes.all_text_contents()


def test_search_is_for_words_and_phrases(report_on):
    texts = ["The art was dull", "Our cart broke down", "Down by the artist’s  studio (2nd)"]
    texts += ["Öl auf Leinwand, größer", "这里的画廊太小了，人也太多了"]
    page = report_on([{"text": text, "mentions": []} for text in texts])
    expected = {"art": [0], "art*": [0, 2], "down": [1, 2], '"broke down"': [1], '"down broke"': []}
    expected |= {"“artist's studio": [2], "(2nd)": [2], "öl": [3], "er": [], "画廊": [4]}
    for search, numbers in expected.items():
        page.fill("[name=search]", search)
        page.locator("#totals button").first.click()
        assert page.locator("dialog .text").all_text_contents() == [texts[x] for x in numbers]
        close_dialog(page)


def test_back_closes_a_list_and_closing_leaves_no_step_behind(page):
    page.select_option("[name=value]", "south")
    opener, south = page.get_by_label("soup, negative:"), page.url
    opener.click()
    page.go_back()
    assert (page.is_visible("#reviews"), page.url) == (False, south)
    opener.click()
    close_dialog(page)
    assert page.locator(":focus").get_attribute("aria-label").startswith("soup, negative")
    page.go_back()
    assert page.inner_text("#totals").startswith("302 reviews")


def test_dragging_a_selection_past_the_edge_keeps_the_list_open(page):
    page.get_by_label("soup, negative").click()
    box = page.locator("dialog .text").first.bounding_box()
    page.mouse.move(box["x"] + 120, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(2, middle, steps=3)
    page.mouse.up()
    assert "soup" in page.evaluate("getSelection().toString()")
    assert page.evaluate("history.state") == "dialog"
    page.mouse.click(2, 2)
    page.wait_for_selector("#reviews", state="hidden")


def test_a_link_shows_its_filter_and_print_states_it_with_every_group(visit, reports):
    page = visit(reports / "venues.html", "#label=negative&from=2012-01-01")
    bar = page.locator("#filtered")
    assert "negative mentions, from 2012-01-01" in bar.inner_text()
    assert (bar.bounding_box()["y"], page.inner_text("#groups-title")) == (0, "By venue_name")
    assert "top 20 of 100 groups" in page.inner_text("#groups-rest")

    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    edges = page.locator("#groups tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(x => x.getBoundingClientRect().right))"
    )
    assert (edges, bar.is_visible()) == ([edges[0]] * 101, True)
    assert max(edges[0]) <= 700

    name, size, *shares = cells(page, "#groups")[0]
    own = [row for row in VENUES if row["venue_name"] == name and row["date"] > "2012"]
    faulting = len(saying("Track", "negative", own))
    column = page.locator("#groups thead th").all_text_contents().index("Track") - 2
    assert (int(size), shares[column]) == (len(own), f"{faulting / len(own):.0%} ({faulting})")


def test_days_are_drawn_or_the_reason_is_given(venues):
    venues.select_option("[name=period]", "day")
    assert re.match(r"3,6\d\d days are too many.* months", venues.inner_text("#trend-unit"))
    venues.fill("[name=from]", "2020-01-01")
    assert venues.inner_text("#trend-unit") == ""
    assert "by day" in venues.inner_text("#trend-note")


def test_a_rare_complaint_fills_the_chart(venues):
    venues.select_option("#trend-aspect", label="“Karts stall”")
    venues.select_option("[name=period]", "year")
    years = Counter(row["date"][:4] for row in VENUES)
    stalls = Counter(row["date"][:4] for row in saying("Karts", "negative"))
    highest = max(100 * stalls[year] / years[year] for year in years)
    top = float(venues.locator("#trend text.level").last.text_content().rstrip("%"))
    assert highest <= top < 1.5 * highest < 4


def test_nothing_scrolls_sideways_on_a_small_phone(visit, reports):
    for name in "meals", "venues":
        page = visit(reports / f"{name}.html", "#label=negative")
        page.set_viewport_size({"width": 320, "height": 600})
        page.locator("#topics .fold").first.click()
        page.locator("#topics .inner .fold").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
