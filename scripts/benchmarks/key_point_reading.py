"""The measures that take a reader: whether titles are true, different and specific."""

import hashlib
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from key_point_data import Records

from spectral_absa.topics.clauses import clauses_of
from spectral_absa.topics.runs import with_topics

QUESTIONS = {
    "member": "Does the statement say what the title says, in whatever words? true or false",
    "same": "How many pairs of these titles say the same? A number",
    "vague": "Does this title give nothing specific to fix? true or false",
    "specific": "Is this a complaint that names something specific to fix? true or false",
}


class Judgements:
    """Answers by their question's digest, so that no review's text is kept."""

    def __init__(self, path: Path) -> None:
        self.path, self.missing = path, {}
        self.known = json.loads(path.read_text()) if path.exists() else {}

    def __call__(self, kind: str, **subject: Any) -> int:
        name = hashlib.sha256(json.dumps([kind, subject]).encode()).hexdigest()[:8]
        if name not in self.known:
            self.missing[name] = {"question": QUESTIONS[kind], **subject}
        return self.known.get(name, 0)


def read_key_points(records: Records, ask: Judgements) -> dict[str, Any]:
    draw, complaints, members = random.Random(0), [], defaultdict(dict)
    for number, record in enumerate(with_topics(records, "auto")):
        for mention, clause in zip(record["mentions"], clauses_of(record), strict=True):
            if mention["sentiment"] == "negative":
                complaints.append((clause, mention["key_point"]))
                members[mention["key_point"]].setdefault(number, clause)
    titles = sorted(members.keys() - {None}, key=lambda title: (-len(members[title]), title))
    drawn = [
        (title, clause)
        for title in titles[:10]
        for clause in draw.sample(list(members[title].values()), min(10, len(members[title])))
    ]
    specific = [x for clause, x in draw.sample(complaints, 150) if ask("specific", text=clause)]
    covered = [title is not None and len(members[title]) >= 3 for title in specific]
    return {
        "true_to_title": fmean(ask("member", title=title, statement=x) for title, x in drawn),
        "same_pairs": ask("same", titles=titles[:20]),
        "vague": sum(ask("vague", title=title) for title in titles[:10]),
        "specific_covered": fmean(covered or [0]),
        "first": {title: len(members[title]) for title in titles[:5]},
    }
