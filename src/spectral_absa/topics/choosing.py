"""What a user means by a text given for topics: a ready set, a file, or names."""

import logging
import os
import re
from difflib import get_close_matches
from pathlib import Path

from .files import ready_files

logger = logging.getLogger(__name__)

_COMMA = re.compile("[,\uff0c\u3001\u060c]")
_LIKE_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w*$")
_ALIKE = 0.75
"""The least similarity, by difflib, of a slip to what was meant."""


def find_file(given: str | os.PathLike[str]) -> Path:
    """The file at a path, or that of a ready set, named in any letter case or in the singular."""
    if file := _existing_file(given):
        return file
    raise FileNotFoundError(f"{given}: no such file or ready set; {_likely_fix(str(given))}")


def file_or_names(given: str) -> Path | list[str]:
    """A lone name is a topic only if it starts like a title and is like no set or file."""
    name = given.strip()
    if name == "auto":
        raise ValueError("'auto' needs results to discover topics in; see Topics.discover")
    if name == "none":
        raise ValueError("'none' names no topics; leave out `topics`")
    if name.lower().endswith(".toml") or _existing_file(given):
        return find_file(given)
    if not name or _COMMA.search(name):
        return [part for part in _COMMA.split(name) if part.strip()]
    if len(parts := re.split(r"\s*[;|\n]\s*", name)) > 1:
        raise ValueError(f"`topics` needs commas between its names: {','.join(parts)!r}")
    if name[0].islower() or _LIKE_A_PATH.search(name) or _meant(name):
        raise ValueError(
            f"`topics` {name!r} is no file or ready set; {_likely_fix(name)} "
            f"For one topic of that name, write {name + ','!r}"
        )
    logger.warning("Took %r for the only topic. The ready sets are %s.", name, _ready_names())
    return [name]


def _existing_file(given: str | os.PathLike[str]) -> Path | None:
    ready = ready_files()
    # Path.exists would raise on a list of names that is too long for a file's name.
    is_file = os.path.exists(given) and not Path(given).is_dir()
    if is_file and given not in ready:
        return Path(given)
    name = given.strip().lower() if isinstance(given, str) else ""
    return ready.get(name) or ready.get(f"{name}s")


def _meant(given: str) -> str | None:
    """The ready set, the word or the topics file that is most like what was given."""
    path = Path(given)
    choices = {name: name for name in (*ready_files(), "auto", "none")}
    choices |= {file.stem.lower(): str(file) for file in path.parent.glob("*.toml")}
    closest = get_close_matches(path.stem.lower(), choices, 1, _ALIKE)
    return choices[closest[0]] if closest else None


def _likely_fix(given: str) -> str:
    if meant := _meant(given):
        return f"did you mean {meant!r}?"
    if _LIKE_A_PATH.search(given):
        return "check the path of the .toml file."
    return f"the ready sets are {_ready_names()}, and 'auto' discovers topics."


def _ready_names() -> str:
    return ", ".join(ready_files())
