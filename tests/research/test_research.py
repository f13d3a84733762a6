from pathlib import Path

import numpy as np
import pytest
from tiny import TEXTS, new_pipeline, record

import spectral_absa as absa
from spectral_absa.research.distance import graph_distance


def test_distance_on_a_graph_worked_out_by_hand():
    # The mean off the diagonal is 0.165, so the edges are 0 -> 1 -> 2 -> 3 and 0 -> 4.
    graph = np.eye(5)
    graph[0, 1] = graph[1, 2] = graph[2, 3] = graph[0, 4] = 0.8
    graph[0, 3] = 0.1
    assert [graph_distance(graph, [0], [j]) for j in range(5)] == [0, 1, 2, 3, 1]
    assert graph_distance(graph, [3], [0]) == 10
    assert graph_distance(graph, [0, 1], [3]) == 2


def test_the_diagonal_hides_no_edge_of_a_nearly_even_graph():
    graph = np.full((4, 4), 0.24)
    graph[0, 1] = graph[1, 2] = 0.28
    np.fill_diagonal(graph, 1)
    assert graph_distance(graph, [0], [2]) == 2


def test_the_distance_averages_pairs_then_sentences(roberta, monkeypatch):
    pipeline = new_pipeline("aspects", roberta)
    monkeypatch.setattr(
        "spectral_absa.research.distance.graph_distance", lambda graph, a, o: o[0] - a[0]
    )
    rows = [
        record(
            "a a a",
            *[({"start": 0, "end": 1}, {"start": i, "end": i + 1}, "neutral") for i in (2, 4)],
        )
    ]
    rows.append(record("b", ("b", "b", "neutral")))
    tokens = len(pipeline.tokenizer.tokenize(" a"))
    assert absa.aspect_sentiment_distance(pipeline, rows) == (tokens + 2 * tokens) / 2 / 2
    assert absa.aspect_sentiment_distance(pipeline, rows, lexicon=["B"]) == 0


def test_the_graph_and_the_frequencies(roberta):
    pipeline = new_pipeline("aspects", roberta, band="mid-low", num_graph_layers=2)
    [seen] = absa.explain(pipeline, f"Hello. {TEXTS[0]}", "waiter")
    assert "".join(seen.tokens[slice(*seen.aspect)]) == "waiter"
    assert seen.graphs.shape == (2, len(seen.tokens), len(seen.tokens))
    assert np.flatnonzero(seen.kept).tolist() == [4, 5, 6, 7]


def test_the_selector_keeps_the_frequencies_above_its_threshold(roberta):
    pipeline = new_pipeline("aspects", roberta, frequency_filter="auto")
    [seen] = absa.explain(pipeline, "Tea", "tea")
    assert np.array_equal(seen.kept, seen.keep_probabilities > 0.65)
    pipeline.model.head.frequencies.threshold = median = float(np.median(seen.keep_probabilities))
    [seen] = absa.explain(pipeline, "Tea", "tea")
    assert np.array_equal(seen.kept, seen.keep_probabilities > median)
    assert (seen.kept.sum(), len(seen.kept)) == (25, 51)


def test_the_table_and_its_rectangles(trained):
    first, second = absa.explain(absa.load(trained("triplets")), TEXTS[3])
    assert first.rectangles == [((3, 4), (1, 2), "positive"), ((6, 7), (1, 2), "positive")]
    assert second.rectangles == [((1, 2), (2, 5), "negative")]
    assert second.words[2:5] == ["was", "n't", "clean"]
    assert second.table[1, 2:5].argmax(-1).tolist() == [1, 1, 1]


@pytest.mark.parametrize("aspect", [[], ["--aspect", "pizza"]])
def test_pictures(cli, trained, aspect):
    model = trained("aspects" if aspect else "triplets")
    for name in "a.svg", "a.PNG":
        assert (
            cli(
                "explain", "--text", "The $\\x$ <pizza>", *aspect, "--model", model, "-o", name
            ).status
            == 0
        )
    assert Path("a.PNG").read_bytes().startswith(b"\x89PNG")
    assert "&lt;</text>" in Path("a.svg").read_text()
    assert ("Edges out of the aspect" if aspect else "The pair table") in Path("a.svg").read_text()
