"""What complaints go with in the ratings."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # loads its parts when they are used

FEWEST = 5
"""Rated reviews with a complaint, and without it, that an estimate needs."""

Members = Mapping[str, Collection[int]]


class Driver(NamedTuple):
    """The rating of reviews that fault a subject, less that of otherwise equal ones."""

    subject: str
    reviews: int
    effect: float
    low: float
    high: float
    p: float


def fit_drivers(
    ratings: Sequence[float | None], complaints: Members, praise: Members
) -> list[Driver]:
    """Least squares of the rating on every subject's complaints and praise together, worst first.

    The 95% intervals are Student's, from the larger of the usual and the HC3 standard error.
    """
    rated = np.array([number for number, rating in enumerate(ratings) if rating is not None])
    faulted, praised = _indicators(rated, complaints), _indicators(rated, praise)
    design = np.column_stack([np.ones(len(rated)), *faulted.values(), *praised.values()])
    outcome = np.array([ratings[number] for number in rated], dtype=float)
    freedom = len(rated) - design.shape[1]
    if not faulted or freedom < 2 * FEWEST or not outcome.std():
        return []

    solver = np.linalg.pinv(design)
    effects, leverage = solver @ outcome, np.einsum("ij,ji->i", design, solver)
    residuals = (outcome - design @ effects) / np.maximum(1 - leverage, 1e-6)
    # A handful of reviews that happen to agree would seem more certain than the rest allow.
    pooled = np.sqrt((solver**2).sum(1) * np.mean(residuals**2))
    errors = np.maximum.reduce(
        [np.sqrt(solver**2 @ residuals**2), pooled, np.full_like(pooled, 1e-9)]
    )
    separable = np.isclose(np.diag(solver @ design), 1)  # not always said together with another
    reach = scipy.stats.t.ppf(0.975, freedom)
    drivers = [
        Driver(
            subject,
            int(column.sum()),
            float(effects[i]),
            float(effects[i] - reach * errors[i]),
            float(effects[i] + reach * errors[i]),
            float(2 * scipy.stats.t.sf(abs(effects[i]) / errors[i], freedom)),
        )
        for i, (subject, column) in enumerate(faulted.items(), start=1)
        if separable[i]
    ]
    return sorted(drivers, key=lambda driver: driver.effect)


def _indicators(rated: np.ndarray, members: Members) -> dict[str, np.ndarray]:
    columns = {subject: np.isin(rated, list(numbers)) for subject, numbers in members.items()}
    return {
        x: column for x, column in columns.items() if FEWEST <= column.sum() <= len(rated) - FEWEST
    }
