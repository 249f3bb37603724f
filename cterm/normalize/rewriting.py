"""The `edit` and `double_edit` stages: apply learned rewrites to the pending terms."""

import polars as pl

from cterm.db.session import Database
from cterm.settings import Settings

# For so few terms it is quicker to ask which rewrites occur in them than to search for all.
_FEW = 30
# Two edits in a row try only each term's best-supported rewrites, and no insertions, which fit anywhere.
_BRANCHES = 10
_TEXTS_AT_ONCE = 10_000
_TEXT = pl.col("text")


def edit(db: Database, settings: Settings) -> None:
    """Propose each term rewritten once, anywhere."""
    texts = _texts(db)
    rewrites = _rewrites(db, texts, settings)
    once = [_rewrite(some, rewrites, "first") for some in texts.iter_slices(_TEXTS_AT_ONCE)]
    _propose(db, pl.concat(once).with_columns(second=pl.lit(None, pl.UInt32)), "edit")


def double_edit(db: Database, settings: Settings) -> None:
    """Propose each term rewritten twice."""
    texts = _texts(db)
    original = texts.select("reading_id", "text")
    for step in ("first", "second"):
        rewrites = _rewrites(db, texts, settings).filter(~pl.col("is_insertion"))
        order = pl.struct(-pl.col("positives"), "text", step).rank("ordinal").over("reading_id", "source")
        texts = _rewrite(texts.with_columns(source=_TEXT), rewrites, step, "positives")
        texts = texts.sort(step).unique(["reading_id", "source", "text"], keep="first")
        texts = texts.filter(order <= _BRANCHES).drop("positives", "source")
    _propose(db, texts.join(original, on=["reading_id", "text"], how="anti"), "double_edit")


def _texts(db: Database) -> pl.DataFrame:
    return db.query(
        """SELECT reading_id, 1 AS attempt, chr(2) || key || chr(3) AS text FROM pending
        UNION ALL SELECT reading_id, 2, chr(2) || loose || chr(3) FROM pending WHERE loose <> key"""
    )


def _rewrites(db: Database, texts: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    origins = [origin for origin in settings.pattern_origins if settings.use_training or origin != "training"]
    return db.run(
        "normalize/needles",
        origins=origins or [""],
        units=list(settings.pattern_units) or [""],
        texts="".join(texts["text"]) if texts.height <= _FEW else None,
    )


def _rewrite(texts: pl.DataFrame, rewrites: pl.DataFrame, step: str, *kept: str) -> pl.DataFrame:
    """Every text with every rewrite applied at every place where it fits."""
    needles = rewrites.filter(pl.col("needle") != "")["needle"].unique().implode()
    raw, at = _TEXT.cast(pl.Binary), pl.col("at")
    after = at + pl.col("needle").str.len_bytes()
    places = (
        texts.lazy()
        .with_columns(
            at=raw.bin.find_many(needles.cast(pl.List(pl.Binary)), overlapping=True),
            needle=_TEXT.str.extract_many(needles, overlapping=True),
        )
        .explode("at", "needle")
    )
    if (
        "" in rewrites["needle"]
    ):  # an insertion without context fits before every character but the first mark
        anywhere = texts.lazy().with_columns(
            at=pl.int_ranges(1, raw.bin.size(), dtype=pl.UInt32), needle=pl.lit("")
        )
        places = pl.concat([places, anywhere.explode("at").filter((raw.bin.get(at) & 0xC0) != 0x80)])
    return (
        places.join(rewrites.lazy(), on="needle")
        .with_columns(
            pl.col("rewrite_id").alias(step),
            text=raw.bin.head(at).cast(pl.String)
            + pl.col("replacement")
            + raw.bin.slice(after).cast(pl.String),
        )
        .select(*texts.columns, step, *kept)
        .collect()
    )


def _propose(db: Database, texts: pl.DataFrame, stage: str) -> None:
    db.put("edited", texts.select(pl.exclude("text"), key=_TEXT.str.slice(1).str.strip_suffix("\x03")))
    db.run("normalize/edit", stage=stage)
