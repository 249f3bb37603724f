"""A decision holds for the rows that it was made for."""

import random
import shutil

import duckdb
import openpyxl
import pytest

import cterm
from cterm.api.live import LiveDatabase
from cterm.normalize.contradiction import _states_otherwise
from cterm.normalize.scope import ANY, NONE, Scope

FLARE, ECHO = "RA flare with joint swelling; on methotrexate", "Echo: dilated RA and RV"
HEADER = "term,decision,concept_id,details,Target,Long form\n"


@pytest.fixture
def db(mixed_db, tmp_path):
    return shutil.copy(mixed_db, tmp_path / "own.duckdb")


def imported(db, rows):
    (path := db.with_name("decisions.csv")).write_text(HEADER + rows)
    return cterm.import_review(path, db=db)


def answers(db, *rows):
    """For each term, details, target and context: its concept, with ! if a reviewer decided."""
    terms, details, targets, contexts = zip(*((*row, None, None, None)[:4] for row in rows), strict=True)
    with cterm.Normalizer(db) as normalizer:
        found = normalizer.normalize_batch(terms, contexts, details=details, targets=targets)
    return [f"{id or ''}{'!' * (stage == 'reviewed')}" for id, stage in found["concept_id", "stage"].rows()]


def test_a_tables_columns_narrow_its_decisions_and_nothing_is_learned_from_those(db):
    imported(db, "gluc x,another,103-2,serum,,\ncalcium,another,1,,rxnorm,\nRA,another,3,,,Right Atrium\n")
    assert answers(db, ("gluc x", "Serum"), ("gluc x", "mg/dL|SERUM"), ("gluc x", "Serum|mmol/L")) == [
        "5!",
        "5!",
        "",
    ]
    assert "5" not in "".join(answers(db, ("gluc x", "Urine"), ("gluc x",)))
    assert answers(db, ("calcium", None, "RxNorm"), ("calcium", None, "LOINC")) == ["1!", "2"]
    assert answers(db, ("RA", None, None, ECHO), ("RA", None, None, FLARE)) == ["3!", "6"]
    assert "only for rows with target RxNorm" in cterm.Normalizer(db).normalize("calcium").evidence
    with duckdb.connect(db, read_only=True) as client:
        assert client.sql("FROM trained_names").fetchall() == []
        assert client.sql("SELECT concept_id FROM normalize_term('calcium')").fetchall() == [(None,)]


def test_a_decision_with_no_scope_holds_unless_the_row_contradicts_it(db):
    imported(db, "Glucose,another,103-2,,,\nzorb,another,103-2,,,\ncalcium,another,1,,,\nRA,another,7,,,\n")
    assert answers(db, ("Glucose",), ("Glucose", "Serum|mg/dL", "LOINC"), ("zorb", "Plasma")) == ["5!"] * 3
    assert (
        answers(db, ("Glucose", "Urine", "LOINC"), ("zorb", "Urine"), ("calcium", None, "LOINC")) == [""] * 3
    )
    assert answers(db, ("calcium",), ("calcium", None, "RxNorm")) == ["1!"] * 2
    assert answers(db, *(("RA", None, None, each) for each in (None, "RA.", ECHO, FLARE))) == ["7!"] * 3 + [
        ""
    ]
    match = cterm.Normalizer(db, to="LOINC").normalize("Glucose", details="Urine")
    assert match.candidates[0].concept_id == "4" and "but this row has Urine" in match.evidence


def test_no_concept_is_contradicted_only_by_what_gives_the_row_one(db):
    imported(db, "RA,none,,,,\ncalcium,none,,,,\n")
    rows = ("RA",), ("RA", None, None, ECHO), ("calcium", None, "LOINC"), ("calcium", "ward 4")
    assert answers(db, *rows) == ["!", "", "!", "!"]


def test_the_narrowest_wins_and_a_list_can_be_imported_again(cli, db, mixed_db, tmp_path):
    assert (
        imported(db, "Glucose,another,4,Urine,,\nGlucose,none,,(none),,\nGlucose,another,3,(any),,\n").another
        == 2
    )
    rows = ("Glucose", "Urine"), ("Glucose", "Sweat"), ("Glucose",)
    assert answers(db, *rows) == ["4!", "3!", "!"]
    other = shutil.copy(mixed_db, tmp_path / "other.duckdb")
    cli("review", "list", "--db", db, "--output", tmp_path / "list.xlsx")
    cterm.import_review(tmp_path / "list.xlsx", db=other)
    assert cterm.list_reviews(db=other).equals(cterm.list_reviews(db=db))
    cterm.forget_reviews("glucose", db=db)
    assert cterm.list_reviews(db=db).is_empty()
    with pytest.raises(cterm.CtermError, match=r'row 2: The database has no codes from "LONIC"'):
        imported(db, "Glucose,none,,,LONIC,\n")


def test_a_workbook_has_a_row_for_each_unit(cli, db, tmp_path):
    (tmp_path / "in.csv").write_text(
        "term,fluid,unit,to\nzorb,Urine,,LOINC\nZorb,urine,,loinc\nzorb,Urine,mg/dL,LOINC\nzorb,,,LOINC\nzorb,,,RxNorm\n"
    )
    options = ["--db", db, "--input", tmp_path / "in.csv", "--to-column", "to"]
    options += ["--detail-column", "fluid", "--detail-column", "unit"]
    assert cli("review", "export", *options, "--output", tmp_path / "r.xlsx").code == 0
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    header, *rows = book["Review"].rows
    rows = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]
    assert [tuple(row[name].value for name in ("rows", "details", "target")) for row in rows] == [
        (2, "urine|(none)", "LOINC"),
        (1, "Urine|mg/dL", "LOINC"),
        (1, "(none)", "LOINC"),
        (1, "(none)", "RxNorm"),
    ]
    rows[0]["concept_id"].value, rows[3]["concept_id"].value = "102-4", "1895"
    book.save(tmp_path / "r.xlsx")
    cterm.import_review(tmp_path / "r.xlsx", db=db)
    found = cli("query", *options, "--format", "jsonl").out.splitlines()
    assert ['"stage":"reviewed"' in each for each in found] == [True, True, False, False, True]


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        with LiveDatabase(None) as live:
            yield live
        shutil.rmtree(live.path.parent)


@pytest.mark.parametrize(
    ("term", "code", "agrees", "contradicts"),
    [
        ("dicky hip", "M16.11", {"details": "R"}, {"details": "L"}),
        ("bad tummy", "K35.80", {"details": "ward 4"}, {"details": "chronic"}),
        ("MS", "G35.D", {"context": "MS, relapsing"}, {"context": "MS 4 mg IV given for pain"}),
    ],
)
def test_a_row_may_contradict_a_term_that_cterm_cannot_map(starter, term, code, agrees, contradicts):
    starter.decide([{"term": term, "decision": "another", "concept_id": code}], "A")
    coder = starter.normalizer(to=("ICD10CM",))
    assert [coder.normalize(term, **row).code["ICD10CM"] for row in (agrees, contradicts)] == [code, None]


def test_a_cohort_by_code_has_the_decisions_made_for_icd10cm(starter):
    starter.decide(
        [{"term": "the sugars", "decision": "another", "concept_id": "E11.9", "target": "ICD10CM"}], "A"
    )
    assert starter.normalizer(rollup=("E08-E13",)).normalize("the sugars").rollup_ids == ["E08-E13"]
    assert starter.normalizer().normalize("the sugars").stage != "reviewed"


@pytest.mark.parametrize(("details", "is_other"), [("1000 mg", True), ("0.5 g tab", False), ("oral", False)])
def test_another_strength_contradicts(details, is_other):
    assert _states_otherwise(details, ["metformin hydrochloride 500 MG Oral Tablet"]) == is_other


def test_a_typed_code_is_read_as_a_query_reads_it(starter):
    for code in "I10", "e119", "ICD10CM:M25.561|M25.562", "401.9", "S72.001A":
        starter.decide(
            [{"term": "zorblax", "decision": "another", "concept_id": code, "seen": _seen(starter)}], "A"
        )
        coder = starter.normalizer(to=("ICD10CM",))
        decided, asked = coder.normalize("zorblax"), coder.normalize(code)
        assert (decided.concept_ids, decided.code, decided.code_name) == (
            asked.concept_ids,
            asked.code,
            asked.code_name,
        )
    with pytest.raises(cterm.CtermError, match="is no one code"):
        starter.decide([{"term": "other", "decision": "another", "concept_id": "V70.0"}], "A")


def _seen(live):
    return live.normalizer().db.read(
        "SELECT arg_max(event_id, sequence) FROM review_history WHERE key = 'zorblax'"
    )[0][0]


def test_a_scope_covers_the_rows_that_its_cells_name():
    chance = random.Random(3)

    def some(values, most):
        return chance.sample(values, chance.randint(0, most))

    for _ in range(500):
        details, target = some(["a", "b", "c"], 2), some(["x", "y"], 2)
        asked = [chance.choice([[ANY], some([*values, NONE], 2)]) for values in (["a", "b"], ["x", "y"])]
        wanted = set(asked[0]) - {NONE, ANY}
        has_details = wanted <= set(details) and not (NONE in asked[0] and set(details) - wanted)
        has_target = asked[1] in ([], [ANY]) or any(each in asked[1] for each in target or [NONE])
        scope = Scope.of("|".join(asked[0]).upper(), ",".join(asked[1]), None)
        assert scope.covers(Scope.of_row("|".join(details), "|".join(target), None)) == (
            has_details and has_target
        )
