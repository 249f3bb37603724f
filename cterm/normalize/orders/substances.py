"""Orders against a vocabulary without RxNorm's products: set the attributes aside, and look up the rest."""

import re
from collections import defaultdict
from functools import cache

from cterm.normalize.answer import Answer
from cterm.normalize.attributes.word_lists import word_lists
from cterm.normalize.kinds import MEDICINES
from cterm.normalize.matching import FAR, Matcher
from cterm.normalize.orders.reading import GAP, SHOWN, Order, attributes_of, read_order, stated
from cterm.text.lab_results import read_result

_PIECES = re.compile(r" ?[/+] ?|(?<=[a-z]{3})-(?=[a-z]{3})| and ")
_ASIDE = re.compile(r" [(\[]([a-zA-Z][^()\[\]]*)[)\]]$")
# "Colace 100" and "lisinopril-HCTZ 20/12.5" leave the unit out.
_BARE_STRENGTH = re.compile(r"[a-zA-Z]{4} (\d*\.?\d+(?:[/-]\d*\.?\d+)*)$")
_AMOUNT = re.compile(r"\d ?(?:mg|mcg|g|gm|ml|meq|units?|iu|%)(?:\W|$)")
# Alone, these are hardly signs of an order: "sodium channel", "interleukin 40".
_WEAK = {"salt", "dose"}
_CHEMICAL = "SELECT semantic_type FROM semantic_types WHERE semantic_group = 'CHEM' OR name = 'Drug'"


def may_be_order(text: str) -> bool:
    """Whether a text has any of an order's attributes. This spares the others the reading."""
    text = text.lower()
    if " " not in text and not _AMOUNT.search(text):
        return False
    openings, marks = _order_marks()
    return bool(
        (not openings.isdisjoint(text.split(" ")[1:]) and marks.search(text))
        or _AMOUNT.search(text)
        or (text[-1] in ")]" and _ASIDE.search(text))
        or (text[-1].isdigit() and _BARE_STRENGTH.search(text))
    )


@cache
def _order_marks() -> tuple[set[str], re.Pattern[str]]:
    """The first words of the phrases that state an order's attributes, and a pattern for the phrases."""
    lists = word_lists("orders").spellings
    phrases = {
        each for name in (*SHOWN, "means", "salt") for spellings in lists[name].values() for each in spellings
    }
    return {each.split(" ")[0] for each in phrases}, re.compile(
        rf"[a-z\d] (?:{'|'.join(map(re.escape, sorted(phrases)))})(?: |$)"
    )


def read_substances(texts: list[str], is_matched: list[bool], matcher: Matcher) -> list[Answer | None]:
    """The reading of each text that is the name of a substance, or several, with an order's attributes.

    One that `is_matched` as a whole needs a surer sign of an order than a salt or a number.
    """
    parted = [
        ([] if matched and attributes.keys() <= _WEAK else ways, attributes)
        for (ways, attributes), matched in zip(map(_without_attributes, texts), is_matched, strict=True)
    ]
    asked = sorted({name for ways, _ in parted for way in ways for name in way})
    if not asked:
        return [None] * len(texts)
    db = matcher.tables.db
    chemical = db.kept(_CHEMICAL, lambda: {each for (each,) in db.read(_CHEMICAL)})
    # A drug whose name only resembles the order's is another drug.
    answers = dict(zip(asked, matcher.without(FAR).match_texts(asked), strict=True))

    def is_substance(answer: Answer, attributes: dict[str, str]) -> bool:
        kinds = set(MEDICINES) if attributes.keys() <= _WEAK else chemical
        types = answer.concept.types if answer.concept else ()
        if answer.concept and answer.stage == "slip" and answer.matched_name != answer.concept.name:
            return False  # brands of different drugs are often one letter apart
        return answer.is_same and bool(kinds.intersection(types) if chemical else "strength" in attributes)

    def reading(ways: list[list[str]], attributes: dict[str, str]) -> Answer | None:
        way = next((way for way in ways if all(is_substance(answers[name], attributes) for name in way)), [])
        rows = [answers[name] for name in way]
        if not rows:
            return None
        return Answer(
            stage="parts",
            chosen_by="parts",
            concept_ids=list(dict.fromkeys(id for row in rows for id in row.concept_ids)),
            matched_name=rows[0].matched_name or "",
            relation="broader" if "note" in attributes else "same",
            confidence=min(
                0.7 if attributes.keys() & {"note", "dose"} else 0.95, *(row.confidence for row in rows)
            ),
            evidence="Read as a drug order. "
            + " ".join(f'"{name}": {answers[name].evidence}' for name in way),
            attributes={"ingredients": "|".join(row.concept.name for row in rows if row.concept)}
            | attributes,
        )

    return [reading(*each) for each in parted]


def _without_attributes(text: str) -> tuple[list[list[str]], dict[str, str]]:
    """The ways to name the substances, the fullest first, and the attributes."""
    if not text or ((result := read_result(text)) and result.is_sure):
        return [], {}
    order = read_order(text)
    values = stated(order.words, {0})[0]
    if not order.amounts and not any(values[name] for name in (*SHOWN, "salt")):
        if bare := _BARE_STRENGTH.search(text):
            name = text[: bare.start(1) - 1]
            return [[name], _PIECES.split(name.lower())], {"dose": bare[1]}
        # After a short form, a bracket says what it stands for: "NPH (normal pressure hydrocephalus)".
        aside = None if re.match(r"[A-Z]{2,5} [(\[]", text) else _ASIDE.search(text)
        return ([[text[: aside.start()]]], {"note": aside[1]}) if aside else ([], {})
    ways = []
    for kept in ({"salt", "diluent"}, set()):
        pieces = _pieces(order, kept)
        ways += [[" ".join(pieces)], pieces, list(map(_as_listed, pieces))]
    attributes = attributes_of(order, values)
    if not order.amounts and (numbers := [each.text for each in order.quantities if each.is_bare]):
        attributes.setdefault("dose" if attributes.keys() <= _WEAK else "strength", "/".join(numbers))
    return [way for way in ways if way and all(way)], attributes


def _pieces(order: Order, kept: set[str]) -> list[str]:
    """The runs of words that state no attribute but some. A sign, a quantity or "and" ends a run."""
    roles: dict[int, set[str]] = defaultdict(set)
    for phrase in word_lists("orders").phrases(order.words):
        for place in phrase.places:
            roles[place].add(phrase.attribute)
    pieces: list[list[str]] = [[]]
    for place, word in enumerate(order.written):
        # The number of "B12" and "omega-3" is part of the name.
        is_number = (
            not word.isalpha() and not (place in order.joined or place in order.glued)
        ) or word == GAP
        if word in (GAP, "and") or (place in order.joined and len(word) > 2 and word.isalpha()):
            pieces.append([])
        if not (is_number or place in order.asides or (place in roles and roles[place].isdisjoint(kept))):
            pieces[-1].append(word)
    return [" ".join(each) for each in pieces if each]


def _as_listed(name: str) -> str:
    """A name in the words that the table of names gives it."""
    return " ".join(word_lists("orders").aliases.get(read_order(name).words, [(name,)])[0])
