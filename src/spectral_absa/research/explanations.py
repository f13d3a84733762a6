"""The matrices behind a prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..models.spectral.frequency import FrequencySelector
from ..pipelines.base import AbsaPipeline
from ..text.inputs import TableInputs, aspect_inputs, pad_batch
from ..text.passages import Passage, words_under
from ..text.sentences import Offsets
from ..text.spans import locate


@dataclass
class GraphExplanation:
    """The spectral classifier's view of one occurrence of an aspect.

    Attributes:
        graphs: (layers, tokens, tokens) Row i holds the edges out of token i.
        aspect: The aspect's range of tokens.
        kept: (bins,) True for each frequency that the filter lets through.
        keep_probabilities: (bins,) The selector's, if the model has one.
    """

    tokens: list[str]
    graphs: np.ndarray
    aspect: Offsets
    kept: np.ndarray
    keep_probabilities: np.ndarray | None
    mention: dict[str, Any]


@dataclass
class TableExplanation:
    """The pair-table model's view of one sentence.

    Attributes:
        table: (words, words, 1 + labels) Probabilities; index 0 is "not a pair".
        tags: (words, 5) Probabilities of `tagging.TAGS`.
        rectangles: What was decoded: the aspect's words, the opinion's words, and the sentiment.
    """

    words: list[str]
    labels: list[str]
    table: np.ndarray
    tags: np.ndarray
    rectangles: list[tuple[Offsets, Offsets, str]]


def explain(pipeline: AbsaPipeline, text: str, aspect: Any = None) -> list[Any]:
    """A `GraphExplanation` per occurrence of `aspect`, or a `TableExplanation` per sentence."""
    if (aspect is None) != pipeline.processor_class.finds_aspects:
        raise ValueError("an aspect model needs an `aspect`, and a triplet model takes none")
    if aspect is not None:
        return [_explain_aspect(pipeline, text, span) for span in locate(text, aspect)]
    inputs = TableInputs(pipeline.tokenizer, pipeline.model.config)(text)
    if not inputs:
        raise ValueError("the text has no words to explain")
    mentions = pipeline(text)
    return [_explain_table(pipeline, row, passage, mentions) for row, passage in inputs]


def run_passage(pipeline: AbsaPipeline, row: dict[str, Any], **options: Any) -> Any:
    """The model's whole output on one input."""
    batch = pad_batch([row], pad_token_id=0)
    with torch.no_grad():
        return pipeline.model.eval()(
            **{k: v.to(pipeline.device) for k, v in batch.items()}, **options
        )


def _explain_aspect(pipeline: AbsaPipeline, text: str, span: Offsets) -> GraphExplanation:
    config, tokenizer = pipeline.model.config, pipeline.tokenizer
    if not config.num_graph_layers:
        raise ValueError("this model has no graph: its num_graph_layers is 0")
    [(row, _)] = aspect_inputs(text, [span], tokenizer, config)
    graphs = run_passage(pipeline, row, output_graphs=True).graphs
    frequencies = pipeline.model.head.frequencies
    kept = frequencies(pipeline.device) if frequencies else torch.ones(config.num_bins)
    learned = isinstance(frequencies, FrequencySelector)
    return GraphExplanation(
        tokens=[tokenizer.decode([token]).strip() for token in row["input_ids"]],
        graphs=_array(torch.cat(graphs)),
        aspect=row["aspect_spans"][0],
        kept=_array(kept) > 0,
        keep_probabilities=_array(frequencies.logits().softmax(-1)[:, 1]) if learned else None,
        mention=pipeline({"text": text, "aspects": [{"start": span[0], "end": span[1]}]})[0],
    )


def _explain_table(
    pipeline: AbsaPipeline, row: dict[str, Any], passage: Passage, mentions: list[Any]
) -> TableExplanation:
    output = run_passage(pipeline, row)
    rectangles = []
    for mention in mentions:
        terms = mention["aspect"] or mention["opinion"], mention["opinion"] or mention["aspect"]
        spans = [(term["start"], term["end"]) for term in terms]
        if all(map(passage.holds, spans)):
            rows, columns = (words_under(passage.words, span) for span in spans)
            rectangles.append((rows, columns, mention["sentiment"]))
    return TableExplanation(
        words=[word.form for word in passage.words],
        labels=pipeline.model.config.labels,
        table=_array(pipeline.model.pair_probabilities(output.pair_logits)[0]),
        tags=_array(output.tag_logits[0].softmax(-1)),
        rectangles=rectangles,
    )


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().float().cpu().numpy()
