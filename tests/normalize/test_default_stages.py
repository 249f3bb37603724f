"""The default cascade on a small vocabulary, which borrows the starter's patterns and contrasts."""

import random

import polars as pl
import pytest
from support import MINI, write_rrf

import cterm
from cterm.settings import MAX_TERM_LENGTH

MORE = [
    ("HYPOKALEMIA", "T047", ["Hypokalemia"]),
    ("LEFT", "T047", ["Left Ventricular Dysfunction"]),
    ("FACTOR", "T047", ["Factor XII Deficiency"]),
    ("HYDROXYZINE", "T121", ["Hydroxyzine"]),
    ("WARFARIN5", "T200", ["Warfarin 5 MG Oral Tablet"]),
    ("NITRITE", "T197", ["Sodium Nitrite"]),
    ("HODGKIN", "T191", ["Hodgkin Lymphoma"]),
    ("SHUNT", "T047", ["Left-to-right shunt"]),
    ("DYSTROPHY", "T047", ["Myotonic Dystrophy"]),
    ("DISEASE", "T047", ["Disease"]),
    ("HBOC", "T191", ["Hereditary Breast and Ovarian Cancer"]),
    ("CK", "T116", ["Creatine Kinase", "CK"]),
    ("FH_ASTHMA", "T033", ["Family history of asthma"]),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    cterm.build([write_rrf(folder / "release", MINI + MORE)], db=folder / "db.duckdb")
    return folder / "db.duckdb"


@pytest.fixture(scope="module")
def normalizer(path):
    return cterm.Normalizer(path)


FOUND = [
    ("β-thalassemia", "C22", "exact"),
    ("SJÖGREN’S\u00a0SYNDROME", "C21", "exact"),
    ("Sjo\u0308gren's  syndrome", "C21", "exact"),
    ("the patient's pneumonia", "C09", "exact"),
    ("hepatitis A", "C24", "exact"),
    ("ALL", "C15", "exact"),
    ("family history of asthma", "FH_ASTHMA", "exact"),
    ("hereditary breast and ovarian cancer", "HBOC", "exact"),
    ("appendectomies", "C18", "edit"),
    ("cancer of the breast", "C13", "reorder"),
    ("haemolytic anaemias", "C02", "reorder"),
    ("type II diabetes", "C06", "edit"),
    ("pnuemonia", "C09", "slip"),
    ("pleural efusion", "C26", "slip"),
    ("SOB", "C12", "shortform"),
]


def test_each_stage_finds_its_kind(normalizer):
    rows = normalizer.normalize_batch([term for term, _, _ in FOUND])
    assert rows.select("term", "concept_id", "stage").rows() == FOUND
    assert set(rows["relation"]) == {"same"}


def test_a_name_of_two_letters_matches(normalizer):
    match = normalizer.normalize("CK")
    assert match.concept_id == "CK"


def test_the_document_names_an_unknown_term(path):
    match = cterm.Normalizer(path, min_confidence=0).normalize("Quexol", "She takes aspirin (Quexol) daily.")
    assert (match.concept_id, match.stage) == ("C16", "document")


def test_two_edits_in_a_row(path):
    once, twice = (cterm.Normalizer(path, stages=stages) for stages in ("edit", "double_edit"))
    assert once.normalize("haemolytic anaemia").concept_id is None
    match = twice.normalize("haemolytic anaemia")
    assert (match.concept_id, match.stage) == ("C02", "double_edit")
    assert " and then " in match.evidence


def test_a_difference_of_meaning_is_never_accepted(normalizer):
    terms = [
        *("hypotension", "hyperkalemia", "right ventricular dysfunction", "factor XI deficiency"),
        *("type 1 diabetes", "hydralazine", "warfarin 2 mg oral tablet", "warfarin 0.5 mg oral tablet"),
        *("sodium nitrate", "non-Hodgkin lymphoma", "right-to-left shunt", "all", "chron's disease"),
        *("no fever", "denies chest pain", "rule out pneumonia", "r/o pneumonia", "pneumonia ruled out"),
        *("family history of breast cancer", "allergy to penicillin", "penicillin allergy"),
        *(
            "no fever or chest pain",
            "denies fever and chest pain",
            "?pneumonia",
            "qwertyuiop",
            "see you next Tuesday",
        ),
    ]
    rows = normalizer.normalize_batch(terms)
    assert rows.filter(pl.col("concept_id").is_not_null()).select("term", "name").rows() == []


def test_a_doubtful_candidate_is_listed_with_the_reason(normalizer, path):
    match = normalizer.normalize("no fever")
    assert match.candidates[0].concept_id == "C10"
    assert '"no" makes the term something else' in match.evidence
    assert cterm.Normalizer(path, min_confidence=0).normalize("no fever").concept_id == "C10"


def test_a_disease_is_broader_than_the_same_at_a_site(normalizer):
    match = normalizer.normalize("right lower lobe pneumonia")
    assert (match.concept_id, match.relation) == ("C09", "broader")


def test_a_partial_match_is_broader(normalizer):
    others = normalizer.normalize_batch(["asthma - mild", "aspirin 81 mg"])
    assert others.select("concept_id", "relation").rows() == [("C04", "broader"), ("C16", "same")]
    match = normalizer.normalize("mild recurrent asthma")
    assert (match.concept_id, match.relation, match.unmatched_words) == (
        "C04",
        "broader",
        ["mild", "recurrent"],
    )


@pytest.mark.parametrize(
    ("term", "ids"), [("breast and ovarian cancer", ["C13", "C14"]), ("fever/chest pain", ["C10", "C11"])]
)
def test_composites(normalizer, term, ids):
    match = normalizer.normalize(term)
    assert (match.stage, match.concept_id, match.concept_ids) == ("composite", ids[0], ids)


def test_a_definition_in_the_document_wins(normalizer):
    document = "Myotonic dystrophy (DM) is inherited. Severe DM is rare."
    for term, relation in [("DM", "same"), ("Severe DM", "broader")]:
        match = normalizer.normalize(term, context=document)
        assert (match.concept_id, match.stage, match.relation) == ("DYSTROPHY", "shortform", relation)


def test_context_chooses_among_a_short_forms_concepts(normalizer):
    contexts = ["Echo: the RA is mildly dilated.", "History of RA, on methotrexate.", "sats 97% on RA"]
    rows = normalizer.normalize_batch(["RA"] * 3, contexts)
    assert rows["concept_id"].to_list() == ["C08", "C07", None]
    assert rows["long_form"][2] == "room air"


def test_an_answer_does_not_depend_on_its_batch(normalizer):
    terms = [term for term, _, _ in FOUND] + ["cold", "mild asthma", "no fever", "breast and ovarian cancer"]
    together = normalizer.normalize_batch(terms * 3 + [f"filler {number}" for number in range(40)])
    for place in random.Random(0).sample(range(len(terms)), 6):
        assert normalizer.normalize_batch([terms[place]]).row(0) == together.row(place)


def test_odd_terms_get_a_row_that_says_why(normalizer):
    rows = normalizer.normalize_batch(
        [None, " ", "x" * (MAX_TERM_LENGTH + 1), "'; DROP TABLE names --\0", "asthma"]
    )
    assert rows["concept_id"].to_list() == [None, None, None, None, "C04"]
    assert "longer than the limit" in rows["evidence"][2]
