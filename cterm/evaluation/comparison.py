"""Compare two runs on the same mentions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from cterm.errors import CtermError
from cterm.evaluation.measures import MEASURES, percent
from cterm.evaluation.significance import ROUNDS, shuffle_test
from cterm.evaluation.text import aligned
from cterm.files.output import as_text
from cterm.files.tables import find_column, read_table

_COLUMNS = ("position", "term", "name", *MEASURES)
_TRUTH = {"true": True, "false": False, "1": True, "0": False}
_LISTED = 15


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    """What changed from a first run to a second."""

    summary: pl.DataFrame  # measure, mentions, first, second, gained, lost, p_value
    changes: pl.DataFrame  # change (gained or lost, by `strict`), position, term, first, second

    def to_dict(self) -> dict[str, Any]:
        """Both tables, ready for JSON."""
        return {"summary": self.summary.to_dicts(), "changes": self.changes.to_dicts()}

    def text(self) -> str:
        """The comparison as `cterm compare` prints it."""
        rows = [(*row, f"{p_value:.4f}") for *row, p_value in self.summary.rows()]
        parts = [
            aligned(self.summary.columns, rows),
            f"p_value: two-sided, from {ROUNDS:,} random shuffles of each mention's two answers.",
        ]
        for change in ("gained", "lost"):
            terms = (
                self.changes.filter(change=change)
                .group_by("term", "first", "second", maintain_order=True)
                .len()
                .sort("len", descending=True, maintain_order=True)
            )
            if terms.height:
                more = f"\n... and {terms.height - _LISTED} more" if terms.height > _LISTED else ""
                parts.append(
                    aligned((change, "first", "second", "mentions"), terms.head(_LISTED).rows()) + more
                )
        return "\n\n".join(parts)


def read_outcomes(source: Path | pl.DataFrame) -> pl.DataFrame:
    """The columns that a comparison needs, by position, from an outcome file or frame."""
    place = source if isinstance(source, Path) else Path("The frame")
    table = read_table(source, columns=["term"]) if isinstance(source, Path) else source
    advice = "Pass a file that cterm evaluate --outcomes wrote."
    try:
        rows = pl.DataFrame(
            {name: as_text(table[find_column(table, name, place, None)]) for name in _COLUMNS}
        )
    except CtermError as error:
        raise CtermError(f"{place} lacks one of the columns {', '.join(_COLUMNS)}. {advice}") from error
    truths = pl.col(MEASURES).str.strip_chars().str.to_lowercase()
    for name, words in rows.select(truths).to_dict().items():
        if strange := [word for word in words.drop_nulls() if word not in _TRUTH]:
            raise CtermError(
                f'{place}: "{strange[0][:30]}" in the column {name} is not true or false. {advice}'
            )
    rows = rows.with_columns(
        pl.col("position").str.strip_chars().cast(pl.Int64, strict=False),
        truths.replace_strict(_TRUTH, return_dtype=pl.Boolean),
    )
    if rows.is_empty() or rows["position"].has_nulls() or rows["strict"].has_nulls():
        raise CtermError(f"{place} has no rows, or a row with no position or no strict outcome. {advice}")
    return rows.sort("position")


def compare_outcomes(first: pl.DataFrame, second: pl.DataFrame) -> Comparison:
    """Count the mentions gained and lost, and test the difference."""
    advice = "Compare two runs on the same corpus."
    if first.height != second.height:
        raise CtermError(f"One run has {first.height:,} mentions and the other {second.height:,}. {advice}")
    both = first.hstack(second.select(pl.all().name.suffix("_2")))
    # A spreadsheet's format puts an apostrophe before some terms, and may trim them.
    term, other = (pl.col(name).str.strip_chars("' \t\r\n").fill_null("") for name in ("term", "term_2"))
    apart = both.filter((term != other) | (pl.col("any").is_null() != pl.col("any_2").is_null()))
    if apart.height:
        row = apart.row(0, named=True)
        raise CtermError(
            f'The runs differ in the term or label of mention {row["position"]}: "{row["term"]}" and '
            f'"{row["term_2"]}". {advice}'
        )
    summary = []
    for measure in MEASURES:
        before, after = first[measure].drop_nulls(), second[measure].drop_nulls()
        summary.append(
            {
                "measure": measure,
                "mentions": len(before),
                "first": percent(before),
                "second": percent(after),
                "gained": (after & ~before).sum(),
                "lost": (before & ~after).sum(),
                "p_value": shuffle_test(before, after),
            }
        )
    changes = both.filter(pl.col("strict") != pl.col("strict_2")).select(
        pl.when("strict_2").then(pl.lit("gained")).otherwise(pl.lit("lost")).alias("change"),
        "position",
        "term",
        first="name",
        second="name_2",
    )
    return Comparison(summary=pl.DataFrame(summary), changes=changes)
