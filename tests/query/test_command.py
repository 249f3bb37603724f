import json
import subprocess
import sys

import polars as pl
import pytest

import cterm
from cterm.files.tables import read_table
from cterm.records import ASSERTION, RESULT


@pytest.fixture
def query(cli, mini_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args, **more: cli("query", "--db", mini_db, *args, **more)


def rows(run):
    assert run.code == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


def test_one_row_for_each_term_in_order(query):
    found = rows(query("asthma", "qwertyuiop", "", "asthma", "--format", "jsonl"))
    assert [(row["term"], row["concept_id"], row["status"]) for row in found] == [
        ("asthma", "C04", "matched"),
        ("qwertyuiop", None, "unmatched"),
        ("", None, "empty"),
        ("asthma", "C04", "matched"),
    ]
    assert set(found[0]) == {*RESULT, *ASSERTION, "attributes", "status", "vocabulary_release", "build_id"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lines_from_standard_input_and_from_a_file(query, tmp_path, encoding):
    data = 'Sjögren’s syndrome\r\n\r\nInfarction, Myocardial\r\n"NA'.encode(encoding)
    (tmp_path / "t.txt").write_bytes(data)
    for run in query("--format", "jsonl", stdin=data), query("--format", "jsonl", "--input", "t.txt"):
        assert [(row["term"], row["concept_id"]) for row in rows(run)] == [
            ("Sjögren’s syndrome", "C21"),
            ("Infarction, Myocardial", "C01"),
            ('"NA', None),
        ]
        assert "3 rows" in run.err and "exact 2" in run.err and "doubtful" in run.err


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "parquet"])
def test_input_columns_keep_their_names_and_values_in_tables(query, tmp_path, format):
    (tmp_path / "t.csv").write_text("id;Name;cterm_name;term;DX\n007;NA;x;fall;asthma\n008;Bo;;spring;\n")
    assert query("--input", "t.csv", "--column", "dx", "--output", f"o.{format}").code == 0
    table = read_table(tmp_path / f"o.{format}")
    assert table[:, :5].equals(read_table(tmp_path / "t.csv"))
    assert table.select("cterm_term", "concept_id", "cterm_cterm_name").rows() == [
        ("asthma", "C04", "Asthma"),
        (None, None, None),
    ]
    assert table["build_id"].is_not_null().all()


def test_result_keys_keep_their_names_in_jsonl(query, tmp_path):
    (tmp_path / "t.csv").write_text("name,input_name,term,dx\nBo,x,fall,asthma\n")
    (row,) = rows(query("--input", "t.csv", "--column", "dx", "--format", "jsonl"))
    expected = {
        "input_input_name": "Bo",
        "input_name": "x",
        "input_term": "fall",
        "term": "asthma",
        "name": "Asthma",
    }
    assert expected.items() <= row.items()


def test_json_values_come_back_as_they_were(query, tmp_path):
    given = [
        {"term": "asthma", "n": 7, "x": {"a": [1, "b"]}, "name": 1.5},
        {"term": "fever", "n": "007", "x": True, "name": None},
    ]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, given)))
    found = rows(query("--input", "t.jsonl", "--format", "jsonl"))
    assert [
        {"term": row["term"], "n": row["n"], "x": row["x"], "name": row["input_name"]} for row in found
    ] == given
    assert [row["name"] for row in found] == ["Asthma", "Fever"]


@pytest.mark.parametrize("format", ["table", "csv", "jsonl", "xlsx", "parquet", "sssom"])
def test_a_table_without_rows(query, tmp_path, format):
    (tmp_path / "t.csv").write_text("id,term\n")
    assert query("--input", "t.csv", "--format", format, "--output", "o", "--to", "TEST").code == 0
    assert (tmp_path / "o").exists()


def test_each_row_has_its_own_types(query, tmp_path):
    (tmp_path / "t.csv").write_text("term,kind\nRA,T047\nRA,T023|T121\nasthma,\n")
    found = rows(query("--input", "t.csv", "--type-column", "kind", "--format", "jsonl"))
    assert [row["concept_id"] for row in found] == ["C07", "C08", "C04"]


def test_each_row_has_its_own_context(query, tmp_path):
    notes = ["Pleural effusion (PE) is seen.", "Pneumonia (PNM) is seen."]
    pl.DataFrame({"term": ["PE", "PNM"], "note": notes}).write_csv(tmp_path / "t.csv")
    found = rows(query("--input", "t.csv", "--context-column", "note", "--format", "jsonl"))
    assert [row["concept_id"] for row in found] == ["C26", "C09"]
    assert rows(query("PNM", "--context", notes[1], "--format", "jsonl"))[0]["concept_id"] == "C09"


def test_a_corpus_and_its_submission(query, tmp_path):
    (tmp_path / "c.pubtator").write_text(
        "1|t|Asthma and qwertyuiop\n1|a|Fever.\n1\t0\t6\tAsthma\tD\tC01\n"
        "1\t11\t21\tqwertyuiop\tD\tC01\n1\t22\t27\tFever\tD\tC01\n"
    )
    found = rows(query("--corpus", "c.pubtator", "--format", "jsonl"))
    assert [(row["document_id"], row["start"], row["term"]) for row in found] == [
        ("1", 0, "Asthma"),
        ("1", 11, "qwertyuiop"),
        ("1", 22, "Fever"),
    ]
    assert query("--corpus", "c.pubtator", "--format", "n2c2").out == "C04\nCUI-less\nC10\n"


def test_the_table_shows_doubt_and_cannot_steer_a_terminal(query):
    lines = query(
        "asthma", "cold", "\x1bcqwerty\nuiop", "--min-confidence", "0.8", "--to", "TEST"
    ).out.splitlines()
    assert lines[0].split() == ["term", "concept_id", "name", "TEST", "stage", "confidence", "note"]
    assert lines[1].split()[:5] == ["asthma", "C04", "Asthma", "code-C04", "exact"]
    assert lines[2].split()[1] == "-" and "doubtful: Co" in lines[2]
    assert lines[3].startswith(r"\x1bcqwerty uiop") and lines[3].endswith("no match")


def test_explain_and_top(query):
    explained = query("cold", "--explain", "--min-confidence", "0").out
    assert all(label in explained for label in ["why: ", "name reached: Cold", "runner-up: C"])
    assert "runner-up" in query("cold", "--top", "2", "--min-confidence", "0").out
    (row,) = rows(query("cold", "--explain", "--top", "1", "--format", "jsonl"))
    assert len(row["candidates"]) == 1 and row["evidence"] in row["explanation"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("a --input t.csv", "only one of them"),
        ("a --column dx", "--column is for a table"),
        ("a --encoding cp1252", "--encoding is for a file"),
        ("a --format yaml", "The formats: table, csv"),
        ("a --format xlsx", "needs a file"),
        ("a --format n2c2", "--corpus"),
        ("a --output o.dat", "--format"),
        ("a --format sssom --top 2", "Leave out --top"),
        ("a --format omop --explain", "Leave out --explain"),
        ("a --format omop", "needs OMOP concept ids"),
        ("a --source-vocabulary X", "for --format omop"),
        ("a --top 0", "1 or more"),
        ("a --to ICD10CM", "TEST"),
        ("--input t.csv", 'no column "term". Its columns: id, dx. Pass one with --column.'),
        ("--input t.csv --column dx --type-column x", "Pass one with --type-column."),
        ("--input t.csv --column dx --sheet A", "Leave out --sheet"),
        ("--input t.csv --column dx --context-column id --context x", "Leave out --context"),
        ("--input t.csv --column dx --output t.csv", "is an input"),
        ("--input missing.csv", "Cannot read missing.csv"),
    ],
)
def test_refusals(query, tmp_path, args, message):
    (tmp_path / "t.csv").write_text("id,dx\n1,asthma\n")
    run = query(*args.split())
    assert (run.code, run.out) == (1, "") and message in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_the_database_is_never_the_output(cli, own_db):
    assert "is an input" in cli("query", "a", "--db", own_db, "--output", own_db, "--format", "csv").err


def test_the_job_from_python_keeps_a_private_file_private(mini_db, tmp_path):
    (source := tmp_path / "t.txt").write_text("asthma\nasthma\nqwertyuiop\n")
    source.chmod(0o600)
    summary = cterm.map_file(source, tmp_path / "o.csv", normalizer=cterm.Normalizer(mini_db, to="TEST"))
    assert (summary.rows, summary.statuses, summary.stages) == (
        3,
        {"matched": 2, "unmatched": 1},
        {"exact": 2},
    )
    assert read_table(tmp_path / "o.csv")["codes_TEST"].to_list() == ["code-C04", "code-C04", None]
    assert (tmp_path / "o.csv").stat().st_mode & 0o077 == 0


def test_a_cold_query_imports_nothing_heavy(mini_db):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "cterm",
        "query",
        "heart atacks",
        "--explain",
        "--to",
        "TEST",
        "--db",
        mini_db,
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    heavy = "alembic fastapi fastexcel jinja2 openpyxl pandas pyarrow rich sqlalchemy xlsxwriter"
    assert "duckdb" in imported and not imported & set(heavy.split())


def test_a_file_given_as_a_term_gets_a_hint(cli, mini_db, tmp_path):
    (terms := tmp_path / "terms.txt").write_text("asthma\n")
    assert "--input" in cli("query", terms, "--db", mini_db).err
    assert not cli("query", "x" * 300 + ".txt", "--db", mini_db).err


def test_the_table_says_when_a_term_has_several_concepts(cli, mini_db):
    assert "several concepts" in cli("query", "fever and chest pain", "--db", mini_db).out
