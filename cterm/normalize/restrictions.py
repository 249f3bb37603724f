"""Check the semantic types and sources that a query names against those of the database."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.settings import Settings


def check(db: Database, settings: Settings) -> None:
    """Refuse settings that name a type, group or source that the database lacks."""
    if settings.types:
        _types_meant(db, pl.Series(settings.types))
    if settings.to:
        known = db.query("SELECT source FROM sources WHERE codes > 0 ORDER BY source")["source"].to_list()
        for source in settings.to:
            if source not in known:
                raise CtermError(
                    f'The database has no codes from "{source}". Its sources: {", ".join(known)}.'
                )


def with_types(db: Database, terms: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Turn `types` from a term's own comma-separated text into the list of types allowed, or null."""
    own = col("types").str.strip_chars()
    asked = pl.when(own != "").then(own).otherwise(pl.lit(",".join(settings.types) or None, pl.String))
    terms = terms.with_columns(types=asked)
    texts = terms["types"].drop_nulls().unique()
    if texts.is_empty():
        return terms.with_columns(types=pl.lit(None, pl.List(pl.String)))
    meant = _types_meant(db, texts)
    if settings.types:
        meant = meant.join(_types_meant(db, pl.Series(settings.types)), on="semantic_type", how="semi")
    allowed = meant.group_by("types").agg("semantic_type")
    joined = terms.join(allowed, on="types", how="left", maintain_order="left")
    lists = pl.when(col("types").is_not_null()).then(col("semantic_type").fill_null([]))
    return joined.with_columns(types=lists).drop("semantic_type")


def _types_meant(db: Database, texts: pl.Series) -> pl.DataFrame:
    """The `semantic_type`s that each of `types` stands for, by id, name or group, in any case."""
    known = db.query("FROM semantic_types ORDER BY semantic_type")
    aliases = known.select("semantic_type", alias=pl.concat_list(pl.all())).explode("alias").drop_nulls()
    aliases = aliases.with_columns(col("alias").str.to_lowercase())
    # A type's name may hold a comma, so the whole text is tried first.
    is_whole = col("types").str.to_lowercase().is_in(aliases["alias"].implode())
    parts = pl.when(is_whole).then(pl.concat_list("types")).otherwise(col("types").str.split(","))
    asked = texts.to_frame("types").with_columns(asked=parts).explode("asked")
    meant = asked.with_columns(alias=col("asked").str.strip_chars().str.to_lowercase()).join(
        aliases, on="alias", how="left"
    )
    for unknown in meant.filter(col("semantic_type").is_null())["asked"].sort():
        names = [*known["semantic_group"].drop_nulls().unique().sort(), *known["semantic_type"]]
        raise CtermError(
            f'The database has no semantic type or group "{unknown}". It has: {", ".join(names) or "none"}.'
        )
    return meant.select("types", "semantic_type").unique()
