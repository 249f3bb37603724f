"""The quick way for a term that is plainly one concept's name: its answer was stored by the build."""

from typing import Any

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.records import ASSERTION, CANDIDATE
from cterm.settings import Settings

_CONSTANT = {"stage": "exact", "chosen_by": "chooser", "relation": "same"}


def has_stored_answers(settings: Settings) -> bool:
    """Whether these are the settings that the stored answers were worked out under, as far as that
    matters.
    """
    free = {name: getattr(settings, name) for name in ("min_confidence", "top", "rollup", "stages")}
    return settings == Settings(**free) and {"shortform", "exact", "parts"} <= set(settings.stages)


def stored_answers(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    """The answers for those mentions, without context or types, that have one stored."""
    plain = mentions.filter(pl.all_horizontal(col("context", "types", "details").is_null()))
    db.put("asked", plain.select("term_id", "term", key=col("term").str.to_lowercase()))
    found = db.query("SELECT * EXCLUDE (key) FROM asked JOIN exact_answers USING (key)")
    spellings = col("spellings").list
    return (
        found.with_columns(
            **{name: pl.lit(value) for name, value in _CONSTANT.items()},
            concept_ids=pl.concat_list("concept_id"),
            matched_name=pl.when(spellings.contains(col("term"))).then("term").otherwise(spellings.first()),
        )
        .with_columns(candidates=pl.concat_list(pl.struct(field.name for field in CANDIDATE.fields)))
        .drop("term", "spellings")
    )


def stored_answer(db: Database, term: str) -> dict[str, Any] | None:
    """The same for one term, as a row of the result, in one statement."""
    if "\0" in term or not term.isascii() or term.lower() in db.journaled:
        return None
    row = db.row("SELECT * EXCLUDE (key) FROM exact_answers WHERE key = {}", term.lower())
    if row is None:
        return None
    concept_id, name, types, spellings, confidence, evidence = row
    found = {
        "concept_id": concept_id,
        "name": name,
        "semantic_types": types,
        "confidence": confidence,
        **_CONSTANT,
    }
    found |= {"matched_name": term if term in spellings else spellings[0], "evidence": evidence}
    candidate = {field.name: found[field.name] for field in CANDIDATE.fields}
    empty: dict[str, Any] = {
        "unmatched_words": [],
        "long_form": None,
        "attributes": {},
        **dict.fromkeys(ASSERTION),
    }
    return {"term": term, "concept_ids": [concept_id], "candidates": [candidate], **found, **empty}
