"""Normalize a batch of mentions."""

import polars as pl

from cterm.db.session import Database
from cterm.records import RESULT
from cterm.settings import Settings


def normalize(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """One RESULT row for each row of `mentions`: `term`, and optionally `context`, `start`, `end`, `types`."""
    with db.scratch() as work:
        work.put("terms", mentions.select("term").with_row_index("id"))
        found = work.query(
            """SELECT term, concept_id, list_filter([concept_id], lambda x: x IS NOT NULL) AS concept_ids, c.name,
            coalesce(semantic_types, []) AS semantic_types, if(c.name IS NULL, NULL, 'exact') AS stage, 'only' AS chosen_by,
            (c.name IS NOT NULL)::DOUBLE AS confidence, if(c.name IS NULL, NULL, 'same') AS relation, []::TEXT[] AS unmatched_words,
            n.name AS matched_name, 'exact' AS evidence, [] AS candidates, NULL::TEXT AS long_form
            FROM terms LEFT JOIN names n ON key = fold(term) LEFT JOIN concepts c USING (concept_id)
            QUALIFY row_number() OVER (PARTITION BY id ORDER BY concept_id) = 1 ORDER BY id"""
        )
    return found.with_columns(candidates=pl.lit([], RESULT["candidates"])).cast(RESULT)
