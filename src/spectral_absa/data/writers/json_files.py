"""JSON Lines and JSON, and values as text for the formats that have no nesting."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Records = Iterable[dict[str, Any]]
"""Must be iterable twice: first for the columns, then for the rows."""


def json_line(record: Any) -> str:
    """On one line by any reader's idea of lines, and fit for UTF-8."""
    line = json.dumps(record, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", line)


def as_text(value: Any) -> str:
    """Half a surrogate pair is no character in any format; its stand-in keeps the offsets right."""
    return (
        re.sub("[\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else json_line(value)
    )


def write_jsonl(records: Records, path: Path) -> None:
    """Write a record on each line."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json_line(record) + "\n" for record in records)


def write_json(records: Records, path: Path) -> None:
    """Write one array of records."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        file.writelines(f"{',' * bool(i)}\n{json_line(record)}" for i, record in enumerate(records))
        file.write("\n]\n")
