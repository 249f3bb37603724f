"""The `composite` stage: "breast and ovarian cancer" is two concepts, unless the whole is a better one."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.answers import answer
from cterm.normalize.guards import ANATOMY, DISORDERS, DOUBTFUL, MEDICINES
from cterm.normalize.propose import as_terms
from cterm.settings import Settings
from cterm.shortforms.mentions import write_out

# "Breast" is a concept too, so a reading whose parts share words must win when both are good.
_SHARING_BONUS = 1.5


def with_composites(
    db: Database, terms: pl.DataFrame, answers: pl.DataFrame, settings: Settings
) -> pl.DataFrame:
    """The answers, with those replaced whose terms are better read as several."""
    # A semicolon parts a list's items for sure. A comma may only turn a name round: "anemia, hemolytic".
    is_listed = col("term").str.contains(r"\pL ?; ?\S")
    is_whole = (col("relation") == "same") & (col("confidence") >= 0.5) & ~is_listed
    settled = answers.join(terms.select("term_id", "term"), on="term_id").filter(
        (col("stage") == "exact") | is_whole
    )
    wholes = terms.join(settled, on="term_id", how="anti").with_columns(term=pl.coalesce("long_form", "term"))
    wholes = wholes.filter(
        col("term").str.contains(r"(?i)\b(and|or|plus|as well as)\b|[/&+;]|\pL{3}, \pL{3}")
    )
    if wholes.is_empty():
        return answers
    db.put("wholes", wholes.select("term_id", "term"))
    ways = db.run("normalize/composite", listed=[*DISORDERS, *MEDICINES])
    if ways.is_empty():
        return answers
    parts = (
        ways.select("whole_id", "term")
        .unique(maintain_order=True)
        .join(
            wholes.drop("term", "tidy", "long_form", "long_form_origin"),
            left_on="whole_id",
            right_on="term_id",
        )
        .with_columns(term_id=pl.int_range(pl.len()))
    )
    if "shortform" in settings.stages:
        written = write_out(
            db, parts.select("term_id", "term", context=pl.lit(None, pl.String), start=None, end=None)
        )
        parts = parts.drop("long_form_confidence").join(
            written.rename({"origin": "long_form_origin", "confidence": "long_form_confidence"}),
            on="term_id",
            how="left",
        )
    found = answer(db, as_terms(parts), settings).drop_nulls("concept_id")
    ways = ways.join(parts.select("whole_id", "term", "term_id"), on=["whole_id", "term"])
    best = _best_ways(ways.join(found, on="term_id", how="left"), settings.top)
    rivals = best.join(answers.select("term_id", whole="confidence"), on="term_id", how="left")
    kinds = wholes.select(
        "term_id",
        is_listed=is_listed,
        by_commas=~col("term").str.contains(r"(?i)\b(and|or|plus|as)\b|[/&+;]"),
    )
    # Reading only one of the parts is not reading the term, however sure that part is.
    wins = rivals.join(kinds, on="term_id").filter(
        pl.when("is_listed")
        .then(True)
        .when("by_commas")
        .then(col("is_of_a_kind") & (col("confidence") >= 0.7) & (col("relation") == "same"))
        .otherwise(col("confidence") > 0.4 * col("whole").fill_null(0))
    )
    # Words never cross the items of a list, so a name for the whole of one is no answer.
    crossing = col("term_id").is_in(kinds.filter("is_listed")["term_id"].implode()) & (
        col("relation") != "broader"
    )
    kept = answers.join(wins, on="term_id", how="anti").with_columns(
        confidence=pl.when(crossing).then(col("confidence").clip(0, DOUBTFUL)).otherwise("confidence")
    )
    return pl.concat([kept, wins.select(answers.columns)])


def _all_of(kinds: list[str]) -> pl.Expr:
    """Whether each part has one of these types, or has none to tell by."""
    types = col("semantic_types")
    return ((types.list.set_intersection(kinds).list.len() > 0) | (types.list.len() == 0)).all()


def _best_ways(ways: pl.DataFrame, top: int) -> pl.DataFrame:
    shares = (col("opening") + col("closing") > 0).first()
    is_same = (col("relation") == "same").fill_null(False)
    confidence = col("confidence").fill_null(0)
    return (
        ways.sort("place")
        .group_by("whole_id", "opening", "closing")
        .agg(
            col("concept_id", "name", "semantic_types", "matched_name").first(),
            concept_ids=col("concept_ids").explode().unique(maintain_order=True),
            stage=pl.lit("composite"),
            chosen_by=pl.lit("parts"),
            # "Infection, Klebsiella" is a name turned round, and "asthma, gout" a list.
            is_of_a_kind=~col("semantic_types").list.first().is_in(ANATOMY).any()
            & (_all_of(DISORDERS) | _all_of(MEDICINES) | (pl.len() > 2)),
            confidence=confidence.min(),
            merit=(confidence * pl.when(is_same).then(1).otherwise(0.5)).product()
            * pl.when(shares).then(_SHARING_BONUS).otherwise(1),
            relation=pl.when(is_same.all()).then(pl.lit("same")).otherwise(pl.lit("broader")),
            unmatched_words=col("unmatched_words").explode().drop_nulls().unique(maintain_order=True),
            evidence="Read as parts. "
            + pl.format('"{}" is {}: {}', "term", "name", "evidence").str.join(" "),
            candidates=col("candidates").list.first().head(top),
        )
        .sort(col("merit").round(6), "closing", "opening", descending=True)
        .unique("whole_id", keep="first")
        .filter(col("confidence") > 0, col("concept_ids").list.len() > 1)
        .rename({"whole_id": "term_id"})
    )
