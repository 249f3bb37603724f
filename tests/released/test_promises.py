"""What a release wrote still opens, and what a program used of it still works."""

import gzip
import json
import shutil
from collections import Counter
from pathlib import Path

import duckdb
import pytest
from released import make_files
from support import MINI, write_rrf

import cterm
from cterm.api import opening
from cterm.api.locate import STARTER_RELEASE
from cterm.db.schema import given_tables, metadata

FIRST, SECOND = RELEASES = [Path(__file__).parent / name for name in ("51b0fd6", "629edee")]
TERMS = [
    *("ticker trouble", "wheezy chests", "glimmer", "zorblax", "severe asthma", "ZQA"),
    *("haemolytic anaemias", "pnuemonia", "breast and ovarian cancer", "RA", "no fever"),
]


def unpacked(release, folder):
    path = folder / "old.duckdb"
    path.write_bytes(gzip.decompress((release / "database.duckdb.gz").read_bytes()))
    if (release / "database.journal").exists():
        shutil.copy(release / "database.journal", folder / "old.duckdb.journal")
    return path


def answers(db):
    with cterm.Normalizer(db) as normalizer:
        return normalizer.normalize_batch(TERMS).to_dicts()


def objects(db):
    with duckdb.connect(db, read_only=True) as client:
        tables = "SELECT table_name FROM duckdb_tables()"
        macros = "SELECT function_name || '()' FROM duckdb_functions() WHERE NOT internal"
        return {name for (name,) in client.sql(f"{tables} UNION {macros}").fetchall()}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(release, tmp_path_factory):
    path = unpacked(release, tmp_path_factory.mktemp("upgraded"))
    answers(path)
    return path


def test_an_old_file_answers_as_a_fresh_one_with_the_old_workbook(release, upgraded, tmp_path):
    fresh = make_files.trained(tmp_path) if release == FIRST else make_files.fully_trained(tmp_path)
    if release == SECOND:
        make_files.decide_on_the_page(fresh)
    summary = cterm.import_review(release / "review.xlsx", db=fresh)
    assert (summary.accepted, summary.another, summary.no_concept) == (1, 1, 1)
    found = answers(upgraded)
    assert [row["concept_id"] for row in found[:6]] == ["C01", "C04", "C10", None, "C04", "C04"]
    assert [row["stage"] for row in found[2:5]] == ["reviewed"] * 3
    # A decision's evidence says who made it, and when.
    assert [row for row in found if row["stage"] != "reviewed"] == [
        row for row in answers(fresh) if row["stage"] != "reviewed"
    ]
    assert objects(upgraded) == objects(fresh)


def test_an_old_file_keeps_every_row_that_it_was_given(release, upgraded, tmp_path):
    old, filled = unpacked(release, tmp_path), set()
    # What steps work out, in tables that are otherwise given.
    derived = {"names": {"key"}, "concepts": {"synonyms"}}
    with duckdb.connect(old, read_only=True) as before, duckdb.connect(upgraded, read_only=True) as after:
        for table in {each.name for each in given_tables()} & objects(old) - {"meta", "steps"}:
            columns = ", ".join(
                f'"{each}"' for each in set(before.table(table).columns) - derived.get(table, set())
            )
            was, now = (
                Counter(map(repr, db.sql(f"SELECT {columns} FROM {table}").fetchall()))
                for db in (before, after)
            )
            assert was <= now if table in ("reviews", "review_history") else was == now, table
            filled |= {table} if was else set()
        facts = "SELECT * FROM meta WHERE key IN ('release', 'format', 'options', 'build_id') ORDER BY key"
        assert before.sql(facts).fetchall() == after.sql(facts).fetchall()
    assert filled >= {"names", "codes", "corpora", "mentions", "site_senses", "reviews"}
    assert release == FIRST or filled >= {"parents", "retired_ids", "site_triggers", "review_history"}


def test_a_journal_that_was_never_folded_is_kept_and_answered(tmp_path):
    old = unpacked(SECOND, tmp_path)
    with cterm.Normalizer(old, to="ICD10CM") as normalizer:
        found = normalizer.normalize_batch(["puffs", "quux"]).select("concept_id", "code_ICD10CM", "stage")
    assert found.rows() == [("C04", "J45.909", "reviewed"), (None, None, "reviewed")]
    assert not (tmp_path / "old.duckdb.journal").exists()
    lines = (SECOND / "database.journal").read_text().strip().splitlines()
    events = [event for line in lines for event in json.loads(line)]
    with duckdb.connect(old, read_only=True) as client:
        history = client.sql("FROM review_history ORDER BY sequence").pl()
    assert history.tail(3).select(*events[0]).to_dicts() == events
    assert history.filter(term="thrum")["concept_ids"].to_list() == [["C11"], ["C12"]]


def test_decisions_on_an_earlier_starter_follow_its_merged_concepts(tmp_path, cli):
    old = unpacked(SECOND, tmp_path)
    with duckdb.connect(old) as client:
        client.execute("UPDATE meta SET value = ? WHERE key = 'release'", [STARTER_RELEASE])
    assert f"cterm build-db --replace --db {old}" in cli("query", "glimmer", "--db", old).err
    merged = write_rrf(tmp_path / "merged", [each for each in MINI if each[0] not in ("C04", "C10")])
    (merged / "MRCUI.RRF").write_text("C04||SY|||C09|Y|\nC10||SY|||C12|Y|\n")
    cterm.build(merged, db=old, replace=True, borrow=False)
    with cterm.Normalizer(old) as normalizer:
        found = normalizer.normalize_batch(["glimmer", "puffs", "wheezy chest"])
    assert found["concept_id"].to_list() == ["C12", "C09", "C09"]


def test_an_upgrade_drops_only_what_cterm_made_and_no_longer_defines(tmp_path):
    old = unpacked(SECOND, tmp_path)
    with duckdb.connect(old) as client:
        client.execute("CREATE TABLE mine AS SELECT 1; CREATE MACRO my_macro() AS 1")
    assert opening.migrate(old)
    kept = objects(old)
    assert {"mine", "my_macro()"} <= kept
    with duckdb.connect(old) as client:
        client.execute(
            "CREATE TABLE gone AS SELECT 1; CREATE MACRO gone() AS 1; CREATE MACRO went() AS TABLE SELECT 1"
        )
        client.execute(
            "UPDATE meta SET value = value || ' gone went' WHERE key IN ('derived_tables', 'macros')"
        )
    cterm.forget_reviews("quux", db=old)
    assert objects(old) == kept


def test_a_users_table_is_not_lost_to_a_derived_one_of_its_name(tmp_path, cli):
    old = unpacked(FIRST, tmp_path)
    name = min({name for name, each in metadata.tables.items() if not each.info["given"]} - objects(old))
    with duckdb.connect(old) as client:
        client.execute(f"CREATE TABLE {name} AS SELECT 1")
    before = old.read_bytes()
    run = cli("migrate", "--db", old)
    assert (run.code, f"ALTER TABLE {name} RENAME" in run.err, old.read_bytes() == before) == (1, True, True)


def test_the_upgrade_happens_once_and_info_says_what_a_rebuild_adds(release, upgraded, cli):
    before = upgraded.stat().st_mtime_ns
    run = cli("info", "--db", upgraded)
    assert "Upgrading" not in run.err
    assert ("--replace would add the hierarchy" in run.out) == (release == FIRST)
    assert upgraded.stat().st_mtime_ns == before


def test_an_old_file_in_a_read_only_folder_is_upgraded_in_the_cache(release, tmp_path, cli, monkeypatch):
    old = unpacked(release, tmp_path)
    before = old.read_bytes()
    monkeypatch.setattr(opening, "_is_writable", lambda _: False)  # permissions do not bind a superuser
    first, second = (cli("query", "glimmer", "--db", old) for _ in range(2))
    assert "C10" in first.out
    assert "read-only" in first.err
    assert (second.out, second.err) == (first.out, "")
    assert release == FIRST or "C04" in cli("query", "puffs", "--db", old).out
    assert old.read_bytes() == before


def test_the_released_interface_is_still_there(release, upgraded, tmp_path):
    today = make_files.interface(shutil.copy(upgraded, tmp_path / "copy.duckdb"))
    for name, released in json.loads((release / "interface.json").read_text()).items():
        assert set(released) <= set(today[name]), name
        if not name.startswith("cterm"):  # positions count in calls, records and tables
            ordered = [each for each in released if not each.startswith("KEYWORD_ONLY")]
            assert today[name][: len(ordered)] == ordered, name
            new = [each for each in today[name] if each not in released and each.split()[0].isupper()]
            assert all("=" in each for each in new), name
