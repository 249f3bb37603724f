import json

import pytest
from fastapi.testclient import TestClient

import cterm
from cterm.api.live import LiveDatabase
from cterm.server.app import make_app

ICD, OWN = "http://hl7.org/fhir/sid/icd-10-cm", "urn:cterm:concept"


def values(response):
    assert response.headers["content-type"] == "application/fhir+json"
    return {each.pop("name"): next(iter(each.values())) for each in response.json()["parameter"]}


def codes(response):
    return [each["code"] for each in response.json()["expansion"].get("contains", [])]


def post(client, operation, **given):
    parameters = [
        {"name": name, "resource" if isinstance(value, dict) else "valueString": value}
        for name, value in given.items()
    ]
    return client.post(f"/fhir/{operation}", json={"resourceType": "Parameters", "parameter": parameters})


def test_code_systems(client):
    assert client.get("/fhir/metadata").json()["fhirVersion"] == "4.0.1"
    found = client.get("/fhir/CodeSystem/$lookup", params={"system": ICD, "code": "I10"})
    assert values(found)["display"] == "Essential (primary) hypertension"
    assert found.json() == post(client, "CodeSystem/$lookup", system=ICD, code="I10").json()
    for code, display, result in [
        ("I10", "essential (primary) hypertension", True),
        ("I10", "Asthma", False),
        ("I1", "", False),
    ]:
        assert (
            values(post(client, "CodeSystem/$validate-code", url=ICD, code=code, display=display))["result"]
            is result
        )
    for a, b, outcome in [
        ("03", "02", "subsumes"),
        ("02", "03", "subsumed-by"),
        ("02", "02", "equivalent"),
        ("02", "04", "not-subsumed"),
    ]:
        assert (
            values(post(client, "CodeSystem/$subsumes", system=OWN, codeA=f"C{a}", codeB=f"C{b}"))["outcome"]
            == outcome
        )


def test_value_sets(client):
    def expand(**asked):
        return client.get("/fhir/ValueSet/$expand", params=asked)

    under = f"{OWN}?fhir_vs=isa/C23"
    assert codes(expand(url=under)) == ["C23", "C24"]
    assert codes(expand(url=under, offset=1, count=1)) == ["C24"]
    assert codes(expand(url=f"{ICD}?fhir_vs", filter="high blo")) == ["I10"]
    assert [
        values(post(client, "ValueSet/$validate-code", url=under, system=OWN, code=code))["result"]
        for code in ("C24", "C01")
    ] == [True, False]
    include = [{"system": OWN, "filter": [{"property": "code", "op": "regex", "value": "C0[1-3]"}]}]
    sent = {
        "resourceType": "ValueSet",
        "compose": {"include": include, "exclude": [{"system": OWN, "concept": [{"code": "C02"}]}]},
    }
    assert codes(post(client, "ValueSet/$expand", valueSet=sent)) == ["C01", "C03"]


def test_translate(client):
    for asked in {"system": "urn:cterm:source:TEST", "code": "code-C05"}, {"text": "high blood presure"}:
        equivalence, concept = values(post(client, "ConceptMap/$translate", targetsystem=ICD, **asked))[
            "match"
        ]
        assert (equivalence["valueCode"], concept["valueCoding"]["code"]) == ("equivalent", "I10")
    assert (
        values(post(client, "ConceptMap/$translate", targetsystem=ICD, system=OWN, code="C10"))["result"]
        is False
    )


@pytest.mark.parametrize(
    ("operation", "asked", "status"),
    [
        ("CodeSystem/$lookup", {"system": ICD, "code": "X"}, 404),
        ("CodeSystem/$lookup", {"system": "http://codes.example", "code": "X"}, 404),
        ("CodeSystem/$lookup", {}, 400),
        ("ValueSet/$expand", {"url": ICD, "count": "10001"}, 400),
        ("ValueSet/$expand", {"valueSet": {"compose": {"include": [3]}}}, 400),
        (
            "ValueSet/$expand",
            {
                "valueSet": {
                    "compose": (loop := {"include": [{"valueSet": ["#a"]}]}),
                    "contained": [{"id": "a", "compose": loop}],
                }
            },
            400,
        ),
        ("Patient", {}, 404),
    ],
)
def test_a_fault_is_an_operation_outcome(client, operation, asked, status):
    response = post(client, operation, **asked)
    assert (response.status_code, response.json()["resourceType"]) == (status, "OperationOutcome")


def test_a_code_system_and_an_ontology_answer_to_their_addresses(tmp_path):
    retired = {"code": "b", "display": "Blue ward", "property": [{"code": "status", "valueCode": "retired"}]}
    system = {
        "resourceType": "CodeSystem",
        "url": "http://wards.example",
        "name": "Wards",
        "concept": [{"code": "a", "display": "Any ward", "concept": [retired]}],
    }
    (tmp_path / "wards.json").write_text(json.dumps(system))
    (tmp_path / "hp.obo").write_text("ontology: hp\n\n[Term]\nid: HP:0000001\nname: Glow\n")
    cterm.build([tmp_path / "wards.json", tmp_path / "hp.obo"], db=tmp_path / "w.duckdb", borrow=False)
    client = TestClient(make_app(LiveDatabase(tmp_path / "w.duckdb")), base_url="http://localhost")
    assert codes(post(client, "ValueSet/$expand", url="http://wards.example?fhir_vs=isa/a")) == ["a", "b"]
    assert codes(post(client, "ValueSet/$expand", url="http://wards.example", activeOnly="true")) == ["a"]
    for url in "http://purl.obolibrary.org/obo/hp.owl", "http://human-phenotype-ontology.org":
        assert values(post(client, "CodeSystem/$lookup", system=url, code="HP:0000001"))["display"] == "Glow"
