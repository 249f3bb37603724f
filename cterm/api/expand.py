"""Expand the short forms of notes, and measure how well that is done."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import polars as pl

from cterm.api.locate import StrPath
from cterm.api.opening import reading
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.files.notes import NoteText, checked
from cterm.shortforms.choosing import check_method
from cterm.shortforms.expanding import EXPANSION, expand_notes

if TYPE_CHECKING:
    from cterm.corpus import Corpus
    from cterm.evaluation.short_forms import ShortFormEvaluation

# Notes share their look-ups up to this many characters, which bounds the memory that a batch needs.
_BATCH_LENGTH = 500_000


def expand(
    notes: str | Iterable[str | None], *, db: StrPath | None = None, method: str = "hybrid", lay: bool = False
) -> pl.DataFrame:
    """One row for each short form, in order. `note` is the index of its note, from 0.

    Args:
        notes: A note's text, or a list or a Polars, pandas or Arrow column of them.
        db: The database. By default `CTERM_DB`, else the default database, else the starter.
        method: majority, dictionary, hybrid or crf.
        lay: Also give a row to each medical term that has plain wording.
    """
    numbered = numbered_notes(notes)
    frames, done = [pl.DataFrame(schema=EXPANSION)], 0
    for batch, rows in expand_in_batches(numbered, db, method, lay):
        frames.append(rows.with_columns(pl.col("note") + done))
        done += len(batch)
    return pl.concat(frames)


def numbered_notes(notes: str | Iterable[str | None]) -> list[NoteText]:
    """The notes that a Python caller passed."""
    if isinstance(notes, os.PathLike | bytes):
        raise CtermError("Pass the text of a note, or a list or column of texts, not a path or bytes.")
    if isinstance(notes, Mapping):
        raise CtermError(
            "Pass a list or column of texts, not a dictionary: for example, list(notes.values())."
        )
    texts = pl.Series([notes] if isinstance(notes, str) else notes, strict=False)
    texts = (texts.fill_nan(None) if texts.dtype.is_float() else texts).cast(pl.String).fill_null("")
    return [checked(NoteText(None, row, text)) for row, text in enumerate(texts, 1)]


def expand_in_batches(
    notes: Iterable[NoteText], db: StrPath | None, method: str, lay: bool
) -> Iterator[tuple[list[NoteText], pl.DataFrame]]:
    """Each batch of notes with its rows, whose `note` counts within the batch."""
    check_method(method)
    with reading(db) as database:
        for batch in in_batches(notes):
            yield batch, expand_notes(database, [note.text for note in batch], method, lay)


def evaluate_short_forms(db: Database, corpus: "Corpus") -> "ShortFormEvaluation":
    """Compare the methods on a corpus of labelled short forms."""
    from cterm.evaluation.short_forms import evaluate

    with db.scratch() as work:
        return evaluate(work, corpus)


def in_batches(notes: Iterable[NoteText]) -> Iterator[list[NoteText]]:
    """The notes in batches of bounded size. There is always one, though it may be empty."""
    batch: list[NoteText] = []
    length = 0
    for note in notes:
        if length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
        batch.append(note)
        length += len(note.text) + 1
    yield batch
