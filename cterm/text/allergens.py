"""Read a list of allergies by its shape: each allergen, known to the vocabulary or not, with its reaction."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.text.assertion import Note
from cterm.text.clauses import CLAUSE_WORDS
from cterm.text.sentences import BULLET

NONE_KNOWN = re.compile(
    r"(?i)\bnk[df]?a\b"
    r"|\b(?:no|nil|denies|without|not)"
    r"(?: (?:any|known|other|drug|medication|medicine|food|active|or|and|have))*"
    r" (?:allerg(?:y|ies)|drug intolerances?)\b(?! (?:to|symptoms?|testing))"
    r"|\bnot allergic to any|\bno allergies to (?:any )?(?:medic|drug)\w+"
    r"|\ballerg(?:y|ies)(?: reviewed)? ?[:,–-]?\s{1,4}(?:none|nil|no|denie[sd])(?: known| reported)?"
    r"(?= ?[.,;\n]| *$|  )"
)
_BEFORE = re.compile(
    r"(?i)\b(?:(?:allerg\w+(?: reaction)?|anaphyla\w+|intoleran\w+|hypersensitivity) (?:to|of)"
    r"|allergies (?:include|are)|allergy is to)\b:?"
)
_AFTER = re.compile(
    r"(?i)(?<![\w-])(?P<name>[a-z][a-z-]{2,30})[ -](?:allerg(?:y|ic)|hypersensitivity)\b(?! to)"
    r"(?: \((?P<aside>[^()\n]{1,80})\))?"
)
_GIVES = re.compile(
    r"(?i)(?<![\w-])(?P<name>[a-z][a-z-]{2,30})"
    r" (?:cause[sd]?|gives? h\w\w|gave h\w\w) (?P<said>hives|anaphylaxis)"
)
_HAD = re.compile(
    r"(?i)\b(?:had|gets|got|developed|develops|broke out in) (?:an? )?"
    r"(?P<said>hives|urticaria|angioedema|anaphylaxis|rash(?= with| to))"
    r" (?:with|to|from|on|after)(?: taking| starting)? (?P<name>[a-z][a-z-]{2,30})"
)
_HINTS = ("allerg", "anaphyla", "intoleran", "hypersens", "hives", "urticaria", "angioedema", "rash ")
_CAUSES = r"(?:which |it |both )?(?:cause[sd]?|causing|gives?|gave)"
_LINK = rf" (?:and|or|with|in|as|but|so|since|which|{_CAUSES})\b"
_NAME = rf"[a-z](?:(?!{_LINK}| (?:is|are|was|were|for|-) )[\w /'-])*?[a-z\d]"
_ITEM = re.compile(
    rf"(?i)[\s,;.:*•|-]*(?:(?:and|or|also|both|the|to) )*(?P<name>{_NAME})(?![\w'])"
    rf"(?= *(?:[,;.:(\[\n|\t–—]|$|- |->|  )|{_LINK})(?: ?\[[^\]\n]{{1,40}}\])?"
    rf"(?: *\((?P<aside>[^()\n]{{1,80}})\)|,? *(?:[:–—|\t]|->|- |  |{_CAUSES}(?: her| him)?\b|with(?= ))"
    r"[ |\t]*(?:reaction:? )?(?P<said>[^,;.|\n]{2,60}))?"
)
_NO_ALLERGEN = re.compile(
    r"(?i)\b(?:no|not|none|nil|nk[df]?a|unknown|known|reviewed|see|denies|allerg\w+|reactions?|severity"
    r"|seasonal|environmental|medications?|start|avoid|any|only|other|an?|these|those|true|severe|mild|unable|tolerat\w+|carries|tak(?:es|ing)|uses"
    r"|the|and|of|with|for|could|might|both|in|at|on|as"
    rf"|{'|'.join(sorted(CLAUSE_WORDS))})\b|^(?:drugs?|foods?)$"
)
_CELL_END = re.compile(r" *[|\t]")
_MOST_WORDS, _LONGEST = 4, 250


class Allergen(NamedTuple):
    """The ends of an allergen's name, and of the words that tell its reaction."""

    start: int
    end: int
    reaction: tuple[int, int] | None = None
    is_named: bool = False  # by "allergic to", so that it is no reaction or problem
    must_be_drug: bool = False  # "developed hives on" may as well go on with a site


def allergens_of(note: Note) -> list[Allergen]:
    """Those under a heading for allergies, after "allergic to", and before "allergy", in order."""
    text, lists = note.text, list(note.lines(["allergy"]))
    found: dict[int, Allergen] = {}
    if any(map(text.lower().__contains__, _HINTS)):
        found = {
            each.start(): _allergen(each)
            for each in [*_AFTER.finditer(text), *_GIVES.finditer(text)]
            if not _NO_ALLERGEN.search(each["name"])
        }
        found |= {
            each.start("name"): _allergen(each)._replace(must_be_drug=True) for each in _HAD.finditer(text)
        }
        for cue in _BEFORE.finditer(text):
            clause = text[cue.end() : min(note.sentence(cue.end())[1], cue.end() + _LONGEST)].partition(";")[
                0
            ]
            for place, each in enumerate(_listed(text, cue.end(), cue.end() + len(clause))):
                told = (
                    (cue.start(), text.index(" ", cue.start())) if cue[0].lower().startswith("ana") else None
                )
                found[each.start] = each._replace(is_named=not place, reaction=each.reaction or told)
    found |= {each.start: each for start, end in lists for each in _listed(text, start, min(end, len(text)))}
    return [found[start] for start in sorted(found)]


def _allergen(item: re.Match[str]) -> Allergen:
    told = [name for name in ("aside", "said") if item.groupdict().get(name)]
    return Allergen(*item.span("name"), item.span(told[0]) if told else None)


def _listed(text: str, start: int, end: int) -> Iterator[Allergen]:
    bullet = BULLET.match(text, start, end)
    place = bullet.end() if bullet else start
    none = NONE_KNOWN.match(text, place, end)  # "NKDA; latex" has an allergy that is no drug's
    place = none.end() if none else place
    while item := _ITEM.match(text, place, min(end, place + _LONGEST)):
        allergen = _allergen(item)
        is_remark = none and not allergen.reaction and "." in text[none.end() : allergen.start]
        if is_remark or _NO_ALLERGEN.search(item["name"]) or len(item["name"].split()) > _MOST_WORDS:
            return
        yield allergen
        place = item.end()
        if _CELL_END.match(text, place, end):  # the row goes on with a severity or a date
            return
