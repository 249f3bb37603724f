"""Rules of the formats' own specifications, seen from a query."""

import csv
import io

import pytest
from support import write_rrf

import cterm

OBO = """format-version: 1.2
ontology: zo
default-namespace: zoo_ailment

[Term]
id: ZO:1
name: Heron cough !ask the keeper
synonym: "heron bark" EXACT []
synonym: "spring heron cough" NARROW []
synonym: "wader complaint" BROAD []
synonym: "damp feathers" RELATED []
exact_synonym: "egret hack" []
xref: SNOMEDCT_US_2023_03_01:555001
xref: MIM:900001

[Term]
id: ZO:2
name: Otter limp

[Term]
id: NCBITaxon:77
name: Pond louse

[Term]
id: ZO:2
is_obsolete: true
replaced_by: ZO:1
"""
CONCEPT = """concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,standard_concept,\
concept_code,invalid_reason
701,"Mill lung, simple",Condition,SNOMED,Disorder,S,8001,""
702,Winter mill wheeze,Condition,ICD10,code,"",Q1,""
"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "zo.obo").write_text(OBO)
    atoms = [
        ("C0000009", "SNOMEDCT_US", "FN", "9", "Loom ear (disorder)"),
        ("C0000009", "X", "RT", "9", "din"),
    ]
    write_rrf(folder / "umls", [("C0000009", "T047", ["Weaver's deafness"])], other_names=atoms)
    return cterm.build([folder / "zo.obo", folder / "umls"], db=folder / "x.duckdb").path


@pytest.mark.parametrize(
    ("term", "concept", "relation", "predicate"),
    [
        ("heron cough", "ZO:1", "same", "exact"),
        ("heron bark", "ZO:1", "same", "exact"),
        ("egret hack", "ZO:1", "same", "exact"),
        ("spring heron cough", "ZO:1", "broader", "broad"),
        ("wader complaint", "ZO:1", "narrower", "narrow"),
        ("damp feathers", "ZO:1", "related", "related"),
        ("pond louse", "NCBITaxon:77", "same", "exact"),
        ("loom ear", "C0000009", "same", "exact"),
        ("Loom ear (disorder)", "C0000009", "same", "exact"),
        ("din", "C0000009", "related", "related"),
    ],
)
def test_a_name_has_the_relation_that_its_source_gives(cli, db, term, concept, relation, predicate):
    options = [term, "--db", db, "--min-confidence", "0", "--format"]
    row = next(csv.DictReader(io.StringIO(cli("query", *options, "csv").out)))
    assert (row["concept_id"], row["relation"]) == (concept, relation)
    assert (row["status"] == "matched") == (relation == "same")
    assert f"skos:{predicate}Match\t" in cli("query", *options, "sssom").out


def test_obo_syntax_and_cross_references(db):
    with cterm.Normalizer(db, types="zoo_ailment", to="SNOMEDCT_US,OMIM") as normalizer:
        match = normalizer.normalize("heron bark")
        assert normalizer.normalize("otter limp").concept_id is None
    assert (match.name, match.codes) == ("Heron cough", {"SNOMEDCT_US": ["555001"], "OMIM": ["900001"]})


def test_sssom_defuses_labels_and_gives_ontologies_their_addresses(cli, db):
    text = cli("query", "+heron bark", "pond louse", "--db", db, "--format", "sssom").out
    assert "http://purl.obolibrary.org/obo/NCBITaxon_" in text
    assert "\t'+heron bark\t" in text


def test_a_label_may_have_the_prefix_that_an_export_gives_it(db, tmp_path):
    (tmp_path / "labels.csv").write_text("term,concept_id\nloom ear,UMLS:C0000009\n")
    assert cterm.evaluate(tmp_path / "labels.csv", db=db).strict == 100


def test_omop_with_commas_and_an_uphill_mapping(cli, tmp_path):
    (tmp_path / "CONCEPT.csv").write_text(CONCEPT)
    links = 'concept_id_1,concept_id_2,relationship_id,invalid_reason\n702,701,Maps to,""\n'
    (tmp_path / "CONCEPT_RELATIONSHIP.csv").write_text(links)
    db = cterm.build([tmp_path], db=tmp_path / "x.duckdb", borrow=False).path
    with cterm.Normalizer(db) as normalizer:
        found = normalizer.normalize_batch(["mill lung, simple", "winter mill wheeze"])
    assert found["concept_id", "relation"].rows() == [("701", "same"), ("701", "broader")]
    assert ",701," in cli("query", "winter mill wheeze", "--db", db, "--format", "omop").out
