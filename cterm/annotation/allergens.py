"""Read a list of allergies by its shape: each allergen, known to the vocabulary or not, with its reaction."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.text.assertion import Note
from cterm.text.sentences import BULLET

NONE_KNOWN = re.compile(
    r"(?i)\bnk[df]?a\b|\b(?:no|nil|denies(?: any)?|without)(?: (?:known|other|drug|medication|medicine|food|active|or|and))*"
    r" (?:allerg(?:y|ies)|drug intolerances?)\b(?! (?:to|symptoms?|testing))"
    r"|\ballerg(?:y|ies)(?: reviewed)? ?[:–-]?\s{1,4}(?:none|nil|no|denie[sd])(?: known| reported)?\b(?= ?[.,;\n]| *$|  )"
)
_CUE = re.compile(
    r"(?i)\b(?:(?:allerg\w+(?: reaction)?|anaphyla\w+|intoleran\w+|hypersensitivity) (?:to|of)|allergies (?:include|are))\b:?"
)
_AFTER = re.compile(r"(?i)(?<![\w-])(?P<name>[a-z][a-z-]+)[ -](?:allerg(?:y|ic)|hypersensitivity)\b(?! to)")
_ITEM = re.compile(
    r"(?i)[\s,;.:*•|-]*(?:(?:and|or|also|both|the|to) )*(?P<name>[a-z](?:(?! (?:and|or|which|with|cause[sd]?|causing|gives?|gave|in|as|but|so|"
    r"is|are|was|were|for|since|-)\b)[\w /'-])*?[a-z\d])(?![\w'])(?= *(?:[,;.:(\[\n|\t–—]|$|- |->|  )| (?:and|or|which|with|cause[sd]?|causing|gives?|gave|in|as|but|so|since)\b)"
    r"(?: ?\[[^\]\n]{1,40}\])?"
    r"(?: *\((?P<aside>[^()\n]{1,80})\)|,? *(?:[:–—|\t]|->|- |  |(?:which |it )?(?:cause[sd]?|causing|gives?|gave)(?: her| him)?\b|with(?= ))"
    r"[ |\t]*(?:reaction:? )?(?P<said>[^,;.|\n]{2,60}))?"
)
_NO_ALLERGEN = re.compile(
    r"(?i)\b(?:no|not|none|nil|nk[df]?a|unknown|known|reviewed|see|denies|allerg\w+|reactions?|severity|he|she|his|her|patient|pt|"
    r"has|had|have|this|these|those|any|other|an?|seasonal|environmental|medications?|start|avoid|will|we)\b|^(?:drugs?|foods?)$"
)
_MOST_WORDS = 4


class Allergen(NamedTuple):
    """The ends of an allergen's name, and of the words that tell its reaction."""

    start: int
    end: int
    reaction: tuple[int, int] | None = None


def allergens_of(note: Note) -> list[Allergen]:
    """Those under a heading for allergies, after "allergic to", and before "allergy", in order."""
    text, found = note.text, {}
    lists = list(note.lines(["allergy"]))
    lowered = text.lower()
    if any(word in lowered for word in ("allerg", "anaphyla", "intoleran", "hypersens")):
        lists += [(cue.end(), note.sentence(cue.end())[1]) for cue in _CUE.finditer(text)]
        for each in _AFTER.finditer(text):
            aside = re.compile(r" \(([^()\n]{1,80})\)").match(text, each.end())
            if not _NO_ALLERGEN.search(each["name"]) and len(each["name"]) > 2:
                found[each.start()] = Allergen(*each.span("name"), aside.span(1) if aside else None)
    found |= {each.start: each for start, end in lists for each in _listed(text, start, min(end, len(text)))}
    return sorted(found.values())


def _listed(text: str, start: int, end: int) -> Iterator[Allergen]:
    bullet = BULLET.match(text, start, end)
    place = bullet.end() if bullet else start
    while item := _ITEM.match(text, place, min(end, place + 250)):
        if _NO_ALLERGEN.search(item["name"]) or len(item["name"].split()) > _MOST_WORDS:
            return
        told = "aside" if item["aside"] else "said" if item["said"] else None
        yield Allergen(*item.span("name"), item.span(told) if told else None)
        place = item.end()
