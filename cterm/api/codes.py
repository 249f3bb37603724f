"""Put source codes beside the concepts of a result."""

import polars as pl

from cterm.db.session import Database
from cterm.records import CODES


def as_loaded(db: Database, sources: tuple[str, ...]) -> tuple[str, ...]:
    """The sources' names as the database spells them, whatever their case. Unknown ones stay as given."""
    known = db.query("SELECT source FROM sources ORDER BY source")["source"].to_list()
    spelled = {source.upper(): source for source in known}
    return tuple(source if source in known else spelled.get(source.upper(), source) for source in sources)


def with_codes(db: Database, results: pl.DataFrame, sources: tuple[str, ...]) -> pl.DataFrame:
    """Add a column for each source: all the codes that a row's concepts have there, in order."""
    if not sources:
        return results
    answers = results.select("concept_ids").unique()
    with db.scratch() as work:
        work.put("answers", answers)
        codes = work.run("export/codes", sources=list(sources))
    for source in dict.fromkeys(sources):
        found = codes.filter(pl.col("source") == source).select(
            "concept_ids", pl.col("codes").alias(CODES + source)
        )
        results = results.join(found, on="concept_ids", how="left", maintain_order="left")
        results = results.with_columns(pl.last().fill_null([]))
    return results
