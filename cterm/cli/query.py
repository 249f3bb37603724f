"""cterm query: map terms from arguments, standard input, a file or a corpus."""

import logging
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from cterm.api.job import Job
from cterm.api.mapping import FORMATS, Export, output_file, output_format, write_results
from cterm.api.normalizer import Normalizer
from cterm.cli import job_options as options
from cterm.cli.common import DbOption
from cterm.cli.job_options import joined, progress_bar, standard_output
from cterm.cli.query_table import write_table
from cterm.collector import own_process
from cterm.errors import CtermError
from cterm.files.header import Layout
from cterm.files.terms import OPTIONS, QUESTION, Batch, Terms, from_batch, from_file, from_lines
from cterm.files.text import decode
from cterm.settings import Settings

log = logging.getLogger("cterm")


def query(
    terms: Annotated[
        list[str] | None, typer.Argument(help="The terms. Default: standard input, one a line.")
    ] = None,
    db: DbOption = None,
    input: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV, TSV, Excel, Parquet, JSON Lines, or one term a line."),
    ] = None,
    column: options.Column = None,
    context_column: options.ContextColumn = None,
    type_column: options.TypeColumn = None,
    detail_columns: options.DetailColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    header_row: options.HeaderRow = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Map a corpus's mentions, each in its document.")
    ] = None,
    context: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The sentence or document that the terms stand in.")
    ] = None,
    stages: options.Stages = None,
    types: options.Types = None,
    to: options.To = None,
    to_column: options.ToColumn = None,
    from_source: options.FromSource = None,
    within: options.Within = None,
    rollup: options.Rollup = None,
    min_confidence: options.MinConfidence = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help=f"How many candidates to list. Default: {Settings.top}.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the evidence, the name reached and the runners-up.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"table, {', '.join(FORMATS)}. Default: what the output's name says, else table.",
        ),
    ] = None,
    output: options.Output = None,
    code_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="For omop: the column of source codes.")
    ] = None,
    source_vocabulary: Annotated[
        str | None, typer.Option(metavar="ID", help="For omop: the source_vocabulary_id.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Map terms to concepts: one row for each, in order."""
    export = Export(
        format or (output_format(output) if output else "table"), explain, source_vocabulary, code_column
    )
    columns = {
        "term": column,
        "context": context_column,
        "types": type_column,
        "code": code_column,
        "to": to_column,
    }
    _refuse(
        sum(map(bool, [terms, input, corpus])) > 1, "Give terms, --input or --corpus, but only one of them."
    )
    for name, value in {
        **{OPTIONS[role]: name for role, name in columns.items()},
        "--sheet": sheet,
        "--separator": separator,
        "--header-row": header_row,
        "--detail-column": detail_columns or None,
    }.items():
        _refuse(value is not None and not input, f"{name} is for a table. Pass one with --input.")
    _refuse(terms and encoding, "--encoding is for a file or standard input. Leave it out.")
    _refuse(
        context is not None and (corpus or context_column),
        "These terms have contexts of their own. Leave out --context.",
    )
    _refuse(
        export.format == "n2c2" and not corpus,
        "An n2c2 submission is made from a corpus. Pass one with --corpus.",
    )
    options.check_output(export.format, output)
    _refuse(
        top is not None and export.format in ("sssom", "omop", "n2c2"),
        f"The {export.format} format lists no candidates. Leave out --top.",
    )

    _refuse(
        rollup and export.format in ("sssom", "omop", "n2c2"),
        f"The {export.format} format has no place for a rollup. Leave out --rollup.",
    )

    if input:
        source = from_file(
            input, columns, Layout(encoding, sheet, separator, header_row), detail_columns or ()
        )
    else:
        source = _from_corpus(corpus, encoding) if corpus else _typed(terms, encoding)
    with (
        own_process(),
        Normalizer(
            db,
            stages=joined(stages),
            types=joined(types),
            to=joined(to),
            from_source=from_source,
            within=joined(within),
            rollup=joined(rollup),
            min_confidence=min_confidence,
            top=Settings.top if top is None else top,
            jobs=jobs,
        ) as normalizer,
    ):
        with progress_bar(source.rows if output or not sys.stdout.isatty() else 0) as advance:
            job = Job(normalizer, source, context and _argument(context), advance)
            with output_file(job, export, output) if output else standard_output() as file:
                if export.format == "table":
                    write_table(job, file, explain=explain, runners_up=top is not None)
                else:
                    write_results(job, export, file)
        if not terms:
            log.info("%s", job.summary())


def _refuse(fault: object, message: str) -> None:
    if fault:
        raise CtermError(message)


def _argument(text: str) -> str:
    """An argument as text, even if the shell passed bytes that are not in the locale's encoding."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return decode(os.fsencode(text), "An argument")
    return text


def _typed(terms: list[str] | None, encoding: str | None) -> Terms:
    if terms:
        if re.search(r"\.\w{3,7}$", terms[0]) and os.path.isfile(terms[0]):  # noqa: PTH113 (any length)
            log.warning(
                "%s is read as a term. To map the terms in that file, pass it with --input.", terms[0]
            )
        return from_batch(Batch(pl.DataFrame({"term": [_argument(term) for term in terms]})))
    _refuse(
        sys.stdin is None or sys.stdin.isatty(),
        'Give terms, as in: cterm query "heart attack". Or pipe them in, or pass --input FILE.',
    )
    # Standard input may be a file, which the output must not replace.
    return from_lines(decode(sys.stdin.buffer.read(), "Standard input", encoding), (Path("/dev/stdin"),))


def _from_corpus(path: Path, encoding: str | None) -> Terms:
    from cterm.corpus import read_corpus

    mentions = read_corpus(path, encoding=encoding).with_context()
    whole = Batch(
        mentions.select(name for name in QUESTION if name in mentions.columns),
        mentions.select("document_id", "start", "end"),
    )
    # Not split into batches: the mentions of a document inform each other.
    return from_batch(whole, (path, *path.rglob("*")) if path.is_dir() else (path,), split=False)
