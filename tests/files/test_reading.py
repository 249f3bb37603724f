import csv
import datetime
import gzip
import io
import random

import openpyxl
import polars as pl
import pytest

from cterm import CtermError
from cterm.files.tables import find_column, read_table
from cterm.files.text import read_text

HEADER = ["id", "Diagnosis", "note"]
ROWS = [
    ("007", "Sjögren’s, primary", "NA"),
    ("1e3", 'a "quoted" word; more', None),
    ("null", " padded ", "5 µg"),
]


def saved(separator=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **options).writerows([HEADER, *ROWS])
    return text.getvalue()


FORMS = {
    "clean": saved().encode(),
    "semicolons": saved(";").encode(),
    "tabs": saved("\t").encode(),
    "pipes": saved("|").encode(),
    "bom": saved().encode("utf-8-sig"),
    "windows-1252": saved(";", "\r\n").encode("cp1252"),
    "utf-16": saved("\t", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + saved()).encode("utf-16-be"),
    "cr": saved(end="\r").encode(),
    "all quoted": saved(quoting=csv.QUOTE_ALL).encode(),
    "no last line end": saved().rstrip("\n").encode(),
    "title": ("Clinic list\nMay 2024\n\n" + saved()).encode(),
    "padded title": ("Clinic list,,\n,,\n" + saved()).encode(),
    "title that is a column's name": ("Diagnosis\n" + saved()).encode(),
    "separator line": ("sep=;\r\n" + saved(";", "\r\n")).encode(),
    "empty rows": saved(end="\n\n,,\n  \n").encode(),
    "empty columns": saved(end=",,\n").encode(),
    "end-of-file mark": (saved() + "\x1a").encode(),
}


@pytest.mark.parametrize("columns", [[], ["DIAGNOSIS"]])
@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form, columns):
    (path := tmp_path / "t.csv").write_bytes(FORMS[form])
    table = read_table(path, columns=columns)
    assert (table.columns, table.rows()) == (HEADER, ROWS)


def test_any_cells_survive_any_separator(tmp_path):
    rng = random.Random(0)
    for _ in range(60):
        rows = [tuple("x" + "".join(rng.choices(',;\t|"\n aé', k=4)) for _ in HEADER) for _ in range(4)]
        with (path := tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=rng.choice(",;\t|")).writerows([HEADER, *rows])
        assert read_table(path, columns=["diagnosis"]).rows() == rows


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("t.csv", "dx\nInfarction, Myocardial\nasthma\n", [("Infarction, Myocardial",), ("asthma",)]),
        ("t.csv", 'dx\n"Infarction, Myocardial"\n', [("Infarction, Myocardial",)]),
        ("t.csv", 'dx,n\n5" wound,1\n2" cut\n', [('5" wound', "1"), ('2" cut', None)]),
        ("t.tsv", 'dx\tn\n"stiff" neck\t1\n"open\t2\n', [('"stiff" neck', "1"), ('"open', "2")]),
        ("t.tsv", "# Report\n# dx\tn\n#\nasthma\t1\n", [("asthma", "1")]),
        ("t.csv", 'n, dx\n1, "a, b"\n2, c\n', [("1", "a, b"), ("2", "c")]),
        ("t.csv", "dx,n\nasthma\0,1\n", [("asthma\0", "1")]),
        ("t.csv", "dx,n\n", []),
        ("t.jsonl", '\ufeff{"dx": "a", "n": 7}\r\n\r\n{"n": "007", "dx": null}', [("a", "7"), (None, "007")]),
    ],
)
def test_odd_but_clear_files(tmp_path, name, text, rows):
    (path := tmp_path / name).write_bytes(text.encode())
    assert read_table(path, columns=["dx"]).rows() == rows


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        (
            "t.csv",
            b"id,diagnosis\n1,a\n",
            't.csv has no column "dx". Its columns: id, diagnosis. Pass one with --column.',
        ),
        ("t.csv", b"id,dx\n1,a\n2,b, c\n3,d\n", "row 3 has more cells than the header"),
        ("t.csv", b'id,dx\n1,a\n2,"b\n3,c\n', "row 3: a cell opens with a double quote"),
        ("t.csv", b"dx,dx\na,b\n", 'more than one column "dx"'),
        ("t.csv", b"DX,Dx\na,b\n", 'more than one column "dx"'),
        ("t.csv", b"\n\n", "is empty"),
        ("t.csv", b"PK\x03\x04\x14\x00\x00\x00", "is a workbook or another Office or zip file"),
        ("t.csv", b"\xef\xbb\xbfdx\nM\xe9ni\xe8re\n", "Name its encoding"),
        ("t.csv", "dx\nasthma\n".encode("utf-16-le"), "Name its encoding"),
        ("t.csv", "dx\nasthma\n".encode("utf-32"), "Name its encoding"),
        ("t.csv", b"dx\n\x81\xe9\n", "Name its encoding"),
        ("t.csv", b"\xff\xfe", "is empty"),
        ("t.csv.gz", gzip.compress(b"dx\na\n", mtime=0)[:-5], "cut off"),
        ("t.jsonl", b'{"dx": "a"}\n\n{"dx": \n', "line 3 is not a JSON object"),
        ("t.jsonl", b'["dx"]\n', "line 1 is not a JSON object"),
        ("t.xlsx", b"dx\na\n", "is not a workbook"),
        ("t.parquet", b"dx\na\n", "cannot be read as Parquet"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, name, data, message):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(CtermError) as error:
        read_table(path, columns={"dx": "--column"})
    assert message in str(error.value)


def test_no_column_is_lost_to_its_name(tmp_path):
    (path := tmp_path / "t.csv").write_text(",dx,x,x,*,^a$\n0,a,b,c,d,e\n")
    table = read_table(path, columns=["dx"])
    assert table.row(0, named=True) == {"column_1": "0", "dx": "a", "x": "b", "x_": "c", "*": "d", "^a$": "e"}


def test_a_column_is_found_in_any_case_but_the_exact_one_wins():
    frame = pl.DataFrame({" Free  Text ": [], "dx": [], "DX": []})
    assert [find_column(frame, name, "t") for name in ["free text", "DX"]] == [" Free  Text ", "DX"]


def test_text_keeps_its_line_ends_and_takes_a_named_encoding(tmp_path):
    (path := tmp_path / "t.txt").write_bytes("żółć\r\nb\r".encode("cp1250"))
    assert read_text(path, "cp1250") == "żółć\r\nb\r"
    for encoding, message in [("utf-8", "is not utf-8 text"), ("klingon", "no encoding")]:
        with pytest.raises(CtermError, match=message):
            read_text(path, encoding)


def test_a_workbook_with_a_cover_a_title_and_typed_cells(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    values = [
        "007",
        7,
        1.23456789012345,
        1e-12,
        datetime.date(2024, 1, 2),
        datetime.time(3, 4),
        "2024-01-02 00:00:00",
        "NA",
        "1.50",
    ]
    for name in ["May", "June"]:
        sheet = book.create_sheet(name)
        sheet["B2"] = "Clinic list"
        for row in [[], [None, "DX", "value"], [], *([None, name, value] for value in values)]:
            sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path, columns=["dx"], row_numbers="row")
    assert table["value"].to_list() == [
        "007",
        "7",
        "1.23456789012345",
        "1e-12",
        "2024-01-02",
        "03:04:00",
        "2024-01-02 00:00:00",
        "NA",
        "1.50",
    ]
    assert table.row(0, named=True) == {"row": 6, "DX": "May", "value": "007"}
    assert "not June" in caplog.text
    assert read_table(path, sheet="june")["DX"][0] == "June"
    with pytest.raises(CtermError, match="Its columns: DX, value"):
        read_table(path, columns=["term"])
    with pytest.raises(CtermError, match="Its sheets: Sheet, May, June"):
        read_table(path, sheet="July")
