"""What the commands share: the --db option, and safe and aligned printing."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import polars as pl

DbOption = Annotated[
    Path | None,
    typer.Option("--db", help="The database. Default: $CTERM_DB, else your default one, else the starter."),
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters, other than tab and newline, are escaped."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def aligned_table(rows: "pl.DataFrame") -> str:
    """Rows under a header, in aligned columns, with numbers to the right."""
    from cterm.files.output import as_text

    columns = []
    for values in rows:
        cells = [" ".join(printable(cell or "").split()) for cell in [values.name, *as_text(values)]]
        width = min(max(map(len, cells)), 100)
        cells.insert(1, "-" * width)
        columns.append(
            [cell.rjust(width) if values.dtype.is_numeric() else cell.ljust(width) for cell in cells]
        )
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
