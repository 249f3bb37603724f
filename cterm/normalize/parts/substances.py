"""Drug orders against a vocabulary without RxNorm's products: set the attributes aside, and look up the
rest.
"""

import re
from functools import cache

from cterm.normalize.answer import Answer
from cterm.normalize.kinds import MEDICINES
from cterm.normalize.matching import Matcher
from cterm.normalize.parts.cores import PartsAnswer
from cterm.normalize.parts.orders import SHOWN, attributes_of, read_order, stated
from cterm.normalize.parts.strengths import is_amount
from cterm.normalize.parts.word_lists import tokens, word_lists

_PIECES = re.compile(r" ?[/+] ?|(?<=[a-z]{3})-(?=[a-z]{3})| and ")
_ASIDE = re.compile(r" [(\[]([a-zA-Z][^()\[\]]*)[)\]]$")
# "Colace 100" and "lisinopril-HCTZ 20/12.5" leave the unit out.
_BARE_STRENGTH = re.compile(r"[a-zA-Z]{4} (\d*\.?\d+(?:[/-]\d*\.?\d+)*)$")
_AMOUNT = re.compile(r"\d ?(?:mg|mcg|g|gm|ml|meq|units?|iu|%)(?:\W|$)")
# Alone, these are hardly signs of an order: "sodium channel", "interleukin 40".
_WEAK = {"salt", "dose"}
_FAR = ("subconcept", "approximate", "document")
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
    lists = word_lists("drugs").spellings
    phrases = {
        each for name in (*SHOWN, "means", "salt") for spellings in lists[name].values() for each in spellings
    }
    return {each.split(" ")[0] for each in phrases}, re.compile(
        rf"[a-z] (?:{'|'.join(map(re.escape, sorted(phrases)))})(?: |$)"
    )


def read_substances(texts: list[str], is_matched: list[bool], matcher: Matcher) -> list[PartsAnswer | None]:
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
    answers = dict(zip(asked, matcher.without(_FAR).match_texts(asked), strict=True))

    def is_substance(answer: Answer, attributes: dict[str, str]) -> bool:
        kinds = set(MEDICINES) if attributes.keys() <= _WEAK else chemical
        types = answer.concept.types if answer.concept else ()
        return answer.is_same and bool(kinds.intersection(types) if chemical else "strength" in attributes)

    def reading(ways: list[list[str]], attributes: dict[str, str]) -> PartsAnswer | None:
        way = next((way for way in ways if all(is_substance(answers[name], attributes) for name in way)), [])
        rows = [answers[name] for name in way]
        if not rows:
            return None
        return PartsAnswer(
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
    if not text:
        return [], {}
    lists, order = word_lists("drugs"), read_order(text)
    values = stated(order.words, {0})[0]
    if not any(map(is_amount, order.quantities)) and not any(values[name] for name in (*SHOWN, "salt")):
        if bare := _BARE_STRENGTH.search(text):
            name = text[: bare.start(1) - 1]
            return [[name], _PIECES.split(name.lower())], {"dose": bare[1]}
        # After a short form, a bracket says what it stands for: "NPH (normal pressure hydrocephalus)".
        aside = None if re.match(r"[A-Z]{2,5} [(\[]", text) else _ASIDE.search(text)
        return ([[text[: aside.start()]]], {"note": aside[1]}) if aside else ([], {})
    written = re.findall(r"[^\s,;]+", order.plain)
    words = [(place, word) for place, each in enumerate(written) for word in lists.words(each)]
    roles: dict[int, set[str]] = {}
    for phrase in lists.phrases([word for _, word in words]):
        for place in range(phrase.start, phrase.end):
            roles.setdefault(place, set()).add(phrase.attribute)
    ways = []
    for kept in ({"salt", "diluent"}, set()):
        needed = {
            owner for place, (owner, _) in enumerate(words) if place not in roles or roles[place] & kept
        }
        name = " ".join(each for place, each in enumerate(written) if place in needed and not each.isdigit())
        ways += [[name], _PIECES.split(name), [" ".join(lists.words(name))]]
    return [way for way in ways if all(map(tokens, way))], attributes_of(order, values)
