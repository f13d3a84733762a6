"""Steps that the tests of the report's page share."""


def cells(page, table):
    rows = page.locator(f"{table} tbody tr")
    return rows.evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def close_dialog(page):
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog[open]", state="detached")
