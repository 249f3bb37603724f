"""What changed between two outputs of a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from polars import col

from cterm.errors import CtermError
from cterm.files.header import find_column
from cterm.files.output import as_text
from cterm.records import CODE, CODE_NAME


@dataclass(frozen=True)
class Changes:
    """The terms whose answers changed, and how many rows of the new output there are in all."""

    terms: pl.DataFrame
    rows: int
    unpaired: int  # those whose terms the old one lacks
    unsure: int  # those that are taken as unchanged for having one of their term's several old answers
    uncompared: list[str]  # the sources whose codes only one of the two has

    def __str__(self) -> str:
        lines = [
            f"{self.terms['rows'].sum():,} of {self.rows:,} rows have another concept, code or status "
            f"(distinct terms: {self.terms['term'].n_unique():,})."
        ]
        lines += [f"Rows with new terms, which are not listed: {self.unpaired:,}."] * bool(self.unpaired)
        lines += [
            f"Rows that have one of their term's several old answers, and are not listed: {self.unsure:,}. "
            "Name the columns that tell them apart with --detail-column."
        ] * bool(self.unsure)
        lines += [f"Only one of the two has codes of {each}." for each in self.uncompared]
        return "\n".join(lines)


class Output:
    """The rows of a query's output as text, whatever its format."""

    def __init__(self, table: pl.DataFrame, origin: object) -> None:
        self._table, self._origin = table, origin
        if not {"concept_id", "concept_ids", "status"} <= {_unprefixed(name) for name in table.columns}:
            raise CtermError(
                f"{origin} is not a table that cterm query wrote: it lacks concept_id, concept_ids or "
                "status. Write one as CSV, TSV, Excel, Parquet or JSON Lines."
            )
        names = list(map(_unprefixed, table.columns))
        self.sources = [name.removeprefix(CODE_NAME) for name in names if name.startswith(CODE_NAME)]
        first = min(
            table.get_column_index(self._result(name))
            for name in ["concept_id", *(CODE + each for each in self.sources)]
        )
        self.inputs = table.columns[:first]

    def cells(self, name: str, option: str | None = None) -> pl.Series:
        """A column of the input, without the apostrophe that keeps a cell from being a formula."""
        values = self._table.get_column(find_column(self._table, name, self._origin, option))
        return as_text(values).str.replace(r"^'([-=+@])", "$1").replace("", None)

    def answers(self, sources: Sequence[str]) -> pl.DataFrame:
        """Each row's term, concepts, name, codes in some sources, and status."""
        cells = {
            name: self.cells(self._result(name))
            for name in ["term", "concept_ids", "name", *(CODE + each for each in sources), "status"]
        }
        ids = col("concept_ids").str.replace_all('","', "|").str.replace_all(r'^\["?|"?\]$', "")  # as JSON
        return pl.DataFrame(cells).with_columns(ids.replace("", None)).rename({"concept_ids": "concept_id"})

    def _result(self, name: str) -> str:
        """A result's column, which has a prefix if the input had one of its name."""
        return max((each for each in self._table.columns if _unprefixed(each) == name), key=len, default=name)


def changes(old: Output, new: Output, details: Sequence[str]) -> Changes:
    """Give each new row the old answer of the same input row, or else of its term and details."""
    sources = [each for each in dict.fromkeys(new.sources) if each in old.sources]
    shared = [name for name in new.inputs if name in old.inputs]
    before, after = (
        each.answers(sources).with_columns(
            details=_joined([each.cells(name, "--detail-column") for name in details]),
            row=_joined(list(map(each.cells, shared))),
        )
        for each in (old, new)
    )
    answer = [name for name in before.columns if name not in ("term", "details", "row")]
    compared = [name for name in answer if name != "name"]
    paired, left = [], after.drop_nulls("term")
    unsure = 0
    for key in ["term", "row"], ["term", "details"]:
        # Of several old answers, a row that has one of them has not changed, and any other had the commonest.
        commonest = (
            before.group_by(*key, *answer)
            .len()
            .sort("len", *answer, descending=True)
            .unique(key, keep="first")
        )
        other = left.join(before, on=[*key, *compared], how="anti", nulls_equal=True)
        paired.append(other.join(commonest.select(*key, *answer), on=key, suffix=" before", nulls_equal=True))
        several = before.unique([*key, *compared]).filter(pl.len().over(key) > 1)
        unsure += left.join(several, on=[*key, *compared], how="semi", nulls_equal=True).height
        left = left.join(before, on=key, how="anti", nulls_equal=True)
    both = {
        f"{age}_{name}": col(name + suffix)
        for name in answer
        for age, suffix in [("old", " before"), ("new", "")]
    }
    kept = ["term", *["details"] * bool(details)]
    counted = pl.concat(paired).select(*kept, **both).group_by(pl.all()).agg(rows=pl.len().cast(pl.Int64))
    terms = counted.select(*kept, "rows", *both).sort(-col("rows"), pl.all(), nulls_last=True)
    return Changes(terms, after.height, left.height, unsure, sorted({*old.sources} ^ {*new.sources}))


def _unprefixed(name: str) -> str:
    return re.sub("^(cterm_)+", "", name)


def _joined(columns: list[pl.Series]) -> pl.Expr:
    return pl.concat_str([each.fill_null("") for each in columns] or [pl.lit("")], separator="|")
