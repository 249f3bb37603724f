"""Learn the edit patterns of a training set: cores, then holes, then generalization."""

import itertools

import polars as pl

from cterm.db.session import Database
from cterm.derive import notation
from cterm.derive.cores import find_cores
from cterm.derive.generalize import generalize
from cterm.derive.holes import link_keys, measure_sharing
from cterm.derive.units import BEGIN, END, UNITS, Unit

_LINKS_AT_ONCE = 200_000


def least_support(threshold: float) -> int:
    """The fewest positives with which a pattern's score can exceed the threshold."""
    return next(positives for positives in itertools.count(1) if positives / (positives + 1) > threshold)


def learn_patterns(db: Database, origin: str, threshold: float) -> None:
    """Add to `edit_patterns` and `pattern_examples` what the temporary table `training_set` teaches."""
    support = least_support(threshold)
    keys = db.run("derive/number_keys").item()
    measure_sharing(db, keys)
    db.run("derive/patterns_start")
    for unit in UNITS:
        cores = find_cores(db, unit, support)
        if cores.is_empty():
            continue
        link_keys(db, unit, cores, keys)
        sizes = db.run("derive/judge_links", support=support)
        directions = _directions(cores.join(sizes, on="core", how="semi"), unit)
        batches = sizes.group_by(pl.col("links").cum_sum() // _LINKS_AT_ONCE).agg(
            first=pl.col("core").min(), last=pl.col("core").max()
        )
        for first, last in batches.select("first", "last").iter_rows():
            links = db.query("FROM judged WHERE core BETWEEN $first AND $last", first=first, last=last)
            patterns, examples = generalize(links.join(cores, on="core"), unit, support)
            db.append("new_patterns", _written_out(patterns, directions, unit).drop("is_reversed"))
            examples = _written_out(examples, directions, unit)
            db.append(
                "new_examples",
                examples.select("pattern", "unit", "is_positive", "is_reversed", "from_id", "to_id"),
            )
    db.run("derive/store_patterns", origin=origin, threshold=threshold)


def _directions(cores: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    """Each core forwards and reversed, with its edits in the paper's notation."""
    old, new = unit.decode(pl.col("old")), unit.decode(pl.col("new"))
    both = pl.concat(
        [
            cores.select("core", old_text=old, new_text=new, is_reversed=False),
            cores.select("core", old_text=new, new_text=old, is_reversed=True),
        ]
    )
    edits = [notation.edits(was, now, unit) for was, now in both.select("old_text", "new_text").iter_rows()]
    return both.with_columns(edits=pl.Series(edits, dtype=pl.String))


def _written_out(rows: pl.DataFrame, directions: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    left, right = pl.col("left"), pl.col("right")
    return (
        rows.join(directions, on="core")
        .with_columns(
            unit=pl.lit(unit.name),
            at_begin=left.str.starts_with(BEGIN),
            left_context=unit.decode(left),
            right_context=unit.decode(right),
            at_end=right.str.ends_with(END),
        )
        .with_columns(pattern=notation.pattern(unit))
        .drop("core", "left", "right", "edits")
    )
