"""Try other values of the thresholds in spectral_absa.topics, on the dev businesses.

    python scripts/bundling/key_points/thresholds.py DATA

Each labelled clause is taken as one statement. Purity is the share of the commonest label in each
of the ten largest key points. Coverage is the share of the specific clauses that have a key point.
"""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import typer
from businesses import DEV, OVERALL, Business, read_businesses
from sklearn.metrics import adjusted_rand_score

from spectral_absa.topics import Topics, discovery, matching
from spectral_absa.topics.statements import Statements

TRIALS = [
    (discovery, "SAME_GROUP", [0.45, 0.49, 0.53, 0.57]),
    (discovery, "SAME_POINT", [0.7, 0.8, 0.9]),
    (discovery, "SAYS_TITLE", [0.44, 0.52, 0.6]),
    (matching, "JOINS_KEY_POINT", [0.6, 0.64, 0.68, 0.72]),
    (matching, "JOINS_TOPIC", [0.3, 0.35, 0.4, 0.45]),
]


def statements_of(business: Business) -> Statements:
    business.examples = [example for example in business.examples if not example.is_title]
    mentions = ({"aspect": None, "sentiment": x.sentiment or "negative"} for x in business.examples)
    pairs = zip(business.examples, mentions, strict=True)
    return Statements([{"text": x.text, "mentions": [mention]} for x, mention in pairs])


def scores(business: Business, statements: Statements) -> dict[str, float]:
    def labels(topics: Topics, key: str) -> list[str | None]:
        return [record["mentions"][0].get(key) for record in topics.assign(statements)]

    examples, groups = business.examples, defaultdict(list)
    points = labels(Topics([OVERALL]).extend(statements), "key_point")
    topics = labels(Topics(sorted(business.aliases.keys() - {OVERALL})), "topic")
    gold = [example.point or str(number) for number, example in enumerate(examples)]
    for point, label in zip(points, gold, strict=True):
        groups[point] += [label] if point else []
    largest = sorted(filter(None, groups.values()), key=len)[-10:]
    specific = [number for number, example in enumerate(examples) if not example.is_vague]
    right = sum(topics[number] in examples[number].topics for number in specific)
    return {
        "ARI": adjusted_rand_score(gold, [x or str(number) for number, x in enumerate(points)]),
        "purity": fmean(Counter(own).most_common(1)[0][1] / len(own) for own in largest),
        "coverage": fmean(points[number] is not None for number in specific),
        "topic precision": right / sum(map(bool, topics)),
        "topic recall": right / len(specific),
    }


def main(data: Path) -> None:
    dev = [(x, statements_of(x)) for x in read_businesses(data) if x.name in DEV]
    for module, name, values in TRIALS:
        for value in values:
            with patch.object(module, name, value):
                rows = [scores(*pair) for pair in dev]
            means = (f"{key} {100 * fmean(row[key] for row in rows):.1f}" for key in rows[0])
            print(f"{name} = {value}:", ", ".join(means), flush=True)


if __name__ == "__main__":
    typer.run(main)
