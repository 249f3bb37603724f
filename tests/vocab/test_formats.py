"""OBO, OMOP, SNOMED CT, the Consumer Health Vocabulary and tables. All content is invented."""

import gzip

import polars as pl
import pytest

ONTOLOGY = r"""format-version: 1.2
data-version: hp/releases/2099-01-02

[Term]
id: HP:1 ! a comment
name: Dyspnea
alt_id: HP:9
def: "Not loaded." []
synonym: "Shortness of breath" EXACT layperson [PMID:1]
synonym: "Puffing" RELATED layperson []
synonym: "SOB" EXACT abbreviation []
synonym: "The \"air hunger\" sign!" []
synonym: "Dispnea" EXACT obsolete_synonym []
xref: UMLS:C0000001 {source="x"}
xref: MeSH:D1 "Dyspnea"
xref: https://example.org/page

[Term]
id: HP:2
name: 2-{methyl}ol excess {comment="c"}
namespace: chemistry
synonym: "Too much" BROAD layperson []

[Term]
id: HP:3
name: obsolete Breathlessness
is_obsolete: true
replaced_by: HP:9

[Term]
id: HP:4
name: obsolete Thing
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def tabs(*rows):
    return [row.replace("|", "\t") for row in rows]


def test_obo(load, write):
    built = load(write("hp.obo.gz", gzip.compress(ONTOLOGY.replace("\n", "\r\n").encode())))
    assert built.concepts == {"HP:1": "Dyspnea", "HP:2": "2-{methyl}ol excess"}
    assert built.rows("SELECT name, is_exact, is_abbreviation FROM names WHERE concept_id = 'HP:1'") == [
        ("Dyspnea", True, False),
        ("Puffing", False, False),
        ("Shortness of breath", True, False),
        ("SOB", True, True),
        ('The "air hunger" sign!', False, False),
    ]
    assert built.rows("SELECT source, code FROM codes WHERE concept_id = 'HP:1'") == [
        ("HPO", "HP:1"), ("MSH", "D1"), ("UMLS", "C0000001"),
    ]  # fmt: skip
    assert built.retired == {"HP:3": "HP:1", "HP:4": None, "HP:9": "HP:1"}
    assert built.rows("FROM lay_terms") == [("HP:1", "Shortness of breath", "HPO")]
    assert built.rows("FROM semantic_types") == [("chemistry", "chemistry", None)]
    assert built.summary.release == "hp.obo.gz 2099-01-02"


def test_bad_obo(refusal, write):
    assert "line 9: the synonym" in refusal(write("cut.obo", ONTOLOGY[: ONTOLOGY.index(" of breath")]))
    assert "no [Term]" in refusal(write("page.obo", "<html>Not found</html>"))
    assert "line 6: this is not UTF-8" in refusal(
        write("old.obo", ONTOLOGY.replace("Dys", "Dÿs").encode("cp1252"))
    )


def test_consumer_health_vocabulary(load, refusal, write):
    row = "C0000001|puffed|Dyspnea|trouble breathing||no|no|no|0.5|0.5|0.5|0.5|0.5|0000000001|0000000002"
    lay = write("lay.tsv", *tabs(row))
    built = load(lay, write("hp.obo", ONTOLOGY))
    assert built.rows("FROM lay_terms") == [("HP:1", "trouble breathing", "CHV")]
    assert "another vocabulary" in refusal(lay)
    assert "line 2" in refusal(write("lay.tsv", *tabs(row, row[:30])), write("hp.obo", ONTOLOGY))


@pytest.fixture
def athena(write):
    header = (
        "concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|"
        "valid_start_date|valid_end_date|invalid_reason"
    )
    concepts = [
        (1, 'Ulcer of 2" size', "Condition", "SNOMED", "S", "007", ""),
        (2, "Neuropathy", "Condition", "SNOMED", "S", "200", ""),
        (3, "Ulcer, unspecified", "Condition", "ICD10CM", "", "L98.4", ""),
        (4, "Ulcer with neuropathy", "Condition", "ICD10CM", "", "L98.5", ""),
        (5, "Old ulcer", "Condition", "SNOMED", "", "500", "U"),
        (6, "Unmapped", "Drug", "NDC", "", "600", ""),
        (7, "NA", "Measurement", "LOINC", "S", "7-7", ""),
    ]
    links = [(1, 1, ""), (3, 1, ""), (3, 2, "D"), (4, 1, ""), (4, 2, ""), (5, 1, "")]
    write(
        "athena/CONCEPT_SYNONYM.csv",
        *tabs("concept_id|concept_synonym_name|language_concept_id", "1|Sore|4180186", "1|Llaga|4182511"),
    )
    write(
        "athena/CONCEPT_RELATIONSHIP.csv",
        *tabs(
            "concept_id_1|concept_id_2|relationship_id|valid_start_date|valid_end_date|invalid_reason",
            "6|2|Is a|1|2|",
        ),
        *tabs(*(f"{a}|{b}|Maps to|19700101|20991231|{invalid}" for a, b, invalid in links)),
    )
    write(
        "athena/VOCABULARY.csv",
        *tabs(
            "vocabulary_id|vocabulary_name|vocabulary_reference|vocabulary_version|vocabulary_concept_id",
            "None|OMOP|x|v5.0 01-JAN-99|0",
        ),
    )
    rows = ("{}|{}|{}|{}|Class|{}|{}|19700101|20991231|{}".format(*concept) for concept in concepts)
    return write("athena/CONCEPT.csv", *tabs(header, *rows)).parent


def test_omop(load, athena):
    built = load(athena)
    assert built.concepts == {"1": 'Ulcer of 2" size', "2": "Neuropathy", "7": "NA"}
    assert built.rows("SELECT name, source, is_preferred, is_exact FROM names WHERE concept_id = '1'") == [
        ("Sore", "SNOMED", False, True),
        ('Ulcer of 2" size', "SNOMED", True, True),
        ("Ulcer, unspecified", "ICD10CM", False, False),
    ]
    assert built.rows("FROM codes WHERE concept_id < '7'") == [
        ("1", "ICD10CM", "L98.4"), ("1", "ICD10CM", "L98.5"), ("1", "SNOMED", "007"),
        ("2", "ICD10CM", "L98.5"), ("2", "SNOMED", "200"),
    ]  # fmt: skip
    assert built.retired == {"5": "1"}
    assert built.summary.dropped["with no standard concept"] == 1
    assert built.rows("FROM meta WHERE key IN ('format', 'release') ORDER BY key") == [
        ("format", "omop"),
        ("release", "OMOP v5.0 01-JAN-99"),
    ]
    assert set(load(athena, types="measurement").concepts) == {"7"}


@pytest.fixture
def snomed(write):
    def file(name, header, *rows):
        lines = tabs(f"id|effectiveTime|active|moduleId|{header}", *rows)
        return write(f"sct/Snapshot/{name}_INT_20990131.txt", *lines, end="\r\n")

    def description(id, concept, term, kind="900000000000013009", active=1, language="en", since=20980131):
        return f"{id}|{since}|{active}|9|{concept}|{language}|{kind}|{term}|9"

    full, big = "900000000000003001", "123456789012345678"
    file(
        "Terminology/sct2_Concept_Snapshot",
        "definitionStatusId",
        "1|20980131|1|9|9",
        f"{big}|20980131|1|9|9",
        "3|20990131|0|9|9",
    )
    file(
        "Terminology/sct2_Description_Snapshot-en",
        "conceptId|languageCode|typeId|term|caseSignificanceId",
        description(11, 1, "Edema (morphologic abnormality)", full),
        description(12, 1, "Oedema"),
        description(13, 1, "Swelling by fluid"),
        description(14, 1, "Dropsy"),
        description(14, 1, "Dropsy", active=0, since=20980731),
        description(15, 1, "Hinchazón", language="es"),
        description(21, big, "Fracture (closed) of toe (disorder)", full),
        description(31, 3, "Old edema (disorder)", full),
    )
    file(
        "Refset/Language/der2_cRefset_LanguageSnapshot-en",
        "refsetId|referencedComponentId|acceptabilityId",
        "a|20980131|1|9|900000000000508004|12|900000000000548007",
        "b|20980131|1|9|900000000000509007|13|900000000000548007",
    )
    links = file(
        "Refset/Content/der2_cRefset_AssociationSnapshot",
        "refsetId|referencedComponentId|targetComponentId",
        "c|20990131|1|9|900000000000526001|3|1",
    )
    write("sct/Full/Terminology/sct2_Description_Full-en_INT_20990131.txt", "not read")
    return links.parents[3]


def test_rf2(load, snomed):
    built = load(snomed)
    assert built.rows("SELECT concept_id, name, semantic_types FROM concepts") == [
        ("1", "Swelling by fluid", ["morphologic abnormality"]),
        ("123456789012345678", "Fracture (closed) of toe", ["disorder"]),
    ]
    assert built.names("1") == {"Edema", "Oedema", "Swelling by fluid", "Edema (morphologic abnormality)"}
    assert built.retired == {"3": "1"}
    assert built.summary.release == "SNOMED CT 20990131"


def test_one_number_in_two_vocabularies_stays_two_concepts(load, athena, snomed, write):
    built = load(snomed, write("labs.csv", "id,name", "2,Sodium"), athena)
    assert built.concepts["1"] == 'Ulcer of 2" size'
    assert built.concepts["SNOMEDCT:1"] == "Swelling by fluid"
    assert built.concepts["LABS:2"] == "Sodium"
    assert built.retired["3"] == "SNOMEDCT:1"
    assert built.rows("SELECT source, code FROM codes WHERE concept_id = 'LABS:2'") == [("LABS", "2")]


def test_a_table_in_every_format(load, write, tmp_path):
    table = pl.DataFrame(
        {
            "Lab": ["007", "007", " L2 ", None],
            "Text": ["Sodium", "Natrium", "Créatinine", "Total"],
            "Other": ["NA; Na+ ;", None, None, None],
            "Kind": ["t059", None, "Renal", None],
        }
    )
    table.write_excel(tmp_path / "labs.xlsx")
    table.with_columns(pl.col("Other").str.split(";")).write_parquet(tmp_path / "labs.parquet")
    saved = write("labs.csv", ("Lab list\r\n\r\n" + table.write_csv(separator=";")).encode("cp1252"))
    options = {"id_column": "lab", "name_column": "text", "synonym_columns": "other", "type_column": "kind"}
    for path in (saved, tmp_path / "labs.xlsx", tmp_path / "labs.parquet"):
        built = load(path, separator=";", **options)
        assert built.rows("SELECT concept_id, name, semantic_types, semantic_groups FROM concepts") == [
            ("007", "Sodium", ["T059"], ["PROC"]),
            ("L2", "Créatinine", ["Renal"], []),
        ]
        assert built.names("007") == {"Sodium", "Natrium", "NA", "Na+"}
        assert built.summary.dropped == {"without an id": 1}


def test_headers_tell_the_columns(load, write):
    commented = [
        "# Terms of use",
        "#",
        *tabs("# DiseaseName|DiseaseID|ParentIDs|Synonyms"),
        "#",
        "Gout\tX:1\tX:0\tPodagra|Gouts",
        "Acne\tX:2\tX:0\t",
    ]
    built = load(
        write("diseases.tsv.gz", gzip.compress("\n".join(commented).encode())),
        write("vocabulary.csv", "Drug ID,Common name,Brands", "DB1,Aspirin,Aspro | Bayer"),
        write("local.csv", "code,term", "HP:1,Winded"),
        write("hp.obo", ONTOLOGY),
        synonym_columns=["brands"],
    )
    assert built.names("X:1") == {"Gout", "Podagra", "Gouts"}
    assert built.names("DB1") == {"Aspirin", "Aspro", "Bayer"}
    assert built.concepts["HP:1"] == "Dyspnea"
    assert "Winded" in built.names("HP:1")


def test_unclear_tables_are_refused(refusal, write):
    table = write("t.csv", "local code,loinc code,name", "1,2,Sodium")
    assert "local code, loinc code, name. Pass one with --id-column" in refusal(table)
    assert 'no column "lab"' in refusal(table, id_column="lab")
    assert "no rows" in refusal(write("empty.csv", "id,name"))
    assert "None of the tables" in refusal(
        write("a.csv", "id,name", "1,a"), write("b.csv", "id,name", "2,b"), type_column="kind"
    )
