"""The habits of other models on the Hub."""

import json

import pandas as pd
import pytest
import torch
from huggingface_hub import ModelCard
from tiny import RECORDS, TEXTS, WITHOUT_PACKAGE, new_pipeline, python, triplets
from transformers import Trainer, TrainingArguments

import spectral_absa as absa

FOUND = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
ELSEWHERE = """
import json, sys
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

classifier, finder, text, classifier_tag, finder_tag = sys.argv[1:]
model = AutoModelForSequenceClassification.from_pretrained(classifier, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(classifier, trust_remote_code=True)
pair = tokenizer(text, "waiter", return_tensors="pt")
output = model(**pair, output_hidden_states=True, output_attentions=True)
own = pipeline(model=classifier, trust_remote_code=True)
stock = pipeline("text-classification", model=classifier, trust_remote_code=True)
# What the Hub offers under "Use this model":
classify = pipeline(classifier_tag, model=classifier, trust_remote_code=True)
find = pipeline(finder_tag, model=finder, trust_remote_code=True)

print(json.dumps({
    "logits": output.logits.softmax(-1)[0].tolist(),
    "layers": [len(output.hidden_states), len(output.attentions)],
    "stock": stock({"text": text, "text_pair": "waiter"}),
    "called": stock(text, text_pair="waiter"),
    "own": own(text, aspects=["waiter"], truncation=True),
    "classified": classify({"text": text, "aspects": ["waiter"]}),
    "found": find(text, aspects=["waiter"]),
}))
"""


def test_the_usual_calls_without_this_package(trained, tmp_path):
    model, tokenizer = absa.load_model(trained("aspects"))
    model.config.score_temperature = 7
    for part in model, tokenizer:
        part.save_pretrained(tmp_path / "classifier")
    text = f"{TEXTS[4]} {TEXTS[0].upper()}"
    folders = tmp_path / "classifier", absa.export(trained("triplets"), tmp_path / "finder")
    done = python(
        "-c",
        WITHOUT_PACKAGE + ELSEWHERE,
        *folders,
        text,
        *(
            ModelCard.load(trained(x) / "README.md").data.pipeline_tag
            for x in ("aspects", "triplets")
        ),
        env={"HF_MODULES_CACHE": tmp_path / "code"},
    )
    found, [ours] = json.loads(done.stdout), absa.load(folders[0])(text, aspects=["waiter"])
    assert found["logits"] == pytest.approx(list(ours["scores"].values()), abs=1e-5)
    best = {"label": ours["sentiment"], "score": pytest.approx(ours["score"], abs=1e-5)}
    assert (found["stock"], found["called"], found["layers"]) == (best, [best], [2, 1])
    assert found["own"][0]["score"] == found["classified"][0]["score"] == best["score"]
    assert triplets(found["found"]) == [("WAITER", "RUDE", "negative")]
    modes = {path.stat().st_mode for path in folders[1].iterdir() if path.is_file()}
    assert len(modes) == 1


def test_the_stock_trainer_learns_from_pairs_and_drops_the_calibration(trained, tmp_path):
    model, tokenizer = absa.load_model(trained("aspects"))
    model.config.score_temperature = 2
    flipped = [(TEXTS[0], "pizza", 0), (TEXTS[2], "battery life", 2)]
    rows = [tokenizer(text, aspect) | {"label": label} for text, aspect, label in flipped]
    arguments = TrainingArguments(tmp_path, max_steps=30, learning_rate=1e-2, save_strategy="no")
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    assert trainer.predict(rows).predictions.argmax(-1).tolist() == [0, 2]
    assert model.config.score_temperature == 1
    with pytest.raises(ValueError, match=r"'price' is not in the text.*topics"):
        model(**tokenizer(TEXTS[0], "price", return_tensors="pt"))


def test_aspects_in_the_call_and_their_plurals(trained):
    extract, classify = absa.load(trained("triplets")), absa.load(trained("aspects"))
    assert triplets(extract(TEXTS[0], aspects=["waiter", "tea"])) == [
        ("waiter", "rude", "negative")
    ]
    found = extract(TEXTS[1], aspects=["onion ring"], num_workers=2, truncation=True)
    assert triplets(found) == [("onion rings", x, "negative") for x in ("Cold", "greasy")]
    found = classify("Knives, batteries, boxes.", aspects=["knife", "battery", "box"])
    assert [aspect for aspect, *_ in triplets(found)] == ["Knives", "batteries", "boxes"]


def test_pandas(trained):
    extract = absa.load(trained("triplets"))
    frame = pd.DataFrame({"text": [TEXTS[2], None], "id": [5, 6]}, index=[9, 3])
    rows = list(extract.records(frame))
    frame["mentions"] = extract(frame.text)
    assert list(map(triplets, frame.mentions)) == [[("battery life", "average", "neutral")], []]
    assert [(row["id"], row["mentions"]) for row in rows] == list(
        zip(frame.id, frame.mentions, strict=True)
    )


def test_a_dtype_and_a_device_map(trained):
    extract = absa.load(trained("triplets"), dtype=torch.bfloat16, device_map="cpu")
    assert extract.model.dtype == torch.bfloat16
    assert triplets(extract(TEXTS[0])) == FOUND


def test_the_table_gives_its_encoders_states_and_attentions(roberta):
    pipeline = new_pipeline("triplets", roberta)
    batch = absa.AbsaCollator(pipeline.tokenizer)(
        [pipeline.analyzer.processor.table_inputs(TEXTS[0])[0][0]]
    )
    output = pipeline.model(**batch, output_hidden_states=True, output_attentions=True)
    assert len(output.hidden_states) == 2
    torch.testing.assert_close(output.attentions[0].sum(-1).mean(), torch.tensor(1.0))


def test_replicas_of_data_parallel_give_outputs_that_can_be_joined(trained):
    extract = absa.load(trained("triplets"))
    batch = absa.AbsaCollator(extract.tokenizer)(
        [extract.analyzer.processor.table_inputs(x)[0][0] for x in TEXTS[::4]]
    )
    replica = extract.model._replicate_for_data_parallel()
    halves = [replica(**{key: x[i : i + 1] for key, x in batch.items()}).triplets for i in (0, 1)]
    assert (torch.cat(halves)[..., 4] >= 0).sum(1).tolist() == [2, 0]


def test_running_out_of_memory_halves_the_batches(trained, monkeypatch):
    extract = absa.load(trained("triplets"))
    texts = [f"{TEXTS[0]} {TEXTS[2][:-1]} {number}." for number in range(100, 164)]
    expected, forward, failures = extract(texts), extract.model.compute_logits, []

    def cramped(**batch):
        if len(batch["input_ids"]) > 20:
            failures.append(len(batch["input_ids"]))
            raise torch.OutOfMemoryError
        return forward(**batch)

    monkeypatch.setattr(extract.model, "compute_logits", cramped)
    assert list(map(triplets, extract(texts))) == list(map(triplets, expected))
    assert triplets(expected[0])[:2] == FOUND
    assert failures
    failures.clear()
    extract(texts)
    assert not failures


def test_reading_ahead_keeps_the_order_and_the_errors(trained):
    extract, texts = absa.load(trained("triplets")), [f"{x} {i}" for i in range(60) for x in TEXTS]
    expected = list(map(triplets, extract(texts)))
    assert len(set(map(tuple, expected))) > 1
    extract.analyzer.runtime.is_concurrent = True
    assert list(map(triplets, extract(texts))) == expected
    with pytest.raises(ValueError, match="must be a string"):
        extract([*texts, 7])


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_the_encoder_in_bfloat16(task, trained):
    exact, half = (absa.load(trained(task), backend=name) for name in ("torch", "torch-bf16"))
    assert half.model.base_model.dtype == torch.bfloat16
    assert [*map(triplets, half(RECORDS))] == [*map(triplets, exact(RECORDS))]
    assert all(half(RECORDS[:4]))
