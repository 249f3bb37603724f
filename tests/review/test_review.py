import shutil

import openpyxl
import polars as pl
import pytest
from support import MINI, write_rrf

import cterm
from cterm.files.tables import read_table

TERMS = ["asthma", "=qwerty", "cold", "Cold", "cold", "zzxxyy", "zzxxyy", "RA"]


def decide(path, decisions):
    """Fill in a workbook as a reviewer would: {term: {column: value}}."""
    book = openpyxl.load_workbook(path)
    header, *rows = book["Review"].rows
    for row in rows:
        for name, value in decisions.get(row[0].value, {}).items():
            row[[cell.value for cell in header].index(name)].value = value
    book.save(path)


@pytest.fixture(scope="module")
def exported(mini_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "t.txt").write_text("\n".join(TERMS))
    normalizer = cterm.Normalizer(mini_db, min_confidence=0.9)
    assert cterm.export_review(folder / "t.txt", folder / "review.xlsx", normalizer=normalizer) == 4
    return folder / "review.xlsx"


@pytest.fixture
def workbook(exported, tmp_path):
    return shutil.copy(exported, tmp_path / "review.xlsx")


def test_the_workbook_lists_distinct_doubtful_terms_most_frequent_first(exported):
    table = read_table(exported, sheet="Review")
    assert table.select("term", "rows").rows() == [
        ("cold", "3"),
        ("zzxxyy", "2"),
        ("=qwerty", "1"),
        ("RA", "1"),
    ]
    assert {table["suggested_id"][0], table["candidate_2"][0].split(" | ")[0]} == {"C19", "C20"}
    sheet = openpyxl.load_workbook(exported)["Review"]
    choices = sheet.data_validations.dataValidation[0]
    assert str(choices.sqref) == "I2:I5" and sheet["I1"].value == "decision" and "accept," in choices.formula1
    assert sheet["A4"].data_type == "s"
    assert exported.stat().st_mode & 0o077 == 0


def test_export_shows_context_and_keeps_an_earlier_workbook(cli, mini_db, workbook, tmp_path):
    (tmp_path / "t.csv").write_text(f"dx,note\nzzxxyy,{'far ' * 500}has ZZXXYY today\nzzzzqq,\n")
    command = [
        "review",
        "export",
        "--db",
        mini_db,
        "--input",
        tmp_path / "t.csv",
        "--column",
        "dx",
        "--context-column",
        "note",
        "--output",
        workbook,
    ]
    assert "may hold decisions" in cli(*command).err
    assert cli(*command, "--replace", "--limit", "1").code == 0
    (context,) = read_table(workbook, sheet="Review")["context"]
    assert context.endswith("has ZZXXYY today") and len(context) < 400


def test_decisions_win_and_can_be_changed_listed_and_forgotten(cli, own_db, workbook, tmp_path):
    offered = read_table(workbook, sheet="Review")
    decide(
        workbook,
        {
            "cold": {"decision": " Accept"},
            "RA": {"decision": "candidate 2"},
            "zzxxyy": {"concept_id": "TEST:code-C04 | c10"},
        },
    )
    assert cterm.import_review(workbook, db=own_db) == cterm.ReviewSummary(
        accepted=1, another=2, no_concept=0, changed=0, undecided=1
    )
    results = cterm.Normalizer(own_db).normalize_batch(["COLD", "RA", "zzxxyy"])
    assert results["concept_ids"].to_list() == [
        [offered["suggested_id"][0]],
        [offered["candidate_2"][3][:3]],
        ["C04", "C10"],
    ]
    assert set(results.select("stage", "confidence").rows()) == {("reviewed", 1.0)}

    decide(workbook, {"cold": {"decision": "none"}})
    assert "changed: 1" in cli("review", "import", workbook, "--db", own_db).err
    match = cterm.Normalizer(own_db).normalize("cold")
    assert (match.concept_id, match.stage) == (None, "reviewed")
    (tmp_path / "t.txt").write_text("\n".join(TERMS))
    assert (
        cterm.export_review(tmp_path / "t.txt", tmp_path / "next.xlsx", normalizer=cterm.Normalizer(own_db))
        == 1
    )

    assert "no decision on" in cli("review", "forget", "asthma", "--db", own_db).err
    assert cli("review", "forget", "COLD", "ra", "--db", own_db).code == 0
    (listed,) = cli("review", "list", "--db", own_db).out.splitlines()[1:]
    assert listed.startswith(
        "zzxxyy\tanother\tC04|C10\tAsthma|Fever\tsame\tapplied\tTEST:code-C04|TEST:code-C10\t"
    )
    history = cterm.list_reviews(db=own_db, history=True).filter(pl.col("term").str.to_lowercase() == "cold")
    assert history.select("decision", "replaced").rows() == [
        ("accept", None),
        ("none", offered["suggested_id"][0]),
        ("forget", "none"),
    ]
    assert cli("review", "forget", "cold", "--purge", "--db", own_db).code == 0
    assert "cold" not in cli("review", "list", "--history", "--db", own_db).out.lower()


def test_every_bad_cell_is_reported_and_nothing_is_imported(cli, own_db, workbook):
    book = openpyxl.load_workbook(workbook)
    cases = [
        ("fine", "none", None, None, None),
        ("a", "maybe", None, None, '"maybe" is not a decision'),
        ("b", "another", None, None, "concept_id is empty"),
        ("c", "another", "C99", None, 'the vocabulary has no concept or code "C99"'),
        ("d", "accept", None, None, "the decision is accept, but the row has no such concept"),
        ("e", "none", "C04", None, 'the decision is none, but concept_id holds "C04"'),
        ("f", "another", "C04", "wider", '"wider" is not a relation'),
        (None, "none", None, None, "the term is empty"),
        ("FINE", "another", "C04", None, "row 6 decides the same term differently"),
    ]
    for term, *cells, _ in cases:
        book["Review"].append([term, *[None] * 7, *cells])
    book.save(workbook)
    before = own_db.read_bytes()
    run = cli("review", "import", workbook, "--db", own_db)
    assert run.code == 1 and 'sheet "Review"' in run.err and run.err.count("\n  row ") == len(cases) - 1
    for row, (*_, message) in enumerate(cases[1:], 7):
        assert f"row {row}: {message}" in run.err
    assert own_db.read_bytes() == before


def test_an_untouched_or_newer_workbook_is_refused(own_db, workbook):
    with pytest.raises(cterm.CtermError, match="There is no decision"):
        cterm.import_review(workbook, db=own_db)
    book = openpyxl.load_workbook(workbook)
    assert [cell.value for cell in book["About"][1]] == ["cterm review format", "3"]
    book["About"]["B1"] = "4"
    book.save(workbook)
    with pytest.raises(cterm.CtermError, match="newer version"):
        cterm.import_review(workbook, db=own_db)


def test_decisions_survive_a_rebuild_and_follow_retired_ids(cli, own_db, tmp_path):
    (tmp_path / "r.csv").write_text(
        "Term;Decision;Concept_ID\nwheezy;another;C04\nhot;another;C10\nn/a;none;\n"
    )
    cterm.import_review(tmp_path / "r.csv", db=own_db)
    release = write_rrf(tmp_path / "next", [("C40", "T047", ["Asthma"]), MINI[0]])
    (release / "MRCUI.RRF").write_text("C04|2024AA|SY|||C40|Y|\nC10|2024AA|DEL|||||\n")
    run = cli("build-db", release, "--db", own_db, "--replace", "--no-borrow")
    assert run.code == 0 and '"hot": C10' in run.err
    assert cterm.list_reviews(db=own_db).select("term", "concept_id", "status").rows() == [
        ("hot", "C10", "gone"),
        ("n/a", None, "applied"),
        ("wheezy", "C40", "applied"),
    ]
    assert cterm.Normalizer(own_db).normalize_batch(["wheezy", "hot"])["concept_id"].to_list() == [
        "C40",
        None,
    ]


def test_an_accepted_doubtful_suggestion_stays_broader(own_db, tmp_path):
    term = "right lower lobe pneumonia"
    (tmp_path / "t.txt").write_text(term)
    cterm.export_review(
        tmp_path / "t.txt", tmp_path / "r.xlsx", normalizer=cterm.Normalizer(own_db, min_confidence=1)
    )
    assert read_table(tmp_path / "r.xlsx", sheet="Review")["status"].to_list() == ["doubtful"]
    decide(tmp_path / "r.xlsx", {term: {"decision": "accept"}})
    cterm.import_review(tmp_path / "r.xlsx", db=own_db)
    assert cterm.list_reviews(db=own_db).select("concept_id", "relation").rows() == [("C09", "broader")]
