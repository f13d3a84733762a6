"""A teacher's probabilities, written into its records for a student to learn from."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ..models import TripletExtractionPipeline
from ..models.losses import SURE
from ..models.pipeline_base import Job, PassagePipeline
from ..models.tagging import IMPLICIT_TAGS


class TableTeacher(TripletExtractionPipeline):
    """Its records have `beliefs`: for each passage, those on each word's tags and on the verdicts.

    The table is too large to keep, so a student learns its cells from the triplets.
    """

    def _forward(self, batch: dict[str, Tensor], **kwargs: Any) -> dict[str, Tensor]:
        output = self.model(**batch, return_dict=True)
        tags, implicit = output.tag_logits.softmax(-1), output.implicit_logits
        if implicit is None:
            tags = F.pad(tags, (0, len(IMPLICIT_TAGS)))
        else:
            tags = torch.cat([tags, implicit.softmax(-1)], -1)
        answer = {"triplets": output.triplets, "scores": output.scores, "tags": _rounded(tags)}
        if output.verdict_logits is not None:
            answer["verdicts"] = _rounded(output.verdict_logits.sigmoid())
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


def _rounded(probabilities: Tensor) -> Tensor:
    return (SURE * probabilities.float()).round().long()
