"""ICD-10-CM's download in miniature, with invented entries: the build, and the starter's recipe."""

import gzip
import hashlib
import sys
from pathlib import Path
from zipfile import ZipFile

import duckdb
import polars as pl
import pytest

from cterm import CtermError, Normalizer, build
from cterm.db.schema import metadata

DATA = Path(__file__).resolve().parents[2] / "data"
sys.path.insert(0, str(DATA / "recipe"))  # the recipe is a script, not part of the package

import make_index  # noqa: E402

TABULAR = """<ICD10CM.tabular><version>2026</version>
<chapter><name>1</name><desc>Glows (A00-A19)</desc>
  <useAdditionalCode><note>code for the lamp (Z16.-)</note></useAdditionalCode>
  <section id="A00-A09"><desc>Glows of the head (A00-A09)</desc>
    <excludes2><note>hum (A10)</note></excludes2>
    <diag><name>A00</name><desc>Ear glow</desc>
      <includes><note>lit
        ear</note></includes>
      <excludes1><note>blush (R23.2)</note><note>burn (T20.-)</note></excludes1>
      <notes><note>A remark</note></notes>
      <diag><name>A00.1</name><desc>Green ear glow</desc>
        <inclusionTerm><note>Lime ear</note></inclusionTerm><codeFirst><note>any hum</note></codeFirst>
      </diag>
    </diag>
  </section>
  <section id="A10"><desc>Hum (A10)</desc><codeAlso><note>any rattle</note></codeAlso>
    <diag><name>A10</name><desc>Hum</desc></diag>
  </section>
</chapter></ICD10CM.tabular>"""


def index(heading, terms, attributes=""):
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<ICD10CM.index{attributes}><version>2026</version>\n'
        f"{heading}<letter><title>G</title>\n{terms}</letter></ICD10CM.index>"
    )


def table(head, title, cells):
    row = "".join(f'<cell col="{column}">{code}</cell>' for column, code in cells.items())
    return index(
        f'<indexHeading><head col="1">What</head><head col="2">{head}</head></indexHeading>',
        f"<mainTerm><title>{title}</title>{row}"
        '<term level="1"><title>other</title><see>Hum</see><manif>some words</manif></term></mainTerm>',
    )


DISEASES = index(
    "<title>ICD-10-CM INDEX TO DISEASES and INJURIES</title>",
    """<mainTerm><title>Glow,  glowing<nemod>(faint) (nightly)</nemod> NEC</title>
      <seeAlso>Hum</seeAlso><code>A00.-</code>
      <term level="1"><title>green<nemod>(lime)</nemod>, of Ménière</title>
        <code>A10</code><manif>A00.1</manif>
        <term level="2"><title>late</title><subcat>A00.1</subcat></term>
      </term>
      <term level="1"><title>loud</title><seecat>A10</seecat></term>
    </mainTerm>
    <mainTerm><title>Gleam</title><see>Glow</see></mainTerm>""",
)
FILES = {
    "tabular": TABULAR,
    "index": DISEASES,
    "neoplasm": table("Malignant Primary", "Neoplasm", {2: "C01", 3: "C79.8-", 5: "-", 6: "D37", 7: "D49"}),
    "drug": table("Poisoning Accidental", "Glowine", dict(enumerate(["T51.1", *["--"] * 5], 2))),
    "eindex": index(
        "<title>ICD-10-CM EXTERNAL CAUSE of INJURIES INDEX</title>",
        "<mainTerm><title>Glare</title><code>X58</code></mainTerm>",
    ),
}
OTHERS = {
    "icd10cm_index_2026.xsd": "<xsd:schema/>",
    "icd10cm_index_2026.pdf": "%PDF",
    "icd10cm_index_addenda_2026.xml": "<changes/>",
    "icd10cm-addenda-tabular-2026.xml": "<changes/>",
    "icd10cm_drug_changes_2026.xml": index("", "", ' isAddenda="true"'),
}
CSV = (
    "RowID,Letter,Level,Term,See,SeeAlso,NonEssModif,Code",
    '1,G,0,"Glow,  glowing",,Hum,(faint),A00.-',
    "2,G,1,in,,,(due to),A00.10",
    "3,G,2,ear,,,,A00.11",
    "4,G,1,loud,Hum,,,A00.12",
)


@pytest.fixture
def download(write):
    for name, text in OTHERS.items():
        write(f"Table and Index/{name}", text)
    paths = [write(f"Table and Index/icd10cm_{name}_2026.xml", text) for name, text in FILES.items()]
    return paths[0].parent


def test_every_term_of_the_four_files_is_a_row(load, download):
    other = (1, "other", None, None, None, "Hum", None, [])
    assert load(download).rows("FROM index_terms") == [
        ("causes", 1, 0, "Glare", None, "X58", None, None, None, []),
        ("diseases", 1, 0, "Glow, glowing NEC", "(faint) (nightly)", "A00.-", None, None, "Hum", []),
        ("diseases", 2, 1, "green, of Ménière", "(lime)", "A10", "A00.1", None, None, []),
        ("diseases", 3, 2, "late", None, "A00.1-", None, None, None, []),
        ("diseases", 4, 1, "loud", None, "A10-", None, None, None, []),
        ("diseases", 5, 0, "Gleam", None, None, None, "Glow", None, []),
        ("drugs", 1, 0, "Glowine", None, None, None, None, None, ["T51.1", "", "", "", "", ""]),
        ("drugs", 2, *other),
        (
            "neoplasms",
            1,
            0,
            "Neoplasm",
            None,
            None,
            None,
            None,
            None,
            ["C01", "C79.8-", "", "", "D37", "D49"],
        ),
        ("neoplasms", 2, *other),
    ]


def test_the_notes_of_chapters_blocks_and_codes_are_kept_in_order(load, download):
    assert load(download).rows("FROM code_notes") == [
        ("A00-A19", "use_additional", 1, "code for the lamp (Z16.-)"),
        ("A00-A09", "excludes2", 2, "hum (A10)"),
        ("A00", "includes", 3, "lit ear"),
        ("A00", "excludes1", 4, "blush (R23.2)"),
        ("A00", "excludes1", 5, "burn (T20.-)"),
        ("A00.1", "includes", 6, "Lime ear"),
        ("A00.1", "code_first", 7, "any hum"),
        ("A10", "code_also", 8, "any rattle"),
    ]


def test_a_second_list_adds_notes_only_on_codes_that_have_none(load, write):
    built = load(write("a.xml", TABULAR), write("b.xml", TABULAR.replace("A00.1", "A00.2")))
    assert built.rows("SELECT code, place FROM code_notes WHERE place > 8") == [("A00.2", 9), ("A00.2", 10)]


def test_the_download_is_the_same_however_it_is_packed_or_named(load, download, write, tmp_path):
    with ZipFile(tmp_path / "icd10cm-table-index-2026.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"Table and Index/icd10cm-{name}-April-1-2026-XML.xml", text)
        for name, text in {**OTHERS, "icd10pcs_index_2026.xml": "<ICD10PCS.index/>"}.items():
            archive.writestr(f"Table and Index/{name}", text)
    renamed = [
        write(f"{number}.xml.gz", gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
        for number, text in enumerate(reversed(FILES.values()))
    ]
    ways = [[download], [archive.filename], sorted(download.iterdir()), renamed]
    assert len({load(*sources).summary.build_id for sources in ways}) == 1


@pytest.mark.parametrize(("name", "old", "new"), [("index", "seeAlso", "see"), ("tabular", "blush", "flush")])
def test_a_change_of_a_term_or_note_changes_the_build_id(load, download, write, name, old, new):
    before = load(download).summary.build_id
    write(f"Table and Index/icd10cm_{name}_2026.xml", FILES[name].replace(old, new))
    assert load(download).summary.build_id != before


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("MRCONSO.RRF", "C1|ENG|P||PF||Y|A1||||ICD10CM|PT|A10|Hum|0|N||"),
        ("icd10cm_order_2026.txt", f"00001 A10     1 {'Hum':60} Hum"),
    ],
)
def test_an_index_goes_with_codes_from_elsewhere(load, write, name, line):
    built = load(write(name, line), write("mine.xml", DISEASES))
    assert built.rows("SELECT part, count(*) FROM index_terms GROUP BY ALL") == [("diseases", 5)]
    assert built.rows("FROM code_notes") == []


def test_an_index_without_codes_is_refused(refusal, write):
    file, other = write("mine.xml", DISEASES), write("terms.csv", "id,name", "1,Hum")
    for sources in [file], [other, file]:
        assert "mine.xml is an index of ICD-10-CM, but this build has none of its codes" in refusal(*sources)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (DISEASES[:300], "is cut off or is not XML"),
        ("", "is cut off or is not XML"),
        ("<html><body>Not found</body></html>", "is not ICD-10-CM's index"),
        (index("", ""), "is not ICD-10-CM's index"),
    ],
)
def test_a_damaged_index_is_named(refusal, download, write, text, fault):
    file = write("Table and Index/icd10cm_index_2026.xml", text)
    assert refusal(download).startswith(f"{file} {fault}")


def test_two_files_for_one_part_must_agree(load, refusal, download, write):
    assert load(download, write("copy.xml", DISEASES)).column("SELECT count(*) FROM index_terms") == [10]
    message = refusal(download, write("older.xml", DISEASES.replace("Gleam", "Glint")))
    assert "older.xml are both ICD-10-CM's index of diseases, and they differ" in message


def test_the_summary_counts_terms_and_notes_where_there_are_some(download, tmp_path, ready_schema):
    kept = build([download], db=tmp_path / "icd.duckdb").kept
    assert (kept["index terms"], kept["notes on codes"]) == (10, 8)
    kept = build([download / "icd10cm_tabular_2026.xml"], db=tmp_path / "list.duckdb").kept
    assert "index terms" not in kept


def test_an_upgrade_stops_at_a_users_table_of_the_same_name(write):
    released = DATA.parent / "tests/released/629edee/database.duckdb.gz"
    path = write("old.duckdb", gzip.decompress(released.read_bytes()))
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE Code_Notes AS SELECT 1")
    with pytest.raises(CtermError, match="ALTER TABLE code_notes RENAME TO my_code_notes"):
        Normalizer(path)


def pin(monkeypatch, folder):
    hashes = {hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}
    monkeypatch.setattr(make_index, "PINNED", hashes)


def test_the_recipe_writes_the_rows_of_a_build_and_the_same_bytes_twice(
    load, download, write, tmp_path, monkeypatch
):
    write("Table and Index/ICD10CM_2025_Index.csv", *CSV)
    pin(monkeypatch, download)
    for output in "ab":
        monkeypatch.setattr(sys, "argv", ["make_index.py", str(download), "--output", str(tmp_path / output)])
        make_index.main()
    built = load(download)
    for name in "index_terms", "code_notes":
        first, second = (tmp_path / output / f"{name}.parquet" for output in "ab")
        assert pl.read_parquet(first).rows() == built.rows(f"FROM {name}")
        assert first.read_bytes() == second.read_bytes()


def test_the_recipe_falls_back_on_the_csv(download, write, monkeypatch):
    (download / "icd10cm_index_2026.xml").unlink()
    pin(monkeypatch, download)
    with pytest.raises(CtermError, match="no index of diseases"):
        make_index.make_tables([download])
    write("Table and Index/ICD10CM_2025_Index.csv", *CSV)
    pin(monkeypatch, download)
    assert make_index.make_tables([download])["index_terms"].filter(part="diseases").rows() == [
        ("diseases", 1, 0, "Glow, glowing", "(faint)", "A00.-", None, None, "Hum", []),
        ("diseases", 2, 1, "in", "(due to)", None, None, None, None, []),
        ("diseases", 3, 2, "ear", None, None, None, None, None, []),
        ("diseases", 4, 1, "loud", None, "A00.12", None, "Hum", None, []),
    ]


def test_the_recipe_says_how_to_pin_a_file(download, write, monkeypatch):
    pin(monkeypatch, download)
    file = write("Table and Index/icd10cm_index_2026.xml", DISEASES.replace("Gleam", "Glint"))
    with pytest.raises(CtermError, match=f'add "{hashlib.sha256(file.read_bytes()).hexdigest()}" to PINNED'):
        make_index.make_tables([download])


def test_the_shipped_files_have_the_tables_columns_and_the_readmes_counts():
    terms, notes = (
        pl.read_parquet(DATA / f"starter/{name}.parquet") for name in ("index_terms", "code_notes")
    )
    assert terms.columns == metadata.tables["index_terms"].columns.keys()
    assert notes.columns == metadata.tables["code_notes"].columns.keys()
    readme = (DATA / "starter/README.md").read_text(encoding="utf-8")
    for count in (*(terms.filter(part=part).height for part in make_index.PARTS), notes.height):
        assert f"| {count:,} |" in readme
