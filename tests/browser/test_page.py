"""A person's jobs, in chromium, against `cterm serve` in its own process."""

import csv
import re
import shutil
import subprocess

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from support import serving

import cterm
from cterm.db.journal import journal_of

VISITS = (
    "id,dx\n1,asthma\n2,zorblax\n3,zorblax\n4,zorblax\n5,severe asthma\n6,severe asthma\n7,<img src=x "
    "onerror=alert(1)>\n8,heart attack\n"
)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context().new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
        assert faults == []


@pytest.fixture
def db(tree_db, tmp_path):
    return shutil.copy(tree_db, tmp_path / "served.duckdb")


def upload(page, address, name, data):
    page.goto(f"{address}/jobs")
    page.get_by_label("A spreadsheet of terms").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": data}
    )
    page.get_by_role("button", name="Upload").dblclick()


def mapped(page, address):
    """Map the visits, open their review, and give the job's path."""
    upload(page, address, "visits.csv", VISITS.encode())
    page.get_by_label("The column of terms").select_option("dx")
    page.get_by_label("Codes from").select_option("ICD10CM")
    page.get_by_role("button", name="Map", exact=True).dblclick()
    review = page.get_by_role("link", name="Review (3 to do)")
    review.wait_for(timeout=60_000)
    job = page.url.removeprefix(address)
    with page.expect_navigation():
        review.click()
    return job


def press(page, key, then):
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator("main")).to_contain_text(then)


def test_try_search_and_browse_keep_their_results_and_no_text_in_an_address(page, tree_db):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with serving(tree_db) as (_, address):
        page.goto(address)
        page.get_by_label("Term", exact=True).fill("bronchial asthma")
        press(page, "Enter", "J45.909 Unspecified asthma")
        page.locator("#answer a").click()
        page.go_back()
        page.reload()
        expect(page.locator("#answer")).to_contain_text("Asthma")
        page.get_by_label("Note").fill("No fever. Mother had asthma.")
        page.get_by_role("button", name="Find the concepts").click()
        expect(page.locator(".note mark.negated")).to_contain_text("fever")
        with page.expect_navigation():
            page.get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").press_sequentially("hemo an")
        page.wait_for_load_state("networkidle")
        page.get_by_role("link", name="Hemolytic Anemia").click()
        expect(page.get_by_role("link", name="Anemia", exact=True)).to_be_visible()
        page.go_back()
        expect(page.get_by_role("link", name="Hemolytic Anemia")).to_be_visible()
        page.get_by_role("link", name="Patterns").click()
        expect(page.get_by_role("columnheader", name="Examples")).to_be_visible()
    assert not [each for each in addresses if re.search("asthma|fever|hemo", each)]


def test_map_review_by_keyboard_audit_and_survive_a_kill(page, db):
    with serving(db, stderr=subprocess.PIPE) as (process, address):
        job = mapped(page, address)
        page.keyboard.type("cour word")
        page.keyboard.press("Enter")
        page.keyboard.type("/pyrex")
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("button", name="Choose Fever")).to_be_focused()
        press(page, "Enter", "(5 of 8)")
        press(page, "n", "(7 of 8)")
        press(page, "u", "(5 of 8)")
        press(page, "a", "(7 of 8)")
        expect(page.locator("#term")).to_have_text("<img src=x onerror=alert(1)>")
        press(page, "f", "Nothing is left")
        page.get_by_role("link", name="audit the confident matches").click()
        with page.expect_navigation():
            page.get_by_role("button", name="Draw a sample").click()
        press(page, "a", "1 right of 1")
        press(page, "f", "Estimated precision 50% by rows")
        process.kill()
        assert "zorblax" not in process.stderr.read()

    with serving(db) as (_, address):
        page.goto(address + job)
        page.get_by_label("Format").select_option("csv")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
        assert [row["concept_id"] for row in rows[1:5]] == ["C10", "C10", "C10", "C04"]
        assert {rows[0]["status"], rows[7]["status"]} == {"matched", "doubtful"}
        page.get_by_role("link", name="Delete this file").click()
        page.get_by_role("button", name="Delete this file").click()
        expect(page.locator("main")).to_contain_text("None yet")
    assert not journal_of(db).exists()
    assert cterm.list_reviews(db=db).filter(term="zorblax")["comment"].item() == "our word"


def test_ticks_outlast_a_search_and_a_mistake_and_each_tab_has_its_reviewer(page, db):
    with serving(db) as (_, address):
        job = mapped(page, address)
        page.get_by_label("Reviewer").fill("Ann")
        other = page.context.new_page()
        other.goto(f"{address}{job}/review")
        other.get_by_label("Reviewer").fill("Bo")
        with other.expect_navigation():
            other.get_by_role("button", name="Set").click()
        press(other, "n", "Saved")

        with page.expect_navigation():
            page.get_by_role("link", name="severe asthma").click()
        page.keyboard.press("Shift+Digit1")
        for text, name in [("pyrex", "Fever"), ("nothing such", None), ("pleur", "Pleural Effusion")]:
            page.get_by_label("Search by name or code").fill(text)
            page.get_by_label(f"Tick {name}").check() if name else page.get_by_text(
                "No concept has"
            ).wait_for()
        page.get_by_label("Ids or codes").fill("I10|C999")
        press(page, "Enter", "Nothing was saved")
        page.get_by_label("Ids or codes").fill("I10")
        press(page, "Enter", "Saved")
    decided = cterm.list_reviews(db=db).select(
        "reviewer", pl.col("concept_id").str.split("|").list.sort(), "codes"
    )
    assert decided.rows() == [
        ("Ann", ["C04", "C05", "C10", "C26"], "ICD10CM:J45.909|ICD10CM:I10"),
        ("Bo", None, None),
    ]


def test_the_rows_that_are_shown_are_mapped_and_no_screen_scrolls_sideways(page, db):
    def fits():
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, page.url

    page.set_viewport_size({"width": 390, "height": 800})
    with serving(db) as (_, address):
        upload(page, address, f"{'long' * 20}.csv", f"{'x' * 90},asthma\n2,fever\n".encode())
        expect(page.locator("#count")).to_contain_text("1 row will")
        fits()
        page.get_by_role("combobox", name="Header").select_option("No header")
        expect(page.locator("#count")).to_contain_text("2 rows will")
        page.get_by_label("The column of terms").select_option("column_1")
        page.get_by_role("button", name="Map", exact=True).click()
        expect(page.locator("main")).to_contain_text("All 2 rows", timeout=60_000)
        job = page.url
        for path in "/review", "/review?show=audit", "/delete", "":
            page.goto(job + path)
            fits()
        page.goto(f"{address}/jobs")
        expect(page.locator("td a")).to_have_count(1)
        for path in "/jobs", "/search?q=a", "/concepts/C04", "/patterns", "/nowhere", "/":
            page.goto(address + path)
            fits()
        page.get_by_label("Note").fill("Acute lymphoblastic leukemia. Stop acetylsalicylic acid 81 mg.")
        with page.expect_navigation():
            page.get_by_role("button", name="Find the concepts").click()
        fits()
