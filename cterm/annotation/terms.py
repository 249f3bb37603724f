"""Make whole terms of the names of disorders, and give them the codes that the same words get in a column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from cterm.annotation.naming import ask, plain_words
from cterm.annotation.phrases import items_of, phrase_of
from cterm.annotation.spans import Notes, Span
from cterm.normalize.answer import Answer
from cterm.normalize.asserted import is_disease
from cterm.normalize.coding.explain import attributes_of
from cterm.normalize.engine import Engine
from cterm.normalize.kinds import ANATOMY, PROCEDURE
from cterm.normalize.tables import Tables
from cterm.settings import ICD10CM
from cterm.text.words import content_words, fold

# Blood and urine are no sites.
_SITES = frozenset([*ANATOMY, "Spec Anatomic Site"]) - {"T031", "T025", "T026"}
# Besides disorders, these may have a code: a habit, and a state such as pregnancy.
_HABIT, _STATE = "T055", "T039"
_LISTS = ("assessment", "history", "status", "problems", "past")
_OWNER = re.compile(r"(?i)\b(?:his|her|their|my|your) ")
_COMPLICATION = re.compile(r"(?i),? (?:with|w/|complicated by|c/b|due to|secondary to|2/2) ?(?:an? )?")
_WORD = re.compile(r"[^\W_]+")


def with_phrases(batch: Notes, mentions: list[Span], tables: Tables) -> list[tuple[Span, Span]]:
    """Each disorder's name with its phrase, which has the name's concept. They may be the same span."""
    sites, pairs = _sites(batch, tables), []
    for number, group in groupby(mentions, key=lambda each: each.note):
        own, note = list(group), batch.notes[number]
        others = [
            each for each in own if each.answer.concept and _SITES.isdisjoint(each.answer.concept.types)
        ]
        barred = {at for each in others for at in range(each.start, each.end)}
        shared = {at for each in own if each.way == "coordinated" for at in range(each.start, each.end)}
        for name in (each for each in own if is_disease(each.answer)):
            ends = name.start, name.end
            if name.start not in shared:
                ends = phrase_of(note, *ends, sites[number], barred)
                barred.update(range(*ends))
            pairs.append((name, name if ends == (name.start, name.end) else _phrase(batch, name, *ends)))
    return pairs


def _sites(batch: Notes, tables: Tables) -> list[set[int]]:
    """For each note, the places that name a body part, whichever types were asked for."""
    names = tables.names([each for span in batch.spans for each in span.names])
    concepts = tables.concepts([name.label for own in names.values() for name in own])
    sited = {
        checksum
        for checksum, own in names.items()
        if any((concept := concepts[name.label]) and not _SITES.isdisjoint(concept.types) for name in own)
    }
    sites: list[set[int]] = [set() for _ in batch.notes]
    for span in batch.spans:
        is_site = span.answer.concept and not _SITES.isdisjoint(span.answer.concept.types)
        if span.way != "coordinated" and (is_site or not sited.isdisjoint(span.names)):
            sites[span.note].update(range(span.start, span.end))
    return sites


def _term(batch: Notes, note: int, start: int, end: int) -> Span:
    term, sense = batch.written_out(note, start, end)
    is_plain = term == " ".join(batch.notes[note].text[start:end].split())
    return Span(
        note, start, end, _OWNER.sub("", term), "as written" if is_plain else "written out", sense=sense
    )


def _phrase(batch: Notes, name: Span, start: int, end: int) -> Span:
    phrase, answer = _term(batch, name.note, start, end), name.answer
    around = " ".join(
        batch.written_out(name.note, *each)[0] for each in [(start, name.start), (name.end, end)]
    )
    words = list(dict.fromkeys([*content_words(fold(_OWNER.sub("", around))), *answer.unmatched_words]))
    phrase.sense = name.sense
    phrase.answer = replace(
        answer,
        evidence=f'"{name.term}": {answer.evidence}',
        relation="broader" if answer.relation == "same" else answer.relation,
        unmatched_words=words,
        attributes=attributes_of(phrase.term) or None,
    )
    return phrase


def coded(batch: Notes, mentions: list[Span], phrases: list[Span], engine: Engine) -> list[Span]:
    """The terms that a coder reads, in order of preference: complications, the items of lists, then phrases."""
    starts = {(each.note, at): each for each in phrases for at in range(each.start, each.end)}
    others = {(each.note, each.start) for each in mentions if _is_other(each.answer)}
    items = [
        each
        for each in _items(batch)
        if not any((each.note, at) in others for at in range(each.start, each.end))
        if not ((inner := starts.get((each.note, each.start))) and inner.end >= each.end)
    ]
    states = [each for each in (_state(batch, each) for each in mentions) if each]
    own = [replace(each, names=()) for each in phrases]
    pairs = [
        (one, other, _term(batch, one.note, one.start, other.end))
        for one, other in pairwise(own)
        if one.note == other.note
        and _COMPLICATION.fullmatch(batch.notes[one.note].text, one.end, other.start)
    ]
    ask([*items, *states, *own, *(both for _, _, both in pairs)], engine)
    found = [both for one, other, both in pairs if _is_combination(one, other, both, batch)]
    found += [
        each
        for each in items
        if _is_whole(each, [starts.get((each.note, at)) for at in range(each.start, each.end)])
    ]
    found += [each for each in states if _is_state(each)]
    for phrase, span in zip(phrases, own, strict=True):
        if not span.answer.concept or span.answer.concept_ids[1:] and not span.answer.best_codes(ICD10CM):
            span.answer = phrase.answer
            if any(root.codes for root in engine.restrictions.roots):
                continue
        found.append(span)
    return found


def _is_other(answer: Answer) -> bool:
    return "ingredients" in (answer.attributes or ()) or "value" in (answer.attributes or ())


def _items(batch: Notes) -> Iterator[Span]:
    """The items of assessments and of lists of problems, which are worded as a column's cells are."""
    for number, note in enumerate(batch.notes):
        for place, end in zip(
            note.places, [*(each.start for each in note.places[1:]), len(note.text)], strict=True
        ):
            if place.kind in _LISTS:
                for start, stop in items_of(note, max(place.start, place.body), end):
                    item = _term(batch, number, start, stop)
                    if (
                        not plain_words().issuperset(_WORD.findall(item.term.lower()))
                        and item.term[0].isalpha()
                    ):
                        yield item


def _state(batch: Notes, mention: Span) -> Span | None:
    """A habit, a state, or an earlier procedure, as a coder would word it."""
    types = mention.answer.concept.types if mention.answer.concept else []
    if is_disease(mention.answer):
        return None
    if PROCEDURE in types or "Procedure" in types:
        said = batch.notes[mention.note].assertion(mention.start, mention.end)
        return (
            replace(mention, term=f"status post {mention.term}", names=(), way="status")
            if said.temporality == "past"
            else None
        )
    return (
        replace(mention, names=(), way=_HABIT if _HABIT in types else _STATE)
        if {_HABIT, _STATE}.intersection(types)
        else None
    )


def _is_state(span: Span) -> bool:
    starts = {"status": ("Z",), _HABIT: ("F1", "Z72.0"), _STATE: ("Z3", "O")}[span.way]
    codes = span.answer.best_codes(ICD10CM)
    return len(codes) == 1 and codes[0].startswith(starts) and codes != ["Z98.890"]


def _is_whole(item: Span, inside: list[Span | None]) -> bool:
    """An item in which no disorder was found must be its code's term, with no word left over."""
    codes = item.answer.best_codes(ICD10CM)
    if not any(inside):
        return len(codes) == 1 and item.answer.relation == "same" and codes[0][0] < "V"
    return (
        len(codes) == 1
        and len(set(filter(None, inside))) == 1
        or (len(codes) == 1 and item.answer.relation == "same")
    )


def _is_combination(one: Span, other: Span, both: Span, batch: Notes) -> bool:
    """Whether two disorders, of which the same is asserted, have a code that neither has alone."""
    own = {code for each in (one, other) for code in each.answer.best_codes(ICD10CM)}
    said = [batch.notes[each.note].assertion(each.start, each.end)[:4] for each in (one, other)]
    return (
        said[0] == said[1]
        and not own.issuperset(both.answer.best_codes(ICD10CM))
        and both.answer.relation == "same"
    )
