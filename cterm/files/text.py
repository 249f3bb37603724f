"""Turn a file's bytes into text."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from cterm.errors import CtermError

# Nothing is judged by how it looks: clinical text is too full of symbols, and detectors misread it.
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_NOT_TEXT = {
    "a PDF": re.compile(rb"%PDF-"),
    "a picture": re.compile(
        rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|\0{3}.ftyp"
    ),
}
_UNMARKED = ("utf-8", "cp1252")


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file to read, which is unpacked on the way if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CtermError(f"{path} is cut off or is not a gzip file. Get a whole copy.") from error
    except OSError as error:
        raise CtermError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_bytes(path: Path) -> bytes:
    """The whole contents of a file."""
    with opened(path) as file:
        return file.read()


def decode(data: bytes, origin: object, encoding: str | None = None) -> str:
    """Bytes as text: UTF-8, UTF-16 or Windows-1252 unless another is named. A BOM is dropped."""
    return _decoded(data, origin, encoding)[0]


def encoding_of(data: bytes, origin: object, encoding: str | None = None) -> str:
    """The encoding in which `decode` reads some bytes."""
    return _decoded(data, origin, encoding)[1]


def refuse_pdf_or_picture(data: bytes, origin: object) -> None:
    """By its first bytes, since Windows-1252 would read nearly any as text."""
    for kind, start in _NOT_TEXT.items():
        if start.match(data):
            raise CtermError(
                f"{origin} is {kind}, which cterm does not read. "
                "Export what it shows as a spreadsheet, a document or text."
            )


def _decoded(data: bytes, origin: object, encoding: str | None) -> tuple[str, str]:
    refuse_pdf_or_picture(data, origin)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CtermError(
            f"{origin} is a workbook or another Office or zip file, not text. "
            f"End a workbook's name in .xlsx, "
            "or save the file as text."
        )
    marked = [name for mark, name in _MARKS.items() if data.startswith(mark)]
    for name in [encoding] if encoding is not None else marked or _UNMARKED:
        try:
            text = data.decode(name).removeprefix("\ufeff")
        except LookupError as error:
            raise CtermError(f'There is no encoding "{name}". Name one such as utf-8 or cp1250.') from error
        except UnicodeError as error:
            if encoding is not None:
                raise CtermError(
                    f"{origin} is not {name} text ({error}). Pass another --encoding."
                ) from error
        else:
            # Many nulls mean binary, or UTF-16 without its mark.
            if encoding is not None or 8 * text[:200].count("\0") <= len(text[:200]):
                return text, name
    raise CtermError(
        f"{origin} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding."
    )


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, with its line ends as they are."""
    return decode(read_bytes(path), path, encoding)


def split_lines(text: str) -> pl.Series:
    """The lines of a text, whichever line ends it has."""
    return pl.Series("line", text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), pl.String)
