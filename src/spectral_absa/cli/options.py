"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

File = Annotated[
    str | None,
    Argument(help="CSV, Excel, JSON, JSON Lines, Parquet or text, gzipped or not; - for a pipe."),
]
Text = Annotated[str | None, Option(help="One text, in place of a file.")]
Model = Annotated[str, Option(help="A bundled name, a folder, a Hub id, or auto for any language.")]
ModelArgument = Annotated[str, Argument(help="A bundled model's name, a folder, or a Hub id.")]
Device = Annotated[
    str | None, Option(help="Such as cpu, cuda or mps. By default a CUDA GPU, if any.")
]
Backend = Annotated[str, Option(help="torch; on a CPU torch-bf16, onnx or onnx-int8; or auto.")]
MinScore = Annotated[float, Option(min=0, max=1, help="Leave out mentions that score lower.")]
Implicit = Annotated[bool, Option(help="Keep opinions on no named aspect, if the model finds any.")]
Engine = Annotated[Literal["local", "ray"], Option(help="ray spreads a file over many processes.")]
Workers = Annotated[int | None, Option(min=1, help="Ray's workers. By default, one for each CPU.")]
RayAddress = Annotated[str | None, Option(help="A cluster to join, in place of a local Ray.")]
NewFolder = Annotated[Path, Argument(help="A new or empty folder.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", help="A .jsonl, .json, .parquet, .csv, .tsv or .xlsx file."),
]
Report = Annotated[
    Path | None, Option(help="Write a report to this .html, or its tables to .xlsx.")
]

Topics = Annotated[
    str | None,
    Option(help="Names between commas, a ready set such as hotels, a .toml file, auto, or none."),
]
LabelStudio = Annotated[
    Path | None, Option(help="Write Label Studio's tasks, least sure first, to this .json.")
]
Style = Annotated[str | None, Option(help="Answer as one source labels, such as aste.")]
ImpliedOpinions = Annotated[bool, Option(help="Keep statements that have no opinion word.")]

Column = Annotated[
    list[str] | None, Option(help="The column with the text, or a dotted path in JSON. Repeatable.")
]
PositiveColumn = Annotated[str | None, Option(help='The answers to "What did you like?".')]
NegativeColumn = Annotated[str | None, Option(help='The answers to "What didn\'t you like?".')]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook, or the list in a JSON object.")]
HeaderRow = Annotated[int | None, Option(min=0, help="The line with the column names; 0 for none.")]
Encoding = Annotated[str | None, Option(help="Such as cp1252, if it is guessed wrong.")]
Quotes = Annotated[
    bool | None, Option("--quotes/--no-quotes", help="Whether quotes enclose cells.")
]

Groups = Annotated[
    list[str] | None, Option(help="A column that the report compares by. Repeatable.")
]
DateColumn = Annotated[str | None, Option(help="The column that the report's trends follow.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read 01/02/2025.")]
RatingColumn = Annotated[str | None, Option(help="The column with the reviewers' own ratings.")]

DATA = "A file, an AESC folder, or a benchmark's name such as aste-v2-14res[:split]."
Dev = Annotated[str | None, Option(help="Data that chooses the best epoch and calibrates scores.")]
ModelFolder = Annotated[Path, Option("--output", "-o", help="The folder for the model.")]
Recipe = Annotated[Path | None, Option(help="A recipe: a TOML file of settings.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A model or training setting. Repeatable."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is in the folder.")]
