"""`cterm train` and `cterm corpora`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

import cterm.api.train as api
from cterm.cli.common import DbOption, printable
from cterm.evaluation.text import aligned

log = logging.getLogger("cterm")

EncodingOption = Annotated[
    str | None, typer.Option(help="The text encoding, if not UTF-8, UTF-16 or Windows-1252.")
]
ColumnOption = Annotated[str | None, typer.Option(help="A plain table's column of terms. Default: term.")]
IdColumnOption = Annotated[str | None, typer.Option(help="Its column of concept ids. Default: concept_id.")]
ContextColumnOption = Annotated[str | None, typer.Option(help="Its column of contexts. Default: context.")]

_ITEMS = {
    "mentions": "mention",
    "short_forms": "short form",
    "notes": "example",
    "inventory": "sense",
    "triggers": "trigger",
}

corpora = typer.Typer(no_args_is_help=True, help="List or remove what a database was trained on.")


def train(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[CORPUS]...", help="n2c2, ShARe, PubTator, BioC, CASI or a plain table."),
    ] = None,
    db: DbOption = None,
    notes: Annotated[
        list[Path] | None, typer.Option(help="Unlabelled notes to learn the senses of short forms from.")
    ] = None,
    inventory: Annotated[
        list[Path] | None, typer.Option(help="Your site's list of short and long forms.")
    ] = None,
    triggers: Annotated[
        list[Path] | None, typer.Option(help="Your site's assertion triggers: trigger, kind, direction.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Store one input under this name, replacing a corpus that has it.")
    ] = None,
    column: ColumnOption = None,
    id_column: IdColumnOption = None,
    context_column: ContextColumnOption = None,
    notes_column: Annotated[
        str | None, typer.Option(help="The column of notes, if --notes is a table.")
    ] = None,
    encoding: EncodingOption = None,
) -> None:
    """Learn from labelled mentions. With no input, learn again from the stored ones and from reviews."""
    results = api.train(
        paths or (),
        db=db,
        notes=notes or (),
        inventory=inventory or (),
        name=name,
        encoding=encoding,
        column=column,
        id_column=id_column,
        context_column=context_column,
        notes_column=notes_column,
        triggers=triggers or (),
    )
    for result in results:
        documents = f" in {_counted(result.documents, 'document')}" if result.documents else ""
        learned = f"learned from {_counted(result.items, _ITEMS[result.kind])}{documents}"
        typer.echo(printable(f"{result.corpus}: {learned if result.is_new else 'already trained on'}."))
    if not results:
        typer.echo("Learned again from the stored corpora and reviews.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@corpora.command("list")
def list_corpora(
    db: DbOption = None,
    format: Annotated[Literal["table", "jsonl"], typer.Option(help="How to print them.")] = "table",
) -> None:
    """List the stored corpora, notes and inventories."""
    found = api.list_corpora(db=db)
    if format == "jsonl":
        typer.echo(printable(found.write_ndjson()), nl=False)
    elif found.is_empty():
        log.info("The database has no corpora. Add one with cterm train.")
    else:
        typer.echo(printable(aligned(found.columns, found.rows())))


@corpora.command()
def remove(
    name: Annotated[str, typer.Argument(help="Its name in cterm corpora list.")], db: DbOption = None
) -> None:
    """Delete a stored corpus, and learn again without it."""
    api.remove_corpus(name, db=db)
    typer.echo(printable(f"Removed {name}."))


@corpora.command()
def strip(
    output: Annotated[Path, typer.Argument(help="Where to write the copy.")],
    db: DbOption = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a file that is there.")] = False,
) -> None:
    """Write a copy of the database without any mentions, notes, reviews or what was learned from them."""
    api.strip_training(output, db=db, replace=replace)
    typer.echo(printable(f"Wrote {output}, with the vocabulary and what was learned from it alone."))
