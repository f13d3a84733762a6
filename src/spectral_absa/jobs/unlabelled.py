"""A file of texts as a teacher's inputs."""

from typing import Any

from ..data.files import open_source
from ..data.tables import Table, TableOptions
from ..data.tables.columns import fold
from ..errors import DataError
from .inputs import about_aspects, whole_text
from .job import FileJob


def read_unlabelled(file: str, options: TableOptions) -> list[dict[str, Any]]:
    """Each row's `text`, with any `question` or `aspects`. Reads whatever `analyze` reads."""
    with open_source(file, options.encoding) as source:
        job = FileJob(Table(source, options))
        if faults := [record["error"] for record in job if "error" in record]:
            raise DataError.of(faults)
        has_aspects = {"aspect", "aspects"} & set(map(fold, job.columns))
        return list(job.inputs(about_aspects([], job.columns) if has_aspects else whole_text))
