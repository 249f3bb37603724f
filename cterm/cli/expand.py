"""cterm expand: write out the short forms of notes."""

from collections.abc import Iterator
from typing import Annotated

import typer

from cterm.api.expand import expand_in_batches
from cterm.api.locate import database_to_build
from cterm.cli import notes as given
from cterm.cli.common import DbOption
from cterm.cli.job_options import Encoding, Output, Sheet
from cterm.files.output import TABLE_FORMATS, write_batches
from cterm.shortforms.choosing import METHODS
from cterm.shortforms.rendering import as_html, as_text


def expand(
    files: given.Files = None,
    text: given.Text = None,
    db: DbOption = None,
    lay: Annotated[bool, typer.Option("--lay", help="Add plain words, for medical terms too.")] = False,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = "hybrid",
    column: given.Column = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"text, html, {', '.join(TABLE_FORMATS)}. Default: what the output's name says, else text.",
        ),
    ] = None,
    output: Output = None,
) -> None:
    """Find the short forms of notes, and say what each stands for."""
    format = given.chosen_format(format, output, "text")
    # Every note is read first, so that a bad one stops the run before anything is printed.
    notes = list(given.given_notes(files, text, column, encoding, sheet))
    batches = expand_in_batches(notes, db, method, lay)
    with given.private_output(output, [database_to_build(db), *(files or ())]) as file:
        if format == "html":
            given.write_text(as_html(given.by_note(batches), lay), file)
        elif format == "text":
            given.write_text(_as_texts(batches, lay, len(notes) > 1), file)
        else:
            write_batches(given.as_tables(batches), file, format)


def _as_texts(batches: given.Batches, lay: bool, with_titles: bool) -> Iterator[str]:
    for number, (note, rows) in enumerate(given.by_note(batches)):
        if with_titles:
            yield "\n" * bool(number) + f"==> {note.title} <==\n"
        yield as_text(note.text, rows, lay).removesuffix("\n").removesuffix("\r") + "\n"
