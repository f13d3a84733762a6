"""Options that several commands share. A command takes a whole dataclass as one parameter."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

DATA = "A file, an AESC folder, or a benchmark's name such as aste-v2-14res[:split]."

Model = Annotated[str, Option(help="A bundled name, a folder, a Hub id, or auto for any language.")]
ModelArgument = Annotated[str, Argument(help="A bundled model's name, a folder, or a Hub id.")]
NewFolder = Annotated[Path, Argument(help="A new or empty folder.")]
Device = Annotated[
    str | None, Option(help="Such as cpu, cuda or mps. By default a CUDA GPU, if any.")
]
Backend = Annotated[
    str | None,
    Option(help="torch, torch-bf16, onnx, onnx-int8 or auto. Bundled models take int8 on a CPU."),
]
Style = Annotated[str | None, Option(help="Answer as one source labels, such as aste.")]
Implicit = Annotated[bool, Option(help="Keep opinions on no named aspect, if the model finds any.")]
ImpliedOpinions = Annotated[bool, Option(help="Keep statements that have no opinion word.")]
Topics = Annotated[
    str | None,
    Option(help="Names between commas, a ready set such as hotels, a .toml file, auto, or none."),
]


@dataclass
class ModelFlags:
    """The fields of `ModelOptions` that every model takes."""

    device: Device = None
    backend: Backend = None
    min_score: Annotated[
        float, Option(min=0, max=1, help="Leave out mentions that score lower.")
    ] = 0
    style: Style = None


@dataclass
class TableFlags:
    """The fields of `TableOptions`, for every command that reads a table."""

    column: Annotated[
        list[str] | None,
        Option(help="The column with the text, or a dotted path in JSON. Repeatable."),
    ] = None
    sheet: Annotated[
        str | None, Option(help="The sheet of a workbook, list in a JSON object, or file in a zip.")
    ] = None
    header_row: Annotated[
        int | None, Option(min=0, help="The line with the column names; 0 for none.")
    ] = None
    encoding: Annotated[str | None, Option(help="Such as cp1252, if it is guessed wrong.")] = None
    quotes: Annotated[bool | None, Option(help="Whether quotes enclose cells.")] = None

    def options(self, **more: str | None) -> Any:
        """`TableOptions`, with any further fields."""
        from ..data.tables import TableOptions

        column = self.column[0] if self.column and len(self.column) == 1 else self.column or None
        return TableOptions(column, self.sheet, self.header_row, self.encoding, self.quotes, **more)


@dataclass
class ReportFlags:
    """The columns that a report uses."""

    group: Annotated[
        list[str] | None, Option(help="A column that the report compares by. Repeatable.")
    ] = None
    date_column: Annotated[str | None, Option(help="The column for the report's trends.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read 01/02/03.")
    ] = None
    export_date: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], help='The day from which "3 weeks ago" counts back.'),
    ] = None
    rating_column: Annotated[str | None, Option(help="The column with the ratings.")] = None

    def options(self) -> Any:
        """`ReportOptions`."""
        from ..reports.reviews import ReportOptions

        columns = self.date_column, self.date_order, self.rating_column
        return ReportOptions(
            self.group or (), *columns, self.export_date and self.export_date.date()
        )


def public_name(data: str) -> str:
    """What a model card calls the data: no local path."""
    return re.sub(r"[^\w.-]+", "-", Path(data).stem.partition(":")[0])
