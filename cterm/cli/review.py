"""cterm review: decide doubtful terms in a workbook."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from cterm.api.locate import database_to_build
from cterm.api.normalizer import Normalizer
from cterm.api.review import export_review, forget_reviews, import_review, list_reviews
from cterm.cli import job_options as options
from cterm.cli.common import DbOption
from cterm.cli.job_options import joined, standard_output
from cterm.collector import own_process
from cterm.files.output import write_batches, write_table

log = logging.getLogger("cterm")

app = typer.Typer(
    no_args_is_help=True, help="Decide doubtful terms in a workbook. The decisions win from then on."
)


@app.command("export")
def export(
    input: Annotated[Path, typer.Option(metavar="FILE", help="The terms, as for cterm query.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The workbook to write.")] = Path(
        "review.xlsx"
    ),
    db: DbOption = None,
    column: options.Column = None,
    context_column: options.ContextColumn = None,
    type_column: options.TypeColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    header_row: options.HeaderRow = None,
    stages: options.Stages = None,
    types: options.Types = None,
    detail_columns: options.DetailColumns = None,
    to: options.To = None,
    to_column: options.ToColumn = None,
    from_source: options.FromSource = None,
    within: options.Within = None,
    min_confidence: options.MinConfidence = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the N most frequent terms.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an existing workbook.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Write a workbook of the distinct broader, doubtful and unmatched terms, most frequent first."""
    with (
        own_process(),
        Normalizer(
            db,
            stages=joined(stages),
            types=joined(types),
            to=joined(to),
            from_source=from_source,
            within=joined(within),
            min_confidence=min_confidence,
            jobs=jobs,
        ) as normalizer,
    ):
        count = export_review(
            input,
            output,
            normalizer=normalizer,
            column=column,
            context_column=context_column,
            type_column=type_column,
            sheet=sheet,
            encoding=encoding,
            limit=limit,
            replace=replace,
            detail_columns=detail_columns or (),
            to_column=to_column,
            separator=separator,
            header_row=header_row,
        )
    log.info("Terms to review in %s: %s.", output, f"{count:,}")
    if count:
        log.info(
            "Fill in its decision column, then run: cterm review import %s%s",
            output,
            f" --db {db}" if db else "",
        )


@app.command("import")
def import_(
    workbook: Annotated[
        Path, typer.Argument(help="A review workbook, or any table with term and decision columns.")
    ],
    db: DbOption = None,
    encoding: options.Encoding = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decided. Default: your login name.")
    ] = None,
) -> None:
    """Store the decisions of a workbook, and learn from them."""
    log.info("%s", import_review(workbook, db=db, encoding=encoding, reviewer=reviewer))


@app.command("list")
def list_(
    db: DbOption = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to this file. Default: TSV on standard output.")
    ] = None,
    history: Annotated[
        bool, typer.Option("--history", help="List every decision ever made, and what it replaced.")
    ] = False,
) -> None:
    """List the stored decisions, in a form that can be imported into another database."""
    decisions = list_reviews(db=db, history=history)
    if output:
        write_table(decisions, output, inputs=[database_to_build(db)], private=True)
    else:
        with standard_output() as file:
            write_batches([decisions], file, "tsv")


@app.command("forget")
def forget(
    terms: Annotated[list[str], typer.Argument(help="The terms.")],
    db: DbOption = None,
    purge: Annotated[bool, typer.Option("--purge", help="Erase the terms from the history too.")] = False,
) -> None:
    """Remove the decisions and flags on some terms, for all their rows."""
    forget_reviews(terms, db=db, purge=purge)
    log.info("Removed the decisions on these terms.")
