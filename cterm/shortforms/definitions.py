"""Find where a text defines its short forms: "long form (SF)" and "SF (long form)".

The candidates are those of Schwartz and Hearst (2003). Where they take the shortest long form that
holds the letters in order, this takes the best-scoring alignment, and then tries the initials in any
order. Each bracket looks back over a bounded stretch, so the time is linear in the text's length.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

DEFINED_CONFIDENCE = 0.99

_LOOK_BACK = 200
_LONGEST_FORM = 14
_START = re.compile(r"(?<![^\W_])[^\W_]")
_END = re.compile(r"[^\W_](?![^\W_])|[^\w\s]")
_START_TO_END = re.compile(r"[^\W_]+")
# A look-ahead, so that a bracket inside another is found too.
_BRACKET = re.compile(r"(?=(\((?:[^()\n]|\([^()\n]{0,40}\)){1,150}\)|\[[^][()\n]{1,40}\]))")
_CLAUSE_END = re.compile(r"[.!?;:]\s|\n\s*\n|\s[(\[](?![^()\[\]]*[)\]])")
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_FUNCTION_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"]
)
# No name runs across one of these.
_SENTENCE_WORDS = frozenset(
    ["is", "are", "was", "were", "has", "have", "had", "that", "which", "we", "been", "than"]
)
_ROMAN = re.compile(r"[IVX]{1,4}|[ivx]{1,4}")
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi"
_SERIES = (_NUMERALS.split(), _NUMERALS.upper().split(), list("ABCDEFGH"))

# What an alignment gains for a letter that starts a word, and loses for each flaw.
_INITIAL = 1.0
_INNER_LETTER = 0.3
_WORD_WITHOUT_INITIAL = 0.6
_SKIPPED_WORD = 1.1
_SKIPPED_PART = 0.3
_SKIPPED_FUNCTION_WORD = 0.15
_OUT_OF_ORDER = 1.4
_LOWEST_SCORE = -1.0


class Definition(NamedTuple):
    """A short form and its long form, with the short form's offsets (the end is exclusive)."""

    short_form: str
    long_form: str
    start: int
    end: int


class _Word(NamedTuple):
    text: str  # in lower case
    start: int
    is_part: bool  # joined to the word before it, as by a hyphen


def find_definitions(text: str) -> list[Definition]:
    """Every definition in the text, in order."""
    found = (
        _after_long_form(text, each) or _before_long_form(text, each) or _both_inside(text, each)
        for each in _BRACKET.finditer(text)
    )
    return [definition for definition in found if definition]


def _after_long_form(text: str, bracket: re.Match[str]) -> Definition | None:
    """Read "long form (SF)", where the bracket may go on: "(SF; n = 12)", "(SF, also SF2)"."""
    opening = bracket.start()
    short = re.split(r"[;,:] |;| or ", bracket[1][1:-1])[0].strip(" \"'“”")
    if not _could_be_short(short) or is_list_marker(short, text, opening):
        return None
    floor = max(0, opening - _LOOK_BACK)
    # A bracket that touches a word is part of a formula, such as poly(A), unless it holds capitals.
    if text[opening - 1 : opening].strip() and not re.search("[A-Z].*[A-Z]", short):
        return None
    floor = max([floor, *(each.end() for each in _CLAUSE_END.finditer(text, floor, opening))])
    end = floor + len(text[floor:opening].rstrip().rstrip(',"”'))
    start = _long_form_start(short, text, floor, end)
    if start is None:
        return None
    place = text.index(short, opening)
    return Definition(short, " ".join(text[start:end].split()), place, place + len(short))


def _before_long_form(text: str, bracket: re.Match[str]) -> Definition | None:
    """Read "SF (long form)"."""
    opening = bracket.start()
    before = re.compile(r"(?<![\w/-])(\w[\w/-]{1,9}) ?\Z").search(text, max(0, opening - 12), opening)
    if not before or not re.search(r".[A-Z\d]", before[1]) or not _could_be_short(before[1]):
        return None
    inside = re.split(r"[;,] ", bracket[1][1:-1])[0].rstrip()
    floor, end = opening + 1, opening + 1 + len(inside)
    if _could_be_short(inside) and len(inside) < 2 * len(before[1]):
        return None
    start = _long_form_start(before[1], text, floor, end)
    if start is None or text[floor:start].strip(" \"'“") not in ("", "the", "a", "an", "for", "or"):
        return None
    return Definition(before[1], text[start:end].rstrip('"”'), *before.span(1))


def _both_inside(text: str, bracket: re.Match[str]) -> Definition | None:
    """Read "(long form, SF)"."""
    found = re.fullmatch(r"\(([^,;]+)[,;] ([\w-]*[A-Z][\w-]*[A-Z]\w*)\)", bracket[1])
    if not found or not _could_be_short(found[2]):
        return None
    opening = bracket.start()
    end, place = opening + found.end(1), opening + found.start(2)
    start = _long_form_start(found[2], text, opening + 1, end)
    if start is None:
        return None
    return Definition(found[2], text[start:end], place, place + len(found[2]))


def is_list_marker(form: str, text: str, place: int, *, alone: bool = True) -> bool:
    """Whether a bracketed numeral or letter has the one before or after it nearby, as (iii) is near (iv)."""
    around = text[max(0, place - 1_000) : place + 1_000]
    for series in _SERIES:
        if form in series:
            at = series.index(form)
            if any(f"({other})" in around for other in series[max(0, at - 1) : at + 2] if other != form):
                return True
    return alone and form in _SERIES[0]  # in lower case, a numeral is not a form that a text defines


def _could_be_short(form: str) -> bool:
    letters = sum(map(str.isalpha, form))
    return (
        0 < len(form) <= _LONGEST_FORM
        and form[0].isalnum()
        and form.count(" ") <= 2
        and (letters >= 2 or (letters == 1 and form.upper() == form))
        and not re.search(r"[=<>%]|^[\d.]+ |^(?:[Ff]ig|[Tt]able|see)\b", form)
    )


def _long_form_start(short: str, text: str, floor: int, end: int) -> int | None:
    """Where in text[floor:end] the long form that runs up to `end` starts."""
    letters = "".join(filter(str.isalnum, short.lower()))
    words = [
        _Word(each[0].lower(), each.start(), bool(text[each.start() - 1 : each.start()].strip(" \n\t(")))
        for each in _WORD.finditer(text, floor, end)
    ][-(3 * len(letters) + 6) :]
    breaks = [place for place, word in enumerate(words) if word.text in _SENTENCE_WORDS]
    words = words[breaks[-1] + 1 :] if breaks else words
    if not words or (words[-1].text in _FUNCTION_WORDS and words[-1].text != "a"):
        return None
    if len(letters) == 1:
        fits = words[-1].text[0] == letters and len(words[-1].text) > 2 and not _ROMAN.fullmatch(short)
        return words[-1].start if fits else None
    score, first = _in_order(letters, words)
    if re.search("[A-Z]s$", short):  # a plural that the long form may lack
        score, first = max((score, first), _in_order(letters[:-1], words))
    if sum(map(str.isupper, short)) >= 2 and not _ROMAN.fullmatch(short):
        score, first = max((score, first), _in_any_order(letters, words))
    if score < _LOWEST_SCORE and re.fullmatch(r"[A-Z]+\d[A-Z]*", short):  # "triiodothyronine (T3)"
        score, first = _in_order("".join(filter(str.isalpha, letters)), words)
    if score < _LOWEST_SCORE and sum(map(str.isupper, short)) >= 3:
        score, first = _within_one_name(letters, words)
    is_wordlike = len(short) > 3 and short[1:].islower() and short.isalpha()
    if score < (0.0 if is_wordlike else _LOWEST_SCORE):
        return None
    while first and words[first].is_part and _is_prefix(words[first - 1], words[first]):
        first -= 1
    start = words[first].start
    if not _is_balanced(text[start:end]):  # it starts inside a formula: take all of that
        start = max(floor, text.rfind(" ", floor, start) + 1)
    long = text[start:end]
    repeats = re.search(rf"(?<!\w){re.escape(short)}(?!\w)", long) and len(letters) > 1
    return start if _is_balanced(long) and not repeats and len(long) > len(short) + 1 else None


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


def _is_prefix(word: _Word, following: _Word) -> bool:
    """Whether a part belongs to the name that follows, as the "3" of "3-methylindole" does."""
    return len(word.text) <= 2 or word.text in ("non", "alpha", "beta", "gamma") or following.text.isdigit()


def _in_order(letters: str, words: list[_Word]) -> tuple[float, int]:
    """The best score, and first word, with which the letters are spelled by the words up to the last."""
    impossible = float("-inf")

    @cache
    def rest(done: int, place: int) -> float:
        if place == len(words):
            return 0.0 if done == len(letters) else impossible
        return max(rest(done, place + 1) - _cost_of_skipping(words[place]), using(done, place, False))

    def using(done: int, place: int, needs_initial: bool) -> float:
        word = words[place].text
        if done == len(letters) or (needs_initial and word[0] != letters[done]):
            return impossible
        is_initial = word[0] == letters[done]
        gain = _INITIAL * (0.5 if word in _FUNCTION_WORDS else 1) if is_initial else -_WORD_WITHOUT_INITIAL
        best, position = impossible, -1
        for taken in range(done, len(letters)):
            following = word.find(letters[taken], position + 1)
            if following < 0:
                break
            if taken > done and following > position + 1:
                gain -= _INNER_LETTER
            position = following
            best = max(best, gain + rest(taken + 1, place + 1))
        return best

    scores = [
        (using(0, place, True), place) for place, word in enumerate(words) if word.text not in _FUNCTION_WORDS
    ]
    return max(scores, default=(impossible, 0))


def _cost_of_skipping(word: _Word) -> float:
    if word.text in _FUNCTION_WORDS:
        return _SKIPPED_FUNCTION_WORD
    return _SKIPPED_PART if word.is_part or len(word.text) <= 2 else _SKIPPED_WORD


def _within_one_name(letters: str, words: list[_Word]) -> tuple[float, int]:
    """As `_in_order`, when one long name has the letters in any order: "6-hydroxydopamine (6-OHDA)"."""
    first = max((place for place, word in enumerate(words) if not word.is_part), default=0)
    name = "".join(word.text for word in words[first:])
    fits = len(name) >= max(14, 3 * len(letters)) and Counter(letters) <= Counter(name)
    return (_LOWEST_SCORE if fits else float("-inf")), first


def _in_any_order(letters: str, words: list[_Word]) -> tuple[float, int]:
    """As `_in_order`, when the last words' initials are the letters in another order.

    Letters that start no word may stand inside one, as in "congenital myotonic dystrophy (CDM)" and
    "hereditary non-polyposis colon cancer (HNPCC)", but most must be initials.
    """
    left, best = list(letters), (float("-inf"), 0)
    for place in reversed(range(len(words))):
        word = words[place].text
        if word in _FUNCTION_WORDS or word == "type":
            continue
        if word[0] not in left:
            break
        left.remove(word[0])
        initials = len(letters) - len(left)
        inner = "".join(each.text[1:] for each in words[place:])
        if initials >= max(2, 2 * len(left)) and all(letter in inner for letter in left):
            best = (initials * _INITIAL - _OUT_OF_ORDER - len(left), place)
    return best


class Definitions:
    """What one document's short forms stand for. The first definition of a form holds throughout."""

    def __init__(self, text: str) -> None:
        self.found = find_definitions(text)
        self._long_forms: dict[str, str] = {}
        for each in self.found:
            self._long_forms.setdefault(each.short_form, each.long_form)
        for short, long in list(self._long_forms.items()):
            if re.search("[A-Z]s$", short):
                self._long_forms.setdefault(short[:-1], long.removesuffix("s"))

    def occurrences(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and long form of each defined form in the text, the longest first at a place."""
        if not self._long_forms:
            return
        taken = 0
        for word in _START.finditer(text):
            start = word.start()
            ends = [each.end() for each in _END.finditer(text, start, start + _LONGEST_FORM + 2)]
            for end in reversed(ends if start >= taken else []):
                long = None if text[end : end + 1].isalnum() else self._long_form(text, start, end)
                if long:
                    yield start, end, self.write_out(long, without=text[start:end])
                    taken = end
                    break

    def write_out(self, term: str, without: str = "") -> str:
        """The term with its defined forms written out. "long form (SF)" gives the long form once."""
        if without:  # a definition's own short forms are written out too, but no deeper: they may be circular
            return _START_TO_END.sub(
                lambda word: (
                    word[0]
                    if word[0] == without or len(word[0]) < 2
                    else self._long_forms.get(word[0], word[0])
                ),
                term,
            )
        parts, done = [], 0
        for start, end, long in self.occurrences(term):
            before = term[done:start]
            if before.endswith("(") and term[end : end + 1] in (")", "") and before[:-1].strip():
                parts.append(before[:-1].rstrip())
                done = end + 1
            elif term[end:].lstrip().lower().startswith("(" + long.lower()):
                parts += [before, long]
                done = term.index("(", end) + len(long) + 2
            elif end - start > 1 or len(term) == 1:
                parts += [before, long]
                done = end
        return "".join(parts) + term[done:]

    def _long_form(self, text: str, start: int, end: int) -> str | None:
        form = text[start:end]
        if form not in self._long_forms and re.search("[A-Z]s$", form) and len(form) > 2:
            return self._long_forms.get(form[:-1])
        return self._long_forms.get(form)
