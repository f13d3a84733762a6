"""Steps that the tests of the report's page share."""

import base64
import gzip
import json
from pathlib import Path

from lxml import html

DRAWN = "body:not([aria-busy])"


def legend_of(report):
    """The names and notes that a page holds."""
    packed = html.fromstring(Path(report).read_bytes()).findtext(".//script")
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def cells(page, table):
    """The text of a table's cells, without the buttons that edit them."""
    return page.locator(f"{table} tbody tr").evaluate_all(
        """rows => rows.map(row => [...row.cloneNode(true).cells].map(cell => {
            cell.querySelector(".edit")?.remove();
            return cell.textContent;
        }))"""
    )


def close_dialog(page):
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog[open]", state="detached")
