import json

import pytest

import cterm

# A note, and each mention's text, concept and what is asserted of it.
CASES = {
    "Haemolytic anaemias and pnuemonia.": "Haemolytic anaemias C02; pnuemonia C09",
    "Pain in the chest, with SOB": "Pain in the chest C11; SOB C12",
    "Breast and ovarian cancer": "Breast and ovarian cancer C13; ovarian cancer C14",
    "Pleural effusion (PEF) is small. PEF again.": "Pleural effusion C26; PEF C26; PEF C26",
    "aspirin 81 mg PO daily for life": "aspirin 81 mg PO daily C16",
    "They are all well.": "",
    "Sore chest. Pain is mild.\n- chest\n- pain": "",
    "Denies fever, asthma or chest pain but has dyspnea.": (
        "fever C10 negated; asthma C04 negated; chest pain C11 negated; dyspnea C12"
    ),
    "No change in asthma.": "asthma C04",
    "Pneumonia was ruled out.": "Pneumonia C09 negated",
    "Chest pain: no\nFever: yes": "Chest pain C11 negated; Fever C10",
    "Possible pneumonia. History of hepatitis A.": "pneumonia C09 uncertain; hepatitis A C24 past",
    "2/7 hx of fever. Hx of asthma.": "fever C10; asthma C04 past",
    "Return if fever develops.": "fever C10 hypothetical",
    "Family History:\nAsthma\n\nAssessment:\nAnemia": "Asthma C04 other; Anemia C03",
    "Père 🙂 here.\r\nFever": "Fever C10",
    "": "",
}


def described(row):
    flags = [name for name in ("negated", "uncertain") if row[name]]
    others = [row[name] for name in ("temporality", "experiencer") if row[name] not in ("current", "patient")]
    return " ".join([row["text"], row["concept_id"], *flags, *others])


@pytest.fixture(scope="module")
def rows(tree_db):
    return cterm.annotate(list(CASES), db=tree_db)


@pytest.mark.parametrize(("number", "note"), list(enumerate(CASES)))
def test_mentions_and_assertions(rows, number, note):
    found = rows.filter(note=number).to_dicts()
    assert "; ".join(map(described, found)) == CASES[note]
    assert all(note[row["start"] : row["end"]] == row["text"] for row in found)


def test_the_longest_span_wins_unless_nested(tree_db):
    def found(**options):
        return sorted(cterm.annotate("Hemolytic anemia, fever", db=tree_db, **options)["concept_id"])

    assert found() == ["C02", "C10"]
    assert found(nested=True) == ["C02", "C03", "C10"]
    assert found(types="T184") == ["C10"]
    assert found(within="C03") == ["C02"]


def test_a_query_asserts_with_a_context_only_and_without_a_concept_too(tree_db):
    with cterm.Normalizer(tree_db) as normalizer:
        assert normalizer.normalize("fever").negated is None
        match = normalizer.normalize("zorblax", "Her father denies zorblax.")
    assert (match.concept_id, match.negated) == (None, True)
    assert '"denies"' in match.evidence


def test_the_page_keeps_text_as_text(cli, tree_db, tmp_path):
    note = "<script>alert(1)</script> No fever"
    assert cli("annotate", "--text", note, "--db", tree_db, "--output", tmp_path / "n.html").code == 0
    page = (tmp_path / "n.html").read_text()
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert" in page
    assert "negated" in page


def test_a_table_of_notes_and_one_past_the_limit(cli, tree_db, tmp_path):
    (tmp_path / "notes.csv").write_text('id,note\n1,\n2,"Plan:\nasthma"\n')
    run = cli("annotate", tmp_path / "notes.csv", "--db", tree_db, "--format", "jsonl", "--to", "ICD10CM")
    row = json.loads(run.out)
    assert (row["row"], row["section"].lower(), row["code_ICD10CM"]) == (2, "plan", "J45.909")
    (tmp_path / "long.txt").write_text("fever " * 900_000)
    run = cli("annotate", tmp_path / "long.txt", "--db", tree_db)
    assert (run.code, "5,000,000" in run.err) == (1, True)


def test_a_site_teaches_triggers_spans_and_decisions(cli, own_db, tmp_path):
    (tmp_path / "triggers.csv").write_text("Trigger;Kind;Direction\nsans;negated;forward\n")
    (tmp_path / "decided.csv").write_text(
        "term,decision,concept_id\nthe glimmers,another,C09\nanemia,none,\n"
    )
    documents = [
        f"{n}|t|Asthma and fever {n}.\n{n}|a|None.\n{n}\t0\t6\tAsthma\tDisease\tC04\n" for n in range(6)
    ]
    (tmp_path / "marked.pubtator").write_text("\n".join(documents))
    assert (
        cli(
            "train", tmp_path / "marked.pubtator", "--triggers", tmp_path / "triggers.csv", "--db", own_db
        ).code
        == 0
    )
    cterm.import_review(tmp_path / "decided.csv", db=own_db)
    found = cterm.annotate("Sans asthma. Fever, anemia and the glimmers.", db=own_db).to_dicts()
    assert [described(row).split()[-2:] for row in found] == [["C04", "negated"], ["glimmers", "C09"]]
    scored = cli("evaluate", tmp_path / "marked.pubtator", "--find", "--db", own_db, "--format", "json")
    assert json.loads(scored.out)["mention"]["f1"] == 100
