"""Put beside each answer its codes in the wanted sources, and the wanted concepts that it lies under."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.records import CODE, CODE_NAME, CODES
from cterm.settings import ICD10CM, Settings

_ANSWER = ["concept_ids", "matched_name"]
# A block or chapter of ICD-10 is no code to record.
_RANGE = r"[A-Z]\w\w(\.\w+)?-[A-Z]"


def with_targets(db: Database, results: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Add the columns that `to` and `rollup` ask for. The results have the diagnosis coder's `icd_` columns."""
    if settings.to:
        db.put("answers", results.select(_ANSWER).unique())
        codes = db.run("export/codes", sources=list(settings.to))
    for source in settings.to:
        found = codes.filter(source=source).drop("source")
        code, name, listed = col("code"), col("code_name"), col("codes").fill_null([])
        if source.startswith("ICD10"):
            code, name = (pl.when(~code.str.contains(_RANGE)).then(each) for each in (code, name))
        if source == ICD10CM:
            # Where the coder has read the term, only it speaks: a concept's own code may be another side's.
            is_coded = col("icd_code").is_not_null()
            code, name = (
                pl.when(is_coded).then(col(own).replace("", None)).otherwise(other)
                for own, other in [("icd_code", code), ("icd_name", name)]
            )
        results = (
            results.join(found, on=_ANSWER, how="left", nulls_equal=True, maintain_order="left")
            .with_columns(**{CODES + source: listed, CODE + source: code, CODE_NAME + source: name})
            .drop("codes", "code", "code_name")
        )
    if settings.rollup:
        db.put("answered", results.select("concept_ids").unique())
        rolled = db.run("normalize/rollup", roots=list(settings.rollup))
        results = results.join(rolled, on="concept_ids", how="left", maintain_order="left")
        results = results.with_columns(col("rollup_ids").fill_null([]))
    return results
