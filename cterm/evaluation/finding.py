"""How well the mentions of a labelled corpus are found in its documents, when they are not given."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from polars import col

from cterm.corpus import Corpus
from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.evaluation.text import aligned

_PLACE = ["document_id", "start", "end", "concept_id"]


@dataclass(frozen=True)
class FindingEvaluation:
    """`outcomes` has a row for each found and each labelled concept, with whether the other side has it."""

    outcomes: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        """Precision, recall and F1 in percent, by mention and by document."""
        by_document = self.outcomes.unique(["side", "document_id", "concept_id"]).with_columns(
            is_hit="is_in_document"
        )
        figures = {}
        for level, rows in [("mention", self.outcomes), ("document", by_document)]:
            precision, recall = (
                100 * rows.filter(side=side).select(col("is_hit").mean().fill_null(0)).item()
                for side in ("found", "labelled")
            )
            f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
            figures[level] = {"precision": precision, "recall": recall, "f1": f1}
        return figures

    def text(self) -> str:
        """The same as a table."""
        rows = [(level, *each.values()) for level, each in self.to_dict().items()]
        return aligned(["by", "precision", "recall", "F1"], rows)


def evaluate_finding(db: Database, corpus: Corpus, found: pl.DataFrame) -> FindingEvaluation:
    """A found concept is right if a labelled mention of it overlaps, and a labelled one is found likewise."""
    labelled = corpus.mentions.explode("gold_ids").drop_nulls(["gold_ids", "start"])
    labelled = labelled.join(resolve_ids(db, labelled["gold_ids"]), left_on="gold_ids", right_on="gold_id")
    found = found.select("document_id", "start", "end", "text", concept_id="concept_ids").explode(
        "concept_id"
    )
    sides = {"found": found.unique(_PLACE), "labelled": labelled.select(*_PLACE, text="term").unique(_PLACE)}
    overlaps = (col("start") < col("end_right")) & (col("start_right") < col("end"))
    judged = [
        sides[side]
        .join(sides[other], on=["document_id", "concept_id"], how="left")
        .group_by(*_PLACE, "text")
        .agg(side=pl.lit(side), is_hit=overlaps.any(), is_in_document=col("end_right").is_not_null().any())
        for side, other in [("found", "labelled"), ("labelled", "found")]
    ]
    return FindingEvaluation(pl.concat(judged).sort(*_PLACE, "side"))
