"""Code a cell as a whole or, where that accounts for more of it, item by item."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.coder import Coder, Ranked
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.items import MOST_ITEMS, Cutter, Item
from cterm.normalize.coding.word_lists import read_rows
from cterm.normalize.coding.wordings import content, plain
from cterm.normalize.rules import WRONG
from cterm.text.assertion import triggers_of

_LONGEST_SPAN = 3
# A further code must account for this much of a word.
_CODE_COST = 0.3
# How the index words each context, and the words under which it has the thing itself.
_WORDINGS = {
    "history": (["history of {}", "status {}"], "{}"),
    "family history": (["family history of {}"], "{}"),
    "status": (["status {}"], "{}"),
    "allergy": (["allergy to {}"], "poisoning by {}"),
}
_AFTER_PROCEDURE = "Z98.890"
_LEAD = re.compile(r"(?i).*\b(?:of|in|to) ")

Codings = dict[str, list[Ranked]]


class Cell(NamedTuple):
    """What a cell's items were given."""

    assigned: list[Assignment]
    uncoded: list[str]  # the other items
    reasons: list[str]  # why some of those have no code
    nearest: Assignment | None  # the best code for the whole, however doubtful
    asides: list[Assignment]  # the codes that the items have alone


class _Span(NamedTuple):
    first: int
    last: int
    text: str
    borrowed: list[str]  # the same, completed by a neighbour's words


def code_cells(texts: Sequence[str], answers: Sequence[Answer], coder: Coder) -> list[Cell]:
    """Each text, given its answer as a concept."""
    cutter = coder.db.kept(Cutter, lambda: Cutter(triggers_of(coder.db)))
    items = [cutter.cut(text)[:MOST_ITEMS] for text in texts]
    spans = [list(_spans(text, own)) for text, own in zip(texts, items, strict=True)]
    asked = {
        each
        for own, some in zip(items, spans, strict=True)
        for span in some
        for text in (span.text, *span.borrowed)
        for each in _wordings(text, own[span.first].context)
    }
    codings = coder.code(texts, answers) | coder.code(sorted(asked.difference(texts)))
    return [_cell(*each, codings, coder.threshold) for each in zip(texts, items, spans, strict=True)]


def _spans(text: str, items: list[Item]) -> Iterator[_Span]:
    """The runs of items that may be one diagnosis."""
    for first, item in enumerate(items):
        for last in range(first, len(items)) if item.context in ("", *_WORDINGS) else ():
            if last > first and (items[last].link == "sure" or items[last].context != item.context):
                break
            if last - first < _LONGEST_SPAN or last == len(items) - 1:
                own = text[item.start : items[last].end].strip(" -.")
                yield _Span(first, last, own, list(_borrowed(text, items, first)) if first == last else [])


def _borrowed(text: str, items: list[Item], place: int) -> Iterator[str]:
    """In "breast and ovarian cancer" and "pain in hip and knee", an item shares its neighbour's head."""
    words = [text[each.start : each.end].strip(" -") for each in items]
    own, links = words[place], [each.link for each in items] + [""]
    if links[place] == "cause" or links[place + 1] == "effect":
        yield f"adverse effect of {own}"
    if len(own.split()) > 2:
        return
    later = next((at for at in range(place + 1, len(items)) if " " in words[at] or links[at] != "list"), place)
    if later > place and links[later] == "list":
        yield f"{own} {words[later].partition(' ')[2]}"
    earlier = next((at for at in range(place - 1, -1, -1) if " " in words[at] or links[at + 1] != "list"), place)
    if earlier < place and links[earlier + 1] == "list" and (lead := _LEAD.match(words[earlier])):
        yield lead[0] + own


def _wordings(text: str, context: str) -> list[str]:
    direct, itself = _WORDINGS.get(context, ([], "{}"))
    return [each.format(text) for each in (*direct, itself)]


def _cell(text: str, items: list[Item], spans: list[_Span], codings: Codings, threshold: float) -> Cell:
    whole = Assignment.of(codings[text]) if codings[text] else None
    options = {span[:2]: _assign(span, items[span.first].context, codings) for span in spans}
    asides = [each for (first, last), each in options.items() if first == last and each and each.confidence >= 0.5]
    for rule in guidelines().of("none"):
        if whole and rule.when in whole.ranked.diagnosis.written and not items[1:]:
            whole.confidence = min(whole.confidence, WRONG)
            return Cell([], [text], [str(rule)], whole, [])
    contexts = {each.context for each in items} - {""}
    is_one = all(each.link != "sure" for each in items[1:]) and (not contexts or not items[1:] or contexts <= {"denied", "uncertain"})
    if whole and whole.is_whole and is_one and (not contexts or _has_triggers(whole, items)):
        whole.context = next(iter(contexts & _WORDINGS.keys()), "") * whole.code.startswith("Z")
        return Cell([whole], [], [], whole, asides)
    # The best way to code the first so many items: its worth, and its spans.
    best: list[tuple[float, list[_Span]]] = [(0.0, [])]
    for end in range(len(items)):
        best.append(best[-1])
        for span in spans:
            if span.last == end and (each := options[span[:2]]) and each.confidence >= threshold:
                worth = len(content(plain(span.text))) * each.ranked.way.cover.share * (3 + each.confidence) / 4
                total = best[span.first][0] + max(worth - _CODE_COST, 0.01)
                best[-1] = max(best[-1], (total, [*best[span.first][1], span]), key=lambda way: way[0])
    chosen = best[-1][1]
    left = [each for at, each in enumerate(items) if not any(span.first <= at <= span.last for span in chosen)]
    assigned = [each for span in chosen if (each := options[span[:2]])]
    if len(chosen) == 2 and items[chosen[1].first].link == "effect":
        assigned.reverse()
    reasons = [_withheld(text, each) for each in left if each.context in ("uncertain", "denied")]
    if whole and contexts:
        whole = next((each for each in options.values() if each), whole)
        whole.confidence = min(whole.confidence, WRONG) if not assigned else whole.confidence
    return Cell(assigned, [text[each.start : each.end].strip() for each in left], reasons, whole, asides)


def _has_triggers(whole: Assignment, items: list[Item]) -> bool:
    """Whether the words that seemed to govern a term are part of its code, as in "old myocardial infarction"."""
    diagnosis, cover = whole.ranked.diagnosis, whole.ranked.way.cover
    covered = {stem for stem, by in zip(diagnosis.stems, cover.by, strict=True) if by and by.similarity > 0.85}
    own = [set(content(plain(each.trigger))) for each in items if each.context]
    return all(each and each <= covered for each in own) or (
        whole.code.startswith("Z") and all(each.context in _WORDINGS for each in items)
    )


def _withheld(text: str, item: Item) -> str:
    said = f'"{text[item.start : item.end].strip()}" is {item.context}, by "{item.trigger}"'
    return f"{said}. {guidelines().of('uncertain')[0]}" if item.context == "uncertain" else said


def _assign(span: _Span, context: str, codings: Codings) -> Assignment | None:
    own = _in_context(span.text, context, codings)
    if own and own.is_whole and not (own.ranked.way.lacking or own.ranked.way.features["code_bare"]):
        return own
    borrowed = (_in_context(text, context, codings) for text in span.borrowed)
    return next((each for each in borrowed if each and each.is_whole and not each.ranked.way.adds), own)


def _in_context(text: str, context: str, codings: Codings) -> Assignment | None:
    """A history or an allergy takes the index's code for it, or else that for its chapter or block."""
    *direct, itself = [Assignment.of(codings[each]) if codings[each] else None for each in _wordings(text, context)]
    if not context:
        return itself
    code = _context_code(context, itself.code) if itself and itself.confidence >= 0.5 else None
    for each in direct:
        is_fitting = each and each.is_whole and (each.code.startswith("Z") or context == "allergy")
        if each and is_fitting and not each.ranked.way.lacking and (not code or min(each.ranked.way.cover.values) > 0.85):
            each.context = context
            return each
    if itself and code:
        itself = itself.becomes(code, f"Its {context} takes {code}")
    elif itself and context != "family history" and context != "allergy" and itself.ranked.diagnosis.procedures:
        itself = itself.becomes(_AFTER_PROCEDURE, f"An earlier procedure with no code of its own takes {_AFTER_PROCEDURE}")
        itself.confidence, itself.left_over = itself.ranked.diagnosis.answer.confidence, itself.ranked.diagnosis.written
    elif itself and not (itself.code.startswith("Z") and context in ("history", "status")):
        itself.confidence = min(itself.confidence, WRONG)
        itself.reasons.append(f"Its {context} takes a code of its own")
    if itself:
        itself.context = context
    return itself


def _context_code(context: str, code: str) -> str | None:
    starts = [("history" if context == "status" else context, code[:size]) for size in (5, 3, 2, 1)]
    return next((_context_codes()[each] for each in starts if each in _context_codes()), None)


@cache
def _context_codes() -> dict[tuple[str, str], str]:
    return {(context, start): code for context, code, starts in read_rows("history") for start in starts.split()}
