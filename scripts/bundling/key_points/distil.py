"""Distil the English statement encoder into the multilingual one (Reimers and Gurevych, 2020).

    python scripts/bundling/key_points/distil.py DATA ENGLISH.safetensors OUT.safetensors

A text, in English or translated, must get the vector that the teacher gives the English. The
translations are M-ABSA's, and those of made-up statements in translations.tsv, which a language
model wrote. That file gives each original by its digest.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
import typer
from businesses import HERE, Business, key, reported_sentences
from faker import Faker
from public_clauses import digest
from torch.nn import functional as F
from transformers import get_linear_schedule_with_warmup, set_seed
from tune import BRANDS, FAKE, training_data

from spectral_absa.topics.network import StatementNetwork

BASE = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
BATCH = 48
FROZEN_LAYERS = 4
RANK = 64

Pair = tuple[str, str]
"""An English text, and the one that the student reads."""


def made_up_pairs(businesses: list[Business]) -> list[Pair]:
    texts = [x for own in businesses for x in (*own.aliases, *(e.text for e in own.examples))]
    originals = {digest(text): text for text in texts}
    rows = (x.split("\t") for x in (HERE / "translations.tsv").read_text("utf-8").splitlines())
    return [(originals[name], text) for name, text in rows if name in originals]


def m_absa_pairs(data: Path) -> Iterator[Pair]:
    """Its languages hold the same sentences, line by line."""

    def lines(folder: Path) -> list[str]:
        rows = (folder / "train.txt").read_text("utf-8").removesuffix("\n").split("\n")
        return [row.partition("####")[0] for row in rows]

    reported = reported_sentences(data)
    for domain in sorted(data.glob("m-absa/*")):
        english = lines(domain / "en")
        for language in sorted(set(domain.iterdir()) - {domain / "en"}):
            if len(translated := lines(language)) == len(english):
                pairs = zip(english, translated, strict=True)
                yield from (x for x in pairs if len(x[0]) < 100 and key(x[0]) not in reported)


def with_names(pair: Pair) -> list[str]:
    name, brand = FAKE.first_name(), random.choice(BRANDS.split())
    return [text.replace("{name}", name).replace("{brand}", brand) for text in pair]


def distil(teacher: StatementNetwork, pairs: list[Pair], rate: float) -> StatementNetwork:
    originals, texts = zip(*map(with_names, pairs), strict=True)
    student = StatementNetwork(*BASE).eval()
    student.subject, student.traits = teacher.subject, teacher.traits
    student.encoder.embeddings.requires_grad_(False)
    student.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    with torch.no_grad():  # the adapter starts as a ridge regression
        wanted, first = teacher(originals), F.pad(student(texts[:5000]), (0, 1), value=1)
        gram = first.T @ first + 10 * torch.eye(first.shape[1])
        solution = torch.linalg.solve(gram, first.T @ wanted[: len(first)]).T
        student.adapter.weight.copy_(solution[:, :-1])
        student.adapter.bias.copy_(solution[:, -1])

    groups = [
        {"params": student.encoder.encoder.layer[FROZEN_LAYERS:].parameters(), "lr": rate},
        {"params": student.adapter.parameters(), "lr": 3e-4},
    ]
    optimizer, steps = torch.optim.AdamW(groups, weight_decay=0, fused=True), len(pairs) // BATCH
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    for step in range(steps):
        rows = slice(step * BATCH, (step + 1) * BATCH)
        vectors, targets = student(texts[rows]), wanted[rows]
        ours, theirs = F.normalize(vectors), F.normalize(targets)
        # A plain regression shrinks all vectors towards the mean, so that unlike texts seem alike.
        loss = (1 - (ours * theirs).sum(1)).mean() + 10 * F.mse_loss(
            ours @ ours.T, theirs @ theirs.T
        )
        loss += 0.1 * F.kl_div(
            (16 * ours @ theirs.T).log_softmax(1),
            (16 * theirs @ theirs.T).softmax(1),
            reduction="batchmean",
        )
        loss += 0.02 * F.smooth_l1_loss(teacher.traits(vectors), teacher.traits(targets))
        loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 25 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    return student


def main(data: Path, english: Path, output: Path, rate: float = 1.5e-4, seed: int = 0) -> None:
    businesses = training_data(data)
    set_seed(seed)
    Faker.seed(seed)
    labelled = [x.text for own in businesses for x in own.examples if x.point is not None]
    names = [name for own in businesses for names in own.aliases.values() for name in names]
    pairs = [(text, text) for text in (*labelled, *names)]
    pairs += 3 * made_up_pairs(businesses) + random.sample(list(m_absa_pairs(data)), 8000)
    teacher = StatementNetwork.unpack(english).requires_grad_(False)
    distil(teacher, random.sample(pairs, len(pairs)), rate).pack(output, RANK)


if __name__ == "__main__":
    typer.run(main)
