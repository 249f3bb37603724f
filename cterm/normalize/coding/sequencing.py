"""Make one set of a cell's codes: combination codes, the second codes that notes ask for, and their order."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from cterm.normalize.answer import Answer
from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.book import CodeBook
from cterm.normalize.coding.cells import Cell
from cterm.normalize.coding.coder import Coder, Ranked
from cterm.normalize.coding.diagnosis import COVERED
from cterm.normalize.coding.guidelines import guidelines

_MOST_PAIRED = 6
_ASKING = {"code_first": "Code first", "use_additional": "Use additional code"}


def sequenced(cells: Sequence[Cell], coder: Coder) -> list[list[Assignment]]:
    """The codes of each cell, in a coder's order."""
    pairs = [{_pair_text(*pair): pair for pair in _pairs(cell.assigned)} for cell in cells]
    texts = sorted({text for each in pairs for text in each})
    codings = coder.code(texts, [Answer() for _ in texts])
    found = []
    for cell, own in zip(cells, pairs, strict=True):
        assigned = _combined([*map(_as_ruled, cell.assigned)], {pair: codings[text] for text, pair in own.items()}, coder.book)
        assigned = [each for one in assigned for each in (one, *_further(one, assigned, cell.asides, coder.book))]
        found.append(_in_order(_distinct(_by_guidelines(assigned, coder.book)), coder.book))
    return found


def names(book: CodeBook, code: str, kind: str, other: str) -> bool:
    """Whether a code has a note of some kind that names another."""
    node = book.node(code)
    return node is not None and any(note.kind == kind and note.names(other) for note in node.notes)


def _asks_for(book: CodeBook, code: str, other: str) -> str:
    """A note that names the kinds in a category, such as its stages, also holds where none is given."""
    meant = [other, f"{other[:3]}.1"] if other[3:] == ".9" else [other]
    return next((words for kind, words in _ASKING.items() for each in meant if names(book, code, kind, each)), "")


def _as_ruled(one: Assignment) -> Assignment:
    for rule in guidelines().of("instead"):
        if rule.holds_for(one.code) and set(rule.when.split()) <= set(one.ranked.diagnosis.written):
            one.code, one.reasons = rule.then, [*one.reasons, str(rule)]
    return one


def _pairs(assigned: list[Assignment]) -> list[tuple[Assignment, Assignment]]:
    return list(combinations([each for each in assigned if not each.context][:_MOST_PAIRED], 2))


def _pair_text(one: Assignment, other: Assignment) -> str:
    return " with ".join(each.ranked.diagnosis.answer.long_form or each.ranked.diagnosis.text for each in (one, other))


def _combined(
    assigned: list[Assignment], pairs: dict[tuple[Assignment, Assignment], list[Ranked]], book: CodeBook
) -> list[Assignment]:
    """The index's "with" and "in" presume a link between two items."""
    replaced: dict[Assignment, list[Assignment]] = {}
    for (one, other), ranked in pairs.items():
        if not ranked or ranked[0].confidence < 0.5 or ranked[0].way.lacking or ranked[0].code in (one.code, other.code):
            continue
        both = Assignment.of(ranked)
        if not any(way.entry.is_combination and not way.lacking for way in ranked[0].ways):
            continue
        kept = [each for each in (one, other) if _asks_for(book, both.code, each.code)]
        explained = {word for each in kept for word in each.ranked.diagnosis.written}
        both.left_over = [word for word in both.left_over if word not in explained]
        if set(both.left_over) <= {*one.left_over, *other.left_over} and _rests_on_both(ranked[0], one):
            both.reasons.append('The index presumes a link under "with" and "in" (guidelines, I.A.15)')
            replaced.setdefault(one, []).append(both)
            replaced.setdefault(other, [])
            for each in kept:
                replaced[each].append(each)
    return [each for one in assigned for each in replaced.get(one, [one])]


def _rests_on_both(both: Ranked, first: Assignment) -> bool:
    values, cut = both.diagnosis.cover(both.way.entry.required).values, len(first.ranked.diagnosis.stems)
    return all(max(some, default=0) > 0.8 for some in (values[:cut], values[cut:]))


def _further(
    one: Assignment, assigned: list[Assignment], asides: list[Assignment], book: CodeBook
) -> Iterator[Assignment]:
    """The other side, a manifestation, and what a note asks for and the same words say."""
    way = one.ranked.way
    if one.code != one.ranked.code:
        return
    if way.descent.other_side:
        yield one.becomes(way.descent.other_side, "Both sides have no code together (guidelines, I.B.13)")
    if way.entry.manifestation and book.node(way.entry.manifestation):
        yield one.becomes(way.entry.manifestation, "The index gives its manifestation")
    taken = {each.code[:3] for each in assigned}
    held = [Assignment.of([each]) for each in sorted(one.rivals, key=_by_cover) if _is_held(each)]
    for other in asides + held:
        asking = _asks_for(book, one.code, other.code)
        if other.code[:3] in taken or not asking or names(book, one.code, "excludes1", other.code):
            continue
        if asking == "Code first" and other in held and not _adds_words(other.ranked, one.ranked):
            continue
        taken.add(other.code[:3])
        words = other.ranked.diagnosis.written
        one.left_over = [word for word in one.left_over if word not in words or word in other.left_over]
        other = other.becomes(other.code, f'{one.code} says "{asking}"')
        other.left_over, other.confidence = [], one.confidence
        yield other
    for rule in guidelines().of("add"):
        is_due = rule.when in one.left_over if rule.when else not any(each[0] in "AB" for each in taken)
        if rule.holds_for(one.code) and is_due and book.node(rule.then):
            one.left_over = [word for word in one.left_over if word != rule.when]
            if not rule.when or taken.isdisjoint(["C77", "C78", "C79"]):
                yield one.becomes(rule.then, str(rule))


def _by_cover(ranked: Ranked) -> tuple[float, float]:
    return -round(ranked.way.cover.share, 2), -ranked.odds


def _is_held(ranked: Ranked) -> bool:
    """Whether the term has all an entry's words, and nothing against its code."""
    way = ranked.way
    return way.features["code_entry_cover"] > 0.85 and not (way.lacking or way.contradiction or way.descent.node.children)


def _adds_words(other: Ranked, one: Ranked) -> bool:
    """Whether a code that comes first has a word of its own, unless the second cannot stand alone."""
    ours, theirs = one.way.cover.values, other.way.cover.values
    is_manifestation = "classified elsewhere" in one.way.descent.node.title
    return is_manifestation or any(own < COVERED <= value for own, value in zip(ours, theirs, strict=True))


def _by_guidelines(assigned: list[Assignment], book: CodeBook) -> list[Assignment]:
    for rule in guidelines().of("combine"):
        for one, other in permutations(assigned, 2):
            if rule.holds_for(one.code) and other.code.startswith(tuple(rule.when.split())) and book.node(rule.then):
                is_kept = _asks_for(book, rule.then, other.code)
                both = one.becomes(rule.then, str(rule))
                changed = [both if each is one else each for each in assigned if each is not other or is_kept]
                return _by_guidelines(changed, book)
    return assigned


def _distinct(assigned: list[Assignment]) -> list[Assignment]:
    """Each code once, and not the unspecified one beside another of its category that has its words."""
    kept: dict[str, Assignment] = {}
    for each in assigned:
        node = each.ranked.way.descent.node
        words = {stem for stems in node.wording.required for stem in stems}
        is_vague = each.code == each.ranked.code and node.code[4:] in ("9", "90") and not each.context
        if not is_vague or not any(
            other.code[:3] == each.code[:3] and other.code[4:5] != "9" and words & other.ranked.way.descent.stems
            for other in assigned
        ):
            kept.setdefault(each.code, each)
    return list(kept.values())


def _in_order(assigned: list[Assignment], book: CodeBook) -> list[Assignment]:
    """As written, unless a note or a guideline puts one before another."""

    def precedes(one: str, other: str) -> bool:
        is_ruled = any(
            rule.holds_for(one) and other.startswith(tuple(rule.when.split())) for rule in guidelines().of("first")
        )
        return is_ruled or names(book, other, "code_first", one)

    left, ordered = list(assigned), []
    while left:
        free = (each for each in left if not any(precedes(one.code, each.code) for one in left if one is not each))
        ordered.append(next(free, left[0]))
        left.remove(ordered[-1])
    return ordered
