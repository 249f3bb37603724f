"""Results as people read them: a status, an explanation, and columns beside the input's."""

import json
import re
from typing import Any

import polars as pl

from cterm.files.terms import Batch
from cterm.records import RESULT

# A candidate under this confidence is not worth a reader's doubt.
PLAUSIBLE = 0.05

_CHOSEN_BY = {
    "chooser": "the ranker, on the facts above",
    "order": "the smaller id, among tied candidates",
    "hierarchy": "the hierarchy above the other candidates",
    "map": "the default among the codes that the map gives",
    "parts": "the parts of the term",
    "only_candidate": "being the only candidate",
}
_found = pl.col("concept_id").is_not_null()

STATUS = (
    pl.when(_found & (pl.col("relation") == "broader") & (pl.col("stage") != "reviewed"))
    .then("relation")
    .when(_found & pl.col("relation").is_in(["narrower", "related"]))
    .then("relation")
    .when(_found)
    .then(pl.lit("matched"))
    .when(pl.col("stage").is_not_null())
    .then(pl.lit("no_concept"))
    .when(pl.col("candidates").list.first().struct.field("confidence") >= PLAUSIBLE)
    .then(pl.lit("doubtful"))
    .when(pl.col("term").str.contains(r"\S"))
    .then(pl.lit("unmatched"))
    .otherwise(pl.lit("empty"))
    .alias("status")
)

# What the context asserts, where that is anything but the patient's, now.
ASSERTED = pl.concat_str(
    pl.when("negated").then(pl.lit("negated")),
    pl.when("uncertain").then(pl.lit("uncertain")),
    pl.when(pl.col("temporality") != "current").then("temporality"),
    pl.when(experiencer="other").then(pl.lit("someone else's")),
    separator=", ",
    ignore_nulls=True,
).replace("", None)


def row_status(row: dict[str, Any]) -> str:
    """STATUS for one row, without the cost of a frame."""
    relation, stage = row["relation"], row["stage"]
    if row["concept_id"] is not None:
        is_inexact = relation in ("narrower", "related") or (relation == "broader" and stage != "reviewed")
        return str(relation) if is_inexact else "matched"
    if stage is not None:
        return "no_concept"
    if row["candidates"] and row["candidates"][0]["confidence"] >= PLAUSIBLE:
        return "doubtful"
    return "unmatched" if re.search(r"[\S\x1c-\x1f]", row["term"] or "") else "empty"  # Polars's \S


def two_decimals(number: pl.Expr) -> pl.Expr:
    """A confidence as text."""
    return number.round(2).cast(pl.String).str.pad_end(4, "0")


def one_line(text: pl.Expr) -> pl.Expr:
    """Text without line breaks and tabs."""
    return text.str.replace_all(r"[\t\n\v\f\r\x85\u2028\u2029]+", " ")


def _field(name: str) -> pl.Expr:
    return pl.element().struct.field(name)


def candidate_texts(*, reasons: bool = False) -> pl.Expr:
    """For each row, its candidates as a list of "ID Name (0.42)", with the stage and evidence on request."""
    parts = [
        _field("concept_id"),
        pl.lit(" "),
        _field("name"),
        pl.lit(" ("),
        two_decimals(_field("confidence")),
    ]
    parts += [pl.lit(", "), _field("stage"), pl.lit("): "), _field("evidence")] if reasons else [pl.lit(")")]
    return pl.col("candidates").list.eval(one_line(pl.concat_str(parts, ignore_nulls=True)))


def attribute_text(separator: str, without: tuple[str, ...] = ()) -> pl.Expr:
    """The attributes as "name=value" pairs; null if there are none."""
    pair = (_field("key") + "=" + _field("value")).filter(~_field("key").is_in(list(without)))
    pairs = pl.col("attributes").map.entries().list.eval(pair)
    return pairs.list.join(separator).replace("", None)


def explanation(*, evidence: bool = True) -> pl.Expr:
    """Lines that say why: the evidence, the name reached, and the candidates that were not chosen."""
    ids = pl.col("candidates").list.eval(_field("concept_id"))
    # The chosen candidate is the first.
    chosen = (ids.list.first() == pl.col("concept_id")).fill_null(False)
    others = candidate_texts(reasons=evidence).list.slice(1)
    # A doubtful term's own evidence already has its best candidate's.
    others = (
        pl.when(chosen)
        .then(others)
        .otherwise(candidate_texts(reasons=False).list.head(1).list.concat(others))
    )
    label = pl.when(_found).then(pl.lit("runner-up: ")).otherwise(pl.lit("candidate: "))
    listed = (
        pl.when(_found).then(others.list.join("\nrunner-up: ")).otherwise(others.list.join("\ncandidate: "))
    )
    reasons = [
        "why: " + one_line(pl.col("evidence")),
        "long form: " + one_line(pl.col("long_form")),
        "name reached: " + one_line(pl.col("matched_name")),
        pl.when(_found).then("chosen by: " + pl.col("chosen_by").replace(_CHOSEN_BY)),
        "attributes: " + one_line(attribute_text("; ")),
    ]
    lines = [*(reasons if evidence else []), pl.when(others.list.len() > 0).then(label + listed)]
    return pl.concat_str(lines, separator="\n", ignore_nulls=True).alias("explanation")


def flattened(results: pl.DataFrame) -> pl.DataFrame:
    """Results for a format whose cells are text: lists are joined by |."""
    return results.with_columns(
        candidate_texts().list.join(" | ").replace("", None),
        pl.col(pl.List(pl.String)).list.join("|").replace("", None),
        attribute_text("; "),
    )


def beside(batch: Batch, results: pl.DataFrame, term_column: str | None) -> pl.DataFrame:
    """The input's columns under their own names, then the results. A name that is taken gets `cterm_`."""
    if (term_column or "").lower() == "term":
        results = results.drop("term")
    names = free_names(results.columns, batch.table.columns, "cterm_")
    return pl.DataFrame([*batch.table, *(values.alias(names[values.name]) for values in results)])


def as_json(batch: Batch, results: pl.DataFrame, term_column: str | None) -> pl.DataFrame:
    """The input's columns, then the results under their own names. A name that is taken gets `input_`.

    Cells that came as JSON are still JSON, in the first columns.
    """
    table = batch.table if batch.json is None else batch.json
    same = term_column == "term" and (batch.json is not None or table["term"].dtype == pl.String)
    if same and batch.json is not None:
        results = results.drop("term")  # the input's own stands for it, whatever its JSON type
    elif same:
        table = table.drop("term")
    reserved = [name for name in [*RESULT, *results.columns] if not (same and name == "term")]
    names = free_names(table.columns, reserved, "input_", any_case=False)
    return pl.DataFrame([*(values.alias(names[values.name]) for values in table), *results])


def json_lines(rows: pl.DataFrame, raw: int) -> str:
    """Rows as JSON Lines, where the first `raw` columns hold JSON already."""
    cells = [
        pl.lit(json.dumps(name, ensure_ascii=False) + ":") + pl.nth(place).fill_null("null") + ","
        for place, name in enumerate(rows.columns[:raw])
    ]
    rest = pl.struct(pl.nth(range(raw, rows.width))).struct.json_encode().str.slice(1)
    return str(rows.select(pl.concat_str(pl.lit("{"), *cells, rest, pl.lit("\n")).str.join("")).item())


def free_names(names: list[str], taken: list[str], prefix: str, *, any_case: bool = True) -> dict[str, str]:
    """A new name for each name: itself unless it is taken, else prefixed until it is free."""
    plain = str.lower if any_case else str
    clashing = set(map(plain, taken))
    used = clashing | set(map(plain, names))
    renamed = {}
    for name in names:
        new = name
        if plain(name) in clashing:
            while plain(new) in used:
                new = prefix + new
            used.add(plain(new))
        renamed[name] = new
    return renamed
