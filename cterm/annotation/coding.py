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
from cterm.text.clauses import CLAUSE_WORDS, SIGNS

# Besides disorders, these types may have a code: a habit, and a state such as pregnancy.
_STATES = {"T055": ("F1", "Z72.0"), "T039": ("Z33", "Z34", "O")}
_LISTS = ("assessment", "history", "status", "problems", "past", "complaint")
_COMPLICATION = re.compile(r"(?i),? (?:with|w/|complicated by|c/b|due to|secondary to|2/2) ?(?:an? )?")
_WORD = re.compile(r"[^\W_]+")
_OPENING = re.compile(r"[\s#*•_-]*(?:\(?\d\d?[.)]?)?[\s*_]*")
_CLOSED = re.compile(r"[ *_]*(?:[.,;(\n]|$|[-–—] |:(?=[ *_]*(?:\n|$)))")
_FOLLOW_UP = re.compile(r"(?i)\bfollow")
_ANY_PROCEDURE = "Z98.890"
_DISEASES = tuple("ABCDEFGHIJKLMNOPQRSTU")
_UNAFFIRMED = frozenset(["negated", "not", "uncertain", "hypothetical", "history", "status"])
_LIKELY_DIAGNOSIS, _LONGEST_TAIL = 0.35, 8


def coded(batch: Notes, mentions: list[Span], phrases: Phrases, engine: Engine) -> list[Span]:
    """The terms, in order of preference: long headings, complications, the items of lists, and phrases."""
    own = [replace(each, names=()) for each in phrases.of_names.values()]
    owners = {(each.note, at): each for each in own for at in range(*each.ends)}
    orders = {(each.note, each.start) for each in mentions if each.way.endswith(("order", "result"))}
    listed = [each for each in _items(batch) if orders.isdisjoint(_places(each))]
    items = [each for each in listed if each.way == "status" or not _is_within(each, owners)]
    headings = [longer for each in listed for longer in _longer_headings(each, batch)]
    states = [state for each in mentions if each not in phrases.of_names and (state := _state(batch, each))]
    unnamed, pairs = phrases.unnamed(), list(_pairs(own, batch))
    ask(
        [*headings, *items, *unnamed, *(each[0] for each in states), *own, *(each[2] for each in pairs)],
        engine,
    )
    inner = {each: {owners[at] for at in _places(each) if at in owners} for each in [*items, *headings]}
    doubtful = [each for each in items if not inner[each] and _is_doubtful(each, batch)]
    return [
        *(each for each in headings if _says_more(each, inner[each])),
        *(both for one, other, both in pairs if _is_combination(one, other, both, batch)),
        *(each for each in items if _is_whole(each, len(inner[each]), batch)),
        *(each for each in unnamed if _has_one(each, tuple("EFMST"))),
        *(
            each
            for each, starts in states
            if _has_one(each, starts) and not _has_one(each, (_ANY_PROCEDURE,))
        ),
        *_best_readings(phrases, own, engine),
        *(replace(each, is_problem=True) for each in doubtful),
    ]


def _places(span: Span) -> Iterator[tuple[int, int]]:
    return ((span.note, at) for at in range(*span.ends))


def _is_within(item: Span, owners: dict[tuple[int, int], Span]) -> bool:
    owner = owners.get((item.note, item.start))
    return owner is not None and owner.end >= item.end


def _best_readings(phrases: Phrases, own: list[Span], engine: Engine) -> Iterator[Span]:
    """An adjective that the coder does not know is left out, if that gives a code. A site never is."""
    bare = {
        name: replace(name, names=())
        for (name, phrase), span in zip(phrases.of_names.items(), own, strict=True)
        if name is not phrase and not span.answer.best_codes(ICD10CM) and not phrases.adds_site(name)
    }
    ask(list(bare.values()), engine)
    is_bounded = any(root.codes for root in engine.restrictions.roots)
    for (name, phrase), span in zip(phrases.of_names.items(), own, strict=True):
        if name in bare and bare[name].answer.best_codes(ICD10CM):
            yield bare[name]
        elif span.answer.concept or not is_bounded:
            yield span if span.answer.concept else phrase


def _pairs(own: list[Span], batch: Notes) -> Iterator[tuple[Span, Span, Span]]:
    """Each disorder with its complication or cause, and the two as one term."""
    for one, other in pairwise(own):
        if one.note == other.note and _COMPLICATION.fullmatch(
            batch.notes[one.note].text, one.end, other.start
        ):
            yield one, other, batch.term(one.note, one.start, other.end)


def _longer_headings(item: Span, batch: Notes) -> list[Span]:
    """A heading of the assessment with its next pieces, the longest first: "osteoarthritis, left knee"."""
    note = batch.notes[item.note]
    if item.way == "status" or not _opens_line(item, batch):
        return []
    sentence = note.clause(*item.ends)
    first, found = sentence.at(item.end), []
    for place in range(first, min(first + _LONGEST_TAIL, len(sentence.tokens))):
        token = sentence.tokens[place]
        cues = [each.trigger for each in sentence.cues_in(place, place + 1)]
        if (
            token in CLAUSE_WORDS
            or token in (":", ";", "(", "?")
            or any(not _UNAFFIRMED.isdisjoint([*each.forward, *each.backward]) for each in cues)
        ):
            break
        if token not in SIGNS and sentence.token(place + 1) in SIGNS | {""}:
            found.append(batch.term(item.note, item.start, sentence.starts[place] + len(token)))
    return found[::-1]


def _says_more(heading: Span, inner: set[Span]) -> bool:
    """Whether all its words go into one code, which none of its disorders has alone."""
    own = {code for each in inner for code in each.answer.best_codes(ICD10CM)}
    is_new = own.isdisjoint(heading.answer.best_codes(ICD10CM)) and all(
        each.end <= heading.end for each in inner
    )
    return is_new and heading.answer.relation == "same" and _has_one(heading, _DISEASES)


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
    return _has_one(item, _DISEASES) and (is_same or disorders == 1 or (is_heading and not disorders))


def _opens_line(item: Span, batch: Notes) -> bool:
    """Whether an item opens a line of an assessment."""
    note = batch.notes[item.note]
    place = note.place(item.start)
    return place.kind == "assessment" and bool(
        _OPENING.fullmatch(note.text, max(place.start, place.body), item.start)
    )


def _is_heading(item: Span, batch: Notes) -> bool:
    """Whether such an item is neither a label nor a detail."""
    is_closed = _CLOSED.match(batch.notes[item.note].text, item.end) and not _FOLLOW_UP.search(item.term)
    return bool(is_closed) and _opens_line(item, batch)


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
