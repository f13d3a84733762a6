"""Differences that are in the counts, and yet say nothing of what customers meet."""

import re
from contextlib import suppress
from functools import cached_property

import numpy as np
import scipy  # loads its parts when they are used

from ..data.language import looks_foreign
from ..errors import ModelError
from ..topics.clauses import clauses_of
from ..topics.recovery import are_firm
from .contrasts import Contrast, Subject, all_contrasts
from .reviews import NO_KEY_POINT, Reviews

SAYS_MORE = 0.1
"""The p-value from which one side is taken to say more than the other, whatever the subject."""


class Confounds:
    """Tells a contrast from what longer reviews, several rows a person or a group's name give.

    In updated results, it also tells one from what the time of a key point's discovery gives.
    """

    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.respondents = reviews, reviews.census.respondents
        self.said = np.bincount(reviews.mentions["review"], minlength=len(reviews))
        self.complaints = reviews.mentions[reviews.mentions["polarity"] < 0]
        self._circular: dict[tuple[str, str], bool] = {}
        self._firm: dict[Subject, set[int]] = {}

    def explain(self, contrast: Contrast) -> bool:
        """Whether any of them could have given it."""
        key = contrast.subject.name, contrast.segment.column
        if contrast.segment.column and key not in self._circular:
            self._circular[key] = self._is_circular(*key)
        return (
            self._circular.get(key)
            or self.p_value(contrast) > contrast.limit
            or self._rests_on_examples(contrast)
        )

    def p_value(self, contrast: Contrast) -> float:
        """The larger of two: for the share of reviews, and for the share of all that was said.

        Longer reviews raise the first and not the second, and shorter ones may do the reverse.
        """
        (by, name), segment = contrast.subject, contrast.segment
        numbers = self.complaints["review"][self.complaints[by] == name]
        own = np.bincount(numbers, minlength=len(self.said))
        sides = [segment.inside & segment.among, ~segment.inside & segment.among]
        higher, lower = sides if contrast.is_higher else sides[::-1]
        shares = [(own.clip(max=1), np.ones_like(own))]
        other = self.said - own
        trials, chance = other[segment.among].sum(), higher.sum() / segment.among.sum()
        if scipy.stats.binom.sf(other[higher].sum() - 1, trials, chance) < SAYS_MORE:
            shares.append((own, self.said))
        return max(2 * self._one_tail(*share, higher, lower) for share in shares)

    def among_the_firm(self, contrast: Contrast) -> Contrast:
        """The same comparison, of only those complaints that fit their key points well."""
        if (subject := contrast.subject) not in self._firm:
            self._firm[subject] = self._firm_reviews(subject)
        return all_contrasts([contrast.segment], {subject: self._firm[subject]}, fewest=1)[0]

    def _rests_on_examples(self, contrast: Contrast) -> bool:
        """Whether a change in updated results may only show when its key points were discovered.

        A key point's examples belong to it however loosely they fit, and other statements must fit
        well. So a change must hold among the members that fit well.
        """
        is_at_risk = bool(self.reviews.latest_update) and not contrast.segment.column
        return is_at_risk and self.among_the_firm(contrast).p > contrast.limit

    def _firm_reviews(self, subject: Subject) -> set[int]:
        own, firm = self.complaints[self.complaints[subject.by] == subject.name], set()
        for title, members in own.groupby("key_point"):
            numbers = members["review"].to_numpy()
            if title != NO_KEY_POINT:
                records = [self.reviews.records[number] for number in numbers]
                said = [clauses_of(x)[n] for x, n in zip(records, members["number"], strict=True)]
                with suppress(ModelError):  # saved results still give a report without the encoder
                    numbers = numbers[are_firm(said, [looks_foreign(x["text"]) for x in records])]
            firm.update(numbers.tolist())
        return firm

    def _one_tail(self, hits: np.ndarray, trials: np.ndarray, *sides: np.ndarray) -> float:
        """Fisher's test that the first side has more hits to a trial.

        What one person says goes together, so the counts are first divided by their design
        effect, as Rao and Scott do.
        """
        table = np.array([[hits[side].sum(), (trials - hits)[side].sum()] for side in sides])
        seen = expected = 0.0
        for side, (hit, missed) in zip(sides, table, strict=True):
            rate = hit / max(1, hit + missed)
            residuals = np.bincount(self.respondents[side], (hits - rate * trials)[side])
            seen, expected = seen + float(residuals @ residuals), expected + hit * (1 - rate)
        effect = max(1, seen / expected) if expected else 1
        return scipy.stats.fisher_exact((table / effect).round(), "greater").pvalue

    def _is_circular(self, subject: str, column: str) -> bool:
        """Whether the subject names a group: only an airline's own reviews speak of it.

        A proper name is tied to whatever else goes with its group, such as a country.
        """
        words = _words(subject)
        for name, values in self.reviews.groups.items():
            for value in set(values):
                shared = words & (_words(value) | _initials(value))
                if name == column and words and words <= _words(value):
                    return True
                if any(
                    (name == column or self._is_proper(word)) and self._is_theirs(word, name, value)
                    for word in shared
                ):
                    return True
        return False

    def _is_theirs(self, word: str, column: str, value: str) -> bool:
        """Whether a group's reviews use a word of its name far more than others do."""
        uses, inside = self._uses(word), np.array(self.reviews.groups[column]) == value
        test = scipy.stats.binom.sf(uses[inside].sum() - 1, inside.sum(), 2 * uses[~inside].mean())
        return test < 0.01

    def _is_proper(self, word: str) -> bool:
        spellings = re.findall(rf"(?<=\w ){re.escape(word)}", " ".join(self._texts), re.IGNORECASE)
        return sum(x[0].isupper() for x in spellings) > len(spellings) / 2

    def _uses(self, word: str) -> np.ndarray:
        pattern = re.compile(rf"\b{re.escape(word)}s?\b", re.IGNORECASE)
        return np.array([bool(pattern.search(text)) for text in self._texts])

    @cached_property
    def _texts(self) -> list[str]:
        return [record["text"] for record in self.reviews.records]


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", name.casefold())}


def _initials(name: str) -> set[str]:
    return _words("".join(word[0] for word in re.findall(r"[^\W_]+", name)))
