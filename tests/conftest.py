import functools
import io
from typing import NamedTuple

import pytest
from hypothesis import settings
from tiny import RECORDS, by_heart, read_lines, save_encoder

import spectral_absa
from spectral_absa.cli import main

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

LONGEST = "bundled", "onnx", "cluster", "processes", "sharing", "training", "page", "commands"


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core idles at the end."""
    ranks = {f"test_{name}": rank for rank, name in enumerate(LONGEST)}
    items.sort(key=lambda item: ranks.get(item.path.stem, len(ranks)))


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """The folder of a tiny random encoder, by family."""
    return functools.cache(lambda family: save_encoder(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def roberta(encoders):
    return encoders("roberta")


@pytest.fixture(scope="session")
def trained(roberta, tmp_path_factory):
    """The folder of a tiny model that knows RECORDS by heart, by task."""

    @functools.cache
    def folder(task):
        path = tmp_path_factory.mktemp(task)
        chosen = by_heart(task) | {"save_strategy": "no", "logging_strategy": "no"}
        spectral_absa.train(task, RECORDS, path, encoder=roberta, settings=chosen)
        return path

    return folder


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return read_lines(self.out)

    @property
    def error(self):
        """The one line of a refusal."""
        errors = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert (self.status, self.out, len(errors)) == (2, "", 1), self.err
        return errors[0]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        capsys.readouterr()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Result(main(list(map(str, arguments))), *capsys.readouterr())

    return run
