"""What a release wrote still opens, and what a program used of it still works."""

import gzip
import json
import shutil
from pathlib import Path

import duckdb
import pytest
from released import make_files

import cterm
from cterm.api import opening

RELEASE = Path(__file__).parent / "51b0fd6"
TERMS = [
    *("ticker trouble", "wheezy chests", "glimmer", "zorblax", "severe asthma", "ZQA"),
    *("haemolytic anaemias", "pnuemonia", "breast and ovarian cancer", "RA", "no fever"),
]
pytestmark = pytest.mark.xdist_group("released")


def unpacked(folder):
    path = folder / "old.duckdb"
    path.write_bytes(gzip.decompress((RELEASE / "database.duckdb.gz").read_bytes()))
    return path


def answers(db):
    with cterm.Normalizer(db) as normalizer:
        return normalizer.normalize_batch(TERMS).to_dicts()


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    path = unpacked(tmp_path_factory.mktemp("upgraded"))
    answers(path)
    return path


def test_an_old_file_answers_as_a_fresh_one_with_the_old_workbook(upgraded, tmp_path):
    fresh = make_files.trained(tmp_path)
    summary = cterm.import_review(RELEASE / "review.xlsx", db=fresh)
    assert (summary.accepted, summary.another, summary.no_concept) == (1, 1, 1)
    found = answers(upgraded)
    assert [row["concept_id"] for row in found[:6]] == ["C01", "C04", "C10", None, "C04", "C04"]
    assert found == answers(fresh)


def test_an_old_file_keeps_what_it_was_given(upgraded, tmp_path):
    old = unpacked(tmp_path)
    queries = [
        "SELECT concept_id, name, source, code, term_type FROM names",
        "FROM codes",
        "SELECT term, concept_ids, relation FROM reviews",
        "SELECT term FROM mentions",
        "SELECT short_form, long_form FROM site_senses",
    ]
    with duckdb.connect(old, read_only=True) as before, duckdb.connect(upgraded, read_only=True) as after:
        for query in queries:
            rows = before.sql(f"{query} ORDER BY ALL").fetchall()
            assert rows
            assert after.sql(f"{query} ORDER BY ALL").fetchall() == rows


def test_the_upgrade_happens_once_and_info_says_what_a_rebuild_adds(upgraded, cli):
    before = upgraded.stat().st_mtime_ns
    run = cli("info", "--db", upgraded)
    assert "Upgrading" not in run.err
    assert "--replace would add the hierarchy" in run.out
    assert upgraded.stat().st_mtime_ns == before


def test_an_old_file_in_a_read_only_folder_is_upgraded_in_the_cache(tmp_path, cli, monkeypatch):
    old = unpacked(tmp_path)
    before = old.read_bytes()
    monkeypatch.setattr(opening, "_is_writable", lambda _: False)  # permissions do not bind a superuser
    first, second = (cli("query", "glimmer", "--db", old) for _ in range(2))
    assert "C10" in first.out
    assert "read-only" in first.err
    assert (second.out, second.err) == (first.out, "")
    assert old.read_bytes() == before


def test_the_released_interface_is_still_there(upgraded, tmp_path):
    today = make_files.interface(shutil.copy(upgraded, tmp_path / "copy.duckdb"))
    for name, released in json.loads((RELEASE / "interface.json").read_text()).items():
        assert set(released) <= set(today[name]), name
        if not name.startswith("cterm"):  # positions count in calls, records and tables
            ordered = [each for each in released if not each.startswith("KEYWORD_ONLY")]
            assert today[name][: len(ordered)] == ordered, name
            new = [each for each in today[name] if each not in released and each.split()[0].isupper()]
            assert all("=" in each for each in new), name
