"""Read a table of long cells in parts, so that memory does not grow with the file."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.header import ROW, Layout
from cterm.files.tables import check_options, numbered_table, parse_table, reading_parquet, table_format
from cterm.files.text import encoding_of, opened

_PART = 8_000_000  # characters
_PARQUET_ROWS = 1_000


def table_parts(
    path: Path, columns: Collection[str], encoding: str | None, sheet: str | None, longest: int
) -> Iterator[pl.DataFrame]:
    """At least one part. A line of more than `longest` characters is refused before it is read whole."""
    check_options(path, layout := Layout(encoding, sheet))
    kind = table_format(path)
    if kind == "parquet":
        yield from _of_parquet(path)
    elif kind == "xlsx":
        yield numbered_table(path, columns, layout).drop(ROW)
    else:
        header, done = "", 0
        for text in _texts(path, encoding, longest, is_quoted=kind != "jsonl"):
            table = parse_table(
                header + text, f"{path}, after its note {done}" if done else path, kind, columns
            )
            if not done and table.height and kind != "jsonl":
                header = "".join(io.StringIO(text[:1_000_000], newline="").readlines()[: table[ROW][0] - 1])
            done += table.height
            yield table.drop(ROW)


def _of_parquet(path: Path) -> Iterator[pl.DataFrame]:
    import pyarrow.parquet as pq

    with reading_parquet(path), pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        yield pl.DataFrame(file.schema_arrow.empty_table())
        yield from map(pl.DataFrame, file.iter_batches(_PARQUET_ROWS))


def _texts(path: Path, encoding: str | None, longest: int, *, is_quoted: bool) -> Iterator[str]:
    """Whole lines, cut where no cell's quotes are open."""
    with opened(path) as file:
        start = file.read(_PART)
    if len(start) == _PART:  # cut it at a line's end, and evenly for UTF-16, so that no character is split
        start = start[: (start.rfind(b"\n") + 1) // 2 * 2]
    name = encoding_of(start, path, encoding)
    with opened(path) as file:
        lines: list[str] = []
        size, quotes, is_first = 0, 0, True
        reader = io.TextIOWrapper(file, name, newline="")
        try:
            while line := reader.readline(longest + 1):
                lines.append(line if lines or not is_first else line.removeprefix("\ufeff"))
                size, quotes = size + len(line), quotes + line.count('"') * is_quoted
                if len(line) > longest:
                    raise CtermError(f"{path} has a line of over {longest:,} characters. Split its note.")
                if size >= _PART + longest * (quotes % 2):  # a stray quote does not hold a part up for ever
                    yield "".join(lines)
                    lines, size, quotes, is_first = [], 0, 0, False
        except UnicodeError as error:
            raise CtermError(
                f"{path} is not {name} text throughout. Name its encoding with --encoding."
            ) from error
        if is_first or any(map(str.strip, lines)):
            yield "".join(lines)
