"""A person's jobs, in chromium, against `cterm serve` in its own process."""

import csv
import shutil
import subprocess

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
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
        assert faults == []


def test_try_search_and_browse(page, tree_db):
    with serving(tree_db) as (_, address):
        page.goto(address)
        page.get_by_label("Term", exact=True).fill("haemolytic anaemias")
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text("Hemolytic Anemia")
        page.get_by_label("Note").fill("No fever. Mother had asthma.")
        page.get_by_role("button", name="Find the concepts").click()
        expect(page.locator(".note mark.negated")).to_contain_text("fever")
        page.get_by_role("link", name="Search").click()
        page.get_by_role("searchbox").press_sequentially("hemo an")
        page.get_by_role("link", name="Hemolytic Anemia").click()
        expect(page.get_by_role("link", name="Anemia", exact=True)).to_be_visible()
        page.get_by_role("link", name="Patterns").click()
        expect(page.get_by_role("columnheader", name="Examples")).to_be_visible()


def test_map_review_by_keyboard_audit_and_survive_a_kill(page, tree_db, tmp_path):
    def press(key, then):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("main")).to_contain_text(then)

    db = shutil.copy(tree_db, tmp_path / "served.duckdb")
    (tmp_path / "visits.csv").write_text(VISITS)
    with serving(db, stderr=subprocess.PIPE) as (process, address):
        page.goto(f"{address}/jobs")
        page.get_by_label("A spreadsheet of terms").set_input_files(tmp_path / "visits.csv")
        page.get_by_role("button", name="Upload").click()
        page.get_by_label("The column of terms").select_option("dx")
        page.get_by_label("Codes from").select_option("ICD10CM")
        page.get_by_role("button", name="Map", exact=True).click()
        job = page.url.removeprefix(address)
        page.get_by_role("link", name="Review (3 to do)").click(timeout=60_000)
        page.wait_for_load_state()

        page.keyboard.type("cour word")
        page.keyboard.press("Enter")
        page.keyboard.type("/pyrex")
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("button", name="Choose Fever")).to_be_focused()
        press("Enter", "(5 of 8)")
        press("n", "(7 of 8)")
        press("u", "(5 of 8)")
        press("a", "(7 of 8)")
        expect(page.locator("#term")).to_have_text("<img src=x onerror=alert(1)>")
        press("f", "Nothing is left")
        page.get_by_role("link", name="audit the confident matches").click()
        with page.expect_navigation():
            page.get_by_role("button", name="Draw a sample").click()
        press("a", "1 right of 1")
        press("f", "Estimated precision 50%")
        process.kill()
        assert "zorblax" not in process.stderr.read()

    with serving(db) as (_, address):
        page.goto(address + job)
        page.get_by_label("Format").select_option("csv")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
        assert [row["concept_id"] for row in rows[:5]] == ["C04", "C10", "C10", "C10", "C04"]
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Delete this file").click()
        expect(page.locator("main")).to_contain_text("None yet")
    assert not journal_of(db).exists()
    assert cterm.list_reviews(db=db).filter(term="zorblax")["comment"].item() == "our word"
