"""Codes in the column: lists, a code beside its text, ICD-9-CM, and `--from`."""

import polars as pl
import pytest

import cterm
from cterm.files.results import STATUS
from cterm.normalize.codes.classification import classification_of
from cterm.resources import resource


@pytest.fixture(scope="module")
def coder():
    with cterm.Normalizer(to="ICD10CM") as normalizer:
        yield normalizer


def row(normalizer, term):
    return normalizer.answer_row(term, None, None)


def offered(found):
    return [each["matched_name"] for each in found["candidates"]]


@pytest.mark.parametrize(
    "cell",
    ["K21.9, J45.909", "K21.9;J45.909", "k219|j45909", "K21.9/J45.909", "K21.9 J45.909", "K21.9 and J45.909"],
)
def test_a_list_gives_each_code_and_concept(coder, cell):
    found, alone = row(coder, cell), [row(coder, code) for code in ("K21.9", "J45.909")]
    assert (found["status"], found["code_ICD10CM"]) == ("matched", "K21.9|J45.909")
    assert found["concept_ids"] == [each["concept_id"] for each in alone]
    assert found["code_name_ICD10CM"] == "|".join(each["code_name_ICD10CM"] for each in alone)


def test_a_list_with_an_unknown_code_goes_to_review(coder):
    found = row(coder, "K21.9, J45.977")
    assert (found["status"], found["code_ICD10CM"]) == ("broader", "K21.9")
    assert found["unmatched_words"] == ["J45.977"]


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("[I10]", "I10"),
        ("Asthma (J45.909)", "J45.909"),
        ("J45.909 - asthma", "J45.909"),
        ("J45.909 (asthma)", "J45.909"),
        ("I10 essential hypertension", "I10"),
        ("Dx: K21.9", "K21.9"),
        ("anemia, ICD-10: D509", "D50.9"),
        ("D50 iron deficiency anemia", "D50.9"),
        ("asthma J45.909; essential hypertension I10", "J45.909|I10"),
        ("T12 vertebra fracture (S22.089A)", "S22.089A"),
        ("hypothyroidism (244.9)", "E03.9"),
        ("729.1 fibromyalgia", "M79.7"),
        ("V70.0 general adult medical examination", "Z00.00"),
    ],
)
def test_a_code_beside_its_text(coder, cell, code):
    found = row(coder, cell)
    assert (found["status"], found["stage"], found["code_ICD10CM"]) == ("matched", "code", code)


@pytest.mark.parametrize(
    "cell",
    [
        "asthma (K21.9)",
        "I10 asthma",
        "pain in left shoulder (M25.511)",
        "chronic kidney disease, stage 2 (N18.4)",
        "asthma (244.9)",
        "diabetes mellitus (Z83.3)",
    ],
)
@pytest.mark.parametrize("to", [(), ("ICD10CM",)])
def test_a_code_that_its_text_contradicts_is_doubtful(coder, cell, to):
    found = row(coder.varied(to=to), cell)
    assert (found["status"], found.get("code_ICD10CM")) == ("doubtful", None)
    assert "The code and its text disagree" in found["evidence"]
    assert len(found["candidates"]) == 2


def test_a_denied_or_fuller_text_sends_its_code_to_review(coder):
    assert row(coder, "no asthma (J45.909)")["status"] == "doubtful"
    found = row(coder, "pain in left shoulder (M25.519)")
    assert (found["status"], found["code_ICD10CM"]) == ("broader", "M25.519")


@pytest.mark.parametrize(
    "term",
    [
        *(
            "B12",
            "T4",
            "C5",
            "L4-L5",
            "T14-T15",
            "low vitamin B12",
            "T12 fracture",
            "parvovirus B19 infection",
        ),
        *("HLA-B27 positive", "I131 ablation", "M1a lung cancer", "AML with t(8;21)(q22;q22)"),
        *("fever (102.1)", "sodium 140.5", "120", "2019", "120/80"),
    ],
)
def test_words_and_numbers_are_no_codes(coder, term):
    found = row(coder, term)
    assert "code" not in [found["stage"], *(each["stage"] for each in found["candidates"])]


@pytest.mark.parametrize(
    ("term", "status", "code", "attributes"),
    [
        ("530.81", "matched", "K21.9", {"map": "exact"}),
        ("V58.61", "matched", "Z79.01", {"map": "exact"}),
        ("ICD-9 4019", "matched", "I10", {"map": "choice", "choices": "I10 I16.9"}),
        ("272.4", "matched", "E78.5", {"map": "choice", "choices": "E78.4 E78.5"}),
        ("724.2", "matched", "M54.50", {"map": "approximate"}),  # M54.5 has been split
        ("998.51", "matched", "T81.40XA", {"map": "approximate"}),  # and so has T81.4
        ("530.11", "broader", "K21.0", {"map": "exact", "missing": "a choice under K21.0"}),
        ("244.9", "matched", "E03.9", {"map": "exact"}),
        ("250.13", "matched", "E10.10|E10.65", {"map": "approximate"}),
        ("799.9", "matched", "R69", {"map": "choice", "choices": "R69 R99"}),
        ("V67.2", "doubtful", None, {"map": "choice", "choices": "Z08 Z09", "missing": "a choice"}),
        ("365.70", "unmatched", None, {"map": "none"}),
        ("V58.61, 486", "matched", "Z79.01|J18.9", {"map": "exact|approximate"}),
    ],
)
def test_icd9_goes_through_the_map(coder, term, status, code, attributes):
    found = row(coder.varied(from_source="ICD9CM") if term == "V67.2" else coder, term)
    assert (found["status"], found["code_ICD10CM"], found["attributes"]) == (status, code, attributes)


def test_no_code_of_the_map_is_given_as_billable_unless_it_is(coder):
    codes = pl.read_parquet(resource("data", "starter", "icd9_gem.parquet"))["source"].unique().sort()
    found = coder.varied(from_source="ICD9CM").normalize_batch(codes.gather_every(5)).with_columns(STATUS)
    matched = found.filter(status="matched")["code_ICD10CM"].str.split("|").explode()
    assert matched.len() > 2_000
    assert all(classification_of(coder.db).find(code).is_billable for code in matched)


@pytest.mark.parametrize(
    ("term", "ninth", "tenth"), [("V70.0", "Z00.00", "V70.0"), ("E8881", "W01.198A", "E88.81")]
)
def test_a_code_of_both_revisions_needs_its_system_named(coder, term, ninth, tenth):
    found = row(coder, term)
    assert (found["status"], found["code_ICD10CM"]) == ("doubtful", None)
    assert "--from" in found["evidence"]
    assert set(offered(found)[:2]) == {ninth, tenth}
    assert row(coder.varied(from_source="icd-9"), term)["candidates"][0]["matched_name"] == ninth
    assert row(coder.varied(from_source="ICD10CM"), term)["code_ICD10CM"] == tenth
    assert row(coder, f"ICD10CM:{term}")["code_ICD10CM"] == tenth


def test_from_makes_bare_numbers_codes_and_leaves_text_alone(coder):
    found = coder.varied(from_source="ICD9CM").normalize_batch(
        ["53081", "493", "K21.9", "asthma", "ICD10CM:I10"]
    )
    assert found["code_ICD10CM"].to_list() == ["K21.9", None, None, "J45.909", "I10"]
    assert found["evidence"][2] == "The term is no ICD9CM code that cterm knows."
    assert row(coder, "53081")["code_ICD10CM"] == "K21.9"
    assert row(coder, "493")["code_ICD10CM"] is None


def test_from_takes_any_source(tmp_path, cli):
    (tmp_path / "drugs.csv").write_text("id,name\n1191,Aspirin\n7980,Penicillin G\n")
    db = tmp_path / "drugs.duckdb"
    cterm.build(tmp_path / "drugs.csv", db=db, borrow=False)
    terms = ["1191", "7980; 1191", "aspirin (1191)", "aspirin (7980)", "5", "aspirin"]
    with cterm.Normalizer(db, from_source="drugs") as normalizer:
        found = normalizer.normalize_batch(terms)["concept_ids"].to_list()
    assert found == [["1191"], ["7980", "1191"], ["1191"], [], [], ["1191"]]
    assert "Aspirin" not in cli("query", "1191", "--db", db).out
    assert "Aspirin" in cli("query", "1191", "--db", db, "--from", "DRUGS").out
    assert 'no codes from "ICD9CM"' in cli("query", "1191", "--db", db, "--from", "ICD9CM").err
    assert "needs the stage code" in cli("query", "1", "--db", db, "--from", "DRUGS", "--stages", "exact").err


def test_the_review_export_takes_from(tmp_path, cli):
    (tmp_path / "codes.txt").write_text("V58.61\nV70.0\n")
    export = ("review", "export", "--input", tmp_path / "codes.txt", "--output", tmp_path / "review.xlsx")
    assert ".xlsx: 1." in cli(*export).err
    assert ".xlsx: 0." in cli(*export, "--replace", "--from", "ICD9CM").err


@pytest.mark.parametrize("include_suppressed", [False, True])
def test_omop_gives_every_mapped_concept_and_no_deleted_code(tmp_path, include_suppressed):
    def write(name, *lines):
        (tmp_path / f"{name}.csv").write_text("".join(line.replace("|", "\t") + "\n" for line in lines))

    write(
        "CONCEPT",
        "concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|invalid_reason",
        "1|Type 2 diabetes mellitus|Condition|SNOMED|Disorder|S|44054006|",
        "2|Neuropathy|Condition|SNOMED|Disorder|S|386033004|",
        "3|Lumbago|Condition|SNOMED|Disorder|S|279039007|",
        "4|Type 2 diabetes mellitus with diabetic neuropathy|Condition|ICD10CM|Code||E11.40|",
        "5|Lumbago|Condition|ICD10CM|Code||M54.5|D",
        "6|Diabetes with neurological manifestations|Condition|ICD9CM|Code||250.60|",
    )
    maps = (f"{pair}|Maps to|" for pair in ("4|1", "4|2", "5|3", "6|1", "6|2"))
    write("CONCEPT_RELATIONSHIP", "concept_id_1|concept_id_2|relationship_id|invalid_reason", *maps)
    db = tmp_path / "omop.duckdb"
    cterm.build(tmp_path, db=db, borrow=False, include_suppressed=include_suppressed)
    terms = ["E11.40", "250.60", "type 2 diabetes mellitus with diabetic neuropathy", "lumbago", "M54.5"]
    with cterm.Normalizer(db, to="ICD10CM") as normalizer:
        found = (
            normalizer.normalize_batch(terms).select("concept_ids", "code_ICD10CM", "codes_ICD10CM").rows()
        )
        assert normalizer.varied(from_source="SNOMED").normalize("279039007").concept_id == "3"
        assert normalizer.db.read("SELECT code FROM classification") == [("E11.40",)]
    assert found == [(["1", "2"], "E11.40", ["E11.40"])] * 3 + [(["3"], None, []), ([], None, [])]
