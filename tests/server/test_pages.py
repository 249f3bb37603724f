import csv
import html
import io
import re
import stat
from urllib.parse import parse_qs

import pytest

import cterm
from cterm.api.live import LiveDatabase
from cterm.db.journal import journal_of
from cterm.server.upload_review import wilson_interval


def field(page, name):
    return html.unescape(re.search(rf'class="term".*?name="{name}" value="([^"]*)"', page.text, re.S)[1])


def decide(client, job, term, view="all", **form):
    page = client.get(f"{job}/review", params={"show": "all", "q": term})
    seen = {name: field(page, name) for name in ("place", "seen")}
    return client.post(f"{job}/review?show={view}", data=seen | form)


def downloaded(client, job):
    return {
        row["id"]: row for row in csv.DictReader(io.StringIO(client.get(f"{job}/download?format=csv").text))
    }


def test_the_pages_that_look(client):
    assert "Myocardial Infarction" in client.post("/", data={"term": "heart atack", "to": "ICD10CM"}).text
    assert "/concepts/C05" in client.post("/", data={"term": "4019", "from_source": "ICD9CM"}).text
    page = client.post("/", data={"note": "<script>x</script> No fever. Stop aspirin."}).text
    assert "<caption>Medications</caption>" in page
    assert "<script>x" not in page and re.search(r'<mark class="DISO negated"', page)
    assert "/concepts/C26" in client.get("/search?q=pleu").text
    assert "/concepts/C02" in client.get("/concepts/C03").text
    assert "Kept the concept" in client.get("/patterns?q=ae").text
    assert "nothing at this address" in client.get("/nowhere").text


def test_a_file_is_mapped_reviewed_and_downloaded(client, connect, job, served):
    page = client.get(f"{job}/review").text
    assert "<b>=1" not in page and "<i>visits" not in page
    assert re.search('id="term">zorblax<', page) and "(2 of 7)" in page

    assert "C10" in client.get(f"{job}/found?find=pyre").text
    saved = decide(client, job, "zorblax", action="chosen", typed="ICD10CM:J45.909", comment="<u>local")
    assert "(5 of 7)" in saved.text
    assert decide(client, job, "severe", action="accept").status_code == 200
    rows = downloaded(client, job)
    assert [rows[id]["code_ICD10CM"] for id in "238"] == ["J45.909"] * 3
    assert (rows["4"]["stage"], rows["4"]["relation"], rows["1"]["stage"]) == ("reviewed", "broader", "exact")
    for format in "xlsx", "tsv", "parquet", "jsonl", "sssom":
        assert client.get(f"{job}/download?format={format}&explain=true").status_code == 200
    assert "OMOP" in client.get(f"{job}/download?format=omop").text

    # Other readers see the journal, and a writer folds it in.
    assert cterm.Normalizer(served).normalize("zorblax").stage == "reviewed"
    history = cterm.list_reviews(db=served, history=True)
    assert history["comment"].to_list() == ["<u>local", None]
    assert stat.S_IMODE(journal_of(served).stat().st_mode) == 0o600
    LiveDatabase(served).fold()
    assert not journal_of(served).exists() and cterm.list_reviews(db=served, history=True).equals(history)

    folder = client.app.state.uploads.all()[0].folder
    assert not any(
        each.stat().st_mode & 0o077 for each in [folder, *folder.glob("*.*t"), *folder.glob("input*")]
    )
    with connect() as restarted:
        assert "(6 of 7)" in restarted.get(job).text
        restarted.post(f"{job}/delete")
        assert restarted.get(job).status_code == 404 and not folder.exists()


def test_undo_flags_clashes_and_the_audit(client, job, served, tmp_path):
    def concepts(term):
        return cterm.Normalizer(served).normalize(term).concept_ids

    stale = {name: field(client.get(f"{job}/review"), name) for name in ("place", "seen")}
    decide(client, job, "zorblax", action="chosen", ticked=["C10\t", "C11\t"])
    client.post("/reviewer", data={"name": "Second"})
    clash = client.post(f"{job}/review", data=stale | {"action": "none"})
    assert clash.status_code == 409 and "decided on C10, C11" in clash.text
    saved = decide(client, job, "zorblax", action="none")
    assert "Clashes (1)" in saved.text and concepts("zorblax") == []
    client.post(f"{job}/review?done={parse_qs(saved.url.query.decode())['done'][0]}", data={"action": "undo"})
    assert concepts("zorblax") == ["C10", "C11"]
    assert decide(client, job, "zorblax", action="chosen", typed="C999").status_code == 400
    assert "Flagged (1)" in decide(client, job, "1+1", action="flag").text
    ticked = re.findall(r'name="ticked" value="(\d+:[^"]*)"', client.get(f"{job}/review").text)
    assert "Nothing is left" in client.post(f"{job}/review", data={"action": "many", "ticked": ticked}).text

    assert "Right <kbd>" in client.post(f"{job}/audit", data={"size": 5}).text
    decide(client, job, "heart attack", "audit", action="right")
    page = client.post(
        f"{job}/review?show=audit",
        data={"place": field(client.get(f"{job}/review?show=audit"), "place"), "action": "C09\t"},
    )
    assert "Estimated precision 50%" in page.text and concepts("asthma") == ["C09"]

    (tmp_path / "d.csv").write_text("term,decision\nzorblax,none\n")
    assert cterm.import_review(tmp_path / "d.csv", db=served, reviewer="Third").changed == 1
    assert concepts("asthma") == ["C09"]
    assert "Third" in client.get(f"{job}/review?show=clash").text


@pytest.mark.parametrize(
    ("name", "data"), [("a.xlsx", "not a workbook"), ("../../b.csv", ""), ("c.csv", "dx\n")]
)
def test_an_unreadable_upload_is_refused_and_not_kept(client, name, data):
    response = client.post("/jobs", files={"file": (name, data)})
    assert response.status_code == 400 and name[-5:] in response.text and "uploads" not in response.text
    assert not list(client.app.state.uploads.folder.iterdir())


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
