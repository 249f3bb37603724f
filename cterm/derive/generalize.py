"""Generalize the patterns of each core, and count their positives and negatives.

Generalizing again and again gives exactly the contexts (left, right) that are the common end of the
left contexts and the common start of the right contexts of all the synonym pairs that they fit. So no
pairs of patterns are ever compared: the contexts that enough positives share are listed, and those
that are such a common end and start are kept.

A link is written `head + tag + tail`, where the tag names the core. A context is then a substring, and
one pass of Aho-Corasick finds all the contexts that a link fits.
"""

import polars as pl

from cterm.derive.units import BEGIN, END, Unit, cut, size

_HEAD, _TAIL, _TAG = pl.col("head"), pl.col("tail"), pl.col("tag")
_PAIR, _POSITIVE = pl.col("pair"), pl.col("is_positive")


def generalize(links: pl.DataFrame, unit: Unit, support: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The counted patterns of some cores, and example pairs for them, from rows of `judged`."""
    links = _in_context(links, unit)
    patterns = _closed_patterns(links.filter(_POSITIVE), unit, support)
    fits = (
        links.lazy()
        .select("semantic_type", "pair", "is_positive", needle=_found(patterns["needle"]))
        .explode("needle")
        .drop_nulls("needle")
        .group_by("needle", "semantic_type", "is_positive")
        .agg(pairs=_PAIR.n_unique(), first=_PAIR.min(), last=_PAIR.max())
        .collect()
    )
    patterns = patterns.with_columns(pl.col("needle").hash())
    for name, wanted in [("positives", _POSITIVE), ("negatives", ~_POSITIVE)]:
        counts = fits.filter(wanted).select("needle", "semantic_type", pl.col("pairs").alias(name))
        patterns = patterns.join(counts, on=["needle", "semantic_type"], how="left")
    patterns = patterns.with_columns(pl.col("negatives").fill_null(0)).filter(pl.col("positives") >= support)
    examples = (
        fits.filter(pl.col("semantic_type") == "")
        .join(patterns.select("needle", "core", "left", "right").unique(), on="needle")
        .with_columns(pair=pl.concat_list("first", "last").list.unique())
        .explode("pair")
        .select("core", "left", "right", "is_positive", from_id=_PAIR // 2**32, to_id=_PAIR % 2**32)
    )
    return patterns.drop("needle"), examples


def _in_context(links: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    text, at = unit.encode(pl.col("key")), pl.col("at")
    return (
        links.lazy()
        .with_columns(
            head=pl.lit(BEGIN) + cut(text, 0, at),
            tag=pl.format("\x06{}\x07", "core"),
            tail=cut(text, at + size("old")) + pl.lit(END),
            pair=pl.col("from_id").cast(pl.UInt64) * 2**32 + pl.col("to_id"),
        )
        .select(
            "core",
            "semantic_type",
            "pair",
            "is_positive",
            "head",
            "tag",
            "tail",
            link=_HEAD + _TAG + _TAIL,
            # A pair's own pattern has the longest common start. A deletion that could slide to the
            # right counts as a positive here, but seeds the pattern of that other place.
            is_seed=(pl.col("new") != "") | (unit.first(pl.col("old")) != unit.first(_TAIL)),
        )
        .collect()
    )


def _found(needles: pl.Series) -> pl.Expr:
    """The hashes of the needles that each link holds."""
    found = pl.col("link").str.extract_many(needles.unique().implode(), overlapping=True)
    return found.list.eval(pl.element().hash())


def _closed_patterns(positives: pl.DataFrame, unit: Unit, support: int) -> pl.DataFrame:
    """The generalizations (`core`, `semantic_type`, `left`, `right`, `needle`) with enough links."""
    by_head = positives.sort("core", _HEAD.str.reverse()).with_row_index("head_rank")
    by_tail = by_head.sort("core", "tail").with_row_index("tail_rank")

    def windows(ordered: pl.DataFrame, side: pl.Expr) -> pl.LazyFrame:
        # In sorted order, every branching context that `support` links share spans such a window.
        rows = ordered.lazy().filter(pl.col("semantic_type") == "")
        return rows.select("tag", side, other=side.shift(support - 1)).filter(_TAG.shift(support - 1) == _TAG)

    lefts = unit.common_end(windows(by_head, _HEAD), _HEAD, pl.col("other"), "left")
    rights = unit.common_start(windows(by_tail, _TAIL), _TAIL, pl.col("other"), "right")
    head_rank, tail_rank = (pl.when("is_seed").then(name) for name in ("head_rank", "tail_rank"))
    cells = (
        by_tail.lazy()
        .select(
            "semantic_type",
            head_rank=head_rank,
            tail_rank=tail_rank,
            left_hash=_found(lefts.select(pl.col("left") + _TAG).collect().to_series()),
            right_hash=_found(rights.select(_TAG + pl.col("right")).collect().to_series()),
        )
        .explode("left_hash")
        .explode("right_hash")
        .group_by("semantic_type", "left_hash", "right_hash")
        .agg(
            links=pl.len(),
            first_head=pl.col("head_rank").min(),
            last_head=pl.col("head_rank").max(),
            first_tail=pl.col("tail_rank").min(),
            last_tail=pl.col("tail_rank").max(),
        )
        .filter(pl.col("links") >= support, pl.col("first_head").is_not_null())
        .collect()
    )
    extremes = cells.with_columns(
        core=by_head["core"].gather(cells["first_head"]),
        tag=by_head["tag"].gather(cells["first_head"]),
        first_head=by_head["head"].gather(cells["first_head"]),
        last_head=by_head["head"].gather(cells["last_head"]),
        first_tail=by_tail["tail"].gather(cells["first_tail"]),
        last_tail=by_tail["tail"].gather(cells["last_tail"]),
    ).lazy()
    extremes = unit.common_end(extremes, pl.col("first_head"), pl.col("last_head"), "left")
    extremes = unit.common_start(extremes, pl.col("first_tail"), pl.col("last_tail"), "right")
    return (
        extremes.filter(
            (pl.col("left") + _TAG).hash() == pl.col("left_hash"),
            (_TAG + pl.col("right")).hash() == pl.col("right_hash"),
        )
        .select("core", "semantic_type", "left", "right", needle=pl.col("left") + _TAG + pl.col("right"))
        .collect()
    )
