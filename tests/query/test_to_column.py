"""Each row has its own target source, and gets what a run with that --to gives."""

import csv
import io
import json

import polars as pl
import pytest
from fastapi.testclient import TestClient

import cterm
from cterm.api.live import LiveDatabase
from cterm.files import terms as terms_module
from cterm.files.tables import read_table
from cterm.normalize import pool
from cterm.server.app import make_app

# A term, its detail, its cell, and the source that the cell means.
ROWS = [
    ("calcium", None, "rxnorm", "RxNorm"),
    ("calcium", None, " loinc ", "LOINC"),
    ("asthma", None, None, None),
    ("calcium", None, "RXNORM", "RxNorm"),
    ("glucose", "Urine", "LOINC", "LOINC"),
    ("zorblax", None, "RxNorm", "RxNorm"),
    ("zorblax", None, "LOINC", "LOINC"),
    ("glucose", "Serum", "Loinc", "LOINC"),
    ("calcium", None, "LOINC", "LOINC"),
    ("asthma", None, " ", None),
]
TABLE = pl.DataFrame([row[:3] for row in ROWS], ["term", "detail", "kind"], orient="row")


@pytest.fixture(scope="module")
def db(mixed_db):
    return mixed_db


@pytest.fixture
def query(cli, db, tmp_path):
    def run(*options, table=TABLE, name="in.csv"):
        writers = {"csv": table.write_csv, "parquet": table.write_parquet, "jsonl": table.write_ndjson}
        writers[name.split(".")[1]](tmp_path / name)
        return cli("query", "--db", db, "--input", tmp_path / name, "--detail-column", "detail", *options)

    return run


def json_rows(run):
    assert run.code == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


@pytest.mark.parametrize(
    ("name", "default", "jobs", "batch"),
    [("in.csv", None, 1, 50), ("in.jsonl", "SNOMED", 1, 3), ("in.parquet", "LOINC", 2, 5)],
)
def test_each_row_gets_what_its_own_target_gives(query, monkeypatch, name, default, jobs, batch):
    monkeypatch.setattr(terms_module, "BATCH_ROWS", batch)
    monkeypatch.setattr(pool, "FEWEST_SHARED", 2)
    options = ["--format", "jsonl", "--jobs", jobs]
    alone = {
        to: json_rows(query(*options, *(["--to", to] if to else []), name=name))
        for to in {"RxNorm", "LOINC", default}
    }
    rows = json_rows(
        query(*options, "--to-column", "kind", *(["--to", default] if default else []), name=name)
    )
    unasked = {
        column: value
        for to in filter(None, alone)
        for column, value in [(f"codes_{to}", []), (f"code_{to}", None), (f"code_name_{to}", None)]
    }
    assert rows == [unasked | alone[row[3] or default][place] for place, row in enumerate(ROWS)]
    assert [(row["code_RxNorm"], row["code_LOINC"]) for row in rows[:2]] == [("1895", None), (None, "100-8")]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet"])
def test_every_table_has_each_targets_codes(db, tmp_path, extension):
    TABLE.write_csv(tmp_path / "in.csv")
    output = tmp_path / f"out.{extension}"
    with cterm.Normalizer(db) as normalizer:
        cterm.map_file(tmp_path / "in.csv", output, normalizer=normalizer, to_column="kind")
    rows = read_table(output).select("code_RxNorm", "code_LOINC").rows()
    assert rows[:3] == [("1895", None), (None, "100-8"), (None, None)]


def test_the_terminal_table_has_a_column_for_each_target(query):
    header = query("--to-column", "kind").out.splitlines()[0].split()
    assert header[3:5] == ["LOINC", "RxNorm"]


@pytest.mark.parametrize(("format", "separator"), [("omop", ","), ("sssom", "\t")])
def test_mappings_are_those_of_each_targets_run(query, format, separator):
    def mappings(*options, **given):
        lines = [
            line for line in query("--format", format, *options, **given).out.splitlines() if line[0] != "#"
        ]
        return list(map(tuple, csv.reader(io.StringIO("\n".join(lines)), delimiter=separator)))

    apart = {
        row
        for to in ("RxNorm", "LOINC", None)
        for row in mappings(*(["--to", to] if to else []), table=TABLE.filter([row[3] == to for row in ROWS]))
    }
    together = mappings("--to-column", "kind")
    assert sorted(together) == sorted(apart)
    assert len([row for row in together if "calcium" in row[:2]]) >= 2


@pytest.mark.parametrize(("name", "row"), [("in.csv", 10), ("in.parquet", 9), ("in.jsonl", 9)])
def test_an_unknown_source_is_refused_before_any_output(query, monkeypatch, name, row):
    monkeypatch.setattr(terms_module, "BATCH_ROWS", 2)
    table = TABLE.with_columns(TABLE["kind"].clone().scatter([8, 9], "LONIC"))
    run = query("--to-column", "kind", "--format", "csv", table=table, name=name)
    assert (run.code, run.out) == (1, "")
    assert f'{name}, row {row}, column "kind": The database has no codes from "LONIC"' in run.err
    assert "LOINC, " in run.err


def test_the_option_needs_a_table(cli, db):
    assert "--to-column is for a table" in cli("query", "calcium", "--to-column", "kind", "--db", db).err


def test_python_and_the_server_take_a_target_for_each_term(db):
    terms, targets = ["calcium", "calcium", "asthma"], ["loinc", "rxnorm", None]
    with cterm.Normalizer(db, to="SNOMED") as normalizer:
        rows = normalizer.normalize_batch(terms, targets=targets)
        assert normalizer.normalize_batch([], targets=[]).schema == normalizer.normalize_batch([]).schema
        with pytest.raises(cterm.CtermError, match=r'targets\[1\]: .*"nope"'):
            normalizer.normalize_batch(terms, targets=["loinc", "nope", "nope"])
    codes = ["code_LOINC", "code_RxNorm", "code_SNOMED"]
    assert rows.select(codes).rows() == [("100-8", None, None), (None, "1895", None), (None, None, "9001")]
    with TestClient(make_app(LiveDatabase(db)), base_url="http://localhost") as server:
        reply = server.post("/api/normalize", json={"terms": terms[:1], "targets": targets[:1]}).json()
    assert reply["results"][0]["code_LOINC"] == "100-8"
