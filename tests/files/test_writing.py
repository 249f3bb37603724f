import csv
import datetime

import openpyxl
import polars as pl
import pytest

from cterm import CtermError
from cterm.files.output import TABLE_FORMATS, replacing, write_batches, write_table
from cterm.files.tables import read_table

RISKY = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "-"]
SAFE = ["-5", "-0.25", "-1,5", "a=b", "007", "<r><t>x</t></r>", "{=1}", "http://example.org"]


@pytest.mark.parametrize(("name", "separator"), [("o.csv", ","), ("o.tsv", "\t")])
def test_no_text_cell_becomes_a_formula(tmp_path, name, separator):
    write_table(pl.DataFrame({"=head": RISKY + SAFE}), tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        cells = [row[0] for row in csv.reader(file, delimiter=separator)]
    assert cells == ["'" + cell for cell in ["=head", *RISKY]] + SAFE


def test_excel_gets_text_cells(tmp_path):
    texts = [text for text in RISKY + SAFE if "\r" not in text]
    write_table(pl.DataFrame({"=head": texts}), tmp_path / "o.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "o.xlsx").active["A"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (text, "s", None) for text in ["=head", *texts]
    ]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_batches_of_any_types_make_one_table(tmp_path, format):
    frame = pl.DataFrame(
        {
            "*": ["a", "b"],
            "list": [["x", "y"], []],
            "nested": [{"k": [1]}, None],
            "day": [datetime.date(2024, 1, 2), None],
            "span": [datetime.timedelta(1), None],
            "bytes": [b"\xff", None],
        }
    )
    with (path := tmp_path / f"o.{format}").open("wb") as file:
        write_batches([frame, frame], file, format)
    table = read_table(path)
    assert table.columns == frame.columns
    assert table.get_column("*").to_list() == list("abab")
    assert str(table["day"][2]) == "2024-01-02"


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "o.xlsx").write_text("old")
    with pytest.raises(CtermError, match="an Excel cell holds 32,767"):
        write_table(pl.DataFrame({"a": ["x" * 40_000]}), path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("o.xlsx", "old")]


def test_an_input_is_not_replaced_under_another_name(tmp_path):
    (source := tmp_path / "in.csv").write_text("old")
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(CtermError, match="is an input"), replacing(link, inputs=[source]):
        pass


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(CtermError, match=r"Cannot write .*nowhere"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "nowhere" / "o.csv")
