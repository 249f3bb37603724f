"""Measure a database on a labelled corpus, and compare two runs."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import polars as pl

from cterm.annotation.rows import mention_rows
from cterm.api.expand import evaluate_short_forms, in_batches
from cterm.api.locate import StrPath
from cterm.api.opening import database_to_read, reading
from cterm.corpus import Corpus, read_corpus
from cterm.db.reading import open_database
from cterm.errors import CtermError
from cterm.evaluation.comparison import Comparison, compare_outcomes, read_outcomes
from cterm.evaluation.finding import FindingEvaluation, evaluate_finding
from cterm.evaluation.result import Evaluation, evaluate_mentions, warn_if_trained
from cterm.evaluation.short_forms import ShortFormEvaluation
from cterm.files.notes import NoteText
from cterm.files.output import format_of, replacing, write_batches
from cterm.normalize.engine import engine_of
from cterm.settings import STAGES, Settings, listed


def evaluate(
    corpus: StrPath,
    *,
    db: StrPath | None = None,
    stages: str | Iterable[str] | None = None,
    types: str | Iterable[str] | None = None,
    min_confidence: float | None = None,
    ablate: bool = False,
    outcomes: StrPath | None = None,
    report: StrPath | None = None,
    encoding: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    context_column: str | None = None,
    find: bool = False,
    nested: bool = False,
    within: str | Iterable[str] | None = None,
) -> Evaluation | ShortFormEvaluation | FindingEvaluation:
    """Normalize a corpus's mentions, and measure the answers against its labels.

    The result has `.text()`, `.to_dict()` and `.outcomes`, a frame with one row a mention. A corpus of
    short forms (CASI, ShARe Task 2) gets the analysis of short forms.

    Args:
        corpus: A labelled corpus: n2c2, ShARe, PubTator, BioC, CASI or a plain table.
        db: The database. By default `CTERM_DB`, else the default database, else the starter.
        stages: The stages to run, as for `Normalizer`.
        types: Semantic types or groups that a concept must have one of.
        min_confidence: Under this the answer is no concept.
        ablate: Also run the experiments of Kate (2021).
        outcomes: A table file to write the outcomes to, readable by its owner only.
        report: An HTML file to write, readable by its owner only.
        encoding: The corpus's text encoding, if not UTF-8, UTF-16 or Windows-1252.
        column: A plain table's column of terms.
        id_column: Its column of concept ids.
        context_column: Its column of contexts.
        find: Find the mentions in the documents, as `annotate` does, and give precision, recall and F1.
        nested: With `find`, also keep the mentions inside a longer one.
        within: Ids or codes of concepts that an answer must be or lie under.
    """
    settings = Settings(
        stages=STAGES if stages is None else listed(stages),
        types=listed(types),
        min_confidence=min_confidence,
        within=listed(within),
    )
    labelled = read_corpus(
        corpus, encoding=encoding, column=column, id_column=id_column, context_column=context_column
    ).labelled()
    if labelled.is_short_forms and (ablate or report or settings != Settings()):
        raise CtermError(
            f"{corpus} is a corpus of short forms, for which --stages, --type, --min-confidence, --ablate "
            "and --report have no meaning. Leave them out."
        )
    if (nested and not find) or (
        find and (ablate or report or labelled.is_short_forms or labelled.layout == "table")
    ):
        raise CtermError(
            "--find needs a corpus of whole documents, and has no --ablate or "
            "--report. --nested needs --find."
        )
    table, page = (None if each is None else Path(each).expanduser() for each in (outcomes, report))
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise CtermError(f"The report is a web page, so end its name in .html, not {page.name}.")
    table_format = format_of(table) if table else ""
    path = database_to_read(db)
    with ExitStack() as stack:
        # The files are claimed first, so that a bad path is refused before the long part.
        table_draft, page_draft = (
            each and stack.enter_context(replacing(each, inputs=[labelled.path, path], private=True))
            for each in (table, page)
        )
        result = (
            _find(path, labelled, settings, nested) if find else _measure(path, labelled, settings, ablate)
        )
        if table_draft:
            with table_draft.open("wb") as file:
                write_batches([result.outcomes], file, table_format)
        if page_draft and isinstance(result, Evaluation):
            from cterm.evaluation.report import render_report

            page_draft.write_text(render_report(result), encoding="utf-8", errors="replace")
    return result


def compare(first: StrPath | pl.DataFrame, second: StrPath | pl.DataFrame) -> Comparison:
    """The mentions gained and lost between two runs' outcomes (files or frames), and a significance test."""
    runs = [each if isinstance(each, pl.DataFrame) else Path(each).expanduser() for each in (first, second)]
    return compare_outcomes(*map(read_outcomes, runs))


def _measure(
    path: Path, corpus: Corpus, settings: Settings, ablate: bool
) -> Evaluation | ShortFormEvaluation:
    db = open_database(path)
    with closing(db.connection):
        if not corpus.is_short_forms:
            return evaluate_mentions(db, corpus, settings, with_ablations=ablate)
        warn_if_trained(db, corpus)
        return evaluate_short_forms(db, corpus)


def _find(path: Path, corpus: Corpus, settings: Settings, nested: bool) -> FindingEvaluation:
    notes, frames = [NoteText(name, None, text) for name, text in corpus.documents.rows()], []
    with reading(path) as db:
        warn_if_trained(db, corpus)
        for batch in in_batches(notes):
            chunk = pl.DataFrame({"text": [note.text for note in batch]}).with_row_index("note")
            rows = mention_rows(engine_of(db, settings), chunk, nested=nested)
            frames.append(
                rows.with_columns(document_id=pl.Series([note.file for note in batch])[rows["note"]])
            )
        return evaluate_finding(db, corpus, pl.concat(frames))
