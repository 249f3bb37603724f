"""The door to the file, and the filter that spares look-ups."""

import random

import duckdb
import numpy as np
import polars as pl
import pytest

from cterm.db import lookup
from cterm.db.key_filter import KeyFilter, digests
from cterm.db.lookup import Lookup
from cterm.db.session import CATALOG, Database

ODD = ["", "'", "''", "it's", '"', "\\", "$key", "?", "a;b", "-- a", "');--", "é字", "a\nb", " a"]
KEYS = {
    "text": [*ODD, *(f"key {number}" for number in range(6000))],
    "numbers": [0, -1, 2**62 - 1, *range(1, 6000)],
}
ABSENT = {"text": ["\0", "key 1\0", "'\0'", "no'ne"], "numbers": [-2, 2**62]}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize(("size", "is_scanned"), [(1, True), (150, True), (5000, True), (5000, False)])
def test_any_number_of_keys_gives_each_its_rows(kind, size, is_scanned, monkeypatch):
    if not is_scanned:
        monkeypatch.setattr(lookup, "_SCANNED_FOR_ONE", 0)
    chance = random.Random(size)
    stored = {key: sorted(chance.sample(range(9), chance.randint(1, 3))) for key in KEYS[kind]}
    asked = [*ABSENT[kind], *KEYS[kind]][: max(size, 30)]
    with duckdb.connect() as connection:
        db = Database(connection.execute(f"ATTACH ':memory:' AS {CATALOG}"))
        with db.incoming(pl.DataFrame({"key": list(stored), "value": list(stored.values())})):
            db.query("CREATE TABLE stored AS SELECT key, unnest(value) AS value FROM incoming")
        db.query("CREATE INDEX by_key ON stored (key)")
        door = Lookup(
            db, "stored", "key", "value", lambda _, rows: sorted(row[1] for row in rows), cached=200
        )
        for first in [*range(0, len(asked), size)] * 2:  # the second time, from the cache if they fit
            some = asked[first : first + size]
            assert door(some) == {key: stored.get(key, []) for key in some}


@pytest.mark.parametrize("room", [0, 300_000])
def test_the_filter_never_misses_a_member(room):
    rng = np.random.default_rng(0)
    numbers = np.r_[rng.integers(-(2**63), 2**63, 300_000), -(2**63), 2**63 - 1, -5:5]
    texts = [*KEYS["text"], *ABSENT["text"]]
    built = KeyFilter.empty(room)
    built.add(numbers)
    built.add(digests(texts))
    loaded = KeyFilter(bytes(built.bits))
    assert loaded.holds(numbers).all()
    assert loaded.among(texts) == texts
    assert loaded.among([]) == []
    assert loaded.holds(rng.integers(2**62, size=20_000)).mean() < (0.01 if room else 0.1)
