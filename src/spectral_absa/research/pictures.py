"""Explanations and reliability plots as SVG or PNG."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..data.files import write_atomically
from ..evaluation.calibration import Reliability
from .explanations import GraphExplanation, TableExplanation

try:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle
except ImportError:
    raise ImportError(
        "pictures need matplotlib: install spectral_absa with the extra [plot]"
    ) from None

MOST_PANELS = 12
BLUE, ORANGE = "#1763b8", "#b04f00"


def draw(explanations: Sequence[GraphExplanation | TableExplanation], path: str | Path) -> None:
    """One panel for each explanation, top to bottom."""
    picture_format(path)
    if len(explanations) > MOST_PANELS:
        raise ValueError(f"a picture holds {MOST_PANELS} sentences at most; give a shorter text")
    lengths = [len(e.tokens if isinstance(e, GraphExplanation) else e.words) for e in explanations]
    sides = [2.2 + 0.2 * length for length in lengths]
    # Users' "$" is no mathematics, and in an SVG their words stay text.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}):
        beside = 4.5 if isinstance(explanations[0], GraphExplanation) else 1
        figure = Figure((max(sides) + beside, sum(sides)), dpi=110, layout="constrained")
        panels = figure.subfigures(len(sides), squeeze=False, height_ratios=sides)[:, 0]
        for panel, explanation in zip(panels, explanations, strict=True):
            if isinstance(explanation, GraphExplanation):
                _draw_graph(panel, explanation)
            else:
                _draw_table(panel, explanation)
        _save(figure, path)


def draw_reliability(fit: Reliability, path: str | Path) -> None:
    """The share that is right against the score. A dot's area shows its number of mentions."""
    figure = Figure((4, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#9aa3ad", linestyle="--", linewidth=1)
    axes.plot(fit.scores, fit.right, color=BLUE, linewidth=1)
    axes.scatter(fit.scores, fit.right, 8 + 400 * fit.counts / fit.counts.sum(), color=BLUE)
    title = f"Calibration error {fit.error:.3f}, {fit.counts.sum():,} mentions"
    axes.set(title=title, xlabel="score", ylabel="share that is right", aspect="equal")
    _save(figure, path)


def picture_format(path: str | Path) -> str:
    """The format that a path's ending names: svg or png."""
    if (suffix := Path(path).suffix.lower()) not in (".svg", ".png"):
        raise ValueError(f"{path}: a picture must end in .svg or .png")
    return suffix[1:]


def _save(figure: Figure, path: str | Path) -> None:
    with write_atomically(Path(path)) as draft:
        figure.savefig(draft, format=picture_format(path))


def _draw_graph(panel: Any, explanation: GraphExplanation) -> None:
    axes = panel.subplot_mosaic([["graph", "edges"], ["graph", "bins"]], width_ratios=[4, 3])
    (first, end), mention, tokens = explanation.aspect, explanation.mention, explanation.tokens
    panel.suptitle(f"{mention['aspect']['text']}: {mention['sentiment']} ({mention['score']:.2f})")
    graph = np.where(np.eye(len(tokens), dtype=bool), np.nan, explanation.graphs[-1])
    _heat_map(axes["graph"], graph, tokens, "edge weight", top=None)
    axes["graph"].set_title("The last layer's graph, without its self-loops")
    _outline(axes["graph"], (first, end), (0, len(tokens)))

    axes["edges"].bar(range(len(tokens)), np.nan_to_num(graph[first:end]).mean(0), color=BLUE)
    axes["edges"].set_xticks(range(len(tokens)), tokens, rotation=90)
    axes["edges"].set_title("Edges out of the aspect")

    kept, learned = explanation.kept, explanation.keep_probabilities
    heights = np.ones(len(kept)) if learned is None else learned
    axes["bins"].bar(range(len(kept)), heights, color=np.where(kept, BLUE, "#dde1e6"))
    axes["bins"].set(
        title=f"Frequencies kept (dark): {kept.sum()} of {len(kept)}",
        xlabel="bin, from the whole sentence to single words",
        ylabel="" if learned is None else "probability",
        yticks=[] if learned is None else [0, 0.5, 1],
    )


def _draw_table(panel: Any, explanation: TableExplanation) -> None:
    axes = panel.subplots()
    _heat_map(
        axes, 1 - explanation.table[..., 0], explanation.words, "probability of a pair", top=1
    )
    axes.set(title="The pair table and what is decoded from it", xlabel="opinion", ylabel="aspect")
    for rows, columns, sentiment in explanation.rectangles:
        _outline(axes, rows, columns)
        middle = (sum(columns) - 1) / 2
        axes.text(middle, rows[0] - 0.6, sentiment, color=ORANGE, ha="center", va="bottom")


def _heat_map(
    axes: Any, values: np.ndarray, words: list[str], name: str, top: float | None
) -> None:
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=top)
    axes.set_xticks(range(len(words)), words, rotation=90)
    axes.set_yticks(range(len(words)), words)
    axes.figure.colorbar(image, ax=axes, shrink=0.6, label=name)


def _outline(axes: Any, rows: tuple[int, int], columns: tuple[int, int]) -> None:
    corner, size = (columns[0] - 0.5, rows[0] - 0.5), (columns[1] - columns[0], rows[1] - rows[0])
    axes.add_patch(Rectangle(corner, *size, fill=False, edgecolor=ORANGE, linewidth=2))
