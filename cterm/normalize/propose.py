"""Propose: the one loop that runs the stages.

A stage proposes keys for the readings that are still pending. In Kate's system every stage settles the
readings that it finds candidates for. Otherwise `exact` does, so that no similar name outranks a synonym;
the later stages pool their candidates for the ranker, and a reading skips the costly ones once it has
a name that is all but the term itself.
"""

from collections.abc import Callable

import polars as pl

from cterm.db.session import Database
from cterm.normalize import rewriting
from cterm.settings import STAGES, Settings

NEAREST_NAMES = 35

TERMS = pl.Schema(
    {
        "term_id": pl.Int64(),
        "term": pl.String(),
        "tidy": pl.String(),  # the term without NOS and the like, if it has any
        "types": pl.List(pl.String),
        "cv_split": pl.Int64(),
        "long_form": pl.String(),
        "long_form_origin": pl.String(),
        "long_form_confidence": pl.Float64(),
        "heading": pl.String(),
        "nearby": pl.List(pl.String),
        "named": pl.List(pl.String),
        "beside": pl.String(),
    }
)

_NEAR = ("edit", "reorder", "slip")
_STAGES: dict[str, Callable[[Database, Settings], object]] = {
    "exact": lambda db, _: db.run("normalize/exact"),
    "edit": rewriting.edit,
    "reorder": lambda db, _: db.run("normalize/reorder"),
    "double_edit": rewriting.double_edit,
    "slip": lambda db, _: db.run("normalize/slip"),
    "subconcept": lambda db, _: db.run("normalize/subconcept"),
    "approximate": lambda db, settings: db.run(
        "normalize/approximate", nearest=NEAREST_NAMES, training=settings.use_training
    ),
    "document": lambda db, _: db.run("normalize/document"),
}


def as_terms(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with just the columns of TERMS; those that they lack are null."""
    return rows.select(
        (pl.col(name) if name in rows.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in TERMS.items()
    )


def propose(
    db: Database, terms: pl.DataFrame, settings: Settings
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The candidates for some TERMS, and how the words of the inexact ones align with the term's."""
    db.put("terms", terms)
    db.run("normalize/start")
    training = settings.use_training
    left = terms.height
    pooled = [stage for stage in STAGES if stage in _STAGES and stage in settings.stages]
    while left and pooled and (settings.is_paper or pooled[0] == "exact"):
        _run(db, [pooled.pop(0)], settings)
        left = db.run("normalize/settle").item()
    alignments = None
    if left and pooled:
        concepts = int(db.meta()["concept_count"])
        db.run("normalize/reading_words", concepts=concepts, training=training)
        db.run("normalize/word_links", training=training)
        near = [stage for stage in pooled if stage in _NEAR]
        _run(db, near, settings)
        if db.run("normalize/settle_near").item():
            _run(db, [stage for stage in pooled if stage not in near], settings)
        alignments = db.run("normalize/align", concepts=concepts, training=training)
    described = db.run(
        "normalize/evidence", to=list(settings.to) or None, stages=list(STAGES), training=training
    )
    return described, alignments


def _run(db: Database, stages: list[str], settings: Settings) -> None:
    for stage in stages:
        _STAGES[stage](db, settings)
    origins = settings.exact_origins if stages == ["exact"] else ("training", "vocabulary")
    db.run(
        "normalize/resolve",
        in_vocabulary="vocabulary" in origins,
        in_training="training" in origins and settings.use_training,
        is_bounded=bool(settings.within),
    )
