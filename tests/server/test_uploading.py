"""An upload loses no row, and a job says how it is doing."""

import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from server.driving import Job

from cterm.files.header import Layout
from cterm.server import upload_mapping
from cterm.server.uploads import Upload


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def shown(page):
    """The layout that the Map button would send, and the count beside it."""
    form = page.text.partition('/map"')[2]
    layout = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))
    return layout, int(re.search(r"(\d+) rows? will be mapped", page.text)[1])


def test_fuller_rows_far_down_are_no_header(client):
    rows = [
        ["id", "dx"],
        *([at, "asthma"] for at in range(60)),
        *([at, "fever", "a", "b", "c"] for at in range(40)),
    ]
    job = Job(client, workbook(data=rows), "a.xlsx")
    layout, count = shown(job.page)
    assert (layout["header_row"], count) == ("1", 100)
    ragged = Job(client, "id,dx\n1,asthma\n2,fever\n3,cold,a,b,c\n").page.text
    assert "row 4 has more cells than the header in row 1" in ragged
    assert len(job.mapped(**layout, column="dx").rows()) == 100


@pytest.mark.parametrize(
    ("name", "data", "chosen", "column", "terms"),
    [
        ("a.csv", "1,asthma\n2,fever\n", {"header_row": 0}, "column_2", ["asthma", "fever"]),
        ("a.csv", "Ward,3\nid,dx\n1,asthma\n", {"header_row": 2}, "dx", ["asthma"]),
        (
            "a.csv",
            "anemia, hemolytic\nfever\n",
            {"header_row": 0, "separator": "none"},
            "term",
            ["anemia, hemolytic", "fever"],
        ),
        ("a.csv", "a,b;dx\n1,5;asthma\n", {"separator": ";"}, "dx", ["asthma"]),
        ("a.csv", "dx\nŤažký\n".encode("cp1250"), {"encoding": "cp1250"}, "dx", ["Ťažký"]),
        ("a.txt", "id\tdx\n1\tSjögren\n".encode("utf-16"), {}, "dx", ["Sjögren"]),
        ("a.txt", "asthma\nfever, high\n", {}, "term", ["asthma", "fever, high"]),
        ("a.xlsx", workbook(old=[["dx"], ["cold"]], new=[["dx"], ["fever"]]), {}, "dx", ["fever"]),
        (
            "a.xlsx",
            workbook(old=[["dx"], ["cold"]], new=[["dx"], ["fever"]]),
            {"sheet": "old"},
            "dx",
            ["cold"],
        ),
        ("a.jsonl", '{"dx": "asthma"}\n', {}, "dx", ["asthma"]),
    ],
    ids=lambda each: "" if isinstance(each, bytes) else None,
)
def test_the_rows_that_are_shown_are_those_that_are_read(
    client, cli, served, name, data, chosen, column, terms
):
    job = Job(client, data, name)
    layout, count = shown(job.get("columns", **chosen))
    (upload,) = client.app.state.uploads.all()
    layout = Layout(**{key: value or None for key, value in layout.items()})
    layout = layout._replace(header_row=layout.header_row and int(layout.header_row))
    read = upload.saved(**layout._asdict(), columns={"term": column}).terms()
    assert (count, next(read.batches).mentions["term"].to_list()) == (len(terms), terms)
    options = [each for key, value in chosen.items() for each in (f"--{key.replace('_', '-')}", value)]
    options += ["--column", column] * (column != "term")
    run = cli("query", "--db", served, "--input", upload.source, "--format", "jsonl", *options)
    assert len(run.out.splitlines()) == count


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xlsx", "not a workbook", "not a workbook"),
        ("../../b.csv", "", "is empty"),
        ("c.csv", "dx\n", "no rows"),
        ("d.pdf", "%PDF-1.7\nasthma\n", "is a PDF"),
        ("e.xlsx", "%PDF-1.7\n", "is a PDF"),
        ("f.png", b"\x89PNG\r\n\x1a\n", "is a picture"),
        ("g.csv", b"\xff\xd8\xff\xe0JFIF\n1\n", "is a picture"),
    ],
)
def test_an_unreadable_upload_is_refused_and_not_kept(client, name, data, message):
    response = client.post("/jobs", files={"file": (name, data)})
    assert response.status_code == 400 and name[-5:] in response.text and message in response.text
    assert "uploads" not in response.text and not list(client.app.state.uploads.folder.iterdir())


def test_a_double_click_makes_one_job(client, monkeypatch):
    started = []
    monkeypatch.setattr(client.app.state.mapper._waiting, "put", started.append)
    with ThreadPoolExecutor(2) as pool:
        jobs = list(pool.map(lambda _: Job(client, "dx\nasthma\n"), range(2)))
        replies = list(pool.map(lambda job: job.post("map", column="dx").status_code, jobs))
    assert (len(client.app.state.uploads.all()), len(started), replies) == (1, 1, [200, 200])
    assert jobs[0].post("map", column="dx", to="ICD10CM").status_code == 400


def test_progress_moves_within_a_small_file(client, served, monkeypatch):
    Job(client, "\n".join(f"asthma {at}" for at in range(400)), "a.txt")
    (upload,), saved, counts = client.app.state.uploads.all(), Upload.saved, []
    monkeypatch.setattr(
        Upload, "saved", lambda self, **new: counts.append(new.get("done")) or saved(self, **new)
    )
    upload_mapping.map_upload(upload, served)
    assert len({each for each in counts if each and each < 400}) >= 3 and 400 in counts


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import nothing_such", "ModuleNotFoundError: No module named"),
        ("import os; os.abort()", "Abort"),
        ("import os; os.kill(os.getpid(), 9)", "was killed"),
    ],
)
def test_a_crash_gives_its_cause(client, monkeypatch, code, cause):
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: popen([sys.executable, "-c", code], **options)
    )
    page = Job(client, "dx\nasthma\n").mapped(column="dx").get().text
    assert cause in page and "disk" not in page


def test_the_form_has_the_options_of_a_query_and_the_download_opens_in_excel(client):
    job = Job(client, "dx\n4019\nSjögren's syndrome\n")
    job.mapped(column="dx", to="ICD10CM", from_source="ICD9CM", rollup="I10", min_confidence="0.6")
    assert [(row["code_ICD10CM"], row["rollup_ids"]) for row in job.rows()] == [("I10", "I10"), ("", "")]
    assert job.get("download", format="csv").content.startswith(b"\xef\xbb\xbfdx,")
    assert "OMOP" not in job.get().text and job.get("download", format="omop").status_code == 400
