"""Link a word to the index's words that it is a form of, or is clipped, contracted or mistyped from."""

import re
from bisect import bisect_left

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from cterm.normalize.coding.book import CodeBook
from cterm.normalize.tables import Link
from cterm.text import spelling

# A diagnosis is worded in nouns or adjectives at will: "hypertensive", "hypertension".
_ENDING = re.compile(
    r"^([a-z]{3,}?)(?:ically|ical|ational|ation|ative|atory|ated|ating|ate|osis|otic|iasis|ious|eous|ous|ive|ional|ion"
    r"|ing|eal|ial|ient|iency|ent|ence|ency|ant|ance|ancy|alized|ic|al|ar|ary|ia|ed|ium|um|us|ism|ity|ly|is|ness|y|e|a|i|o)?$"
)
_LATIN = {"sodium": "natr", "potassium": "kal", "glucose": "glyc", "sugar": "glyc"}
_MOST = 40
# The weights of a stem that five categories have, and of one that only one has.
_RARE, _ONE_CATEGORY = 5.5, 6.1


def _root(stem: str) -> str:
    return _ENDING.sub(r"\1", stem)


def look_alikes(stem: str, written: str, book: CodeBook, *, is_word: bool) -> dict[str, Link]:
    """The stems that a word may be meant for. One that `is_word` is seldom meant for another."""
    if len(written) < 2 or not written.isalpha():
        return {}
    stems, links = book.by_initial.get(stem[0], []), {}
    is_known = is_word or stem in book.weights
    is_common = is_word or book.weights.get(stem, _RARE) < _RARE
    if not is_known and len(written) > 2:
        links |= dict.fromkeys(_contracted(written, stems, book), Link("contracted", 0.75 if written[3:] else 0.65))
    if not is_known and len(stem) > 4:
        for other, distance, _ in extract(stem, stems, scorer=OSA.distance, score_cutoff=1 + (len(stem) > 7), limit=5):
            is_slip = spelling.mistake(stem, other, spelling.shared_ends(stem, other)[0])
            links[other] = Link("typo", 0.9 if is_slip else 0.8 if distance == 1 else 0.7)
    if not is_known or len(written) <= 5:
        longer = sorted(_starting(written, stems) or _starting(stem, stems), key=book.weights.__getitem__)[:_MOST]
        similarity = 0.6 if is_common else 0.75 if is_known or len(written) == 2 else 0.9
        links |= dict.fromkeys(longer, Link("clipped", similarity))
    root = _root(stem)
    for other in _starting(root, stems) if len(stem) > 3 else ():
        if _root(other) == root and len(other) > 3:
            is_sure = root[5:] or (root[3:] and not (is_common and book.weights[other] > _ONE_CATEGORY))
            links[other] = Link("form", 0.92 if is_sure else 0.6)
        elif len(root) > 5 and other not in links:
            links[other] = Link("root", 0.6)
    links.pop(stem, None)
    return links


def level_of(direction: str, substance: str, book: CodeBook) -> list[str]:
    """The words for too much or too little of something in the blood: hypercalcemia for high calcium."""
    start = direction + _LATIN.get(substance, substance)[:4]
    return [each for each in _starting(start, book.by_initial.get("h", [])) if each.endswith("emia")]


def _starting(start: str, stems: list[str]) -> list[str]:
    return stems[bisect_left(stems, start) : bisect_left(stems, start + "~")]


def _contracted(written: str, stems: list[str], book: CodeBook) -> list[str]:
    """The stems whose start has all a word's letters in order, and few consonants between them."""
    found = []
    for letters in dict.fromkeys([written, written.removesuffix("s")]):
        pattern = re.compile("(.*?)".join(letters))
        for other, _, _ in extract(letters, stems, scorer=LCSseq.similarity, score_cutoff=len(letters), limit=None):
            if fit := pattern.match(other):
                skipped = len(re.sub("[aeiouy]", "", "".join(fit.groups())))
                if skipped <= len(letters) // 2:
                    found.append((skipped, book.weights[other], other))
    return [other for _, _, other in sorted(found)[: _MOST // 3]]
