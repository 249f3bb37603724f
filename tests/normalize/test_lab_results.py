"""On the starter, an analyte is a test, and so is a drug's name with a result's value or unit."""

import pytest

import cterm


@pytest.fixture(scope="module")
def starter():
    with cterm.Normalizer() as normalizer:
        yield normalizer


@pytest.mark.parametrize("term", ["HbA1c", "BNP", "troponin", "ferritin", "TSH", "creatinine"])
def test_what_is_only_measured_is_a_test(starter, term):
    assert starter.normalize(term).semantic_types == ["T059"]


@pytest.mark.parametrize(
    ("term", "name", "attributes"),
    [
        ("HbA1c 7.2%", "Glycated Hemoglobin", {"value": "7.2", "unit": "%"}),
        ("BNP 450 pg/mL", "Natriuretic Peptide, Brain", {"value": "450", "unit": "pg/mL"}),
        ("troponin I <0.01", "Troponin I", {"value": "<0.01"}),
        ("TSH: 2,5 mIU/L", "Thyrotropin", {"value": "2,5", "unit": "mIU/L"}),
        ("albumin 3.2 g/dL", "Albumin measurement", {"value": "3.2", "unit": "g/dL"}),
        ("potassium 4.0", "Potassium measurement", {"value": "4.0"}),
        ("glucose 110", "Glucose measurement", {"value": "110"}),
        ("vitamin D was 18", "Vitamin D measurement", {"value": "18"}),
        ("calcium (mmol/L)", "Calcium measurement", {"unit": "mmol/L"}),
    ],
)
def test_a_result_is_a_test(starter, term, name, attributes):
    match = starter.normalize(term)
    assert (match.name, match.semantic_types, match.attributes) == (name, ["T059"], attributes)


def test_a_unit_in_a_detail_makes_a_test(starter):
    assert starter.normalize("magnesium", details="Blood|mg/dL").name == "Magnesium measurement"


@pytest.mark.parametrize(
    ("term", "name"),
    [
        ("potassium 20 mEq", "Potassium"),
        ("albumin 5%", "Albumins"),
        ("calcium 600", "Calcium"),
        ("digoxin 0.125", "Digoxin"),
        ("testosterone 200 mg/mL", "Testosterone"),
        ("vitamin B 12", "Vitamin B 12"),
    ],
)
def test_an_order_stays_a_drug(starter, term, name):
    assert starter.normalize(term).name == name


def test_a_result_keeps_to_the_types_that_are_allowed():
    with cterm.Normalizer(types="CHEM") as normalizer:
        assert "T059" not in normalizer.normalize("potassium 4.0").semantic_types


def test_a_note_tells_results_from_orders():
    note = "HbA1c is 8.1 and BNP 450 pg/mL. Labs: Na 140, K 4, albumin 3.2 g/dL. "
    note += "Takes calcium 600 and potassium 20 mEq."
    rows = cterm.annotate(note).select("text", "semantic_types").rows()
    assert [(text, types == ["T059"]) for text, types in rows] == [
        *[(text, True) for text in ("HbA1c is 8.1", "BNP 450 pg/mL", "Na 140", "K 4", "albumin 3.2 g/dL")],
        ("calcium", False),
        ("potassium 20 mEq", False),
    ]


def test_a_percentage_is_no_count_and_a_types_number_is_no_strength():
    with cterm.Normalizer() as normalizer:
        assert normalizer.normalize("CD4 28%").relation != "same"
        assert "strength" not in normalizer.normalize("diclofenac sodium type 3").attributes
