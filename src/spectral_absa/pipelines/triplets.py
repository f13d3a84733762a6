"""Raw text in, (aspect, opinion, sentiment) triplets out."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..decoding.implied import carrying_clause
from ..decoding.requests import Request, find_requests, is_of
from ..decoding.tagging import ABSENT, NO_SPAN, Triplet, term_words
from ..decoding.triplets import decode_batch
from ..text.inputs import Arrays, TableInputs
from ..text.passages import Passage
from ..text.sentences import Offsets, Word
from ..text.spans import Span, find_aspect, locate, make_span, text_order
from .batching import Prediction
from .processor import Document, Processor, question_of, text_of

_PUNCTUATION = ".,;:!?-*/|~_()[]{}<>\"'`\u2013\u2014\u3001\u3002\uff01\uff0c\uff1f"
_PARTNERS = {"(": ")", ")": "(", "[": "]", "]": "[", '"': '"', "'": "'"}


class TripletProcessor(Processor):
    """For the pair-table model."""

    finds_aspects = True

    def __init__(self, tokenizer: Any, config: Any) -> None:
        super().__init__(tokenizer, config)
        self.table_inputs = TableInputs(tokenizer, config)

    def preprocess(self, item: Any, aspects: Any) -> Document:
        """Make a model input of each sentence."""
        text = text_of(item)
        question = question_of(item) if self.config.read_questions else None
        if aspects is None:
            return Document(text, self.table_inputs(text, question), question=question)
        aspects = [aspects] if isinstance(aspects, str | Mapping) else aspects
        found = (find_aspect(text, x) if isinstance(x, str) else locate(text, x) for x in aspects)
        wanted = [span for spans in found for span in spans]
        return Document(text, self.table_inputs(text, question) if wanted else [], wanted, question)

    def decode(self, batch: Arrays) -> list[Prediction]:
        """Each passage's triplets, with their scores, and any request."""
        rows = decode_batch(batch, self.config), find_requests(batch, self.config)
        return [
            {"triplets": found, "request": request} for found, request in zip(*rows, strict=True)
        ]

    def postprocess(self, document: Document, predictions: list[Prediction]) -> dict[str, Any]:
        """The triplets as mentions, with their spans in the text."""
        mentions: dict[Any, dict[str, Any]] = {}
        opinions = []
        for (_, passage), prediction in zip(document.passages, predictions, strict=True):
            triplets = [Triplet(*row) for row, _ in prediction["triplets"]]
            request = (stored := prediction.get("request")) and Request(*stored)
            for triplet, (_, score) in zip(triplets, prediction["triplets"], strict=True):
                terms = self._terms(document.text, passage, triplet, triplets, request)
                if terms and triplet.sentiment == ABSENT:
                    opinions.append(terms["opinion"])
                elif terms:
                    mention = terms | {"sentiment": self.config.labels[triplet.sentiment]}
                    # A heading is read with each of its lines, and says its own part only once.
                    mentions.setdefault(repr(mention), mention | {"score": score})
        kept = (m for m in mentions.values() if _is_about(m["aspect"], document.aspects))
        record = {"text": document.text, "mentions": sorted(kept, key=text_order)}
        record |= {"question": document.question} if document.question else {}
        return {**record, "opinions": opinions} if self.config.task == "aesc" else record

    def _terms(
        self,
        text: str,
        passage: Passage,
        triplet: Triplet,
        all_found: list[Triplet],
        request: Request | None,
    ) -> dict[str, Any] | None:
        """A triplet's spans, unless it is another window's or a term is punctuation alone."""
        words = term_words(triplet)
        if words and not passage.answers_for(min(words), max(words) + 1):
            return None
        ranges = {"aspect": triplet.aspect, "opinion": triplet.opinion}
        implied = triplet.opinion == NO_SPAN and self.config.task == "triplets"
        flags = {"opinion_implied": True} if implied else {}
        own = range(max(passage.core.start, passage.heading), passage.core.stop)
        if request and is_of(request, triplet, self.config.request_label):
            ranges["opinion"] = max(request.first, own.start), min(request.end, own.stop)
            flags["request"] = True
        elif implied:
            asked = range(request.first, request.end) if request else range(0)
            ranges["opinion"] = carrying_clause(passage.words, own, triplet, all_found, asked)
        ranges = {role: _trim(passage.words, *bounds) for role, bounds in ranges.items()}
        if any(0 <= end <= first for first, end in ranges.values()):
            return None
        return {role: _span(text, passage, *bounds) for role, bounds in ranges.items()} | flags


def _is_about(aspect: Span | None, spans: list[Offsets] | None) -> bool:
    if spans is None:
        return True
    return aspect is not None and any(a < aspect["end"] and aspect["start"] < b for a, b in spans)


def _trim(words: Sequence[Word], first: int, end: int) -> Offsets:
    """A range of words without stray punctuation. A bracket or quote stays if its partner does."""

    def is_stray(word: Word) -> bool:
        forms = [other.form for other in words[first:end] if other is not word]
        return not word.form.strip(_PUNCTUATION) and _PARTNERS.get(word.form) not in forms

    while first < end and is_stray(words[first]):
        first += 1
    while first < end and is_stray(words[end - 1]):
        end -= 1
    return first, end


def _span(text: str, passage: Passage, first: int, end: int) -> Span | None:
    return make_span(text, *passage.characters(first, end)) if first >= 0 else None
