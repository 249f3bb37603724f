"""Write out the short forms in the terms of a query."""

import polars as pl

from cterm.db.session import Database
from cterm.shortforms.definitions import Definitions

WRITTEN_OUT = pl.Schema({"long_form": pl.String(), "confidence": pl.Float64(), "origin": pl.String()})
DEFINED_CONFIDENCE = 0.99


def write_out(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    """One row (term_id, long_form, confidence, origin) for each term that is or holds a short form."""
    rows = []
    placed = mentions.filter(pl.col("context").is_not_null(), pl.col("term").is_not_null())
    for (context,), group in placed.group_by("context", maintain_order=True):
        definitions = Definitions(str(context))
        for term_id, term in group.select("term_id", "term").iter_rows():
            if (long_form := definitions.write_out(term)) != term:
                rows.append((term_id, long_form, DEFINED_CONFIDENCE, "definition"))
    return pl.DataFrame(rows, {"term_id": mentions.schema["term_id"], **WRITTEN_OUT}, orient="row")
