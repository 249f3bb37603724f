"""What the commands for notes share: their notes, their format and their output."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Annotated, Any

import polars as pl
import typer

from cterm.cli.common import printable
from cterm.cli.job_options import check_output, standard_output
from cterm.errors import CtermError
from cterm.files.notes import NoteText, checked, notes_in, read_note, read_notes
from cterm.files.output import TABLE_FORMATS, format_of, replacing
from cterm.files.results import free_names
from cterm.files.text import decode

Batches = Iterable[tuple[list[NoteText], pl.DataFrame]]

Files = Annotated[
    list[Path] | None,
    typer.Argument(help="Notes (text, RTF, HTML, DOCX), folders or tables of them. Default: standard input."),
]
Text = Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Read this text.")]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="A table's column of notes. Default: note or text.")
]
Format = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"table, html, {', '.join(TABLE_FORMATS)}. Default: what the output's name says, else table.",
    ),
]


def chosen_format(format: str | None, output: Path | None, plain: str) -> str:
    """The format that was asked for. `plain` is the command's name for what a terminal gets."""
    formats = (plain, "html", *TABLE_FORMATS)
    if format is None and output:
        named = format_of(output, ("txt", "html", "htm", *TABLE_FORMATS))
        return {"txt": plain, "htm": "html"}.get(named, named)
    if format is not None and format not in formats:
        raise CtermError(f'There is no format "{format}". The formats: {", ".join(formats)}.')
    check_output(format, output)
    return format or plain


def given_notes(
    files: list[Path] | None, text: str | None, column: str | None, encoding: str | None, sheet: str | None
) -> Iterable[NoteText]:
    """The notes of the files, of --text or of standard input. Files are read as they are needed."""
    if files and text is not None:
        raise CtermError("Give files or --text, but not both.")
    if files:
        return read_notes(files, column, encoding, sheet)
    if column is not None or sheet is not None:
        option = "--sheet" if column is None else "--column"
        raise CtermError(f"{option} is for a table of notes. Pass the table's file.")
    if text is not None:
        # The shell may pass bytes that are not in the locale's encoding.
        return [checked(NoteText(None, None, decode(os.fsencode(text), "--text", encoding)))]
    if sys.stdin is None or sys.stdin.isatty():
        raise CtermError('Give a note, such as note.txt. Or pass --text "sats 97% on RA".')
    return [read_note(sys.stdin.buffer, None, encoding)]


@contextmanager
def private_output(output: Path | None, inputs: Iterable[Path]) -> Iterator[IO[bytes]]:
    """Standard output, or a file for its owner only, which is none of the inputs nor a note in their
    folders.
    """
    if output is None:
        with standard_output() as file:
            yield file
        return
    paths = [each for path in inputs for each in (notes_in(path) if path.is_dir() else [path])]
    with (
        replacing(output, inputs=[*paths, Path("/dev/stdin")], private=True) as draft,
        draft.open("wb") as file,
    ):
        yield file


def by_note(batches: Batches) -> Iterator[tuple[NoteText, list[dict[str, Any]]]]:
    """Each note with its rows."""
    for notes, frame in batches:
        rows: list[list[dict[str, Any]]] = [[] for _ in notes]
        for row in frame.iter_rows(named=True):
            rows[row["note"]].append(row)
        yield from zip(notes, rows, strict=True)


def as_tables(batches: Batches, others: pl.DataFrame | None = None) -> Iterator[pl.DataFrame]:
    """Each batch's rows, after their note's `file` and `row`, and its cells in the columns of `others`."""
    for notes, rows in batches:
        places = pl.DataFrame(
            [note[:2] for note in notes], {"file": pl.String, "row": pl.Int64}, orient="row"
        )
        if others is not None and others.width:
            cells = _cells(notes, others)
            names = free_names(cells.columns, [*places.columns, *rows.columns[1:]], "input_")
            places = places.hstack([each.alias(names[each.name]) for each in cells])
        yield places[rows["note"]].hstack(rows.drop("note"))


def _cells(notes: list[NoteText], others: pl.DataFrame) -> pl.DataFrame:
    parts = [others]
    for _, run in groupby(notes, key=lambda note: id(note.cells and note.cells[0])):
        own = list(run)
        table, first = own[0].cells or (pl.DataFrame(), 0)
        parts.append(table.slice(first, len(own)) if table.width else others.clear(len(own)))
    cells = pl.concat(parts, how="diagonal_relaxed")
    if late := cells.columns[others.width :]:
        raise CtermError(
            f'{notes[-1].file} has the column "{late[0]}" only far down. Give its first row that key too.'
        )
    return cells


def write_text(parts: Iterable[str], file: IO[bytes]) -> None:
    """Write text with plain line ends and no control characters."""
    file.writelines(printable(part.replace("\r\n", "\n").replace("\r", "\n")).encode() for part in parts)
