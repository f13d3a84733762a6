"""The container for Inference Endpoints, as far as it can be tested without Docker."""

import json
from pathlib import Path

import uvicorn
from fastapi.testclient import TestClient
from tiny import TEXTS

import spectral_absa as absa

ROOT = Path(__file__).parents[2]


def test_the_dockerfiles_command_serves_an_exported_model(trained, cli, tmp_path, monkeypatch):
    def run(server, *_, **__):
        with TestClient(server.config.app) as client:
            answers.append(client.get("/health").status_code)
            answers.append(client.post("/analyze", json={"inputs": TEXTS[0]}).json())

    answers, lines = [], (ROOT / "Dockerfile").read_text().splitlines()
    steps = dict(line.split(" ", 1) for line in lines if line)
    program, *command = json.loads(steps["ENTRYPOINT"]) + json.loads(steps["CMD"])
    folder = absa.export(trained("triplets"), tmp_path / "repository")
    here = {"/repository": folder, "0.0.0.0": "127.0.0.1", steps["EXPOSE"]: 0}
    assert (program, here.keys() <= set(command)) == ("spectral-absa", True)
    monkeypatch.setattr(uvicorn.Server, "run", run)
    assert cli(*(here.get(word, word) for word in command)).status == 0
    assert answers == [200, absa.load(folder)(TEXTS[0])]
