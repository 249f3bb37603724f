"""Make one set of a cell's codes: with the further codes that notes and guidelines ask for, and in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cterm.normalize.coding import combining
from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.book import CodeBook
from cterm.normalize.coding.cells import Cell
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.diagnosis import COVERED
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.ranking import Ranked
from cterm.normalize.coding.tabular import descend
from cterm.normalize.coding.word_lists import word_lists

_PREGNANT = frozenset(["pregnant", "pregnancy"])
_BURN = re.compile(r"T2[0-5]\.[23].*")


def sequenced(cells: Sequence[Cell], coder: Coder) -> list[list[Assignment]]:
    """The codes of each cell, in a coder's order."""
    book, found = coder.book, []
    ruled = [[_as_ruled(each, book) for each in cell.assigned] for cell in cells]
    combined = combining.by_index(combining.by_subject(ruled, coder), coder)
    for cell, assigned in zip(cells, combined, strict=True):
        codes = [each for one in assigned for each in _with_further(one, assigned, cell, book)]
        codes = combining.by_guidelines(_distinct(codes, book), book)
        found.append(_in_order(_distinct(codes, book), book))
    return found


def _as_ruled(one: Assignment, book: CodeBook) -> Assignment:
    diagnosis, words = one.ranked.diagnosis, set(one.ranked.diagnosis.written)
    for rule in guidelines().of("instead"):
        is_meant = words.issuperset(rule.when.split()) and words.isdisjoint(rule.unless.split())
        if rule.holds_for(one.code) and is_meant and (node := book.node(rule.then)):
            return one.becomes(descend(node, diagnosis, has_more=False).code, str(rule))
    return one


def _with_further(
    one: Assignment, assigned: list[Assignment], cell: Cell, book: CodeBook
) -> list[Assignment]:
    """A code, then its other side, its manifestation, what its notes ask for, and what the guidelines add."""
    way, diagnosis, further = one.ranked.way, one.ranked.diagnosis, []
    one = replace(one, left_over=one.left_over + [diagnosis.written[place] for place in way.left_to_second])
    if one.context:
        return [one]
    if one.is_as_ranked:
        if way.descent.other_side:
            reason = "Both sides have no code together (guidelines, I.B.13)"
            further.append(one.becomes(way.descent.other_side, reason))
        if way.entry.manifestation and (node := book.node(way.entry.manifestation)):
            code = descend(node, diagnosis, has_more=True).code
            further.append(one.becomes(code, "The index gives its manifestation"))
        further += _other_acuity(one)
        further += _asked_for(one, [*assigned, *further], cell, book)
    for other in [each.ranked for each in assigned + further if each.ranked is not one.ranked]:
        values = other.diagnosis.cover(other.way.entry.stems | other.way.descent.node.stems).values
        one = one.without(
            [word for word, value in zip(other.diagnosis.written, values, strict=True) if value >= COVERED]
        )
    one, added = _by_guidelines(one, assigned + further, cell, book)
    return [one, *(replace(each, left_over=[], confidence=one.confidence) for each in further + added)]


def _by_guidelines(
    one: Assignment, assigned: list[Assignment], cell: Cell, book: CodeBook
) -> tuple[Assignment, list[Assignment]]:
    """A code without the words that the codes which the guidelines add account for, and those codes."""
    diagnosis, added = one.ranked.diagnosis, []
    is_governed = bool(cell.reasons) or any(each.context for each in assigned)
    if cell.nearest and not is_governed and _PREGNANT.intersection(cell.nearest.ranked.diagnosis.stems):
        diagnosis = cell.nearest.ranked.diagnosis  # a pregnancy holds for each item
    if (rule := guidelines().adding(one.code, diagnosis)) and (node := book.node(rule.then)):
        descent = descend(node, diagnosis, has_more=False)
        values = diagnosis.cover(descent.stems.union(rule.when.split())).values
        one = one.without(
            [word for word, value in zip(diagnosis.written, values, strict=True) if value >= COVERED]
        )
        if not any(each.code.startswith(tuple(rule.unless.split())) for each in assigned):
            added.append(one.becomes(descent.code, str(rule)))
    if diagnosis.weeks and any(each.code[0] == "O" for each in (one, *added)):
        added.append(one.becomes(f"Z3A.{diagnosis.weeks:02}", "A pregnancy takes its weeks"))
        one = one.without([str(diagnosis.weeks), "week", "weeks"])
    return one, added


def _other_acuity(one: Assignment) -> Iterator[Assignment]:
    stems = one.ranked.diagnosis.stems
    if {"acute", "chronic"} <= set(stems) and (lost := {"acute", "chronic"}.intersection(one.left_over)):
        for each in sorted([each for each in one.rivals if each.way.is_held], key=lambda each: -each.odds):
            other = Assignment.of(each)
            if len(other.left_over) == 1 and lost <= each.way.descent.node.stems | each.way.entry.required:
                yield other.becomes(other.code, "Acute and chronic have no code together (guidelines, I.B.8)")
                return


def _asked_for(
    one: Assignment, assigned: list[Assignment], cell: Cell, book: CodeBook
) -> Iterator[Assignment]:
    """The codes that "use additional code" and "code first" name, and that the cell's own words say."""
    is_plain = not cell.reasons and not any(each.context for each in assigned)
    rivals = [*one.rivals, *(cell.nearest.rivals if cell.nearest and is_plain else ())]
    held = [each for each in rivals if each.way.is_held and _is_its_own(each, one.ranked, book)]
    held.sort(key=lambda each: (each.way.entry.wording.is_other, -round(each.way.cover.share, 2), -each.odds))
    taken, ours = {each.code[:3] for each in assigned}, _words_of(one.ranked)
    # The same words give one code: beside a stroke, "hypertension" is not also a secondary one.
    coded = [_words_of(each.ranked) for each in assigned if each.ranked is not one.ranked]
    for other in [*map(Assignment.of, held), *cell.alone]:
        note, words = book.asks_for(one.code, other.code), _words_of(other.ranked) - ours
        is_vague = (
            other.ranked.way.descent.node.wording.is_open and not one.ranked.way.descent.node.is_manifestation
        )
        is_given = other.code[:3] in taken or (
            note == "Code first" and (assigned[1:] or (is_vague and not one.left_over))
        )
        takes_place = other.ranked.way.descent.node.is_manifestation and len(words) > 1
        is_given = is_given or (bool(words) and not takes_place and any(map(words.issubset, coded)))
        if note and not is_given and not book.excludes(one.code, other.code):
            taken.add(other.code[:3])
            coded.append(words)
            yield other.becomes(other.code, f'{one.code} says "{note}"')


def _words_of(ranked: Ranked) -> set[str]:
    """Those of a text that a code's entry accounts for."""
    values = ranked.diagnosis.cover(ranked.way.entry.required).values
    return {word for word, value in zip(ranked.diagnosis.written, values, strict=True) if value > 0.8}


def _is_its_own(other: Ranked, one: Ranked, book: CodeBook) -> bool:
    """Whether a second code has a word of its own or, unless it is a cause, several of the first's."""
    way, diagnosis = other.way, other.diagnosis
    if way.descent.node.is_manifestation or one.way.descent.node.is_manifestation:
        return True
    ours = diagnosis.cover(one.way.entry.stems | one.way.descent.node.stems).values
    words = [place for place, value in enumerate(diagnosis.cover(way.entry.required).values) if value > 0.8]
    is_cause = other.code[0] in "OVWXY" or (
        way.entry.is_combination and book.names(one.code, "code_first", other.code)
    )
    return any(ours[place] < COVERED for place in words) or (not is_cause and len(words) > 1)


def _distinct(assigned: list[Assignment], book: CodeBook) -> list[Assignment]:
    """A code that takes in another has not accounted for the words that this left over."""
    kept: dict[str, Assignment] = {}
    for each in assigned:
        if not any(_takes_in(other, each, book) for other in assigned):
            lost = [word for other in assigned if _takes_in(each, other, book) for word in other.left_over]
            lost = [word for word in lost if word not in each.ranked.diagnosis.written]
            kept.setdefault(each.code, replace(each, left_over=each.left_over + lost))
    return list(kept.values())


def _takes_in(one: Assignment, other: Assignment, book: CodeBook) -> bool:
    """Whether a code says more than a symptom's code, or than an unspecified one of its chapter."""
    ours, theirs = one.ranked.way.descent, other.ranked.way.descent
    if not (one.is_as_ranked and other.is_as_ranked) or one.context or other.context:
        return False
    if _BURN.fullmatch(one.code) and other.code[:4] + other.code[5:] == one.code[:4] + one.code[5:]:
        return other.code < one.code  # only the highest degree at a site (guidelines, I.C.19.d.2)
    # "Arrhythmia, atrial fibrillation" is one diagnosis.
    kind, wider = one.ranked.diagnosis, other.ranked.diagnosis
    is_kind = set(wider.stems) < set(kind.stems) or bool(
        kind.concept and wider.concept and wider.concept.id in kind.concept.ancestors
    )
    is_open = theirs.node.wording.is_open and one.code[0] == other.code[0]
    if is_kind and is_open and not book.asks_for(one.code, other.code):
        return True
    is_vaguer = other.code[0] == "R" or is_open
    dispensable = word_lists().dispensable
    words, more = (
        [each for each in own.node.wording.required if dispensable.isdisjoint(each)] for own in (theirs, ours)
    )
    says_more = not any(map(ours.stems.isdisjoint, words)) and any(map(theirs.stems.isdisjoint, more))
    return is_vaguer and says_more and not book.asks_for(one.code, other.code)


def _in_order(assigned: list[Assignment], book: CodeBook) -> list[Assignment]:
    """As written, unless a note or a guideline puts one before another."""

    def precedes(one: str, other: str) -> bool:
        rules = [rule for rule in guidelines().of("first") if rule.holds_for(one)]
        return (
            any(other.startswith(tuple(rule.when.split())) for rule in rules)
            or book.names(other, "code_first", one)
            or book.names(one, "use_additional", other)
            or (book.names(other, "excludes1", one) and not book.names(one, "excludes1", other))
        )

    before = {
        each: {one for one in assigned if one is not each and precedes(one.code, each.code)}
        for each in assigned
    }
    left, ordered = list(assigned), []
    while left:
        ordered.append(next((each for each in left if before[each].isdisjoint(left)), left[0]))
        left.remove(ordered[-1])
    return ordered
