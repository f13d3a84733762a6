"""The report in a second browser engine, where Firefox and geckodriver are on the PATH."""

import base64
import shutil

import pytest
from browsing import DRAWN
from page_records import COLUMN, RECORDS
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from spectral_absa import write_report

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
DRIVER = shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver")


@pytest.fixture
def page(tmp_path):
    write_report(RECORDS, tmp_path / "r.html")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as page:
        page.get((tmp_path / "r.html").as_uri())
        page.implicitly_wait(10)
        page.find_element(By.CSS_SELECTOR, DRAWN)
        yield page


def reviews(page):
    return int(page.find_element(By.CSS_SELECTOR, f"{DRAWN} #totals").text.split()[0])


def test_back_and_forward_restore_the_numbers(page, tmp_path):
    south = sum(row.get(COLUMN) == "south" for row in RECORDS)
    Select(page.find_element(By.NAME, "value")).select_by_visible_text("south")
    assert reviews(page) == south
    (tmp_path / "elsewhere.html").write_text("")
    page.get((tmp_path / "elsewhere.html").as_uri())
    for move, expected in (page.back, south), (page.back, len(RECORDS)), (page.forward, south):
        move()
        assert reviews(page) == expected


def test_a_finding_opens_its_reviews_and_print_has_them_all(page):
    cold = [row for row in RECORDS if "cold" in row["text"] and "tea" not in row["text"]]
    page.find_element(By.CSS_SELECTOR, "#findings button").click()
    assert page.find_element(By.ID, "reviews-count").text.startswith(f"{len(cold)} reviews")
    assert len(page.find_elements(By.CSS_SELECTOR, "dialog li")) < len(cold)
    assert base64.b64decode(page.print_page()).startswith(b"%PDF")
    assert len(page.find_elements(By.CSS_SELECTOR, "dialog li")) == len(cold)


def test_a_correction_shows_at_once_and_back_closes_a_list(page):
    page.find_element(By.CSS_SELECTOR, "[aria-label='Edit the topic Drinks']").click()
    Select(page.find_element(By.NAME, "into")).select_by_value("Food")
    page.find_element(By.CSS_SELECTOR, "#edit button").click()
    WebDriverWait(page, 10).until_not(lambda _: page.find_element(By.ID, "editor").is_displayed())
    assert page.find_element(By.CSS_SELECTOR, "#topics td").text == "300"
    page.find_element(By.CSS_SELECTOR, "#topics td button").click()
    page.back()
    assert not page.find_element(By.ID, "reviews").is_displayed()
    assert page.find_element(By.ID, "unsaved").text == "1 unsaved change."
