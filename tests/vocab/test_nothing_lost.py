"""A build that fails, is killed or meets another leaves a whole database."""

import os
import subprocess
import sys

import duckdb
import pytest
from support import write_rrf

import cterm
from cterm.derive.vocabulary import build_options

# The command line, with learning replaced by the statement in its first argument.
PROGRAM = """
import os, resource, signal, sys, time
import cterm.api.build, cterm.api.finishing, cterm.cli
instead = sys.argv.pop(1)
cterm.api.finishing.derive = lambda db: exec(instead)
cterm.api.build.contents = lambda db: ({}, {})
cterm.cli.main()
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")


def start(instead_of_learning, *args, program=PROGRAM, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", program, instead_of_learning, *map(str, args)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | environment,
    )


@pytest.fixture
def other(tmp_path):
    return write_rrf(tmp_path / "other", [("X1", "T047", ["Asthma", "Ácido"])])


def concept_ids(path):
    with duckdb.connect(str(path), read_only=True) as connection:
        return [row[0] for row in connection.execute("SELECT concept_id FROM concepts").fetchall()]


def test_only_replace_replaces(cli, own_db, other):
    before = own_db.read_bytes()
    refused = cli("build-db", other, "--db", own_db)
    assert refused.code == 1
    assert "--replace" in refused.err
    assert cli("build-db", other, "--db", own_db, "--replace", "--sab", "NONE").code == 1
    assert own_db.read_bytes() == before

    run = cli("build-db", other, "--db", own_db, "--replace", "--memory-limit", "500MB")
    assert "Reading" in run.err
    assert "1  concepts" in run.out
    assert concept_ids(own_db) == ["X1"]


def test_learning_options_are_passed_on(cli, other, tmp_path, monkeypatch, no_learning):
    seen = {}
    monkeypatch.setattr("cterm.api.finishing.derive", lambda db: seen.update(build_options(db)))
    cli("build-db", other, "--db", tmp_path / "new.duckdb", "--threshold", "0.8", "--no-borrow")
    assert (seen["threshold"], seen["borrow"]) == (0.8, False)


@posix_only
def test_a_kill_leaves_the_old_database(own_db, other, no_learning):
    before = own_db.read_bytes()
    build = start("os.kill(os.getpid(), signal.SIGKILL)", "build-db", other, "--db", own_db, "--replace")
    build.communicate()
    assert build.returncode == -9
    assert own_db.read_bytes() == before
    cterm.build(other, db=own_db, replace=True)
    assert concept_ids(own_db) == ["X1"]
    assert not list(own_db.parent.glob("*.writing"))


@posix_only
def test_a_full_disk_leaves_the_old_database(own_db, other):
    before = own_db.read_bytes()
    fill = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"  # every later write fails
    build = start(fill, "build-db", other, "--db", own_db, "--replace")
    _, messages = build.communicate()
    assert build.returncode == 1
    assert "nothing was changed" in messages
    assert "Traceback" not in messages
    assert own_db.read_bytes() == before
    assert not list(own_db.parent.glob("*.writing"))


def test_a_foreign_file_is_never_replaced(cli, other, tmp_path):
    text, database = tmp_path / "thesis.txt", tmp_path / "theirs.duckdb"
    text.write_text("years of work")
    with duckdb.connect(str(database)) as connection:
        connection.execute("CREATE TABLE results AS SELECT 1")
    for path in (text, database):
        before = path.read_bytes()
        for command in (["build-db", other, "--replace"], ["info"], ["migrate"]):
            run = cli(*command, "--db", path)
            assert run.code == 1
            assert "not a cterm database" in run.err
        assert path.read_bytes() == before
    assert "is a folder" in cli("build-db", other, "--db", tmp_path).err


def test_a_newer_database_is_left_alone(cli, own_db, other):
    assert "already up to date" in cli("migrate", "--db", own_db).out
    with duckdb.connect(str(own_db)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    for command in (["build-db", other, "--replace"], ["info"], ["migrate"]):
        assert "newer version" in cli(*command, "--db", own_db).err


def test_a_rebuild_under_an_open_normalizer(own_db, other):
    with cterm.Normalizer(own_db) as old:
        cterm.build(other, db=own_db, replace=True, borrow=False)
        with cterm.Normalizer(own_db) as new:
            assert new.normalize("asthma").concept_id == "X1"
        assert old.normalize("asthma").concept_id == "C04"


@posix_only
def test_the_second_writer_waits_and_does_not_overwrite(other, mini_release, tmp_path):
    path = tmp_path / "new.duckdb"
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    first = start("print(flush=True); input()", "build-db", other, "--db", path, **ascii_locale)
    first.stdout.readline()
    second = start("pass", "build-db", mini_release, "--db", path)
    assert "Waiting" in second.stderr.readline()
    first.communicate("\n")
    assert "--replace" in second.communicate()[1]
    assert (first.returncode, second.returncode) == (0, 1)
    with duckdb.connect(str(path), read_only=True) as connection:
        assert connection.execute("SELECT name FROM names").fetchall() == [("Ácido",), ("Asthma",)]


def test_two_first_queries_build_the_starter_once(mini_release, tmp_path):
    program = (
        "import pathlib, sys, cterm.api.build, cterm.cli\n"
        "small = pathlib.Path(sys.argv.pop(1))\n"
        "cterm.api.build.resource = lambda *parts: small\n"
        "cterm.cli.main()"
    )
    home = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    queries = [start(str(mini_release), "query", "asthma", program=program, **home) for _ in range(2)]
    outputs = [query.communicate() for query in queries]
    assert all("C04" in results for results, _ in outputs)
    assert sum("Building the starter" in messages for _, messages in outputs) == 1
