import hashlib
import io
import json

import polars as pl
import pytest

import cterm
from cterm.files.sssom import curie
from cterm.files.tables import read_table

CONCEPTS = """concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept concept_code \
valid_start_date valid_end_date invalid_reason
101 Asthma Condition SNOMED Disorder S 9001 19700101 20991231 ~
102 Pneumonia Condition SNOMED Disorder S 9002 19700101 20991231 ~
201 Asthma_unspecified Condition ICD10CM Code ~ X1.9 19700101 20991231 ~
202 Other_asthma Condition ICD10CM Code ~ X1.8 19700101 20991231 ~
"""
LINKS = """concept_id_1 concept_id_2 relationship_id valid_start_date valid_end_date invalid_reason
201 101 Maps_to 19700101 20991231 ~
202 101 Maps_to 19700101 20991231 ~
"""
BROADER = "right lower lobe pneumonia"
LONG = "qwertyuiop " * 6


@pytest.fixture(scope="module")
def athena(tmp_path_factory):
    folder = tmp_path_factory.mktemp("athena")
    for name, text in [("CONCEPT.csv", CONCEPTS), ("CONCEPT_RELATIONSHIP.csv", LINKS)]:
        header, body = text.replace(" ", "\t").replace("~", "").split("\n", 1)
        (folder / name).write_text(header + "\n" + body.replace("_", " "))
    cterm.build([folder], db=folder / "omop.duckdb", borrow=False)
    return folder / "omop.duckdb"


def test_sssom(cli, athena, tmp_path):
    terms = ["asthma", "#qwertyuiop", BROADER, "asthma", ""]
    output = tmp_path / "o.sssom.tsv"
    assert (
        cli(
            "query", *terms, "--db", athena, "--to", "ICD10CM", "--min-confidence", "0.01", "--output", output
        ).code
        == 0
    )
    text = output.read_text()
    rows = pl.read_csv(io.StringIO(text), separator="\t", comment_prefix="#")
    assert rows.select("subject_label", "predicate_id", "object_id").rows() == [
        ("asthma", "skos:exactMatch", "OMOP:101"),
        ("asthma", "skos:closeMatch", "ICD10CM:X1.8"),
        ("asthma", "skos:closeMatch", "ICD10CM:X1.9"),
        ("#qwertyuiop", "skos:exactMatch", "sssom:NoTermFound"),
        (BROADER, "skos:broadMatch", "OMOP:102"),
    ]
    about = json.loads(cli("query", "a", "--db", athena, "--format", "jsonl").out)
    for needed in [
        '"OMOP": ',
        '"ICD10CM": ',
        "mapping_set_id: ",
        "license: ",
        about["build_id"],
        about["vocabulary_release"],
    ]:
        assert needed in text.split("subject_type")[0]


def test_sssom_has_no_formula(cli, tmp_path):
    (tmp_path / "v.csv").write_text("id,name\n=1,=Glow\n")
    cterm.build(tmp_path / "v.csv", db=tmp_path / "v.duckdb", borrow=False)
    terms = ['=HYPERLINK("a")', "+glow", "@SUM(A1)", "a\t=1", "=Glow"]
    text = cli("query", *terms, "--db", tmp_path / "v.duckdb", "--format", "sssom", "--explain").out
    rows = pl.read_csv(io.StringIO(text), separator="\t", comment_prefix="#", infer_schema=False)
    assert rows["subject_label"].to_list() == ['\'=HYPERLINK("a")', "'+glow", "'@SUM(A1)", "a =1", "'=Glow"]
    assert rows["object_label"][-1] == "'=Glow" and rows["comment"][-1]
    assert not any(column.str.contains("^[-=+@]").any() for column in rows)


@pytest.mark.parametrize(
    ("code", "source", "expected"),
    [
        ("C0004096", None, "UMLS:C0004096"),
        ("HP:0001250", "HPO", "HP:0001250"),
        ("D001241", "MSH", "MESH:D001241"),
        ("lab 7/a", "2024 labs", "X2024_LABS:lab%207%2Fa"),
        ("7", None, "LOCAL:7"),
    ],
)
def test_curies(code, source, expected):
    assert curie(code, source) == expected


def test_omop_exports_a_broader_match_only_once_it_is_reviewed(cli, athena, tmp_path):
    (tmp_path / "t.txt").write_text("\n".join(["asthma", BROADER, "asthma", LONG]))
    (db := tmp_path / "own.duckdb").write_bytes(athena.read_bytes())

    def export():
        cterm.map_file(
            tmp_path / "t.txt",
            tmp_path / "o.csv",
            normalizer=cterm.Normalizer(db, min_confidence=0.01),
            format="omop",
        )
        return (
            read_table(tmp_path / "o.csv")
            .select("source_code", "target_concept_id", "target_vocabulary_id")
            .rows()
        )

    assert export() == [
        ("asthma", "101", "SNOMED"),
        (BROADER, "0", "None"),
        (hashlib.md5(LONG.encode()).hexdigest(), "0", "None"),
    ]
    assert set(json.loads((tmp_path / "o.csv.about.json").read_text())) == {"vocabulary_release", "build_id"}
    (tmp_path / "r.csv").write_text(f"term,decision,concept_id,relation\n{BROADER},another,102,broader\n")
    cterm.import_review(tmp_path / "r.csv", db=db)
    assert export()[1] == (BROADER, "102", "SNOMED")


def test_only_omop_ids_are_exported_as_such_from_a_mixed_vocabulary(cli, athena, tmp_path):
    (labs := tmp_path / "labs.csv").write_text("id,name\n7,Serum rhubarb\n")
    cterm.build([athena.parent, labs], db=(db := tmp_path / "mixed.duckdb"), borrow=False)
    query = ["query", "asthma", "serum rhubarb", "--db", db, "--format"]
    sssom = cli(*query, "sssom", "--to", "icd10cm").out
    assert all(f"\t{each}\t" in sssom for each in ["OMOP:101", "LABS:7", "ICD10CM:X1.8"])
    omop = cli(*query, "omop")
    assert pl.read_csv(io.StringIO(omop.out))["target_concept_id"].to_list() == [101, 0]
    assert "outside OMOP" in omop.err


def test_omop_with_source_codes(cli, athena, tmp_path):
    (tmp_path / "t.csv").write_text("code,term\n007,asthma\n008,asthma\n008,pneumonia\n")
    run = cli(
        "query",
        "--db",
        athena,
        "--input",
        tmp_path / "t.csv",
        "--format",
        "omop",
        "--code-column",
        "code",
        "--source-vocabulary",
        "Clinic",
    )
    assert run.out.splitlines() == [
        "source_code,source_concept_id,source_vocabulary_id,source_code_description,target_concept_id,"
        "target_vocabulary_id,valid_start_date,valid_end_date,invalid_reason",
        "007,0,Clinic,asthma,101,SNOMED,1970-01-01,2099-12-31,",
        "008,0,Clinic,asthma,0,None,1970-01-01,2099-12-31,",
    ]
    assert "different answers" in run.err


def test_sssom_tells_details_apart_and_lists_only_the_code_that_a_reviewer_chose(cli, tree_db, tmp_path):
    (db := tmp_path / "own.duckdb").write_bytes(tree_db.read_bytes())
    (table := tmp_path / "t.csv").write_text(
        "term,decision,concept_id,details\npuffs,another,J45.909,nightly\npuffs,none,,daily\n"
    )
    cterm.import_review(table, db=db)
    run = cli(
        "query",
        "--db",
        db,
        "--input",
        table,
        "--detail-column",
        "details",
        "--to",
        "ICD10CM",
        "--format",
        "sssom",
    )
    rows = [line.split("\t") for line in run.out.splitlines() if line.startswith("rdfs")]
    assert [(row[1], row[3]) for row in rows[1:]] == [
        ("puffs (nightly)", "ICD10CM:J45.909"),
        ("puffs (daily)", "sssom:NoTermFound"),
    ]
