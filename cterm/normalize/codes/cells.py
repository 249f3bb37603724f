"""Find in a cell what has the shape of a code, and what text is left beside it."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from cterm.settings import ICD9CM, ICD10CM

ICD10_SHAPE = re.compile(r"(?ai)(?:[A-Z]\d[\dAB]|QA0)(?:\.?[\dA-Z]{1,4})?")
ICD9_SHAPE = re.compile(r"(?ai)(?:\d{3}|V\d\d)(?:\.?\d\d?)?|E\d{3}(?:\.?\d)?")
_ICD = r"(?:(?:[A-Z]\d[\dAB]|QA0)(?:\.?[\dA-Z]{1,4})?|E\d{3}\.\d|\d{3}(?:\.?\d\d?)?)"
_NAMED = r"(?:ICD[- ]?(?P<revision>9|10)(?:[- ]?CM)?(?: codes?)?(?: ?[:=] ?| ))?"
# An id with its prefix, one of UMLS or MeSH, or LOINC's code with its check digit.
_ID = r"[A-Z][\w-]*:(?![A-Z]\d\d|\d{3}\.)\w*\d|(?:[A-Z][\w-]*:)?[CD]\d{6,9}|\d{3,7}-\d"
_START, _END = r"(?<![\w.])", r"(?![\w%]|\.\w)"
_WRITTEN = re.compile(rf"(?i){_START}(?:{_NAMED}(?P<icd>{_ICD})(?!-\d\b){_END}|(?P<other>{_ID}){_END})")
_ANY = re.compile(rf"{_START}(?P<other>(?=[\w.:-]*\d)\w+(?:[.:-]\w+)*){_END}")
# Most terms are turned away by this alone.
_HINT = re.compile(r"(?i)[A-Z]\d[\dAB]|QA0|\d{3}[.-]\d|[A-Z]:\w*\d|ICD|\A\s*\d{3}")
# Vertebrae and trisomies, vitamins, antigens and viruses, drips, isotopes, insulins, a mask, mutations,
# a tumour's stage, a part of complement, a chromosome's bands, and a fever.
_ALSO_WORDS = re.compile(
    r"(?i:T1[0-8]|T2[12]|B1[29]|B[25]7|B100|Q10|S100|P[12]\d|P53|D[125][05]W?|I1[23][135]|F18|C1[134]|Y90|"
    r"U[1235]00|N95|V600|G12|F508|M1A|C4A)|[pq]\d\d(?:\.\d\d?)?|10\d\.\d"
)
_RANGE = re.compile(r"(?i)\b[A-Z]\d\d?\w?(?:\.\w+)?[-–][A-Z]?\d+[AB]?\b|\d\.?\d[-–]\d{3}")
_GAP = "\0"
_MOST_CODES = 50


class Trust(IntEnum):
    """How far something that stands beside a text is taken for a code."""

    NONE = 0  # a bare number
    IF_AGREED = 1  # it is also a word, so only if the text means the same
    IF_CODED = 2  # only if the text has a code too, the same or another
    FULL = 3


class Written(NamedTuple):
    """Something in a cell that has the shape of a code."""

    code: str
    source: str | None  # that which the cell or `--from` names
    is_icd: bool
    trust: Trust
    start: int
    end: int


def written_in(cell: str, from_source: str | None) -> list[Written]:
    """What may be codes, in order."""
    if from_source in (None, ICD9CM, ICD10CM):
        if not (from_source or _HINT.search(cell)):
            return []
        found = list(_WRITTEN.finditer(cell))
    else:
        found = list(_ANY.finditer(cell))
    if not found or len(found) > _MOST_CODES:
        return []
    ranges = [each.span() for each in _RANGE.finditer(cell)]
    return [
        _written(each, from_source)
        for each in found
        if not any(start < each.end() and each.start() < end for start, end in ranges)
    ]


def text_beside(cell: str, codes: Sequence[Written]) -> str:
    """A cell without some codes, and without the brackets and signs that set them off."""
    for each in reversed(codes):
        cell = cell[: each.start] + _GAP + cell[each.end :]
    cell = re.sub(rf"(?i){_GAP}(?:(?:[\s,;|/&+]|\band\b)*{_GAP})+", _GAP, cell)
    cell = re.sub(rf"[(\[]\s*{_GAP}\s*[)\]]", _GAP, cell)
    cell = re.sub(rf"(?:[-–—:=] *)?{_GAP}(?: *[-–—:=])?", " ", cell)
    text = re.sub(r" +(?=[ ,;])", "", cell).strip(" \t\r\n,;|/.*'\"")
    return text[1:-1] if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", text) else text


def _written(found: re.Match[str], from_source: str | None) -> Written:
    groups, before, after = found.groupdict(), found.string[: found.start()], found.string[found.end() :]
    if code := groups["other"]:
        is_prefixed = ":" in code
        source = None if is_prefixed or from_source in (ICD9CM, ICD10CM) else from_source
        trust = Trust.FULL if (is_prefixed or source) and _is_set_off(before, after) else Trust.IF_AGREED
        return Written(code, source, False, trust, *found.span())
    code = groups["icd"]
    if groups["revision"]:
        return Written(code, f"ICD{groups['revision']}CM", True, Trust.FULL, *found.span())
    return Written(code, from_source, True, _trust(code, before, after, from_source), *found.span())


def _trust(code: str, before: str, after: str, from_source: str | None) -> Trust:
    """That of an ICD code, by its own shape and by what stands before and after it."""
    if code.isdigit() and from_source != ICD9CM:
        return Trust.NONE
    if _ALSO_WORDS.fullmatch(code):
        return Trust.IF_AGREED
    if code[0].isalpha() and "." in code:
        return Trust.FULL
    if _is_set_off(before, after):
        # "Weight (250.0)" is a measure.
        is_measure = not from_source and code[-2] == "." and before.strip()
        return Trust.IF_CODED if is_measure else Trust.FULL
    # Does it start or end an item of the cell?
    starts = re.search(r"(?:\A|[;|])\s*\Z", before) and not after.startswith("-")
    ends = re.match(r"\s*[)\]]?\s*(?:[,;|]|\Z)", after) and not re.search(r"\w-\Z", before)
    if code[0].isalpha():
        return Trust.IF_CODED if starts or ends else Trust.IF_AGREED
    return Trust.IF_CODED if from_source and (starts or "." in code) else Trust.IF_AGREED


def _is_set_off(before: str, after: str) -> bool:
    """Whether a code is in brackets with no word, or has a sign between it and the rest of the cell."""
    return bool(
        (re.search(r"(?<!\S)[(\[][^()\[\]a-z]*\Z", before) and re.match(r"[^()\[\]a-z]*[)\]]", after))
        or (not before.strip() and re.match(r"\s+[-(\[]|\s*[–—:|=]", after))
        or (not after.strip() and re.search(r"(?:[–—:|=]|\s-)\s*\Z", before))
    )
