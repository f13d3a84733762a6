"""The server's pages in a real Chromium, which may reach nothing but the server."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted import scripted_model, serving

from spectral_absa.server.app import make_app
from spectral_absa.text.spans import make_span


@pytest.fixture(scope="module")
def context():
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with serving(make_app(scripted_model())) as port, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found)
        context = browser.new_context(base_url=f"http://127.0.0.1:{port}")
        context.route(lambda url: not url.startswith(f"http://127.0.0.1:{port}/"), refuse)
        expect.set_options(timeout=30_000)
        yield context


def refuse(route):
    route.abort()


@pytest.fixture
def page(context):
    with context.new_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto("/")
        yield page
    assert faults == []


def submit(page, text):
    page.fill("[name=text]", text)
    page.click("button")


def held(page, text):
    """Submit a text, and return its request, which the test has to answer."""
    routes = []
    page.route("**/analyze", lambda route: routes.append(route), times=1)
    with page.expect_request("**/analyze"):
        submit(page, text)
    while not routes:
        page.evaluate("0")  # lets Playwright call the handler
    return routes[0]


def mention(text, aspect, opinion, sentiment, **further):
    aspect, opinion = (
        x and make_span(text, text.index(x), text.index(x) + len(x)) for x in (aspect, opinion)
    )
    return {"aspect": aspect, "opinion": opinion, "sentiment": sentiment, "score": 0.5, **further}


def test_mentions_are_marked_in_the_text_and_every_key_has_a_column(page):
    text = "🚲🚲 Comfy <b>saddle</b>,\nbut they lost my bell"
    mentions = [
        mention(text, "saddle", "Comfy", "positive", key_point="<i>Sits well"),
        mention(text, "bell", "they lost my bell", "negative", opinion_implied=True),
    ]
    page.set_viewport_size({"width": 320, "height": 600})
    held(page, text).fulfill(json=mentions)
    expect(page.locator("#answer")).to_be_visible()
    marks = page.locator("mark").evaluate_all("all => all.map(x => [x.textContent, x.className])")
    assert marks == [
        ["Comfy", "opinion positive"],
        ["saddle", "aspect positive"],
        ["they lost my ", "opinion negative"],
        ["bell", "aspect opinion negative"],
    ]
    assert page.text_content("#marked") == text
    assert [row.split("\t") for row in page.locator("tr").all_inner_texts()] == [
        ["aspect", "opinion", "sentiment", "score", "key point", "opinion implied"],
        ["saddle", "Comfy", "positive", "0.50", "<i>Sits well", ""],
        ["bell", "they lost my bell", "negative", "0.50", "", "yes"],
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_no_earlier_answer_shows_while_waiting_or_after_a_failure(page):
    for fail, cause in [
        (lambda route: route.fulfill(status=429, json={"detail": "too many"}), "too many"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway"), "status 502"),
        (refuse, "can't be reached"),
    ]:
        submit(page, "Stiff gears.")
        expect(page.locator("mark")).to_be_visible()
        route = held(page, "Bright lamp.")
        assert (page.is_visible("progress"), page.is_visible("#answer")) == (True, False)
        fail(route)
        expect(page.get_by_role("status")).to_contain_text(cause)
        assert (page.is_visible("progress"), page.is_visible("#answer")) == (False, False)


def test_a_newer_text_ends_the_older_request(page):
    older = held(page, "Stiff gears.")
    with page.expect_event("requestfailed") as ended:
        newer = held(page, "Bright lamp.")
    assert ended.value == older.request
    assert page.is_visible("progress")
    newer.continue_()
    expect(page.locator("mark")).to_have_text("Bright lamp.")


def test_aspects_are_trimmed(page):
    page.fill("[name=aspects]", " gears ,  front lamp，bell, ")
    sent = held(page, "Stiff gears.").request.post_data_json
    assert sent["parameters"] == {"aspects": ["gears", "front lamp", "bell"]}


def test_the_api_is_described_without_the_internet(page):
    page.get_by_text("The API").click()
    expect(page.get_by_text("/classify", exact=True)).to_be_visible()
