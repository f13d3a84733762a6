"""What complaints go with in the ratings."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

FEWEST = 5
"""Rated reviews with a complaint, and without it, that an estimate needs."""

Members = Mapping[str, Collection[int]]
"""For each subject, the numbers of some reviews."""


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

    The 95% intervals are Student's, from the larger of the HC3 standard error and the one that
    pools all leave-one-out residuals: a handful of reviews may happen to agree.
    """
    outcome = np.array(ratings, dtype=float)
    rated = np.flatnonzero(~np.isnan(outcome))
    faulted, praised = _indicators(rated, complaints), _indicators(rated, praise)
    design = np.column_stack([np.ones(len(rated)), *faulted.values(), *praised.values()])
    freedom = len(rated) - design.shape[1]
    if not faulted or freedom < 2 * FEWEST or not outcome[rated].std():
        return []
    from statsmodels.regression.linear_model import OLS  # takes a second

    with warnings.catch_warnings(action="ignore"):  # of collinear subjects, which are left out
        leverage = OLS(outcome[rated], design).fit().get_influence().hat_matrix_diag
        usable = ~np.isclose(leverage, 1)  # HC3 divides by 1 - leverage
        model = OLS(outcome[rated][usable], design[usable])
        model.df_resid = freedom
        fit = model.fit()
    pooled = np.diag(fit.normalized_cov_params) * fit.get_influence().ess_press / len(rated)
    variances = np.maximum(fit.HC3_se**2, pooled).clip(min=1e-18)
    tests = fit.t_test(np.eye(len(variances)), cov_p=np.diag(variances))
    estimates = np.column_stack([tests.effect, tests.conf_int(), tests.pvalue]).tolist()
    is_estimable = np.isclose(np.diag(model.pinv_wexog @ model.exog), 1)
    drivers = [
        Driver(subject, int(column.sum()), *estimates[i])
        for i, (subject, column) in enumerate(faulted.items(), start=1)
        if is_estimable[i]
    ]
    return sorted(drivers, key=lambda driver: driver.effect)


def _indicators(rated: np.ndarray, members: Members) -> dict[str, np.ndarray]:
    columns = {subject: np.isin(rated, list(numbers)) for subject, numbers in members.items()}
    return {
        x: column for x, column in columns.items() if FEWEST <= column.sum() <= len(rated) - FEWEST
    }
