"""The mapping job: a file of terms in, a file of concepts and codes out."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

from cterm.api.job import Job, MappingSummary
from cterm.api.locate import StrPath
from cterm.api.normalizer import Normalizer
from cterm.errors import CtermError
from cterm.files.header import Layout
from cterm.files.output import TABLE_FORMATS, format_of, is_private, replacing, write_batches
from cterm.files.results import as_json, beside, explanation, flattened, json_lines
from cterm.files.terms import from_file
from cterm.records import CODE, CODE_NAME, CODES, LATER_COLUMNS
from cterm.settings import ICD10CM

FORMATS = (*TABLE_FORMATS, "sssom", "omop", "n2c2")
# What an analyst looks at first stands nearest to the input.
_FIRST = ("term", "concept_id", "name", f"^{CODES}.*$", "status", "confidence")


@dataclass(frozen=True)
class Export:
    """What to write. It refuses an option that the format has no use for."""

    format: str
    explain: bool = False
    source_vocabulary: str | None = None
    code_column: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (*FORMATS, "table"):
            raise CtermError(f'There is no format "{self.format}". The formats: table, {", ".join(FORMATS)}.')
        if self.explain and self.format in ("omop", "n2c2"):
            raise CtermError(f"The {self.format} format has no place for evidence. Leave out --explain.")
        if self.format != "omop" and (self.source_vocabulary, self.code_column) != (None, None):
            raise CtermError("--source-vocabulary and --code-column are for --format omop. Leave them out.")
        if self.source_vocabulary is not None and not 0 < len(self.source_vocabulary) <= 20:
            raise CtermError(
                "An OMOP vocabulary id has 1 to 20 characters. Pass another --source-vocabulary."
            )


def map_file(
    source: StrPath,
    output: StrPath,
    *,
    normalizer: Normalizer | None = None,
    column: str | None = None,
    context_column: str | None = None,
    type_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    explain: bool = False,
    code_column: str | None = None,
    source_vocabulary: str | None = None,
    detail_columns: str | Iterable[str] = (),
    to_column: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
) -> MappingSummary:
    """Map the terms of a file, and write its rows with the results beside them.

    Args:
        source: CSV, TSV, Excel, Parquet, JSON Lines, or text with one term a line.
        output: The file to write, whole or not at all.
        normalizer: The database and settings to use. By default `Normalizer()`.
        column: The column of terms. By default `term`, or the only column.
        context_column: A column with the text that each term stands in.
        type_column: A column with the semantic types or groups to restrict each term to.
        sheet: The sheet of a workbook. By default the first that has the columns.
        encoding: That of a text file, when it is not UTF-8, UTF-16 or Windows-1252.
        format: csv, tsv, xlsx, parquet, jsonl, sssom or omop. By default the extension says.
        explain: Add the reasons as text.
        code_column: For omop, the column of source codes. By default a term is its own code.
        source_vocabulary: For omop, the source_vocabulary_id. By default it names the build.
        detail_columns: Columns with the specimen, unit, strength or the like of each term.
        to_column: A column with the source to map each term to. An empty cell means the normalizer's `to`.
        separator: That of a text file: one character, "tab", or "none" for one cell a line.
        header_row: The number of the header's row, or 0 if there is none. By default both are worked out.
    """
    target = Path(output).expanduser()
    export = Export(format or output_format(target), explain, source_vocabulary, code_column)
    if export.format in ("table", "n2c2"):
        raise CtermError(f"Only cterm query writes the {export.format} format. Choose another.")
    columns = {
        "term": column,
        "context": context_column,
        "types": type_column,
        "code": code_column,
        "to": to_column,
    }
    terms = from_file(
        Path(source).expanduser(), columns, Layout(encoding, sheet, separator, header_row), detail_columns
    )
    with nullcontext(normalizer) if normalizer else Normalizer() as opened:
        job = Job(opened, terms)
        with output_file(job, export, target) as file:
            write_results(job, export, file)
        return job.summary()


def output_format(path: Path) -> str:
    """The format that an output's name asks for."""
    if path.name.lower().endswith(".sssom.tsv"):
        return "sssom"
    try:
        return format_of(path)
    except CtermError as error:
        raise CtermError(f"{error} Or name the format with --format.") from error


@contextmanager
def output_file(job: Job, export: Export, path: Path) -> Iterator[IO[bytes]]:
    """A file that appears on success. It is private when the input is."""
    inputs = [*job.terms.files, job.normalizer.path]
    private = is_private(job.terms.files)
    with ExitStack() as stack:
        if export.format == "omop" and (path.is_file() or not path.exists()):
            # The table has fixed columns, and none for the release.
            note = stack.enter_context(replacing(path.with_name(f"{path.name}.about.json"), inputs=inputs))
            note.write_text(json.dumps(job.about(), indent=2) + "\n", encoding="utf-8")
        draft = stack.enter_context(replacing(path, inputs=inputs, private=private))
        yield stack.enter_context(draft.open("wb"))


def write_results(job: Job, export: Export, file: IO[bytes]) -> None:
    """Run the job, and write it in one of FORMATS."""
    if export.format in TABLE_FORMATS:
        _write_rows(job, export, file)
    elif export.format == "n2c2":
        for _, results in job.answers(lambda results: results.select("concept_id", "status", "stage")):
            file.write((results["concept_id"].fill_null("CUI-less") + "\n").str.join("").item().encode())
    else:
        _write_mappings(job, export, file)


def _write_rows(job: Job, export: Export, file: IO[bytes]) -> None:
    about = {name: pl.lit(value) for name, value in job.about().items()}

    def shape(results: pl.DataFrame) -> pl.DataFrame:
        results = results.select(*_FIRST, pl.exclude(_FIRST), *([explanation()] if export.explain else []))
        return results if export.format in ("jsonl", "parquet") else flattened(results)

    # A released column keeps its place in a row, so those added since stand last.
    order = (pl.exclude(LATER_COLUMNS), *LATER_COLUMNS)
    answers = ((batch, results.with_columns(**about).select(order)) for batch, results in job.answers(shape))
    column = job.terms.term_column
    if export.format not in ("jsonl", "parquet") and ICD10CM in job.targets.sources:
        # People read these formats, and a coder looks for the code. `term` may stand for the input.
        first = [*([] if column else ["term"]), CODE + ICD10CM, CODE_NAME + ICD10CM]
        answers = ((batch, results.select(*first, pl.exclude(first))) for batch, results in answers)
    if export.format != "jsonl":
        write_batches((beside(batch, results, column) for batch, results in answers), file, export.format)
        return
    for batch, results in answers:
        rows = as_json(batch, results, column)
        if batch.json is None:
            write_batches([rows], file, "jsonl")
        else:
            file.write(json_lines(rows, batch.json.width).encode())


def _write_mappings(job: Job, export: Export, file: IO[bytes]) -> None:
    """Write each distinct mapping once, for the formats that hold mappings rather than rows."""
    from cterm.files.omop import MAX_VOCABULARY_LENGTH, write_omop
    from cterm.files.sssom import write_sssom

    if export.format == "omop" and not has_omop_ids(job.normalizer):
        raise CtermError(
            "An OMOP table needs OMOP concept ids, and this database has none. "
            "Build one from an Athena download, or write another format."
        )
    kept = [
        "term",
        "concept_id",
        "concept_ids",
        "relation",
        "confidence",
        "status",
        "stage",
        "evidence",
        f"^({CODES}|{CODE}).*$",
    ]
    results = pl.DataFrame()
    for batch, part in job.answers(lambda results: results.select(kept)):
        if export.code_column is not None:
            part = part.with_columns(batch.mentions["code"])
        if export.format == "sssom" and "details" in batch.mentions.columns:
            details = " (" + batch.mentions["details"].str.replace_all("|", ", ", literal=True) + ")"
            part = part.with_columns(pl.col("term") + details.fill_null(""))
        if "to" in batch.mentions.columns:
            part = part.with_columns(job.targets.meant(batch.mentions["to"]))
        results = pl.concat([results, part] if results.width else [part]).unique(maintain_order=True)
    with job.db.scratch() as db:
        db.put("exported", results.select(concept_id=pl.col("concept_ids").explode()))
        targets, formats = db.run("export/targets"), db.meta()["format"].split(",")
    about, is_omop = job.about(), _is_omop_id(formats)
    if export.format == "omop":
        vocabulary = export.source_vocabulary or f"cterm_{about['build_id']}"[:MAX_VOCABULARY_LENGTH]
        write_omop(results, targets.filter(is_omop), vocabulary, file)
    else:
        targets = targets.with_columns(id_source=pl.when(is_omop).then(pl.lit("OMOP")).otherwise("id_source"))
        write_sssom(results, targets, about, file, explain=export.explain, is_obo="obo" in formats)


def has_omop_ids(normalizer: Normalizer) -> bool:
    """Whether the database was built from an Athena download.

    Other ids may be numbers too, as RxNorm's are.
    """
    with normalizer.db.reused() as db:
        return "omop" in db.meta()["format"].split(",")


def _is_omop_id(formats: list[str]) -> pl.Expr:
    """Which targets have OMOP's ids, in a database that was built from some formats."""
    if "omop" not in formats or formats == ["omop"]:
        return pl.lit("omop" in formats)
    # The other vocabularies list their ids among their codes. An OMOP id is no source's code.
    return pl.col("concept_id").str.contains("^[0-9]+$") & (pl.col("id_source").fill_null("OMOP") == "OMOP")
