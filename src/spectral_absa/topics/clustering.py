"""Average linkage on cosines, without comparing all pairs of a large set."""

from collections.abc import Iterator

import numpy as np

from .encoder import unit

BLOCK = 4000
"""Vectors whose pairs are all compared."""


def cluster(vectors: np.ndarray, least: float) -> list[np.ndarray]:
    """Groups of rows, which are joined while the mean cosine between them is at least `least`.

    Args:
        vectors: (rows, size) Of length 1.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    groups = []
    for rows in _blocks(vectors, np.arange(len(vectors))):
        labels = np.zeros(len(rows), int)
        if len(rows) > 1:
            block = vectors[rows].astype(np.float32)
            tree = linkage(squareform(1 - block @ block.T, checks=False).clip(0), "average")
            labels = fcluster(tree, 1 - least, "distance")
        groups += [rows[labels == label] for label in np.unique(labels)]
    return groups


def centre(vectors: np.ndarray) -> np.ndarray:
    """The direction of their mean."""
    return unit(vectors.mean(0, dtype=np.float32))


def _blocks(vectors: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Cut the rows in two by k-means, which keeps like ones together, until each part is small."""
    if len(rows) <= BLOCK:
        yield rows
        return
    from sklearn.cluster import KMeans

    sample = vectors[rows[:: len(rows) // BLOCK]].astype(np.float32)
    first, second = KMeans(2, n_init=1, random_state=0).fit(sample).cluster_centers_
    side = np.einsum("ij,j->i", vectors[rows], first - second)
    ordered = rows[np.argsort(side, kind="stable")]
    cut = np.sum(side < (first @ first - second @ second) / 2)
    for part in np.split(ordered, [np.clip(cut, len(rows) // 10, len(rows) * 9 // 10)]):
        yield from _blocks(vectors, np.sort(part))
