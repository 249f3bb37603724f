"""`cterm evaluate` and `cterm compare`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import typer

import cterm.api.evaluate as api
from cterm.cli.common import DbOption, printable
from cterm.cli.job_options import Within, joined
from cterm.cli.train import ColumnOption, ContextColumnOption, EncodingOption, IdColumnOption

FormatOption = Annotated[Literal["text", "json"], typer.Option(help="How to print the figures.")]


class _Figures(Protocol):
    def text(self) -> str: ...
    def to_dict(self) -> dict[str, Any]: ...


def evaluate(
    corpus: Annotated[Path, typer.Argument(help="n2c2, ShARe, PubTator, BioC, CASI or a plain table.")],
    db: DbOption = None,
    stages: Annotated[
        str | None, typer.Option(help="The stages to run, with commas. The paper's: exact,edit,subconcept.")
    ] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Allow only these semantic types or groups: T047,DISO.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(help="Under this the answer is no concept. 0 takes the best candidate.")
    ] = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also run the paper's experiments.")] = False,
    outcomes: Annotated[
        Path | None, typer.Option(help="Write a row for each mention: .csv, .tsv, .xlsx, .jsonl or .parquet.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write charts and the commonest errors: .html.")] = None,
    format: FormatOption = "text",
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    context_column: ContextColumnOption = None,
    encoding: EncodingOption = None,
    find: Annotated[
        bool, typer.Option("--find", help="Find the mentions too, as cterm annotate does.")
    ] = False,
    nested: Annotated[
        bool, typer.Option("--nested", help="With --find: keep mentions inside longer ones.")
    ] = False,
    within: Within = None,
) -> None:
    """Measure accuracy on a labelled corpus."""
    result = api.evaluate(
        corpus,
        db=db,
        stages=stages,
        types=",".join(types or ()),
        min_confidence=min_confidence,
        ablate=ablate,
        outcomes=outcomes,
        report=report,
        encoding=encoding,
        column=column,
        id_column=id_column,
        context_column=context_column,
        find=find,
        nested=nested,
        within=joined(within),
    )
    _print(result, format)


def compare(
    first: Annotated[Path, typer.Argument(help="A file that cterm evaluate --outcomes wrote.")],
    second: Annotated[Path, typer.Argument(help="Another, from the same corpus.")],
    format: FormatOption = "text",
) -> None:
    """Compare two evaluations: the mentions gained and lost, and whether chance explains it."""
    _print(api.compare(first, second), format)


def _print(figures: _Figures, format: str) -> None:
    typer.echo(json.dumps(figures.to_dict()) if format == "json" else printable(figures.text()))
