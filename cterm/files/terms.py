"""The terms of a job, from a list, a text or a table, in batches of bounded size."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.header import ROW, Layout, find_column
from cterm.files.json_lines import read_json_lines
from cterm.files.tables import check_options, numbered_table, reading_parquet, table_format
from cterm.files.text import read_text, split_lines

log = logging.getLogger("cterm")

BATCH_ROWS = 50_000
# The columns of a mention that its answer depends on.
QUESTION = ("term", "context", "types", "start", "end", "details", "to")
OPTIONS = {
    "term": "--column",
    "context": "--context-column",
    "types": "--type-column",
    "code": "--code-column",
    "details": "--detail-column",
    "to": "--to-column",
}


@dataclass(frozen=True)
class Batch:
    """Some input rows: what is asked about them, and the columns to give back."""

    mentions: pl.DataFrame
    table: pl.DataFrame = field(default_factory=pl.DataFrame)
    json: pl.DataFrame | None = None  # the same cells as JSON, when that is how they came


@dataclass(frozen=True)
class Terms:
    """The input of a job. There is always a batch, though it may be empty."""

    rows: int
    batches: Iterator[Batch]
    # For each row, a hash of its question. Only asked for when there are several batches.
    hashes: Callable[[], pl.Series]
    files: tuple[Path, ...] = ()
    term_column: str | None = None
    # Each distinct cell of the column of targets, with the file and row where it first stands.
    targets: dict[str, str] = field(default_factory=dict)


def from_batch(
    whole: Batch, files: tuple[Path, ...] = (), term_column: str | None = None, *, split: bool = True
) -> Terms:
    """Terms that are in memory."""
    rows = whole.mentions.height
    size = BATCH_ROWS if split else max(rows, 1)
    batches = (
        Batch(
            whole.mentions.slice(start, size),
            whole.table.slice(start, size),
            None if whole.json is None else whole.json.slice(start, size),
        )
        for start in range(0, max(rows, 1), size)
    )
    return Terms(rows, batches, lambda: _hashes(whole.mentions.lazy()), files, term_column)


def from_lines(text: str, files: tuple[Path, ...] = ()) -> Terms:
    """One term a line. Blank lines are left out."""
    lines = split_lines(text)
    return from_batch(Batch(lines.filter(lines.str.contains(r"\S")).to_frame("term")), files)


def from_file(
    path: Path,
    named: dict[str, str | None],
    layout: Layout,
    details: Iterable[str] = (),
) -> Terms:
    """The terms of a table, or of a text file. `named` gives the column for each role in OPTIONS."""
    columns = {role: name for role, name in named.items() if name is not None}
    columns |= {
        f"details {place}": name
        for place, name in enumerate([details] if isinstance(details, str) else details)
    }
    check_options(path, layout)
    kind, json = table_format(path), None
    if kind is None and not columns and (layout.separator, layout.header_row) == (None, None):
        return from_lines(read_text(path, layout.encoding), (path,))
    if kind == "parquet":
        return _from_parquet(path, columns)
    if kind == "jsonl":
        table, json = read_json_lines(read_text(path, layout.encoding), path)
    else:
        table = numbered_table(path, list(({"term": "term"} | columns).values()), layout)
    numbers, table = table[ROW], table.drop(ROW)
    found = _find_roles(table, columns, path)
    if (
        table.width == 1
        and kind != "xlsx"
        and (joined := table.to_series().str.contains("\n").arg_true()).len()
    ):
        log.warning(
            "%s: term %d has several lines. If they are terms, remove the quotes around them.",
            path,
            joined[0] + 1,
        )
    mentions = table.select(_mentions(table, found))
    terms = from_batch(Batch(mentions, table, json), (path,), found["term"])
    return replace(terms, targets=_targets(mentions.lazy().with_columns(row=numbers), found, path))


def _targets(mentions: pl.LazyFrame, found: dict[str, str], path: Path) -> dict[str, str]:
    if "to" not in found:
        return {}
    first = (
        mentions.group_by("to").agg(pl.col("row").min()).drop_nulls().sort("row").collect(engine="streaming")
    )
    return {cell: f'{path}, row {row}, column "{found["to"]}"' for cell, row in first.rows()}


def _find_roles(table: pl.DataFrame, columns: dict[str, str], path: Path) -> dict[str, str]:
    if "term" not in columns and table.width == 1:
        columns = columns | {"term": table.columns[0]}
        if columns["term"].lower() != "term":
            log.warning(
                'Reading "%s" as the header of %s. For terms with no header, pass --header-row 0.',
                columns["term"],
                path,
            )
    found = {
        role: find_column(table, name, path, OPTIONS[role.split()[0]])
        for role, name in ({"term": "term"} | columns).items()
    }
    for role, name in found.items():
        kind = table.schema[name]
        if (kind.is_nested() or kind == pl.Binary) and not (role == "types" and kind == pl.List(pl.String)):
            raise CtermError(
                f'The column "{name}" of {path} holds {kind}, not text. '
                f"Pass another with {OPTIONS[role.split()[0]]}."
            )
    return found


def _mentions(table: pl.DataFrame, found: dict[str, str]) -> list[pl.Expr]:
    cells: list[pl.Expr] = []
    details: list[pl.Expr] = []
    for role, name in found.items():
        cell = pl.nth(table.get_column_index(name))  # by place: a name such as "*" would be read as a pattern
        cell = cell.list.join(",") if table.schema[name].is_nested() else cell.cast(pl.String)
        if role == "types":  # cterm's own tables join types by |
            cell = cell.str.replace_all("[|;]", ",").str.strip_chars().replace("", None)
        (details if role.startswith("details") else cells).append(cell.alias(role))
    if details:
        cells.append(
            pl.concat_str(details, separator="|", ignore_nulls=True).replace("", None).alias("details")
        )
    return cells


def _hashes(mentions: pl.LazyFrame) -> pl.Series:
    asked = [name for name in mentions.collect_schema() if name in QUESTION]
    return mentions.select(pl.struct(asked).hash()).collect(engine="streaming").to_series()


def _from_parquet(path: Path, columns: dict[str, str]) -> Terms:
    with reading_parquet(path):
        scan = pl.scan_parquet(path.absolute(), glob=False)
        empty, rows = pl.DataFrame(schema=scan.collect_schema()), scan.select(pl.len()).collect().item()
    found = _find_roles(empty, columns, path)
    mentions = _mentions(empty, found)

    def tables() -> Iterator[pl.DataFrame]:
        with reading_parquet(path):
            if rows <= BATCH_ROWS:
                yield scan.collect()
                return
            import pyarrow.parquet as pq

            with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
                yield from map(pl.DataFrame, file.iter_batches(BATCH_ROWS))

    def hashes() -> pl.Series:
        with reading_parquet(path):
            return _hashes(scan.select(mentions))

    with reading_parquet(path):
        targets = _targets(scan.select(mentions).with_row_index("row", 1), found, path)
    batches = (Batch(table.select(mentions), table) for table in tables())
    return Terms(rows, batches, hashes, (path,), found["term"], targets)
