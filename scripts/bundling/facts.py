"""Real sentences that hold no opinion, so that a model learns to keep silent.

An unlabelled sentence often holds an opinion that its labellers passed over. A bag-of-words
classifier picks the ones that look least like it, which are thus model-labelled.
"""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from spectral_absa.data.records import Record

MOST_LIKE_OPINION = 0.42
MOST_LIKE_COMPLAINT = 0.15


def plain_facts(sentences: list[Record]) -> list[Record]:
    """Those of a source's sentences that have no label, and look as if they need none."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(
        x["text"] for x in sentences
    )

    def likeness(labels: list[bool]) -> np.ndarray:
        model, folds = LogisticRegression(C=3, solver="liblinear"), KFold(5)
        return cross_val_predict(model, words, labels, cv=folds, method="predict_proba")[:, 1]

    opinion = likeness([bool(x["mentions"]) for x in sentences])
    complaint = likeness([has_complaint(x) for x in sentences])
    plain = (opinion < MOST_LIKE_OPINION) & (complaint < MOST_LIKE_COMPLAINT)
    return [
        x for x, is_plain in zip(sentences, plain, strict=True) if is_plain and not x["mentions"]
    ]


def has_complaint(record: Record) -> bool:
    """Whether any mention is negative."""
    return any(mention["sentiment"] == "negative" for mention in record["mentions"])
