import json
import re
import shutil

import duckdb

import cterm
from cterm.db.schema import metadata
from cterm.derive.running import SHIPPED
from cterm.derive.steps import STEPS


def fingerprints(db):
    with duckdb.connect(db, read_only=True) as client:
        return dict(client.sql("SELECT step, fingerprint FROM steps").fetchall())


def test_every_table_is_given_or_made_by_one_step():
    made = [table for step in STEPS for table in step.writes.split()]
    given = {table.name for table in metadata.sorted_tables if table.info["given"]}
    assert sorted(made) == sorted(metadata.tables.keys() - given - {"steps"})


def test_a_step_reads_only_what_is_given_or_made_before_it():
    known = {"options", *(table.name for table in metadata.sorted_tables if table.info["given"])}
    for step in STEPS:
        assert set(step.reads.split()) <= known, step.name
        known.add(step.name)


def test_a_decision_runs_only_the_steps_that_depend_on_it(own_db, tmp_path):
    before = fingerprints(own_db)
    (tmp_path / "decided.csv").write_text("term,decision,concept_id\nglimmer,another,C10\n")
    cterm.import_review(tmp_path / "decided.csv", db=own_db)
    assert {step for step, _ in fingerprints(own_db).items() - before.items()} == {"training"}


def test_a_stale_step_is_shown_and_run_again(tree_db, tmp_path, cli):
    def stale():
        return re.findall(r"(?m)^(\w+) +\S+ +true$", cli("info", "--db", db).out)

    db = shutil.copy(tree_db, tmp_path / "edited.duckdb")
    assert stale() == []
    with duckdb.connect(db) as client:
        client.execute("INSERT INTO parents VALUES ('C19', 'C12', 'TEST')")
    assert stale() == ["broadenings", "lineages", "lookups", "ranker", "training", "senses"]
    assert cli("migrate", "--db", db).code == 0
    assert stale() == []


def test_the_starter_ships_what_its_steps_would_make():
    """If this fails, run `just starter`."""
    with cterm.Normalizer() as normalizer:
        own = fingerprints(normalizer.path)
    shipped = json.loads((SHIPPED / "steps.json").read_text())
    assert shipped == {step.name: own[step.name] for step in STEPS if step.is_slow}
