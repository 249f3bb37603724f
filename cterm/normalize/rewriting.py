"""The `edit` and `double_edit` stages: apply learned rewrites to the pending terms.

An insertion may fit at every place of a term, so trying them all would make thousands of strings. But
wherever a rewrite is applied, it changes the term's `character_checksum` by the same amount. One addition and
one look-up therefore rule out nearly every rewrite before any string is made.
"""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.settings import Settings

# For so few terms it is quicker to ask which rewrites occur in them than to search for all.
_FEW = 30
# Two edits in a row try only this many of the rewrites that fit a term: the best supported.
_BRANCHES = 16
_TEXTS_AT_ONCE = 10_000


def edit(db: Database, settings: Settings) -> None:
    """Propose each term rewritten once, anywhere."""
    for fits in _fits(db, settings):
        tries = fits.select("text_id", first="rewrite_id", letters=col("letters") + col("change"))
        db.put("tries", tries.with_columns(second=pl.lit(None, pl.UInt32)).collect())
        db.run("normalize/edit", stage="edit")


def double_edit(db: Database, settings: Settings) -> None:
    """Propose each term rewritten twice, by rewrites that each change something that is there."""
    for fits in _fits(db, settings):
        best = (
            fits.filter(~col("is_insertion"))
            .sort("text_id", "order")
            .filter(pl.int_range(pl.len()).over("text_id") < _BRANCHES)
            .collect()
        )
        pairs = best.join(best.select("text_id", second="rewrite_id", more="change"), on="text_id")
        tries = pairs.filter(col("rewrite_id") <= col("second"), col("change") + col("more") != 0).select(
            "text_id", "second", first="rewrite_id", letters=col("letters") + col("change") + col("more")
        )
        db.put("tries", tries)
        db.run("normalize/edit", stage="double_edit")


def _fits(db: Database, settings: Settings) -> list[pl.LazyFrame]:
    """In batches, each marked text with each rewrite whose needle it holds."""
    texts = db.run("normalize/marked")
    origins = [origin for origin in settings.pattern_origins if settings.use_training or origin != "training"]
    rewrites = db.run(
        "normalize/needles",
        origins=origins or [""],
        units=list(settings.pattern_units) or [""],
        texts="".join(texts["text"]) if texts.height <= _FEW else None,
    )
    needles = rewrites.filter(col("needle") != "")["needle"].unique().implode()
    held = col("text").str.extract_many(needles, overlapping=True).list.concat(pl.lit([""])).list.unique()
    return [
        some.lazy()
        .select("text_id", "letters", needle=held)
        .explode("needle")
        .join(rewrites.lazy(), on="needle")
        for some in texts.iter_slices(_TEXTS_AT_ONCE)
    ]
