"""Teasers and quoted mail aren't read, and offsets stay those of the text as given."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import TEXTS, triplets

import spectral_absa as absa
from spectral_absa.text.own_words import own_words
from spectral_absa.topics.clauses import clauses_of

REVIEW = "The tent went up in minutes. One zip broke at once, and the pegs bend. It kept us dry."
REPLY = "The lamp still flickers."
THEIRS = "We are glad that you love our excellent lamps."
SENDER = "On Tue, 4 Mar 2025 at 09:12, Lamp Care <care@example.com> wrote:"
FIELDS = "Sent: Tuesday, March 4, 2025 9:12 AM\nTo: Ann\nSubject: Your order"


def read(text):
    kept = own_words(text)
    assert len(kept) == len(text)
    assert all(ours in (theirs, " ") for ours, theirs in zip(kept, text, strict=True))
    return " ".join(kept.split())


@pytest.mark.parametrize("seam", ["", " ", "… ", "...\n", "... Read more ", "…Mehr anzeigen"])
def test_a_teaser_is_left_out_wherever_it_was_cut(seam):
    assert {read(REVIEW[:cut] + seam + REVIEW) for cut in range(32, len(REVIEW) + 1)} == {REVIEW}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"Decent\n\n{REVIEW[:40]}{REVIEW}", f"Decent {REVIEW}"),
        (f'"{REVIEW[:20]} "{REVIEW}"', f'"{REVIEW}"'),
        (
            "Too small. Too dear. TooToo small.<br>Too dear. Too ugly.",
            "Too small.<br>Too dear. Too ugly.",
        ),
        (
            "帐篷很好搭，但是拉链第一天就…帐篷很好搭，但是拉链第一天就坏了。",
            "帐篷很好搭，但是拉链第一天就坏了。",
        ),
    ],
)
def test_a_teaser_under_a_title_in_quotes_without_markup_or_in_chinese(text, kept):
    assert read(text) == kept


@pytest.mark.parametrize("newline", ["\n", "\r\n", "<br>", "\\n"])
@pytest.mark.parametrize(
    "text",
    [
        f"{REPLY}\n\n{SENDER}\n> Hello,\n>\n> {THEIRS}",
        f"{REPLY}\n\n{SENDER}\n\n{THEIRS}\nKind regards",
        f"{REPLY}\n\n{SENDER.replace('<', '<' + chr(10))}\n\n> {THEIRS}",
        f"{REPLY}\n\n{SENDER.replace(' wrote', chr(10) + 'wrote')}\n{THEIRS}",
        f"{REPLY}\n\nOn Tue, Mar 4, 2025 at 9:12 AM Lamp Care wrote:\n{THEIRS}",
        f"{REPLY}\nAm 04.03.25 um 09:12 schrieb Lamp Care:\n{THEIRS}",
        f"{REPLY}\n2025年3月4日 Lamp Care 写道：\n> {THEIRS}",
        f"{REPLY}\n\nEarlier today, Lamp Care replied:\n> {THEIRS}",
        f"{REPLY}\n&gt; {THEIRS}\n&gt;&gt; Mine is lovely",
        f"{REPLY} {SENDER} > Hello, > {THEIRS}",
        f"{SENDER}\n> {THEIRS}\n\n{REPLY}",
        f"> {THEIRS}\nThe lamp\n> Is all well\nstill flickers.",
        f"{REPLY}\n\n-----Original Message-----\nFrom: Lamp Care\n{FIELDS}\n\n{THEIRS}",
        f"{REPLY} -----Original Message----- From: care@example.com Subject: Lamps {THEIRS}",
        f"{REPLY}\n________________\nFrom: Care <care@example.com>\n{FIELDS}\n\n{THEIRS}",
        f"{REPLY}\n\nFrom: Lamp Care\n{FIELDS}\n\n{THEIRS}",
        f"{REPLY}\n\nDe : care@example.com\nDate : 4 mars 2025\nObjet : Lampe\n\n{THEIRS}",
    ],
)
def test_quoted_mail_is_left_out(text, newline):
    kept = read(text.replace("\n", newline))
    assert kept.replace(newline, " ").split() == REPLY.split()


@pytest.mark.parametrize(
    "text",
    [
        "The room on the first floor was dirty. The room on the first floor was loud too.",
        "The room on the first floor was dirty\nThe room on the first floor was loud",
        "Never ever again! Never ever again! Never ever again!",
        "Pros:\n> Bright.\n> Cheap.\nCons:\n> It flickers.",
        "Three faults\n> dim\n> hot\n> ugly",
        "Slow.\n>2 weeks to arrive.\n>:( Never again.",
        "Open Settings > Display: it crashes.",
        "Fine at first.\n\nUpdate 4 March 2025:\nIt flickers.",
        "Fine at first.\nEdit 04/03/2025 09:12:\nIt flickers.",
        "It broke.\nOn 4 March 2025 at 9:12 they told me:\nno refund. Shameful.",
        "It broke. On 4 March 2025 I wrote to care@example.com: no answer.",
        "Contact form\nName: Ann\nEmail: ann@example.com\nDate: 2025-03-04\nMessage: It flickers.",
        "Good lamp.\nAll in all, I disliked:\n> The flicker.",
        "Good stay.\nOverall, Hotel Roma offers:\n> a great pool\n> clean rooms",
        "Good lamp, but one con:\n> It flickers.",
        "Good lamp.\n----- Update -----\nVerdict: it flickers.",
        f"> {REPLY}\n> So does the other.",
        f"From: ann@example.com\n{FIELDS}\n\n{REPLY}",
    ],
)
def test_a_writers_own_words_all_stay(text):
    assert own_words(text) == text


@given(
    st.lists(st.sampled_from([REPLY, SENDER, FIELDS, "\n", "\r", "\x0b", "> ", ":", "<br>", "…"]))
)
def test_any_text_keeps_its_offsets_and_some_of_its_words(parts):
    text = "".join(parts)
    assert any(map(str.isalpha, read(text))) == any(map(str.isalpha, text))


TEASER, MAIL = TEXTS[0][:31], f"\n\n{SENDER}\n> The pizza was great."


def test_each_opinion_counts_once_but_a_stored_model_reads_as_it_did(trained, tmp_path):
    text = TEASER + TEXTS[0] + MAIL
    mentions = absa.load(trained("triplets"))(text)
    assert triplets(mentions) == [("pizza", "great", "positive"), ("waiter", "rude", "negative")]
    assert mentions[0]["aspect"]["start"] == len(TEASER) + TEXTS[0].index("pizza")

    config = shutil.copytree(trained("triplets"), tmp_path / "stored") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"text_rules": 2}))
    starts = [x["aspect"]["start"] for x in absa.load(config.parent)(text) if x["aspect"]]
    assert text.rindex("pizza") in starts


def test_a_named_aspect_counts_once_and_offsets_are_always_answered(trained, cli):
    text, classify = TEASER + TEXTS[0] + MAIL, absa.load(trained("aspects"))
    rows = json.dumps({"text": text}).encode()
    [row] = cli(
        "classify", "-", "--aspect", "pizza", "--model", trained("aspects"), stdin=rows
    ).records
    for mentions in row["mentions"], classify(text, aspects=["pizza"]):
        assert [x["aspect"]["start"] for x in mentions] == [len(TEASER) + 4]
    assert classify(text, aspects=["Lamp Care"]) == []
    [mention] = classify(text, aspects=[{"start": 4, "end": 9}])
    assert mention["aspect"]["start"] == 4


def test_a_key_point_has_no_words_of_the_teaser():
    text = REVIEW[:43] + REVIEW
    aspect, opinion = {"start": 47, "end": 51}, {"start": 60, "end": 70}
    found = {"text": text, "mentions": [{"aspect": aspect, "opinion": opinion}]}
    assert clauses_of(found) == ["The tent went up in minutes"]
