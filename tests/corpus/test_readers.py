import gzip
import json
import re

import polars as pl
import pytest

from cterm import CtermError
from cterm.corpus import read_corpus

NOTE = "Seen today.\r\nLeft atrium is dilated, no café spots.\r\n"
PUBTATOR = (
    "7|t|Asthma in children.\n"
    "7|a|Breast and ovarian cancer were rare | absent.\n"
    "7\t0\t6\tAsthma\tDisease\t MESH:D1\n"
    "7\t20\t45\tBreast and ovarian cancer\tDisease\tD2|D3+D2\tBreast cancer|ovarian cancer\n"
    "7\t51\t55\trare\tDisease\t-1\n"
    "7\tCID\tD1\tD2\n"
    "\n"
    "8|t|Fever\n"
    "8\t0\t5\tFever\tDisease\n"
)
BIOC = """<?xml version='1.0' encoding='UTF-8'?><!DOCTYPE collection SYSTEM 'BioC.dtd'>
<collection><document><id>7</id>
<passage><offset>0</offset><text>Asthma in children.</text>
  <annotation id="0"><infon key="MESH">D1</infon><location offset="0" length="6"/>
    <text>Asthma</text></annotation>
</passage>
<passage><offset>20</offset><sentence><offset>20</offset><text>Breast and ovarian cancer</text>
  <annotation id="1"><infon key="identifier">MESH:D2|D3</infon>
    <location offset="20" length="25"/></annotation>
  <annotation id="2"><infon key="CompositeRole">IndividualMention</infon><infon key="MESH">D2</infon>
    <location offset="20" length="6"/><location offset="39" length="6"/></annotation>
</sentence></passage></document></collection>"""


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def n2c2(folder, norm, labels="test_norm"):
    write(folder / "test_file_list.txt", "b\r\na\r\n")
    for name, note, lines in [("a", NOTE, norm), ("b", "Fever", "N000||C2||0||5\n")]:
        write(folder / "test_note" / f"{name}.txt", note)
        write(folder / labels / f"{name}.norm", lines)
    return folder


def rows(corpus, *columns):
    return corpus.mentions.select(columns or ("term", "start", "end", "gold_ids")).rows()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["dev.pubtator", "dev.txt"])
def test_pubtator(tmp_path, name, newline):
    corpus = read_corpus(write(tmp_path / name, PUBTATOR.replace("\n", newline)))
    assert rows(corpus) == [
        ("Asthma", 0, 6, ["D1"]),
        ("Breast and ovarian cancer", 20, 45, ["D2", "D3"]),
        ("rare", 51, 55, []),
        ("Fever", 0, 5, None),
    ]
    for row in corpus.with_context().iter_rows(named=True):
        assert row["context"][row["start"] : row["end"]] == row["term"]


def test_a_gzipped_corpus_has_the_same_digest(tmp_path):
    packed = tmp_path / "other.pubtator.gz"
    packed.write_bytes(gzip.compress(PUBTATOR.encode()))
    digest = read_corpus(write(tmp_path / "a.pubtator", PUBTATOR)).digest()
    assert read_corpus(packed).digest() == digest
    assert read_corpus(write(tmp_path / "b.pubtator", PUBTATOR.replace("D3", "D4"))).digest() != digest


def test_bioc_leaves_out_the_parts_of_a_composite(tmp_path):
    corpus = read_corpus(write(tmp_path / "dev.xml", BIOC))
    assert rows(corpus) == [("Asthma", 0, 6, ["D1"]), ("Breast and ovarian cancer", 20, 45, ["D2", "D3"])]
    assert corpus.documents.rows() == [("7", "Asthma in children. Breast and ovarian cancer")]


def test_n2c2_counts_carriage_returns_and_joins_parts_in_text_order(tmp_path):
    corpus = read_corpus(n2c2(tmp_path, "N000||C1||28||35||13||24\r\nN001||CUI-less||40||50\r\n"))
    assert rows(corpus) == [
        ("Fever", 0, 5, ["C2"]),
        ("Left atrium dilated", 13, 35, ["C1"]),
        ("café spots", 40, 50, []),
    ]


def test_notes_whose_line_ends_were_changed_are_noticed(tmp_path, caplog):
    read_corpus(n2c2(tmp_path, "N000||C1||13||24\n"))
    assert not caplog.text
    write(tmp_path / "test_note/a.txt", NOTE.replace("\r", ""))
    read_corpus(tmp_path)
    assert "a.norm, line 1: this span and 0 more cut a word" in caplog.text


def test_a_split_without_labels_is_read_but_not_trained_on(tmp_path):
    folder = n2c2(tmp_path, "N000||unk||13||24\n", "test_norm_cui_replaced_with_unk")
    write(folder / "test_file_list.txt", "a\n")
    assert rows(read_corpus(folder)) == [("Left atrium", 13, 24, None)]
    with pytest.raises(CtermError, match="has no labels"):
        read_corpus(folder).labelled()
    assert rows(read_corpus(n2c2(tmp_path, "N000||C1||13||24\n")), "gold_ids") == [(["C2"],), (["C1"],)]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("N1||C1||40||400", "outside its document"),
        ("N1||C1||-1||4", "outside its document"),
        ("N1||C1||9||4", "outside its document"),
        ("N1||C1||0||4||6", "missing"),
        ("N1||C1||0||x", "not a whole number"),
        ("N1 C1 0 4", "not an n2c2 line"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, fault):
    with pytest.raises(CtermError, match=rf"a\.norm, line 3: .*{fault}"):
        read_corpus(n2c2(tmp_path, f"N0||C1||0||4\n\n{line}\n"))


def test_a_folder_of_splits_points_to_them(tmp_path):
    split = n2c2(tmp_path / "test", "")
    with pytest.raises(CtermError, match=re.escape(f"Did you mean {split}?")):
        read_corpus(tmp_path)


@pytest.mark.parametrize("notes", ["gold", "reports", "."])
def test_share_task_1_finds_notes_beside_or_apart(tmp_path, notes):
    write(tmp_path / notes / "n[1].txt", NOTE)
    write(tmp_path / "gold/n.pipe.txt", "n[1].txt||Disease_Disorder||C0000001||13||24||28||35\n")
    for path in (tmp_path / "gold", tmp_path / "gold/n.pipe.txt", tmp_path):
        corpus = read_corpus(path)
        assert (corpus.layout, rows(corpus)) == ("share", [("Left atrium dilated", 13, 35, ["C0000001"])])


def test_share_task_2_has_bracketed_and_second_labels(tmp_path):
    write(tmp_path / "n.txt", "RA and BP, q")
    labels = write(
        tmp_path / "n.pipe.txt",
        "n.txt||Acronym_Abbreviation||cui [C0000007] name [Arthritis [RA]]||0||2\n"
        "n.txt||Acronym_Abbreviation||C0000008||7||9||C0000009\n"
        "n.txt||Acronym_Abbreviation||CUI-less||11||12||\n",
    )
    corpus = read_corpus(labels)
    assert corpus.is_short_forms
    assert rows(corpus, "term", "gold_ids", "second_id", "long_form") == [
        ("RA", ["C0000007"], None, "Arthritis [RA]"),
        ("BP", ["C0000008"], "C0000009", None),
        ("q", [], None, None),
    ]


def test_casi_has_inclusive_ends_that_may_take_in_punctuation(tmp_path):
    lines = "RA|room air|RA|3|4|EXAM|on RA | 37°C\nRA|right atrium|(RA),|4|8||the (RA), dilated\n"
    corpus = read_corpus(write(tmp_path / "samples.txt", lines, "cp1252"))
    assert rows(corpus, "term", "start", "end", "long_form", "section") == [
        ("RA", 3, 5, "room air", "EXAM"),
        ("RA", 5, 7, "right atrium", None),
    ]
    assert corpus.documents["text"][0] == "on RA | 37°C"


def test_a_table_tells_no_concept_from_no_label(tmp_path, caplog):
    text = "Labels\n\nTerm;Concept ID;Context\nNA;007;low NA\nboth;C1|C2;\nnothing;CUI-less;\nto do;;\n"
    corpus = read_corpus(write(tmp_path / "labels.csv", text)).labelled()
    assert corpus.with_context().select("term", "gold_ids", "context").rows() == [
        ("NA", ["007"], "low NA"),
        ("both", ["C1", "C2"], None),
        ("nothing", [], None),
    ]
    assert "no label" in caplog.text


def test_a_table_may_have_other_headers_lists_and_numbers(tmp_path):
    records = [{"dx": "a", "ids": ["C1", "C2"], "number": 12.0}, {"dx": "b", "ids": [], "number": None}]
    pl.DataFrame(records).write_parquet(tmp_path / "t.parquet")
    write(tmp_path / "t.jsonl", "\n".join(map(json.dumps, records)))
    for name in ("t.parquet", "t.jsonl"):
        corpus = read_corpus(tmp_path / name, column="dx", id_column="ids")
        assert rows(corpus, "gold_ids") == [(["C1", "C2"],), ([],)]
    corpus = read_corpus(tmp_path / "t.parquet", column="dx", id_column="number")
    assert rows(corpus, "gold_ids") == [(["12"],), (None,)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pubtator", "", "has no mentions"),
        ("a.pubtator", "1|t|Flu\n1\t0\t9\tFlu\tDisease\tD1\n", "line 2: the span 0-9"),
        ("a.pubtator", "1|t|Flu\n2\t0\t3\tFlu\tDisease\tD1\n", "line 2: document 2 has no title"),
        ("a.pubtator", "1|t|A\n1|a|B\n1|t|C\n1|a|D\n", "two different documents"),
        ("a.xml", BIOC[:-20], "not well-formed XML"),
        ("a.xml", BIOC.replace('length="25"', 'length="99"'), "document 7, annotation 1: the span"),
        ("a.xml", BIOC.replace(">20<", ">9999999999<"), "a passage has the offset"),
        ("a.pipe.txt", "gone.txt||Disease_Disorder||C1||0||3\n", 'the note "gone.txt" was not found'),
        ("a.txt", "RA|room air|RA|0|1||RA\nRA|room air|RA|3|4||RA\n", "line 2: the span"),
        ("a.csv", "dx,concept_id\nflu,C1\n", 'no column "term".*--column'),
        ("a.csv", "term,concept_id\n,C1\n", "row 2: an id with no term"),
        ("a.csv", "term,concept_id\nflu,1.23457E+14\n", "rounded by a spreadsheet"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, text, message):
    with pytest.raises(CtermError, match=message):
        read_corpus(write(tmp_path / name, text))
