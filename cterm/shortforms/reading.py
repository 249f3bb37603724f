"""Read notes: files, folders of files, or a column of a table."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cterm.errors import CtermError
from cterm.files.tables import check_options, find_column, read_table, table_format
from cterm.files.text import read_text
from cterm.settings import MAX_NOTE_LENGTH

log = logging.getLogger("cterm")

_NOTE_HEADERS = ("note", "text", "note_text")


class NoteText(NamedTuple):
    """A note and where it is from. `row` counts a table's notes from 1."""

    file: str | None
    row: int | None
    text: str

    @property
    def title(self) -> str:
        """The note's name in messages and headings."""
        return ", ".join(filter(None, [self.file, f"row {self.row}" if self.row else None])) or "The text"


def checked(note: NoteText) -> NoteText:
    """The note, unless it is over the size limit."""
    if len(note.text) > MAX_NOTE_LENGTH:
        raise _too_long(note.title)
    return note


def read_notes(
    paths: Iterable[Path], column: str | None, encoding: str | None, sheet: str | None = None
) -> Iterator[NoteText]:
    """Each file is a note; a folder gives its .txt files; a table gives one for each row."""
    for path in paths:
        check_options(path, encoding, sheet)
        if path.is_dir():
            files = sorted(
                each
                for each in path.rglob("*")
                if each.suffix.lower() == ".txt" and not each.name.startswith(".")
            )
            if not files:
                raise CtermError(f"{path} has no .txt files. Pass the notes' own folder, or a table of them.")
            yield from read_notes(files, None, encoding)
        elif column is not None or table_format(path):
            yield from _read_column(path, column, encoding, sheet)
        elif path.is_file() and path.stat().st_size > 4 * MAX_NOTE_LENGTH:  # refused without reading it
            raise _too_long(str(path))
        else:
            yield checked(NoteText(str(path), None, read_text(path, encoding)))


def _read_column(
    path: Path, column: str | None, encoding: str | None, sheet: str | None
) -> Iterator[NoteText]:
    table = read_table(path, columns=[column] if column else [], encoding=encoding, sheet=sheet)
    usual = [name for name in table.columns if name.lower() in _NOTE_HEADERS or table.width == 1]
    name = find_column(table, column or (usual[0] if usual else "note"), path, "--column")
    if column is None and name.lower() not in _NOTE_HEADERS:
        log.warning(
            'Reading "%s" as the header of %s. If it is a note, put a header such as note above it.',
            name[:60],
            path,
        )
    if table[name].dtype not in (pl.String, pl.Categorical, pl.Null):
        raise CtermError(f'The column "{name}" of {path} does not hold text. Pass another with --column.')
    for row, text in enumerate(table[name].cast(pl.String).fill_null(""), 1):
        yield checked(NoteText(str(path), row, text))


def _too_long(title: str) -> CtermError:
    return CtermError(f"{title} has over {MAX_NOTE_LENGTH:,} characters. Split it into notes.")
