"""Find the concepts in notes, and what the notes assert of them."""

from collections.abc import Iterable, Iterator

import polars as pl

from cterm.annotation.mentions import find_mentions
from cterm.api.expand import in_batches, numbered_notes
from cterm.api.locate import StrPath
from cterm.api.normalizer import Normalizer
from cterm.files.results import STATUS
from cterm.shortforms.reading import NoteText

Names = str | Iterable[str] | None


def annotate(
    notes: str | Iterable[str | None],
    *,
    db: StrPath | None = None,
    types: Names = None,
    within: Names = None,
    to: Names = None,
    rollup: Names = None,
    min_confidence: float | None = None,
    nested: bool = False,
) -> pl.DataFrame:
    """One row for each mention, in order. `note` is the index of its note, from 0.

    Args:
        notes: A note's text, or a list or a Polars, pandas or Arrow column of them.
        nested: Also keep the mentions inside a longer one.

    The other arguments are those of `Normalizer`.
    """
    numbered = numbered_notes(notes)
    with Normalizer(
        db, types=types, within=within, to=to, rollup=rollup, min_confidence=min_confidence
    ) as normalizer:
        return annotate_with(normalizer, numbered, nested=nested)


def annotate_with(normalizer: Normalizer, notes: Iterable[NoteText], *, nested: bool) -> pl.DataFrame:
    """The same on a database that is open."""
    frames, done = [], 0
    for batch, rows in annotate_in_batches(notes, normalizer, nested=nested):
        frames.append(rows.with_columns(pl.col("note") + done))
        done += len(batch)
    return pl.concat(frames)


def annotate_in_batches(
    notes: Iterable[NoteText], normalizer: Normalizer, *, nested: bool
) -> Iterator[tuple[list[NoteText], pl.DataFrame]]:
    """Each batch of notes with its rows, whose `note` counts within the batch. There is always a batch."""
    for batch in in_batches(notes):
        rows = find_mentions(normalizer.db, [note.text for note in batch], normalizer.settings, nested=nested)
        yield batch, rows.with_columns(STATUS)


def semantic_groups(normalizer: Normalizer) -> dict[str, str]:
    """The group of each semantic type that has one."""
    with normalizer.db.reused() as db:
        return dict(db.query("SELECT semantic_type, semantic_group FROM semantic_types").drop_nulls().rows())
