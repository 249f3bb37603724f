"""cterm annotate: find the concepts in notes."""

import logging
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from cterm.annotation.rendering import as_html
from cterm.api.annotate import annotate_in_batches, semantic_groups
from cterm.api.normalizer import Normalizer
from cterm.cli import job_options as options
from cterm.cli import notes as given
from cterm.cli.common import DbOption, aligned_table
from cterm.cli.job_options import joined
from cterm.errors import CtermError
from cterm.files.output import TABLE_FORMATS, write_batches
from cterm.files.results import ASSERTED, attribute_text, flattened, two_decimals
from cterm.records import CODE, CODE_NAME
from cterm.shortforms.reading import NoteText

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
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=(
                f"table, html, {', '.join(TABLE_FORMATS)}. Default: what the output's name says, else table."
            ),
        ),
    ] = None,
    output: given.Output = None,
) -> None:
    """Find the concepts in notes, and say whether they are negated, past or someone else's."""
    format = given.chosen_format(format, output, "table")
    if corpus and (files or text is not None or column is not None):
        raise CtermError("Give files, --text or --corpus, but only one of them.")
    notes = (
        _documents(corpus, encoding) if corpus else given.given_notes(files, text, column, encoding, sheet)
    )
    restrictions = {"types": types, "within": within, "to": to, "rollup": rollup}
    with (
        Normalizer(
            db,
            min_confidence=min_confidence,
            top=3,
            jobs=1,
            **{name: joined(each) for name, each in restrictions.items()},
        ) as normalizer,
        given.private_output(
            output, [normalizer.path, *(files or ()), *([corpus] if corpus else [])]
        ) as file,
    ):
        batches = _with_progress(
            annotate_in_batches(notes, normalizer, nested=nested), quiet=not output and sys.stdout.isatty()
        )
        if format == "html":
            given.write_text(as_html(given.by_note(batches), semantic_groups(normalizer)), file)
        elif format == "table":
            given.write_text(_as_text(batches), file)
        else:
            tables = given.as_tables(batches)
            if corpus:
                tables = (rows.drop("row").rename({"file": "document_id"}) for rows in tables)
            write_batches(tables if format in ("jsonl", "parquet") else map(flattened, tables), file, format)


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
                log.info("Annotated %s notes", f"{done:,}")


def _as_text(batches: given.Batches) -> Iterable[str]:
    def tables(notes: list[NoteText], rows: pl.DataFrame) -> Iterator[str]:
        codes = [name for name in rows.columns if name.startswith(CODE) and not name.startswith(CODE_NAME)]
        shown = rows.select(
            *("note", "start", "end", "text"),
            pl.col("concept_ids").list.join("|").alias("concept_id"),
            "name",
            *(pl.col(name).alias(name.removeprefix(CODE)) for name in codes),
            pl.col("^rollup_ids$"),
            confidence=two_decimals(pl.col("confidence")),
            asserted=pl.concat_str(ASSERTED, attribute_text(", "), separator="; ", ignore_nulls=True),
        )
        for (number,), part in shown.partition_by("note", as_dict=True, include_key=False).items():
            if notes[number].file:
                yield f"==> {notes[number].title} <==\n"
            yield aligned_table(part.rename({"asserted": "note"})) + "\n"

    return (text for batch in batches for text in tables(*batch))
