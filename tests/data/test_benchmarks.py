import hashlib

import pytest
from loopback import Handler, serve

from spectral_absa import read_dataset
from spectral_absa.data import benchmarks
from spectral_absa.data.readers import read_training_data

CONTENT = "".join(f"tea {i} is hot####[([0], [3], 'POS')]\n" for i in range(20)).encode()


class Host(Handler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.reply(self.server.body, Content_Length=len(CONTENT))


@pytest.fixture
def host(monkeypatch, tmp_path):
    files = {"a.txt": hashlib.sha256(CONTENT).hexdigest()}
    entry = {"source": "owner/repo/commit", "folder": "teas", "train": files}
    monkeypatch.setattr(benchmarks, "catalogue", lambda: {"teas-v1": entry})
    monkeypatch.setenv("SPECTRAL_ABSA_CACHE", str(tmp_path))
    monkeypatch.delenv("SPECTRAL_ABSA_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serve(Host, body=CONTENT, paths=[]) as server:
        monkeypatch.setenv("SPECTRAL_ABSA_MIRROR", server.url)
        yield server


def test_a_benchmark_is_fetched_once_and_its_dev_split_is_cut(host):
    assert len(read_dataset("teas-v1")) == 20
    assert tuple(map(len, read_training_data(["teas-v1"], "teas-v1"))) == (18, 2)
    assert host.paths == ["/owner/repo/commit/a.txt"]


@pytest.mark.parametrize(
    ("body", "message"), [(CONTENT[:99], "can't be fetched"), (CONTENT.upper(), "wrong checksum")]
)
def test_a_bad_download_is_refused_and_not_kept(host, tmp_path, body, message):
    host.body = body
    with pytest.raises((OSError, ValueError), match=message):
        read_dataset("teas-v1")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    host.body = CONTENT
    assert len(read_dataset("teas-v1")) == 20


def test_a_local_folder_is_checked_too(host, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTRAL_ABSA_DATA", str(tmp_path))
    (tmp_path / "teas").mkdir()
    (tmp_path / "teas/a.txt").write_bytes(CONTENT)
    assert (len(read_dataset("teas-v1:train")), host.paths) == (20, [])
    (tmp_path / "teas/a.txt").write_bytes(CONTENT * 2)
    with pytest.raises(ValueError, match="checksum"):
        read_dataset("teas-v1")


def test_a_misspelled_name_gets_the_nearest():
    with pytest.raises(FileNotFoundError, match="'aste-v2-14lap'"):
        read_dataset("aste_v2-14lap")
