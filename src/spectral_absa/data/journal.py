"""A job's finished records and its cache of sentences, kept so that it can carry on."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .views import View

logger = logging.getLogger(__name__)

CACHED_SENTENCES = 100_000

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS job (fingerprint TEXT);
    CREATE TABLE IF NOT EXISTS records (record TEXT);
    CREATE TABLE IF NOT EXISTS sentences (key BLOB UNIQUE, answer TEXT);
"""


class Journal:
    """Iterates over the records, and serves as a pipeline's `cache`.

    Both are committed together. A resumed job therefore forms the batches that an unbroken one
    would, and gets the same scores to the last digit.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def __len__(self) -> int:
        return self.database.execute("SELECT max(rowid) FROM records").fetchone()[0] or 0

    def __iter__(self) -> Iterator[dict[str, Any]]:
        rows = self.database.execute("SELECT record FROM records ORDER BY rowid")
        return (json.loads(record) for (record,) in rows)

    def view(self) -> View:
        """The records so far, each read when it is asked for."""

        def read(number: int) -> dict[str, Any]:
            rows = self.database.execute("SELECT record FROM records WHERE rowid = ?", [number + 1])
            return json.loads(rows.fetchone()[0])

        return View(len(self), read)

    def get(self, key: bytes) -> Any:
        """The answer that was stored for a sentence, or None."""
        row = self.database.execute("SELECT answer FROM sentences WHERE key = ?", [key]).fetchone()
        return row and json.loads(row[0])

    def __setitem__(self, key: bytes, answer: Any) -> None:
        self.database.execute("INSERT INTO sentences VALUES (?, ?)", [key, json.dumps(answer)])

    def clear(self) -> None:
        """Forget the records and the sentences."""
        self.database.execute("DELETE FROM records")
        self.database.execute("DELETE FROM sentences")

    def commit(self, records: Iterable[dict[str, Any]]) -> None:
        """Add finished records, and store them with the sentences so far."""
        self.database.executemany(
            "INSERT INTO records VALUES (?)", ([json.dumps(r)] for r in records)
        )
        self.database.execute(
            "DELETE FROM sentences WHERE rowid <= (SELECT max(rowid) FROM sentences) - ?",
            [CACHED_SENTENCES],
        )
        self.database.commit()


@contextmanager
def open_journal(path: Path, fingerprint: str) -> Iterator[Journal]:
    """Locked for this process, emptied if it is another job's, and removed once all went well."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_SCHEMA}")
            if database.execute("SELECT * FROM job").fetchall() not in ([], [(fingerprint,)]):
                logger.warning("The input, the model or the options have changed: starting anew")
                Journal(database).clear()
            database.execute("DELETE FROM job")
            database.execute("INSERT INTO job VALUES (?)", [fingerprint])
            database.commit()
            yield Journal(database)
    except sqlite3.Error as error:
        remedy = {
            "SQLITE_BUSY": "another run is writing this output; wait for it",
            "SQLITE_READONLY": "make it writable, or delete it to start anew",
            "SQLITE_CANTOPEN": "make it writable, or delete it to start anew",
            "SQLITE_ERROR": "delete it to start anew",
            "SQLITE_NOTADB": "delete it to start anew",
            "SQLITE_CORRUPT": "delete it to start anew",
        }.get(error.sqlite_errorname, "make room on the disk, and the same command carries on")
        raise OSError(f"{path}: {error}; {remedy}") from error
    except json.JSONDecodeError:
        raise OSError(f"{path} is damaged; delete it to start anew") from None
    path.unlink()
