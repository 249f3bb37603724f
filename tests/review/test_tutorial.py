"""Follow docs/tutorial.md on the starter: run its commands, and fill in the workbook as its table says."""

import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest

import cterm
from cterm.files.tables import read_table

DOCS = Path(__file__).parents[2] / "docs"


def fill_in(path, table):
    decisions = {
        term: cells for term, *cells in ([cell.strip() for cell in line.split("|")[1:-1]] for line in table)
    }
    book = openpyxl.load_workbook(path)
    for row in book["Review"].iter_rows(min_row=2):
        if cells := decisions.pop(row[0].value.lower(), None):
            row[8].value, row[9].value = cells
    assert not decisions, "the page decides terms that are not in the workbook"
    book.save(path)


@pytest.fixture
def starter():
    """The tests' one build of the starter."""
    with cterm.Normalizer() as normalizer:
        return normalizer.path


def test_the_tutorial(cli, starter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = r"^cat > (\S+) <<'END'\n(.*?)^END$|^cterm ([^\n]+)|^\|---[^\n]+\n(.*?)\n\n"
    printed = ""
    for file, text, command, table in re.findall(
        steps, (DOCS / "tutorial.md").read_text(), re.DOTALL | re.MULTILINE
    ):
        if file:
            Path(file).write_text(text)
        elif table:
            fill_in("review.xlsx", table.splitlines())
        elif command == "build-db --db clinic.duckdb":  # the same build, which need not be waited for twice
            shutil.copy(starter, "clinic.duckdb")
        else:
            run = cli(*shlex.split(command))
            assert run.code == 0, run.err
            printed += run.out

    assert re.search(r"diabetes mellitus +C0011849", printed)
    may = {row["Visit"]: row for row in read_table(Path("may-coded.xlsx")).iter_rows(named=True)}
    assert list(may) == [f"00{visit}" for visit in range(1, 8)]
    assert [may[visit]["codes_ICD10CM"] for visit in ["001", "002"]] == ["J45", "I21"]
    assert [may[visit]["stage"] for visit in ["004", "005", "006", "007"]] == ["reviewed"] * 4
    assert "migraine" in may["007"]["name"].lower()
    assert "touch of sugar\tskos:exactMatch\tUMLS:C0011849" in Path("may.sssom.tsv").read_text()
    assert read_table(Path("june-coded.csv"))["status"].to_list()[:2] == ["matched", "no_concept"]
    assert read_table(Path("review-june.xlsx"), sheet="Review")["term"].to_list() == ["gammy knee"]


def test_the_python_example_of_the_querying_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("visits.csv").write_text("diagnosis\nasthma\n")
    exec(re.search(r"```python\n(.*?)```", (DOCS / "querying.md").read_text(), re.DOTALL)[1], {})
    assert "['I21']" in capsys.readouterr().out
    assert read_table(Path("mapped.xlsx"))["codes_ICD10CM"].to_list() == ["J45"]
