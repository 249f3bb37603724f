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
    """Add the columns that `to` and `rollup` ask for.

    The results have the diagnosis coder's `icd_` columns.
    """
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
    if settings.to and (results["decided_codes"].list.len() > 0).any():
        results = _with_decided_codes(db, results, settings.to)
    if settings.rollup:
        db.put("answered", results.select("concept_ids").unique())
        rolled = db.run("normalize/rollup", roots=list(settings.rollup))
        results = results.join(rolled, on="concept_ids", how="left", maintain_order="left")
        results = results.with_columns(col("rollup_ids").fill_null([]))
    return results


def _with_decided_codes(db: Database, results: pl.DataFrame, sources: tuple[str, ...]) -> pl.DataFrame:
    """A reviewer who saw or chose a code gets that one, and not another of the concept's."""
    db.put("decided_codes", results.select("term_id", "decided_codes").drop_nulls())
    decided = db.run("export/decided_codes")
    for source in sources:
        results = (
            results.join(
                decided.filter(source=source).drop("source"), on="term_id", how="left", maintain_order="left"
            )
            .with_columns(
                pl.coalesce(own, each + source).alias(each + source)
                for own, each in [("code", CODE), ("title", CODE_NAME)]
            )
            .drop("code", "title")
        )
    return results


def concept_codes(db: Database, concepts: pl.DataFrame, sources: tuple[str, ...]) -> pl.Series:
    """For each `concept_id`, reached by its `matched_name`, the best code in each source, as SOURCE:code."""
    asked = concepts.select("matched_name", concept_ids=pl.concat_list("concept_id"))
    blank = dict.fromkeys(["icd_code", "icd_name"], pl.lit(None, pl.String))
    coded = with_targets(
        db, asked.with_columns(**blank, decided_codes=pl.lit(None, pl.List(pl.String))), Settings(to=sources)
    )
    return coded.with_columns(codes=prefixed_codes(sources))["codes"]


def prefixed_codes(sources: tuple[str, ...]) -> pl.Expr:
    """The best codes of a result row as SOURCE:code, joined by |; null if it has none."""
    codes = [
        f"{source}:" + col(CODE + source).str.replace_all("|", f"|{source}:", literal=True)
        for source in sources
    ]
    return pl.concat_str(*codes, pl.lit(None, pl.String), separator="|", ignore_nulls=True).replace("", None)
