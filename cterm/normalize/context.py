"""Reduce a mention's document to the little that choosing needs, and to what it asserts."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.records import ASSERTION
from cterm.shortforms.mentions import locate, write_out
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.assertion import assert_mention, triggers_of
from cterm.text.sentences import Layout

_NEARBY_WORDS = 4
# A long document is read in passages of this many characters.
_PASSAGE = 8_000
_HEADING = r"(?m)^[ \t]*([A-Za-z][A-Za-z /&-]{1,40}):"


def with_context(db: Database, mentions: pl.DataFrame, *, short_forms: bool = True) -> pl.DataFrame:
    """Add to `term_id`, `term`, `context`, `start` and `end` the context columns of TERMS."""
    if short_forms:
        written = write_out(db, mentions.select("term_id", "term", "context", "start", "end"))
        renamed = written.select(
            "term_id", "long_form", long_form_origin="origin", long_form_confidence="confidence"
        )
        mentions = mentions.join(renamed, on="term_id", how="left", maintain_order="left")
    placed = mentions.filter(col("context").is_not_null(), col("term").is_not_null())
    if placed.is_empty():
        return mentions
    # Among capitals, a word's own capitals do not make it a short form.
    is_word = col("term").str.to_lowercase().is_in(ordinary_words()) & ~col("context").str.contains(r"\p{Ll}")
    return mentions.join(
        _surroundings(db, placed), on="term_id", how="left", maintain_order="left"
    ).with_columns(
        term=pl.when(is_word, col("context").str.contains(" "))
        .then(col("term").str.to_lowercase())
        .otherwise("term")
    )


def assertions(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    """`term_id`, the columns of ASSERTION and their `reason`, for each mention that has a context."""
    rows = []
    placed = mentions.filter(col("context").str.contains(r"\S"), col("refusal").is_null())
    triggers = triggers_of(db)
    for (context,), group in placed.group_by("context"):
        layout = Layout(str(context))
        for term_id, term, start, end in group.select("term_id", "term", "start", "end").rows():
            # A context that lacks the term is read as the heading or question before it.
            span = locate(term.strip(), layout.text, start, end)
            around = layout if span else Layout(f"{layout.text[-1_000:]}\n{term}")
            span = span or (len(around.text) - len(term), len(around.text))
            rows.append((term_id, *assert_mention(around, *span, triggers)))
    return pl.DataFrame(rows, {"term_id": pl.Int64, **ASSERTION, "reason": pl.String}, orient="row")


def _surroundings(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    context, start = col("context"), col("start")
    unplaced = pl.when(start.is_null()).then(context).str.to_lowercase()
    leading = unplaced.str.split_exact(col("term").str.to_lowercase(), 1).struct[0].str.len_chars()
    before = context.str.slice((start - 1_000).clip(0), start.clip(0, 1_000))
    after = context.str.slice(col("end"), 100)
    windows = (
        mentions.lazy()
        .with_columns(start=pl.coalesce(start, leading).clip(0))
        .with_columns(end=pl.coalesce("end", start + col("term").str.len_chars()))
        .select(
            "term_id",
            "term",
            heading=before.str.extract_all(_HEADING).list.last().str.strip_chars(" \t:"),
            before=before.str.tail(100).str.extract(rf"((?:[^\s.]+[ \t]*){{0,{_NEARBY_WORDS}}})$"),
            after=after.str.extract(rf"^((?:[ \t]*[^\s.]+){{0,{_NEARBY_WORDS}}})"),
            passage=context.str.slice(start // _PASSAGE * _PASSAGE, _PASSAGE),
        )
        .with_columns(passage_id=col("term_id").min().over("passage"))
        .collect()
    )
    db.put("passages", windows.select("passage_id", "passage").unique("passage_id"))
    db.put("windows", windows.drop("passage"))
    return db.run("normalize/surroundings")
