"""A small model that learns from a large one's answers on unlabelled text."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from ..cache import fingerprint, model_files
from ..data.journal import Journal, open_journal
from ..data.records import Checked, Record, parse_records
from ..data.splits import pool, sentence_key
from ..errors import DataError
from ..hub.checkpoints import ModelName
from ..loading import ModelOptions
from ..pipelines.analyzer import CHUNK, Analyzer
from ..pipelines.processor import text_of
from ..tasks import find_task
from .checkpoints import RunFolder
from .run import train
from .settings import Settings, sort_settings
from .soft_labels import with_soft_labels

logger = logging.getLogger(__name__)

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass
class Teacher:
    """A model that labels text.

    Args:
        model: A bundled name, a folder, or a repository on the Hub.
        finder: Finds the aspects that a classifier is asked about, in texts that name none.
        backend: As in `ModelOptions`.
        device: Likewise.
    """

    model: ModelName
    finder: ModelName = "triplets"
    backend: str | None = None
    device: Any = None

    def load(self, name: ModelName) -> Analyzer:
        """A model on this teacher's backend and device."""
        return ModelOptions(name, self.device, self.backend).open()

    def label(self, analyzer: Analyzer, items: list[Any], journal: Journal) -> None:
        """Add a record to the journal for each item that it doesn't hold yet."""
        rest, finder = items[len(journal) :], None
        if not analyzer.processor.finds_aspects and not all("aspects" in x for x in rest):
            finder = self.load(self.finder)
            if not finder.processor.finds_aspects:
                raise ValueError(f"the finder {self.finder} must find aspects, as 'triplets' does")
        progress = iter(tqdm(rest, "Labelling", len(items), initial=len(journal), disable=None))
        while chunk := list(islice(progress, CHUNK)):
            if finder:
                found = finder.records((x for x in chunk if "aspects" not in x), keep_going=True)
                chunk = [item if "aspects" in item else next(found) for item in chunk]
            records = zip(chunk, analyzer.records(chunk, keep_going=True), strict=True)
            journal.commit(item if "error" in item else record for item, record in records)


def distill(
    teacher: ModelName | Teacher,
    texts: Iterable[Any],
    output: str | Path,
    *,
    encoder: str = SMALL_ENCODER,
    student: ModelName | None = None,
    data: Iterable[Any] = (),
    dev: Iterable[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    data_names: Sequence[str] = (),
    dev_name: str = "dev data",
    probabilities: bool = True,
) -> dict[str, float]:
    """Have `teacher` label `texts`, and train a student on that. The same call again resumes.

    Args:
        teacher: A model's name, or a `Teacher`.
        texts: Strings, or records with `text` and perhaps `question`, or a classifier's `aspects`.
        student: A trained model to go on from, such as a bundled fast one, in `encoder`'s place.
        data: Labelled records to learn from as well. Their labels win over the teacher's.
        probabilities: Learn from the teacher's doubts too. False takes its answers for certain.

    The rest, and the result, are as for `train`.
    """
    teacher = teacher if isinstance(teacher, Teacher) else Teacher(teacher)
    if student is not None and encoder != SMALL_ENCODER:
        raise ValueError("give either `encoder`, to start anew, or `student`, to go on from one")
    output, gold = Path(output), parse_records(data)
    dev_records = parse_records([] if dev is None else dev)
    if not overwrite:
        RunFolder(output).refuse_occupied()
    analyzer = teacher.load(teacher.model)
    task = analyzer.config.task
    if probabilities:
        analyzer.processor = with_soft_labels(analyzer.processor)
    settings = _student_settings(analyzer.config, is_new=not student) | dict(settings or {})
    sort_settings(settings, task)  # a mistake shows before the long part
    items = _new_items(texts, gold + dev_records)

    identity = fingerprint(model_files(analyzer.checkpoint), teacher, items, probabilities)
    output.mkdir(parents=True, exist_ok=True)
    with open_journal(output / "labels.progress", identity) as journal:
        teacher.label(analyzer, items, journal)
        if faults := [f"{r['text']!r:.40}: {r['error']}" for r in journal if "error" in r]:
            raise DataError.of(faults)
        labelled = parse_records(journal)
        for record, answer in zip(labelled, journal, strict=True):
            if "teacher_probabilities" in answer:
                record["question"] = answer.get("question", "")  # also one for joined answers
        logger.info("The teacher gave %d labels", sum(len(r["mentions"]) for r in labelled))
        return train(
            task,
            Checked(pool([gold, labelled])),
            output,
            encoder=None if student else encoder,
            model=student,
            dev=dev_records,
            settings=settings,
            overwrite=overwrite,
            data_names=[*data_names, "model-labelled-text"],
            dev_name=dev_name,
        )


def _student_settings(config: Any, is_new: bool) -> Settings:
    defaults = find_task(config.task).DEFAULTS
    inherited = "labels", "split_sentences", "max_words", "text_rules", *defaults.from_teacher
    return {name: getattr(config, name) for name in inherited} | dict(
        defaults.student if is_new else {}
    )


def _new_items(texts: Iterable[Any], labelled: list[Record]) -> list[dict[str, Any]]:
    """Each input once, and none about a text that has labels: dev data must stay unseen."""
    known = {"", *(sentence_key(record["text"]) for record in labelled)}
    items, total = {}, 0
    for item in texts:
        total += 1
        fields = item if isinstance(item, Mapping) else {}
        asked = {key: fields[key] for key in ("aspects", "question") if fields.get(key)}
        if sentence_key(text := text_of(item)) not in known:
            items[text, repr(asked)] = {"text": text, **asked}
    if not items:
        raise ValueError("there is no text to label, other than that of the labelled data")
    if total > len(items):
        logger.warning("Left out %d texts: empty, repeated, or labelled", total - len(items))
    return list(items.values())
