"""Everything that is learned from labelled mentions and reviewed terms."""

import logging

import polars as pl
from polars import col

from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.derive import fitting
from cterm.derive.patterns import learn_patterns, least_support
from cterm.derive.vocabulary import build_options
from cterm.derive.words import learn_trained_words
from cterm.normalize.propose import as_terms, propose
from cterm.normalize.ranker import stored_weights
from cterm.settings import PAPER_STAGES, Settings

log = logging.getLogger("cterm")

# As in the paper, this many concepts besides the mentions' own drive the generalization.
OTHER_CONCEPTS = 3_000
# More mentions than this tell the ranker's few weights nothing new.
MOST_EXAMPLES = 20_000
# How far the weights may move. A handful of examples, often a reviewer's hardest cases, hardly moves them.
_VARIANCE, _ENOUGH = 1.5, 1_000


def derive_training(db: Database) -> None:
    """Learn from `mentions` and `reviews`."""
    if not db.value("SELECT 1 FROM mentions UNION ALL SELECT 1 FROM reviews LIMIT 1"):
        return
    examples = labelled_examples(db)
    if examples.is_empty():
        return
    log.info("Learning from %s labelled terms", f"{examples.height:,}")
    threshold = build_options(db)["threshold"]
    if examples["key"].n_unique() >= least_support(threshold):  # fewer could teach no pattern
        db.run("derive/training_set_training", others=OTHER_CONCEPTS)
        learn_patterns(db, "training", threshold)
        db.run("derive/rewrites", origin="training")
    learn_trained_words(db)
    db.run("derive/type_cues")
    db.run("derive/hidden_words", origin="training")
    log.info("Learning to choose among candidates")
    _learn_type_rules(db, examples)
    rows = training_rows(db, examples)
    if rows.height:
        variance = _VARIANCE * min(1, examples.height / _ENOUGH)
        fitting.store(db, fitting.fit(rows, stored_weights(db, trained=False), variance), "training")


def labelled_examples(db: Database) -> pl.DataFrame:
    """Fill `trained_names`, and give the examples as TERMS with `gold`, each document a split."""
    db.put(
        "resolved", resolve_ids(db, db.query("SELECT DISTINCT unnest(gold_ids) FROM mentions").to_series())
    )
    return db.run("derive/examples")


def training_rows(db: Database, examples: pl.DataFrame) -> pl.DataFrame:
    """The labelled candidates of the examples. A document's repeats of a term count for less and less."""
    repeats = ["cv_split", "key", "label"]
    distinct = examples.with_columns(counts=pl.len().over(repeats).sqrt()).unique(
        repeats, keep="first", maintain_order=True
    )
    distinct = distinct.gather_every(distinct.height // MOST_EXAMPLES + 1)
    rows = fitting.candidates_of(db, distinct, Settings())
    return rows.join(distinct.select("term_id", "counts", none_is_right=False), on="term_id")


def _learn_type_rules(db: Database, examples: pl.DataFrame) -> None:
    written = as_terms(examples.select("term_id", "term", "cv_split"))
    candidates, _ = propose(db, written, Settings(stages=PAPER_STAGES))
    is_right = col("gold").list.contains(col("label"))
    contests = (
        candidates.join(examples.select("term_id", "cv_split", "gold"), on="term_id")
        .group_by("term_id", "cv_split")
        .agg(
            labels=col("label").n_unique(),
            shown=col("semantic_types").explode().drop_nulls().unique().sort(),
            right_types=col("semantic_types").filter(is_right).explode().drop_nulls().unique(),
        )
        .filter(col("labels") > 1, col("shown").list.len() > 1, col("right_types").list.len() > 0)
    )
    db.put("contests", contests)
    db.run("derive/type_rules")
