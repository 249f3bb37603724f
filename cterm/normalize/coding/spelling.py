"""Link a word to the index's words that it is a form of, or is clipped, contracted or mistyped from."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from cterm.normalize.coding.book import ONE_CATEGORY, CodeBook
from cterm.normalize.coding.diagnosis import Places
from cterm.normalize.tables import Link
from cterm.text import spelling

# A diagnosis is worded in nouns or adjectives at will: "hypertensive", "hypertension".
_ENDING = re.compile(
    r"^([a-z]{3,}?)(?:ically|ical|ational|ation|ative|atory|ated|ating|ate|osis|otic|iasis|ious|eous|ous|ive|ional|ion"
    r"|ing|eal|ial|ient|iency|ent|ence|ency|ant|ance|ancy|alized|ic|al|ar|ary|ia|ed|ium|um|us|ism|ity|ly|is|ness|y|e|a|i|o)?$"
)
_LEVELS = dict.fromkeys(["high", "elevated", "raised"], "hyper") | dict.fromkeys(["low", "decreased"], "hypo")
_LATIN = {"sodium": "natr", "potassium": "kal", "glucose": "glyc", "sugar": "glyc"}
_MOST = 40
# The weight of a stem that five categories have.
_RARE = 5.5


def _root(stem: str) -> str:
    return _ENDING.sub(r"\1", stem)


def look_alikes(stem: str, written: str, book: CodeBook, *, is_word: bool) -> dict[str, Link]:
    """The stems that a word may be meant for. One that `is_word` is seldom meant for another."""
    if len(written) < 2 or not written.isalpha():
        return {}
    stems = book.by_initial.get(stem[0], [])
    links: dict[str, Link] = {}
    is_known = is_word or stem in book.weights
    is_common = is_word or book.weights.get(stem, _RARE) < _RARE
    if not is_known and len(written) > 2:
        links |= _contracted(written, stems, book)
    if not is_known and len(stem) > 4:
        for other, distance, _ in extract(
            stem, stems, scorer=OSA.distance, score_cutoff=1 + (len(stem) > 7), limit=5
        ):
            is_slip = spelling.mistake(stem, other, spelling.shared_ends(stem, other)[0])
            if is_slip or other not in links:
                links[other] = Link("typo", 0.95 if is_slip else 0.8 if distance == 1 else 0.7)
    if not is_known or len(written) <= 5:
        longer = sorted(_starting(written, stems) or _starting(stem, stems), key=book.weights.__getitem__)[
            :_MOST
        ]
        similarity = 0.6 if is_common else 0.85 if is_known or len(written) == 2 else 0.95
        links |= dict.fromkeys(longer, Link("clipped", similarity))
    root = _root(stem)
    for other in _starting(root, stems) if len(stem) > 3 else ():
        if (root in (other, _root(other)) or _root(other) == stem) and len(other) > 3:
            is_sure = root[5:] or (root[3:] and not (is_known and book.weights[other] > ONE_CATEGORY))
            links[other] = Link("form", 0.92 if is_sure else 0.6)
        elif len(root) > 5 and other not in links:
            links[other] = Link("root", 0.6)
    for other in _starting("intra" + stem[:5], book.by_initial.get("i", [])) if len(stem) > 4 else ():
        links[other] = Link("form", 0.75)
    links.pop(stem, None)
    return links


def levels_of(stems: list[str], book: CodeBook) -> Iterator[tuple[Places, str]]:
    """The words for too much or too little of something in the blood: hypercalcemia for high calcium."""
    blood = [place for place, each in enumerate(stems) if each == "blood"]
    for place, direction in enumerate(map(_LEVELS.get, stems)):
        for other, substance in enumerate(stems) if direction else ():
            start = f"{direction}{_LATIN.get(substance, substance)[:4]}"
            for level in _starting(start, book.by_initial.get("h", [])) if len(substance) > 3 else ():
                if level.endswith("emia"):
                    yield tuple(sorted({place, other, *blood})), level


def _starting(start: str, stems: list[str]) -> list[str]:
    return stems[bisect_left(stems, start) : bisect_left(stems, start + "~")]


def _contracted(written: str, stems: list[str], book: CodeBook) -> dict[str, Link]:
    """The stems whose start has all a word's letters in order, and few consonants between them."""
    found = []
    for letters in dict.fromkeys([written, written.removesuffix("s")]):
        pattern = re.compile("(.*?)".join(letters))
        # Who keeps the vowels has kept the consonants: "holter" is not short for hypoaldosteronism.
        most = 2 if len(re.findall("[aeiou]", letters[1:])) > 1 else len(letters)
        for other, _, _ in extract(
            letters, stems, scorer=LCSseq.similarity, score_cutoff=len(letters), limit=None
        ):
            if fit := pattern.match(other):
                skipped = len(re.sub("[aeiouy]", "", "".join(fit.groups())))
                if skipped <= min(most, len(letters) // 2):
                    found.append((skipped, book.weights[other], other))
    likeness = 0.9 if written[3:] else 0.8
    return {
        other: Link("contracted", likeness - 0.1 * bool(skipped))
        for skipped, _, other in sorted(found)[: _MOST // 3]
    }
