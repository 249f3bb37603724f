"""Run the normalizer on labelled mentions, and say of each answer whether it is right and, if not, why."""

from dataclasses import replace

import polars as pl

from cterm.corpus import Corpus
from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.normalize.engine import normalize
from cterm.settings import Settings

# More than the stages propose for a term, so that a right answer with no rank was never proposed.
ALL_CANDIDATES = 1_000

_ANSWER = ("concept_id", "concept_ids", "name", "stage", "chosen_by", "confidence", "evidence")


def gold_mentions(db: Database, corpus: Corpus) -> pl.DataFrame:
    """The mentions with their contexts, their labels as sorted concept ids, and facts about those."""
    mentions = corpus.with_context().with_row_index("position", 1)
    labels = pl.concat([mentions["gold_ids"].explode(), mentions["second_id"]])
    with db.scratch() as work:
        resolved = resolve_ids(work, labels)
        old, new = resolved["gold_id"], resolved["concept_id"]
        mentions = mentions.with_columns(
            pl.col("gold_ids").list.eval(pl.element().replace(old, new).unique().sort()),
            pl.col("second_id").replace(old, new),
        )
        work.put("labelled", mentions.select("position", "term", "gold_ids"))
        return mentions.hstack(work.run("evaluation/describe_gold"))


def answer(db: Database, gold: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Normalize the mentions, without their labels, and score the answers."""
    asked = gold.select(name for name in ("term", "context", "start", "end", "types") if name in gold)
    return score(gold, normalize(db, asked, settings))


def score(gold: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """The mentions beside their answers, with the columns that judge them.

    `strict`: the two sets of ids are equal. `any`: `concept_id` is a gold id; null where there is none.
    `rank`: the best place of a gold id among the candidates.
    """
    proposed = pl.col("candidates").list.eval(pl.element().struct.field("concept_id"))
    rows = gold.drop("context").hstack(answers.select(*_ANSWER, proposed=proposed))
    is_second = (pl.col("concept_id") == pl.col("second_id")).fill_null(False)
    is_gold = pl.col("gold_ids").list.contains(pl.col("concept_id")).fill_null(False)
    places = rows.select("position", "proposed", place=pl.int_ranges(1, pl.col("proposed").list.len() + 1))
    accepted = rows.select("position", proposed=pl.concat_list("gold_ids", "second_id"))
    ranks = (
        places.explode("proposed", "place")
        .join(accepted.explode("proposed"), on=["position", "proposed"])
        .group_by("position")
        .agg(rank=pl.col("place").min())
    )
    return (
        rows.drop("proposed")
        .join(ranks, on="position", how="left", maintain_order="left")
        .with_columns(
            strict=(pl.col("concept_ids").list.unique().list.sort() == pl.col("gold_ids")) | is_second,
            any=pl.when(pl.col("gold_ids").list.len() > 0).then(is_gold | is_second),
            rank=pl.when(is_gold | is_second).then(1).otherwise("rank"),
        )
    )


def answer_with_and_without_threshold(
    db: Database, gold: pl.DataFrame, settings: Settings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scored answers under the settings, and those at a minimum confidence of 0."""
    best = answer(db, gold, replace(settings, min_confidence=0.0, top=ALL_CANDIDATES))
    return (answer(db, gold, settings) if settings.threshold else best), best


def outcome_rows(given: pl.DataFrame, best: pl.DataFrame) -> pl.DataFrame:
    """One row a mention, with its `outcome`. `best` has the answers at a minimum confidence of 0."""
    outcome = (
        pl.when("strict")
        .then(pl.lit("right"))
        .when("any")
        .then(pl.lit("partly right"))
        .when(pl.col("any").is_null())
        .then(pl.lit("no concept expected"))
        .when("was_best")
        .then(pl.lit("under the threshold"))
        .when(pl.col("rank").is_not_null())
        .then(pl.lit("not chosen"))
        .when("is_reachable")
        .then(pl.lit("never proposed"))
        .otherwise(pl.lit("not in the vocabulary"))
    )
    return given.with_columns(best["rank"], was_best=best["any"]).select(
        *("position", "document_id", "start", "end", "term", "gold_ids", "gold_names"),
        outcome.alias("outcome"),
        *("strict", "any", "rank", "is_seen", *_ANSWER),
    )
