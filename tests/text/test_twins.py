"""`fold` and `stem` give the same in Python as their macros do in SQL."""

import random
import unicodedata

import duckdb
import polars as pl

from cterm.text.words import fold, stem


def differences(path, function, texts):
    with duckdb.connect(path, read_only=True) as client:
        client.register("texts", pl.DataFrame({"text": texts}))
        rows = client.sql(f"SELECT text, {function.__name__}(text) FROM texts").fetchall()
    assert len(rows) == len(texts)
    return [(text, theirs, function(text)) for text, theirs in rows if theirs != function(text)]


def test_fold(mini_db):
    chance = random.Random(0)
    # Python and DuckDB may know different versions of Unicode, so take characters that are old to both.
    old = unicodedata.ucd_3_2_0
    everything = [each for each in map(chr, range(0x10000)) if old.category(each) not in ("Cs", "Cn", "Co")]
    usual = "aeSZ19 -'`\0\t\n\x1f\x7f\x85\u00a0\u00ad\u200b\u2028\ufeff\u0301\u0308éÖøŁßẞæŒﬁİıβΣςµΩ’´″–−²₃⁺"
    jamo = "\u1100\u1161\u11a8\u200b\u0301가"
    pools = [everything, everything[:1500], usual, usual, jamo]
    texts = [f"x{each}y" for each in everything[:12_000]]
    texts += ["".join(chance.choices(pool, k=chance.randint(0, 8))) for pool in pools for _ in range(1500)]
    assert differences(mini_db, fold, texts) == []


def test_stem(mini_db):
    chance = random.Random(0)
    pieces = "a ae oe our al is es s ss us ies y ices oses ed ing ation nd r n l t sh tch x i ii v two 5 ж 字"
    words = ["".join(chance.choices(pieces.split(), k=chance.randint(1, 5))) for _ in range(10_000)]
    assert differences(mini_db, stem, [*words, "", "xiii", "thirteen", "twelfth", "first"]) == []
