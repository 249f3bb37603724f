"""The command, its tables and its processes, on a vocabulary with no index of ICD-10-CM."""

import json

import polars as pl
import pytest

import cterm

NOTE = (
    "PMH: asthma, pneumonia\nMeds: aspirin 81 mg\nAllergies: penicillin (fever)\n"
    "Assessment: Anemia\nHemolytic anemia"
)
LISTS = [
    ("problem", "addressed", "C02"),
    ("problem", "current", "C04"),
    ("problem", "past", "C09"),
    ("medication", "current", "C16"),
    ("allergy", "current", "C17"),
]


@pytest.mark.parametrize("name", ["mini_db", "tree_db"])
def test_the_lists_need_no_codes_or_hierarchy(request, name):
    rows = cterm.abstract(["", None, NOTE], db=request.getfixturevalue(name))
    assert rows.select("list", "state", "concept_id").rows() == LISTS
    assert set(rows["note"]) == {2}
    assert all(NOTE[start:end] == text for start, end, text in rows.select("start", "end", "text").rows())


def test_a_row_has_the_columns_of_a_mention(tree_db):
    mentions = cterm.annotate("", db=tree_db, to="ICD10CM")
    assert cterm.abstract([], db=tree_db).drop("list", "state").schema == mentions.schema


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_a_table_keeps_its_other_columns(cli, tree_db, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("cterm.files.streaming._PART", 150)
    monkeypatch.setattr("cterm.files.streaming._PARQUET_ROWS", 2)
    monkeypatch.setattr("cterm.api.expand._BATCH_LENGTH", 200)
    notes = [NOTE, "", 'Said "well",\nthen: NKDA', NOTE, "Allergic to aspirin"]
    table = pl.DataFrame({"*": list("abcde"), "note": notes, "state": ["007", None, "CA", "NY", "TX"]})
    getattr(table, f"write_{suffix.replace('jsonl', 'ndjson')}")(source := tmp_path / f"notes.{suffix}")
    (tmp_path / "one.txt").write_text("NKDA")
    run = cli("abstract", source, tmp_path / "one.txt", "--db", tree_db, "--output", tmp_path / "out.csv")
    rows = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert run.code == 0
    assert rows.columns[:6] == ["file", "row", "*", "input_state", "list", "state"]
    assert list(dict.fromkeys(row[1:4] for row in rows.rows())) == [
        ("1", "a", "007"),
        ("3", "c", "CA"),
        ("4", "d", "NY"),
        ("5", "e", "TX"),
        (None, None, None),
    ]


def test_several_processes_give_the_rows_of_one(tree_db, monkeypatch):
    monkeypatch.setattr("cterm.api.annotate._FEWEST_SHARED", 0)
    monkeypatch.setattr("cterm.api.expand._BATCH_LENGTH", 1_000)
    notes = [NOTE[: 10 * number] for number in range(40)]
    for function in cterm.abstract, cterm.annotate:
        assert function(notes, db=tree_db, jobs=2).to_dicts() == function(notes, db=tree_db).to_dicts()


def test_a_call_sees_what_was_written_since_the_last(own_db, tmp_path):
    assert cterm.annotate("the glimmers", db=own_db).is_empty()
    (tmp_path / "decided.csv").write_text("term,decision,concept_id\nthe glimmers,another,C09\n")
    cterm.import_review(tmp_path / "decided.csv", db=own_db)
    assert cterm.annotate("the glimmers", db=own_db)["concept_id"].to_list() == ["C09"]


def test_the_page_and_the_terminal_show_the_lists(cli, tree_db, tmp_path):
    note = f"{NOTE}\nAllergic to aspirin (<script>alert)"
    assert cli("abstract", "--text", note, "--db", tree_db, "--output", tmp_path / "n.html").code == 0
    page = (tmp_path / "n.html").read_text()
    assert all(f"<caption>{title}</caption>" in page for title in ("Problems", "Medications", "Allergies"))
    assert "<script>" not in page
    assert cli("abstract", "--text", NOTE, "--db", tree_db).out.splitlines()[2].split()[:2] == [
        "problem",
        "addressed",
    ]
    assert (
        json.loads(cli("abstract", "--text", "NKDA", "--db", tree_db, "--format", "jsonl").out)["state"]
        == "none"
    )
