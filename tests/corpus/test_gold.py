import polars as pl

from cterm.corpus.gold import resolve_ids
from cterm.db.writing import updating


def test_an_id_is_a_concept_else_retired_else_a_code_else_itself(own_db):
    expected = {
        "C01": ("C01", True),  # also a retired id and a code
        "OLD": ("C02", True),  # also a code
        "code-C03": ("C03", True),
        "TEST:code-C04": ("C04", True),
        "MESH:C05": ("C05", True),
        "DELETED": ("DELETED", False),
        "it's new": ("it's new", False),
    }
    with updating(own_db) as db:
        db.query(
            "INSERT INTO retired_ids (retired_id, concept_id) "
            "VALUES ('C01', 'C09'), ('OLD', 'C02'), ('DELETED', NULL)"
        )
        db.query(
            "INSERT INTO codes (concept_id, source, code) VALUES ('C10', 'X', 'C01'), ('C10', 'X', 'OLD')"
        )
        # code-C03 is the code of C03's main name, and only a cross-reference of C01.
        db.query("INSERT INTO codes (concept_id, source, code) VALUES ('C01', 'X', 'code-C03')")
        found = resolve_ids(db, pl.Series([*expected, "C01", None]))
        assert resolve_ids(db, pl.Series([], dtype=pl.String)).is_empty()
    assert found.rows() == sorted((gold, *rest) for gold, rest in expected.items())
