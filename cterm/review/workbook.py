"""The review workbook. Later releases must read every version of it that was ever written."""

from pathlib import Path
from typing import IO

import polars as pl

from cterm.errors import CtermError
from cterm.files.excel import MAX_CELL_LENGTH, add_rows, add_sheet, new_workbook, opened, read_grid
from cterm.files.header import ROW, find_column, has_columns
from cterm.files.results import two_decimals
from cterm.files.tables import read_table, table_format
from cterm.normalize.scope import PARTS

VERSION = 3
SHEET = "Review"
_ABOUT = "About"
_VERSION_LABEL = "cterm review format"
CANDIDATES = 5
# Between a candidate's id and its name: a decision is read up to there.
SEPARATOR = " | "
OTHER_CANDIDATES = [f"candidate_{number}" for number in range(2, CANDIDATES + 1)]
DECISIONS = ["accept", *(name.replace("_", " ") for name in OTHER_CANDIDATES), "another", "none"]
RELATIONS = ["same", "broader", "narrower", "related"]
CELLS = (
    *("term", "suggested_id", "suggested_relation", "decision", "concept_id", "relation", *OTHER_CANDIDATES),
    *("suggested_codes", "codes", "comment", "reviewer", "decided_at", *PARTS),
)

_HELP = {
    "How": "Fill in the decision column of the Review sheet, save, and run: cterm review import FILE",
    "accept": "The suggested concept is right.",
    "candidate N": "The concept in that candidate column is right.",
    "another": "Type a concept id or a source code (ICD10CM:J45) under concept_id. Join several by |.",
    "none": "The term has no concept.",
    "(empty)": "Not decided yet. The term comes up again.",
    "relation": (
        "broader if the concept says less than the term, narrower if more, or related. Empty: as suggested."
    ),
    "details, target, long_form": (
        "The decision is for the rows that have these. To widen it to every row, type (any) in their place."
    ),
    "comment": "It is kept with the decision.",
    "Privacy": "The terms may be patient text. Keep this file as you keep their source.",
}


def write_workbook(terms: pl.DataFrame, about: dict[str, str], file: IO[bytes]) -> None:
    """Write terms to decide: result rows with `rows`, `codes`, `candidate_codes` and perhaps a `context`."""
    others = {}
    for place, name in enumerate(OTHER_CANDIDATES, 1):
        each = pl.col("candidates").list.get(place, null_on_oob=True).struct
        others[name] = (
            each.field("concept_id")
            + SEPARATOR
            + each.field("name")
            + " ("
            + two_decimals(each.field("confidence"))
            + ")"
            + (" [" + pl.col("candidate_codes").list.get(place, null_on_oob=True) + "]").fill_null("")
        )
    blank = pl.lit(None, pl.String)
    cells = terms.select(
        "term",
        pl.col("rows").cast(pl.Float64),
        "status",
        suggested_id=pl.col("concept_ids").list.join("|"),
        suggested_name="name",
        suggested_relation="relation",
        unmatched_words=pl.col("unmatched_words").list.join(" "),
        confidence=pl.col("confidence").round(2),
        decision=blank,
        concept_id=blank,
        relation=blank,
        **others,
        evidence=pl.col("evidence").str.head(MAX_CELL_LENGTH),
        **({"context": pl.col("context")} if "context" in terms.columns else {}),
        suggested_codes="codes",
        comment=blank,
        **{name: pl.col(name) for name in PARTS},
    )
    with new_workbook(file) as book:
        sheet = add_sheet(book, SHEET, cells)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, cells.height, cells.width - 1)
        to_fill = book.add_format({"num_format": "@", "bg_color": "#FFF8DC"})
        sheet.set_column(cells.get_column_index("decision"), cells.get_column_index("relation"), 14, to_fill)
        sheet.set_column(*[cells.get_column_index("comment")] * 2, 40, to_fill)
        for name, choices in [("decision", DECISIONS), ("relation", RELATIONS)]:
            place = cells.get_column_index(name)
            sheet.data_validation(
                1, place, max(cells.height, 1), place, {"validate": "list", "source": choices}
            )
        add_rows(sheet, 1, cells)
        notes = pl.DataFrame(list((about | _HELP).items()), [_VERSION_LABEL, str(VERSION)], orient="row")
        add_rows(add_sheet(book, _ABOUT, notes), 1, notes)


def read_workbook(path: Path, encoding: str | None) -> tuple[pl.DataFrame, str]:
    """The cells of a review, with `row`, and how a message names their place.

    Any table with the columns `term` and `decision` will do: the other columns may be missing.
    """
    sheet = None
    if table_format(path) == "xlsx":
        with opened(path) as (book, _):
            sheet = SHEET if SHEET in book.sheet_names else None
            rows = read_grid(book, _ABOUT).rows() if _ABOUT in book.sheet_names else []
        known = [(str(each),) for each in range(1, VERSION + 1)]
        if any(row[0] == _VERSION_LABEL and row[1:2] not in known for row in rows):
            raise CtermError(f"{path} was written by a newer version of cterm. Upgrade cterm to import it.")
    table = read_table(path, columns=["term", "decision"], sheet=sheet, encoding=encoding, row_numbers=ROW)
    cells = {"row": table[ROW]}
    for name in CELLS:
        # "Long form" must not be passed over: its decision would then hold for more rows.
        if spelled := [each for each in (name, name.replace("_", " ")) if has_columns(table.columns, [each])]:
            cells[name] = table[find_column(table, spelled[0], path)].cast(pl.String)
        else:
            cells[name] = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    return pl.DataFrame(cells), f'{path}, sheet "{sheet}"' if sheet else str(path)
