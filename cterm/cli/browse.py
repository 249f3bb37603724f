"""`cterm search`, `patterns`, `concept`, `info` and `sql`."""

import io
import json
import logging
import os
import sys
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

import polars as pl
import typer

from cterm.api import browse
from cterm.api.opening import reading
from cterm.cli.common import DbOption, aligned_table, printable
from cterm.cli.job_options import Types, Within, joined
from cterm.files.output import write_batches
from cterm.files.text import decode
from cterm.settings import listed

log = logging.getLogger("cterm")

TABLE_ROWS = 1_000


class RowFormat(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"


class RecordFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


class Unit(StrEnum):
    char = "char"
    word = "word"


RowFormatOption = Annotated[RowFormat, typer.Option("--format", help="How to print the rows.")]
RecordFormatOption = Annotated[RecordFormat, typer.Option("--format", help="How to print it.")]


def patterns(
    text: Annotated[str, typer.Argument(help="Only patterns with this text on either side.")] = "",
    db: DbOption = None,
    unit: Annotated[Unit | None, typer.Option(help="Only character or only word patterns.")] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="T047,CHEM", help="As counted within these types, not over all."),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="All that score this much, refused ones too.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many to show; 0 for all.")] = 20,
    variants: Annotated[
        bool, typer.Option("--variants", help="Also list each rule's reversed and narrower forms.")
    ] = False,
    format: RowFormatOption = RowFormat.table,
) -> None:
    """List the learned edit patterns, the best supported first, with examples."""
    with reading(db) as database:
        found = browse.patterns_in(
            database,
            text,
            unit=str(unit or ""),
            types=listed(joined(types)),
            min_score=min_score,
            limit=limit,
            variants=variants,
        )
    if found.is_empty():
        log.warning("No pattern passes these filters. With --min-score 0, refused ones are listed too.")
    if format != "table":
        _write([found], format)
    elif found.height:
        _say("\n\n".join(map(_pattern_text, found.iter_rows(named=True))))


def concept(
    id: Annotated[str, typer.Argument(help="A concept id, a retired id, or a code such as ICD10CM:I10.")],
    db: DbOption = None,
    format: RecordFormatOption = RecordFormat.table,
) -> None:
    """Show a concept's names, codes, types, parents, children and lay wording."""
    with reading(db) as database:
        found = browse.concept_in(database, id)
    if format == "jsonl":
        _write([found], format)
    else:
        _say("\n\n".join(_concept_text(id, row) for row in found.iter_rows(named=True)))


def search(
    text: Annotated[list[str], typer.Argument(help="The starts of some words: atrial sept.")],
    db: DbOption = None,
    types: Types = None,
    within: Within = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many to show.")] = 20,
    format: RowFormatOption = RowFormat.table,
) -> None:
    """Find concepts by the starts of their words, the best first."""
    words = decode(os.fsencode(" ".join(text)), "The text")
    found = browse.search(words, db=db, types=joined(types), within=joined(within), limit=limit)
    if found.is_empty():
        log.warning(
            "No name has words that start so. Try fewer letters, or cterm query for a misspelled term."
        )
    if format != "table":
        _write([found], format)
    elif found.height:
        _say(aligned_table(found))


def info(db: DbOption = None, format: RecordFormatOption = RecordFormat.table) -> None:
    """Show what a database was built from, and what it holds."""
    facts = browse.info(db)
    if format == "jsonl":
        typer.echo(json.dumps(facts))
        return
    counts = {**facts["kept"], **facts["learned"]}
    sections = [
        _fields({"path": facts["path"], "size": f"{facts['bytes'] / 1e6:,.1f} MB", **facts["meta"]}),
        aligned_table(pl.DataFrame({"contents": list(counts), "count": list(counts.values())})),
        *(
            aligned_table(pl.DataFrame(rows, infer_schema_length=None))
            for rows in (facts["sources"], facts["semantic_types"], facts["steps"])
            if rows
        ),
        *facts["notes"],
    ]
    _say("\n\n".join(sections))


def sql(
    query: Annotated[
        str, typer.Argument(help="One query in DuckDB's SQL, or - to read it from standard input.")
    ],
    db: DbOption = None,
    format: RowFormatOption = RowFormat.table,
) -> None:
    """Run a read-only query on the database. Try: cterm sql "FROM concepts LIMIT 5"."""
    batches = browse.sql(db, decode(sys.stdin.buffer.read(), "Standard input") if query == "-" else query)
    if format != "table":
        _write(batches, format)
        return
    rows = next(batches)
    while rows.height <= TABLE_ROWS and (more := next(batches, None)) is not None:
        rows = rows.vstack(more)
    _say(aligned_table(rows.head(TABLE_ROWS)))
    if rows.height > TABLE_ROWS:
        log.warning("Only the first %s rows are shown. For all, pass --format csv.", f"{TABLE_ROWS:,}")


def _say(text: str) -> None:
    typer.echo(printable(text))


def _write(batches: Iterable[pl.DataFrame], format: str) -> None:
    if not sys.stdout.isatty():
        write_batches(batches, sys.stdout.buffer, format)
        return
    written = io.BytesIO()
    write_batches(batches, written, format)
    _say(written.getvalue().decode().removesuffix("\n"))


def _fields(fields: dict[str, str | None]) -> str:
    """Labelled values, those of several lines indented alike; empty ones are left out."""
    width = max(map(len, fields)) + 2
    return "\n".join(
        label.ljust(width) + textwrap.indent(value, " " * width).lstrip()
        for label, value in fields.items()
        if value
    )


def _pattern_text(row: dict[str, Any]) -> str:
    notes = [
        row["unit"],
        row["semantic_type"],
        None if row["origin"] == "vocabulary" else f"from {row['origin']}",
    ]
    lines = [
        f'"{row["before"]}" → "{row["after"]}"  ({", ".join(filter(None, notes))})  '
        f"{row['positives']:,} for, {row['negatives']:,} against, score {row['score']:.3f}"
        + ("" if row["is_used"] else ", refused"),
        row["pattern"],
        *(f"for      {example}" for example in row["positive_examples"]),
    ]
    for example, concepts in zip(row["negative_examples"], row["negative_concepts"], strict=True):
        lines += [f"against  {example}", *([f"         two concepts: {concepts}"] if concepts else [])]
    return "\n    ".join(lines)


def _concept_text(asked: str, row: dict[str, Any]) -> str:
    lead = {
        "id": "",
        "retired id": f"{asked} is retired. It was merged into {row['concept_id']}.\n",
        "code": f"{asked} is a code, in {row['code_source']}, of {row['concept_id']}.\n",
    }[row["found_by"]]
    sources: dict[str, list[str]] = {}
    for name in row["names"]:
        sources.setdefault(name["name"], []).append(
            name["source"] + ("" if name["is_exact"] else ": not exact")
        )
    return lead + _fields(
        {
            "id": row["concept_id"],
            "name": row["name"],
            "lay term": row["lay_term"],
            "types": ", ".join([*row["semantic_types"], *row["semantic_groups"]])
            + "".join(f"\n{name}" for name in row["semantic_type_names"]),
            "codes": "\n".join(f"{code['source']} {code['code']}" for code in row["codes"]),
            **{
                side: "\n".join(f"{each['concept_id']} {each['name']}" for each in row[side])
                for side in ("parents", "children")
            },
            "names": "\n".join(f"{name}  ({', '.join(each)})" for name, each in sources.items()),
        }
    )
