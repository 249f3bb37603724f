"""Files in which a careless reader loses rows without a word."""

import csv
import io
import re
from zipfile import ZipFile

import openpyxl
import pytest

from cterm.files.tables import read_table


@pytest.fixture
def query(cli, mini_db):
    def run(path, *options):
        done = cli(
            "query", "--input", path, *options, "--db", mini_db, "--stages", "exact", "--format", "csv"
        )
        done.terms = [row["term"] for row in csv.DictReader(io.StringIO(done.out))]
        return done

    return run


def workbook(path, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def test_a_cell_that_reads_term_is_no_header(query, tmp_path):
    (tmp_path / "births.csv").write_text("delivery\npreterm\nterm\npost-term\n")
    assert query(tmp_path / "births.csv").terms == ["preterm", "term", "post-term"]


def test_rows_between_stray_quotes_are_kept_or_reported(query, tmp_path):
    (tmp_path / "cuts.csv").write_text('id,dx\n1,"\n2,fever\n3,"\n4,asthma\n')
    run = query(tmp_path / "cuts.csv", "--column", "dx")
    assert "fever" in run.terms or "quote" in run.err


def respelled(path, change):
    """The workbook with its sheet's XML as another program would write it."""
    with ZipFile(path) as book:
        members = {name: book.read(name).decode() for name in book.namelist()}
    with ZipFile(path, "w") as book:
        for name, xml in members.items():
            book.writestr(name, change(xml) if name.endswith("sheet1.xml") else xml)
    return path


SPELLINGS = {
    "plain": lambda xml: xml,
    "single quotes": lambda xml: xml.replace('"', "'"),
    "prefixes": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "no places": lambda xml: re.sub(r' r="\w+"', "", xml),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_merged_cells_and_formulas_without_a_result(query, tmp_path, spelling):
    rows = [["id", "dx"], [1, "fever"], [2, None], [3, "=B2"]]
    path = workbook(tmp_path / "m.xlsx", rows, lambda sheet: sheet.merge_cells("B2:B3"))
    run = query(respelled(path, SPELLINGS[spelling]), "--column", "dx")
    assert run.terms[:2] == ["fever", "fever"]
    assert "1 formulas, the first in B4" in run.err


def test_a_sheet_that_names_no_real_cell_is_called_damaged(query, tmp_path):
    path = workbook(tmp_path / "m.xlsx", [["dx"], ["fever"]], lambda sheet: sheet.merge_cells("A2:A3"))
    run = query(respelled(path, lambda xml: xml.replace("A2:A3", "?:?")))
    assert (run.code, "damaged" in run.err) == (1, True)


def test_a_far_cell_is_named_or_passed_over(query, tmp_path):
    path = workbook(
        tmp_path / "far.xlsx", [["dx"], ["fever"]], lambda sheet: sheet.cell(900_000, 16_000, " ")
    )
    run = query(path, "--column", "dx")
    assert run.terms == ["fever"] or (run.code == 1 and "900000" in run.err)


def test_a_workbook_under_another_name_is_called_one(query, tmp_path):
    run = query(workbook(tmp_path / "book.csv", [["dx"], ["fever"]]))
    assert (run.code, "workbook" in run.err) == (1, True)


def test_rounded_ids_are_refused(cli, tmp_path):
    (tmp_path / "v.csv").write_text("id,name\n9.87654E+14,Fever\n9.87654E+14,Cough\n")
    run = cli("build-db", tmp_path / "v.csv", "--db", tmp_path / "x.duckdb")
    assert (run.code, "9.87654E+14" in run.err) == (1, True)


@pytest.mark.parametrize("separator", ";\t")
def test_a_comma_in_the_last_row_does_not_make_it_the_header(tmp_path, separator):
    (tmp_path / "v.csv").write_text("id;name\n1;Cough\n2;Fever, high\n".replace(";", separator))
    assert read_table(tmp_path / "v.csv")["name"].to_list() == ["Cough", "Fever, high"]
