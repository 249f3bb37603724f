"""Drug orders against a vocabulary without RxNorm's products: set the attributes aside, and look up the
rest.
"""

import re
from functools import cache
from typing import Any

from cterm.db.session import Database
from cterm.normalize.guards import MEDICINES
from cterm.normalize.parts.cores import Reading
from cterm.normalize.parts.lexicon import lexicon, tokens
from cterm.normalize.parts.orders import SHOWN, attributes_of, read_order, stated
from cterm.normalize.parts.strengths import is_amount
from cterm.normalize.whole import answer_texts
from cterm.settings import Settings

_PIECES = re.compile(r" ?[/+] ?|(?<=[a-z]{3})-(?=[a-z]{3})| and ")
_ASIDE = re.compile(r" [(\[]([a-zA-Z][^()\[\]]*)[)\]]$")
# "Colace 100" and "lisinopril-HCTZ 20/12.5" leave the unit out.
_BARE_STRENGTH = re.compile(r"[a-zA-Z]{4} (\d*\.?\d+(?:[/-]\d*\.?\d+)*)$")
# Alone, these are hardly signs of an order: "sodium channel", "interleukin 40".
_WEAK = {"salt", "dose"}
_FAR = ("subconcept", "approximate", "document")
_CHEMICAL = "SELECT semantic_type FROM semantic_types WHERE semantic_group = 'CHEM' OR name = 'Drug'"


@cache
def order_pattern() -> str:
    """A regular expression that every text with an order's attribute holds, to spare the others the
    reading.
    """
    lists = lexicon("drugs").spellings
    words = {
        each for name in (*SHOWN, "means", "salt") for spellings in lists[name].values() for each in spellings
    }
    return (
        rf"\d ?(?:mg|mcg|g|gm|ml|meq|units?|iu|%)(?:\W|$)|[a-z] "
        rf"(?:{'|'.join(sorted(words))})(?: |$)|{_ASIDE.pattern}|{_BARE_STRENGTH.pattern}"
    )


def read_substances(
    db: Database, texts: list[str], is_matched: list[bool], settings: Settings
) -> list[Reading | None]:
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
    chemical = set(db.query(_CHEMICAL).to_series())
    # A drug whose name only resembles the order's is another drug.
    near = settings.without(_FAR)
    answers = dict(zip(asked, answer_texts(db, asked, near).drop("candidates").to_dicts(), strict=True))

    def is_substance(row: dict[str, Any], attributes: dict[str, str]) -> bool:
        kinds = set(MEDICINES) if attributes.keys() <= _WEAK else chemical
        is_typed = kinds.intersection(row["semantic_types"] or ()) if chemical else "strength" in attributes
        return bool(is_typed and row["relation"] == "same" and row["confidence"] >= 0.5)

    def reading(ways: list[list[str]], attributes: dict[str, str]) -> Reading | None:
        way = next((way for way in ways if all(is_substance(answers[name], attributes) for name in way)), [])
        rows = [answers[name] for name in way]
        if not rows:
            return None
        return Reading(
            concept_ids=list(dict.fromkeys(id for row in rows for id in row["concept_ids"])),
            matched_name=rows[0]["matched_name"],
            relation="broader" if "note" in attributes else "same",
            confidence=min(
                0.7 if attributes.keys() & {"note", "dose"} else 0.95, *(row["confidence"] for row in rows)
            ),
            evidence="Read as a drug order. "
            + " ".join(f'"{name}": {answers[name]["evidence"]}' for name in way),
            attributes={"ingredients": "|".join(row["name"] for row in rows)} | attributes,
        )

    return [reading(*each) for each in parted]


def _without_attributes(text: str) -> tuple[list[list[str]], dict[str, str]]:
    """The ways to name the substances, the fullest first, and the attributes."""
    lists, order = lexicon("drugs"), read_order(text)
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
