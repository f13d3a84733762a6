from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import make_tokenizer

from spectral_absa import PairTableTripletConfig
from spectral_absa.text.headings import with_headings
from spectral_absa.text.passages import cut_passages
from spectral_absa.text.sentences import spell, split_sentences
from spectral_absa.text.spans import find_term

TOKENIZERS = {family: make_tokenizer(family) for family in ("roberta", "bert", "xlnet")}


def tidy(text):
    return [spell(sentence)[0] for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    "text",
    [
        "The café was n't great , sadly . We ' ll see !".replace("' ll", "'ll"),
        "  The cafe\u0301 wasn’t great,sadly.We’ll see!",
        "<p>The caf&eacute; wasn&#39;t <b>great</b>,&nbsp;sadly.<br/>We'll see!</p>",
        "- The café wasn't great, sadly.\r\n- We'll see!",
        "1. The café wasn't\ngreat, sadly.\n2) We'll see!",
        "\ufeff• The ca\u00adfé wasn't\u200b great,\tsadly. • We'll see!",
        "THE CAFÉ WASN'T GREAT, SADLY. WE'LL SEE!",
    ],
)
def test_every_spelling_reads_as_the_tidy_one(text):
    assert tidy(text) == ["The café wasn't great, sadly.", "We'll see!"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Who paid $19.95 on St. Mark's Place, e.g. by card.", "so what?!", "Fine."],
        ['She said "wow."', "Then (really!) she left... slowly...", "Done"],
        ["披萨很好吃。", "服务很差！"],
        ["Bought on shop.com today."],
    ],
)
def test_sentence_ends(sentences):
    assert tidy(" ".join(sentences)) == sentences


def test_words():
    [words] = split_sentences("O'Neil can't see https://x.example/a?b=1.c, top-notch/hot 好吃")
    forms = ["O'Neil", "ca", "n't", "see", "URL", ",", "top-notch", "/", "hot", "好", "吃"]
    assert [word.form for word in words] == forms


@given(st.text() | st.text("ab'’n t.!-\n<>&;#3\u0301😀好\u200d"))
def test_words_are_in_order_and_lose_no_letter(text):
    words = [word for sentence in split_sentences(text) for word in sentence]
    assert all(0 <= word.start < word.end <= len(text) and word.form for word in words)
    assert all(a.start <= b.start and a.end <= b.end for a, b in pairwise(words))
    covered = {i for word in words for i in range(word.start, word.end)}
    if not set(text) & set("<&"):
        assert covered >= {i for i, character in enumerate(text) if character.isalpha()}


@pytest.mark.parametrize("family", TOKENIZERS)
@given(
    st.lists(
        st.sampled_from(["pizza", "wasn't", "é😀", "<s>", "好", ",", "x" * 30]),
        min_size=1,
        max_size=60,
    )
)
def test_windows_fit_the_encoder_and_answer_for_each_word_once(family, parts):
    encoder = {"model_type": "bert", "max_position_embeddings": 50}
    config = PairTableTripletConfig(max_words=7, encoder_config=encoder)
    [words] = split_sentences(" ".join(parts))
    passages = cut_passages(words, TOKENIZERS[family], config)
    assert [passage.words[i] for passage in passages for i in passage.core] == words
    for passage in passages:
        assert len(passage.words) <= 7
        assert len(passage.input_ids) <= 48
        assert passage.input_ids.count(0) == 1  # "<s>" in the text is no special token
        for word, (first, end) in zip(passage.words, passage.pieces, strict=True):
            assert 0 <= first < end <= len(passage.input_ids)
            if family == "roberta":
                assert word.form in TOKENIZERS[family].decode(passage.input_ids[first:end])


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("Pizza, pizzas and PIZZA's crust", "pizza", [(0, 5), (18, 23)]),
        ("İİ battery\n life", "Battery life", [(3, 16)]),
        ("cafe\u0301 cafe", "café", [(0, 5)]),
        ("cafe\u0301 cafe", "cafe", [(6, 10)]),
        ("这个披萨和iPad很好", "披萨", [(2, 4)]),
        ("这个披萨和iPad很好", "ipad", [(5, 9)]),
        ("C++ (fast)", "c++", [(0, 3)]),
    ],
)
def test_find_term(text, term, found):
    assert find_term(text, term) == found


def sentences_of(text, rules=2):
    return [spell(words)[0] for words in split_sentences(text, rules)]


@pytest.mark.parametrize(
    "text",
    ["Mugs, cups etc. are extra.", "The Vue.js build is slow.", "Room no. 12 took 5 min. to find."],
)
def test_a_dot_inside_a_sentence(text):
    assert sentences_of(f"{text} Avoid.") == [text, "Avoid."]
    assert len(sentences_of(text, rules=1)) > 1  # as the models of format 1 learned it


def test_escaped_line_breaks_and_emoji():
    assert sentences_of(r"Hot tea\r\nCold jam\n\nin C:\new") == [
        "Hot tea",
        "Cold jam",
        "in C:\\new",
    ]
    assert sentences_of("Tea👎again") == ["Tea (thumbs down sign) again"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cons:\n- fan\n- lid\n\nI kept it.", ["Cons: fan", "Cons: lid", "I kept it."]),
        ("Pros\nsize\ngrip\nCons:\n\nLid", ["Pros size", "Pros grip", "Cons: Lid"]),
        ("Good:\nSize\nVerdict: keep it", ["Good: Size", "Verdict: keep it"]),
        ("It broke. They said:\nNothing", ["It broke.", "They said:", "Nothing"]),
        ("Cons:", ["Cons:"]),
    ],
)
def test_a_heading_holds_for_its_lines(text, expected):
    assert [spell(words)[0] for words, _ in with_headings(text, split_sentences(text))] == expected


@given(
    st.lists(
        st.sampled_from(["Cons:", "pros", "tea", "Hot jam.", "\n", "\n\n", " ", "- ", "<br>"])
    ).map("".join)
)
def test_no_word_is_lost_under_headings(text):
    sentences = split_sentences(text)
    read = {word.start for words, _ in with_headings(text, sentences) for word in words}
    assert read == {word.start for words in sentences for word in words}


def test_a_long_term_that_nearly_matches_is_simply_absent():
    assert find_term("a" * 80 + "b", "a" * 80 + "c") == []
