"""Recipes and `KEY=VALUE` settings, sorted into the model's and the trainer's."""

import dataclasses
import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from transformers import PreTrainedConfig

from ..data.files import open_source
from ..errors import DataError
from ..models.configuration import refuse_unknown
from ..tasks import find_task
from .trainer import AbsaTrainingArguments

Settings = dict[str, Any]

RECIPES = {file.stem: file for file in Path(__file__).parent.glob("recipes/*.toml")}

_ARGUMENTS = {field.name: field.type for field in dataclasses.fields(AbsaTrainingArguments)}
_SET_ELSEWHERE = {"output_dir", "task", "encoder_config", "format_version", "base_encoder"}
_SET_ELSEWHERE |= {"score_temperature", "score_calibration", "exact_scores"}


def read_recipe(recipe: str | Path) -> Settings:
    """Settings for `train`.

    Args:
        recipe: A flat TOML file, or "spectral-paper" or "pair-table-paper" for a paper's own form.
    """
    with open_source(RECIPES.get(str(recipe), recipe)) as source:
        try:
            return tomllib.loads("\n".join(x.rstrip("\r\n") for _, x in source.raw_lines()))
        except tomllib.TOMLDecodeError as error:
            raise DataError.at(recipe, f"a recipe is a TOML file: {error}") from None


def read_settings(recipe: Path | None, assignments: Iterable[str]) -> Settings:
    """A recipe's settings, overridden by `KEY=VALUE` strings."""
    settings = read_recipe(recipe) if recipe else {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"write the setting {assignment!r} as KEY=VALUE")
        settings[key] = _parse_value(value)
    return settings


def sort_settings(settings: Mapping[str, Any], task: str) -> tuple[Settings, Settings]:
    """Split into fields of the model's config and fields of the training arguments."""
    config = find_task(task).CONFIG
    inherited = {field.name for field in dataclasses.fields(PreTrainedConfig)}
    fields = {*config.setting_names(), "labels"} - inherited
    refuse_unknown(settings, sorted((fields | set(_ARGUMENTS)) - _SET_ELSEWHERE))
    arguments = {key: value for key, value in settings.items() if key not in fields}
    for key, value in arguments.items():
        _check_type(key, value)
    return {key: value for key, value in settings.items() if key in fields}, arguments


def _parse_value(value: str) -> Any:
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    for parse in json.loads, float:
        try:
            return parse(value)
        except ValueError:
            continue
    return value


def _check_type(key: str, value: Any) -> None:
    """`TrainingArguments` checks no types, and would take `fp16=no` for true."""
    kinds = set(get_args(_ARGUMENTS[key]) or [_ARGUMENTS[key]])
    if kinds <= {bool, int, float, type(None)}:
        allowed = kinds | {int} if float in kinds else kinds
        if type(value) not in allowed:
            wanted = "true or false" if bool in kinds else "a number"
            whole = " without a fraction" if kinds - {type(None)} == {int} else ""
            raise ValueError(f"{key} must be {wanted}{whole}, not {value!r}")
