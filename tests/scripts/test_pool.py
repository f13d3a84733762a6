import tomllib

import leaks
import marked_data
import marks
import pool_data
import pytest
import synthetic
import teach
from hypothesis import given
from hypothesis import strategies as st
from tiny import RECORDS, record, triplets

import spectral_absa as absa
from spectral_absa.data.benchmarks import catalogue
from spectral_absa.data.readers import read_records
from spectral_absa.data.records import parse_records
from spectral_absa.data.splits import by_sentence

TEA = record("The tea was cold.", ("tea", "cold", "negative"))
JAM = record("The jam was sweet.", ("jam", "sweet", "positive"))
BUN = record("The bun was stale.", ("bun", "stale", "negative"))


@given(st.lists(st.sampled_from([TEA, JAM, BUN]), min_size=1), st.sampled_from([" ", "\n", "<br>"]))
def test_a_review_falls_back_into_its_sentences(rows, gap):
    text, mentions = "", []
    for row in parse_records(rows):
        [mention] = row["mentions"]
        spans = {
            role: {side: len(text) + mention[role][side] for side in ("start", "end")}
            for role in ("aspect", "opinion")
        }
        mentions.append(mention | spans)
        text += row["text"] + gap
    parts = by_sentence(parse_records([{"text": text, "mentions": mentions}]))
    assert parts == parse_records(row | {"text": row["text"] + gap} for row in rows)


def test_a_label_across_sentences_is_counted(caplog):
    row = record("The tea. So cold", ("tea", "cold", "negative"), (None, None, "neutral"))
    first, second = by_sentence(parse_records([row | {"opinions": ["So"]}]))
    assert [m["sentiment"] for m in first["mentions"] + second["mentions"]] == ["neutral"]
    assert second["opinions"] == [{"text": "So", "start": 0, "end": 2}]
    assert "Left out 1 labels" in caplog.text


@pytest.fixture
def write(tmp_path, monkeypatch):
    def run(task, data, sources, **more):
        monkeypatch.setattr(pool_data, "_read", lambda *key: parse_records(data[key]))
        sources = [{"weights": [1, 1]} | source for source in sources]
        recipe = {"reported": {"a": ""}, "dev": {"a": ""}, "sources": sources, **more}
        pool_data.write_pool(task, recipe, tmp_path)
        files = (tmp_path / f"{task}-{split}.jsonl" for split in ("mix-1", "dev"))
        counts = (tmp_path / f"{task}-counts.md").read_text().splitlines()[2:]
        return *(absa.read_dataset(file).to_list() for file in files), counts

    return run


def test_no_sentence_leaks_in_any_spelling_or_from_inside_a_review(write):
    review = record("THE TEA WAS COLD! Works great. the jam was sweet", (None, "great", "positive"))
    data = {
        ("a", "test"): [record(f"Hello. {TEA['text']}"), record("Nice view odd smell")],
        ("a", "dev"): [JAM, TEA],
        ("a", "train"): [BUN, TEA, record("Nice view. Odd smell.")],
        ("b", "train"): [review, BUN],
    }
    train, dev, counts = write("triplets", data, [{"data": "a", "weights": [2, 1]}, {"data": "b"}])
    assert [row["text"] for row in dev] == [JAM["text"]]
    assert [(row["text"], row["implicit_unlabelled"]) for row in train] == [
        (BUN["text"], True),
        (BUN["text"], True),
        ("Works great. ", False),
    ]
    assert counts == [
        "| a, labelled |  | 3 | 2 | 1 | 2, 1 |",
        "| b, labelled |  | 2 | 2 | 1 | 1, 1 |",
    ]


def test_variants_come_from_clean_sentences_and_are_filtered_too(write):
    data = {("a", "test"): [TEA, record("The bun was not stale")], ("a", "dev"): [RECORDS[2]]}
    data["a", "train"] = [TEA, JAM, BUN]
    train, _, _ = write("triplets", data, [{"data": "a", "take": "variants"}])
    assert [row["text"] for row in train] == [
        "The jam was not sweet.",
        "The jam was sweet, but the bun was stale.",
        "The bun was stale, but the jam was sweet.",
    ]


def test_the_default_style_has_no_pronouns_and_weighs_complaints(write):
    data = {("a", "test"): [TEA], ("a", "dev"): [JAM]}
    data["a", "train"] = [BUN, record("It is fine", ("It", "fine", "positive"))]
    train, _, _ = write("triplets", data, [{"data": "a", "style": "default", "complaints": 2}])
    assert {row["label_style"] for row in train} == {"default"}
    assert [triplets(row["mentions"]) for row in train] == [
        [(None, "fine", "positive")],
        *[[("bun", "stale", "negative")]] * 2,
    ]


def test_marks_become_labels_and_none_is_left_in_a_synthetic_sentence():
    row = marks.read_marks("<+ {Hot} [tea] and [jam]>, but <- the [lid] fell off>.")
    assert triplets(row["mentions"]) == [
        ("tea", "Hot", "positive"),
        ("jam", "Hot", "positive"),
        ("lid", "the lid fell off", "negative"),
    ]
    text = "".join(x["text"] for x in synthetic.make_sentences(2000))
    assert text
    assert not set("$<>[]{}") & set(text)


def test_marks_are_kept_without_their_text():
    line = "<+ {Top} [tea]> at 5, <? open till 10>"
    assert marks.without_text(line) == "<+ {3}1[3]>7<? 12>"
    assert marks.with_text(marks.without_text(line), "Top tea at 5, open till 10") == line


def test_a_bare_topic_takes_its_meaning_from_its_question(tmp_path, monkeypatch):
    (tmp_path / "made_up").mkdir()
    (tmp_path / "made_up/a.txt").write_text("# topics\n<+ The [tea]>\n# statements\nNo idea\n")
    questions = tomllib.loads((marked_data.MARKED / "questions/en.toml").read_text("utf-8"))
    marked_data.ask([{"question": "open"}], 0, 0)  # reads the questions
    monkeypatch.setattr(marked_data, "MARKED", tmp_path)
    monkeypatch.setattr(marked_data, "DEV_PARTS", 0)
    *topics, bare = marked_data.ask(marked_data.read_marked("made_up/a", "train"), 0, 0)
    assert (bare["question"], bare["mentions"]) == ("", [])
    kinds = {question: kind for kind, own in questions.items() for question in own}
    said = {kinds[x["question"]]: x["mentions"][0] for x in topics}
    assert {kind: (m["sentiment"], "request" in m) for kind, m in said.items()} == {
        "liked": ("positive", False),
        "disliked": ("negative", False),
        "improve": ("negative", True),
    }


@pytest.mark.parametrize(
    "file", sorted(marked_data.MARKED.glob("languages/*.txt")), ids=lambda x: x.stem
)
def test_an_answer_in_another_language_is_asked_in_that_language_or_in_english(file):
    def questions(language):
        lists = tomllib.loads(
            (file.parent.parent / f"questions/{language}.toml").read_text("utf-8")
        )
        return {question for own in lists.values() for question in own}

    asked = marked_data.ask(marked_data.read_marked(f"languages/{file.stem}", "train"), 1, 0)
    used = {x["question"] for x in asked} - {""}
    assert used <= questions(file.stem) | questions("en")
    assert used - questions("en")
    assert used - questions(file.stem)
    assert not set("<>[]{}") & set("".join(x["text"] for x in asked))


def test_the_teacher_gets_no_sentence_that_is_held_out_or_labelled_in_its_style(write, tmp_path):
    view = record("Nice view", ("view", "Nice", "positive"))
    data = {("a", "test"): [TEA], ("a", "dev"): [JAM], ("a", "train"): [BUN]}
    data["b", "train"] = [TEA, JAM, BUN, view, view]
    write("aspects", data, [{"data": "a", "style": "mams"}])
    sources = [teach.Texts("b", 9, style) for style in ("mams", "default", "default")]
    chosen = teach.choose("aspects", sources, tmp_path, "aspects")
    asked = {style: sorted(x["aspects"][0]["text"] for x in own) for style, own in chosen.items()}
    assert asked == {"mams": ["view"], "default": ["bun", "view"]}


@pytest.mark.parametrize(
    ("stars", "score", "is_dropped"),
    [(5, 0.8, True), (5, 0.95, False), (1, 0.8, False), (None, 0.8, False)],
)
def test_an_unsure_complaint_in_a_five_star_review_is_not_taught(stars, score, is_dropped):
    answer = {"mentions": [{"sentiment": "negative", "score": score}]}
    assert teach.is_doubtful(answer, stars) == is_dropped


def test_a_classifier_gets_the_aspects_with_one_sentiment():
    mentions = [("tea", "hot", "positive"), ("tea", "weak", "negative"), (None, "Yum", "positive")]
    mentions += [("jam", "red", "positive"), ("jam", "sweet", "positive")]
    rows = parse_records([record("Yum: hot, weak tea, red, sweet jam", *mentions), RECORDS[4]])
    [kept] = pool_data.for_task("aspects", rows)
    assert [(aspect, label) for aspect, _, label in triplets(kept["mentions"])] == [
        ("jam", "positive")
    ]


def test_a_fraction_of_a_weight_draws_a_sample():
    drawn = pool_data.weighted(list(range(10)), 1.3, seed=0)
    assert sorted(map(drawn.count, range(10))) == [1] * 7 + [2] * 3


def test_a_translation_of_a_held_out_sentence_is_found_through_its_original(tmp_path, monkeypatch):
    (tmp_path / "en").write_text("Nice view####[]\nHello. The tea was cold.####[]\n")
    (tmp_path / "de").write_text("Gute Sicht####[]\nHallo. Kalter Tee.####[]")
    monkeypatch.setattr(leaks.Benchmark, "fetch", lambda self: tmp_path / self.name[-2:])
    held_out = leaks.keys(parse_records([TEA]))
    assert leaks.translations("m-absa-hotel-de", held_out) == {"hallokaltertee"}


@pytest.mark.parametrize("task", ["aspects", "triplets"])
@pytest.mark.parametrize("tier", ["", "-multilingual"])
def test_the_recipes_name_known_benchmarks(task, tier):
    recipe = pool_data.read_recipe(task + tier)
    names = {name for source in recipe.pop("sources") for name in pool_data.Source(**source).names}
    recipe.pop("english", None)
    assert names
    assert names.union(*recipe.values()) <= {*catalogue(), "synthetic", *marked_data.marked_names()}


def test_a_file_of_taught_sentences_keeps_the_teachers_probabilities(trained, tmp_path):
    teacher = teach.Teacher(trained("triplets"))
    chosen = {None: [{"text": row["text"]} for row in RECORDS[:2]]}
    taught = teach.label(teacher, chosen, tmp_path / "progress")
    absa.write_records(taught, tmp_path / "taught.jsonl")
    read = read_records(tmp_path / "taught.jsonl")
    assert [triplets(x["mentions"]) for x in read] == [triplets(x["mentions"]) for x in taught]
    assert [x["teacher_probabilities"] for x in read] == [
        x["teacher_probabilities"] for x in taught
    ]
    assert all(x["teacher_probabilities"][0]["tags"] for x in read)
