"""Results as a table for a terminal."""

from typing import IO

import polars as pl

from cterm.api.job import Job
from cterm.cli.common import printable
from cterm.files.results import ASSERTED, attribute_text, explanation, one_line, two_decimals
from cterm.records import CODE, CODES

# A longer cell is shown whole, but does not widen its column.
_MAX_WIDTH = 44


def write_table(job: Job, file: IO[bytes], *, explain: bool, runners_up: bool) -> None:
    """One line a term and, on request, indented lines that say why or list the other candidates."""

    def shape(results: pl.DataFrame) -> pl.DataFrame:
        details = explanation(evidence=explain) if explain or runners_up else pl.lit("")
        cells = [one_line(cell.fill_null("")).alias(f"cell {name}") for name, cell in _cells(results).items()]
        return results.select(*cells, "status", "stage", details=details)

    widths: dict[str, int] = {}
    for _, results in job.answers(shape):
        if not widths:
            for name in results.columns[:-3]:
                longest = results[name].str.len_chars().cast(pl.Int64).clip(upper_bound=_MAX_WIDTH)
                widths[name] = max([len(name) - len("cell "), *longest.unique()])
            header = "  ".join(name.removeprefix("cell ").ljust(width) for name, width in widths.items())
            file.write(printable(header.rstrip() + "\n").encode())
        row = pl.concat_str(
            [pl.col(name).str.pad_end(width) for name, width in widths.items()], separator="  "
        )
        details = pl.when(pl.col("details") != "").then(
            "    " + pl.col("details").str.replace_all("\n", "\n    ") + "\n"
        )
        text = pl.concat_str(row.str.strip_chars_end(" ") + "\n", details, ignore_nulls=True).str.join("")
        file.write(printable(results.select(text).item()).encode())


def _cells(results: pl.DataFrame) -> dict[str, pl.Expr]:
    status, found = pl.col("status"), pl.col("concept_id").is_not_null()
    best = pl.col("candidates").list.first().struct
    doubtful = status == "doubtful"
    words = pl.col("unmatched_words")
    notes = [
        pl.when(doubtful).then("doubtful: " + best.field("name") + " (" + best.field("concept_id") + ")"),
        pl.when(status == "unmatched").then(pl.lit("no match")),
        pl.when(status == "no_concept").then(pl.lit("no concept")),
        pl.when(pl.col("concept_ids").list.len() > 1).then(pl.lit("several concepts, the first named")),
        pl.when(pl.col("relation") != "same").then("relation"),
        pl.when(found & (words.list.len() > 0)).then("unmatched words: " + words.list.join(", ")),
        "long form: " + pl.col("long_form"),
        attribute_text(", "),
        ASSERTED,
    ]
    return {
        "term": pl.col("term"),
        "concept_id": pl.when(found).then(pl.col("concept_ids").list.join("|")).otherwise(pl.lit("-")),
        "name": pl.col("name"),
        **{
            name.removeprefix(CODES): pl.col(CODE + name.removeprefix(CODES))
            for name in results.columns
            if name.startswith(CODES)
        },
        **({"rollup": pl.col("rollup_ids").list.join("|")} if "rollup_ids" in results.columns else {}),
        "stage": pl.col("stage"),
        "confidence": two_decimals(
            pl.when(found).then("confidence").when(doubtful).then(best.field("confidence"))
        ),
        "note": pl.concat_str(notes, separator="; ", ignore_nulls=True),
    }
