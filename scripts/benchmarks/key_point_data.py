"""The public data that key points and topics are measured on, analysed once and kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import spectral_absa as absa

Records = list[dict[str, Any]]

FILES = {
    "seats": ("skytrax/seat.csv", "content"),
    "lounges": ("skytrax/lounge.csv", "content"),
    "garmin": ("mini-bar/kinds/garmin.en.csv", "data"),
    "huawei": ("mini-bar/kinds/huawei.en.csv", "data"),
    "patients": ("patient-survey/answers.csv", "FFT answer"),
}
NO_SUBJECTS = {
    *("Labelling not possible", "Not assigned"),
    *("Positive experience & gratitude", "Negative experience & dissatisfaction"),
}
"""The survey's labels for answers that have none."""


@dataclass
class Data:
    folder: Path
    work: Path
    backend: str

    def results(self, name: str) -> Records:
        file, column = FILES[name]
        return self.analysed(name, self.folder / file, column)

    def analysed(self, name: str, file: Path, column: str, model: str = "triplets") -> Records:
        if not (results := self.work / f"{name}.jsonl").exists():
            options = absa.ModelOptions(model, backend=self.backend)
            absa.analyze_file(file, results, model=options, table=absa.TableOptions(column))
        return absa.read_results(results)

    def of_texts(self, name: str, texts: list[str]) -> Records:
        pd.DataFrame({"text": texts}).to_json(file := self.work / f"{name}.json", orient="records")
        return self.analysed(name, file, "text")

    def mini_bar(self, app: str, kind: str) -> Records:
        """Reviews in English and French, each with people's group as `ground_truth`."""
        file = self.folder / f"mini-bar/clusters/{app}.{kind}.csv"
        return self.analysed(f"{app}.{kind}", file, "data", "auto")

    def oposum(self) -> Iterator[tuple[str, list[str], Records, list[set[str]]]]:
        """For each product: its topics' names, its clauses analysed, and each one's topics."""
        for file in sorted(self.folder.glob("oposum/*-tst.asp")):
            header, *lines = file.read_text("utf-8").splitlines()
            names = header.replace("_", " ").split("|")
            rows = [line.split("\t") for line in lines if "\t" in line]
            gold = [{names[int(x)] for x in numbers.split()} - {"None"} for _, numbers in rows]
            records = self.of_texts(file.stem, [text for text, _ in rows])
            yield file.stem, [name for name in names if name != "None"], records, gold

    def patients(self) -> tuple[list[str], Records, list[set[str]]]:
        """The same for the survey, with its ten commonest subjects."""
        labels = pd.read_csv(self.folder / FILES["patients"][0]).iloc[:, 8:].notna()
        names = labels.drop(columns=list(NO_SUBJECTS)).sum().nlargest(10).index
        gold = [set(names[row]) for row in labels[names].to_numpy()]
        return list(names), self.results("patients"), gold
