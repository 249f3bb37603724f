"""Compare two outputs of a query."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from cterm.api.locate import StrPath
from cterm.evaluation.changes import Changes, Output, changes
from cterm.files.tables import read_table


def diff(old: StrPath, new: StrPath, *, detail_columns: str | Iterable[str] = ()) -> pl.DataFrame:
    """The terms whose concept, code or status changed, with both answers; those with most `rows` first.

    Args:
        old: A table that `cterm query` or `map_file` wrote: CSV, TSV, Excel, Parquet or JSON Lines.
        new: A later one, of the same rows or of others.
        detail_columns: Columns of the input that tell a term's rows apart, such as a specimen or a target.
    """
    return changes_between(old, new, detail_columns).terms


def changes_between(old: StrPath, new: StrPath, detail_columns: str | Iterable[str]) -> Changes:
    """The same with its counts."""
    before, after = (Output(read_table(Path(each).expanduser()), each) for each in (old, new))
    return changes(
        before, after, [detail_columns] if isinstance(detail_columns, str) else list(detail_columns)
    )
