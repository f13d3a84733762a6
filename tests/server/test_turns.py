"""How requests share a model, and how they end. The model is scripted, and events set its pace."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from threading import Event

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from scripted import scripted_model, serving
from tiny import TEXTS

from spectral_absa import ModelOptions
from spectral_absa.errors import ModelError
from spectral_absa.routing import LanguageRouter
from spectral_absa.server.app import Limits, make_app
from spectral_absa.server.batching import Batcher, QueueFullError
from spectral_absa.server.turns import TURN, finish_work
from spectral_absa.topics import KeyPoint, Topic, Topics

PATIENCE = 60
"""Seconds after which a test that hangs fails."""
SENTENCES = [
    f"Stop {number} of the night train came {'very ' * (number % 4)}late." for number in range(900)
]
LONG = " ".join(SENTENCES)
GERMAN = "Der Zug war leider wieder einmal viel zu spät und sehr schmutzig."


def send(port, inputs):
    """A connection on which a request is under way."""
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    body = json.dumps({"inputs": inputs})
    connection.request("POST", "/analyze", body, {"Content-Type": "application/json"})
    return connection


def stall(port):
    """A connection on which half a body has been sent."""
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request("POST", "/analyze", '{"inp', {"Content-Length": "99"})
    return connection


def reply(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.load(response)


def sentences_read(connection):
    status, mentions = reply(connection)
    assert status == 200, mentions
    assert all(mention["read"] == mention["opinion"]["text"] for mention in mentions)
    return [mention["read"] for mention in mentions]


def metric(port, name, **labels):
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    wanted = f"spectral_absa_{name}", {"route": "analyze", **labels}
    return sum(x.value for family in families for x in family.samples if x[:2] == wanted)


def wait_for_texts(port, count):
    for _ in range(PATIENCE * 100):
        if metric(port, "waiting_texts") == count:
            return
        time.sleep(0.01)
    pytest.fail(f"the server never had {count} texts waiting")


@pytest.fixture
def held():
    """A model that stops in its first batch, having set `started`, until `go` is set."""
    model = scripted_model()
    model.started, model.go = Event(), Event()
    model.runtime.before = lambda _: (model.started.set(), model.go.wait(PATIENCE))
    yield model
    model.go.set()


@pytest.mark.parametrize("inputs", [LONG, [LONG[:20_000], LONG[20_000:]]], ids=["text", "list"])
def test_a_short_request_is_answered_between_the_sentences_of_a_long_one(inputs):
    model, started, answered = scripted_model(), Event(), Event()
    model.runtime.before = lambda _: (started.set(), answered.wait(0.1))
    with serving(make_app(model)) as port:
        long = send(port, inputs)
        assert started.wait(PATIENCE)
        assert sentences_read(send(port, "Clean berth.")) == ["Clean berth."]
        answered.set()
        assert reply(long)[0] == 200
    batches = model.runtime.batches
    assert 0 < batches.index(["Clean berth."]) < len(batches) - 1
    assert max(len("".join(batch)) for batch in batches) <= TURN


def test_long_requests_take_turns_and_keep_their_own_sentences(held):
    others = [sentence.replace("night", "early") for sentence in SENTENCES]
    both = Event()

    def before(sentences):
        if "early" in sentences[0]:
            both.set()
        held.started.set(), both.wait(0.1)

    held.runtime.before = before
    with serving(make_app(held)) as port:
        first = send(port, LONG)
        assert held.started.wait(PATIENCE)
        second = send(port, " ".join(others))
        assert (sentences_read(first), sentences_read(second)) == (SENTENCES, others)
    owners = "".join("2" if "early" in batch[0] else "1" for batch in held.runtime.batches)
    assert "21" in owners


def test_short_requests_share_a_batch_but_not_their_faults_or_parameters():
    model = scripted_model()

    async def together(*requests):
        batcher = Batcher(model, most_waiting=4)
        return await asyncio.gather(*(batcher([x], k) for x, k in requests), return_exceptions=True)

    requests = ("Warm.", {}), ({}, {}), ("Dry.", {"implicit": False}), ("Calm.", {}), ("", {})
    [warm], [faulty], [dry], [calm], refused = asyncio.run(together(*requests))
    assert [[m["read"] for m in x["mentions"]] for x in (warm, dry, calm)] == [
        ["Warm."],
        [],
        ["Calm."],
    ]
    assert ("error" in faulty, type(refused)) == (True, QueueFullError)
    assert model.runtime.batches == [["Warm.", "Calm."], ["Dry."]]

    model.runtime.before = lambda sentences: 1 / ("Boom." not in sentences)
    crashed, [warm] = asyncio.run(together(("Boom.", {}), ("Warm.", {})))
    assert (type(crashed), warm["mentions"][0]["read"]) == (ZeroDivisionError, "Warm.")


def test_the_work_of_clients_that_have_gone_is_dropped(held):
    with serving(make_app(held)) as port:
        long = send(port, LONG)
        assert held.started.wait(PATIENCE)
        short = send(port, "Never mind.")
        wait_for_texts(port, 2)
        long.close(), short.close()
        wait_for_texts(port, 0)
        held.go.set()
        assert finish_work(PATIENCE)
        assert sentences_read(send(port, "Still here.")) == ["Still here."]
        assert metric(port, "requests_total", status="499") == 2
    assert held.runtime.batches[1:] == [["Still here."]]


def test_a_stalled_body_and_a_late_answer_are_given_up(held):
    with serving(make_app(held, limits=Limits(body_seconds=0.5, answer_seconds=0.6))) as port:
        stalled, slow = stall(port), send(port, LONG)
        assert reply(stalled) == (408, {"detail": "the body didn't arrive within 0.5 seconds"})
        assert reply(slow)[0] == 504
        wait_for_texts(port, 0)
        held.go.set()
        assert finish_work(PATIENCE)
    assert len(held.runtime.batches) <= 1


STUCK_SERVER = """
import sys, threading
sys.modules["torch"] = sys.modules["transformers"] = None  # the server itself needs neither
import scripted
from spectral_absa import ModelOptions, cli
from spectral_absa.server import running

def before(sentences):
    if sentences == ["Stuck."]:
        print("stuck", file=sys.stderr, flush=True)
        threading.Event().wait()

model = scripted.scripted_model()
model.runtime.before, ModelOptions.open, running.LAST_TURN = before, lambda _: model, 0
cli.main(["serve", "--model", "own", "--port", "0", "--shutdown-timeout", "0"])
"""


def test_neither_a_stalled_client_nor_a_stuck_model_holds_up_sigterm():
    paths = [str(Path(__file__).parents[1]), *sys.path]
    command, environment = (
        [sys.executable, "-c", STUCK_SERVER],
        {"PYTHONPATH": os.pathsep.join(paths)},
    )
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            stalled, stuck = stall(port), send(port, "Stuck.")
            assert server.stderr.readline() == "stuck\n"
            server.send_signal(signal.SIGTERM)
            assert (reply(stalled)[0], reply(stuck)[0], server.wait(PATIENCE)) == (503, 503, 0)
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()


def test_english_is_answered_while_the_multilingual_model_loads():
    other, tries, loading, go = scripted_model(), [], Event(), Event()

    def open_other():
        tries.append(loading.set())
        assert go.wait(PATIENCE)
        return other

    router = scripted_model(LanguageRouter, open_other=open_other)
    with serving(make_app(router)) as port:
        foreign = [send(port, GERMAN) for _ in range(3)]
        assert loading.wait(PATIENCE)
        assert sentences_read(send(port, "The train was late.")) == ["The train was late."]
        go.set()
        assert [sentences_read(x) for x in (*foreign, send(port, GERMAN))] == [[GERMAN]] * 4
    assert (len(tries), router.runtime.batches) == (1, [["The train was late."]])


def test_a_model_that_cannot_be_fetched_is_named_as_the_cause():
    def offline():
        raise ModelError("no network")

    client = TestClient(make_app(scripted_model(LanguageRouter, open_other=offline)))
    assert client.post("/analyze", json={"inputs": GERMAN}).json() == {
        "detail": "input 0: the text isn't in English, and needs another model: no network"
    }


def test_answers_have_their_topic_and_key_point(trained):
    point = KeyPoint("The waiter was rude", "negative")
    topics = Topics(["Food", Topic("Staff", key_points=(point,))])
    client = TestClient(make_app(ModelOptions(trained("triplets"), topics=topics).open()))
    for times in 1, 50:
        found = client.post("/analyze", json={"inputs": f"{TEXTS[0]} " * times}).json()
        labels = [(mention["topic"], mention["key_point"]) for mention in found]
        assert labels == [("Food", None), ("Staff", point.title)] * times


def test_metrics_count_requests_and_texts():
    with serving(make_app(scripted_model(), limits=Limits(texts=2))) as port:
        statuses = [reply(send(port, x))[0] for x in ("One.", ["Two.", "Three."], 4, ["x"] * 3)]
        assert statuses == [200, 200, 422, 413]
        counts = [metric(port, "requests_total", status=x) for x in ("200", "413", "422")]
        assert counts == [2, 1, 1]
        names = "texts_total", "request_duration_seconds_count", "waiting_texts"
        assert [metric(port, name) for name in names] == [3, 4, 0]
