"""The path of a term: propose, choose, explain."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize import paper, ranker
from cterm.normalize.ancestry import with_common_ancestors
from cterm.normalize.description import describe
from cterm.normalize.explain import explained
from cterm.normalize.propose import propose
from cterm.records import CANDIDATE, SEPARATOR
from cterm.settings import Settings


def answer(db: Database, terms: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The best candidate, however doubtful, of each term that has one: `term_id` and RESULT's columns."""
    candidates, alignments = propose(db, terms, settings)
    if settings.is_paper:
        ranked = paper.choose(db, candidates, settings)
    else:
        weights = ranker.stored_weights(db, trained=settings.use_training)
        chosen, parts, shares = ranker.choose(describe(candidates, alignments, terms), weights, settings)
        ranked = with_common_ancestors(db, explained(db, chosen, parts), shares, settings)
    ranked = ranked.select(
        *("term_id", "reading_id", "rank", "label", "chosen_by", "unmatched_word_mask", "name_relation"),
        *("name", "semantic_types", "stage", "confidence", "matched_name"),
        evidence=col("evidence") + ".",
        concept_id=pl.when(col("label") != "").then(col("label").str.splitn(SEPARATOR, 2).struct[0]),
    ).sort("term_id", "rank")
    best = ranked.filter(rank=0)
    listed = (
        ranked.filter(col("concept_id").is_not_null(), col("rank") < settings.top)
        .group_by("term_id")
        .agg(candidates=pl.struct(field.name for field in CANDIDATE.fields))
    )
    unmatched = col("unmatched_words")
    return (
        best.join(listed, on="term_id", how="left")
        .join(_unmatched(db, best), on="term_id", how="left")
        .with_columns(
            concept_ids=pl.when(col("label") != "").then(col("label").str.split(SEPARATOR)),
            # Words left over make the concept broader than the name, which need not be its synonym.
            relation=pl.when(unmatched.list.len() > 0)
            .then(col("name_relation").replace({"same": "broader", "narrower": "related"}))
            .when(col("label") != "")
            .then("name_relation"),
        )
        .drop("reading_id", "rank", "label", "unmatched_word_mask", "name_relation")
    )


def _unmatched(db: Database, best: pl.DataFrame) -> pl.DataFrame:
    partial = best.filter(
        (col("unmatched_word_mask") > 0)
        | (col("unmatched_word_mask").is_null() & (col("stage") == "subconcept"))
    )
    if partial.is_empty():
        return pl.DataFrame(schema={"term_id": pl.Int64, "unmatched_words": pl.List(pl.String)})
    db.put("chosen", partial.select("term_id", "reading_id", "unmatched_word_mask", "evidence"))
    return db.run("normalize/unmatched")
