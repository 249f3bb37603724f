"""Read a vocabulary from a CSV, TSV, Excel or Parquet table."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.header import find_column, has_columns, listing
from cterm.files.tables import read_table, table_format
from cterm.vocab.options import TableLayout
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

# What a header looks like, in lower case with its words apart; a later pattern only if no earlier one fits.
_HEADERS = {
    "--id-column": ("concept id|cui", "id|identifier|code", "(?!parent|alt).* (id|identifier|code|cui)"),
    "--name-column": (
        "(concept |preferred )?(name|term|label)",
        ".* (name|term|label)",
        "description|display",
    ),
    "--synonym-column": ("(synonyms?|alias|aliases)( ?[0-9]+)?",),
    "--type-column": ("semantic types?|tuis?", "types?"),
    "--parent-column": ("parents?( concept)?( (id|code)s?)?|is a",),
}


def read_tables(staging: Staging, paths: list[Path], layout: TableLayout) -> None:
    """Stage each table. Among several, each takes those of the named columns that it has."""
    if not layout.separator:
        raise CtermError("The --separator is empty. Give the text that stands between synonyms, such as ;")
    unused = _named(layout)
    for path in paths:
        log.info("Reading %s", path)
        alone = len(paths) == 1
        frame = read_table(
            path,
            columns=_named(layout) if alone else (),
            encoding=layout.encoding if alone or table_format(path) not in ("xlsx", "parquet") else None,
            sheet=layout.sheet if alone or table_format(path) == "xlsx" else None,
        )
        own = _fitted(layout, frame)
        unused = {name: option for name, option in unused.items() if name not in _named(own)}
        _stage(staging, path, frame, own)
    for name, option in unused.items():
        raise CtermError(f'None of the tables has a column "{name}". Pass another with {option}.')


def _named(layout: TableLayout) -> dict[str, str]:
    """The option that names each column."""
    named = [
        (layout.id_column, "--id-column"),
        (layout.name_column, "--name-column"),
        *((column, "--synonym-column") for column in layout.synonym_columns),
        (layout.type_column, "--type-column"),
        (layout.parent_column, "--parent-column"),
    ]
    return {name: option for name, option in named if name is not None}


def _fitted(layout: TableLayout, frame: pl.DataFrame) -> TableLayout:
    """The layout without the columns that this table lacks."""

    def present(name: str | None) -> str | None:
        return name if name is not None and has_columns(frame.columns, [name]) else None

    return replace(
        layout,
        id_column=present(layout.id_column),
        name_column=present(layout.name_column),
        synonym_columns=tuple(filter(present, layout.synonym_columns)),
        type_column=present(layout.type_column),
        parent_column=present(layout.parent_column),
    )


def _choose(path: Path, frame: pl.DataFrame, layout: TableLayout) -> dict[str, list[str]]:
    """The columns for each option: those named, else those whose headers say so."""
    given = {
        "--id-column": (layout.id_column,),
        "--name-column": (layout.name_column,),
        "--synonym-column": layout.synonym_columns,
        "--type-column": (layout.type_column,),
        "--parent-column": (layout.parent_column,),
    }
    chosen = {
        option: [find_column(frame, name, path, option) for name in names if name is not None]
        for option, names in given.items()
    }
    for option, patterns in _HEADERS.items():
        free = [header for header in frame.columns if not any(header in each for each in chosen.values())]
        for pattern in patterns:
            chosen[option] = chosen[option] or [
                header for header in free if re.fullmatch(pattern, _words(header))
            ]
    for option, what in [("--id-column", "ids"), ("--name-column", "names")]:
        if len(chosen[option]) != 1:
            raise CtermError(
                f"Which column of {path} has the concepts' {what}? Its columns: {listing(frame.columns)}. "
                f"Pass one with {option}."
            )
    return chosen


def _words(header: str) -> str:
    """disease id, for `DiseaseID` or `disease_id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))).lower()


def _stage(staging: Staging, path: Path, frame: pl.DataFrame, layout: TableLayout) -> None:
    chosen = _choose(path, frame, layout)
    log.info("  as %s", " ".join(f'{option} "{name}"' for option, names in chosen.items() for name in names))
    if frame.is_empty():
        raise CtermError(f"{path} has a header and no rows. Pass a table with a row for each concept.")

    def joined(option: str) -> pl.Series:
        cells = {str(place): _text(path, frame[name], layout) for place, name in enumerate(chosen[option])}
        blank = pl.DataFrame({"blank": pl.repeat(None, frame.height, dtype=pl.String, eager=True), **cells})
        return blank.select(
            pl.concat_str(pl.all(), separator=layout.separator, ignore_nulls=True)
        ).to_series()

    columns = dict(zip(["id", "name", "synonyms", "types", "parents"], map(joined, _HEADERS), strict=True))
    if rounded := columns["id"].filter(columns["id"].str.contains(r"^\s*\d([.,]\d+)?E\+\d+\s*$")).to_list():
        raise CtermError(
            f'{path}: the id "{rounded[0]}" is a long number that a spreadsheet has '
            f"rounded, so concepts would "
            "be mixed up. Export the table again, with its ids formatted as text."
        )
    stem = Path(path.name.removesuffix(".gz")).stem
    source = layout.source_name or re.sub(r"\W+", "_", stem).upper()
    staging.begin("table", source)
    staging.db.put("table_rows", pl.DataFrame(columns).with_row_index("place"))
    staging.stage("table", source=source, separator=layout.separator)
    staging.releases.append(path.name)


def _text(path: Path, cells: pl.Series, layout: TableLayout) -> pl.Series:
    """A Parquet column as a spreadsheet would have it."""
    try:
        if cells.dtype == pl.List:
            return cells.cast(pl.List(pl.String)).list.join(layout.separator)
        if cells.dtype.is_float():  # pandas makes floats of whole numbers once one is missing
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        if not cells.dtype.is_nested():
            return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        pass
    raise CtermError(f'{path}: the column "{cells.name}" holds {cells.dtype}, not text. Pass another column.')
