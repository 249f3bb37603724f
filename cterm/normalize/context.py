"""Reduce a mention's document to the little that choosing needs, and to what it asserts."""

import re
from collections.abc import Sequence

from cterm.db.session import Database
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Surroundings
from cterm.shortforms.mentions import Placed, locate
from cterm.text.assertion import Assertion, Note
from cterm.text.triggers import triggers_of
from cterm.text.words import fold, stems, word_runs

_NEARBY_WORDS = 4
# A long document is read in passages of this many characters.
_PASSAGE = 8_000
_HEADING = re.compile(r"(?m)^[ \t]*([A-Za-z][A-Za-z /&-]{1,40}):")
_PHRASE_WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*")
_SENTENCE_END = re.compile(r"[.\n\r]")


def surroundings(mentions: Sequence[Placed], tables: Tables) -> list[Surroundings | None]:
    """The surroundings of each mention that has a context."""
    spans = [None if each.context is None else _span(each, each.context) for each in mentions]
    passages = {
        (each.context, span[0] // _PASSAGE): ""
        for each, span in zip(mentions, spans, strict=True)
        if span and each.context is not None
    }
    if not passages:
        return [None] * len(mentions)
    for document, number in passages:
        passages[document, number] = fold(document[number * _PASSAGE : (number + 1) * _PASSAGE])
    runs = {text: _runs(text) for text in set(passages.values())}
    keys = tables.concepts_named([run for each in runs.values() for run in each])
    named = {text: sorted(keys.keys() & each) for text, each in runs.items()}
    found: list[Surroundings | None] = []
    for (term, context, _, _), span in zip(mentions, spans, strict=True):
        if span is None or context is None:
            found.append(None)
            continue
        (start, end), own = span, fold(term)
        text, before = passages[context, start // _PASSAGE], context[max(start - 1_000, 0) : start]
        heading = next(map(fold, reversed(_HEADING.findall(before))), None)
        around = _SENTENCE_END.split(before[-100:])[-1].split()[-_NEARBY_WORDS:]
        around += _SENTENCE_END.split(context[end : end + 100])[0].split()[:_NEARBY_WORDS]
        nearby = sorted(set(stems(fold(" ".join([heading or "", *around])))))
        # The mention itself, and any part of it, says nothing new.
        others = [key for key in named[text] if key not in own]
        is_bracketed = f" ({own}" in text or f"{own} (" in text
        besides = [
            key for key in others if is_bracketed and (f"{key} ({own}" in text or f"{own} ({key}" in text)
        ]
        found.append(Surroundings(heading, nearby, others, max(besides, key=len, default=None)))
    return found


def _span(mention: Placed, context: str) -> tuple[int, int]:
    span = locate(mention.term.strip(), context, mention.start, mention.end)
    return span or (len(context), len(context))


def _runs(text: str) -> set[str]:
    runs = set(word_runs(_PHRASE_WORD.findall(text)))
    for before in text.split(" (")[
        :-1
    ]:  # a name before a bracket may have signs of its own, as a chemical's does
        runs.update(word_runs(before.rsplit(" ", 3)[-3:]))
    return {run for run in runs if len(run) > 4}


def assertions(mentions: Sequence[Placed], are_drugs: Sequence[bool], db: Database) -> list[Assertion | None]:
    """What its context asserts of each mention that has one."""
    triggers = triggers_of(db)
    contexts = {each.context for each in mentions}
    notes = {context: Note(context, triggers) for context in contexts if context and context.strip()}
    found: list[Assertion | None] = []
    for (term, context, start, end), is_drug in zip(mentions, are_drugs, strict=True):
        if not context or context not in notes:
            found.append(None)
            continue
        # A context that lacks the term says something only if it is a heading or a lead-in.
        span = locate(term.strip(), context, start, end)
        note = notes[context] if span else Note(f"{context[-1_000:].rstrip()}\n\n{term}", triggers)
        span = span or (len(note.text) - len(term), len(note.text))
        found.append(note.assertion(*span, is_drug=is_drug))
    return found
