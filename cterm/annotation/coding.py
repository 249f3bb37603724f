"""Give a note's diagnoses the codes that the same words get in a column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cterm.annotation.likeness import plain_words
from cterm.annotation.phrases import items_of
from cterm.annotation.spans import Notes, Span, ask
from cterm.annotation.terms import Phrases
from cterm.normalize.engine import Engine
from cterm.normalize.kinds import PROCEDURE
from cterm.settings import ICD10CM

# Besides disorders, these types may have a code: a habit, and a state such as pregnancy.
_STATES = {"T055": ("F1", "Z72.0"), "T039": ("Z33", "Z34", "O")}
_LISTS = ("assessment", "history", "status", "problems", "past", "complaint")
_COMPLICATION = re.compile(r"(?i),? (?:with|w/|complicated by|c/b|due to|secondary to|2/2) ?(?:an? )?")
_WORD = re.compile(r"[^\W_]+")
_OPENING = re.compile(r"[\s#*•_-]*(?:\(?\d\d?[.)]?)?[\s*_]*")
_CLOSED = re.compile(r"[ *_]*(?:[.,;(\n]|$|[-–—] |:(?=[ *_]*(?:\n|$)))")
_FOLLOW_UP = re.compile(r"(?i)\bfollow")
_ANY_PROCEDURE = "Z98.890"
_LIKELY_DIAGNOSIS = 0.35


def coded(batch: Notes, mentions: list[Span], phrases: Phrases, engine: Engine) -> list[Span]:
    """The terms, in order of preference: complications, the items of lists, and then phrases."""
    named = list(phrases.of_names.values())
    owners = {(each.note, at): each for each in named for at in range(*each.ends)}
    orders = {(each.note, each.start) for each in mentions if each.way.endswith(("order", "result"))}
    items = [
        each
        for each in _items(batch)
        if orders.isdisjoint((each.note, at) for at in range(*each.ends))
        and not (
            (owner := owners.get((each.note, each.start))) and owner.end >= each.end and each.way != "status"
        )
    ]
    states = [state for each in mentions if each not in phrases.of_names and (state := _state(batch, each))]
    unnamed, own = phrases.unnamed(), [replace(each, names=()) for each in named]
    pairs = [
        (one, other, batch.term(one.note, one.start, other.end))
        for one, other in pairwise(own)
        if one.note == other.note
        and _COMPLICATION.fullmatch(batch.notes[one.note].text, one.end, other.start)
    ]
    ask([*items, *unnamed, *(each for each, _ in states), *own, *(both for _, _, both in pairs)], engine)
    # An adjective that the coder does not know is left out, if that gives a code. A site never is.
    bare = {
        name: replace(name, names=())
        for (name, phrase), span in zip(phrases.of_names.items(), own, strict=True)
        if name is not phrase and not span.answer.best_codes(ICD10CM) and not phrases.adds_site(name)
    }
    ask(list(bare.values()), engine)
    found = [both for one, other, both in pairs if _is_combination(one, other, both, batch)]
    inner = {
        each: {owners[place] for at in range(*each.ends) if (place := (each.note, at)) in owners}
        for each in items
    }
    found += [each for each in items if _is_whole(each, len(inner[each]), batch)]
    found += [each for each in unnamed if _has_one(each, tuple("EFMST"))]
    found += [
        each for each, starts in states if _has_one(each, starts) and not _has_one(each, (_ANY_PROCEDURE,))
    ]
    is_bounded = any(root.codes for root in engine.restrictions.roots)
    for (name, phrase), span in zip(phrases.of_names.items(), own, strict=True):
        if not span.answer.best_codes(ICD10CM) and name in bare and bare[name].answer.best_codes(ICD10CM):
            found.append(bare[name])
        elif span.answer.concept or not is_bounded:
            found.append(span if span.answer.concept else phrase)
    doubtful = [each for each in items if not inner[each] and _is_doubtful(each, batch)]
    return found + [replace(each, is_problem=True) for each in doubtful]


def _items(batch: Notes) -> Iterator[Span]:
    """The items of assessments and of lists of problems, which are worded as a column's cells are."""
    for number, note in enumerate(batch.notes):
        for start, end in (each for line in note.lines(_LISTS) for each in items_of(note, *line)):
            item = batch.term(number, start, end)
            if item.term[0].isalpha() and not plain_words().issuperset(_WORD.findall(item.term.lower())):
                yield _as_status(item) if "status" in note.assertion(start, end).kinds else item


def _as_status(span: Span) -> Span:
    return replace(span, term=f"status post {span.term}", names=(), way="status")


def _state(batch: Notes, mention: Span) -> tuple[Span, tuple[str, ...]] | None:
    """A habit, a state or an earlier procedure as a coder would word it, with the starts of its codes."""
    types = mention.answer.concept.types if mention.answer.concept else []
    if PROCEDURE in types or "Procedure" in types:
        is_past = batch.notes[mention.note].assertion(*mention.ends).temporality == "past"
        return (_as_status(mention), ("Z",)) if is_past else None
    return next(((replace(mention, names=()), _STATES[each]) for each in types if each in _STATES), None)


def _has_one(span: Span, starts: tuple[str, ...]) -> bool:
    codes = span.answer.best_codes(ICD10CM)
    return len(codes) == 1 and codes[0].startswith(starts)


def _is_whole(item: Span, disorders: int, batch: Notes) -> bool:
    """Whether an item is one diagnosis. Only with one disorder, or as a heading, may words be left over."""
    is_assessed = batch.section(item) == "assessment"
    if item.way == "status":
        return _has_one(item, ("Z",)) and (
            not _has_one(item, (_ANY_PROCEDURE,)) or (is_assessed and not disorders)
        )
    is_same, is_heading = item.answer.relation == "same", _is_heading(item, batch)
    if _has_one(item, ("Z",)):  # nearly any word of a plan has such a code
        return disorders == 1 or (is_same and is_heading)
    return _has_one(item, tuple("ABCDEFGHIJKLMNOPQRSTU")) and (
        is_same or disorders == 1 or (is_heading and not disorders)
    )


def _is_heading(item: Span, batch: Notes) -> bool:
    """Whether an item opens a line of an assessment, and is neither a label nor a detail."""
    note = batch.notes[item.note]
    place = note.place(item.start)
    before = note.text[max(place.start, place.body) : item.start]
    is_closed = _CLOSED.match(note.text, item.end) and not _FOLLOW_UP.search(item.term)
    return place.kind == "assessment" and bool(is_closed and _OPENING.fullmatch(before))


def _is_doubtful(item: Span, batch: Notes) -> bool:
    """Such a heading is worth a reviewer's look, though its code is not sure."""
    answer = item.answer
    is_diagnosis = (
        not answer.concept and answer.candidates and not answer.candidates[0].name.startswith("Encounter")
    )
    return bool(is_diagnosis) and answer.confidence >= _LIKELY_DIAGNOSIS and _is_heading(item, batch)


def _is_combination(one: Span, other: Span, both: Span, batch: Notes) -> bool:
    """Whether two disorders, of which the same is asserted, have a code that neither has alone."""
    own = {code for each in (one, other) for code in each.answer.best_codes(ICD10CM)}
    first, second = (batch.notes[each.note].assertion(*each.ends)[:4] for each in (one, other))
    return (
        first == second
        and both.answer.relation == "same"
        and not own.issuperset(both.answer.best_codes(ICD10CM))
    )
