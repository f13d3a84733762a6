"""The Net Promoter Score (Reichheld 2003)."""

import math
import re
from typing import NamedTuple

import pandas as pd

_QUESTION = re.compile(r"re[ck]om|raccom|empfehl|promoter|(?<![a-z])nps", re.IGNORECASE)


class NetPromoterScore(NamedTuple):
    """From -100 to 100, with its 95% interval and the counts behind it."""

    score: float
    low: float
    high: float
    promoters: int
    detractors: int
    answers: int
    column: str

    def __str__(self) -> str:
        return (
            f"Net Promoter Score, from {self.column!r}: {self.score:+.0f} ({self.low:+.0f} to "
            f"{self.high:+.0f}). Of {self.answers:,} answers, {self.promoters:,} are promoters "
            f"and {self.detractors:,} detractors."
        )


def asks_to_recommend(column: str) -> bool:
    """Whether a column is named after the question "Would you recommend us?"."""
    return bool(_QUESTION.search(column))


def net_promoter_score(marks: pd.Series, column: str) -> NetPromoterScore | None:
    """The share of 9s and 10s less that of 0 to 6, if the marks are on that scale.

    The interval is an adjusted Wald interval: three answers are added, a quarter of them
    promoters and a quarter detractors.
    """
    marks = marks.dropna()
    if not marks.isin(range(11)).all() or not marks.max() > 7:
        return None
    promoters, detractors, answers = int((marks >= 9).sum()), int((marks <= 6).sum()), len(marks)
    padded = answers + 3
    centre = (promoters - detractors) / padded
    variance = (promoters + detractors + 1.5) / padded - centre**2
    margin = 1.96 * math.sqrt(variance / padded)
    low, high = max(centre - margin, -1), min(centre + margin, 1)
    score = (promoters - detractors) / answers
    return NetPromoterScore(
        100 * score, 100 * low, 100 * high, promoters, detractors, answers, column
    )
