"""What a new user sees at the default confidence. A case with no name must get no concept."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import cterm

CASES = pl.read_csv(Path(__file__).with_name("starter_cases.tsv"), separator="\t", infer_schema=False)


@pytest.fixture(scope="module")
def answers():
    with cterm.Normalizer() as plain, cterm.Normalizer(to="ICD10CM") as coding:
        return [each.normalize_batch(CASES["term"], CASES["context"]).to_dicts() for each in (plain, coding)]


@pytest.mark.parametrize("place", range(CASES.height), ids=CASES["term"].to_list())
def test_case(answers, place):
    case = CASES.row(place, named=True)
    row = answers[bool(case["code"])][place]
    assert (row["name"] or "").lower() == (case["name"] or "").lower()
    assert row["relation"] == case["relation"] or case["code"]
    assert row.get("code_ICD10CM") == case["code"]


def test_only_a_command_that_shows_progress_says_that_it_uses_the_starter(answers, cli):
    assert cli("query", "asthma").err.count("Using the starter") == 1
    assert cli("--quiet", "query", "asthma").err == ""
    script = "import cterm; cterm.Normalizer(); cterm.search('asthma')"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""


def test_heart_failure_is_one_concept_in_a_column_and_in_a_note():
    with cterm.Normalizer() as normalizer:
        match = normalizer.normalize("heart failure")
    assert (match.name.lower(), match.relation) == ("heart failure", "same")
    rows = cterm.annotate(["She has heart failure."])
    assert rows.select("term", "concept_id").rows() == [("heart failure", match.concept_id)]


def test_asking_for_codes_does_not_change_a_short_forms_concept():
    with cterm.Normalizer() as plain, cterm.Normalizer(to="ICD10CM") as coding:
        match, coded = plain.normalize("afib"), coding.normalize("afib")
    assert match.name.lower() == "atrial fibrillation"
    assert (coded.concept_id, coded.code) == (match.concept_id, {"ICD10CM": "I48.91"})


@pytest.mark.parametrize(
    "term", ["chest pain", "acute MI", "s/p CABG", "aspirin 81 mg daily", "ICD10CM: I10"]
)
@pytest.mark.parametrize("to", [None, "ICD10CM"])
def test_a_no_break_space_is_a_space(term, to):
    with cterm.Normalizer(to=to, min_confidence=0) as normalizer:
        rows = normalizer.normalize_batch([term, term.replace(" ", "\u00a0"), term.replace(" ", "\u202f")])
    plain, *others = rows.drop("term").to_dicts()
    assert plain["concept_id"]
    assert others == [plain, plain]
