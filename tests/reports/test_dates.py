"""The review's date is found, and read as the day that was meant."""

import random
from datetime import date, timedelta

import pytest

from spectral_absa.reports.columns.dates import find_dates

DAYS = [date(2023, 9, 1) + timedelta(x) for x in random.Random(0).sample(range(500), 60)]
EXPORTED = date(2025, 3, 10)


def find(column=None, order=None, exported=None, /, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return find_dates(rows, column, order, "file", exported)


def shifted(days, most, seed=0):
    chance = random.Random(seed)
    return [day + timedelta(round(most * chance.random())) for day in days]


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-02-01T10:00:00Z"],
        ["2025/2/1"],
        ["01/02/2025", "13/02/2025"],
        ["2/1/25 9:30", "2/13/25"],
        ["01.02.2025"],
        ["Feb 1, 2025"],
        ["1 February 2025"],
        [45689],
        ["20250201"],
        [1738400000],
    ],
)
def test_dates(cells):
    rows = [{"id": 45000, "name": "May", "price": "1999.5", "Date": cell} for cell in cells]
    dates = find_dates(rows, None, None, "file")
    assert (dates.column, dates.days[0]) == ("Date", date(2025, 2, 1))


def test_a_column_with_both_orders_is_read_where_that_is_clear():
    def days(cells):
        return find_dates([{"date": cell} for cell in cells], None, None, "file").days

    british, american, either = ["28/02/2025"] * 30, ["9/21/2025"] * 30, ["01/02/2025"]
    joined = days(british + either + british + either + american + either + american)
    assert joined[30::31] == [date(2025, 2, 1), None, date(2025, 1, 2)]
    shuffled = days(["28/02/2025", "01/02/2025", "27/02/2025", "9/21/2025"])
    assert shuffled == [date(2025, 2, 28), None, date(2025, 2, 27), date(2025, 9, 21)]


def test_an_open_date_order_is_asked_for():
    rows = [{"when": "01/02/2025"}]
    with pytest.raises(ValueError, match="`date_order`"):
        find_dates(rows, None, None, "file")
    assert find_dates(rows, None, "mdy", "file").days == [date(2025, 1, 2)]


@pytest.mark.parametrize(
    "cell",
    [
        "21. März 2024",
        "21 de marzo de 2024",
        "21 марта 2024 г.",
        "21 thg 3, 2024",
        "2024. március 21.",
        "2024년 3월 21일",
        "2024年3月21日に投稿",
        "٢١ مارس ٢٠٢٤",
        "Avis publié le 21 mars 2024 à 18:05",
        "Written on Thursday, March 21st, 2024 by guest 42",
        "2 nights, left on the 21st of March 2024",
        "Posted: 21/03/2024",
        "Thu Mar 21 23:59:01 +0000 2024",
        "21MAR2024:10:00:00",
        "21-Mar-24",
        "Mar 21, 24",
        "Thu 21 Mar 24",
    ],
)
def test_any_language_and_any_phrase(cell):
    assert find(c=[cell]).days == [date(2024, 3, 21)]


@pytest.mark.parametrize(
    "cell", ["Stayed in August 2024", "agosto de 2024", "Aug-24", "2024 Aug", "08/2024"]
)
def test_a_month_counts_as_its_first_day(cell):
    assert find(date=[cell]).days == [date(2024, 8, 1)]


def test_the_other_months_say_what_language_a_month_is_in():
    polish = find(c=["5 listopada 2024", "5 grudnia 2024", "5 lutego 2024"])
    croatian = find(c=["5. listopada 2024.", "5. prosinca 2024.", "5. veljače 2024."])
    assert [x.month for x in polish.days + croatian.days] == [11, 12, 2, 10, 12, 2]


@pytest.mark.parametrize(
    "form", ["%y/%m/%d", "%y.%m.%d", "%y-%b-%d", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y"]
)
def test_a_short_year_is_told_from_the_day(form):
    assert find(date=[day.strftime(form) for day in DAYS]).days == DAYS


def test_a_year_that_could_be_at_either_end_is_asked_for():
    cells = ["24/05/20", "24/06/23"]
    with pytest.raises(ValueError, match="`date_order` ymd"):
        find(date=cells)
    assert find(None, "ymd", date=cells).days == [date(2024, 5, 20), date(2024, 6, 23)]


@pytest.mark.parametrize(
    "cell", [45372, "45372,75", 20240321, "202403211830", 1711000000, 1.711e12, 1711 * 10**15]
)
def test_numbers_are_dates_in_the_column_that_a_user_names(cell):
    assert find("quando", quando=[cell]).days == [date(2024, 3, 21)]
    assert find(quando=[cell]) is None


def test_dates_that_count_back_need_the_day_of_the_export():
    cells = ["2 weeks ago", "Edited a month ago", "vor 3 Tagen", "yesterday", "Dec 24", "5 March"]
    meant = ["2025-02-24", "2025-02-10", "2025-03-07", "2025-03-09", "2024-12-24", "2025-03-05"]
    with pytest.raises(ValueError, match=r"'2 weeks ago'.*`export_date`"):
        find(when=cells, joined=[None] * 6)
    for dates in find(None, None, EXPORTED, when=cells), find(got=[EXPORTED] * 6, when=cells):
        assert [str(day) for day in dates.days] == meant


def test_cells_that_cannot_be_read_are_counted():
    dates = find(date=[*DAYS, "today", "01/01/0001", "unknown", "unknown", None, " "])
    assert (dates.days, dates.unread) == (DAYS + [None] * 6, 4)
    assert "`export_date`" in dates.notes[0]
    assert dates.notes[1] == "4 cells of 'date' could not be read as a date, such as 'unknown'."


@pytest.mark.parametrize(
    "other",
    [
        shifted(DAYS, 9),
        [day if row % 3 else None for row, day in enumerate(shifted(DAYS, 9))],
        shifted([EXPORTED] * 60, 2),
        shifted([date(2023, 1, 1)] * 60, -3000),
        [day.strftime("%B %Y") for day in DAYS],
        [f"{(EXPORTED - day).days // 7} weeks ago" for day in DAYS],
    ],
    ids=["all replies", "some replies", "download", "account", "month", "relative"],
)
def test_the_reviews_date_is_told_by_content(other):
    dates = find(a=other, b=DAYS, c=other)
    assert (dates.column, dates.days) == ("b", DAYS)


def test_names_decide_where_content_cannot():
    columns = {"order_date": shifted(DAYS, -9), "review_reply_date": shifted(DAYS, 9)}
    assert find(**columns, review_date=DAYS).column == "review_date"


@pytest.mark.parametrize(
    "cell",
    ["2 years", "Room 12", "Laptop Pro 2021", "A-2024-03-21", "iOS 10.11.12", "1971-05-02", "May"],
)
def test_what_only_looks_like_a_date(cell):
    assert find(c=[cell] * 3) is None


def test_a_named_column_without_dates_is_refused():
    with pytest.raises(ValueError, match="'c' holds no dates"):
        find("C", c=["Room 12"], date=[EXPORTED])
