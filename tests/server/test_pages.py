import re
import stat

import cterm
from cterm.api.live import LiveDatabase
from cterm.db.journal import journal_of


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


def test_what_is_typed_stays_out_of_the_address_and_comes_back(client):
    for path, form in [("/", {"term": "bronchial asthma"}), ("/search", {"q": "bronchial asthma"})]:
        first = client.post(path, data=form)
        assert "asthma" not in str(first.url) and client.get(first.url).text == first.text
        assert "/concepts/C04" in first.text
    assert "Type it again" in client.get("/?asked=0123").text


def test_a_diagnosis_gets_its_code_with_no_option_and_every_code_its_title(client):
    page = client.post("/", data={"term": "HTN"}).text
    assert re.search(r"I10</code> Essential \(primary\) hypertension", page)
    assert "ICD10CM</dt>" not in client.post("/", data={"term": "aspirin"}).text
    assert "J45.909</code> Unspecified asthma, uncomplicated" in client.get("/concepts/C04").text


def test_search_leads_with_the_answer_of_a_query(served):
    assert cterm.search("DM2", db=served)["concept_id"].to_list()[:1] == ["C06"]
    assert cterm.search("haemolytic anaemias", db=served)["concept_id"].to_list() == ["C02"]


def test_a_file_is_mapped_reviewed_and_downloaded(client, connect, job, served):
    page = job.get("review").text
    assert "<b>=1" not in page and "<i>visits" not in page
    assert re.search('id="term">zorblax<', page) and "(2 of 7)" in page

    assert "C10" in job.post("found", find="pyre").text
    saved = job.decide("zorblax", action="chosen", typed="ICD10CM:J45.909", comment="<u>local")
    assert "(5 of 7)" in saved.text
    assert job.decide("severe", action="accept").status_code == 200
    rows = job.rows()
    assert [rows[at]["code_ICD10CM"] for at in (1, 2, 7)] == ["J45.909"] * 3
    assert (rows[3]["stage"], rows[3]["relation"], rows[0]["stage"]) == ("reviewed", "broader", "exact")
    for format in "xlsx", "tsv", "parquet", "jsonl", "sssom":
        assert job.get("download", format=format, explain=True).status_code == 200

    # Other readers see the journal, and a writer folds it in.
    assert cterm.Normalizer(served, to="ICD10CM").normalize("zorblax").stage == "reviewed"
    history = cterm.list_reviews(db=served, history=True)
    assert history["comment"].to_list() == ["<u>local", None]
    assert stat.S_IMODE(journal_of(served).stat().st_mode) == 0o600
    LiveDatabase(served).fold()
    assert not journal_of(served).exists() and cterm.list_reviews(db=served, history=True).equals(history)

    folder = client.app.state.uploads.all()[0].folder
    assert not any(
        each.stat().st_mode & 0o077 for each in [folder, *folder.glob("*.parquet"), *folder.glob("input*")]
    )
    with connect() as restarted:
        assert "(6 of 7)" in restarted.get(job.address).text
        assert "Keep it" in restarted.get(f"{job.address}/delete").text and folder.exists()
        restarted.post(f"{job.address}/delete")
        assert restarted.get(job.address).status_code == 404 and not folder.exists()
