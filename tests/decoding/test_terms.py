import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS

import spectral_absa as absa
from spectral_absa.decoding.tagging import read_spans
from spectral_absa.decoding.terms import _likely_spans, tag_sentences

CHANCE = st.floats(0.05, 0.95)


def likeliest_tags(words, threshold):
    return tag_sentences(np.array([words]), [len(words)], threshold)[0]


@given(st.lists(st.tuples(CHANCE, CHANCE), min_size=1, max_size=5))
def test_a_terms_probability_is_that_of_all_the_taggings_that_hold_it(chances):
    words, expected = np.zeros((len(chances), 3)), Counter()
    for tags in product(range(3), repeat=len(chances)):
        probability = 1.0
        for before, tag, (starts, goes_on) in zip((0, *tags), tags, chances, strict=False):
            stops = 1 - goes_on * bool(before)
            probability *= [stops * (1 - starts), stops * starts, 1 - stops][tag]
        words[range(len(tags)), tags] += probability
        expected.update(dict.fromkeys(read_spans(tags, 1), probability))
    spans = _likely_spans(words[None, :, 1], words[None, :, 2], 1e-12)
    found = {(first, end): p for _, p, first, end in spans}
    assert found == pytest.approx(dict(expected))


def test_an_unsure_opinion_stays_whole():
    words = [
        [0.1, 0.9, 0, 0, 0],
        [0.4, 0, 0, 0.6, 0],
        [0.45, 0, 0, 0.15, 0.4],
        [0.45, 0, 0, 0, 0.55],
    ]
    assert np.argmax(words, 1).tolist() == [1, 3, 0, 4]
    tags, confidence = likeliest_tags(words, 0.1)
    assert tags == [1, 3, 4, 4]
    assert (confidence[0], math.prod(confidence[1:])) == pytest.approx((0.9, 0.4))
    assert likeliest_tags(words, 0.5)[0] == [1, 0, 0, 0]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_certain_tags_give_the_same_terms_either_way(tags):
    chosen, _ = likeliest_tags(np.eye(5)[tags].tolist(), 0.3)
    assert [read_spans(chosen, kind) for kind in (1, 3)] == [read_spans(tags, k) for k in (1, 3)]


def test_the_model_follows_its_threshold(trained):
    pipeline = absa.load(trained("triplets"))
    pipeline.model.config.term_threshold = 0.3
    assert absa.evaluate_pipeline(pipeline, RECORDS)["f1"] == 1
    pipeline.model.config.term_threshold = 1 - 1e-9
    assert not any(pipeline(RECORDS))
