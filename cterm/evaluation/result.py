"""Evaluate the normalizer on one corpus."""

import logging
from dataclasses import dataclass, fields
from typing import Any

import polars as pl

from cterm.corpus import Corpus
from cterm.corpus.gold import report_unknown_ids
from cterm.db.session import Database
from cterm.evaluation import measures
from cterm.evaluation.ablation import ablate
from cterm.evaluation.outcomes import answer_with_and_without_threshold, gold_mentions, outcome_rows
from cterm.evaluation.text import aligned, cell, span
from cterm.settings import Settings

log = logging.getLogger("cterm")

WITHOUT_THRESHOLD = "all, at min confidence 0"


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """How well a database normalizes a corpus. Accuracy, share, precision and coverage are percentages."""

    corpus: str
    mentions: int
    stages: tuple[str, ...]
    types: tuple[str, ...]
    min_confidence: float
    strict: float
    any: float | None  # None when no mention has a gold id
    precision: float | None  # of the answers with a concept
    coverage: float
    calibration_error: float | None  # from 0 to 1
    trained_mentions: int  # how many of the mentions lie in documents that were trained on
    unknown_ids: tuple[str, ...]
    accuracy: pl.DataFrame  # with intervals: all mentions, the seen and the unseen
    by_stage: pl.DataFrame
    by_outcome: pl.DataFrame
    calibration: pl.DataFrame
    curve: pl.DataFrame
    ablations: pl.DataFrame | None
    outcomes: pl.DataFrame  # one row a mention

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON. `outcomes`, which holds the corpus's text, is left out."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "outcomes"}
        return {
            name: each.to_dicts() if isinstance(each, pl.DataFrame) else each for name, each in values.items()
        }

    def text(self) -> str:
        """The figures as `cterm evaluate` prints them."""
        accuracy = [
            (group, mentions, strict, span(*rest[:2]), rest[2], span(*rest[3:]))
            for group, mentions, strict, *rest in self.accuracy.rows()
        ]
        error = "-" if self.calibration_error is None else f"{self.calibration_error:.3f}"
        parts = [
            f"strict {cell(self.strict)} any {cell(self.any)}",
            aligned(("", "mentions", "strict", "95% interval", "any", "95% interval"), accuracy),
            *(aligned(table.columns, table.rows()) for table in (self.by_stage, self.by_outcome)),
            f"At min confidence {self.min_confidence:g}: precision {cell(self.precision)}, "
            f"coverage {cell(self.coverage)}. Expected calibration error: {error}.",
        ]
        if self.ablations is not None:
            for (title,), rows in self.ablations.group_by("table", maintain_order=True):
                parts.append(aligned((str(title), *measures.MEASURES), rows.drop("table").rows()))
        return "\n\n".join(parts)


def evaluate_mentions(
    db: Database, corpus: Corpus, settings: Settings, *, with_ablations: bool
) -> Evaluation:
    """Normalize the corpus's mentions, and measure the answers against its labels."""
    trained = warn_if_trained(db, corpus)
    with db.scratch() as work:
        unknown = report_unknown_ids(work, corpus)
    gold = gold_mentions(db, corpus)
    given, best = answer_with_and_without_threshold(db, gold, settings)
    outcomes = outcome_rows(given, best)
    groups = {"all": given}
    if given["is_seen"].any():
        groups |= {"seen in training": given.filter("is_seen"), "unseen": given.filter(~pl.col("is_seen"))}
    if settings.threshold:
        groups[WITHOUT_THRESHOLD] = best
    precision, coverage = measures.precision_and_coverage(given)
    calibration = measures.calibration(best)
    return Evaluation(
        corpus=corpus.path.resolve().name,
        mentions=gold.height,
        stages=settings.stages,
        types=settings.types,
        min_confidence=settings.threshold,
        strict=measures.percent(given["strict"]) or 0.0,
        any=measures.percent(given["any"]),
        precision=precision,
        coverage=coverage,
        calibration_error=measures.calibration_error(calibration),
        trained_mentions=trained,
        unknown_ids=unknown,
        accuracy=measures.accuracy(groups),
        by_stage=measures.by_stage(given),
        by_outcome=measures.by_outcome(outcomes),
        calibration=calibration,
        curve=measures.curve(best),
        ablations=ablate(db, gold, settings.types) if with_ablations else None,
        outcomes=outcomes,
    )


def warn_if_trained(db: Database, corpus: Corpus) -> int:
    """Count the mentions whose documents the database was trained on, and warn if there are any."""
    digests = db.query("SELECT DISTINCT digest FROM trained_documents")
    documents = corpus.document_digests().join(digests, on="digest", how="semi")
    count = corpus.mentions.join(documents, on="document_id", how="semi").height
    if corpus.digest() in db.query("SELECT digest FROM corpora")["digest"]:  # a table may have no documents
        count = corpus.mentions.height
    if count:
        log.warning(
            "The database was trained on the documents of %d of the %d mentions in %s, so these figures "
            "are too high. Evaluate on other documents, or take those out with cterm corpora remove.",
            count,
            corpus.mentions.height,
            corpus.path,
        )
    return count
