"""The `code` stage: a term that is an id or a source's code is looked up."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.settings import Settings

# With its source; or a letter and digits, as in ICD and MeSH; or LOINC's check digit. Never a bare number.
_CODE = (
    r"^(?:[A-Za-z][\w-]*: ?[\w.:-]*\d[\w.-]*|(?i:rxnorm|rxcui|loinc|snomed\w*|sctid|icd[\w-]*) \S+|"
    r"[A-Za-z]{1,2}\d[\dA-Za-z.]+|\d{2,7}-\d)$"
)


def look_up_codes(db: Database, ids: pl.Series, to: tuple[str, ...]) -> pl.DataFrame:
    """For each `id` that means a concept: `concept_id`, `name`, `semantic_types`, `source`, `code`,
    `is_retired`.
    """
    db.put("ids", ids.unique().to_frame("id"))
    return db.run("normalize/code", to=list(to) or None)


def coded_answers(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame | None:
    """The answers for the mentions that are codes.

    A name or short form, such as B12, is left to the other stages.
    """
    asked = mentions.select("term_id", "types", id=col("term").str.strip_chars()).filter(
        col("id").str.contains(_CODE)
    )
    if asked.is_empty():
        return None
    found = look_up_codes(db, asked["id"], settings.to)
    words = db.query(
        "SELECT id FROM ids WHERE lower(id) IN (SELECT key FROM names UNION ALL "
        "SELECT key FROM trained_names "
        "UNION ALL SELECT key FROM senses)"
    )
    is_word = col("id").is_in(words["id"].implode()) & ~col("source").is_in(settings.to).fill_null(False)
    what = (
        pl.when("is_retired")
        .then(pl.lit("a retired id, which this concept replaces"))
        .otherwise(pl.coalesce(pl.format("the {} code {}", "source", "code"), pl.lit("this concept's id")))
    )
    return asked.join(found.filter(~is_word), on="id").select(
        *("term_id", "concept_id", "name", "semantic_types"),
        concept_ids=pl.concat_list("concept_id"),
        stage=pl.lit("code"),
        chosen_by=pl.lit("only_candidate"),
        confidence=1.0,
        relation=pl.lit("same"),
        matched_name="code",
        evidence="The term is " + what + ".",
    )
