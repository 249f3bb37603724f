"""Write tables, whole or not at all, with no cell that a spreadsheet would run."""

import glob
import io
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl
from filelock import FileLock, Timeout

from cterm.errors import CtermError
from cterm.renaming import rename_over

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl")


@contextmanager
def replacing(path: Path, *, inputs: Iterable[Path] = (), private: bool = False) -> Iterator[Path]:
    """A path to write to, which becomes `path` on success. A `private` file is for its owner only."""
    if path.is_dir():
        raise CtermError(f"{path} is a folder. Name a file for the output.")
    if path.exists():
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise CtermError(f"{path} is an input, and would be lost. Name another file for the output.")
        if not path.is_file():  # a pipe or a device is written to, never replaced
            yield path
            return
    target = path.resolve()
    prefix = f".{target.name[-100:]}."
    folder = target.with_name(f"{prefix}{os.urandom(6).hex()}.draft")
    try:
        _clear_dead_drafts(target.parent, prefix)
        folder.mkdir(mode=0o700)
        with FileLock(folder / ".lock"):
            draft = folder / f"draft{target.suffix[:20]}"
            draft.touch()
            mode = 0o600 if private else (target if target.exists() else draft).stat().st_mode & 0o777
            draft.chmod(0o600)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.chmod(mode | 0o200)
            rename_over(draft, target)
    except OSError as error:
        raise CtermError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Check the folder and its free space, and close the file if it is open."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_dead_drafts(place: Path, prefix: str) -> None:
    """Remove what killed writers of the same file left. A live one holds its folder's lock."""
    dead = []
    for lock in place.glob(f"{glob.escape(prefix)}{'?' * 12}.draft/.lock"):
        with suppress(Timeout, OSError), FileLock(lock, timeout=0):
            dead.append(lock.parent)
    for folder in dead:  # only now: Windows removes no file that is open
        shutil.rmtree(folder, ignore_errors=True)


def is_private(inputs: Iterable[Path]) -> bool:
    """Whether only its owner can read one of some files, as then holds for what is made from them."""
    return any(each.is_file() and not each.stat().st_mode & 0o077 for each in inputs)


def format_of(path: Path, formats: Iterable[str] = TABLE_FORMATS) -> str:
    """The format that a file's extension names."""
    extension = path.suffix.lower().removeprefix(".")
    found = {"ndjson": "jsonl", "pq": "parquet", "tab": "tsv"}.get(extension, extension)
    if found not in formats:
        raise CtermError(
            f"The name {path} does not say which format to write. End it in one of: {', '.join(formats)}."
        )
    return found


def write_table(
    frame: pl.DataFrame,
    path: Path,
    format: str | None = None,
    *,
    inputs: Iterable[Path] = (),
    private: bool = False,
) -> None:
    """Write a frame in one of TABLE_FORMATS, by default the one that the extension names."""
    format = format or format_of(path)
    with replacing(path, inputs=inputs, private=private) as draft, draft.open("wb") as file:
        write_batches([frame], file, format)


def write_batches(
    batches: Iterable[pl.DataFrame], file: IO[bytes], format: str, *, keys: Collection[str] = ()
) -> None:
    """Write one or more frames with the same columns as one table, holding one at a time.

    `keys` are columns that a program joins on, which get no guard against formulas.
    """
    if format == "parquet":
        _write_parquet(iter(batches), file)
    elif format == "xlsx":
        _write_workbook(batches, file)
    elif format == "jsonl":
        for batch in batches:
            # Through a buffer, so that a closed pipe or a full disk raises Python's own error.
            _rebuilt(batch, map(_without_bytes, batch)).write_ndjson(lines := io.BytesIO())
            file.write(lines.getbuffer())
    elif format in ("csv", "tsv"):
        separator = "," if format == "csv" else "\t"
        for number, batch in enumerate(batches):
            cells = _rebuilt(
                batch, (as_text(each) if each.name in keys else defused(as_text(each)) for each in batch)
            )
            if number == 0:
                header = pl.DataFrame([list(defused(pl.Series(batch.columns)))], orient="row")
                file.write(header.write_csv(separator=separator, include_header=False).encode())
            file.write(cells.write_csv(separator=separator, include_header=False).encode())
    else:
        raise CtermError(f'There is no format "{format}". The formats: {", ".join(TABLE_FORMATS)}.')


def as_text(values: pl.Series) -> pl.Series:
    """A column for a format without types: a list of text joined by |, other nested values as JSON."""
    if values.dtype == pl.List(pl.String):
        return values.list.join("|").replace("", None)
    if values.dtype.is_nested():
        wrapped = values.alias("v").to_frame().to_struct().struct.json_encode()
        return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
    if values.dtype == pl.Duration:
        return values.dt.to_string()
    return _without_bytes(values).cast(pl.String)


def defused(cells: pl.Series) -> pl.Series:
    """Text with an apostrophe before what would be a formula. A plain negative number is not one."""
    cell = pl.first()
    risky = cell.str.contains(r"^[-=+@\t\r]") & ~cell.str.contains(
        r"^-([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
    )
    if not cells.str.contains(r"^[-=+@\t\r]").any():
        return cells
    return cells.alias("cell").to_frame().select(pl.when(risky).then("'" + cell).otherwise(cell)).to_series()


def _without_bytes(values: pl.Series) -> pl.Series:
    return values.bin.encode("hex") if values.dtype == pl.Binary else values


def _rebuilt(frame: pl.DataFrame, columns: Iterable[pl.Series]) -> pl.DataFrame:
    # Column names are users' text, and an expression would read "*" or "^a$" as a pattern.
    return pl.DataFrame(dict(zip(frame.columns, columns, strict=True)))


def _write_parquet(batches: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    first, second = next(batches), next(batches, None)
    if second is None:
        first.write_parquet(whole := io.BytesIO())
        file.write(whole.getbuffer())
        return
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, first.head(0).to_arrow().schema, compression="zstd") as writer:
        for batch in chain([first, second], batches):
            writer.write_table(batch.to_arrow())


def _write_workbook(batches: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    from cterm.files.excel import add_rows, add_sheet, new_workbook

    with new_workbook(file) as book:
        sheet, written = None, 1
        for batch in batches:
            cells = _rebuilt(batch, (each if each.dtype == pl.Float64 else as_text(each) for each in batch))
            sheet = sheet or add_sheet(book, "Results", cells)
            add_rows(sheet, written, cells)
            written += batch.height
            sheet.autofilter(0, 0, written - 1, batch.width - 1)
