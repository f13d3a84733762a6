"""Raw text in, (aspect, opinion, sentiment) triplets out."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from .batching import Answer, Job
from .implied import carrying_clause
from .inputs import IGNORE, Arrays, TableInputs
from .passages import Passage
from .reader import Reader, text_of
from .spans import Span, find_aspect, locate, make_span, text_order
from .table_decoding import decode
from .text import Offsets, Word
from .triplet_rows import ABSENT, NO_SPAN, Triplet, term_words

_PUNCTUATION = ".,;:!?-*/|~_()[]{}<>\"'`\u2013\u2014\u3001\u3002\uff01\uff0c\uff1f"
_PARTNERS = {"(": ")", ")": "(", "[": "]", "]": "[", '"': '"', "'": "'"}


class TripletReader(Reader):
    """A pair-table model's way from an input to its record."""

    finds_aspects = True

    @cached_property
    def table_inputs(self) -> TableInputs:
        """Turns a text into this model's inputs."""
        return TableInputs(self.tokenizer, self.config)

    def preprocess(self, item: Any, **kwargs: Any) -> Job:
        """Make a model input of each sentence."""
        text = text_of(item)
        if (aspects := kwargs.get("aspects")) is None:
            return Job(text, self.table_inputs(text))
        aspects = [aspects] if isinstance(aspects, str | Mapping) else aspects
        found = (find_aspect(text, x) if isinstance(x, str) else locate(text, x) for x in aspects)
        wanted = [span for spans in found for span in spans]
        return Job(text, self.table_inputs(text) if wanted else [], wanted=wanted)

    def interpret(self, batch: Arrays) -> Answer:
        """Each passage's triplets and their scores."""
        if "triplets" in batch:  # a model that runs on its checkpoint's older code decodes them
            return {name: batch[name].tolist() for name in ("triplets", "scores")}
        found = decode(batch, (batch["word_spans"][..., 1] > 0).sum(1).tolist(), self.config)
        return {
            "triplets": [[list(triplet) for triplet, _ in row] for row in found],
            "scores": [[score for _, score in row] for row in found],
        }

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        """The record of a finished job."""
        mentions: dict[Any, dict[str, Any]] = {}
        opinions = []
        for (_, passage), output in zip(job.inputs, job.outputs, strict=True):
            # Older code, and the jobs that it stored, pad these.
            triplets = [Triplet(*row) for row in output["triplets"] if row[-1] != IGNORE]
            for triplet, score in zip(triplets, output["scores"], strict=False):
                terms = self._terms(job.text, passage, triplet, triplets)
                if terms and triplet.sentiment == ABSENT:
                    opinions.append(terms["opinion"])
                elif terms:
                    mention = terms | {"sentiment": self.config.labels[triplet.sentiment]}
                    # A heading is read with each of its lines, and says its own part only once.
                    mentions.setdefault(repr(mention), mention | {"score": score})
        kept = (
            m for m in mentions.values() if job.wanted is None or _touches(m["aspect"], job.wanted)
        )
        record = {"text": job.text, "mentions": sorted(kept, key=text_order)}
        return {**record, "opinions": opinions} if self.config.task == "aesc" else record

    def _terms(
        self, text: str, passage: Passage, triplet: Triplet, all_found: list[Triplet]
    ) -> dict[str, Any] | None:
        """A triplet's spans, unless it is another window's or a term is punctuation alone."""
        words = term_words(triplet)
        if words and not passage.answers_for(min(words), max(words) + 1):
            return None
        ranges = {"aspect": triplet.aspect, "opinion": triplet.opinion}
        implied = triplet.opinion == NO_SPAN and self.config.task == "triplets"
        if implied:
            own = range(max(passage.core.start, passage.heading), passage.core.stop)
            ranges["opinion"] = carrying_clause(passage.words, own, triplet, all_found)
        ranges = {role: _trim(passage.words, *bounds) for role, bounds in ranges.items()}
        if any(0 <= end <= first for first, end in ranges.values()):
            return None
        terms = {role: _span(text, passage, *bounds) for role, bounds in ranges.items()}
        return {**terms, "opinion_implied": True} if implied else terms


def _touches(aspect: Span | None, spans: list[Offsets]) -> bool:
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
