"""A model whose answers and pace a test decides, and a server for it on loopback."""

import re
import socket
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import uvicorn

from spectral_absa.pipelines.analyzer import Analyzer
from spectral_absa.pipelines.batching import BatchLimits
from spectral_absa.pipelines.processor import Document, Processor, text_of
from spectral_absa.text.spans import make_span


class Sentences(Processor):
    """A token is a character, and the "model" gives each sentence back as its one mention."""

    finds_aspects = True

    def preprocess(self, item, aspects):
        text = text_of(item)
        sentences = re.finditer(r"\S[^.]*\.?", text)
        return Document(text, [({"input_ids": [*map(ord, x[0])]}, x.span()) for x in sentences])

    def decode(self, batch):
        return [{"read": sentence} for sentence in sentences_of(batch)]

    def postprocess(self, document, predictions):
        spans = (make_span(document.text, *span) for _, span in document.passages)
        mentions = [
            {"aspect": None, "opinion": span, "sentiment": "neutral", "score": 1.0, **prediction}
            for span, prediction in zip(spans, predictions, strict=True)
        ]
        return {"text": document.text, "mentions": mentions}


class Runtime:
    """Keeps its `batches`, and calls `before` with each."""

    limits, is_concurrent = BatchLimits(cells=10**9), False

    def __init__(self):
        self.batches, self.before = [], lambda sentences: None

    def map(self, decode, batches):
        for batch in batches:
            self.batches.append(sentences_of(batch))
            self.before(self.batches[-1])
            yield decode(batch)


def sentences_of(batch):
    return ["".join(map(chr, row[row > 0])) for row in batch["input_ids"]]


def scripted_model(kind=Analyzer, **fields):
    processor = Sentences(SimpleNamespace(pad_token_id=0), SimpleNamespace(styles=None))
    return kind(processor, Runtime(), Path(), **fields)


@contextmanager
def serving(app):
    """The port on which an app answers."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()
