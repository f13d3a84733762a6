"""Import paths of earlier releases. Each old module looks its names up where they are now."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

PACKAGE = __name__.rpartition(".")[0]
MOVED = {
    "cli.request": ["_released.names", "jobs.workflow", "jobs.outputs"],
    "data.collators": ["_released.names", "training.collators", "tasks.base", "tasks.table_rows"],
    "hub.cache": ["cache"],
    "hub.loading": ["loading", "hub.checkpoints"],
    "hub.sharing": ["sharing.folders", "sharing.uploads"],
    "jobs.journal": ["data.journal"],
    "reports.language": ["data.language"],
    "reports.page": ["reports.report", "reports.html_page", "reports.reviews"],
    "reports.terms": ["data.terms"],
    "runtimes.cluster": ["jobs.cluster"],
    "runtimes.local_ray": ["jobs.local_ray"],
    "training.calibration": ["evaluation.calibration"],
    "training.evaluation": ["evaluation.comparison"],
    "training.metrics": ["tasks.metrics"],
}


class OldModule(ModuleType):
    """Reads and sets each name in the first of its successors that has it."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [x for home in self._homes() for x in vars(home) if not x.startswith("_")]
        return getattr(self._home(name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            super().__setattr__(name, value)
        else:
            setattr(self._home(name), name, value)

    def _homes(self) -> list[ModuleType]:
        homes = MOVED[self.__name__.removeprefix(f"{PACKAGE}.")]
        return [import_module(f"{PACKAGE}.{home}") for home in homes]

    def _home(self, name: str) -> ModuleType:
        for home in [] if name.startswith("__") else self._homes():
            if hasattr(home, name):
                return home
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


class OldPaths(MetaPathFinder, Loader):
    """Answers for the paths in `MOVED`, and for nothing else."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        """A spec for one of the old paths."""
        package, _, inner = name.partition(".")
        return ModuleSpec(name, self) if package == PACKAGE and inner in MOVED else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """The module that stands in."""
        return OldModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """It has no code of its own."""


sys.meta_path.append(OldPaths())
