import re

import pytest
import torch
import transformers
from tiny import FAMILIES, RECORDS, save_encoder

import spectral_absa as absa
from spectral_absa.hub import bundled

STEPS = {"max_steps": 2, "warmup_steps": 0, "learning_rate": 1e-2, "save_strategy": "no"}


def deep_encoder(family, folder):
    attention = ["full_attention", "sliding_attention", "full_attention"]
    kinds = {"layer_types": attention} if family == "modernbert" else {}
    return save_encoder(family, folder, num_hidden_layers=3, **kinds)


@pytest.mark.parametrize(
    ("family", "more"),
    [*((family, {}) for family in FAMILIES if family != "albert"), ("bert", {"lora_rank": 2})],
)
def test_only_the_layers_above_the_frozen_ones_learn(family, more, tmp_path):
    encoder = deep_encoder(family, tmp_path / "encoder")
    settings = STEPS | more | {"freeze_layers": 2, "freeze_embeddings": False}
    absa.train("aspects", RECORDS, tmp_path / "m", encoder=encoder, settings=settings)
    before = transformers.AutoModel.from_pretrained(encoder).state_dict()
    after = absa.load(tmp_path / "m").model.base_model.state_dict()
    changed = [name for name in after if not torch.equal(after[name], before[name])]
    assert {layer for name in changed for layer in re.findall(r"\d+", name)[:1]} == {"2"}
    assert not [name for name in changed if "emb" in name]


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "albert"])
def test_the_kept_layers_are_the_lowest_also_in_a_bundle(family, tmp_path):
    encoder = deep_encoder(family, tmp_path / "encoder")
    settings = STEPS | {"keep_layers": 2, "freeze_layers": 2}
    absa.train("aspects", RECORDS, tmp_path / "m", encoder=encoder, settings=settings)
    bundled.pack(tmp_path / "m", tmp_path / "b.safetensors", str(encoder), "main", rank=8)
    bundled.unpack(tmp_path / "b.safetensors", tmp_path / "unpacked")
    before = transformers.AutoModel.from_pretrained(encoder).state_dict()
    for name in "m", "unpacked":
        after = absa.load(tmp_path / name).model.base_model.state_dict()
        assert {layer for key in after for layer in re.findall(r"\d+", key)[:1]} == {"0", "1"}
        layers = [key for key in after if ".layer" in f".{key}"]
        assert {torch.equal(after[key], before[key]) for key in layers} == {True}


@pytest.mark.parametrize("setting", ["freeze_layers", "keep_layers"])
@pytest.mark.parametrize(
    ("family", "count", "message"),
    [("bert", 4, "encoder's 3, not 4"), ("bert", -1, "from 0"), ("albert", 1, "share weights")],
)
def test_layers_that_cannot_be_parted_are_refused(setting, family, count, message, tmp_path):
    encoder, settings = deep_encoder(family, tmp_path / "encoder"), {setting: count}
    with pytest.raises(ValueError, match=f"{setting} .*{message}"):
        absa.train("aspects", RECORDS, tmp_path / "m", encoder=encoder, settings=settings)
