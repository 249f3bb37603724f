"""Builds without the learning step, which the readers' tests have no use for."""

import itertools
from dataclasses import dataclass

import duckdb
import pytest

import cterm
from cterm.api.build import BuildSummary


@dataclass
class Built:
    summary: BuildSummary

    def rows(self, sql):
        with duckdb.connect(str(self.summary.path), read_only=True) as connection:
            return connection.execute(sql).fetchall()

    def column(self, sql):
        return [row[0] for row in self.rows(sql)]

    def names(self, concept):
        return set(self.column(f"SELECT name FROM names WHERE concept_id = '{concept}'"))

    @property
    def concepts(self):
        return dict(self.rows("SELECT concept_id, name FROM concepts"))

    @property
    def retired(self):
        return dict(self.rows("FROM retired_ids"))


@pytest.fixture
def no_learning(monkeypatch):
    monkeypatch.setattr("cterm.api.finishing.derive", lambda db: db.run("derive/count_synonyms"))
    monkeypatch.setattr("cterm.api.build.contents", lambda db: ({}, {}))


@pytest.fixture
def load(tmp_path, no_learning, ready_schema):
    numbers = itertools.count()

    def run(*sources, **options):
        return Built(cterm.build(sources, db=tmp_path / "built" / f"{next(numbers)}.duckdb", **options))

    return run


@pytest.fixture
def refusal(tmp_path, load):
    """The message of a build that must fail and leave no database."""

    def run(*sources, **options):
        before = set(tmp_path.rglob("*.duckdb"))
        with pytest.raises(cterm.CtermError) as raised:
            load(*sources, **options)
        assert set(tmp_path.rglob("*.duckdb")) == before
        return str(raised.value)

    return run


@pytest.fixture
def write(tmp_path):
    """Write lines of text, or bytes, to a file under the test's folder."""

    def run(name, *lines, end="\n"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_bytes = lines and isinstance(lines[0], bytes)
        path.write_bytes(lines[0] if is_bytes else "".join(line + end for line in lines).encode())
        return path

    return run
