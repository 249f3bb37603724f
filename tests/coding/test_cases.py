"""Diagnoses of the kinds that a coder meets, on the starter. The cases are model-labelled.

`right` and `never` are regular expressions for the codes. A row that gets no code, or a broader one, is a
miss, which is better than a wrong code.
"""

import re
from pathlib import Path

import polars as pl
import pytest

import cterm

CASES = pl.read_csv(
    Path(__file__).with_name("cases.tsv"), separator="\t", infer_schema=False, quote_char=None
).fill_null("")


@pytest.fixture(scope="module")
def coder():
    with cterm.Normalizer(to="ICD10CM") as normalizer:
        yield normalizer


@pytest.fixture(scope="module")
def rows(coder):
    return coder.normalize_batch(CASES["term"])


def verdict(case, row):
    code = row["code_ICD10CM"] or ""
    is_barred = bool(case["never"] and re.search(case["never"], code))
    if re.search(case["right"], code) and not is_barred:
        return "right"
    return "wrong" if code and (row["relation"] == "same" or is_barred) else "missed"


@pytest.mark.parametrize("kind", CASES["kind"].unique(maintain_order=True))
def test_no_code_is_wrong_and_most_are_right(rows, kind):
    verdicts = {
        (case["term"], row["code_ICD10CM"]): verdict(case, row)
        for case, row in zip(CASES.to_dicts(), rows.to_dicts(), strict=True)
        if case["kind"] == kind
    }
    assert [answer for answer, each in verdicts.items() if each == "wrong"] == []
    assert list(verdicts.values()).count("right") >= 0.75 * len(verdicts)


def test_a_term_has_the_same_answer_alone_as_in_any_batch(coder, rows):
    some = rows.gather_every(9)
    with cterm.Normalizer(to="ICD10CM") as other:
        assert other.normalize_batch(some["term"].reverse()).reverse().equals(some)
    for row in some.gather_every(4).to_dicts():
        match = coder.normalize(row["term"])
        assert (match.code["ICD10CM"], match.evidence) == (row["code_ICD10CM"], row["evidence"])


def test_each_code_has_its_title_and_is_among_the_rows_codes(rows):
    for code, title, codes in (
        rows.drop_nulls("code_ICD10CM")
        .select("^code.*$")
        .select("code_ICD10CM", "code_name_ICD10CM", "codes_ICD10CM")
        .rows()
    ):
        assert code.count("|") == title.count("|")
        assert set(code.split("|")) <= set(codes)


@pytest.mark.parametrize(
    ("term", "code", "reason"),
    [
        ("congestive heart failure", "I50.9", "Failure > heart > congestive: I50.9"),
        ("Xanax overdose", "T42.4X1A", "Table of Drugs and Chemicals > "),
        ("HTN; CKD stage 4", "I12.9|N18.4", "guidelines, I.A.15"),
        ("E. coli UTI", "N39.0|B96.20", 'N39.0 says "Use additional code"'),
        ("type 1 diabetes with CKD stage 2", "E10.22|N18.2", "E10.22"),
        ("DVT left leg", "I82.402", "I82.40"),
        ("FHx: breast cancer, DM", "Z80.3|Z83.3", "History > family"),
        ("arrhythmia, atrial fibrillation", "I48.91", "I48"),
        ("chest pain, likely GERD", "R07.9", '"GERD" is uncertain, by "likely"'),
        ("aspirin", None, "No code is sure"),
        ("pneumonia ruled out", None, "is denied"),
        ("asthma; " * 60, None, "is not coded"),
    ],
)
def test_the_reason_shows_what_a_coder_would_check(coder, term, code, reason):
    match = coder.normalize(term)
    assert match.code["ICD10CM"] == code
    assert reason in match.evidence


def test_codes_that_excludes1_forbids_are_flagged(coder):
    match = coder.normalize("type 1 diabetes; type 2 diabetes")
    assert match.code["ICD10CM"] == "E10.9|E11.9"
    assert match.attributes["excludes1"] == "E10.9 and E11.9"
    assert "excludes1" not in coder.normalize("type 1 diabetes; asthma").attributes


def test_a_concept_stays_only_beside_a_code_of_its_own_category(coder):
    assert coder.normalize("asthma").name == "Asthma"
    assert coder.normalize("history of breast cancer").concept_id == "ICD10CM:Z85.3"


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("epilepsy", "G40.909"),
        ("migraine", "G43.909"),
        ("ankylosis", "M24.60"),
        ("cocaine use", "F14.90"),
        ("chronic constipation", "K59.09"),
        ("central sleep apnea", "G47.31"),
        ("idiopathic scoliosis", "M41.20"),
        ("biliary colic", "K80.50"),
        ("major depressive disorder", "F32.9"),
        ("acute pancreatitis", "K85.90"),
        ("foot ulcer", "L97.509"),
        ("hypoglycemia in infant of diabetic mother", "P70.1"),
        ("Parkinson's", "G20.A1"),
        ("Crohn's, GERD", "K50.90|K21.9"),
        ("recurrent UTI", "N39.0"),
        ("pnuemonia", "J18.9"),
    ],
)
def test_a_line_of_the_index_goes_before_its_neighbours(coder, term, code):
    assert coder.normalize(term).code["ICD10CM"] == code


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("cirrhosis with ascites", "K74.60|R18.8"),
        ("OSA on CPAP", "G47.33"),
        ("Haemophilus influenzae pneumonia", "J14"),
        ("upper GI bleed", "K92.2"),
        ("burning in the eyes", None),
        ("kidney stone with hydronephrosis", "N13.2"),
        ("DM on insulin", "E11.9|Z79.4"),
        ("effusion", None),
        ("laceration", None),
        ("alcohol", None),
        ("immunization", None),
        ("acinar cell tumor", None),
        ("left kidney mass", "N28.89"),
        ("fibula fracture", "S82.409A"),
        ("alcohol withdrawal, anxiety", "F10.939|F41.9"),
        ("alcohol abuse and dependence", "F10.20"),
        ("acute on chronic CHF", "I50.9"),
        ("HTN; pregnant", "O16.9"),
        ("cataract OU", "H26.9"),
        ("glaucoma OU", "H40.9"),
        ("left glaucoma", "H40.9"),
        ("gout right knee", "M10.9"),
        ("left ankylosis", "M24.60"),
        ("left osteonecrosis", "M87.9"),
        ("right femoral neck fracture with nonunion", "S72.001K"),
    ],
)
def test_no_cause_or_second_condition_is_made_up(coder, term, code):
    assert coder.normalize(term).code["ICD10CM"] == code


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("DM2 with neuropathy and retinopathy", "E11.40|E11.319"),
        ("diabetic neuropathy, CKD 3", "E11.40|E11.22|N18.30"),
        ("Crohn's with abscess and fistula", "K50.914|K50.913"),
        ("hypertensive heart disease with heart failure, CKD 3", "I13.0|I50.9|N18.30"),
        ("BPH with LUTS, UTI", "N40.1|N39.0"),
        ("acute on chronic renal failure", "N17.9|N18.9"),
        ("acute on chronic HFrEF", "I50.23"),
        ("acute and chronic maxillary sinusitis", "J01.00|J32.0"),
        ("diabetic on insulin", "E11.9|Z79.4"),
        ("anemia due to gastric cancer", "C16.9|D63.0"),
        ("glioblastoma of temporal lobe", "C71.2"),
        ("hyperemesis gravidarum 9 wks", "O21.0|Z3A.09"),
        ("HIV+, asthma", "Z21|J45.909"),
        ("covid positive", "U07.1"),
        ("CVA with residual left hemiparesis", "I69.354"),
    ],
)
def test_no_word_that_decides_a_code_is_dropped(coder, term, code):
    assert coder.normalize(term).code["ICD10CM"] == code


@pytest.mark.parametrize("term", ["corn of right foot", "callus left foot"])
def test_a_site_does_not_turn_a_line_of_the_index_into_another_disease(coder, term):
    assert coder.normalize(term).code["ICD10CM"] in (None, "L84")


def test_a_side_is_missing_only_where_the_list_has_a_code_for_each(coder):
    assert coder.normalize("knee pain").attributes["missing"] == "side"
    assert "missing" not in coder.normalize("congestive heart failure").attributes


@pytest.mark.parametrize("code", ["M13.111", "O41.1233", "S56.496S", "M87.229", "S06.814S"])
def test_the_title_of_a_billable_code_is_that_code(coder, code):
    title = coder.normalize(code).code_name["ICD10CM"]
    match = coder.normalize(title.upper())
    assert (match.code["ICD10CM"], match.relation) == (code, "same")


@pytest.mark.parametrize(
    ("term", "context", "code"),
    [("RA", "sats 98% on RA", None), ("RA", "RA flare", "M06.9"), ("MS", "MS 4 mg IV given for pain", None)],
)
def test_a_sense_that_the_context_rules_out_is_not_coded(coder, term, context, code):
    assert coder.normalize(term, context).code["ICD10CM"] == code
