"""The XML of SemEval-2014, MAMS, SemEval-2016 and OATS."""

import re
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from ...errors import DataError
from ..files import Source
from ..records import Entry, parse_record
from .quadruples import quadruple


def semeval_reviews(source: Source) -> list[list[Entry]]:
    """The <sentence> elements, review by review."""
    root = _parse_xml(source)
    if root.find(".//{*}aspectTerm") is not None:  # 2014's categories aren't tied to its terms
        etree.strip_elements(root, "{*}aspectCategory", "{*}Opinion")
    return [
        [(source.place(x.sourceline), x, None) for x in review.iter("{*}sentence")]
        for review in ([root] if root.tag == "sentence" else root)
    ]


def parse_sentence(sentence: Element, source: Source) -> dict[str, Any]:
    """The raw record of a <sentence>."""
    if (body := sentence.find("{*}text")) is None or len(body):
        raise ValueError("a <sentence> needs a <text> that holds plain text")
    text = body.text or ""
    mentions: dict[str, Any] = {}
    for element in sentence.iter("{*}aspectTerm", "{*}Opinion", "{*}aspectCategory"):
        read = _oats_mention if "opinion_phrase" in element.attrib else _mention
        try:
            [mention] = parse_record({"text": text, "mentions": [read(text, element)]})["mentions"]
        except ValueError as error:
            raise DataError.at(source.place(element.sourceline), error) from None
        # 2016 repeats a target under each of its categories, and that is still one mention.
        is_2016 = "target" in element.attrib and "opinion_phrase" not in element.attrib
        first = mentions.setdefault(
            repr(mention | {"topic": None} if is_2016 else mention), mention
        )
        if mention.get("topic") not in [first.get("topic"), *first.get("more_topics", [])]:
            first["more_topics"] = [*first.get("more_topics", []), mention["topic"]]
    return {"text": text, "mentions": list(mentions.values())}


def _mention(text: str, element: Element) -> dict[str, Any]:
    name = "term" if element.tag.endswith("aspectTerm") else "target"
    try:
        mention: dict[str, Any] = {"sentiment": element.attrib["polarity"]}
        mention |= {"topic": element.get("category")} if element.get("category") else {}
        has_only_a_category = "topic" in mention and name not in element.attrib
        if has_only_a_category or element.get("target") in ("NULL", ""):
            return mention | {"aspect": None}
        term, start, end = (element.attrib[key] for key in (name, "from", "to"))
    except KeyError as error:
        raise ValueError(f"<{element.tag}> lacks the attribute {error}") from None
    return {**mention, "aspect": _span(text, term, start, end)}


def _span(text: str, term: str, start: str, end: str) -> dict[str, Any]:
    """The Turkish set counts an emoji as two characters, and starts a misquoted term at -1."""
    if start == "-1" and (match := re.search(r"\W+".join(map(re.escape, term.split())), text)):
        return {"start": match.start(), "end": match.end()}
    if start.isdigit() and not text.startswith(term, int(start)):
        first = len(text.encode("utf-16-le")[: 2 * int(start)].decode("utf-16-le", "ignore"))
        if text.startswith(term, first):
            return {"start": first, "end": first + len(term)}
    return {"text": term, "start": start, "end": end}


def _oats_mention(text: str, element: Element) -> dict[str, Any]:
    aspect, opinion = (_oats_span(text, element, role) for role in ("target", "opinion_phrase"))
    return quadruple(
        aspect, element.get("category", ""), element.get("polarity", "").lower(), opinion
    )


def _oats_span(text: str, element: Element, role: str) -> dict[str, int] | None:
    """OATS's ends are mostly inclusive, and its terms lack the spaces that its texts were given."""
    term = element.get(role, "NULL")
    start = int(element.get(f"{role}_from", 0))
    if term == "NULL" or start >= len(text):  # a misspelled NULL lies past the end too
        return None
    spelled = r"\s*".join(map(re.escape, "".join(term.split())))
    if matches := list(re.finditer(spelled, text, re.IGNORECASE)):
        nearest = min(matches, key=lambda match: abs(match.start() - start))
        return {"start": nearest.start(), "end": nearest.end()}
    return {"start": start, "end": min(int(element.get(f"{role}_to", 0)) + 1, len(text))}


def _parse_xml(source: Source) -> Element:
    # The text is decoded already, and a declaration may name the wrong encoding.
    text = re.sub(r"<\?xml\s[^>]*>", "", source.text(), count=1)
    if entity := re.search(r"<!ENTITY\s+(\S+)", text):
        place = source.place(text.count("\n", 0, entity.start()) + 1)
        raise DataError.at(place, f"write the entity {entity[1]!r} out where it is used")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        raise DataError.at(source.place(error.lineno), f"bad XML: {error.msg}") from None
