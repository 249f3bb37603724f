"""Answer terms as wholes: in their contexts, by the cascade, and as coordinations."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.answers import answer
from cterm.normalize.composite import with_composites
from cterm.normalize.context import with_context
from cterm.normalize.propose import as_terms
from cterm.settings import Settings

# What coders and forms add to a term says nothing of its concept.
_ADDED = (
    r"(?i)[, ]+\(?(?:nos|nec|unspecified|unspec|not otherwise specified|not elsewhere classified)\)?\.?$"
    r"|\s*[:=]\s*(?:yes|y|present)$|\.+$"
)
# An examination says "thumb appears long" and "testes undescended bilaterally".
_PREDICATE = r"(?i)(\w) (?:appears?|noted)(?: to be)?\b|\b((?:bi|uni)lateral)ly\b"
_GLUED_LETTER = r"(\p{Ll}{4})(\p{Lu})\b"


def whole_answers(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """A row for each mention, with the best candidate, however doubtful, if there is one."""
    if not settings.is_paper:
        # "hepatitisA" is not misspelled "hepatitis", so it is parted before any stage sees it.
        parted = col("term").str.replace_all(_GLUED_LETTER, "$1 $2")
        tidy = parted.str.replace(_ADDED, "").str.replace_all(_PREDICATE, "$1$2")
        tidied = mentions.with_columns(tidy=pl.when(tidy != col("term"), tidy != "").then(tidy))
        mentions = with_context(
            db,
            tidied.with_columns(term=pl.coalesce("tidy", "term")),
            short_forms="shortform" in settings.stages,
        )
        mentions = mentions.with_columns(
            term=pl.when(col("tidy").is_null()).then("term").otherwise(tidied["term"])
        )
    terms = as_terms(mentions)
    answers = answer(db, terms, settings)
    if "composite" in settings.stages:
        answers = with_composites(db, terms, answers, settings)
    # Without context, a short form's commonest sense says nothing against the concept that it names.
    is_named = col("nearby").is_null() & (col("stage") == "exact") & (col("confidence") >= settings.threshold)
    answers = terms.select("term_id", "long_form", "nearby").join(answers, on="term_id", how="left")
    return answers.with_columns(long_form=pl.when(~is_named.fill_null(False)).then("long_form")).drop(
        "nearby"
    )


def answer_texts(db: Database, texts: list[str], settings: Settings) -> pl.DataFrame:
    """The same for pieces of terms, with no context. `term_id` is a text's index."""
    blank = {
        "context": pl.lit(None, pl.String),
        "start": pl.lit(None, pl.Int64),
        "end": pl.lit(None, pl.Int64),
    }
    mentions = pl.DataFrame({"term": texts}, {"term": pl.String}).with_columns(
        term_id=pl.int_range(pl.len()), **blank
    )
    return whole_answers(db, mentions, settings).sort("term_id")
