"""Servers on 127.0.0.1 that stand in for the Hub and for a file host."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


@contextmanager
def serve(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state, url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def sha(content):
    return hashlib.sha1(content).hexdigest()


def card_faults(card):
    """The Hub's rules for the metadata that we write."""
    data = yaml.safe_load(card.split("---")[1]) if card.startswith("---") else {}
    results = [result for entry in data.get("model-index", []) for result in entry["results"]]
    names = [*data.get("datasets", []), *(result["dataset"]["type"] for result in results)]
    wrong = (x for x in names if not re.fullmatch(r"([\w-]+/)?[\w.-]+", x, re.ASCII))
    return [{"message": f"{name!r} fails to match the required pattern"} for name in wrong]


class Hub(Handler):
    """Keeps `server.repos`, of files by name, and `server.private`. Owner "locked" is refused."""

    def do_POST(self):
        path, body = urlsplit(self.path).path, self.rfile.read(int(self.headers["Content-Length"]))
        if path == "/api/validate-yaml":
            faults = card_faults(json.loads(body)["content"])
            return self.reply({"errors": faults, "warnings": []}, 400 if faults else 200)
        if path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            if asked["organization"] == "locked":
                return self.reply(
                    {"error": "You don't have the rights to create a model there"}, 403
                )
            if repo not in self.server.repos:
                self.server.repos[repo] = {}
                self.server.private[repo] = (
                    bool(asked.get("private")) or asked.get("visibility") == "private"
                )
            return self.reply({"url": f"{self.server.url}/{repo}"})
        repo, action = re.match(r"/api/models/(.+?/.+?)/(\w+)", path).groups()
        if action == "preupload":
            plan = {"uploadMode": "regular", "shouldIgnore": False}
            return self.reply(
                {"files": [{"path": f["path"], **plan} for f in json.loads(body)["files"]]}
            )
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                self.server.repos[repo][line["value"]["path"]] = base64.b64decode(
                    line["value"]["content"]
                )
        commit = self.commit(repo)
        return self.reply(
            {"commitUrl": f"{self.server.url}/{repo}/commit/{commit}", "commitOid": commit}
        )

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = re.match(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+(?:/(.*))?)?", path)
        repo, action, name = match.groups() if match else (None, None, None)
        if repo == "gated/model":
            return self.reply({}, 403, X_Error_Code="GatedRepo")
        stranger = self.headers.get("Authorization") != "Bearer hf_dummy"
        if stranger and self.server.private.get(repo):
            return self.reply({}, 401, X_Error_Code="RepoNotFound")
        if (files := self.server.repos.get(repo)) is None:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        commit = self.commit(repo)
        if name and name not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        if action == "resolve":
            return self.reply(files[name], ETag=f'"{sha(files[name])}"', X_Repo_Commit=commit)
        if action == "tree":
            return self.reply(
                [
                    {"type": "file", "path": n, "size": len(c), "oid": sha(c)}
                    for n, c in files.items()
                ]
            )
        siblings = [{"rfilename": name} for name in files]
        private = self.server.private[repo]
        return self.reply({"id": repo, "sha": commit, "siblings": siblings, "private": private})

    do_HEAD = do_GET

    def commit(self, repo):
        return sha(b"".join(self.server.repos[repo].values()))


def hub_environment(url, home):
    assert urlsplit(url).hostname == "127.0.0.1"
    return {
        "HF_ENDPOINT": url,
        "HF_TOKEN": "hf_dummy",
        "HF_HOME": home,
        "HF_HUB_CACHE": home / "hub",
        "HF_HUB_DISABLE_XET": 1,
        "HF_HUB_DISABLE_TELEMETRY": 1,
        "SPECTRAL_ABSA_CACHE": home / "merged",
        "NO_PROXY": "127.0.0.1",
    }
