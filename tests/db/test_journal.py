"""No acknowledged decision is lost or applied to another database, and none is dropped in silence."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import cterm
import cterm.api.finishing
from cterm.api.live import ClashError, LiveDatabase
from cterm.api.opening import changing
from cterm.db import journal


def decide(db, term, concept_id):
    with LiveDatabase(db) as live:
        seen = live.normalizer().db.value(
            "SELECT arg_max(event_id, sequence) FROM review_history WHERE key = $key", key=term
        )
        live.decide([{"term": term, "decision": "another", "concept_id": concept_id, "seen": seen}], "A")


def concepts(db, *terms):
    with cterm.Normalizer(db) as normalizer:
        return normalizer.normalize_batch(terms)["concept_id"].to_list()


def test_a_line_that_a_kill_cut_short_costs_no_other(own_db, caplog):
    decide(own_db, "asthma", "C01")
    with journal.journal_of(own_db).open("ab") as file:
        file.write(b'{"checksum": 1, "events": [{"term": "fev')
    assert concepts(own_db, "Asthma") == ["C01"] and "line 2 is cut short" in caplog.text
    decide(own_db, "glimmer", "C02")
    assert concepts(own_db, "Asthma", "glimmer", "fever") == ["C01", "C02", "C10"]


@pytest.mark.parametrize(("old", "new"), [(b"C02", b"C03"), (b'"glimmer"', b"\0\0\0"), (b"C09", b"C08")])
def test_a_damaged_line_is_named_and_kept(cli, own_db, old, new):
    for term, concept_id in [("quux", "C01"), ("glimmer", "C02"), ("zorblax", "C09")]:
        decide(own_db, term, concept_id)
    path = journal.journal_of(own_db)
    path.write_bytes(damaged := path.read_bytes().replace(old, new))
    for command in ["query", "quux"], ["train"]:
        run = cli(*command, "--db", own_db)
        assert run.code == 1 and f"{path}, line {2 + (old == b'C09')} is damaged" in run.err
    assert path.read_bytes() == damaged


def test_a_first_journal_with_a_cut_line_opens_and_says_so(cli, own_db):
    event = '{"event_id": "a-0", "term": "quux", "decision": "none", "concept_ids": []}'
    journal.journal_of(own_db).write_text(f'\n[{{"event_id": "b\n[{event}]')
    assert "line 2 is cut short" in cli("review", "list", "--db", own_db).err
    decide(own_db, "glimmer", "C02")
    assert cterm.list_reviews(db=own_db)["term"].to_list() == ["glimmer", "quux"]


def test_a_full_disk_saves_nothing_and_costs_nothing(own_db, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    decide(own_db, "quux", "C01")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        decide(own_db, "glimmer", "C02")
    decide(own_db, "zorblax", "C03")
    assert concepts(own_db, "quux", "glimmer", "zorblax") == ["C01", None, "C03"]


def test_two_servers_lose_no_decision_while_one_stops(own_db):
    def serve(name):
        with LiveDatabase(own_db) as live:
            for at in range(8):
                live.decide([{"term": f"{name} {at}", "decision": "none"}], name)
                if at == 3:
                    live.fold()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(serve, ["first", "second"]))
    assert cterm.list_reviews(db=own_db).height == cterm.list_reviews(db=own_db, history=True).height == 16


def test_a_decision_during_a_write_is_kept_and_none_counts_twice(own_db):
    decide(own_db, "glimmer", "C02")
    before = journal.journal_of(own_db).read_bytes()
    with changing(own_db):
        decide(own_db, "glimmer", "C03")
    assert journal.read(own_db).height == 1
    # As if the writer had been killed before it shortened the journal.
    journal.journal_of(own_db).write_bytes(before + journal.journal_of(own_db).read_bytes())
    history = cterm.list_reviews(db=own_db, history=True)
    assert history.select("concept_id", "replaced").rows() == [("C02", None), ("C03", "C02")]
    assert concepts(own_db, "glimmer") == ["C03"]


def test_a_pages_decision_during_an_import_clashes(own_db, tmp_path, monkeypatch):
    def decide_unseen(_):
        with pytest.raises(ClashError, match="Ann decided on C04"):
            live.decide([{"term": "glimmer", "decision": "none", "seen": None}], "Bo")

    (tmp_path / "d.csv").write_text("term,decision,concept_id\nglimmer,another,C04\n")
    monkeypatch.setattr(cterm.api.finishing, "derive", decide_unseen)
    with LiveDatabase(own_db) as live:
        cterm.import_review(tmp_path / "d.csv", db=own_db, reviewer="Ann")
    assert concepts(own_db, "glimmer") == ["C04"]


def test_a_new_database_of_the_same_name_does_not_adopt_the_journal(cli, own_db, mini_release, tree_db):
    decide(own_db, "glimmer", "C02")
    kept = journal.journal_of(own_db).read_bytes()
    shutil.copy(tree_db, own_db)
    run = cli("query", "glimmer", "--db", own_db)
    assert "C02" not in run.out and "of another database" in run.err
    own_db.unlink()
    assert "is not applied to the new one" in cli("build-db", mini_release, "--db", own_db, "--no-borrow").err
    assert concepts(own_db, "glimmer") == [None]
    assert [each.read_bytes() for each in own_db.parent.glob("*.journal*") if each.suffix != ".lock"] == [
        kept
    ]


def test_a_copy_without_its_journal_says_so(cli, own_db, tmp_path):
    def warns(db):
        return "lacks the latest decisions" in cli("query", "glimmer", "--db", db).err

    decide(own_db, "glimmer", "C02")
    alone, both = (shutil.copy(own_db, tmp_path / name) for name in ("alone.duckdb", "both.duckdb"))
    shutil.copy(journal.journal_of(own_db), journal.journal_of(both))
    assert (warns(alone), warns(both), warns(own_db), concepts(both, "glimmer")) == (
        True,
        False,
        False,
        ["C02"],
    )
    cli("migrate", "--db", alone)
    LiveDatabase(own_db).fold()
    assert not warns(alone) and not warns(shutil.copy(own_db, tmp_path / "later.duckdb"))
