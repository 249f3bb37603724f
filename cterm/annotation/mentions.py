"""The path of a batch of notes: propose spans, keep the names, make whole terms of them, and assert."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from cterm.annotation.allergens import allergens_of
from cterm.annotation.coding import coded
from cterm.annotation.naming import ask, named
from cterm.annotation.phrases import items_of
from cterm.annotation.spans import Notes, Span
from cterm.annotation.terms import Phrases
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.asserted import is_disease, is_drug
from cterm.normalize.engine import Engine, engine_of
from cterm.normalize.kinds import ANATOMY
from cterm.settings import ICD10CM
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.assertion import Assertion, Note
from cterm.text.triggers import triggers_of

# A span is near a name already, and its coordinations are split.
_FAR = ("subconcept", "document", "composite", "code")
_DRUG_LIKE = re.compile(r"(?i)[a-z]{5,}(?<!ed)(?<!ly)(?<!ing)(?<!ble)(?<!ory)(?<!wise)(?<!rs)\b")


def find_mentions(texts: Sequence[str], engine: Engine, *, nested: bool) -> tuple[list[Note], list[Span]]:
    """The notes, and their mentions in order. An item of a list may be one with no concept."""
    notes = [Note(text, triggers_of(engine.db)) for text in texts]
    batch = Notes(notes, engine.tables, with_forms="shortform" in engine.settings.stages, nested=nested)
    mentions = named(batch, *_engines(engine), nested=nested)
    mentions = [
        each
        for each in mentions
        if each.end > notes[each.note].place(each.start).body or not batch.section(each)
    ]
    phrases = Phrases(batch, mentions)
    terms = (
        coded(batch, mentions, phrases, engine) if engine.codes_diagnoses else [*phrases.of_names.values()]
    )
    others = [each for each in mentions if each not in phrases.of_names]
    if engine.codes_diagnoses and any(root.codes for root in engine.restrictions.roots):
        others = []
    mentions = _with_allergens(batch, _outermost(terms, [*others, *_unknown_drugs(batch)], nested), engine)
    for span in mentions:
        _assert(span, notes[span.note], engine.codes_diagnoses)
    engine.complete([span.term for span in mentions], [span.answer for span in mentions])
    return notes, mentions


def _engines(engine: Engine) -> tuple[Engine, Engine | None]:
    """Those for names and for orders and results. Neither codes, so a range of codes does not bound them."""
    settings = replace(engine.settings.without(_FAR), rollup=())
    if engine.codes_diagnoses:
        within = () if any(root.codes for root in engine.restrictions.roots) else settings.within
        settings = replace(settings, to=tuple(each for each in settings.to if each != ICD10CM), within=within)
    of_parts = (
        engine_of(engine.db, settings.without(("approximate", "edit", "double_edit")))
        if "parts" in settings.stages
        else None
    )
    return engine_of(engine.db, settings.without(("parts", "shortform"))), of_parts


def _unknown_drugs(batch: Notes) -> Iterator[Span]:
    """The words that open items of a list of medications, and that the vocabulary does not have."""
    for number, note in enumerate(batch.notes):
        for start, end in (each for line in note.lines(["medications"]) for each in items_of(note, *line)):
            word = _DRUG_LIKE.match(note.text, start, end)
            if (
                word
                and (form := batch.words.get(word[0]))
                and not form.is_known
                and word[0].lower() not in ordinary_words()
            ):
                yield Span(number, *word.span(), word[0], "medication")


def _outermost(terms: list[Span], others: list[Span], nested: bool) -> list[Span]:
    """The first of the terms that overlap, and the other mentions outside them. Coordinations share words."""
    kept: list[Span] = []
    taken: dict[int, set[int]] = {}
    seen = set()
    for span in [*terms, *others]:
        own, key = (
            taken.setdefault(span.note, set()),
            (span.note, span.start, span.end, span.way == "coordinated" and span.term),
        )
        if key not in seen and (
            nested or span.way == "coordinated" or own.isdisjoint(range(span.start, span.end))
        ):
            kept.append(span)
            seen.add(key)
            own.update(range(span.start, span.end) if span.way != "coordinated" else ())
    return sorted(kept, key=lambda each: (each.note, each.start, each.end, each.answer.concept_ids))


def _with_allergens(batch: Notes, mentions: list[Span], engine: Engine) -> list[Span]:
    """Mark the mentions that are allergens and reactions, and add the allergens that are none."""
    by_note = {note: list(own) for note, own in groupby(mentions, key=lambda each: each.note)}
    added, dropped = [], set()
    for number, note in enumerate(batch.notes):
        own = by_note.get(number, [])
        ends, previous = sorted(each.end for each in own), None
        for start, end, reaction in allergens_of(note):
            inside = _overlapping(own, ends, start, end)
            if inside and all(
                is_disease(each.answer) and start <= each.start and each.end <= end for each in inside
            ):
                # "Penicillin (rash), hives": a disorder is a reaction, or else a problem that is listed there.
                if previous is not None:
                    for each in inside:
                        _mark(each, context="reaction")
                    continue
                if not any("sting" in each.term for each in inside):
                    continue
            whole = [each for each in inside if each.answer.concept and not is_disease(each.answer)]
            whole = [
                each
                for each in whole
                if each.answer.concept and set(ANATOMY).isdisjoint(each.answer.concept.types)
            ]
            if not whole:
                dropped.update(inside)
                term, sense = batch.written_out(number, start, end)
                whole = [Span(number, start, end, term, "allergen", sense=sense)]
                added += whole
            for each in _overlapping(own, ends, *reaction) if reaction else ():
                _mark(each, context="reaction")
            said = " ".join(note.text[slice(*reaction)].split()) if reaction else ""
            for each in whole:
                _mark(each, context="allergy", reaction=said)
            previous = start
    asked = [replace(each, term=f"allergy to {each.term}") for each in added]
    ask(asked, engine)
    for span, each in zip(added, asked, strict=True):
        if each.answer.is_same and (not engine.codes_diagnoses or each.answer.best_codes(ICD10CM)):
            span.answer = replace(each.answer, attributes=span.answer.attributes)
    if not added:
        return mentions
    return sorted(
        [*(each for each in mentions if each not in dropped), *added],
        key=lambda each: (each.note, each.start),
    )


def _overlapping(spans: list[Span], ends: list[int], start: int, end: int) -> list[Span]:
    near = spans[max(bisect_left(ends, start) - 5, 0) : bisect_left(spans, end, key=lambda each: each.start)]
    return [each for each in near if each.end > start]


def _mark(span: Span, **attributes: str) -> None:
    said = {name: value for name, value in attributes.items() if value}
    span.answer = replace(span.answer, attributes=(span.answer.attributes or {}) | said)


def _assert(span: Span, note: Note, is_coding: bool) -> None:
    """Give a mention an answer of its own, with what the note asserts and how the span was read."""
    answer = span.answer.copy()
    is_allergen = (answer.attributes or {}).get("context") == "allergy"
    said: Assertion = note.assertion(
        span.start, span.end, is_drug=is_drug(answer) or span.way == "medication", is_allergen=is_allergen
    )
    if is_coding and ICD10CM not in (answer.coded or {}):  # only the coder speaks
        answer.coded = (answer.coded or {}) | {ICD10CM: Coded([], None, None)}
    if span.way in ("written out", "coordinated", "status", "changed order"):
        answer.evidence = f'Read as "{span.term}". {answer.evidence}'
    if span.way == "written out":
        answer.long_form = span.term
        answer.stage = answer.stage if answer.stage in ("reviewed", "parts") else "shortform"
    if said.change and said.change != "taken":
        answer.attributes = (answer.attributes or {}) | {"change": said.change}
    answer.confidence = min(answer.confidence, span.sense)
    span.answer, span.is_problem = answer.asserting(said), span.is_problem or is_disease(answer)
