"""Records that stay on disk, and are read and labelled anew whenever they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class View(Sequence[Any]):
    """A sequence that holds nothing: `make` gives the item of each number."""

    size: int
    make: Callable[[int], Any]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, place: Any) -> Any:
        numbers = range(self.size)[place]
        return list(map(self.make, numbers)) if isinstance(place, slice) else self.make(numbers)

    def __iter__(self) -> Iterator[Any]:
        return map(self.make, range(self.size))


def listed(records: Iterable[Any]) -> Sequence[Any]:
    """A view as it is, and anything else as a list."""
    return records if isinstance(records, View) else list(records)


def derived(records: Sequence[Any], make: Callable[[int], Any], size: int | None = None) -> Any:
    """What `make` gives for each number, in a view if the records are one, and else in a list."""
    made = View(len(records) if size is None else size, make)
    return made if isinstance(records, View) else list(made)
