"""Other languages and scripts, from the readers to the route that a text takes."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch
from browsing import legend_of
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS, TEXTS, new_pipeline, record, triplets

import spectral_absa as absa
from spectral_absa.data.language import count_languages, language_of
from spectral_absa.data.records import parse_record
from spectral_absa.data.terms import merge_plurals, term_key
from spectral_absa.errors import ModelError
from spectral_absa.hub import locating
from spectral_absa.models.pair_table.head import _shares_token
from spectral_absa.reports.reviews import ReportOptions, Reviews
from spectral_absa.text.passages import _join_letters
from spectral_absa.text.sentences import split_sentences
from spectral_absa.text.translations import without_original
from spectral_absa.topics.statements import Statements

SPANISH = "La habitación estaba muy sucia y nadie vino a limpiarla."
GOOGLE = f"(Translated by Google) {TEXTS[0]}\n\n(Original)\n{SPANISH}"


def forms(text, rules=2):
    return ["|".join(word.form for word in words) for words in split_sentences(text, rules)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L'accueil n'est pas bon", ["L'|accueil|n'|est|pas|bon"]),
        ("at six o'clock y'all", ["at|six|o'clock|y'all"]),
        ("방이 작다. 좋다", ["방|이|작|다|.", "좋|다"]),
        ("「好。」但脏.贵", ["「|好|。|」", "但|脏|.", "贵"]),
        ("اچھا تھا۔ خراب", ["اچھا|تھا|۔", "خراب"]),
        ("هل هو نظيف؟ لا", ["هل|هو|نظيف|؟", "لا"]),
        ("कमरा गंदा था। ठीक", ["कमरा|गंदा|था|।", "ठीक"]),
        ("İÇECEK ILIK", ["içecek|ılık"]),
        ("Nur ca. 10 qm", ["Nur|ca|.|10|qm"]),
    ],
)
def test_words_and_sentence_ends(text, expected):
    assert forms(text) == expected


def test_stored_models_read_as_they_did():
    assert forms("L'accueil 방이", rules=1) == ["L'accueil|방이"]


def test_a_space_ends_only_a_long_thai_clause():
    assert [len(split_sentences(f"{'อาหาร' * n} อาหาร")) for n in (2, 12)] == [1, 2]


def test_thai_letters_of_one_token_are_one_word():
    [words] = split_sentences("อาหารดี好吃")
    joined, pieces = _join_letters(words, [(0, 1)] * 5 + [(1, 2), (2, 3), (2, 3)])
    assert [word[:3] for word in joined] == [
        (0, 5, "อาหาร"),
        (5, 7, "ดี"),
        (7, 8, "好"),
        (8, 9, "吃"),
    ]
    assert pieces == [(0, 1), (1, 2), (2, 3), (2, 3)]


def test_a_word_knows_which_neighbours_share_its_token():
    spans = torch.tensor([[[1, 2], [2, 3], [2, 3], [2, 3], [0, 0]]])
    assert _shares_token(spans)[0, :4].int().tolist() == [[0, 0], [0, 1], [1, 1], [1, 0]]


@given(st.text("อาดี้好。방İıl'éقُ۔\u200f\u0301 \n.", max_size=40))
def test_words_cover_every_letter_in_order(text):
    words = [word for sentence in split_sentences(text) for word in sentence]
    bounds = [end for word in words for end in word[:2]]
    assert bounds == sorted(bounds)
    covered = "".join(text[word.start : word.end] for word in words)
    assert [*filter(str.isalpha, covered)] == [*filter(str.isalpha, text)]


def test_turkish_capitals_are_the_same_term():
    keys = [term_key({"text": x}) for x in ("İçecek", "içecek", "IŞIK", "ışık")]
    names = merge_plurals(dict.fromkeys(keys, 1))
    assert names[keys[0]] == names[keys[1]] != names[keys[2]] == names[keys[3]]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("(Translated by Google) Good\n\n(Original)\nBueno", "Good"),
        ("Bueno\n\n(Translated by Google)\nGood", "Good"),
        ("Title\n\nBueno\n\n(Translated by Google)\nGood", "Title Good"),
        ("(Translated by Google) A\n\nB\n\n(Original)\nC\n\nD\n\nOther column", "A B Other column"),
        ("(Traduit par Google) Bon\n\n(Avis d'origine)\nGood", "Bon"),
        ("(Translated by Google) Good", "Good"),
        ("Bueno (Translated by Google)", "Bueno"),
        ("The (Original) recipe (via Google)", "The (Original) recipe (via Google)"),
    ],
)
def test_a_translation_and_its_original_count_once(text, kept):
    assert " ".join(without_original(text).split()) == kept
    assert len(without_original(text)) == len(text)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[(SPANISH, "es"), ("房间很脏", "zh"), ("好", "zh"), ("Das Zimmer war laut", "de")],
        *[("MUY MALO", "es"), ("Très bien", "fr"), ("Niet goed", "nl"), ("Non funziona", "it")],
        ("Chakula kilikuwa kibaya sana na huduma ilikuwa polepole", "sw"),
    ],
)
def test_the_language(text, code):
    assert language_of(text) == code


NOT_FOREIGN = [
    *["Great pizza", "Excelent", "vry gud aap", "terible servise", "Sooooo goooood", "N/A"],
    *["Dis app no dey work at all", "Crème brûlée was divine", "Thanks Agnieszka Kowalczyk"],
    *["François Lefèvre", "Hotel de la Paix", "Deutsche Bahn", "👍👍", "(ツ)", "ಠ_ಠ", "\ud83d"],
    *["qwrtp sdfgh jjkkll zxcvb", "SKU-88213/XL 0x80070005", "https://example.es/que/es/muy/malo"],
    *["<div><br></div>", "Lorem ipsum dolor sit amet, consectetur adipiscing elit"],
]


def test_names_codes_faces_and_careless_english_are_english():
    assert [text for text in NOT_FOREIGN if language_of(text) != "en"] == []


def test_a_text_too_short_to_tell_goes_by_the_others():
    expected = count_languages([SPANISH] * 9 + [TEXTS[0], "", "5/5"])
    assert expected == {"es": 9, "en": 1}
    short = "Horrible", "Hotel sucio", "Dirty room"
    assert [language_of(text) for text in short] == ["en"] * 3
    assert [language_of(text, expected) for text in short] == ["es", "es", "en"]


@pytest.fixture
def opened(trained, tmp_path, monkeypatch):
    """The bundled names that get opened. Tiny models stand in; a multilingual one says "-tivo"."""
    names, folders = [], {task: trained(task) for task in ("aspects", "triplets")}

    def checkpoint(name):
        names.append(name)
        task, _, tier = name.partition("-")
        folder = shutil.copytree(folders[task], tmp_path / f"{name}-model", dirs_exist_ok=True)
        config = Path(folder, "config.json")
        config.write_text(config.read_text().replace("tive", "tivo" if tier else "tive"))
        return folder

    monkeypatch.setattr(locating, "bundled_checkpoint", checkpoint)
    monkeypatch.setattr(
        locating,
        "bundled_names",
        lambda: [a + b for a in ("aspects", "triplets") for b in ("", "-multilingual")],
    )
    return names


def test_auto_opens_the_other_model_only_for_a_text_that_needs_it(opened):
    more = "Tampoco había agua caliente, así que no pensamos volver nunca más."
    extract, mixed = absa.load("auto"), f"{TEXTS[2]} {SPANISH} {more} {TEXTS[0]}"
    english = list(extract.records([TEXTS[0], GOOGLE, "", "5/5"]))
    assert [x["language"] for x in english] == ["en", "es", None, None]
    both = [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
    assert [triplets(x["mentions"]) for x in english[:3]] == [both, both, []]
    assert opened == ["triplets"]

    texts = [mixed, TEXTS[0], 7, mixed]
    found = list(extract.records(texts, keep_going=True))
    assert [x["text"] for x in found] == texts
    assert [x["mentions"][-1]["sentiment"] if x["mentions"] else None for x in found] == [
        *("negativo", "negative", None, "negativo")
    ]
    assert opened == ["triplets", "triplets-multilingual"]
    assert extract(mixed, min_score=1) == []


def test_an_english_file_needs_no_multilingual_encoder(opened, cli):
    texts = [*TEXTS, *(text for text in NOT_FOREIGN if text.isprintable())]
    pd.DataFrame({"text": texts}).to_csv("in.csv", index=False)
    records = cli("analyze", "in.csv").records
    assert ({x["language"] for x in records}, opened) == ({"en", None}, ["triplets"])
    marked = record("Clean room", ("room", "Clean", "positive")) | {"language": "de"}
    assert not Statements([*records, marked | parse_record(marked)]).foreign.any()


def test_a_file_is_read_in_its_languages_by_default(opened, tmp_path):
    pd.DataFrame({"text": [SPANISH, "Hotel sucio", TEXTS[0]]}).to_csv(tmp_path / "a.csv")
    records = []
    absa.analyze_file(tmp_path / "a.csv", listener=records.extend)
    assert [x["language"] for x in records] == ["es", "es", "en"]
    assert opened == ["triplets", "triplets-multilingual"]


def test_offline_only_the_foreign_rows_get_an_error(opened, cli, monkeypatch):
    online, tries = locating.bundled_checkpoint, []

    def offline(name):
        if name.endswith("-multilingual"):
            tries.append(name)
            raise ModelError("no network")
        return online(name)

    monkeypatch.setattr(locating, "bundled_checkpoint", offline)
    pd.DataFrame({"text": [SPANISH, TEXTS[0]] * 40}).to_csv("in.csv", index=False)
    records = cli("analyze", "in.csv").records
    assert [(len(x["mentions"]), "error" in x) for x in records] == [(0, True), (2, False)] * 40
    assert re.fullmatch("in.csv, line 2: .*isn't in English.*no network", records[0]["error"])
    assert (records[0]["text"], records[0]["language"], len(tries)) == (SPANISH, "es", 1)

    monkeypatch.setattr("spectral_absa.routing.RETRY", 0)
    extract = absa.ModelOptions().open()
    with pytest.raises(ModelError, match="isn't in English"):
        extract(SPANISH)
    monkeypatch.setattr(locating, "bundled_checkpoint", online)
    assert "error" not in next(extract.records([SPANISH]))


def test_the_server_reads_any_language_by_default(cli, monkeypatch):
    served = []
    monkeypatch.setattr("spectral_absa.server.running.serve", lambda *x, **_: served.extend(x))
    cli("serve")
    assert [model.name for model in served] == ["auto", "aspects-auto"]


def test_a_users_own_language_column_is_kept(opened, cli):
    frame = pd.DataFrame({"text": [TEXTS[0], SPANISH], "language": ["English", "Español"]})
    frame.to_csv("in.csv", index=False)
    done = cli("analyze", "in.csv", "--group", "language", "--report", "report.html")
    assert [group["name"] for group in legend_of("report.html")["groups"]] == ["input_language"]
    for records in done.records, absa.load("auto").records(frame):
        assert [(x["input_language"], x["language"]) for x in records] == [
            ("English", "en"),
            ("Español", "es"),
        ]
    assert "not in English" not in done.err


def test_classify_takes_auto_too(opened, cli):
    [found] = cli("classify", "--text", SPANISH, "--aspect", "habitación").records
    assert (found["language"], opened) == ("es", ["aspects", "aspects-multilingual"])
    assert [mention["aspect"]["text"] for mention in found["mentions"]] == ["habitación"]
    assert "two models" in cli("export", "auto", "out").error


OPENER = {"Target": [["cama"], ["3:7"]], "Polar_expression": [["no", "buena"], ["8:10", "14:19"]]}
QUADRUPLES = [
    {"Aspect": "床", "Category": "A#B", "Opinion": "很硬", "VA": "3.5#5"},
    {"Aspect": "NULL", "Category": "A#C", "Opinion": "还行", "VA": "5.1#5"},
]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            [
                {
                    "sent_id": "1",
                    "text": "La cama no es buena",
                    "opinions": [OPENER | {"Polarity": "Negative"}],
                }
            ],
            [("cama", "no es buena", "negative")],
        ),
        (
            {"ID": "1", "Text": "床很硬，还行", "Quadruplet": QUADRUPLES},
            [("床", "很硬", "negative"), (None, "还行", "neutral")],
        ),
        (
            "Hallo####[]\nDas Bett war hart####[['Bett', 'room comfort', 'negative']]",
            [("Bett", None, "negative")],
        ),
        (
            '<Reviews><sentence><text>😎 Çay iyi</text><Opinion target="Çay" from="3" to="6" '
            'polarity="positive"/><Opinion target="" from="0" to="0" polarity="negative"/>'
            "</sentence></Reviews>",
            [(None, None, "negative"), ("Çay", None, "positive")],
        ),
    ],
)
def test_the_sets_in_other_languages_load_by_path(content, expected, tmp_path):
    file = tmp_path / "data"
    file.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    assert triplets(absa.read_dataset(file)[-1]["mentions"]) == expected


def test_unmarked_opinion_words_are_no_examples_of_plain_ones(roberta):
    pipeline = new_pipeline("triplets", roberta, implicit_aspects=True, implied_opinions=True)
    model, tokenizer = pipeline.model.eval(), pipeline.tokenizer
    rows = absa.encode_dataset(
        [record("Hot tea", ("tea", None, "positive")), *RECORDS], tokenizer, model.config
    )
    output = model(**absa.AbsaCollator(tokenizer)([rows[0]]))
    tags, cells = torch.autograd.grad(output.loss, [output.tag_logits, output.pair_logits])
    # A step down the gradient makes "Hot" less of an aspect, and no less of an opinion.
    assert tags[0, 0].sign().tolist() == [-1, 1, 1, -1, -1]
    assert tags[0, 1].sign().tolist() == [1, -1, 1, 1, 1]
    assert cells[0].any(-1).tolist() == [[False, False], [False, True]]


def test_a_triplet_model_is_scored_on_pairs_where_the_data_has_no_opinions(trained):
    gold = [record(TEXTS[0], ("pizza", None, "positive"), ("waiter", None, "neutral"))]
    pipeline = absa.load(trained("triplets"))
    scores = absa.evaluate_pipeline(pipeline, gold)
    assert (scores["aspect_f1"], scores["f1"]) == (1, 0.5)
    with pytest.raises(ValueError, match="no opinions"):
        absa.calibrate(pipeline, gold)


def test_topics_named_in_english_collect_mentions_in_any_language():
    records = [
        record("El camarero fue muy grosero con nosotros.", ("camarero", "grosero", "negative")),
        record("The soup was cold.", ("soup", "cold", "negative")),
        record("这里的价格太贵了", ("价格", "太贵", "negative")),
        record("Sopa fría", ("Sopa", "fría", "negative")) | {"language": "es"},
    ]
    records = [x | parse_record(x) for x in records]
    found = absa.Topics(["Food", "Service", "Price"]).assign(records)
    assert [x["mentions"][0]["topic"] for x in found] == ["Service", "Food", "Price", "Food"]


def test_language_is_a_group_of_the_report(opened):
    texts = [f"{number}: {text}" for number in range(3) for text in (TEXTS[0], SPANISH)]
    records = absa.load("auto").records(texts)
    assert Reviews(records, ReportOptions(), "reviews").groups == {"language": ["en", "es"] * 3}


def test_opener_in_any_key_order_and_with_offsets_that_miss_their_words(tmp_path):
    def read(text):
        item = {"opinions": [OPENER | {"Polarity": "Negative"}], "text": text, "sent_id": "1"}
        (tmp_path / "a.json").write_text(json.dumps([item]))
        return absa.read_dataset(tmp_path / "a.json")

    assert read("La cama no es buena")[0]["mentions"][0]["aspect"]["text"] == "cama"
    with pytest.raises(absa.DataError, match=r"a\.json, item 1: offsets 3\.\.7 hold .*not 'cama'"):
        read("Esta cama no es buena")
