import subprocess
import sys
from pathlib import Path

import pytest

from spectral_absa import cache
from spectral_absa.cache import cached_folder

USER = """
import pathlib, sys
from spectral_absa.cache import cached_folder
print(cached_folder(sys.argv[1], pathlib.Path.mkdir), flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path))


def key(number, name="m"):
    return f"{name}-{number:016x}"


def test_a_replaced_folder_stays_while_a_process_uses_it(tmp_path):
    def kept():
        return {x.name for x in tmp_path.iterdir() if x.is_dir()}

    for unused in key(0), key(0, "m-fast"):
        (tmp_path / unused).mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", USER, key(1)], **pipes) as user:
        assert user.stdout.readline()
        cached_folder(key(2), Path.mkdir)
        assert kept() == {key(0, "m-fast"), key(1), key(2)}
        user.kill()
    cached_folder(key(3), Path.mkdir)
    assert kept() == {key(0, "m-fast"), key(2), key(3)}  # this process uses 2
    assert not list(tmp_path.glob(f"{key(1)}.*.user"))


def test_a_cache_that_cant_be_written_is_still_read(tmp_path, monkeypatch):
    def read_only(*_, **__):
        raise OSError(30, "Read-only file system")

    (tmp_path / key(0)).mkdir()
    monkeypatch.setattr(cache.FileLock, "acquire", read_only)
    assert cached_folder(key(0), Path.mkdir) == tmp_path / key(0)
