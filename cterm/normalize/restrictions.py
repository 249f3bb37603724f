"""Check the semantic types, sources and concepts that a query names against those of the database."""

from dataclasses import replace

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.normalize.code import look_up_codes
from cterm.settings import Settings


def checked(db: Database, settings: Settings) -> Settings:
    """The settings with the ids that `within` and `rollup` mean. What the database lacks is refused."""
    if settings.types:
        _types_meant(db, pl.Series(settings.types))
    if settings.to:
        known = db.query("SELECT source FROM sources WHERE codes > 0 ORDER BY source")["source"].to_list()
        spelled = dict(db.run("normalize/sources_meant", sources=list(settings.to)).rows())
        for source in settings.to:
            if source not in spelled:
                raise CtermError(
                    f'The database has no codes from "{source}". Its sources: {", ".join(known)}.'
                )
        settings = replace(settings, to=tuple(dict.fromkeys(spelled[source] for source in settings.to)))
    return replace(
        settings, within=concepts_meant(db, settings.within), rollup=concepts_meant(db, settings.rollup)
    )


def concepts_meant(db: Database, ids: tuple[str, ...]) -> tuple[str, ...]:
    """The concepts that some ids or codes stand for, in order."""
    if not ids:
        return ()
    meant = look_up_codes(db, pl.Series(ids), ())
    for each in ids:
        if each not in meant["id"]:
            raise CtermError(f'No concept has the id or code "{each}". Find one with cterm search.')
    owners = dict(meant.select("id", "concept_id").rows())
    return tuple(dict.fromkeys(owners[each] for each in ids))


def allow_within(db: Database, settings: Settings) -> None:
    """Fill the temporary table `allowed` with the concepts at or under those of `within`."""
    if settings.within:
        db.run("normalize/within", roots=list(settings.within))


def permitted(
    db: Database, answers: pl.DataFrame | None, mentions: pl.DataFrame, settings: Settings
) -> pl.DataFrame | None:
    """Those answers of a stage outside the cascade that have an allowed type and lie within the bounds."""
    if answers is None or answers.is_empty():
        return None
    typed = answers.join(mentions.select("term_id", "types"), on="term_id")
    fits = col("types").is_null() | (col("types").list.set_intersection("semantic_types").list.len() > 0)
    if settings.within:
        db.put("answered", answers.select("concept_id"))
        inside = db.query("FROM answered SEMI JOIN allowed USING (concept_id)")["concept_id"]
        fits &= col("concept_id").is_in(inside.implode())
    return typed.filter(col("concept_id").is_null() | fits).drop("types")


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
