"""The page around its data: markup, style and script, under a policy that lets nothing else run."""

import base64
import hashlib
import html
import re
from graphlib import TopologicalSorter
from pathlib import Path
from string import Template

ASSETS = Path(__file__).parent / "assets"

_IMPORT = re.compile(r'^import [^;]*"\./(\w+\.js)";\n', re.MULTILINE)


def page_frame(title: str) -> list[str]:
    """The page before and after its data."""
    style, script = (ASSETS / "report.css").read_text("utf-8"), _joined_modules()
    fields = {"style": style, "style_hash": _hash(style)}
    fields |= {"script": script, "script_hash": _hash(script)}
    title = html.escape(title.encode(errors="replace").decode())
    halves = (ASSETS / "report.html").read_text("utf-8").split("$data")
    return [Template(half).substitute(fields, title=title) for half in halves]


def _joined_modules() -> str:
    """One module, with each after those that it imports. No two may define the same name."""
    sources = {file.name: file.read_text("utf-8") for file in sorted(ASSETS.glob("modules/*.js"))}
    imports = {name: _IMPORT.findall(source) for name, source in sources.items()}
    order = TopologicalSorter(imports).static_order()
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order)


def _hash(code: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}"
