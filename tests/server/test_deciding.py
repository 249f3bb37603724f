"""What is saved is what the reviewer did, for the rows that it was done for."""

import random
import re
import shutil

import polars as pl
import pytest
from fastapi.testclient import TestClient
from server.driving import Job, field

import cterm
from cterm.api.live import LiveDatabase
from cterm.server import audit
from cterm.server.app import make_app

ASTHMA, FEVER = "C04\tICD10CM:J45.909", "C10\t"
MIXED = """term,fluid,to,note
Glucose,Serum,LOINC,
Glucose,Urine,LOINC,
Glucose,,LOINC,
calcium,,RxNorm,
calcium,,LOINC,
RA,,,RA flare with joint swelling; on methotrexate
RA,,,Echo: dilated RA and RV
"""


def decisions(db, *columns):
    return cterm.list_reviews(db=db).select(columns).rows()


def ticked(page):
    return re.findall(r'name="ticked" value="([^"]*)"[^>]* checked', page.text)


def test_a_decision_stays_with_its_details_target_and_long_form(mixed_db, tmp_path):
    db = shutil.copy(mixed_db, tmp_path / "served.duckdb")
    with TestClient(make_app(LiveDatabase(db)), base_url="http://localhost") as client:
        job = Job(client, MIXED).mapped(column="term", details="fluid", to_column="to", context="note")
        before = job.rows()
        assert "All (7)" in job.get("review").text
        for term, having in [("glucose", "(none)"), ("calcium", "RxNorm"), ("ra", "rheumatoid")]:
            job.decide(term, having, action="chosen", typed="3")
        after = job.rows()
        assert [at for at, row in enumerate(after) if row["stage"] == "reviewed"] == [2, 3, 5]
        for at in 0, 1, 4, 6:
            assert [after[at][name] for name in ("concept_id", "status")] == [
                before[at][name] for name in ("concept_id", "status")
            ]

        saved = job.decide("glucose", "(none)", action="chosen", typed="103-2", widen="details")
        assert [row["code_LOINC"] for row in job.rows()[:3]] == ["103-2"] * 3 and "Decided (5)" in saved.text
        job.decide("glucose", "Urine", action="none")
        job.undo(job.decide("glucose", "Urine", action="chosen", typed="2", widen=["details", "target"]))
        assert [row["concept_id"] for row in job.rows()[:3]] == ["5", "", "5"]

        assert "OMOP source" in job.get().text
        job.get("download", format="omop")
        assert "source codes have rows with different answers" in job.get().text


def test_what_is_ticked_and_typed_is_all_kept_with_its_codes(job, served):
    mistake = job.decide("zorblax", action="chosen", ticked=[FEVER, ASTHMA], typed="I10|C999")
    assert (mistake.status_code, ticked(mistake)) == (
        400,
        [FEVER, ASTHMA],
    ) and 'value="I10|C999"' in mistake.text
    again = job.decide("zorblax", action="find", ticked=ASTHMA, find="pleural")
    assert ticked(again) == [ASTHMA] and "Pleural Effusion" in again.text
    assert job.decide("zorblax", action="none", typed="I10").status_code == 400
    job.decide("zorblax", action=FEVER, ticked=ASTHMA, typed="i10")
    assert decisions(served, "concept_id", "codes") == [("C04|C10|C05", "ICD10CM:J45.909|ICD10CM:I10")]
    job.decide("zorblax", action="chosen", ticked=ASTHMA, typed="C05")
    assert job.rows()[1]["code_ICD10CM"] == "J45.909|I10"


def test_undo_brings_back_the_reviewer_comment_and_flag(job, served):
    job.decide("zorblax", action=FEVER, reviewer="Ann", comment="ward slang")
    job.decide("zorblax", action="flag", reviewer="Bo", comment="ask the ward")
    before = cterm.list_reviews(db=served)
    saved = job.decide("zorblax", action="none", reviewer="Cy")
    assert "Clashes (1)" in saved.text
    page = job.undo(saved, reviewer="Cy").text
    assert cterm.list_reviews(db=served).equals(before) and "Flagged (1)" in page and "Clashes" not in page
    last = cterm.list_reviews(db=served, history=True).tail(3).select("reviewer", "decision", "comment")
    assert last.rows() == [
        ("Cy", "forget", "Undo"),
        ("Ann", "another", "ward slang"),
        ("Bo", "flag", "ask the ward"),
    ]


@pytest.mark.parametrize(("view", "action"), [("all", "none"), ("audit", FEVER), ("audit", "right")])
def test_a_clash_is_shown_until_it_was_seen(job, served, view, action):
    job.post("audit", size=5)
    stale = job.form("heart attack")
    job.decide("heart attack", action="C09\t", reviewer="Ann")
    mistake = job.post(f"review?show={view}", **stale, action="chosen", typed="C999")
    clash = job.post(f"review?show={view}", **stale | {"seen": field(mistake, "seen")}, action=action)
    assert clash.status_code == 409 and "Ann decided on C09" in clash.text
    assert decisions(served, "concept_id") == [("C09",)]
    assert job.post("review", **stale | {"seen": field(clash, "seen")}, action=action).status_code == 200


def test_many_are_accepted_and_a_filter_needs_no_accent(client):
    job = Job(client, "dx\nsevere Sjögren's syndrome\nsevere asthma\n").mapped(column="dx")
    found = job.post("filter", q="SJOGREN")
    assert (
        "Sjögren" in found.text and "severe asthma" not in found.text and "sj" not in str(found.url).lower()
    )
    boxes = re.findall(r'name="ticked" value="(\d+:[^"]*)"', job.get("review").text)
    assert "Nothing is left" in job.post("review", action="many", ticked=boxes).text


def test_the_audit_has_automatic_matches_and_agrees_with_the_data(client, served):
    terms = ["asthma"] * 6 + ["heart attack", "fever", "hepatitis", "pneumonia", "zorblax"]
    job = Job(client, "\n".join(terms), "terms.txt").mapped(column="term")
    job.decide("pneumonia", action="accept")
    sample = job.post("audit", size=30).text
    assert "hepatitis" in sample and "pneumonia</a>" not in sample and "zorblax" not in sample
    for term, action in [("asthma", "right"), ("heart", "wrong"), ("fever", "right"), ("hepatitis", "C24\t")]:
        page = job.decide(term, view="audit", action=action).text
    assert "50% by distinct terms" in page and "78% by rows" in page
    assert [(row["status"], row["concept_id"]) for row in job.rows()][6] == ("doubtful", "")
    assert cterm.Normalizer(served).normalize("heart attack").concept_id is None

    job.undo(job.decide("heart", action="accept"))
    job.decide("asthma", action="none")
    assert "1 right of 4" in job.get("review", show="audit").text
    stale = {"mapping": field(job.get("review"), "mapping"), **job.form("zorblax")}
    assert "1 right of 4" in job.mapped(column="term").get("review", show="audit").text
    assert "was mapped again" in job.post("review", **stale, action="none").text
    cterm.forget_reviews("heart attack", db=served)
    assert "1 right of 3" in job.get("review", show="audit").text


def test_the_estimates_cover_the_truth_when_a_few_terms_have_most_rows():
    assert audit.wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    chance, rows, covered = random.Random(1), [10_000 // rank + 1 for rank in range(1, 400)], 0
    sizes = pl.Series([1 / len(rows) + each / sum(rows) for each in rows])
    chances = audit._chances(sizes, 60)
    assert chances.sum() == pytest.approx(60) and chances.max() == 1
    for _ in range(200):
        right = [chance.random() < 0.85 for _ in rows]
        drawn = sorted(range(len(rows)), key=lambda at: chance.random() / sizes[at])[:60]
        found = audit.estimate([(right[at], rows[at], chances[at]) for at in drawn], len(rows), sum(rows))
        covered += (
            found.low
            <= sum(each for each, is_right in zip(rows, right, strict=True) if is_right) / sum(rows)
            <= found.high
        )
    assert covered >= 185


def test_a_query_after_the_server_gives_the_downloads_answers(client, served, tmp_path):
    text = "term\nwheezy chest\nwheezy chests\nWheezy chest.\nchest wheezy\nasthma\nfever\n"
    (tmp_path / "in.csv").write_text(text)

    def queried():
        with cterm.Normalizer(served) as normalizer:
            cterm.map_file(tmp_path / "in.csv", tmp_path / "out.csv", normalizer=normalizer)
        return b"\xef\xbb\xbf" + (tmp_path / "out.csv").read_bytes()

    job = Job(client, text).mapped(column="term")
    job.decide("wheezy chest", "chest</a>", action="C04\t")
    job.decide("fever", action="flag")
    before = job.get("download", format="csv").content
    client.app.state.live.fold()
    assert queried() == before
    cterm.train(db=served)
    assert before != queried() == job.get("download", format="csv").content and "map again" in job.get().text


def test_an_upload_of_the_last_release_keeps_its_audit(connect, job):
    (upload,) = job.client.app.state.uploads.all()
    terms = pl.read_parquet(upload.folder / "terms.parquet")
    places = dict(terms["term", "place"].rows())
    terms.drop("unit", "question", "target", "long_form").write_parquet(upload.folder / "terms.parquet")
    (upload.folder / "audit.json").write_text(
        f"[[{places['asthma']}, true], [{places['heart attack']}, null]]"
    )
    upload.saved(learning="", cterm_version="0.1.0", separator=None, header_row=None)
    with connect() as job.client:
        page = job.finished().get("review", show="audit").text
    assert "1 right of 1" in page and 'id="term">heart attack' in page
