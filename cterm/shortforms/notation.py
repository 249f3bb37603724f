"""Short forms with a number in them, which no list can hold: 3/7, 2/52, q6h, G2P1."""

import re
from collections.abc import Iterator

from cterm.shortforms.choosing import Choice
from cterm.shortforms.context import Note
from cterm.shortforms.senses import Sense

_AMOUNT = r"\d\d?(?:\.5)?(?: ?[-–] ?\d\d?)?"
_FRACTION = re.compile(rf"(?:(?<![\w/.])|(?<=\bx)|(?<=[a-z]\.))({_AMOUNT})/(7|12|24|40|52|60)(?![\w/]|\.\d)")
_EVERY = re.compile(rf"(?i)(?<![\w/])q\.? ?({_AMOUNT})\.? ?(h|hrs?|hours?|min|d|wks?)\b")
_PREGNANCIES = re.compile(r"\bG ?(\d\d?),? ?P ?(\d{1,4}(?:\+\d)?)\b")

# The denominator is how many of the unit make the next one up.
_UNITS = {"7": "day", "12": "month", "24": "hour", "40": "week", "52": "week", "60": "minute"}
_EVERY_UNITS = {"h": "hour", "m": "minute", "d": "day", "w": "week"}
_DURATION_BEFORE = re.compile(
    r"(?i)\b(?:for|x|in|last|past|next|over|within|after|every|approx|about|further|another|r/v|review|f/u)\W{0,2}\Z"
)
_DURATION_AFTER = re.compile(
    r"(?i) ?(?:ago|hx|h/o|history|of|course|time|duration|prior|post|later|old|pregnant|gestation|if|then)\b"
)
_MEASURE_BEFORE = re.compile(
    r"(?i)\b(?:bp|pressure|va|vision|acuity|snellen|eyes?|score[sd]?|scoring|gad-?7?|phq-?9?|nodes?|dated?|dob)\b[^.\n]{0,16}\Z"
)
_DATE_BEFORE = re.compile(r"(?i)\b(?:on|from|until|lmp|edd|due)\W{1,2}\Z")


def find_notation(note: Note) -> Iterator[tuple[int, int, Choice]]:
    """The start, end and reading of each such form."""
    for each in _FRACTION.finditer(note.text):
        if confidence := _duration_confidence(note, each):
            long_form = _counted(each[1], _UNITS[each[2]]) + (" of pregnancy" if each[2] == "40" else "")
            yield _reading(each, long_form, confidence)
    for each in _EVERY.finditer(note.text):
        yield _reading(each, f"every {_counted(each[1], _EVERY_UNITS[each[2][0].lower()])}", 0.98)
    for each in _PREGNANCIES.finditer(note.text):
        yield _reading(each, f"gravida {each[1]} para {each[2]}", 0.98)


def _duration_confidence(note: Note, found: re.Match[str]) -> float:
    """How surely a fraction is a length of time, and not a date, a score or a blood pressure. 0: not one."""
    before = note.text[max(0, found.start() - 30) : found.start()]
    after = note.text[found.end() : found.end() + 20]
    is_cued = bool(_DURATION_BEFORE.search(before) or _DURATION_AFTER.match(after))
    if found[0] == "24/7" or float(re.split(" ?[-–]", found[1])[0]) > 52:
        return 0.0
    if found[2] in ("24", "40", "60") and not is_cued:
        return 0.0
    if not is_cued and (_MEASURE_BEFORE.search(before) or _DATE_BEFORE.search(before)):
        return 0.0
    if found[2] == "52" or note.region == "uk":
        return 0.97 if is_cued else 0.9
    if note.region == "us":
        return 0.5 if re.match(r"(?i) (?:ago|hx|history)", after) else 0.0
    return 0.9 if is_cued else 0.6


def _counted(amount: str, unit: str) -> str:
    return f"{amount} {unit}" if amount == "1" else f"{amount} {unit}s"


def _reading(found: re.Match[str], long_form: str, confidence: float) -> tuple[int, int, Choice]:
    return found.start(), found.end(), Choice(Sense(found[0], long_form, "notation"), confidence)
