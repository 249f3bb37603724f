"""Notes as systems export them."""

import gzip
import os
import subprocess
import sys
import zipfile

import pytest

import cterm
from cterm.files.notes import read_notes

RTF = (
    r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Fever;}}\f0 {\b Denies:}\par asthma\par\par "
    r"Sj\'f6gren's syndrome \u-10179?\u-8704?}"
)
HTML = (
    "<html><head><title>Fever</title><script>fever()</script></head><body><p>Denies:</p>"
    "<ul><li><b>asth</b>ma</li></ul><p>BP <120 &amp; Sj&ouml;gren's syndrome</p></body></html>"
)
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_docx(path, *paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{each}</w:t></w:r></w:p>" if each else "<w:p/>" for each in paragraphs)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
        )


def text_of(path):
    (note,) = read_notes([path], None, None)
    return note.text


def test_documents_in_a_folder_and_in_cells_give_their_text(mini_db, tmp_path):
    (tmp_path / "a.rtf").write_text(RTF)
    (tmp_path / "b.HTM").write_text(HTML)
    (tmp_path / "c.txt.gz").write_bytes(gzip.compress(RTF.encode()))
    write_docx(tmp_path / "d.docx", "Denies:", "asthma", "", "Sjögren's syndrome")
    (tmp_path / "~$d.docx").write_text("a lock")
    texts = [note.text for note in read_notes([tmp_path], None, None)]
    assert texts[0] == "Denies:\nasthma\n\nSjögren's syndrome 😀"
    assert "BP <120 & Sjögren" in texts[1]
    rows = cterm.annotate([*texts, RTF, HTML], db=mini_db)
    assert rows.select("concept_id", "negated").rows() == [("C04", True), ("C21", False)] * 6
    assert rows.filter(note=5)["start"].equals(rows.filter(note=1)["start"])


def test_the_boxes_and_tables_of_html_are_read(mini_db):
    html = (
        "<input type=checkbox> Asthma <input type=checkbox checked> Fever"
        "<table><tr><th></th><th>Yes</th><th>No</th></tr><tr><td><p>Anemia</p></td><td></td><td>X</td></tr>"
        "<tr><td>Pneumonia</td><td>X</td><td></td></tr></table>"
    )
    rows = cterm.annotate(html, db=mini_db).select("text", "negated").rows()
    assert rows == [("Asthma", True), ("Fever", False), ("Anemia", True), ("Pneumonia", False)]


@pytest.mark.parametrize(
    "note",
    [
        "<p>Has <s>asthma</s> fever.</p>",
        "<p>Has <del>asthma</del> <span style='text-decoration: line-through'>anemia</span> fever.</p>",
        r"{\rtf1 Has {\strike\b asthma} fever.}",
        r"{\rtf1 Has \strike asthma \strike0 fever.}",
        r"{\rtf1\strike0 Has \striked1 asthma \plain fever.}",
    ],
)
def test_what_is_struck_out_is_not_read(mini_db, note):
    assert cterm.annotate(note, db=mini_db)["text"].to_list() == ["fever"]


def test_a_dictionary_of_notes_is_refused(mini_db):
    with pytest.raises(cterm.CtermError, match="not a dictionary"):
        cterm.abstract({"first": "Has asthma."}, db=mini_db)


def test_angle_brackets_in_plain_text_are_kept(tmp_path):
    (tmp_path / "n.txt").write_text(text := "BP <120, seen by <name>\nHR >90")
    assert text_of(tmp_path / "n.txt") == text


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("n.pdf", b"anything", "n.pdf is a PDF"),
        ("n.txt", b"%PDF-1.7\n\xff\x81", "n.txt is a PDF"),
        ("n.docx", b"not a zip", "n.docx is not a Word document"),
        ("n.html", b"<p>" + b"<font>a" * 3_000, "nest too deeply"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused_by_name(cli, mini_db, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    run = cli("abstract", tmp_path / name, "--db", mini_db)
    assert (run.code, run.out, message in run.err) == (1, "", True)


def test_a_document_that_unpacks_past_the_limit_is_refused(tmp_path):
    write_docx(tmp_path / "n.docx", "fever " * 4_000_000)
    with pytest.raises(cterm.CtermError, match="5,000,000"):
        text_of(tmp_path / "n.docx")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("name", ["n.txt.gz", "n.csv.gz", "n.jsonl.gz"])
def test_a_small_file_of_two_gigabytes_is_refused_under_a_cap_on_memory(mini_db, tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"note\n") + gzip.compress(b"fever " * 1_700_000) * 200)
    capped = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30,) * 2); import cterm.__main__"
    command = [sys.executable, "-c", capped, "annotate", tmp_path / name, "--db", mini_db]
    threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert (run.returncode, "000,000 characters" in run.stderr) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("part", range(40, 60))
def test_the_encoding_of_a_long_table_does_not_depend_on_where_it_is_cut(
    tmp_path, monkeypatch, encoding, part
):
    monkeypatch.setattr("cterm.files.streaming._PART", part)
    (tmp_path / "n.csv").write_bytes(("note\n" + "acné\nanémié\n" * 20).encode(encoding))
    assert [note.text for note in read_notes([tmp_path / "n.csv"], None, None)] == ["acné", "anémié"] * 20
