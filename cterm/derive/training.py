"""Everything that is learned from labelled mentions and reviewed terms."""

import logging
from collections import defaultdict
from functools import partial

import polars as pl

from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.derive import fitting
from cterm.derive.mentions import stored_mention
from cterm.derive.patterns import learn_patterns, least_support
from cterm.derive.vocabulary import build_options
from cterm.derive.words import learn_trained_words
from cterm.normalize.matching import Matcher
from cterm.normalize.terms import Hidden, Mention
from cterm.settings import PAPER_STAGES, Settings

log = logging.getLogger("cterm")

# As in the paper, this many concepts besides the mentions' own drive the generalization.
OTHER_CONCEPTS = 3_000
# More mentions than this tell the ranker's few weights nothing new.
MOST_EXAMPLES = 20_000
# How far the weights may move. A handful of examples, often a reviewer's hardest cases, hardly moves them.
_VARIANCE, _ENOUGH = 0.4, 1_000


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
    log.info("Learning to choose among candidates")
    db.forget()
    labelled = as_examples(db, examples)
    _learn_type_rules(db, examples, labelled)
    matcher = Matcher(db, Settings())
    rows = fitting.candidate_rows(matcher, weighed(examples, labelled))
    if rows.facts.height:
        variance = _VARIANCE * min(1, examples.height / _ENOUGH)
        fitting.store(db, fitting.fit(rows, matcher.tables.weights, variance), "training")


def labelled_examples(db: Database) -> pl.DataFrame:
    """Fill `trained_names`, and give the mentions and reviewed terms with `gold`, each document a split."""
    db.put(
        "resolved", resolve_ids(db, db.query("SELECT DISTINCT unnest(gold_ids) FROM mentions").to_series())
    )
    return db.run("derive/examples")


def as_examples(db: Database, examples: pl.DataFrame) -> list[fitting.Example]:
    """The same as mentions, from which the labels of their own document are hidden."""
    hidden: dict[int, Hidden] = defaultdict(Hidden)
    for split, key, label in examples.select("cv_split", "key", "label").rows():
        hidden[split].names[key, label] += 1
        hidden[split].labels[label] += 1
    for split, stem in db.run("derive/hidden_words").rows():
        hidden[split].stems.add(stem)
    return [
        fitting.Example(
            stored_mention(row, hidden[row["cv_split"]]), partial(fitting.is_gold, set(row["gold"]))
        )
        for row in examples.iter_rows(named=True)
    ]


def weighed(examples: pl.DataFrame, labelled: list[fitting.Example]) -> list[fitting.Example]:
    """A document's repeats of a term count for less and less."""
    repeats = ["cv_split", "key", "label"]
    distinct = examples.with_row_index().with_columns(counts=pl.len().over(repeats).sqrt())
    distinct = distinct.unique(repeats, keep="first", maintain_order=True)
    distinct = distinct.gather_every(distinct.height // MOST_EXAMPLES + 1)
    return [
        labelled[place]._replace(counts=counts) for place, counts in distinct.select("index", "counts").rows()
    ]


def _learn_type_rules(db: Database, examples: pl.DataFrame, labelled: list[fitting.Example]) -> None:
    mentions = [Mention(each.mention.text, hidden=each.mention.hidden) for each in labelled]
    proposed, contests = Matcher(db, Settings(stages=PAPER_STAGES)).proposed(mentions), []
    for (term,), split, gold in zip(proposed, examples["cv_split"], examples["gold"].to_list(), strict=True):
        types = {
            each.name.label: each.concept.types if each.concept else [] for each in term.candidates.values()
        }
        shown, right = (
            {kind for label in labels for kind in types.get(label, ())} for labels in (types, gold)
        )
        if len(types) > 1 and len(shown) > 1 and right:
            contests.append((split, sorted(shown), sorted(right)))
    schema = {"cv_split": pl.Int64(), "shown": pl.List(pl.String), "right_types": pl.List(pl.String)}
    db.put("contests", pl.DataFrame(contests, schema, orient="row"))
    db.run("derive/type_rules")
