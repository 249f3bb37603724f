"""Find every pair of keys that a core links, whether synonyms or not.

Each occurrence of a core's side in a key leaves a *hole*: the key without it, and the place. Two keys
with one hole differ only there, so a join on the hole gives all positives and negatives at once.
"""

import itertools

import polars as pl

from cterm.db.session import Database
from cterm.derive.units import Unit, cut, size

_KEYS_AT_ONCE = 40_000
_HOLES_AT_ONCE = 4_000_000
_HASHES = 2**64


def measure_sharing(db: Database, keys: int) -> None:
    """Write `sharing`: the longest start and end that each key has in common with any other.

    A hole can be shared only if the text before it and after it lie within those. They are found
    among a key's neighbours in sorted order, forwards and backwards.
    """
    chars = Unit("char")
    key = pl.col("key")
    db.run("derive/sharing_start")
    for first in range(0, keys, _KEYS_AT_ONCE * 5):
        last = first + _KEYS_AT_ONCE * 5
        for table, place, common, column in [
            ("training_set_keys", "key_id", chars.common_start, "start"),
            ("backwards", "place", chars.common_end, "end"),
        ]:
            rows = db.query(
                f"SELECT key_id, key FROM {table} WHERE {place} BETWEEN $first AND $last ORDER BY {place}",
                first=first,
                last=last,
            )
            shared = common(rows.lazy(), key, key.shift(), "shared").select("key_id", size("shared"))
            both = pl.max_horizontal("shared", pl.col("shared").shift(-1))
            db.append("shared_edges", shared.select("key_id", both.alias(f"shared_{column}")).collect())
    db.run("derive/sharing")


def link_keys(db: Database, unit: Unit, cores: pl.DataFrame, keys: int) -> None:
    """Write `links`: the pairs (`from_id`, `to_id`) that each core links, and at which byte."""
    sides = (
        pl.concat([cores["old"], cores["new"].alias("old")])
        .unique()
        .sort()
        .to_frame("text")
        .with_row_index("side")
    )
    db.put("sides", sides)
    db.run("derive/holes_start")
    sides = sides.filter(pl.col("text") != "")
    for first in range(0, keys, _KEYS_AT_ONCE):
        rows = db.query(
            "FROM sharing WHERE key_id >= $first AND key_id < $last", first=first, last=first + _KEYS_AT_ONCE
        )
        rows = _encoded(rows, unit)
        db.append("key_hashes", rows.select("key_id", rest=pl.col("key").hash()))
        db.append("holes", _holes(rows, sides))
    parts = db.value("SELECT count(*) FROM holes") // _HOLES_AT_ONCE + 1
    # Sorted, a range is read without the rest. A scan of all holes for each range would be quadratic.
    db.query("CREATE OR REPLACE TEMP TABLE holes AS FROM holes ORDER BY rest")
    for first, stop in itertools.pairwise(_HASHES * part // parts for part in range(parts + 1)):
        db.run("derive/links", first=str(first), last=str(stop - 1))  # as text: they overflow a BIGINT
    db.query("DROP TABLE holes; DROP TABLE key_hashes")


def _encoded(rows: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    key = pl.col("key")
    start = cut(key, 0, pl.col("shared_start"))
    end = cut(key, size("key") - pl.col("shared_end"))
    return rows.select(
        "key_id",
        unit.encode(key).alias("key"),
        shared_start=unit.encode(start).str.len_bytes(),
        shared_end=unit.encode(end).str.len_bytes(),
    )


def _holes(rows: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    key, at = pl.col("key"), pl.col("at")
    texts = sides["text"].implode()
    after = at + size("text")
    return (
        rows.lazy()
        .with_columns(
            at=key.cast(pl.Binary).bin.find_many(texts.cast(pl.List(pl.Binary)), overlapping=True),
            text=key.str.extract_many(texts, overlapping=True),
        )
        .explode("at", "text")
        .filter(at <= pl.col("shared_start"), size("key") - after <= pl.col("shared_end"))
        .select("key_id", "at", "text", rest=(cut(key, 0, at) + cut(key, after)).hash())
        .join(sides.lazy(), on="text")
        .drop("text")
        .collect()
    )
