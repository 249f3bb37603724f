"""How rivals share the vote, what the threshold accepts, and the reasons that are given."""

import re

import duckdb
import pytest
from support import MINI, write_rrf

import cterm
from cterm.derive.fitting import default_weights

MORE = [
    ("TWIN1", "T047", ["Quellar Fibrosis"]),
    ("TWIN2", "T047", ["Quellar fibrosis"]),
    ("ONE", "T047", ["Zorbic Vein Disease", "ZVD"]),
    ("OTHER", "T047", ["Zonal Valve Defect", "ZVD"]),
    ("KIDNEY", "T191", ["Kidney Tumor"]),
]


@pytest.fixture(scope="module")
def normalizer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    cterm.build([write_rrf(folder / "release", MINI + MORE)], db=folder / "db.duckdb")
    with cterm.Normalizer(folder / "db.duckdb") as opened:
        yield opened


@pytest.mark.parametrize("term", ["quellar fibrosis", "fibrosis, quellar"])
def test_two_concepts_of_one_name_and_kind_do_not_split_the_vote(normalizer, term):
    match = normalizer.normalize(term)
    assert (match.concept_id, match.relation) == ("TWIN1", "same")
    assert match.confidence > 0.8
    assert "TWIN2 means the same" in match.evidence


def test_nor_do_they_in_a_note(normalizer):
    rows = cterm.annotate(["She has quellar fibrosis."], db=normalizer.path)
    assert rows.select("term", "concept_id").rows() == [("quellar fibrosis", "TWIN1")]


def test_an_acronym_of_two_concepts_splits_the_vote(normalizer):
    match = normalizer.normalize("ZVD")
    assert match.concept_id is None
    assert {each.concept_id for each in match.candidates} == {"ONE", "OTHER"}


def test_a_confidence_is_accepted_at_the_threshold_that_it_shows(normalizer):
    terms = ["asthma", "pnuemonia", "mild asthma", "cancer of the breast", "ZVD", "cold", "fever/chest pain"]
    for term in terms:
        shown = float(f"{normalizer.varied(min_confidence=0).normalize(term).confidence:.2f}")
        assert normalizer.varied(min_confidence=shown).normalize(term).concept_id, term


@pytest.mark.parametrize(("odds", "concept_id"), [(-0.016, "C09"), (-0.024, None)])
def test_a_share_that_is_shown_as_a_half_is_accepted(own_db, odds, concept_id):
    with duckdb.connect(own_db) as client:  # these log odds are shares of 0.496 and 0.494
        client.execute("UPDATE chooser SET weight = if(feature = 'exact', ?, 0)", [odds])
    with cterm.Normalizer(own_db, min_confidence=0.5) as opened:
        match = opened.normalize("pneumonia")
    assert (match.concept_id, match.confidence) == (concept_id, 0.5 if concept_id else 0.49)


def test_reasons_are_facts_about_the_words(normalizer):
    match = normalizer.normalize("kindey tumour")
    assert match.concept_id == "KIDNEY"
    assert '"kindey" is one slip from "kidney"; "tumour" is a spelling of "tumor"' in match.evidence


def test_no_reason_quotes_a_weight(normalizer):
    terms = ["kindey tumour", "asthma", "appendectomies", "mild asthma", "no fever", "SOB", "cold", "tumor"]
    reasons = [each.evidence for term in terms for each in normalizer.normalize(term).candidates]
    assert len(reasons) >= len(terms)
    assert [reason for reason in reasons if re.search(r"\d\.\d|[+-]\d|\w_\w|weight", reason)] == []
    assert [each for each in default_weights()["meaning"] if f"{each} (" in " ".join(reasons)] == []


def test_one_word_for_two_is_learned_and_used(tmp_path):
    concepts = [
        ("A", "T047", ["Acute Vorbalgia", "Acute Snell Ache"]),
        ("B", "T047", ["Nocturnal Vorbalgia", "Nocturnal Snell Ache"]),
        ("C", "T047", ["Senile Vorbalgia", "Senile Snell Ache"]),
        ("ONE", "T047", ["Familial Vorbalgia"]),
        ("TWO", "T047", ["Postural Snell Ache"]),
    ]
    path = tmp_path / "db.duckdb"
    cterm.build([write_rrf(tmp_path / "release", MINI + concepts)], db=path, borrow=False)
    with cterm.Normalizer(path, stages="exact,approximate") as opened:
        learned = opened.db.read("SELECT stem, words, concepts FROM paraphrases")
        rows = opened.normalize_batch(["snell ache, familial", "vorbalgia, postural"])
    assert ("vorbalgia", "ache snell", 3) in learned
    assert rows.select("concept_id", "relation").rows() == [("ONE", "same"), ("TWO", "same")]
    assert '"snell ache" stands for "vorbalgia"' in rows["evidence"][0]
    assert '"vorbalgia" stands for "snell ache"' in rows["evidence"][1]
