"""Rules that hold for the whole source."""

import re
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config

import spectral_absa as absa
from spectral_absa.tasks import all_tasks
from spectral_absa.tasks.base import Task

ROOT = Path(__file__).parent.parent


def test_only_the_command_line_names_flags():
    files = [x for x in (ROOT / "src").rglob("*.py") if "cli" not in x.relative_to(ROOT).parts]
    assert files
    assert [x.name for x in files if re.search(r"(?<![\w!-])--[a-z]", x.read_text("utf-8"))] == []


def test_every_task_has_the_same_parts():
    parts = {*Task.__annotations__, "encode", "score", "fit_calibration", "compute_metrics"}
    assert {name: parts - vars(task).keys() for name, task in all_tasks().items()} == {
        name: set() for name in ("aesc", "aspects", "triplets")
    }


def test_the_docs_build_and_the_reference_has_every_export(tmp_path):
    build(load_config(str(ROOT / "mkdocs.yml"), site_dir=str(tmp_path), strict=True))
    reference = (tmp_path / "reference/index.html").read_text("utf-8")
    assert "load" in absa.__all__
    assert [name for name in absa.__all__ if f'id="spectral_absa.{name}"' not in reference] == []
