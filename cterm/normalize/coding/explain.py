"""Explain: the path that a coder would check, and the attributes that a row shows."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.book import CodeBook
from cterm.normalize.coding.word_lists import phrase, word_lists
from cterm.normalize.coding.wordings import spelled_out
from cterm.text.markers import SIDES

_SHOWN = {
    "side": "side",
    "acuity": "acuity",
    "course": "acuity",
    "severity": "severity",
    "encounter": "encounter",
}
_SOURCES = {
    "title": 'The title "{}"',
    "includes": 'The inclusion term "{}"',
    "scope": 'The inclusion term "{}"',
    "excludes": 'The Excludes note "{}"',
    "causes": "External causes: {}",
}


def evidence(assignment: Assignment) -> str:
    """Why some words have a code."""
    return ". ".join(_sentences(assignment)) + "."


def _sentences(assignment: Assignment) -> Iterator[str]:
    ranked, way = assignment.ranked, assignment.ranked.way
    if ranked.diagnosis.answer.long_form:
        yield f'Read as "{ranked.diagnosis.answer.long_form}"'
    if readings := [each.reason for each in dict.fromkeys(way.cover.by) if each and each.reason]:
        yield "; ".join(readings)
    yield f"{_SOURCES.get(way.entry.source, '{}').format(way.entry.path)}: {way.entry.code}"
    if ranked.code != way.entry.code:
        yield f"The tabular list leads on to {ranked.code}"
    yield from assignment.reasons
    if ranked.doubt:
        yield f"Held back: {ranked.doubt}"


def attributes_of(text: str) -> dict[str, str]:
    """The side, acuity, severity and encounter that some words state."""
    found: dict[str, str] = {}
    for stem in phrase(spelled_out(text)):
        if name := _SHOWN.get(word_lists().attributes.get(stem, "")):
            found.setdefault(name, stem + " encounter" * (stem in ("initial", "subsequent")))
    return found


def attributes(assigned: list[Assignment], book: CodeBook) -> dict[str, str]:
    """Those of each code, joined by |, and the pairs of codes that Excludes1 forbids."""
    own = [_attributes(each, book) for each in assigned]
    found = {name: "|".join(each.get(name, "") for each in own) for some in own for name in some}
    if pairs := excluded([each.code for each in assigned], book):
        found["excludes1"] = ", ".join(pairs)
    return found


def excluded(codes: Iterable[str], book: CodeBook) -> list[str]:
    """The pairs that may not stand together, unless they are unrelated."""
    return [" and ".join(pair) for pair in combinations(codes, 2) if book.excludes(*pair)]


def _attributes(assignment: Assignment, book: CodeBook) -> dict[str, str]:
    diagnosis, descent = assignment.ranked.diagnosis, assignment.ranked.way.descent
    found = attributes_of(diagnosis.answer.long_form or diagnosis.text)
    found |= {"context": assignment.context} if assignment.context else {}
    node, missing = book.node(assignment.code), []
    if node and node.children:
        missing.append(f"the choice among {node.children[0].code} to {node.children[-1].code}")
    elif node and node.parent and node.wording.is_open and descent.stems.isdisjoint(SIDES):
        siblings = frozenset[str]().union(*(each.wording.stems for each in node.parent.children))
        missing += ["side"] * siblings.issuperset(["left", "right"])
    if node and node.extensions and "encounter" in node.extensions[0][1] and "encounter" not in found:
        missing.append("encounter")
    return found | ({"missing": ", ".join(missing)} if missing else {})
