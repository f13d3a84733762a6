"""Keeping held-out sentences out of training. They compare without case, spaces or punctuation."""

from functools import cache

from spectral_absa.data.benchmarks import Benchmark
from spectral_absa.data.records import Record
from spectral_absa.data.splits import by_sentence, sentence_key


def unlabelled(text: str) -> Record:
    """A text as a record."""
    return {"text": text, "mentions": [], "opinions": []}


def keys(records: list[Record]) -> set[str]:
    """What the filter compares: each text, and each sentence in it."""
    sentences = by_sentence(unlabelled(record["text"]) for record in records)
    return {sentence_key(record["text"]) for record in records + sentences}


@cache
def text_keys(text: str) -> set[str]:
    """The `keys` of one text."""
    return keys([unlabelled(text)])


def unseen(records: list[Record], seen: set[str]) -> list[Record]:
    """The records whose key isn't among those `seen`."""
    return [record for record in records if sentence_key(record["text"]) not in seen]


def clean_sentences(records: list[Record], held_out: set[str]) -> tuple[list[Record], int]:
    """The sentences that aren't held out, and how many texts and sentences were.

    Whole texts are compared too, since two spellings of one may be cut in different places.
    """
    texts = unseen(records, held_out)
    sentences = by_sentence(texts)
    kept = unseen(sentences, held_out)
    return kept, len(records) - len(texts) + len(sentences) - len(kept)


def translations(name: str, held_out: set[str]) -> set[str]:
    """The keys of an M-ABSA set's training lines whose English original is held out."""
    if not name.startswith("m-absa"):
        return set()
    own, english = (
        [line.rpartition("####")[0] for line in file.read_text("utf-8").split("\n") if line]
        for file in (Benchmark(x, "train").fetch() for x in (name, f"{name[:-2]}en"))
    )
    return {
        sentence_key(text)
        for text, original in zip(own, english, strict=True)
        if text_keys(original) & held_out
    }
