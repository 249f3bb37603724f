"""cterm expand: write out the short forms of notes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated

import polars as pl
import typer

from cterm.api.expand import expand_in_batches
from cterm.api.locate import database_to_build
from cterm.cli.common import DbOption, printable
from cterm.cli.job_options import Encoding, Sheet, standard_output
from cterm.errors import CtermError
from cterm.files.output import TABLE_FORMATS, format_of, replacing, write_batches
from cterm.files.text import decode
from cterm.shortforms.choosing import METHODS
from cterm.shortforms.reading import NoteText, checked, read_notes
from cterm.shortforms.rendering import Row, as_html, as_text

FORMATS = ("text", "html", *TABLE_FORMATS)
Batches = Iterable[tuple[list[NoteText], pl.DataFrame]]


def expand(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Notes, folders of .txt notes, or tables of notes. Default: standard input."),
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Expand this text.")] = None,
    db: DbOption = None,
    lay: Annotated[bool, typer.Option("--lay", help="Add plain words, for medical terms too.")] = False,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = "hybrid",
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A table's column of notes. Default: note or text.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(FORMATS)}. Default: what the output's name says, else text."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to this file instead of standard output.")
    ] = None,
) -> None:
    """Find the short forms of notes, and say what each stands for."""
    format = _format(format, output)
    # Every note is read first, so that a bad one stops the run before anything is printed.
    notes = _notes(files, text, column, encoding, sheet)
    batches = expand_in_batches(notes, db, method, lay)
    with ExitStack() as stack:
        file: IO[bytes]
        if output:
            inputs = {
                database_to_build(db),
                Path("/dev/stdin"),
                *(Path(note.file) for note in notes if note.file),
            }
            draft = stack.enter_context(replacing(output, inputs=inputs, private=True))
            file = stack.enter_context(draft.open("wb"))
        else:
            file = stack.enter_context(standard_output())
        if format == "html":
            file.writelines(
                printable(part.replace("\r\n", "\n").replace("\r", "\n")).encode()
                for part in as_html(_by_note(batches), lay)
            )
        elif format == "text":
            file.writelines(printable(part).encode() for part in _as_texts(batches, lay, len(notes) > 1))
        else:
            write_batches(_as_tables(batches), file, format)


def _format(format: str | None, output: Path | None) -> str:
    if format is None and output:
        named = format_of(output, ("txt", "html", "htm", *TABLE_FORMATS))
        return {"txt": "text", "htm": "html"}.get(named, named)
    if format is not None and format not in FORMATS:
        raise CtermError(f'There is no format "{format}". The formats: {", ".join(FORMATS)}.')
    if format in ("xlsx", "parquet") and not output:
        raise CtermError(f"The {format} format needs a file. Name it with --output.")
    return format or "text"


def _notes(
    files: list[Path] | None, text: str | None, column: str | None, encoding: str | None, sheet: str | None
) -> list[NoteText]:
    if files and text is not None:
        raise CtermError("Give files or --text, but not both.")
    if files:
        return list(read_notes(files, column, encoding, sheet)) or [NoteText(str(files[0]), None, "")]
    if column is not None or sheet is not None:
        option = "--sheet" if column is None else "--column"
        raise CtermError(f"{option} is for a table of notes. Pass the table's file.")
    if text is not None:
        # The shell may pass bytes that are not in the locale's encoding.
        return [checked(NoteText(None, None, decode(os.fsencode(text), "--text", encoding)))]
    if sys.stdin is None or sys.stdin.isatty():
        raise CtermError('Give a note, as in: cterm expand note.txt. Or pass --text "sats 97% on RA".')
    return [checked(NoteText(None, None, decode(sys.stdin.buffer.read(), "Standard input", encoding)))]


def _by_note(batches: Batches) -> Iterator[tuple[NoteText, list[Row]]]:
    for notes, frame in batches:
        rows: list[list[Row]] = [[] for _ in notes]
        for row in frame.iter_rows(named=True):
            rows[row["note"]].append(row)
        yield from zip(notes, rows, strict=True)


def _as_texts(batches: Batches, lay: bool, with_titles: bool) -> Iterator[str]:
    for number, (note, rows) in enumerate(_by_note(batches)):
        if with_titles:
            yield "\n" * bool(number) + f"==> {note.title} <==\n"
        yield (
            as_text(note.text, rows, lay).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
        )


def _as_tables(batches: Batches) -> Iterator[pl.DataFrame]:
    for notes, rows in batches:
        places = pl.DataFrame(
            [note[:2] for note in notes], {"file": pl.String, "row": pl.Int64}, orient="row"
        )
        yield places[rows["note"]].hstack(rows.drop("note"))
