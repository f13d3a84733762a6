import numpy as np
from sklearn.cluster import AgglomerativeClustering

from spectral_absa.topics import clustering
from spectral_absa.topics.encoder import unit


def blobs(count, size, noise):
    draw = np.random.default_rng(0)
    centres = unit(draw.normal(size=(count, 64))).repeat(size, axis=0)
    return unit(centres + noise * unit(draw.normal(size=centres.shape)))


def as_sets(groups):
    return {frozenset(group.tolist()) for group in groups}


def test_it_is_average_linkage():
    vectors = blobs(8, 10, noise=1)
    oracle = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=0.5
    )
    labels = oracle.fit_predict(vectors)
    expected = as_sets(np.flatnonzero(labels == label) for label in set(labels))
    assert as_sets(clustering.cluster(vectors, 0.5)) == expected
    assert 1 < len(expected) < 40


def test_a_large_set_is_cut_between_its_groups(monkeypatch):
    monkeypatch.setattr(clustering, "BLOCK", 100)
    vectors = blobs(30, 20, noise=0.3)
    assert max(map(len, clustering._blocks(vectors, np.arange(600)))) <= 100
    groups = clustering.cluster(vectors, 0.7)
    assert sorted(np.concatenate(groups)) == list(range(600))
    assert all(len(set(group // 20)) == 1 for group in groups)
    assert sum(len(group) >= 15 for group in groups) >= 27
