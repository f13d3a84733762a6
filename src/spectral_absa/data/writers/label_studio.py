"""Predictions as Label Studio's tasks, for a person to correct."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from ..files import write_atomically
from ..formats.label_studio import IMPLIED, REQUEST, ROLES
from ..records import is_request
from .json_files import Records, write_json

_CONFIG = """<View>
  <Relations>{relations}</Relations>
  <Labels name="label" toName="text">{roles}</Labels>
  <Text name="text" value="$text"/>
  <Choices name="sentiment" toName="text" perRegion="true" showInline="true">{choices}</Choices>
</View>
"""


def write_tasks(records: Records, path: Path, labels: Sequence[str]) -> None:
    """Write the tasks, least sure first, and beside them the labelling config, as .xml."""
    tasks = [_task(record) for record in records if record["text"] and not record.get("error")]
    tasks.sort(key=lambda task: task["predictions"][0]["score"])
    with write_atomically(path) as draft:
        write_json(tasks, draft)

    def tags(tag: str, values: Sequence[str]) -> str:
        return "".join(f"<{tag} value={quoteattr(value)}/>" for value in values)

    config = _CONFIG.format(
        relations=tags("Relation", labels),
        roles=tags("Label", [*ROLES, IMPLIED, REQUEST]),
        choices=tags("Choice", labels),
    )
    with write_atomically(path.with_suffix(".xml")) as draft:
        draft.write_text(config, "utf-8")


def _task(record: dict[str, Any]) -> dict[str, Any]:
    """A pair's sentiment is on its relation, and a lone term's is a choice on its region."""
    regions: dict[str, dict[str, Any]] = {}
    sentiments = []
    for mention in record["mentions"]:
        roles = {"aspect": mention["aspect"], _role_of_opinion(mention): mention["opinion"]}
        own = mention["sentiment"] if not all(roles.values()) else ""  # a clause may hold two
        keys = [_region(regions, role, span, own) for role, span in roles.items() if span]
        if len(keys) == 2:
            ends = {"from_id": keys[0], "to_id": keys[1], "direction": "right"}
            sentiments.append({"type": "relation", **ends, "labels": [mention["sentiment"]]})
        else:
            value = (mention["aspect"] or mention["opinion"]) | {"choices": [mention["sentiment"]]}
            choice = {"from_name": "sentiment", "type": "choices", "value": value}
            sentiments.append(regions[keys[0]] | choice)
    for opinion in record.get("opinions", []):
        _region(regions, "opinion", opinion)
    score = min((mention.get("score", 1.0) for mention in record["mentions"]), default=1.0)
    prediction = {
        "model_version": "spectral-absa",
        "score": score,
        "result": [*regions.values(), *sentiments],
    }
    data = {key: record[key] for key in ("text", "question") if key in record}
    return {"data": data, "predictions": [prediction]}


def _role_of_opinion(mention: dict[str, Any]) -> str:
    if mention.get("opinion_implied"):
        return REQUEST if is_request(mention) else IMPLIED
    return "opinion"


def _region(
    regions: dict[str, dict[str, Any]], role: str, span: dict[str, Any], own: str = ""
) -> str:
    key = f"{role[0]}{span['start']}-{span['end']}{own}"
    names = {"from_name": "label", "to_name": "text", "type": "labels"}
    regions[key] = {"id": key, **names, "value": span | {"labels": [role]}}
    return key
