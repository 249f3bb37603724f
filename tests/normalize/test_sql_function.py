"""`Normalizer.register` gives SQL the answers of a batch."""

import duckdb

import cterm
from cterm.normalize import sql_function

TERMS = ["asthma", None, "", "high blood presure", "zzz", "severe asthma", "cold"]


def test_the_function_gives_a_batchs_rows(tree_db, monkeypatch):
    monkeypatch.setattr(sql_function, "_ANSWERS_KEPT", 5)
    with cterm.Normalizer(tree_db, to="ICD10CM") as normalizer, duckdb.connect() as connection:
        normalizer.register(connection)
        asked = "SELECT cterm_normalize(term) FROM (SELECT unnest(?) AS term)"
        rows = [row for (row,) in connection.execute(asked, [TERMS * 700]).fetchall()]
        assert [row.pop("status") for row in rows][:3] == ["matched", "empty", "empty"]
        assert rows == normalizer.normalize_batch(TERMS * 700).to_dicts()
        assert connection.sql("SELECT cterm_normalize(NULL).status").fetchall() == [("empty",)]
        assert connection.sql("SELECT cterm_normalize('HTN').code_ICD10CM").fetchall() == [("I10",)]


def test_registering_again_replaces_the_function(mini_db):
    with duckdb.connect() as connection:
        for types, concept in [("T047", "C19"), ("T070", "C20")]:
            cterm.Normalizer(mini_db, types=types).register(connection)
            assert connection.sql("SELECT cterm_normalize('cold').concept_id").fetchall() == [(concept,)]
