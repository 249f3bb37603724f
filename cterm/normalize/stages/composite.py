"""The `composite` stage: "breast and ovarian cancer" is two concepts, unless the whole is a better one."""

import re
from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.kinds import ANATOMY, DISORDERS, MEDICINES
from cterm.normalize.rules import DOUBTFUL
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Mention
from cterm.shortforms.forms import heads_in
from cterm.shortforms.senses import Lexicon
from cterm.text.words import fold

# "Breast" is a concept too, so a reading whose parts share words must win when both are good.
_SHARING_BONUS = 1.5
_MOST_PARTS, _MOST_SHARED = 6, 5
_CONJUNCTION = re.compile(r" (?:and|or|and/or|&|\+|plus|as well as) |[^\W\d_]{2} ?/ ?[^\W\d_]{2}")
# A semicolon parts a list's items for sure. A comma may only turn a name round: "anemia, hemolytic".
_SEMICOLON, _COMMA = re.compile(r"[^\W\d_] ?; ?\S"), re.compile(r"[^\W\d_]{3}, [^\W\d_]{3}")
_BETWEEN = re.compile(r",? (?:and ?/ ?or|and|or|&|\+|plus|as well as) |, | ?/ ?| ?; ?")


class _Whole(NamedTuple):
    place: int
    parts: list[list[str]]
    joined_by: str  # semicolons, conjunctions or commas

    def ways(self) -> list[list[str]]:
        """Each part may borrow the first part's opening words and the last part's closing words."""
        first, last = self.parts[0], self.parts[-1]
        reach = _MOST_SHARED if self.joined_by == "conjunctions" else 1
        return [
            [
                " ".join(
                    first[: opening * (place > 0)]
                    + part
                    + last[len(last) - closing * (place < len(self.parts) - 1) :]
                )
                for place, part in enumerate(self.parts)
            ]
            for closing in range(min(len(last), reach))
            for opening in range(min(len(first), reach))
        ]


def with_composites(
    mentions: Sequence[Mention],
    answers: list[Answer],
    tables: Tables,
    answer_parts: Callable[[list[tuple[Mention, str]]], list[Answer]],
    top: int,
) -> None:
    """Replace the answers whose terms are better read as several."""
    split = [
        _split(place, mentions[place], each) for place, each in enumerate(answers) if each.stage != "exact"
    ]
    wholes = _without_turned_names([each for each in split if each], tables)
    if not wholes:
        return
    ways = [each.ways() for each in wholes]
    asked = list(
        dict.fromkeys(
            (whole.place, part)
            for whole, own in zip(wholes, ways, strict=True)
            for way in own
            for part in way
        )
    )
    found = dict(zip(asked, answer_parts([(mentions[place], part) for place, part in asked]), strict=True))
    for (place, _, joined_by), own in zip(wholes, ways, strict=True):
        merits = [
            round(prod(_merit(found[place, part]) for part in way) * (_SHARING_BONUS if number else 1), 6)
            for number, way in enumerate(own)
        ]
        way = own[max(range(len(own)), key=lambda number: (merits[number], number))]
        parts, whole = [found[place, part] for part in way], answers[place]
        joined = _joined(way, parts, top)
        if joined and _wins(joined, parts, whole, joined_by):
            answers[place] = joined
        elif joined_by == "semicolons" and whole.relation != "broader":
            whole.confidence = min(whole.confidence, DOUBTFUL)  # words never cross the items of a list


def _split(place: int, mention: Mention, answer: Answer) -> _Whole | None:
    text = mention.written_out.long_form if mention.written_out else mention.text
    if answer.is_same and ";" not in text:
        return None
    key = re.sub("^(both|either) ", "", fold(text)).rstrip(";, ")
    marks = {"semicolons": _SEMICOLON, "conjunctions": _CONJUNCTION, "commas": _COMMA}
    joined_by = next((name for name, mark in marks.items() if mark.search(key)), None)
    parts = [part.strip(" -").split(" ") for part in _BETWEEN.split(key)] if joined_by else []
    return _Whole(place, parts, joined_by) if joined_by and 2 <= len(parts) <= _MOST_PARTS else None


def _without_turned_names(wholes: list[_Whole], tables: Tables) -> list[_Whole]:
    """Most commas only turn a name round. A list has a short form, a disorder, a drug or three names."""
    items = [" ".join(part) for each in wholes if each.joined_by == "commas" for part in each.parts]
    if not items:
        return wholes
    named, senses = (
        tables.concepts_named(items),
        Lexicon(tables.db, heads_in(" ".join(each for each in items if " " not in each))),
    )
    concepts = tables.concepts([concept_id for ids in named.values() for concept_id in ids])

    def is_list(keys: set[str]) -> bool:
        types = [concept.types for key in keys for each in named.get(key, ()) if (concept := concepts[each])]
        is_typed = any(not each or not {*DISORDERS, *MEDICINES}.isdisjoint(each) for each in types)
        is_typed = is_typed and sum(key in named for key in keys) >= len(keys) - 1
        return is_typed or len(keys & named.keys()) > 2 or any(map(senses.senses, keys))

    return [each for each in wholes if each.joined_by != "commas" or is_list(set(map(" ".join, each.parts)))]


def _merit(part: Answer) -> float:
    return (part.confidence if part.concept else 0) * (1 if part.relation == "same" else 0.5)


def _joined(texts: list[str], parts: list[Answer], top: int) -> Answer | None:
    ids = list(dict.fromkeys(concept_id for part in parts for concept_id in part.concept_ids))
    if len(ids) < 2 or not all(map(_merit, parts)):
        return None
    reasons = (
        f'"{text}" is {part.concept.name}: {part.evidence}'
        for text, part in zip(texts, parts, strict=True)
        if part.concept
    )
    return Answer(
        "Read as parts. " + " ".join(reasons),
        ids,
        parts[0].concept,
        "composite",
        "parts",
        min(part.confidence for part in parts),
        "same" if all(part.relation == "same" for part in parts) else "broader",
        parts[0].matched_name,
        list(dict.fromkeys(word for part in parts for word in part.unmatched_words)),
        [part.candidates[0] for part in parts][:top],
    )


def _wins(joined: Answer, parts: list[Answer], whole: Answer, joined_by: str) -> bool:
    if joined_by == "semicolons":
        return True
    types = [part.concept.types for part in parts if part.concept and part.concept.types]
    body_parts = sum(each[0] in ANATOMY for each in types)
    if (
        joined_by == "conjunctions"
    ):  # reading only one of the parts is not reading the term, however sure that part is
        return (
            body_parts in (0, len(types))
            and joined.confidence > (0.4 if joined.is_sure else 1) * whole.confidence
        )
    # "Infection, Klebsiella" is a name turned round, and "asthma, gout" a list.
    is_of_a_kind = len(parts) > 2 or any(
        all(set(kinds) & set(each) for each in types) for kinds in (DISORDERS, MEDICINES)
    )
    return is_of_a_kind and not body_parts and joined.confidence >= 0.7 and joined.relation == "same"
