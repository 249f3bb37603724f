"""cterm patterns, concept, info and sql, and the queries in docs/sql.md."""

import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest
from support import MINI, write_rrf

import cterm

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
STEMS = [first + second for first in ("glyc", "kal", "natr", "lip") for second in ("al", "or", "un")]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """The miniature release, with enough synonyms and opposites to teach a pattern and a contrast."""
    folder = tmp_path_factory.mktemp("browse")
    taught = [
        (f"{side}{stem}", "T033", [f"{side} {stem}emia", f"{side} {stem}aemia"])
        for stem in STEMS
        for side in ("left", "right")
    ]
    write_rrf(folder, [*MINI, *taught, ("C99", "T047", ["Bell\x1b[31m"])])
    with (folder / "MRCONSO.RRF").open("a") as names:
        names.write("C01|ENG|S||PF||Y|A||||ICD10CM|XR|I21.9|x|0|N||\n")
        names.write("C01|ENG|S||PF||Y|A||||CHV|PT|1|heart attack|0|N||\n")
    (folder / "MRCUI.RRF").write_text("C00|v|SY|||C01|Y|\nC98|v|DEL|||||\n")
    return cterm.build(folder, db=folder / "browse.duckdb", borrow=False).path


def records(run):
    assert run.code == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


def test_patterns(cli, db):
    def found(*filters):
        return records(cli("patterns", *filters, "--db", db, "--format", "jsonl"))

    rows = found("AEM", "--unit", "char")
    assert rows
    assert all("aem" in row["before"] + row["after"] and row["semantic_type"] is None for row in rows)
    assert rows[0]["positives"] == 24
    assert rows[0]["positive_examples"]
    assert {row["semantic_type"] for row in found("--type", "diso")} == {"T033"}
    assert len(found("--limit", 1)) == 1
    assert found("--min-score", 0.99) == found("qqq") == []
    assert "24 for, 0 against" in cli("patterns", "--db", db).out
    assert "T033" in cli("patterns", "--type", "T999", "--db", db).err


def test_patterns_shows_a_rule_once_and_names_the_concepts_against_it(cli, tmp_path):
    words = [f"{side} {stem}" for stem in STEMS for side in ("left", "right")]
    taught = [(f"P{place}", "T033", [f"{word}emia", f"{word}aemia"]) for place, word in enumerate(words)]
    apart = [("X1", "T033", ["Glow", "zemia"]), ("X2", "T033", ["Hum", "zaemia"])]
    db = cterm.build(write_rrf(tmp_path, [*taught, *apart]), db=tmp_path / "x.duckdb", borrow=False).path
    distinct, every = (
        records(cli("patterns", "--unit", "char", "--db", db, "--format", "jsonl", *more))
        for more in ([], ["--variants"])
    )
    assert len(distinct) == 1 < len(every)
    shown = cli("patterns", "--db", db).out
    assert re.search(r"two concepts: (Glow \(X1\) and Hum \(X2\)|Hum \(X2\) and Glow \(X1\))", shown)


def test_concept(cli, db):
    shown = cli("concept", "C01", "--db", db).out
    for part in ("Myocardial Infarction", "Heart Attack  (TEST)", "ICD10CM I21.9", "lay term  heart attack"):
        assert part in shown
    assert cli("concept", "C00", "--db", db).out == f"C00 is retired. It was merged into C01.\n{shown}"
    for code in ("i21.9", "ICD10CM:I21.9"):
        [row] = records(cli("concept", code, "--db", db, "--format", "jsonl"))
        assert (row["concept_id"], row["found_by"]) == ("C01", "code")
    for id, message in [("C98", "is retired"), ("C404", "No concept")]:
        run = cli("concept", id, "--db", db)
        assert (run.code, message in run.err) == (1, True)
    assert "\x1b" not in cli("concept", "C99", "--db", db).out


def test_info(cli, db):
    [facts] = records(cli("info", "--db", db, "--format", "jsonl"))
    assert facts["kept"]["concepts"] == len(MINI) + 25
    assert [source["source"] for source in facts["sources"]] == ["CHV", "ICD10CM", "TEST"]
    shown = cli("info", "--db", db).out
    assert facts["meta"]["build_id"] in shown
    assert "senses_digest" not in shown


def test_sql_formats(cli, db):
    query = "SELECT name, name, sum(2) AS n, '=1' AS f FROM concepts WHERE concept_id = 'C04' GROUP BY ALL"
    assert records(cli("sql", query, "--db", db, "--format", "jsonl")) == [
        {"name": "Asthma", "name_": "Asthma", "n": 2, "f": "=1"}
    ]
    assert (
        cli("sql", "-", "--db", db, "--format", "csv", stdin=query).out
        == "name,name_,n,f\nAsthma,Asthma,2,'=1\n"
    )
    assert cli("sql", query, "--db", db).out.splitlines()[2] == "Asthma  Asthma  2  =1"
    assert cli("sql", "SELECT 1 AS a LIMIT 0", "--db", db, "--format", "csv").out == "a\n"
    assert "first 1,000 rows" in cli("sql", "FROM range(1001)", "--db", db).err
    assert cli("sql", "FROM range(60000)", "--db", db, "--format", "csv").out.count("\n") == 60001


def test_sql_only_reads_the_database(cli, db, tmp_path):
    own = shutil.copy(db, tmp_path / "own.duckdb")
    (tmp_path / "other.csv").write_text("a\n1\n")
    for query in [
        "DELETE FROM names",
        f"COPY names TO '{tmp_path}/out.csv'",
        f"SELECT 1; COPY names TO '{own}'",
        f"FROM '{tmp_path}/other.csv'",
        "SELECT nothing FROM names",
        "",
    ]:
        run = cli("sql", query, "--db", own)
        assert (run.code, run.out, run.err[:6]) == (1, "", "Error:")
    assert own.read_bytes() == db.read_bytes()
    assert not (tmp_path / "out.csv").exists()


def test_the_documented_queries_find_something(db, tmp_path):
    own = shutil.copy(db, tmp_path / "attached.duckdb")
    queries = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
    assert len(queries) >= 10
    with duckdb.connect(str(db), read_only=True) as client:
        for query in queries:
            connection = duckdb.connect() if query.startswith("ATTACH") else client
            rows = connection.execute(query.replace("cterm.duckdb", str(own))).fetchall()
            assert rows, query
            assert "normalize_term" not in query or "C01" in rows[0]


def test_the_documented_columns_exist(db):
    tables = re.findall(r"^\| `(\w+)` \| [^|]* \| (`.*) \|$", PAGE, re.MULTILINE)
    assert len(tables) >= 10
    with duckdb.connect(str(db), read_only=True) as client:
        for table, columns in tables:
            assert set(re.findall(r"`(\w+)`", columns)) <= set(client.table(table).columns), table
