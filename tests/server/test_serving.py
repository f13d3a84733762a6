import json
import signal
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from tiny import TEXTS, triplets

import spectral_absa as absa
from spectral_absa.server.app import Limits, make_app
from spectral_absa.server.batching import SHORT

FOUND = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]


@pytest.fixture(scope="module")
def client(trained):
    pipelines = absa.load(trained("triplets")), absa.load(trained("aspects"))
    app = make_app(*pipelines, token="secret", limits=Limits(body_bytes=2000, texts=3))
    with TestClient(app, headers={"Authorization": "Bearer secret"}) as client:
        yield client


def test_the_routes_give_what_the_pipelines_give(client, trained):
    found = client.post("/analyze", json={"inputs": TEXTS[:2]}).json()
    assert found == absa.load(trained("triplets"))(TEXTS[:2])
    assert triplets(found[0]) == FOUND
    asked = {"inputs": TEXTS[0], "parameters": {"aspects": ["waiter"]}}
    assert triplets(client.post("/classify", json=asked).json()) == [("waiter", None, "negative")]
    health, page = client.get("/health"), client.get("/")
    assert (health.status_code, health.json()) == (200, {"routes": ["analyze", "classify"]})
    assert (page.status_code, "<form>" in page.text) == (200, True)
    assert client.get("/openapi.json").json()["paths"].keys() == {
        "/analyze",
        "/classify",
        "/health",
    }


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/analyze", "{", 422, "JSON"),
        ("/analyze", '{"text": "a"}', 422, "inputs: Field required"),
        ("/analyze", '{"inputs": "a", "parameters": {"min_score": NaN}}', 422, "min_score"),
        ("/analyze", '{"inputs": "a", "parameters": {"cache": {}}}', 422, "cache"),
        ("/analyze", '{"inputs": ["a", "a", "a", "a"]}', 413, "3 texts"),
        ("/analyze", json.dumps({"inputs": "a" * 2000}), 413, "2,000 bytes"),
        (
            "/classify",
            '{"inputs": [{"text": "Tea", "aspects": ["jam"]}]}',
            422,
            "input 0: 'jam' is not",
        ),
    ],
)
def test_bad_input_gets_its_cause(client, path, body, status, cause):
    response = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_long_text_gets_the_pipelines_answer(trained):
    extract = absa.load(trained("triplets"))
    text = " ".join(f"{TEXTS[i % 5][:-1]}{' too' * (i // 5)}." for i in range(60))
    found, expected = (
        TestClient(make_app(extract)).post("/analyze", json={"inputs": text}).json(),
        extract(text),
    )
    scores, wanted = ([mention.pop("score") for mention in side] for side in (found, expected))
    assert (len(text) > SHORT, len(found) > 20) == (True, True)
    assert (found, scores) == (expected, pytest.approx(wanted, abs=1e-4))


def test_a_wrong_token_is_refused(client):
    headers = {"Authorization": "Bearer guess"}
    assert client.post("/analyze", json={"inputs": "a"}, headers=headers).status_code == 401


def test_the_command_binds_to_loopback_and_finishes_its_work_on_sigterm(trained):
    command = (
        sys.executable,
        "-m",
        "spectral_absa",
        "serve",
        "--model",
        trained("triplets"),
        "--port",
        "0",
    )
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            send = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            body = json.dumps({"inputs": f"{TEXTS[0]} " * 1500}).encode()
            request = urllib.request.Request(
                f"{url}/analyze", body, {"Content-Type": "application/json"}
            )
            send(f"{url}/health", timeout=60)
            long = pool.submit(lambda: json.load(send(request, timeout=60)))
            for _ in range(20):  # by now it has been accepted
                send(f"{url}/health", timeout=60)
            assert not long.done()
            server.send_signal(signal.SIGTERM)
            assert (triplets(long.result()), server.wait(60)) == (FOUND * 1500, 0)
        finally:
            server.kill()
