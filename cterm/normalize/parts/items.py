"""A cell of diagnoses may be a list. Each item is coded alone, so words never cross items."""

import re

from cterm.db.session import Database
from cterm.normalize.answer import Answer
from cterm.normalize.matching import Matcher
from cterm.normalize.parts.diagnoses import Coding, read_diagnoses

_SURE = re.compile(r"[;\n\\|]")
_MAYBE = re.compile(
    r"(?i)[;\n\\|,&+]|\band\b(?!/)| (?:due to|secondary to|2/2|with|w/|on) |(?<=\w\w)(?<!\band) ?/(?= ?\w\w)"
)
_MOST_ITEMS = 20


def code_cells(
    db: Database, texts: list[str], answers: list[Answer], matcher: Matcher
) -> list[Coding | None]:
    """The coding of each text, as a whole or, where that reads better, item by item."""
    wholes = read_diagnoses(db, texts, answers)
    wholes = [
        whole if len(_items(_SURE, text)) == 1 else None for text, whole in zip(texts, wholes, strict=True)
    ]
    ways = [
        [way for way in (_items(_SURE, text), _items(_MAYBE, text)) if 1 < len(way) <= _MOST_ITEMS]
        if whole is None or whole.relation != "same"
        else []
        for text, whole in zip(texts, wholes, strict=True)
    ]
    names = [
        _names_of_parts(answer, matcher) if each else [] for answer, each in zip(answers, ways, strict=True)
    ]
    asked = sorted({item for each in (*ways, names) for way in each for item in way})
    if not asked:
        return wholes
    rows = matcher.match_texts(asked)
    concepts = {item: row.concept_ids for item, row in zip(asked, rows, strict=True)}
    for place, own in enumerate(names):
        # Cut at its "and", "breast and ovarian cancer" would lose a concept that the engine is sure of.
        if own:
            sure = set(answers[place].concept_ids)
            kept = [way for way in ways[place] if sure <= {id for item in way for id in concepts[item]}]
            ways[place] = kept or [own]
    coded = dict(zip(asked, read_diagnoses(db, asked, rows), strict=True))
    for row, coding in zip(rows, coded.values(), strict=True):
        if coding and keeps_concept(row, coding):
            coding.concept_ids = row.concept_ids
    return [
        max(
            filter(None, [whole, *(_joined(way, coded) for way in each)]),
            key=lambda option: (option.confidence >= 0.5, -len(" ".join(option.unmatched_words).split())),
            default=None,
        )
        for whole, each in zip(wholes, ways, strict=True)
    ]


def keeps_concept(answer: Answer, coding: Coding) -> bool:
    """Whether the term's own concept stands beside the code, rather than the code's."""
    is_one = len(answer.concept_ids) == 1 and "|" not in coding.code and not coding.has_own_concept
    return answer.is_same and (is_one or answer.stage == "exact")


def _names_of_parts(answer: Answer, matcher: Matcher) -> list[str]:
    """The names of a sure composite's concepts, each with the words that it leaves over."""
    if answer.stage != "composite" or not answer.is_sure:
        return []
    concepts = matcher.tables.concepts(answer.concept_ids)
    return [
        " ".join([*answer.unmatched_words, each.name]) for id in answer.concept_ids if (each := concepts[id])
    ]


def _items(separator: re.Pattern[str], text: str) -> list[str]:
    return [item.strip() for item in separator.split(text) if re.search(r"\w", item)] or [text]


def _joined(items: list[str], coded: dict[str, Coding | None]) -> Coding | None:
    found = {item: coding for item in items if (coding := coded[item]) and coding.confidence >= 0.5}
    if not found:
        return None
    codings = list({coding.code: coding for coding in found.values()}.values())
    unmatched = [
        word for item in items for word in (found[item].unmatched_words if item in found else [item.lower()])
    ]
    reasons = (f'"{item}": {found[item].evidence if item in found else "No code."}' for item in items)
    return Coding(
        concept_ids=[id for each in codings for id in each.concept_ids],
        matched_name="|".join(each.matched_name for each in codings),
        confidence=min(each.confidence for each in codings),
        evidence="Read as a list. " + " ".join(reasons),
        relation="broader" if unmatched else "same",
        unmatched_words=unmatched,
        attributes={
            name: "|".join(each.attributes.get(name, "") for each in codings)
            for coding in codings
            for name in coding.attributes
        },
        code="|".join(each.code for each in codings),
        has_own_concept=True,
    )
