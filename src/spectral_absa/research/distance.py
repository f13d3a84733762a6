"""The aspects-sentiment distance (AsD) of Niu et al., 2023."""

from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from ..data.records import Record, parse_records
from ..pipelines.base import AbsaPipeline
from ..tasks.base import offsets
from ..text.passages import Passage, cut_passages, read_sentences, words_under
from ..text.sentences import Offsets
from .explanations import run_passage

NO_PATH = 10


def graph_distance(graph: np.ndarray, sources: Sequence[int], targets: Sequence[int]) -> int:
    """The fewest hops from any source to any target, or `NO_PATH`.

    An edge leads from i to j where `graph[i, j]` exceeds the mean weight between two tokens. The
    diagonal's ones would double that mean, and leave an even graph without any edge.
    """
    between = graph[~np.eye(len(graph), dtype=bool)]
    edges = graph > between.sum() / max(between.size, 1)
    reached = np.isin(np.arange(len(graph)), sources)
    for hops in range(len(graph)):
        if reached[list(targets)].any():
            return hops
        reached = reached | edges[reached].any(0)
    return NO_PATH


def aspect_sentiment_distance(
    pipeline: AbsaPipeline, records: Iterable[Any], lexicon: Collection[str] | None = None
) -> float:
    """The mean over sentences of the mean distance in their (aspect, sentiment word) pairs.

    Args:
        lexicon: Sentiment words, each paired with every aspect of its sentence. Without it, each
            aspect is paired with its gold opinion.
    """
    config = pipeline.model.config
    if not getattr(config, "num_graph_layers", 0):
        raise ValueError("the distance needs a spectral classifier with a graph layer")
    words = None if lexicon is None else {word.lower() for word in lexicon}
    means = []
    for record in parse_records(records):
        for sentence in read_sentences(record["text"], config):
            for passage in cut_passages(sentence, pipeline.tokenizer, config):
                if pairs := _pairs(record, passage, words):
                    row = {"input_ids": passage.input_ids, "aspect_spans": [(0, 1)]}
                    graphs = run_passage(pipeline, row, output_graphs=True).graphs
                    graph = graphs[-1][0].float().cpu().numpy()
                    means.append(fmean(graph_distance(graph, *pair) for pair in pairs))
    if not means:
        raise ValueError("no sentence has both an aspect and an opinion; pass a lexicon")
    return fmean(means)


def _pairs(record: Record, passage: Passage, lexicon: set[str] | None) -> list[tuple[range, range]]:
    def tokens(span: Offsets) -> range:
        first, end = words_under(passage.words, span)
        return range(passage.pieces[first][0], passage.pieces[end - 1][1])

    listed = [(w.start, w.end) for w in passage.words if lexicon and w.form.lower() in lexicon]
    pairs = {
        (offsets(mention["aspect"]), opinion)
        for mention in record["mentions"]
        for opinion in ([offsets(mention["opinion"])] if lexicon is None else listed)
    }
    return [(tokens(a), tokens(o)) for a, o in pairs if passage.holds(a) and passage.holds(o)]
