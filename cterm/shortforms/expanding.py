"""Expand notes: gather every reading of their text, and keep the best at each place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.shortforms.choosing import DOUBTFUL_UNDER, Choice, choose
from cterm.shortforms.clipped import Completer
from cterm.shortforms.context import Note
from cterm.shortforms.crf import Crf
from cterm.shortforms.definitions import DEFINED_CONFIDENCE
from cterm.shortforms.do_not_use import form_warning, zero_warnings
from cterm.shortforms.finding import find_forms
from cterm.shortforms.forms import form_key, heads_in, plural
from cterm.shortforms.lay import PlainTerms
from cterm.shortforms.notation import find_notation
from cterm.shortforms.senses import Lexicon, Sense

_LISTED_SENSES = 6
_ONE = re.compile(r"(?<![\d.,/-])1 ?\Z")

SENSE = pl.Struct(
    {"long_form": pl.String, "concept_id": pl.String, "confidence": pl.Float64, "origin": pl.String}
)
EXPANSION = pl.Schema(
    {
        "note": pl.Int64(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "short_form": pl.String(),
        "long_form": pl.String(),
        "concept_id": pl.String(),
        "lay_term": pl.String(),
        "confidence": pl.Float64(),
        "doubtful": pl.Boolean(),
        "senses": pl.List(SENSE),
        "origin": pl.String(),
        "kind": pl.String(),
        "warning": pl.String(),
    }
)


class ShortForm(NamedTuple):
    """Where a short form stands, its likeliest long form, and the confidence of that."""

    start: int
    end: int
    long_form: str
    sense: float


class _Reading(NamedTuple):
    start: int
    end: int
    choices: list[Choice]
    ending: str = ""
    kind: str = "short_form"
    warning: str | None = None


def expand_notes(db: Database, texts: Sequence[str], method: str, lay: bool) -> pl.DataFrame:
    """The EXPANSION rows of the texts, in order. `note` is a text's index."""
    lexicon = Lexicon(db, set().union(*map(heads_in, texts)))
    crf = Crf(lexicon) if method == "crf" else None
    completer = Completer(db, lexicon, texts)
    plain = PlainTerms(db, texts) if lay else None
    rows = []
    for number, text in enumerate(texts):
        note = Note(text)
        layers = [
            _defined(lexicon, note),
            (_Reading(start, end, [choice]) for start, end, choice in find_notation(note)),
            (_Reading(*each) for each in crf.find(note)) if crf else _listed(lexicon, note, method),
            (_Reading(*each) for each in completer.complete(text)),
            (
                _Reading(
                    start, end, [Choice(Sense("", text[start:end], "notation"), 1.0)], "", "dose", warning
                )
                for start, end, warning in zero_warnings(text)
            ),
            (_Reading(start, end, [Choice(sense, 1.0)], "", "term") for start, end, sense in plain.find(text))
            if plain
            else (),
        ]
        rows += [_row(number, text, reading) for reading in _without_overlaps(len(text), layers)]
    return pl.DataFrame(rows, EXPANSION)


def short_forms(db: Database, texts: Sequence[str]) -> list[list[ShortForm]]:
    """Only the defined and listed forms of each text, in order."""
    lexicon, found = Lexicon(db, heads_in("\n".join(texts))), []
    for note in map(Note, texts):
        readings = _without_overlaps(
            len(note.text), [_defined(lexicon, note), _listed(lexicon, note, "hybrid")]
        )
        found.append(
            [
                ShortForm(*each[:2], each.choices[0].sense.long_form, _trust(each.choices[0]))
                for each in readings
            ]
        )
    return found


def _trust(choice: Choice) -> float:
    """Three letters that only a vocabulary knows are as often a ward's, a firm's or a heading's."""
    is_unlisted = choice.sense.origin == "vocabulary" and len(choice.sense.short_form) <= 3
    return min(choice.confidence, 0.45) if is_unlisted else choice.confidence


def _defined(lexicon: Lexicon, note: Note) -> Iterator[_Reading]:
    """The forms that the note defines. A listed sense with the same long form lends its concept."""
    for start, end, long_form in note.definitions.occurrences(note.text):
        written = note.text[start:end]
        if len(written) == 1 and note.text[start - 1 : end + 1] != f"({written})":
            continue  # "A" may be defined, and still start a sentence
        listed = lexicon.senses(form_key(written))
        same = next((sense for sense in listed if sense.label == long_form.lower()), Sense(written, "", ""))
        sense = replace(same, long_form=long_form, origin="definition")
        yield _Reading(start, end, [Choice(sense, DEFINED_CONFIDENCE)])


def _listed(lexicon: Lexicon, note: Note, method: str) -> Iterator[_Reading]:
    for found in find_forms(lexicon, note.text, note):
        choices = choose(lexicon, found.written, found.senses, found.context, method)
        if choices[0].sense.long_form == found.written and choices[0].sense.concept_id is None:
            continue  # labelled as having no concept, and with no long form either
        is_one = (
            _ONE.search(note.text, max(0, found.start - 3), found.start) and "<#" in choices[0].sense.places
        )
        yield _Reading(found.start, found.end, choices, found.ending or ("1" if is_one else ""))


def _without_overlaps(length: int, layers: Iterable[Iterable[_Reading]]) -> list[_Reading]:
    """The readings in text order, without those that overlap an earlier one."""
    taken, kept = bytearray(length), []
    for layer in layers:
        for reading in layer:
            if not any(taken[reading.start : reading.end]):
                taken[reading.start : reading.end] = b"\1" * (reading.end - reading.start)
                kept.append(reading)
    return sorted(kept, key=lambda reading: reading.start)


def _row(number: int, text: str, reading: _Reading) -> dict[str, Any]:
    best, confidence = reading.choices[0]
    written = text[reading.start : reading.end]
    warning = reading.warning or form_warning(written, best.long_form, text[reading.end : reading.end + 20])
    senses = [
        {
            "long_form": _inflected(sense.long_form, reading.ending),
            "concept_id": sense.concept_id,
            "confidence": round(share, 3),
            "origin": sense.origin,
        }
        for sense, share in reading.choices[:_LISTED_SENSES]
    ]
    return {
        **senses[0],
        "note": number,
        "start": reading.start,
        "end": reading.end,
        "short_form": written,
        "lay_term": best.lay_term,
        "doubtful": confidence < DOUBTFUL_UNDER,
        "senses": senses,
        "kind": reading.kind,
        "warning": warning,
    }


def _inflected(long_form: str, ending: str) -> str:
    if ending == "1":  # a unit after the number one
        return re.sub(r"(?<=[^isu\W])s$", "", long_form)
    return plural(long_form) if ending == "s" else long_form + ending
