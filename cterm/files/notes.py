"""Read notes: files, folders of files, or a column of a table."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import polars as pl

from cterm.errors import CtermError
from cterm.files.header import Layout
from cterm.files.markup import docx_text, pdf_refused, plain_text
from cterm.files.streaming import table_parts
from cterm.files.tables import check_options, find_column, table_format
from cterm.files.text import decode, opened
from cterm.settings import MAX_NOTE_LENGTH

log = logging.getLogger("cterm")

_NOTE_HEADERS = ("note", "text", "note_text")
_SUFFIXES = (".txt", ".rtf", ".html", ".htm", ".docx", ".pdf")
# No character takes more than four bytes. Markup has the same room.
_MOST_BYTES = 4 * MAX_NOTE_LENGTH


class NoteText(NamedTuple):
    """A note and where it is from. `row` counts a table's notes from 1."""

    file: str | None
    row: int | None
    text: str
    cells: tuple[pl.DataFrame, int] | None = None  # a part of its table's other columns, and its place there

    @property
    def title(self) -> str:
        """The note's name in messages and headings."""
        return ", ".join(filter(None, [self.file, f"row {self.row}" if self.row else None])) or "The text"


def checked(note: NoteText, *, is_html: bool = False) -> NoteText:
    """The note without any markup, unless it is over the size limit."""
    if len(note.text) <= _MOST_BYTES:
        note = note._replace(text=plain_text(note.text, note.title, is_html=is_html))
    if len(note.text) > MAX_NOTE_LENGTH:
        raise _too_long(note.title)
    return note


def read_notes(
    paths: Iterable[Path], column: str | None, encoding: str | None, sheet: str | None = None
) -> Iterator[NoteText]:
    """Each file is a note; a folder gives its documents; a table gives one for each row."""
    for path in paths:
        check_options(path, Layout(encoding, sheet))
        if path.is_dir():
            if not (files := notes_in(path)):
                raise CtermError(
                    f"{path} has no .txt, .rtf, .html or .docx files. "
                    "Pass the notes' own folder, or a table of them."
                )
            yield from read_notes(files, None, encoding)
        elif _is_table(path, column):
            done = 0
            for texts, others in _columns(path, column, encoding, sheet, warn=True):
                for place, text in enumerate(texts):
                    yield checked(NoteText(str(path), done + place + 1, text, (others, place)))
                done += len(texts)
        else:
            with opened(path) as file:
                note = read_note(file, str(path), encoding, _suffix(path))
            yield note


def read_note(file: IO[bytes], name: str | None, encoding: str | None, suffix: str = "") -> NoteText:
    """One note from a stream, of which no more is read than the limit allows."""
    data, origin = file.read(_MOST_BYTES + 1), name or "Standard input"
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        raise pdf_refused(origin)
    if len(data) > _MOST_BYTES:
        raise _too_long(origin)
    if suffix == ".docx":
        text = docx_text(data, origin, _MOST_BYTES)
        if text is None or len(text) > MAX_NOTE_LENGTH:
            raise _too_long(origin)
        return NoteText(name, None, text)
    return checked(NoteText(name, None, decode(data, origin, encoding)), is_html=suffix in (".html", ".htm"))


def notes_in(folder: Path) -> list[Path]:
    """The documents at any depth, without hidden files and Word's locks."""
    files = (each for each in folder.rglob("*") if _suffix(each) in _SUFFIXES and each.is_file())
    return sorted(each for each in files if not each.name.startswith((".", "~$")))


def other_columns(
    paths: Sequence[Path], column: str | None, encoding: str | None, sheet: str | None
) -> pl.DataFrame:
    """No rows, with the columns that some tables have beside their notes."""
    tables = [path for path in paths if not path.is_dir() and _is_table(path, column)]
    heads = [next(_columns(path, column, encoding, sheet, warn=False))[1].clear() for path in tables]
    return pl.concat([pl.DataFrame(), *heads], how="diagonal_relaxed")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _is_table(path: Path, column: str | None) -> bool:
    return bool(table_format(path)) or (column is not None and _suffix(path) not in _SUFFIXES[1:])


def _columns(
    path: Path, column: str | None, encoding: str | None, sheet: str | None, *, warn: bool
) -> Iterator[tuple[pl.Series, pl.DataFrame]]:
    """Each part's notes, and its other columns."""
    name = None
    for table in table_parts(path, [column] if column else [], encoding, sheet, _MOST_BYTES):
        usual = [each for each in table.columns if each.lower() in _NOTE_HEADERS or table.width == 1]
        is_first, name = (
            name is None,
            find_column(table, name or column or (usual or ["note"])[0], path, "--column"),
        )
        if warn and is_first and column is None and name.lower() not in _NOTE_HEADERS:
            log.warning(
                'Reading "%s" as the header of %s. If it is a note, put a header such as note above it.',
                name[:60],
                path,
            )
        if table[name].dtype not in (pl.String, pl.Categorical, pl.Null):
            raise CtermError(f'The column "{name}" of {path} does not hold text. Pass another with --column.')
        yield (
            table[name].cast(pl.String).fill_null(""),
            pl.DataFrame([each for each in table if each.name != name]),
        )


def _too_long(title: str) -> CtermError:
    return CtermError(f"{title} has over {MAX_NOTE_LENGTH:,} characters. Split it into notes.")
