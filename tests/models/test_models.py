import json

import pytest
import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors.torch import load_file
from tiny import FAMILIES, RECORDS, VARIANTS, new_pipeline
from torch.testing import assert_close

import spectral_absa
from spectral_absa import (
    AbsaCollator,
    PairTableTripletModel,
    RobertaForSpectralAspectClassification,
    SpectralAspectClassifier,
    encode_dataset,
)

CASES = [(task, family, {}) for task in ("aspects", "triplets") for family in FAMILIES]
CASES += [(task, "roberta", settings) for task, settings in VARIANTS]


def rows_and_collator(pipeline):
    rows = encode_dataset(RECORDS, pipeline.tokenizer, pipeline.model.config).to_list()
    assert rows
    return rows, AbsaCollator(pipeline.tokenizer)


def logits(model, batch, row):
    output = model(**batch)
    if "logits" in output:
        return [output.logits[row, : (batch["labels"][row] >= 0).sum()]]
    n = (batch["word_spans"][row, :, 1] > 0).sum()
    return [output.tag_logits[row, :n], output.pair_logits[row, :n, :n]]


@pytest.mark.parametrize(("task", "family", "settings"), CASES, ids=str)
def test_scores_are_the_same_alone_in_a_batch_and_reloaded(
    task, family, settings, encoders, tmp_path
):
    pipeline = new_pipeline(task, encoders(family), **settings)
    rows, collate = rows_and_collator(pipeline)
    pipeline.model.save_pretrained(tmp_path)
    reloaded = type(pipeline.model).from_pretrained(tmp_path)

    for index, row in enumerate(rows):
        alone = logits(pipeline.model, collate([row]), 0)
        assert all(part.numel() for part in alone)
        assert_close(logits(reloaded, collate(rows), index), alone, atol=1e-4, rtol=0)
    stored = (tmp_path / "config.json").read_text()
    assert json.loads(stored).items() >= settings.items()
    assert encoders(family) not in stored


@pytest.mark.parametrize(("task", "family", "settings"), CASES, ids=str)
def test_every_head_weight_learns_in_mixed_precision(task, family, settings, encoders):
    pipeline = new_pipeline(task, encoders(family), **settings)
    rows, collate = rows_and_collator(pipeline)
    with torch.inference_mode():  # must leave nothing behind that breaks training
        pipeline.model(**collate(rows))
    with torch.autocast("cpu", torch.bfloat16):
        loss = pipeline.model.train()(**collate(rows)).loss
    loss.backward()
    for name, weight in pipeline.model.head.named_parameters():
        assert weight.grad.isfinite().all(), name
        assert weight.grad.any(), name


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_half_precision_is_close(task, dtype, roberta):
    pipeline = new_pipeline(task, roberta)
    rows, collate = rows_and_collator(pipeline)
    full = pipeline.model(**collate(rows)).loss
    assert_close(pipeline.model.to(dtype)(**collate(rows)).loss, full, rtol=0.05, atol=0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", [SpectralAspectClassifier, PairTableTripletModel])
def test_a_new_model_holds_its_encoders_weights(kind, family, encoders):
    model = kind.from_encoder(encoders(family))
    stored = load_file(f"{encoders(family)}/model.safetensors")
    for name, weight in model.base_model.state_dict().items():
        assert torch.equal(weight, stored[name])
    assert all(weight.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("metric", ["kernel", "cosine"])
def test_from_pretrained_starts_a_sound_head_on_bare_roberta(metric, roberta):
    model = RobertaForSpectralAspectClassification.from_pretrained(
        roberta, graph_metric=metric, frequency_filter="auto"
    )
    stored = load_file(f"{roberta}/model.safetensors")
    assert all(torch.equal(w, stored[name]) for name, w in model.roberta.state_dict().items())
    assert model.config.labels == ["negative", "neutral", "positive"]
    assert model.head.frequencies.temperature == 1
    for name, weight in model.head.named_parameters():
        assert weight.abs().max() < 6, name
        assert weight.any() or name.endswith(("bias", "log_width")), name


@pytest.mark.parametrize(
    "kind",
    [RobertaForSpectralAspectClassification, SpectralAspectClassifier, PairTableTripletModel],
)
def test_an_encoder_is_never_left_random(kind, encoders):
    with pytest.raises(ValueError, match="from_encoder"):
        kind.from_pretrained(encoders("distilbert"), **small_encoder(kind))


def small_encoder(kind):
    sizes = FAMILIES["roberta"] | {"vocab_size": 9}
    if kind is RobertaForSpectralAspectClassification:
        return {"config": kind.config_class(**sizes), "ignore_mismatched_sizes": True}
    config = kind.config_class(encoder_config={"model_type": "roberta", **sizes})
    return {"config": config, "ignore_mismatched_sizes": True}


def test_xlnet_reads_its_last_token_whichever_side_is_padded(encoders):
    model = new_pipeline("aspects", encoders("xlnet")).model
    states = torch.arange(8.0).view(2, 4, 1)
    mask = torch.tensor([[1, 1, 1, 0], [0, 1, 1, 1]]).bool()
    assert model._class_token(states, mask).flatten().tolist() == [2, 7]


@pytest.mark.parametrize("task", ["aspects", "triplets"])
def test_a_frozen_encoder_stays_frozen_after_loading(task, roberta, tmp_path):
    model = new_pipeline(task, roberta, freeze_encoder=True).model
    model.save_pretrained(tmp_path)
    for each in model, type(model).from_pretrained(tmp_path):
        learning = {name.split(".")[0] for name, w in each.named_parameters() if w.requires_grad}
        assert learning == {"head"}


def test_bad_settings_are_refused_on_every_route(roberta):
    with pytest.raises(ValueError, match="nearest is 'num_directions'"):
        PairTableTripletModel.from_encoder(roberta, num_direction=2)
    with pytest.raises(StrictDataclassError, match="band must be one of"):
        RobertaForSpectralAspectClassification.from_pretrained(roberta, band=[40, 60])


def test_a_newer_format_is_refused_by_name(trained, tmp_path):
    spectral_absa.export(trained("aspects"), tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"format_version": 99, "graph_metric": "new"})
    )
    with pytest.raises(spectral_absa.ModelError, match="format version 99"):
        spectral_absa.load(tmp_path)


@pytest.mark.parametrize("weight", [0, 3])
def test_aesc_learns_the_aspects_diagonal_blocks_or_else_all_cells(roberta, weight):
    pipeline = new_pipeline("aesc", roberta, aesc_square_weight=weight)
    rows, collate = rows_and_collator(pipeline)
    output = pipeline.model(**collate(rows[1:2]))  # "Cold , greasy onion rings ."
    tags, cells = output.tag_logits[0].log_softmax(-1), output.pair_logits[0].log_softmax(-1)
    block = cells[3:5, 3:5, 1].sum()
    others = cells[..., 0].sum() - cells[3:5, 3:5, 0].sum()
    pairs = weight * block if weight else 0.5 * (block + others)
    assert_close(output.loss, -(tags[range(6), [3, 0, 3, 1, 2, 0]].sum() + pairs) / 6)
