"""cterm annotate and cterm abstract: the concepts in notes, and the lists that they make."""

import logging
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from cterm.annotation.rendering import as_html
from cterm.api.annotate import abstract_in_batches, annotate_in_batches, semantic_groups
from cterm.api.normalizer import Normalizer
from cterm.cli import job_options as options
from cterm.cli import notes as given
from cterm.cli.common import DbOption, aligned_table
from cterm.cli.job_options import Output, joined
from cterm.collector import own_process
from cterm.errors import CtermError
from cterm.files.notes import NoteText, other_columns
from cterm.files.output import write_batches
from cterm.files.results import ASSERTED, attribute_text, flattened, one_line, two_decimals
from cterm.records import CODE, CODE_NAME

log = logging.getLogger("cterm")


def annotate(
    files: given.Files = None,
    text: given.Text = None,
    db: DbOption = None,
    column: given.Column = None,
    corpus: Annotated[Path | None, typer.Option(metavar="PATH", help="Read a corpus's documents.")] = None,
    nested: Annotated[
        bool, typer.Option("--nested", help="Also keep the mentions inside a longer one.")
    ] = False,
    types: options.Types = None,
    within: options.Within = None,
    to: options.To = None,
    rollup: options.Rollup = None,
    min_confidence: options.MinConfidence = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = None,
    format: given.Format = None,
    output: Output = None,
) -> None:
    """Find the concepts in notes, and say whether they are negated, past or someone else's."""
    format = given.chosen_format(format, output, "table")
    if corpus and (files or text is not None or column is not None):
        raise CtermError("Give files, --text or --corpus, but only one of them.")
    notes = (
        _documents(corpus, encoding) if corpus else given.given_notes(files, text, column, encoding, sheet)
    )
    others = None if corpus else other_columns(files or [], column, encoding, sheet)
    named = {"types": joined(types), "within": joined(within), "to": joined(to), "rollup": joined(rollup)}
    with Normalizer(db, min_confidence=min_confidence, top=3, jobs=jobs, **named) as normalizer:
        batches = annotate_in_batches(notes, normalizer, nested=nested)
        _write(batches, normalizer, others, format, output, [corpus] if corpus else files or [])


def abstract(
    files: given.Files = None,
    text: given.Text = None,
    db: DbOption = None,
    column: given.Column = None,
    to: options.To = None,
    rollup: options.Rollup = None,
    min_confidence: options.MinConfidence = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = None,
    format: given.Format = None,
    output: Output = None,
) -> None:
    """List each note's problems, medications and allergies, with their states and codes."""
    format = given.chosen_format(format, output, "table")
    notes = given.given_notes(files, text, column, encoding, sheet)
    others = other_columns(files or [], column, encoding, sheet)
    named = {"to": joined(to), "rollup": joined(rollup)}
    with Normalizer(db, min_confidence=min_confidence, top=3, jobs=jobs, **named) as normalizer:
        _write(abstract_in_batches(notes, normalizer), normalizer, others, format, output, files or [])


def _write(
    batches: given.Batches,
    normalizer: Normalizer,
    others: pl.DataFrame | None,
    format: str,
    output: Path | None,
    inputs: list[Path],
) -> None:
    """`others` has the columns of the notes' tables. A corpus has none, and names its documents instead."""
    with own_process(), given.private_output(output, [normalizer.path, *inputs]) as file:
        batches = _with_progress(batches, quiet=not output and sys.stdout.isatty())
        if format == "html":
            given.write_text(as_html(given.by_note(batches), semantic_groups(normalizer)), file)
        elif format == "table":
            given.write_text(_as_text(batches), file)
        else:
            tables = given.as_tables(batches, others)
            if others is None:
                tables = (rows.drop("row").rename({"file": "document_id"}) for rows in tables)
            write_batches(tables if format in ("jsonl", "parquet") else map(_flattened, tables), file, format)


def _flattened(rows: pl.DataFrame) -> pl.DataFrame:
    """Only the results: the names of a table's own columns may be anything."""
    cut = rows.columns.index("start")
    return pl.DataFrame([*rows.get_columns()[:cut], *flattened(pl.DataFrame(rows.get_columns()[cut:]))])


def _documents(path: Path, encoding: str | None) -> list[NoteText]:
    from cterm.corpus import read_corpus

    documents = read_corpus(path, encoding=encoding, needs_mentions=False).documents
    return [NoteText(name, None, text) for name, text in documents.rows()]


def _with_progress(batches: given.Batches, *, quiet: bool) -> given.Batches:
    """The batches. From the second on, a terminal gets a bar and a log gets lines."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    is_shown = not quiet and sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    columns = (BarColumn(), TextColumn("{task.completed:,} notes"), TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), disable=not is_shown, transient=True, redirect_stdout=False
    ) as bar:
        task, done = bar.add_task("", total=None), 0
        for number, (notes, rows) in enumerate(batches):
            yield notes, rows
            done += len(notes)
            bar.update(task, completed=done)
            if number and not is_shown:
                log.info("Read %s notes", f"{done:,}")


def _as_text(batches: given.Batches) -> Iterable[str]:
    def tables(notes: list[NoteText], rows: pl.DataFrame) -> Iterator[str]:
        codes = [name for name in rows.columns if name.startswith(CODE) and not name.startswith(CODE_NAME)]
        coded = [*(pl.col(name).alias(name.removeprefix(CODE)) for name in codes), pl.col("^rollup_ids$")]
        text, ids = one_line(pl.col("text")), pl.col("concept_ids").list.join("|").alias("concept_id")
        if "state" in rows.columns:
            said = attribute_text(", ", without=("context", "ingredients", "ingredient_ids"))
            shown = rows.select("note", "list", "state", text, "name", *coded, asserted=said)
        else:
            said = pl.concat_str(ASSERTED, attribute_text(", "), separator="; ", ignore_nulls=True)
            confidence = two_decimals(pl.col("confidence"))
            shown = rows.select("note", "start", "end", text, ids, "name", *coded, confidence, asserted=said)
        for (number,), part in shown.partition_by("note", as_dict=True, include_key=False).items():
            if notes[number].file:
                yield f"==> {notes[number].title} <==\n"
            yield aligned_table(part.rename({"asserted": "note"})) + "\n"

    return (text for batch in batches for text in tables(*batch))
