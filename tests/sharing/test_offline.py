"""What is in the cache works while the Hub is silent."""

import json
import threading
from pathlib import Path

from loopback import Hub, hub_environment, serve, sha
from tiny import python

from spectral_absa.cache import cache_root
from spectral_absa.topics.encoder import open_encoder

RUN = """
import json, pathlib, sys
import spectral_absa as absa
from spectral_absa.topics import encoder
from spectral_absa.topics.network import StatementNetwork

commits = json.loads(sys.argv[1])

def run():
    encoder.open_encoder.cache_clear()
    encoder.open_custom.cache_clear()
    StatementNetwork("me/encoder", commits["me/encoder"])
    names, text = ["Food", "Staff"], "The pizza was great but the waiter was rude."
    return [
        absa.load("me/pinned", revision=commits["me/pinned"], topics=names)(text),
        absa.load("me/latest", topics=absa.Topics(names, "me/custom"))(text),
    ]

online = run()
pathlib.Path("silence").touch()
print(json.dumps([online, run()]))
"""


class FailingHub(Hub):
    """Never answers again once the file `server.silence` exists."""

    def do_GET(self):
        if not self.server.silence.exists():
            return super().do_GET()
        self.server.unanswered.append(self.path)
        return threading.Event().wait(3)  # longer than the client's time limit, where it has one

    do_HEAD = do_GET


def test_only_a_branch_is_asked_about(trained, roberta, tmp_path):
    open_encoder()  # into the cache
    model, encoder = (
        {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}
        for folder in (trained("triplets"), roberta)
    )
    repos = {"me/pinned": model, "me/latest": model, "me/encoder": encoder, "me/custom": encoder}
    commits = {name: sha(b"".join(files.values())) for name, files in repos.items()}
    state = {"repos": repos, "private": dict.fromkeys(repos, False), "unanswered": []}
    with serve(FailingHub, **state, silence=tmp_path / "silence") as hub:
        env = hub_environment(hub.url, tmp_path) | {"HF_HUB_ETAG_TIMEOUT": 1}
        env["SPECTRAL_ABSA_CACHE"] = cache_root()
        done = python("-c", RUN, json.dumps(commits), env=env, cwd=tmp_path)
    online, offline = json.loads(done.stdout)
    assert offline == online
    assert [["topic" in mention for mention in found] for found in online] == [[True, True]] * 2
    assert hub.unanswered == ["/me/latest/resolve/main/config.json"]
