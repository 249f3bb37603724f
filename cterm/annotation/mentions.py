"""The path of a batch of notes: propose spans, keep the names, make whole terms of them, and assert."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cterm.annotation.allergies import with_allergens
from cterm.annotation.coding import coded
from cterm.annotation.naming import named
from cterm.annotation.overlaps import outermost
from cterm.annotation.phrases import items_of
from cterm.annotation.spans import Notes, Span
from cterm.annotation.terms import Phrases
from cterm.normalize.answer import Coded
from cterm.normalize.asserted import is_disease, is_drug
from cterm.normalize.engine import Engine, engine_of
from cterm.settings import ICD10CM
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.assertion import Note
from cterm.text.triggers import triggers_of

# A span is near a name already, and its coordinations are split.
_FAR = ("subconcept", "document", "composite", "code")
_ORDERED = re.compile(r"(?i)\b(?:start|prescribed?|add|discontinue) (?=[a-z]{7})")
# After a plural, these are verbs and no injuries: "her eyes burn".
_CLAUSE = re.compile(r"(?i)(?:feet|[^s\W]s) (?:burn|sting)\b")
_NEOPLASM = "T191"
_UNDER = re.compile(
    r"(?i),? \(?(?:currently |now )?(?:on|undergoing|receiving) (?:adjuvant |palliative )?"
    r"(?P<therapy>chemo|radiation|treatment|\w+ ?therapy)?"
)
_DRUG_LIKE = re.compile(r"(?i)[a-z]{5,}(?<!ed)(?<!ly)(?<!ing)(?<!ble)(?<!ory)(?<!wise)(?<!rs)\b")


def find_mentions(texts: Sequence[str], engine: Engine, *, nested: bool) -> tuple[list[Note], list[Span]]:
    """The notes, and their mentions in order. An item of a list may be one with no concept."""
    notes = [Note(text, triggers_of(engine.db)) for text in texts]
    batch = Notes(notes, engine.tables, with_forms="shortform" in engine.settings.stages, nested=nested)
    names = [each for each in named(batch, *_engines(engine), nested=nested) if not batch.is_heading(each)]
    phrases = Phrases(batch, names)
    terms = coded(batch, names, phrases, engine) if engine.codes_diagnoses else [*phrases.of_names.values()]
    others = [each for each in names if each not in phrases.of_names and _is_allowed(each, engine)]
    # A coordination comes before the span that lends it words.
    spans = sorted(
        [*(each for each in terms if not _CLAUSE.search(each.term)), *others],
        key=lambda each: each.way != "coordinated",
    )
    mentions = with_allergens(batch, outermost([*spans, *_unknown_drugs(batch)], nested=nested), engine)
    drugs = {(each.note, each.start) for each in mentions if is_drug(each.answer)}
    for span in mentions:
        _assert(span, notes[span.note], engine.codes_diagnoses, drugs)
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


def _is_allowed(span: Span, engine: Engine) -> bool:
    return span.answer.concept is not None and engine.restrictions.allows(span.answer.concept, None)


def _unknown_drugs(batch: Notes) -> Iterator[Span]:
    """The words that the vocabulary does not have, and that open an item of medications or are prescribed."""
    for number, note in enumerate(batch.notes):
        starts = [start for line in note.lines(["medications"]) for start, _ in items_of(note, *line)]
        starts += [
            each.end()
            for line in note.lines(["assessment", "plan"])
            for each in _ORDERED.finditer(note.text, *line)
        ]
        for word in filter(None, (_DRUG_LIKE.match(note.text, start) for start in starts)):
            form = batch.words.get(word[0])
            if form and not form.is_known and word[0].lower() not in ordinary_words():
                yield Span(number, *word.span(), word[0], "medication")


def _is_treated_cancer(span: Span, note: Note, drugs: set[tuple[int, int]]) -> bool:
    """A cancer is no history while it is treated (guidelines, I.C.2.m). `drugs` has where each starts."""
    link = (
        span.answer.concept and _NEOPLASM in span.answer.concept.types and _UNDER.match(note.text, span.end)
    )
    return bool(link and (link["therapy"] or (span.note, link.end()) in drugs))


def _assert(span: Span, note: Note, is_coding: bool, drugs: set[tuple[int, int]]) -> None:
    """Give a mention an answer of its own, with what the note asserts and how the span was read."""
    answer = span.answer.copy()
    is_allergen = (answer.attributes or {}).get("context") == "allergy"
    said = note.assertion(
        span.start, span.end, is_drug=is_drug(answer) or span.way == "medication", is_allergen=is_allergen
    )
    if span.way == "changed order" and said.change in (None, "taken"):
        said = said._replace(kinds=said.kinds - {"taken"} | {"changed"})
    if "history" in said.kinds and _is_treated_cancer(span, note, drugs):
        said = said._replace(kinds=said.kinds | {"treated"})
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
