"""Find the concepts in notes, what the notes assert of them, and the lists that they make."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from cterm.annotation.lists import list_rows
from cterm.annotation.rows import mention_rows
from cterm.api.expand import in_batches, numbered_notes
from cterm.api.locate import StrPath
from cterm.api.normalizer import Normalizer
from cterm.api.recent import recent_normalizer
from cterm.collector import collect_rarely
from cterm.files.notes import NoteText
from cterm.files.results import STATUS
from cterm.normalize.pool import Pending, Work
from cterm.settings import ICD10CM, listed

Names = str | Iterable[str] | None
Batches = Iterator[tuple[list[NoteText], pl.DataFrame]]

# Fewer characters take less time than workers take to start.
_FEWEST_SHARED = 300_000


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
    jobs: int | None = 1,
) -> pl.DataFrame:
    """One row for each mention, in order. `note` is the index of its note, from 0.

    Args:
        notes: A note's text, or a list or a Polars, pandas or Arrow column of them.
        nested: Also keep the mentions inside a longer one.

    The other arguments are those of `Normalizer`.
    """
    numbered = numbered_notes(notes)
    names = {"types": listed(types), "within": listed(within), "to": listed(to), "rollup": listed(rollup)}
    with recent_normalizer(db, jobs) as normalizer:
        varied = normalizer.varied(min_confidence=min_confidence, **names)
        return gathered(annotate_in_batches(numbered, varied, nested=nested))


def abstract(
    notes: str | Iterable[str | None],
    *,
    db: StrPath | None = None,
    to: Names = None,
    rollup: Names = None,
    min_confidence: float | None = None,
    jobs: int | None = 1,
) -> pl.DataFrame:
    """One row for each problem, medication and allergy of each note.

    A row has its `list` and `state`, and the columns of `annotate` for the mention that says most. Problems
    get their codes in ICD-10-CM if the database has it. The arguments are those of `annotate`.
    """
    numbered = numbered_notes(notes)
    with recent_normalizer(db, jobs) as normalizer:
        varied = normalizer.varied(to=listed(to), rollup=listed(rollup), min_confidence=min_confidence)
        return gathered(abstract_in_batches(numbered, varied))


def annotate_in_batches(notes: Iterable[NoteText], normalizer: Normalizer, *, nested: bool) -> Batches:
    """Each batch of notes with its rows, whose `note` counts within the batch. There is always a batch."""
    return _worked(notes, normalizer, partial(mention_rows, nested=nested))


def abstract_in_batches(notes: Iterable[NoteText], normalizer: Normalizer) -> Batches:
    """The same for the lists."""
    sql = f"SELECT 1 FROM sources WHERE source = '{ICD10CM}' AND codes > 0"
    has_codes = normalizer.db.kept(sql, lambda: normalizer.db.read(sql))
    return _worked(
        notes, normalizer.varied(to=(*normalizer.settings.to, *[ICD10CM] * len(has_codes))), list_rows
    )


def gathered(batches: Batches) -> pl.DataFrame:
    """The rows of all the batches, with `note` counting through them."""
    frames, done = [], 0
    with collect_rarely():
        for batch, rows in batches:
            frames.append(rows.with_columns(pl.col("note") + done))
            done += len(batch)
    return pl.concat(frames)


def _worked(notes: Iterable[NoteText], normalizer: Normalizer, work: Work) -> Batches:
    """Workers begin on the next batch while the caller has this one."""
    waiting: deque[tuple[list[NoteText], Pending]] = deque()
    for number, batch in enumerate(in_batches(notes)):
        texts = pl.Series("text", [note.text for note in batch], pl.String)
        rows, sizes = texts.to_frame().with_row_index("note"), texts.str.len_chars().cast(pl.Int64) + 1
        parts = (
            2 * normalizer.jobs if normalizer.jobs > 1 and (number or sizes.sum() >= _FEWEST_SHARED) else 1
        )
        shares = (sizes.cum_sum() - sizes) * parts // max(int(sizes.sum()), 1)
        chunks = rows.with_columns(share=shares).partition_by("share") if parts > 1 else [rows]
        waiting.append((batch, normalizer.share(work, chunks)))
        if len(waiting) > (normalizer.jobs > 1):
            batch, pending = waiting.popleft()
            yield batch, pending().with_columns(STATUS)
    for batch, pending in waiting:
        yield batch, pending().with_columns(STATUS)


def semantic_groups(normalizer: Normalizer) -> dict[str, str]:
    """The group of each semantic type that has one."""
    with normalizer.db.reused() as db:
        return dict(db.query("SELECT semantic_type, semantic_group FROM semantic_types").drop_nulls().rows())
