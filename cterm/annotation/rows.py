"""Mentions as the rows of a frame."""

from collections.abc import Sequence

import polars as pl

from cterm.annotation.mentions import find_mentions
from cterm.annotation.spans import Span
from cterm.normalize.answer import as_frame
from cterm.normalize.engine import Engine
from cterm.settings import Settings
from cterm.text.assertion import Note

PLACE = pl.Schema(
    {"note": pl.Int64(), "start": pl.Int64(), "end": pl.Int64(), "text": pl.String(), "section": pl.String()}
)


def mention_rows(engine: Engine, chunk: pl.DataFrame, *, nested: bool) -> pl.DataFrame:
    """A row for each mention in some notes, which have a `note` and a `text`."""
    texts = chunk["text"].to_list()
    notes, mentions = find_mentions(texts, engine, nested=nested)
    return as_rows([each for each in mentions if each.answer.concept], chunk, notes, engine.settings)


def as_rows(
    spans: Sequence[Span], chunk: pl.DataFrame, notes: Sequence[Note], settings: Settings
) -> pl.DataFrame:
    """The columns of PLACE, then a query's."""
    numbers, texts = chunk["note"].to_list(), chunk["text"].to_list()
    written = [texts[each.note][each.start : each.end] for each in spans]
    places = [
        [numbers[each.note] for each in spans],
        [each.start for each in spans],
        [each.end for each in spans],
        written,
        [notes[each.note].place(each.start).title for each in spans],
    ]
    terms = [
        text if each.way == "written out" else each.term for each, text in zip(spans, written, strict=True)
    ]
    answers = as_frame(terms, [each.answer for each in spans], settings)
    return pl.DataFrame(places, PLACE, orient="col").hstack(answers)
