"""Fixtures for all tests: a home of their own, a miniature release, and a way to run the command line."""

import io
import os
import shutil
import sys
from dataclasses import dataclass

import pytest
from support import ICD_NAMES, LINKS, MINI, MIXED, write_rrf

import cterm
from cterm.cli import main
from cterm.db.migrate import migrate


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test sees the user's databases, and all share one build of the starter."""
    home, run = tmp_path_factory.mktemp("home"), tmp_path_factory.getbasetemp()
    shared = (
        run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    )  # each worker has a folder in the run's
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CTERM_DB", raising=False)
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield home


@pytest.fixture(scope="session")
def mini_release(tmp_path_factory):
    return write_rrf(tmp_path_factory.mktemp("release"), MINI)


@pytest.fixture(scope="session")
def mini_db(tmp_path_factory, mini_release):
    """The miniature release, built once. Do not change it: use `own_db`."""
    path = tmp_path_factory.mktemp("db") / "mini.duckdb"
    cterm.build([mini_release], db=path)
    return path


@pytest.fixture(scope="session")
def tree_db(tmp_path_factory):
    """The same with a hierarchy, and a few codes of ICD-10-CM. Do not change it."""
    folder = write_rrf(tmp_path_factory.mktemp("tree"), MINI, LINKS, ICD_NAMES)
    cterm.build([folder], db=folder / "tree.duckdb")
    return folder / "tree.duckdb"


@pytest.fixture(scope="session")
def mixed_db(tmp_path_factory):
    """Drugs, tests and diagnoses with OMOP's ids. Do not change it."""
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "CONCEPT.csv").write_text(MIXED.replace(",", "\t"))
    return cterm.build([folder], db=folder / "mixed.duckdb").path


@pytest.fixture
def own_db(mini_db, tmp_path):
    return shutil.copy(mini_db, tmp_path / "own.duckdb")


@pytest.fixture(scope="session")
def empty_schema(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "empty.duckdb"
    migrate(path)
    return path


@pytest.fixture
def ready_schema(empty_schema, monkeypatch):
    """A new database begins as a copy, which is quicker than running the revisions."""
    monkeypatch.setattr(
        "cterm.db.writing.migrate",
        lambda path: migrate(path) if path.exists() else shutil.copy(empty_schema, path),
    )


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capfd):
    """Run `cterm ARGS...` in this process."""

    def run(*args, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "argv", ["cterm", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run
