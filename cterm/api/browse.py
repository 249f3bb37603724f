"""Look into a database: its patterns, a concept, its build, or any query."""

from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import polars as pl

from cterm.api.finishing import contents
from cterm.api.locate import STARTER_RELEASE, StrPath
from cterm.api.normalizer import Normalizer
from cterm.api.opening import OLD_STARTER, database_to_read, reading
from cterm.db.session import Database
from cterm.derive.running import stale_steps
from cterm.derive.steps import STEPS
from cterm.errors import CtermError, NotFoundError
from cterm.normalize.codes.titles import titles_of
from cterm.normalize.concept_codes import concept_codes
from cterm.normalize.matching import FAR
from cterm.normalize.search import search as find_concepts
from cterm.normalize.tables import tables_of

# The other keys of `meta` are cterm's own notes.
_FACTS = ("release", "format", "options", "build_id", "built_at", "cterm_version")
_UPGRADED = (
    "This file was upgraded from format 0001, which stored no relations. "
    "A rebuild with cterm build-db SOURCE "
    "--replace would add the hierarchy (--within, --rollup, a surer broader), RxNorm's ingredients and "
    "products, LOINC's axes and the scopes of synonyms. It keeps training and decisions."
)
# Types that Polars holds and writes as they are. Any other is shown as DuckDB's text for it...
_PLAIN_TYPES = {
    "boolean", "varchar", "float", "double", "date",
    "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint",
}  # fmt: skip
# ...but for sums and decimals, which should stay numbers in JSON.
_NUMBER_CASTS = {"hugeint": "::BIGINT", "decimal": "::DOUBLE"}
_BATCH_ROWS = 50_000
_FAR = (*FAR, "double_edit", "slip", "composite", "parts")


def info(path: StrPath | None) -> dict[str, Any]:
    """The facts of a build, with its counts, sources and semantic types."""
    file = database_to_read(path)
    with reading(file) as db:
        (kept, learned), stale, meta = contents(db), stale_steps(db), db.meta()
        notes = (
            ["Some decisions, or changes made by hand, are not learned from yet. Run: cterm train"]
            if stale
            else []
        )
        if "upgraded_from" in meta and meta.get("release") == STARTER_RELEASE:
            notes.append(OLD_STARTER.format(path=file))
        elif meta.get("upgraded_from") == "0001":
            notes.append(_UPGRADED)
        return {
            "path": str(file),
            "bytes": file.stat().st_size,
            "meta": {key: value for key, value in meta.items() if key in _FACTS},
            "steps": [{"step": each.name, "version": each.edition, "stale": each in stale} for each in STEPS],
            "notes": notes,
            "kept": kept,
            "learned": learned,
            "sources": db.query("FROM sources ORDER BY source").to_dicts(),
            "semantic_types": db.query("FROM semantic_types ORDER BY semantic_type").to_dicts(),
        }


def patterns_in(
    db: Database,
    text: str = "",
    *,
    unit: str = "",
    types: tuple[str, ...] = (),
    min_score: float | None = None,
    limit: int = 0,
    variants: bool = False,
) -> pl.DataFrame:
    """The used patterns or, with `min_score`, all that score so much. No types: those over all types.

    `variants` keeps those that repeat a better supported one, reversed or with other context.
    """
    known = db.value(
        "SELECT list_sort(list_distinct(list(semantic_type) || list(semantic_group))) FROM semantic_types"
    )
    if unknown := [name for name in types if name.upper() not in map(str.upper, known or ())]:
        choices = ", ".join(known or ["none"])
        raise CtermError(f'The database has no type "{unknown[0]}". Its types and groups: {choices}.')
    return db.run(
        "browse/patterns",
        text=text,
        unit=unit,
        types=",".join(types),
        min_score=min_score or 0.0,
        with_refused=min_score is not None,
        most=limit,
        variants=variants,
    )


def code_sources(normalizer: Normalizer) -> list[str]:
    """The sources that `to` may name."""
    with normalizer.db.reused() as db:
        return db.query("SELECT source FROM sources WHERE codes > 0 ORDER BY source")["source"].to_list()


def concept_in(db: Database, id: str) -> pl.DataFrame:
    """A row for each concept that an id, a retired id or a source code stands for."""
    found = db.run("browse/concept", id=id.strip())
    if found.is_empty():
        raise NotFoundError(
            f'No concept has the id or code "{id}". To look up a name, use cterm search or cterm query.'
        )
    if found["concept_id"][0] is None:
        raise NotFoundError(
            f"{id} is retired, and no one loaded concept replaces it. Look up its name with cterm query."
        )
    return found


def search(
    text: str,
    *,
    db: StrPath | None = None,
    types: str | Iterable[str] | None = None,
    within: str | Iterable[str] | None = None,
    limit: int = 20,
) -> pl.DataFrame:
    """What the text means as a term, if that is sure; then the concepts with a name in which each word of the
    text starts a word, the best first.

    The columns are `concept_id`, `name`, `semantic_types` and `matched_name`. The arguments are
    `Normalizer`'s.
    """
    with Normalizer(db, types=types, within=within) as normalizer:
        return search_with(normalizer, text, limit)


def search_with(normalizer: Normalizer, text: str, limit: int) -> pl.DataFrame:
    """The same on a database that is open."""
    return found_with_codes(normalizer, text, limit).drop("codes")


def found_with_codes(normalizer: Normalizer, text: str, limit: int) -> pl.DataFrame:
    """The same with `codes`: the best in each target, as SOURCE:code."""
    to = normalizer.settings.to
    with normalizer.db.reused() as db:
        found = find_concepts(db, text, normalizer.settings, limit)
        found = found.with_columns(codes=concept_codes(db, found, to) if to else pl.lit(None, pl.String))
    # A text that starts some names may be half typed, and the stages that look far would take long over it.
    near = normalizer.settings.without(_FAR if found.height and not to else ())
    match = normalizer.varied(stages=near.stages).normalize(text)
    if match.relation != "same" or len(match.concept_ids) != 1:
        return found
    codes = "|".join(
        f"{source}:{code}" for source in to for code in (match.code[source] or "").split("|") if code
    )
    first = (match.concept_id, match.name, match.semantic_types, match.matched_name, codes or None)
    others = found.filter(pl.col("concept_id") != match.concept_id)
    return pl.concat([pl.DataFrame([first], found.schema, orient="row"), others]).head(limit)


def titled(normalizer: Normalizer, codes: Iterable[str], concept_ids: list[str]) -> dict[str, str]:
    """Each SOURCE:code of some concepts with its title."""
    return titles_of(codes, concept_ids, tables_of(normalizer.db))


def concept_names(normalizer: Normalizer, ids: list[str]) -> dict[str, str]:
    """The name of each concept. An unknown id is its own."""
    return {id: each.name if each else id for id, each in tables_of(normalizer.db).concepts(ids).items()}


def sql(path: StrPath | None, query: str) -> Iterator[pl.DataFrame]:
    """The result of one query, in one or more batches. It can change nothing and reach no other file."""
    with reading(path) as db:
        connection = db.connection
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            result = connection.sql(_only_query(connection, query))
            columns = [
                f"#{place}{'' if _is_plain(kind) else _NUMBER_CASTS.get(kind.id, '::VARCHAR')} AS c{place}"
                for place, kind in enumerate(result.types, 1)
            ]
            names = _distinct(result.columns)
            reader = result.project(", ".join(columns)).to_arrow_reader(_BATCH_ROWS)
            empty = True
            for batch in reader:
                yield pl.DataFrame(batch.rename_columns(names))
                empty = False
            if empty:
                yield pl.DataFrame(reader.schema.empty_table().rename_columns(names))
        except duckdb.PermissionException as error:
            raise CtermError(
                "cterm sql reads the database only. To join other files to it, open it in a DuckDB client."
            ) from error
        except (duckdb.Error, OSError) as error:  # a fault in mid-stream reaches Arrow as an OSError
            raise CtermError(f"The query failed. {error}") from error


def _only_query(connection: duckdb.DuckDBPyConnection, query: str) -> str:
    # Settings alone are not enough: DuckDB lets COPY write over the file that is attached.
    statements = connection.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise CtermError(
            "cterm sql is read-only and runs one query: SELECT, FROM, WITH, DESCRIBE, SHOW or SUMMARIZE. "
            "For anything else, open the database in a DuckDB client."
        )
    return query


def _is_plain(kind: Any) -> bool:
    if kind.id in ("list", "struct"):
        return all(name and _is_plain(child) for name, child in kind.children)
    return kind.id in _PLAIN_TYPES


def _distinct(names: list[str]) -> list[str]:
    """Column names, with _ after a repeat: a join may give one name twice."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
