"""A teacher's probabilities, written into its records for a student to learn from."""

from typing import Any

import numpy as np

from ..models import TripletExtractionPipeline
from ..models.inputs import Arrays
from ..models.losses import SURE
from ..models.pipeline_base import Answer, Job, PassagePipeline
from ..models.scoring import sigmoid, softmax
from ..models.triplet_rows import IMPLICIT_TAGS


class TableTeacher(TripletExtractionPipeline):
    """Its records have `beliefs`: for each passage, those on each word's tags and on the verdicts.

    The table is too large to keep, so a student learns its cells from the triplets.
    """

    def interpret(self, batch: Arrays) -> Answer:
        """The triplets, and the probabilities that they come from."""
        terms = softmax(batch["tag_logits"])
        implicit = np.zeros((*terms.shape[:2], len(IMPLICIT_TAGS)))
        if "implicit_logits" in batch:
            implicit = softmax(batch["implicit_logits"])
        answer = super().interpret(batch) | {"tags": _rounded(np.dstack([terms, implicit]))}
        if "verdict_logits" in batch:
            answer["verdicts"] = _rounded(sigmoid(batch["verdict_logits"]))
        return answer

    def postprocess(self, job: Job, **kwargs: Any) -> dict[str, Any]:
        """The record of a finished job."""
        labels = self.model.config.labels
        beliefs = [
            {
                "tags": output["tags"][: len(passage.words)],
                "verdicts": dict(zip(labels, output.get("verdicts", ()), strict=False)),
            }
            for (_, passage), output in zip(job.inputs, job.outputs, strict=True)
        ]
        return super().postprocess(job) | {"beliefs": beliefs}


def believing(pipeline: PassagePipeline) -> PassagePipeline:
    """A pipeline whose records hold its probabilities. A classifier's do already, as `scores`."""
    has_table = isinstance(pipeline, TripletExtractionPipeline)
    return TableTeacher.like(pipeline) if has_table else pipeline


def with_beliefs(record: dict[str, Any]) -> dict[str, Any]:
    """A classifier's `scores`, which training ignores, as each mention's `beliefs`."""
    for mention in (mention for mention in record["mentions"] if "scores" in mention):
        mention["beliefs"] = {label: round(SURE * x) for label, x in mention["scores"].items()}
    return record


def _rounded(probabilities: np.ndarray) -> list[Any]:
    return (SURE * probabilities).round().astype(int).tolist()
