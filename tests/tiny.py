"""Tiny random encoders and a few made-up records, shared by the tests."""

import json
import os
import subprocess
import sys

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from tokenizers.processors import TemplateProcessing

from spectral_absa import PairTableTripletModel, RobertaForSpectralAspectClassification


def record(text, *mentions):
    keys = ("aspect", "opinion", "sentiment")
    return {"text": text, "mentions": [dict(zip(keys, m, strict=True)) for m in mentions]}


RECORDS = [
    record(
        "The pizza was great but the waiter was rude.",
        ("pizza", "great", "positive"),
        ("waiter", "rude", "negative"),
    ),
    record(
        "Cold, greasy onion rings.",
        ("onion rings", "Cold", "negative"),
        ("onion rings", "greasy", "negative"),
    ),
    record("The battery life is just average.", ("battery life", "average", "neutral")),
    record(
        "We loved the soup and the bread. The room wasn't clean.",
        ("soup", "loved", "positive"),
        ("bread", "loved", "positive"),
        ("room", "wasn't clean", "negative"),
    ),
    record("We went on a Tuesday."),
]
TEXTS = [row["text"] for row in RECORDS]
SMALL_TABLE = {"sequence_size": 16, "table_size": 16, "num_heads": 2, "num_layers": 2}
SMALL_TABLE |= {"char_size": 4, "word_embedding_size": 4, "num_word_buckets": 64}
VARIANTS = [
    *[("aspects", {"graph_metric": metric}) for metric in ("kernel", "cosine")],
    *[("aspects", {"frequency_filter": kind}) for kind in ("none", "auto")],
    *[("aspects", {"num_graph_layers": depth}) for depth in (0, 2)],
    ("aspects", {"graph_residual": False}),
    ("aspects", {"band": [1, 3], "spectrum_length": 10}),
    *[("triplets", {"num_directions": count}) for count in (1, 2)],
    ("triplets", {"use_char_lstm": False, "use_word_embeddings": False}),
    ("triplets", {"use_pair_encoder": False, "use_pair_gaps": True, "mark_shared_tokens": True}),
    ("triplets", {"sequence_attention": "plain", "use_pair_product": False}),
    ("triplets", {"use_both_triangles": False, "num_layers": 1}),
    ("aesc", {}),
]

_SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
_SIZES |= {"intermediate_size": 32, "max_position_embeddings": 200}
FAMILIES = {
    "roberta": _SIZES,
    "xlm-roberta": _SIZES,
    "bert": _SIZES,
    "albert": {**_SIZES, "embedding_size": 8},
    "modernbert": {**_SIZES, "num_hidden_layers": 2, "cls_token_id": 0, "sep_token_id": 2},
    "distilbert": {"dim": 32, "n_layers": 1, "n_heads": 2, "hidden_dim": 32},
    "xlnet": {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 32},
}


def make_tokenizer(family):
    """Byte pairs, word pieces or sentence pieces, as the family's real tokenizer has."""
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    if family in ("roberta", "modernbert"):
        core = Tokenizer(models.BPE())
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        core.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    else:
        core, alphabet = Tokenizer(models.BPE(unk_token="<unk>")), []
        core.normalizer = normalizers.BertNormalizer()
        bert = family in ("bert", "distilbert")
        core.pre_tokenizer = (
            pre_tokenizers.BertPreTokenizer() if bert else pre_tokenizers.Metaspace()
        )
    trainer = trainers.BpeTrainer(
        vocab_size=len(alphabet) + 90,
        special_tokens=specials,
        initial_alphabet=alphabet,
        show_progress=False,
    )
    core.train_from_iterator(TEXTS, trainer)
    core.post_processor = TemplateProcessing(
        "$A </s> <s>" if family == "xlnet" else "<s> $A </s>",
        pair="$A </s> $B </s> <s>" if family == "xlnet" else "<s> $A </s> </s> $B </s>",
        special_tokens=[("<s>", 0), ("</s>", 2)],
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        **dict(zip(["cls_token", "pad_token", "sep_token", "unk_token"], specials, strict=True)),
        padding_side="left" if family == "xlnet" else "right",
    )


def save_encoder(family, folder, **settings):
    tokenizer = make_tokenizer(family)
    ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), **ids, **FAMILIES[family]
    )
    config.update(settings)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def by_heart(task):
    """The settings with which a tiny model learns RECORDS by heart."""
    settings = {"max_steps": 120, "learning_rate": 3e-3, "head_learning_rate": 1e-2}
    settings |= {"freeze_embeddings": False}
    if task != "aspects":
        settings |= SMALL_TABLE | {"num_layers": 1, "sequence_size": 32, "head_dropout": 0}
    return settings


def new_pipeline(task, encoder, **settings):
    """With a head whose weights are large enough for every part to sway the scores."""
    torch.manual_seed(0)
    if task == "aspects":
        model = RobertaForSpectralAspectClassification.from_encoder(encoder, **settings)
        for weight in model.head.parameters():
            torch.nn.init.normal_(weight, std=0.15)
    else:
        model = PairTableTripletModel.from_encoder(encoder, task=task, **SMALL_TABLE | settings)
    return model.as_pipeline(transformers.AutoTokenizer.from_pretrained(encoder))


def triplets(mentions):
    return [
        (m["aspect"] and m["aspect"]["text"], m["opinion"] and m["opinion"]["text"], m["sentiment"])
        for m in mentions
    ]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(row) + "\n" for row in records))
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def python(*arguments, env=None, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        timeout=500,
        **options,
    )
    assert not check or done.returncode == 0, done.stderr[-3000:]
    return done


WITHOUT_PACKAGE = "import sys; sys.modules['spectral_absa'] = None\n"
