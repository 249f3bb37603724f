import csv
import gzip
import json
import re
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import cterm
from cterm.settings import MAX_NOTE_LENGTH
from cterm.shortforms.forms import form_key
from cterm.shortforms.inventory import read_default_inventory
from cterm.shortforms.lay import is_plain

with Path(__file__).with_name("cases.tsv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def expanded(mini_db):
    return cterm.expand([case["text"] for case in CASES], db=mini_db)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case["text"] for case in CASES])
def test_case(expanded, number):
    case = CASES[number]
    [row] = expanded.filter(note=number, short_form=case["short_form"]).to_dicts()
    assert (row["long_form"], row["doubtful"]) == (case["long_form"], False)
    assert case["text"][row["start"] : row["end"]] == case["short_form"]


def test_words_names_and_numbers_stay(mini_db):
    prose = (
        "It is as bad or worse at night, so all of us sat in the car. I'm told he fell on the ice in his 60s."
    )
    others = "Mr. Hall, Ms. Day: vitamin D, hepatitis B; E. coli; 2nd dose; 7/10; 1/12/2020; www.ra.org/bp"
    assert cterm.expand([prose, prose.upper(), others, "", None], db=mini_db)["short_form"].to_list() == []


def test_a_form_without_cues_is_doubtful_and_lists_its_rivals(mini_db, cli):
    [row] = cterm.expand("RA", db=mini_db).to_dicts()
    assert row["doubtful"]
    assert {"room air", "right atrium"} < {each["long_form"] for each in row["senses"]}
    assert "? or " in cli("expand", "--text", "RA", "--db", mini_db).out


def test_senses_link_to_concepts_where_there_are_any(mini_db):
    assert cterm.expand("HTN, CABG", db=mini_db)["concept_id"].to_list() == ["C05", None]


def test_a_definition_holds_in_its_own_note_only(mini_db):
    rows = cterm.expand(["Has myotonic dystrophy (DM). DM worse.", "Type 2 DM"], db=mini_db)
    assert rows["long_form"].to_list() == ["myotonic dystrophy", "myotonic dystrophy", "diabetes mellitus"]


def test_do_not_use_forms_are_flagged(mini_db):
    text = "Insulin 10U q.d., MS 1.0 mg, then .5 mg. Relapsing MS. Creatinine 1.0 mg/dL. Take 0.5 mg."
    flagged = cterm.expand(text, db=mini_db).drop_nulls("warning")
    assert flagged["short_form"].to_list() == ["U", "q.d.", "MS", "1.0", ".5"]


def test_lay_wording_leaves_the_original_whole(mini_db, cli):
    text = "HTN and a myocardial infarction; aspirin 75 mg"
    out = cli("expand", "--text", text, "--lay", "--db", mini_db).out
    assert "high blood pressure" in out
    assert "myocardial infarction [heart attack]" in out
    assert re.sub(r" \[.*?\]", "", out) == text + "\n"


def test_everyday_words_need_no_rewording():
    assert [is_plain(term) for term in ("Low back pain", "kidney failure", "dyspnea")] == [True, True, False]


def test_the_consumer_health_vocabulary_outranks_the_inventory(mini_release, tmp_path):
    row = ["C05", "raised pressure", "Hypertension", "raised pressure", "", "yes", "no", "no", *"1" * 7]
    flat_file = tmp_path / "CHV_concepts_terms_flatfile.tsv"
    flat_file.write_text("\t".join(row) + "\n")
    cterm.build([mini_release, flat_file], db=tmp_path / "lay.duckdb")
    rows = cterm.expand("HTN, or hypertension", db=tmp_path / "lay.duckdb", lay=True)
    assert rows.select("kind", "lay_term").rows() == [
        ("short_form", "raised pressure"),
        ("term", "raised pressure"),
    ]


def test_html_and_text_are_inert(mini_db, cli):
    text = "<script>alert(1)</script> HTN \x1b[2J"
    page = cli("expand", "--format", "html", "--db", mini_db, stdin=text).out
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "query=hypertension" in page
    assert "\x1b" not in page + cli("expand", "--db", mini_db, stdin=text).out


def test_files_and_a_column_go_through_in_one_batch(mini_db, cli, tmp_path):
    (tmp_path / "a.txt").write_bytes("café\r\nHTN".encode("cp1252"))
    pl.DataFrame({"id": [1, 2], "Note": [None, "no SOB"]}).write_parquet(tmp_path / "b.parquet")
    run = cli("expand", tmp_path / "a.txt", tmp_path / "b.parquet", "--format", "jsonl", "--db", mini_db)
    rows = [json.loads(line) for line in run.out.splitlines()]
    assert [(Path(row["file"]).name, row["row"], row["start"]) for row in rows] == [
        ("a.txt", None, 6),
        ("b.parquet", 2, 3),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "HTN", "--method", "svm"], "The methods: majority"),
        (["--text", "HTN", "--method", "crf"], "needs a trained model"),
        (["--text", "HTN", "--format", "pdf"], "The formats: text"),
        (["note.txt", "--text", "HTN"], "not both"),
        (["missing.txt"], "Cannot read missing.txt"),
        (["note.txt", "--output", "note.txt"], "is an input"),
        (["table.csv"], "--column"),
    ],
)
def test_bad_input_gets_one_message(mini_db, cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text("HTN")
    Path("table.csv").write_text("id,words\n1,HTN\n")
    run = cli("expand", *arguments, "--db", mini_db)
    assert (run.code, run.out, Path("note.txt").read_text()) == (1, "", "HTN")
    assert message in run.err


def test_notes_come_from_a_packed_table_and_from_the_sheet_after_a_cover(mini_db, cli, tmp_path):
    (packed := tmp_path / "n.csv.gz").write_bytes(gzip.compress(b"id,note\n1,has HTN\n"))
    assert cli("expand", packed, "--db", mini_db).out == "has HTN [hypertension]\n"
    book = openpyxl.Workbook()
    book.active.append(["Exported in May"])
    for name, note in [("May", "has HTN"), ("June", "is well")]:
        sheet = book.create_sheet(name)
        sheet.append(["id", "note"])
        sheet.append([1, note])
    book.save(path := tmp_path / "n.xlsx")
    assert cli("expand", path, "--db", mini_db).out == "has HTN [hypertension]\n"
    assert cli("expand", path, "--sheet", "june", "--db", mini_db).out == "is well\n"


def test_an_oversized_note_is_refused(mini_db):
    with pytest.raises(cterm.CtermError, match="Split it"):
        cterm.expand("a" * (MAX_NOTE_LENGTH + 1), db=mini_db)


def test_the_default_inventory_is_well_formed():
    rows = read_default_inventory()
    pairs = {(form_key(short), long.lower()) for short, long in rows.select("short_form", "long_form").rows()}
    assert len(pairs) == rows.height >= 1_200
    assert set(rows["frequency"]) == {1, 4, 16, 64, 256}
    cues = rows["cues"].explode().drop_nulls()
    assert set(cues.filter(cues.str.starts_with("@"))) == {"@uk", "@us"}
