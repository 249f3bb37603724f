"""cterm diff: what changed between two outputs of cterm query."""

import logging
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from cterm.api.diff import changes_between
from cterm.cli.common import aligned_table
from cterm.cli.job_options import DetailColumns, Output, check_output, standard_output
from cterm.files.output import TABLE_FORMATS, is_private, write_batches, write_table

log = logging.getLogger("cterm")


def diff(
    old: Annotated[Path, typer.Argument(help="A table that cterm query wrote.")],
    new: Annotated[Path, typer.Argument(help="A later one, of the same rows or of others.")],
    detail_columns: DetailColumns = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"{', '.join(TABLE_FORMATS)}. Default: what the output's name says, else a table.",
        ),
    ] = None,
    output: Output = None,
) -> None:
    """List the terms whose concept, code or status changed, the most rows first, with both answers."""
    check_output(format, output)
    changes = changes_between(old, new, detail_columns or ())
    if output:
        write_table(changes.terms, output, format, inputs=[old, new], private=is_private([old, new]))
    elif format not in (None, "table"):
        with standard_output() as file:
            write_batches([changes.terms], file, format)
    elif changes.terms.height:
        answers = {
            age: pl.concat_str(f"^{age}_.*$", separator=" ", ignore_nulls=True) for age in ("old", "new")
        }
        typer.echo(aligned_table(changes.terms.select(pl.exclude("^(old|new)_.*$"), **answers)))
    log.info("%s", changes)
