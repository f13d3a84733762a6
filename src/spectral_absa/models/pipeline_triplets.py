"""Raw text in, (aspect, opinion, sentiment) triplets out."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from torch import Tensor

from .inputs import IGNORE, TableInputs
from .passages import Passage
from .pipeline_base import Job, PassagePipeline, text_of
from .spans import Span, make_span, text_order
from .text import Offsets, Word

_PUNCTUATION = ".,;:!?-*/|~_()[]{}<>\"'`\u2013\u2014\u3001\u3002\uff01\uff0c\uff1f"
_PARTNERS = {"(": ")", ")": "(", "[": "]", "]": "[", '"': '"', "'": "'"}


class TripletExtractionPipeline(PassagePipeline):
    """Takes a text, or a record with `text`, and finds what it says about what."""

    @cached_property
    def table_inputs(self) -> TableInputs:
        return TableInputs(self.tokenizer, self.model.config)

    def preprocess(self, item: Any, **kwargs: Any) -> Job:
        text = text_of(item)
        return Job(text, self.table_inputs(text))

    def _forward(self, batch: dict[str, Tensor], **kwargs: Any) -> dict[str, Tensor]:
        output = self.model(**batch, return_dict=True)
        return {"triplets": output.triplets, "scores": output.scores}

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        labels = self.model.config.labels
        mentions: list[dict[str, Any]] = []
        opinions = []
        for (_, passage), output in zip(job.inputs, job.outputs, strict=True):
            for (*bounds, sentiment), score in zip(
                output["triplets"], output["scores"], strict=True
            ):
                present = [bound for bound in bounds if bound >= 0]
                if sentiment == IGNORE or not passage.answers_for(min(present), max(present)):
                    continue
                terms = [_trim(passage.words, *bounds[:2]), _trim(passage.words, *bounds[2:])]
                if any(first >= 0 and first == end for first, end in terms):
                    continue  # punctuation alone is no term
                aspect, opinion = (_span(job.text, passage, *term) for term in terms)
                if sentiment < 0:
                    opinions.append(opinion)
                    continue
                label = labels[sentiment]
                mentions.append(
                    {"aspect": aspect, "opinion": opinion, "sentiment": label, "score": score}
                )
        record = {"text": job.text, "mentions": sorted(mentions, key=text_order)}
        return {**record, "opinions": opinions} if self.model.config.task == "aesc" else record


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
