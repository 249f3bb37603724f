"""The rules that hold a code back, whatever its score."""

import re
from collections.abc import Iterator

from cterm.normalize.coding.book import ONE_CATEGORY
from cterm.normalize.coding.diagnosis import GUESSES, Diagnosis
from cterm.normalize.coding.ways import Way
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import read_wording
from cterm.text.markers import role_of

_ROUNDABOUT = frozenset(["see", "see also", "swap", "root", "form", *GUESSES])


def doubts(diagnosis: Diagnosis, way: Way, ways: list[Way]) -> Iterator[str]:
    """A word that decides the code is never dropped, and is only added where no code fits without it."""
    if way.lacks_site:
        yield "the index asks for the neoplasm's site"
    yield from _of_dropped_words(diagnosis, way)
    yield from _of_guesses(diagnosis, way, ways)
    yield from _of_added_words(diagnosis, way, ways)


def _of_dropped_words(diagnosis: Diagnosis, way: Way) -> Iterator[str]:
    lists = word_lists()
    for place in way.left_over:
        word, stem = diagnosis.written[place], diagnosis.stems[place]
        if place in diagnosis.procedures or stem in lists.procedures:
            yield f'"{word}" is a procedure'
        if role_of(stem) == "changes" or not way.descent.code.startswith(lists.chapter_codes.get(stem, "")):
            yield f'"{word}" makes the term something else'
        if re.fullmatch(r"(?:19|20)\d\d", word):
            yield f"{word} may make it a history"


def _of_guesses(diagnosis: Diagnosis, way: Way, ways: list[Way]) -> Iterator[str]:
    minor = word_lists().minor
    covered = [(at, by) for at, by in enumerate(way.cover.by) if by and diagnosis.stems[at] not in minor]
    for place, by in covered if len({diagnosis.stems[at] for at, _ in covered}) == 1 else ():
        is_guess = by.kind in (*GUESSES, "form", "root", "short form") and len(diagnosis.written[place]) <= 4
        if is_guess or by.kind == "swap":
            yield "only a guess at one word links the two"
    is_referred = way.entry.source == "see" and way.lacking
    roundabout = [at for at, by in covered if is_referred or by.kind in _ROUNDABOUT]
    for rival in ways if diagnosis.sites and roundabout else ():
        if _is_line_without_site(diagnosis, rival) and rival.descent.code[:3] != way.descent.code[:3]:
            for word in [diagnosis.written[at] for at in roundabout if rival.cover.values[at] == 1]:
                yield f'the index gives {rival.descent.code} for "{word}" itself'


def _of_added_words(diagnosis: Diagnosis, way: Way, ways: list[Way]) -> Iterator[str]:
    rivals = [
        each
        for each in (ways if way.lacking else ())
        if each.entry_cover >= way.entry_cover - 0.15
        if each.cover.share >= way.cover.share - 0.02 or (way.adds and _loses_a_side(diagnosis, each, way))
        if not any(map(_is_marked, each.lacking))
    ]
    is_one_word = (
        len(diagnosis.stems) == 1
        and diagnosis.weights[0] < ONE_CATEGORY
        and not way.features.get("code_lack_in_concept")
    )
    own = [each for each in ways if each.descent.code == way.descent.code and each.entry.source != "ancestor"]
    is_narrower = all(each.lacks_minor >= 1 and "site" not in each.entry.required for each in own or [way])
    if is_one_word and is_narrower and not way.is_bare:
        yield "the term is one word, and the code is narrower"
    for stems in way.lacking:
        if stems in way.adds and (is_one_word or _is_marked(stems) or _joins(stems, way, ways)):
            yield f'the term lacks the code\'s "{stems[0]}"'
        # A subterm that only the index's path has may tell categories apart, but not the codes of one.
        size = 8 if stems in way.adds or stems == way.entry.wording.required[0] else 3
        for rival in rivals:
            code = rival.descent.code
            if code[:size] != way.descent.code[:size] and (
                rival.descent.stems | rival.entry.stems
            ).isdisjoint(stems):
                yield f'the term lacks "{stems[0]}", and {code} fits as well'


def _is_line_without_site(diagnosis: Diagnosis, way: Way) -> bool:
    """Whether the index has a term's very words, but for a site, with a code that holds for any site."""
    is_line = way.entry.source == "diseases" and way.entry_cover == 1 and not way.lacks_minor
    is_for_any = not (way.descent.node.wording.is_open and "site" in way.descent.stems)
    return is_line and is_for_any and bool(way.left_over) and diagnosis.only_qualify(way.left_over)


def _loses_a_side(diagnosis: Diagnosis, rival: Way, way: Way) -> bool:
    """Whether a rival adds nothing, and loses only a side or the like, which is no reason to add a word."""
    return rival.is_held and diagnosis.only_qualify(set(rival.left_over).difference(way.left_over))


def _joins(stems: Stems, way: Way, ways: list[Way]) -> bool:
    """Whether a word makes one code of two conditions, as "alcoholic" does of cirrhosis with ascites."""
    first, link, _ = way.descent.node.title.partition(" with ")
    kind = read_wording(first).stems
    return bool(link and kind.intersection(stems)) and any(
        each.is_held
        and each.descent.code[:3] != way.descent.code[:3]
        and not any(map(kind.difference(stems).isdisjoint, each.descent.node.wording.required))
        for each in ways
    )


def _is_marked(stems: Stems) -> bool:
    """Whether a word is an attribute's value, or belongs to a chapter of its own."""
    return bool(word_lists().attribute(stems[0])) or not word_lists().chapters.isdisjoint(stems)
