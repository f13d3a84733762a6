"""Tune the English statement encoder.

    python scripts/bundling/key_points/tune.py DATA OUT.safetensors

DATA is the folder that SPECTRAL_ABSA_DATA names, with app-reviews, amazon-stars, mini-bar, oposum,
patient-survey and skytrax in it. The last four are only read so that their sentences can be left
out. A batch comes from one business, so that its negatives are hard.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
import typer
from businesses import DEV, OVERALL, Business, Example, key, read_businesses, reported_sentences
from faker import Faker
from torch import Tensor
from torch.nn import functional as F
from transformers import get_linear_schedule_with_warmup, set_seed

from spectral_absa.topics.network import StatementNetwork

BASE = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
BATCH = 64
CATEGORY_BATCHES = 6
"""From each benchmark with categories, in an epoch."""
SCALE = 16
SAME_POINT, SAME_TOPIC = 0.6, 0.45
"""The cosines that the loss keeps between pairs that belong together and pairs that don't."""
RANK = 96
OVERALL_NAMES = [OVERALL, "General", "Overall experience", "General feedback", "Other"]
BRANDS = (
    "Tesco Ikea Vodafone Hertz Uber Bosch Amazon Hilton Sony Toyota Aviva Lidl Dyson Google Zara "
    "Comcast Starbucks Nike Adobe Lenovo Marriott Walmart Philips Airbnb DHL Nokia Allianz Ford"
)
STAFF = re.compile(r"\b(the|our) (waiter|waitress|server|staff|manager|seller|owner)\b", re.I)
FAKE = Faker(["en_GB", "en_US", "en_IN", "de_DE", "es_ES", "fr_FR"])


def threshold_loss(cosines: Tensor, same: Tensor, different: Tensor, threshold: float) -> Tensor:
    """InfoNCE with a threshold as one more candidate, which the `same` beat and the rest don't."""
    logits = SCALE * (cosines - threshold)
    rivals = F.pad(logits.masked_fill(~different, -1e4), (0, 1)).logsumexp(1)
    pulls = (F.softplus(rivals[:, None] - logits) * same).sum(1) / same.sum(1).clamp(min=1)
    return pulls.mean() + 0.5 * rivals.mean()


def batches(business: Business) -> Iterator[list[Example]]:
    """A topic's key points stay together, whole. Examples of no key point are spread evenly."""
    if business.examples[0].point is None:
        yield from (_balanced(business.examples) for _ in range(CATEGORY_BATCHES))
        return
    points, loose = defaultdict(list), []
    for example in random.sample(business.examples, len(business.examples)):
        (points[example.topics, example.point] if example.point else loose).append(example)
    places = {topics: random.random() for topics, _ in points}
    order = sorted(points, key=lambda point: places[point[0]] + random.gauss(0, 0.05))
    groups = [points[point][:8] for point in order]
    loose = loose[: sum(map(len, groups)) * 2 // 3]
    count = max(1, round((sum(map(len, groups)) + len(loose)) / BATCH))
    for number in range(count):
        own = groups[number * len(groups) // count : (number + 1) * len(groups) // count]
        yield [example for group in own for example in group] + loose[number::count]


def _balanced(examples: list[Example]) -> list[Example]:
    sizes: dict[tuple[str, ...], int] = defaultdict(int)
    for example in examples:
        sizes[example.topics] += 1
    return random.choices(examples, [sizes[x.topics] ** -0.6 for x in examples], k=BATCH * 3 // 4)


def with_names(example: Example, business: Business) -> tuple[str, float | None]:
    """Its text with names filled in, and whether it has any, if that is known."""
    text = STAFF.sub("{name}", example.text) if random.random() < 0.3 else example.text
    brand = random.choice([*BRANDS.split(), *(FAKE.last_name() for _ in range(10))])
    if not business.is_made_up:
        text = re.sub(business.name, "{brand}", text, flags=re.I)
    filled = text.replace("{name}", FAKE.first_name()).replace("{brand}", brand)
    is_plain = business.is_made_up or example.is_title or text[1:].replace("I", "").islower()
    return filled, 1.0 if filled != text else 0.0 if is_plain else None


def with_noise(batch: list[Example]) -> list[Example]:
    """Some statements get a vague remark beside them, which mustn't change what they say."""
    remarks = [x.text for x in batch if x.is_vague and len(x.text.split()) < 10]

    def noisy(example: Example) -> Example:
        if not remarks or not example.point or example.is_title or random.random() > 0.12:
            return example
        parts = random.sample([example.text, random.choice(remarks)], 2)
        return replace(example, text=random.choice([", ", " and ", " "]).join(parts))

    return list(map(noisy, batch))


def fragment(text: str) -> str:
    """Words cut from a text, as no title should be."""
    words = text.split()
    if random.random() < 0.3:
        return f"{text} {random.choice(['the', 'with', 'a', 'so', 'to', 'in', 'that'])}"
    cut = random.randint(1, max(1, len(words) - 1))
    return " ".join(random.choice([words[:cut], words[cut:] or words]))


def loss_of(network: StatementNetwork, business: Business, batch: list[Example]) -> Tensor:
    texts, named = zip(*(with_names(example, business) for example in batch), strict=True)
    present = sorted({topic for example in batch for topic in example.topics})
    absent = sorted(business.aliases.keys() - set(present))
    topics = present + random.sample(absent, min(4, len(absent)))
    names = [random.choice(OVERALL_NAMES if x == OVERALL else business.aliases[x]) for x in topics]
    fragments = [fragment(x.text) for x in batch if x.is_title][:4]
    wholes = [business.name.replace("-", " "), random.choice(BRANDS.split()), FAKE.first_name()]
    wholes[0] = wholes[0].split()[-1] if business.is_made_up else "product"
    vectors = network([*texts, *names, *fragments, *wholes])
    points = F.normalize(vectors[: len(batch)])
    subjects, labels = F.normalize(network.subject(vectors))[: len(batch) + len(names)].split(
        [len(batch), len(names)]
    )

    def pairs(holds) -> Tensor:
        return torch.tensor([[a is not b and bool(holds(a, b)) for b in batch] for a in batch])

    same_point = pairs(lambda a, b: a.point and a.point == b.point)
    other_topic = pairs(lambda a, b: set(a.topics).isdisjoint(b.topics))
    other_point = pairs(lambda a, b: a.point is not None and not (a.is_vague and b.is_vague))
    same_topic = pairs(lambda a, b: a.topics == b.topics and a.topics != (OVERALL,))
    has_name = torch.tensor([[topic in x.topics for topic in topics] for x in batch])
    loss = threshold_loss(
        points @ points.T, same_point, (other_point & ~same_point) | other_topic, SAME_POINT
    )
    loss = loss + threshold_loss(subjects @ labels.T, has_name, ~has_name, SAME_TOPIC)
    loss = loss + 0.3 * threshold_loss(subjects @ subjects.T, same_topic, other_topic, SAME_TOPIC)

    traits = [
        *(
            [x.is_vague, name, x.is_title and not name]
            for x, name in zip(batch, named, strict=True)
        ),
        *([topic == OVERALL, 0, 0] for topic in topics),
        *([None, None, 0] for _ in fragments),
        *([1, number > 0, 0] for number in range(len(wholes))),
    ]
    known = torch.tensor([[x is not None for x in row] for row in traits])
    wanted = torch.tensor([[float(x or 0) for x in row] for row in traits])
    errors = F.binary_cross_entropy_with_logits(network.traits(vectors), wanted, reduction="none")
    return loss + (errors * known).mean(0) @ torch.tensor([3.0, 3.0, 1.5])


def training_data(data: Path) -> list[Business]:
    reported = reported_sentences(data)
    return [
        replace(business, examples=[x for x in business.examples if key(x.text) not in reported])
        for business in read_businesses(data)
        if business.name not in DEV
    ]


def tune(businesses: list[Business], epochs: int, rate: float) -> StatementNetwork:
    network = StatementNetwork(*BASE).eval()  # without dropout
    network.encoder.embeddings.requires_grad_(False)
    network.adapter.requires_grad_(False)
    groups = [
        {"params": network.encoder.encoder.parameters(), "lr": rate},
        {"params": network.subject.parameters(), "lr": 5e-4},
        {"params": network.traits.parameters(), "lr": 1e-2},
    ]
    steps = []
    for _ in range(epochs):
        epoch = [(business, batch) for business in businesses for batch in batches(business)]
        steps += random.sample(epoch, len(epoch))
    optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 15, len(steps))
    for number, (business, batch) in enumerate(steps):
        (loss := loss_of(network, business, with_noise(batch))).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if number % 25 == 0:
            print(f"step {number} of {len(steps)}: loss {loss.item():.2f}", flush=True)
    return network


def main(data: Path, output: Path, epochs: int = 3, rate: float = 1.5e-4, seed: int = 0) -> None:
    businesses = training_data(data)
    set_seed(seed)
    Faker.seed(seed)
    tune(businesses, epochs, rate).pack(output, RANK)


if __name__ == "__main__":
    typer.run(main)
