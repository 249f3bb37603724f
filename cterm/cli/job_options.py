"""The options that the commands for files share, their progress bar and their output."""

import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

import typer

from cterm.cli.common import printable
from cterm.errors import CtermError
from cterm.files.terms import BATCH_ROWS
from cterm.settings import DEFAULT_MIN_CONFIDENCE, STAGES

Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of terms. Default: term, or the only column.")
]
ContextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="A column with the text that each term stands in.")
]
TypeColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="A column of semantic types or groups for each term.")
]
Sheet = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The sheet of a workbook. Default: the first with the columns."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
]
Separator = Annotated[
    str | None, typer.Option(metavar="SIGN", help="That of a text file, tab or none. Default: what fits.")
]
HeaderRow = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The header's row, or 0 for none. Default: what fits.")
]
ToColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A column with each row's own --to. An empty cell means --to."),
]
Stages = Annotated[
    list[str] | None, typer.Option(metavar="LIST", help=f"Run only some of: {', '.join(STAGES)}.")
]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="LIST", help="Allow only these semantic types or groups: T047,DISO."),
]
To = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LIST", help="Add these sources' codes, and prefer concepts with one: ICD10CM,RXNORM."
    ),
]
FromSource = Annotated[
    str | None,
    typer.Option("--from", metavar="SOURCE", help="The terms are codes of this source, such as ICD9CM."),
]
Within = Annotated[
    list[str] | None,
    typer.Option(metavar="IDS", help="Allow only answers under these ids, codes or ICD-10-CM ranges."),
]
Rollup = Annotated[
    list[str] | None,
    typer.Option(
        metavar="IDS", help="Say which of these ids, codes or ICD-10-CM ranges each answer is under."
    ),
]
DetailColumns = Annotated[
    list[str] | None,
    typer.Option(
        "--detail-column",
        metavar="NAME",
        help="A column with a specimen, unit or the like. Repeat it for several.",
    ),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        help=f"Under this, no concept; 0 takes the best candidate. Default: {DEFAULT_MIN_CONFIDENCE}.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many processes share a large job. Default: one for each core."),
]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write to this file instead of standard output.")
]


def joined(lists: list[str] | None) -> str | None:
    """The values of an option that may be given several times, as one comma-separated list."""
    return ",".join(lists) if lists else None


def check_output(format: str | None, output: Path | None) -> None:
    """Refuse a format that standard output cannot take."""
    if format in ("xlsx", "parquet") and not output:
        raise CtermError(f"The {format} format needs a file. Name it with --output.")


@contextmanager
def progress_bar(rows: int) -> Iterator[Callable[[int], None] | None]:
    """What advances a bar on the terminal. None, for plain lines, when there is no terminal or no need."""
    if (
        rows <= BATCH_ROWS
        or not sys.stderr.isatty()
        or not logging.getLogger("cterm").isEnabledFor(logging.INFO)
    ):
        yield None
        return
    with typer.progressbar(
        length=rows, label="Mapping", show_pos=True, show_percent=True, file=sys.stderr
    ) as bar:
        yield bar.update


@contextmanager
def standard_output() -> Iterator[IO[bytes]]:
    """Standard output, for UTF-8 text. On a terminal, control characters are escaped."""
    if sys.stdout.isatty():
        text = io.BytesIO()
        yield text
        sys.stdout.write(printable(text.getvalue().decode()))
    else:
        yield sys.stdout.buffer
    sys.stdout.flush()
