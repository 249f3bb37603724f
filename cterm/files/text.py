"""Turn a file's bytes into text."""

import gzip
import zlib
from pathlib import Path

import polars as pl

from cterm.errors import CtermError


def read_bytes(path: Path) -> bytes:
    """The contents of a file, unpacked if its name ends in .gz."""
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CtermError(f"{path} is cut off or is not a gzip file. Get a whole copy.") from error
    except OSError as error:
        raise CtermError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def decode(data: bytes, origin: object, encoding: str | None = None) -> str:
    """Bytes as text: UTF-8, UTF-16 or Windows-1252 unless another is named. A BOM is dropped."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CtermError(
            f"{origin} is a workbook or another Office or zip file, not text. "
            f"End a workbook's name in .xlsx, "
            "or save the file as text."
        )
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except LookupError as error:
            raise CtermError(
                f'There is no encoding "{encoding}". Name one such as utf-8 or cp1250.'
            ) from error
        except UnicodeError as error:
            raise CtermError(
                f"{origin} is not {encoding} text ({error}). Pass another --encoding."
            ) from error
    from charset_normalizer import from_bytes

    # The order is the preference: clinical text is too full of symbols to be judged by how it looks.
    found = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
    )
    readings = {name: each for each in found for name in each.could_be_from_charset}
    best = readings.get("utf_8") or readings.get("utf_16") or readings.get("cp1252")
    text = "" if best is None else str(best)
    if best is None or 8 * text[:200].count("\0") > len(text[:200]):  # binary, or UTF-16 without its mark
        raise CtermError(
            f"{origin} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding."
        )
    return text.removeprefix("\ufeff")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, with its line ends as they are."""
    return decode(read_bytes(path), path, encoding)


def split_lines(text: str) -> pl.Series:
    """The lines of a text, whichever line ends it has."""
    return pl.Series("line", text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), pl.String)
