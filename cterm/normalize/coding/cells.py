"""Code a cell as a whole or, where that accounts for more of it, item by item."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.coding.assignment import Assignment, first_of
from cterm.normalize.coding.book import CodeBook
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.contexts import Codings, is_coded
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.items import Cutter, Item
from cterm.normalize.coding.ranking import Ranked
from cterm.normalize.coding.spans import Span, spans_of
from cterm.normalize.coding.ways import OF_CONCEPTS
from cterm.normalize.coding.wordings import content, plain
from cterm.normalize.rules import DOUBTFUL, WRONG
from cterm.text.triggers import triggers_of

# A further code must account for this much of a word.
_CODE_COST = 0.3

Coded = dict[Span, Assignment]


class Cell(NamedTuple):
    """What a cell's items were given."""

    assigned: list[Assignment]
    nearest: Assignment | None  # the best code for the whole, however doubtful
    alone: list[Assignment]  # the sure codes that its items have alone
    uncoded: tuple[str, ...] = ()  # the other items
    reasons: tuple[str, ...] = ()  # why some of those have no code


def code_cells(texts: Sequence[str], answers: Sequence[Answer], coder: Coder) -> list[Cell]:
    """Each text, given its answer as a concept."""
    cutter = coder.db.kept(Cutter, lambda: Cutter(triggers_of(coder.db)))
    # One short form may stand for a list: "N/V/D".
    texts = [
        long_form
        if (long_form := answer.long_form)
        and " " not in text
        and cutter.cut(long_form)[len(cutter.cut(text)) :]
        else text
        for text, answer in zip(texts, answers, strict=True)
    ]
    items = list(map(cutter.cut, texts))
    spans = [list(spans_of(text, own)) for text, own in zip(texts, items, strict=True)]
    asked = sorted(
        {
            each
            for text, own in zip(texts, spans, strict=True)
            for span in own
            for each in span.wordings
            if each != text
        }
    )
    parts = dict(zip(asked, coder.code(asked), strict=True))
    return [
        _cell(text, own, some, ChainMap({text: ranked}, parts), coder)
        for text, own, some, ranked in zip(texts, items, spans, coder.code(texts, answers), strict=True)
    ]


def _cell(text: str, items: list[Item], spans: list[Span], codings: Codings, coder: Coder) -> Cell:
    whole = first_of(codings[text])
    for rule in guidelines().of("none") if not items[1:] else ():
        if whole and rule.when in whole.ranked.diagnosis.written:
            return Cell([], whole.held_back(WRONG, "It takes no code"), [], (text,), (str(rule),))
    options = {span: each for span in spans if (each := span.assign(codings))}
    alone = [each for span, each in options.items() if span.first == span.last and each.is_sure]
    options = {span: each for span, each in options.items() if not _is_several(each, span, options, items)}
    everything = Span(0, len(items) - 1, text, "", False, ())
    if whole and _stands_for_all(whole, items) and not _is_several(whole, everything, options, items):
        context = items[0].context if items and is_coded(items[0].context) and whole.code[0] == "Z" else ""
        return Cell([replace(whole, context=context)], whole, alone)
    chosen = _best_cover(
        {span: each for span, each in options.items() if each.confidence >= coder.threshold}, len(items)
    )
    is_governed = any(each.context for each in items)
    if not is_governed:
        chosen = _without_asides(chosen, items, codings[text])
    left = [
        each for at, each in enumerate(items) if not any(span.first <= at <= span.last for span in chosen)
    ]
    assigned = [_unless_complicated(each, span, items, left) for span, each in chosen.items()]
    if len(chosen) == 2 and items[list(chosen)[1].first].link == "effect":
        assigned.reverse()
    if (
        assigned
        and items[1:]
        and not is_governed
        and all(each.link not in ("sure", "on") for each in items[1:])
    ):
        assigned[0] = _beside_the_whole(assigned, bool(left), codings[text], coder.book)
    if whole and is_governed and not assigned:
        whole = next(iter(options.values()), whole)
        whole = replace(whole, confidence=min(whole.confidence, WRONG))
    uncoded = tuple(text[each.start : each.end].strip() for each in left)
    reasons = [_withheld(words, each) for words, each in zip(uncoded, left, strict=True)]
    return Cell(assigned, whole, alone, uncoded, tuple(filter(None, reasons)))


def _stands_for_all(whole: Assignment, items: list[Item]) -> bool:
    """Whether one code accounts for a whole cell, and for any word that seemed to govern it."""
    governed = [each for each in items if each.context]
    if not whole.is_whole or any(each.link == "sure" for each in items[1:]):
        return False
    if any(is_coded(each.context) for each in governed):
        if items[1:]:
            return whole.ranked.way.is_listed
        if whole.code[0] == "Z":
            return True
    way, stems = whole.ranked.way, whole.ranked.diagnosis.stems
    # As "old" is in "old myocardial infarction".
    covered = {stem for stem, value in zip(stems, way.cover.values, strict=True) if value > 0.85}
    triggers = [set(content(plain(each.trigger))) for each in governed]
    is_loose = way.entry.source in OF_CONCEPTS or bool(way.lacking) or min(way.cover.values) < 0.85
    return not governed or (not is_loose and all(each and each <= covered for each in triggers))


def _is_several(one: Assignment, span: Span, options: Coded, items: list[Item]) -> bool:
    """Whether a span's code is not that of all its items, though it seems to cover their words."""
    inner = [
        each
        for own, each in options.items()
        if span.first <= own.first == own.last <= span.last and each.is_whole and each.confidence > 0.6
    ]
    links = {each.link for each in items[span.first + 1 : span.last + 1]}
    if not inner[1:] or "aside" in links:
        return False
    way, stems, codes = one.ranked.way, one.ranked.diagnosis.stems, [each.code for each in inner]
    if len({"C77" <= each < "C80" for each in codes if each[0] == "C"}) == 2:  # a primary and a secondary
        return True
    if "class" in way.kinds and "list" in links:  # drugs that have their own codes
        return True
    if any(
        set(one.left_over) & set(each.ranked.diagnosis.written) for each in inner if each.code != one.code
    ):
        return True
    if one.code not in codes:
        return False
    said = {stem for stem, value in zip(stems, way.cover.values, strict=True) if value == 1}
    others = [
        each for each in inner if each.code[:3] != one.code[:3] or (each.context and each.code != one.code)
    ]
    is_referred = way.entry.source == "see"
    return any(
        each.context
        or (is_referred and way.entry.is_combination)
        or ((own := each.ranked.diagnosis.stems)[1:] and (is_referred or not said.issuperset(own)))
        for each in others
    )


def _best_cover(options: Coded, size: int) -> Coded:
    """The spans, none overlapping, whose codes account for most words."""
    best: list[tuple[float, Coded]] = [(0.0, {})]  # for the first so many items
    for end in range(size):
        best.append(best[-1])
        for span, each in options.items():
            if span.last == end:
                ranked, (before, chosen) = each.ranked, best[span.first]
                share = 1 - sum([ranked.diagnosis.shares[place] for place in ranked.left_over])
                worth = len(content(plain(span.text))) * share * (4 + each.confidence) / 5
                if (total := before + max(worth - _CODE_COST, 0.01)) > best[-1][0]:
                    best[-1] = total, chosen | {span: each}
    return best[-1][1]


def _share(assignment: Assignment, ranked: list[Ranked]) -> float:
    """How likely a code's category is for the cell as a whole."""
    return sum([each.share for each in ranked if each.code[:3] == assignment.code[:3]])


def _without_asides(chosen: Coded, items: list[Item], ranked: list[Ranked]) -> Coded:
    """What stands in brackets or after a dash words the same diagnosis, so only the likelier is coded."""
    kept = dict(chosen)
    for one, other in pairwise(chosen):
        if items[other.first].link == "aside" and one in kept:
            del kept[min(other, one, key=lambda span: _share(chosen[span], ranked))]
    return kept


def _unless_complicated(one: Assignment, span: Span, items: list[Item], left: list[Item]) -> Assignment:
    """A code for no complication is not given where words after "with" got no code."""
    lost = [each for each in items[span.last + 1 : span.last + 2] if each in left]
    lost += items[span.first + 1 : span.last + 1] if one.left_over else []
    is_doubtful = any(each.link == "with" and not each.context for each in lost)
    if is_doubtful and "without complication" in one.ranked.way.descent.node.title:
        return one.held_back(DOUBTFUL, 'Held back: what follows "with" may be a complication')
    return one


def _beside_the_whole(
    assigned: list[Assignment], has_left: bool, ranked: list[Ranked], book: CodeBook
) -> Assignment:
    """The other words may have changed the first diagnosis, which the cell as a whole shows."""
    first, own = assigned[0], {each.code[:3] for each in assigned}
    if len(assigned) == 1 and has_left:
        return replace(first, confidence=round((first.confidence + _share(first, ranked)) / 2, 2))
    rivals = [
        each.share
        for each in ranked
        if each.code[:3] not in own and each.way.cover.share > 0.7 and not each.way.entry.is_combination
        if not (each.doubt or book.asks_for(each.code, first.code))
    ]
    return replace(first, confidence=round(first.confidence * (1 - sum(rivals) * (len(own) > 1)), 2))


def _withheld(words: str, item: Item) -> str:
    if item.context not in ("uncertain", "denied"):
        return ""
    said = f'"{words}" is {item.context}, by "{item.trigger}"'
    return f"{said}. {guidelines().of('uncertain')[0]}" if item.context == "uncertain" else said
