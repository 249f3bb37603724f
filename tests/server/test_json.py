import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from support import write_rrf

import cterm
from cterm.api.live import LiveDatabase
from cterm.server.app import make_app


def test_normalize_has_the_commands_columns(client, cli, served):
    terms = ["asthma", "heart atacks", "zorblax"]
    printed = cli("query", *terms, "--to", "ICD10CM", "--format", "jsonl", "--db", served).out
    wanted = [json.loads(line) for line in printed.splitlines()]
    for row in wanted:
        del row["vocabulary_release"], row["build_id"]
    assert client.post("/api/normalize", json={"terms": terms, "to": "ICD10CM"}).json()["results"] == wanted
    with ThreadPoolExecutor(8) as pool:
        alone = pool.map(
            lambda term: client.post("/api/normalize", json={"terms": [term], "to": ["ICD10CM"]}), terms * 8
        )
    assert [each.json()["results"][0] for each in alone] == wanted * 8


@pytest.mark.parametrize("key", ["from_source", "from"])
def test_normalize_takes_the_terms_source_and_a_range(client, key):
    body = {"terms": ["4019", "49390"], key: "ICD9CM", "rollup": "I10-I16"}
    results = client.post("/api/normalize", json=body).json()["results"]
    assert [(each["concept_id"], each["rollup_ids"]) for each in results] == [
        ("C05", ["I10-I16"]),
        ("C04", []),
    ]


def test_notes_search_and_concepts(client):
    (mention,) = client.post("/api/annotate", json={"text": "Denies chest pain."}).json()["results"]
    assert (mention["start"], mention["concept_id"], mention["negated"]) == (7, "C11", True)
    (entry,) = client.post("/api/abstract", json={"notes": ["", "Stop aspirin."]}).json()["results"]
    assert (entry["note"], entry["list"], entry["state"]) == (1, "medication", "stopped")
    forms = client.post("/api/expand", json={"notes": ["", "h/o HTN"]}).json()["results"]
    assert (forms[-1]["note"], forms[-1]["long_form"]) == (1, "hypertension")
    assert [each["concept_id"] for each in client.get("/api/search?q=hemo ane").json()["results"]] == ["C02"]
    assert client.get("/api/concepts/C02").json()["parents"] == [{"concept_id": "C03", "name": "Anemia"}]
    assert client.get("/api/concepts/C999").status_code == 404
    assert "/api/normalize" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"terms": "asthma"}, 422, "terms"),
        ({"terms": ["a"] * 10_001}, 422, "10000"),
        ({"terms": ["a"], "db": "other.duckdb"}, 422, "db"),
        ({"terms": ["a"], "to": "NOPE"}, 400, "NOPE"),
        ({"terms": ["a", "b"], "contexts": ["c"]}, 400, "one for each"),
        ({"terms": ["\ud800"]}, 400, ""),
        ({"terms": ["a" * 10_000_001]}, 413, "10 MB"),
    ],
    ids=range(7),
)
def test_a_bad_request_gets_its_cause(client, body, status, message):
    response = client.post(
        "/api/normalize", content=json.dumps(body), headers={"content-type": "application/json"}
    )
    assert response.status_code == status and message in response.json()["error"]


def test_a_rebuilt_file_is_taken_up(client, served, tmp_path):
    (tmp_path / "v.csv").write_text("id,name\nN1,Asthma\n")
    assert (
        client.post("/api/normalize", json={"terms": ["asthma"]}).json()["results"][0]["concept_id"] == "C04"
    )
    cterm.build(tmp_path / "v.csv", db=served, replace=True, borrow=False)
    assert (
        client.post("/api/normalize", json={"terms": ["asthma"]}).json()["results"][0]["concept_id"] == "N1"
    )


def test_reconciliation(client):
    manifest = client.get("/reconcile").json()
    assert (manifest["versions"], manifest["batchSize"]) == (["0.2"], 1_000)
    queries = {
        "a": {"query": "heart attacks"},
        "b": {"query": "cold", "type": "T070", "limit": 1},
        "c": {"query": "qqq"},
    }
    found = client.post("/reconcile", data={"queries": json.dumps(queries)}).json()
    assert [(each["id"], each["match"]) for key in "abc" for each in found[key]["result"][:1]] == [
        ("C01", True),
        ("C20", True),
    ]
    assert client.get("/reconcile/suggest/entity?prefix=pleu").json()["result"][0]["id"] == "C26"
    assert client.get("/reconcile/suggest/type?prefix=diso").json()["result"][0]["id"] == "DISO"
    assert "Heart Attack" in client.get(manifest["preview"]["url"].replace("{{id}}", "C01")).text
    extension = json.dumps({"ids": ["C05", "C16"], "properties": [{"id": "ICD10CM"}]})
    rows = client.get("/reconcile", params={"extend": extension}).json()["rows"]
    assert rows == {"C05": {"ICD10CM": [{"str": "I10"}]}, "C16": {"ICD10CM": []}}
    assert client.post("/reconcile", data={"queries": "[1]"}).status_code == 400


def extended(db, source, ids):
    client = TestClient(make_app(LiveDatabase(db)), base_url="http://localhost")
    asked = json.dumps({"ids": list(ids), "properties": [{"id": source}]})
    rows = client.post("/reconcile", data={"extend": asked}).json()["rows"]
    return {id: [cell["str"] for cell in row[source]] for id, row in rows.items()}


def test_an_extension_gives_the_coders_code():
    wanted = {
        "C0004096": ["J45.909"],  # asthma, whose cross-reference is a category
        "C0011849": ["E11.9"],  # diabetes: a range
        "C0032285": ["J18.9"],  # pneumonia: J15
        "D005234": ["K76.0"],  # fatty liver: K70.0, which is alcoholic
        "ICD10CM:M13.111": ["M13.111"],
        "ICD10CM:S56.496S": ["S56.496S"],
        "ICD10CM:F01-F99": [],
        "D001241": [],  # aspirin
        "nothing": [],
    }
    assert extended(None, "ICD10CM", wanted) == wanted


def test_an_extension_does_not_give_a_namesakes_code(tmp_path):
    concepts = [("C1", "T047", ["Cold"]), ("C2", "T070", ["Cold"])]
    titles = [("C1", "ICD10CM", "PT", "J00", "Acute nasopharyngitis")]
    db = cterm.build([write_rrf(tmp_path, concepts, (), titles)], db=tmp_path / "v.duckdb", borrow=False).path
    assert extended(db, "TEST", ["C1", "C2"]) == {"C1": ["code-C1"], "C2": ["code-C2"]}
    assert extended(db, "icd10cm", ["C1", "C2"]) == {"C1": ["J00"], "C2": []}
