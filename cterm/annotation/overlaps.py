"""Choose among mentions that overlap."""

from collections import defaultdict

from cterm.annotation.likeness import WHOLE
from cterm.annotation.spans import Span
from cterm.normalize.asserted import is_disease


def outermost(spans: list[Span], *, nested: bool) -> list[Span]:
    """In the notes' order, the first listed of the spans that overlap. A coordination takes up no room."""
    kept: dict[tuple[int, int, int, str], Span] = {}
    taken: dict[int, set[int]] = defaultdict(set)
    for span in spans:
        is_shared, places = span.way == "coordinated", range(span.start, span.end)
        if nested or taken[span.note].isdisjoint(places):
            kept.setdefault(
                (span.note, span.start, span.end, "".join(span.answer.concept_ids) * is_shared), span
            )
            taken[span.note].update(() if is_shared else places)
    return [kept[place] for place in sorted(kept)]


def longest_first(spans: list[Span]) -> list[Span]:
    """Of the ways to read one conjunct as a concept, only the shortest is kept."""
    ordered = sorted(
        spans,
        key=lambda each: (each.start - each.end, each.start, -each.answer.confidence, each.way, each.term),
    )
    shortest = {
        (each.note, each.start, *each.answer.concept_ids): each
        for each in ordered
        if each.way == "coordinated"
    }
    conjuncts = set(shortest.values())
    return [each for each in ordered if each.way != "coordinated" or each in conjuncts]


def without_mere_words(kept: list[Span]) -> list[Span]:
    """One word of a disorder's name counts only if the whole is a kind of it: hay fever is no fever."""
    around: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for each in kept:
        for at in (
            range(*each.ends) if " " in each.term and each.way != "varied" and is_disease(each.answer) else ()
        ):
            around[each.note, at].append(each)

    def stands(word: Span) -> bool:
        wholes = [each.answer.concept for each in around[word.note, word.start] if each.answer.concept]
        own = word.answer.concept_ids[0]
        return not wholes or any(own == each.id or own in each.ancestors for each in wholes)

    return [each for each in kept if " " in each.term or not is_disease(each.answer) or stands(each)]


def without_lists(kept: list[Span]) -> list[Span]:
    """Drop the coordinations that are lists of whole things: "kidney failure, gout or transplant"."""
    items = {
        (each.note, each.start)
        for each in kept
        if each.way != "coordinated"
        and each.answer.concept
        and not WHOLE.isdisjoint(each.answer.concept.types)
    }
    return [
        each
        for each in kept
        if each.way != "coordinated"
        or sum((each.note, at) in items for at in range(each.start, each.end)) <= 1
    ]
