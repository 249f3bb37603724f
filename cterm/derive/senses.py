"""Derive the senses of short forms, and the models that choose among them."""

import logging

import polars as pl

from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.normalize.engine import normalize
from cterm.settings import Settings
from cterm.shortforms.forms import form_key
from cterm.shortforms.inventory import read_default_inventory
from cterm.shortforms.lay import is_plain
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.training import fit_models

log = logging.getLogger("cterm")

_LINKING = Settings(stages=("exact", "edit", "reorder"), min_confidence=0.7, top=1, use_training=False)
# The frequencies of a site's senses of one form add up to this: a common sense of the default inventory.
_SITE_FREQUENCY = 64


def derive_lexicon(db: Database) -> None:
    """List the words and short phrases that the vocabulary writes out."""
    db.put("default_senses", read_default_inventory())
    db.run("shortforms/store_words")


def derive_senses(db: Database) -> None:
    """Fill `senses` and fit the models."""
    default, examples = read_default_inventory(), _labelled_examples(db)
    site = _with_concepts(db, db.query("FROM site_senses ORDER BY ALL"))
    share = (pl.col("frequency") + 1e-9) / (pl.col("frequency") + 1e-9).sum().over("short_form")
    sources = [
        site.with_columns(origin=pl.lit("site"), frequency=_SITE_FREQUENCY * share.clip(1e-3)),
        examples.group_by("short_form", "long_form", "label", "concept_id").agg(
            examples=pl.len(), origin=pl.lit("training")
        ),
        default.with_columns(origin=pl.lit("inventory")),
    ]
    db.put("listed_senses", _linked(db, pl.concat(sources, how="diagonal_relaxed")))
    db.put("ordinary_words", pl.DataFrame({"word": sorted(ordinary_words())}))
    db.run("shortforms/store_senses")

    if examples.height:
        log.info("Learning senses from %s examples", f"{examples.height:,}")
    fit_models(db, examples)
    models = db.query("SELECT DISTINCT model FROM sense_weights ORDER BY model")["model"]
    db.set_meta(sense_models=" ".join(models))


def _with_concepts(db: Database, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with the `concept_id` that each `gold_id` means, if the vocabulary has it."""
    known = resolve_ids(db, rows["gold_id"]).filter("is_known").select("gold_id", "concept_id")
    return rows.join(known, on="gold_id", how="left", maintain_order="left")


def _labelled_examples(db: Database) -> pl.DataFrame:
    """The stored examples, each with its sense's `long_form`, `label` and `concept_id`."""
    db.put("resolved_examples", _with_concepts(db, db.query("FROM sense_examples")))
    return db.run("shortforms/label_examples")


def _linked(db: Database, senses: pl.DataFrame) -> pl.DataFrame:
    """The senses with their keys and labels, and with a concept where the normalizer is sure of one."""
    # A label of "no concept" is kept as it is.
    is_open = pl.col("concept_id").is_null() & (pl.col("long_form") != pl.col("short_form"))
    matches = normalize(db, senses.filter(is_open).select(term="long_form").unique().sort("term"), _LINKING)
    # Edits that suit a term may not suit a bare word of a note: "hospital" is not "hospital fever".
    is_close = (pl.col("stage") == "exact") | (_gist("term") == _gist("matched_name"))
    links = matches.filter(is_close, relation="same").select(long_form="term", linked="concept_id")
    return senses.join(links, on="long_form", how="left", maintain_order="left").select(
        "short_form",
        "long_form",
        "frequency",
        "lay_term",
        "origin",
        key=pl.Series([form_key(form) for form in senses["short_form"]]),
        is_plain=pl.Series([is_plain(long_form) for long_form in senses["long_form"]]),
        label=pl.coalesce("label", pl.col("long_form").str.to_lowercase()),
        concept_id=pl.coalesce("concept_id", pl.when(is_open).then("linked")),
        examples=pl.col("examples").fill_null(0),
        cues=pl.col("cues").fill_null([]),
    )


def _gist(column: str) -> pl.Expr:
    """A single word without its plural; of several words, the sorted beginnings."""
    text = pl.col(column).str.to_lowercase()
    words = text.str.replace_all(r"\b(?:of|the|and)\b|'s\b", "").str.extract_all(r"\w+")
    beginnings = words.list.eval(pl.element().str.strip_suffix("s").str.head(5)).list.sort().list.join(" ")
    return pl.when(words.list.len() > 1).then(beginnings).otherwise(text.str.strip_suffix("s"))
