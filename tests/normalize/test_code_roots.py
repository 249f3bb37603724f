"""Codes and ranges of ICD-10-CM as roots, and where a row shows its code."""

import polars as pl
import pytest

import cterm
from cterm.normalize.codes.ranges import code_range

TERMS = [
    "congestive heart failure",
    "prediabetes",
    "type 1 diabetes mellitus",
    "K21.9; E11.9",
    "250.00",
    "zqx",
]


@pytest.fixture(scope="module")
def plain():
    with cterm.Normalizer() as normalizer:
        yield normalizer


@pytest.mark.parametrize("to", [(), ("ICD10CM",), ("MSH",)])
def test_a_row_is_under_a_code_or_range_by_its_own_code(plain, to):
    normalizer = plain.varied(to=to, rollup=("I50", "E08–E13", "ICD10CM:E11", "k20-k22"))
    found = normalizer.normalize_batch(TERMS)
    assert found["rollup_ids"].to_list() == [
        ["I50"],
        [],
        ["E08–E13"],
        ["E08–E13", "ICD10CM:E11", "k20-k22"],
        ["E08–E13", "ICD10CM:E11"],
        [],
    ]
    assert ("code_ICD10CM" in found.columns) == ("ICD10CM" in to)
    assert tuple(normalizer.normalize("E11.9").code) == to


def test_within_accepts_no_answer_whose_code_lies_outside(plain):
    eager = plain.varied(to=("ICD10CM",), within=("E08-E13",), min_confidence=0)
    codes = eager.normalize_batch(TERMS)["code_ICD10CM"].to_list()
    assert codes[2:5] == ["E10.9", "K21.9|E11.9", "E11.9"]
    assert all(code is None or "E08" <= code < "E14" for code in codes[:2])
    within = plain.varied(within=("E08-E13",))
    assert within.normalize("prediabetes").concept_id is None
    assert "I10, which is not within E08-E13" in within.normalize("I10").evidence
    assert plain.varied(within=("I50",)).normalize("congestive heart failure").concept_id


def test_search_keeps_to_a_range():
    assert cterm.search("prediabet", within="E08-E13").is_empty()
    assert not cterm.search("prediabet", within="R70-R79").is_empty()


@pytest.mark.parametrize(
    ("root", "inside", "outside"),
    [
        ("E11.2-E11.4", "E11.21 E11.49", "E11 E11.10 E11.51"),
        ("S72.001", "S72.001A", "S72.002A"),
        ("C43-C44", "C4A.0 C44.99", "C45.0"),
        ("C76-C80", "C79.9 C80.1", "C7A.00"),
        ("J40-J4A", "J45.909 J4A.0", "J60"),
        ("M1A", "M1A.00X0", "M10.9"),
    ],
)
def test_a_range_follows_the_tabular_list(plain, root, inside, outside):
    with plain.db.reused() as db:
        codes = code_range(db, root)
    assert [code for code in f"{inside} {outside}".split() if codes.holds(code)] == inside.split()


@pytest.mark.parametrize(
    ("root", "fault"),
    [("E13-E08", "runs backwards"), ("E90-E99", "no ICD-10-CM code"), ("E11.77", "No concept")],
)
def test_a_root_with_no_code_is_refused(plain, root, fault):
    with pytest.raises(cterm.CtermError, match=fault):
        plain.varied(rollup=(root,))


def test_the_list_of_codes_has_the_best_and_no_range(plain):
    terms = ["hypertension", "pain in left knee", "sprained right ankle", "asthma; gout", "ICD10CM:I10-I1A"]
    found = plain.varied(to=("ICD10CM",)).normalize_batch(terms)
    for best, codes in found.select("code_ICD10CM", "codes_ICD10CM").rows():
        assert set(best.split("|") if best else ()) <= set(codes)
        assert "-" not in "".join([best or "", *codes])


def test_a_file_that_people_read_has_the_code_first(plain, tmp_path):
    (tmp_path / "visits.csv").write_text("visit,dx\n1,I10\n")
    (tmp_path / "terms.txt").write_text("I10\n")

    def header(source, output, **options):
        cterm.map_file(
            tmp_path / source, tmp_path / output, normalizer=plain.varied(to=("ICD10CM",)), **options
        )
        return (pl.read_csv if output.endswith("csv") else pl.read_parquet)(tmp_path / output).columns

    code = ["code_ICD10CM", "code_name_ICD10CM"]
    assert header("visits.csv", "a.csv", column="dx")[:6] == ["visit", "dx", *code, "term", "concept_id"]
    assert header("terms.txt", "b.csv")[:4] == ["term", *code, "concept_id"]
    assert header("visits.csv", "c.parquet", column="dx")[2:4] == ["term", "concept_id"]
