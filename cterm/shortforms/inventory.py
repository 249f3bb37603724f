"""Read lists of short forms: the default inventory, a site's table, and the Vanderbilt layout."""

from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.tables import read_table
from cterm.resources import resource
from cterm.shortforms.forms import LONGEST_FORM

_HEADERS = {
    "short_form": ("short_form", "short", "abbreviation", "abbr", "abbrev", "acronym", "sf"),
    "long_form": ("long_form", "long", "sense", "expansion", "meaning", "definition", "lf"),
    "gold_id": ("concept_id", "cui"),
    "frequency": ("frequency", "count"),
    "cues": ("cues",),
    "lay_term": ("lay_term",),
    "variation": ("variation",),
}
_CUES = pl.col("cues").fill_null("").str.to_lowercase().str.extract_all(r"\S+")


def read_default_inventory() -> pl.DataFrame:
    """short_form, long_form, frequency, cues and lay_term, with each step of frequency worth four times."""
    paths = sorted(resource("data", "short_forms").glob("*.tsv"))
    rows = pl.concat(
        pl.read_csv(path.read_bytes(), separator="\t", quote_char=None, infer_schema=False) for path in paths
    )
    return rows.with_columns(_CUES, frequency=4.0 ** (pl.col("frequency").cast(pl.Float64) - 1))


def read_site_inventory(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """The rows of `site_senses`, without their corpus."""
    table = read_table(path, encoding=encoding, row_numbers="\0row")
    named = {"_".join(name.lower().replace("-", " ").split()): name for name in reversed(table.columns)}
    columns = {}
    for column, headers in _HEADERS.items():
        header = next((named[each] for each in headers if each in named), None)
        if header is None and column in ("short_form", "long_form"):
            given = ", ".join(name for name in table.columns if name != "\0row")
            raise CtermError(
                f'{path} has no column "{column}". Its columns: {given}. '
                "Head the short forms short_form and their meanings long_form."
            )
        values = pl.repeat(None, table.height, eager=True) if header is None else table[header]
        columns[column] = (
            values.cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
        )
    rows = pl.DataFrame({**columns, "row": table["\0row"]})
    frequency = pl.col("frequency").fill_null("1").str.replace(",", ".").cast(pl.Float64, strict=False)
    for fault, advice in [
        (
            pl.col("short_form").str.contains(r"[^. ]").fill_null(False).not_(),
            "has no short form. Fill it in",
        ),
        (pl.col("long_form").is_null(), "has no long form. Fill it in"),
        (
            (frequency.is_finite() & (frequency >= 0)).fill_null(False).not_(),
            "has a frequency that is not a number from 0 up. Correct it",
        ),
    ]:
        if (bad := rows.filter(fault)).height:
            raise CtermError(f"{path}, row {bad['row'][0]}, {advice}, or delete the row.")
    if rows.is_empty():
        raise CtermError(f"{path} lists no short form. Add a row for each sense.")
    # Vanderbilt's `variation` has the spellings that notes use, as in "A/P_2|a/p_4".
    spellings = pl.col("variation").str.split("|").list.eval(pl.element().str.replace(r"_\d+$", ""))
    is_one_id = (pl.col("gold_id") != "null") & ~pl.col("gold_id").str.contains("|", literal=True)
    return (
        rows.select(
            "long_form",
            _CUES,
            "lay_term",
            short_form=pl.coalesce(spellings, pl.concat_list("short_form")),
            gold_id=pl.when(is_one_id).then(pl.col("gold_id").str.replace(r"^c(\d{7})$", "C${1}")),
            frequency=frequency,
        )
        .explode("short_form")
        .filter(pl.col("short_form").str.len_chars().is_between(1, LONGEST_FORM))
        .unique(["short_form", "long_form"], keep="first", maintain_order=True)
    )
