"""A file of texts as a teacher's inputs."""

from typing import Any

from ..data.files import open_source
from ..data.tables import Table, TableOptions
from ..data.tables.columns import fold
from ..errors import DataError
from .job import FileJob
from .questions import about_aspects


def read_unlabelled(file: str, options: TableOptions) -> list[dict[str, Any]]:
    """Each row's `text`, and its `aspects` if it names any. Reads whatever `analyze` reads."""
    with open_source(file, options.encoding) as source:
        job = FileJob(Table(source, options))
        records = list(job)
    if faults := [record["error"] for record in records if "error" in record]:
        raise DataError.of(faults)
    if not {"aspect", "aspects"} & set(map(fold, job.columns)):
        return [{"text": record["text"]} for record in records]
    question = about_aspects([], job.columns)
    return [question(record["text"], record) for record in records]
