"""Each parameter of R4's operations is honoured or refused."""

import json

import pytest
from fastapi.testclient import TestClient
from support import write_rrf

import cterm
from cterm.api.live import LiveDatabase
from cterm.server.app import make_app

W, ICD = "http://wards.example", "http://hl7.org/fhir/sid/icd-10-cm"
ALIAS, ALL = "urn:cterm:source:Wards", f"{W}?fhir_vs"
LOOKUP, SUBSUMES, TRANSLATE = "CodeSystem/$lookup", "CodeSystem/$subsumes", "ConceptMap/$translate"
IN_SYSTEM, IN_SET, EXPAND = "CodeSystem/$validate-code", "ValueSet/$validate-code", "ValueSet/$expand"
B = {"system": W, "code": "b"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fhir")
    wards = [
        {"code": "b", "display": "Blue ward", "designation": [{"language": "de", "value": "Blau"}]},
        {"code": "c", "display": "Closed ward", "property": [{"code": "status", "valueCode": "retired"}]},
    ]
    top = {"code": "a", "property": [{"code": "notSelectable", "valueBoolean": True}], "concept": wards}
    system = {"resourceType": "CodeSystem", "url": W, "name": "Wards", "version": "2", "concept": [top]}
    (folder / "wards.json").write_text(json.dumps(system))
    titles = [
        ("C1", "ICD10CM", "HT", "J45", "Asthma"),
        ("C1", "ICD10CM", "PT", "J45.909", "Unspecified asthma"),
        ("C2", "ICD10CM", "PT", "J45.20", "Mild asthma"),
    ]
    concepts = [("C1", "T047", ["Bronchial asthma"]), ("C2", "T047", ["Slight asthma"])]
    release = write_rrf(folder / "umls", concepts, [("C2", "C1")], titles)
    cterm.build([release, folder / "wards.json"], db=folder / "w.duckdb", borrow=False)
    return TestClient(make_app(LiveDatabase(folder / "w.duckdb")), base_url="http://localhost")


def answer(server, operation, asked):
    """The status of a refusal, an expansion's codes, or else the first parameter."""
    sent = [{"name": name, "valueString": value} for name, value in asked.items()]
    response = server.post(f"/fhir/{operation}", json={"resourceType": "Parameters", "parameter": sent})
    reply = response.json()
    if response.is_error:
        assert reply["resourceType"] == "OperationOutcome"
        return response.status_code
    if operation == EXPAND:
        return " ".join(each["code"] for each in reply["expansion"].get("contains", []))
    return [*reply["parameter"][0].values()][1]


def value_set(compose=None, **rule):
    compose = {"include": [{"system": W, **rule}], **(compose or {})}
    return {"resourceType": "ValueSet", "url": "urn:set", "version": "7", "compose": compose}


def concept(*codings):
    return {"codeableConcept": {"coding": codings}}


def under(code, op="is-a", property="concept"):
    return {"valueSet": value_set(system=ICD, filter=[{"property": property, "op": op, "value": code}])}


CASES = {
    LOOKUP: [
        (B | {"version": "2"}, "Wards"),
        (B | {"version": "1"}, 404),
        (B | {"system": f"{W}|1"}, 404),
        ({"coding": B | {"version": "1"}}, 404),
        ({"coding": B, "system": ICD}, 400),
        ({"coding": B, "code": "c"}, 400),
        (B | {"date": "2020"}, 400),
        (B | {"displayLanguage": "en-GB"}, "Wards"),
        (B | {"displayLanguage": "de"}, 400),
        (B | {"_format": "xml"}, 400),
        (B | {"tx-resource": {"resourceType": "CodeSystem"}}, 400),
    ],
    IN_SYSTEM: [
        ({"url": f"{W}|2", "code": "b", "version": "2"}, True),
        ({"url": W, "code": "B"}, False),
        ({"url": W, "code": "b", "version": "1"}, False),
        ({"url": f"{W}|1", "code": "b"}, False),
        ({"url": f"{W}|1", "coding": B}, False),
        ({"url": W, "coding": B | {"version": "1"}}, False),
        ({"url": ALIAS, "coding": B}, True),
        ({"url": ICD, "coding": B}, False),
        ({"url": ICD} | B, False),
        ({"url": W, "coding": {"code": "b"}}, False),
        ({"url": "urn:other", "coding": B}, 404),
        ({"url": ICD} | concept(B), False),
        ({"url": W, "version": "1"} | concept(B), False),
        ({"url": W} | concept({"system": "urn:other", "code": "x"}, B), True),
        (concept({"code": "b"}), False),
        (concept(B | {"code": "x"}, B), True),
        ({"url": W, "code": "x"} | concept(B), 400),
        ({"url": W, "code": "a"}, True),
        ({"url": W, "code": "a", "abstract": True}, True),
        ({"url": W, "code": "a", "abstract": False}, False),
        ({"url": W, "code": "a", "abstract": "no"}, 400),
        ({"url": ICD, "code": "J45", "abstract": False}, False),
        ({"url": ICD, "code": "J45.909", "abstract": False}, True),
        ({"url": W, "code": "c"}, True),
        ({"url": W, "code": "c", "activeOnly": True}, False),
        ({"url": ICD, "code": "J45.909", "display": "Asthma"}, False),
        (B | {"display": "Blau"}, True),
        (B | {"display": "Blau", "displayLanguage": "en"}, False),
        ({"coding": B | {"display": "Blue ward"}, "display": "Red"}, 400),
        (B | {"codeSystem": {"resourceType": "CodeSystem"}}, 400),
    ],
    SUBSUMES: [
        ({"system": W, "codeA": "a", "codeB": "b", "version": "2"}, "subsumes"),
        ({"system": W, "codeA": "a", "codeB": "b", "version": "1"}, 404),
        ({"codingA": B, "codingB": B | {"version": "1"}}, 404),
        ({"system": ICD, "codingA": B, "codingB": B}, 400),
        ({"system": ICD, "codeA": "J45", "codeB": "J45.909"}, "subsumes"),
        ({"system": ICD, "codeA": "J45.909", "codeB": "J45.20"}, "not-subsumed"),
    ],
    EXPAND: [
        ({"url": f"{ALL}|2", "valueSetVersion": "2"}, "a b c"),
        ({"url": f"{ALL}|1"}, 404),
        ({"url": ALL, "valueSetVersion": "1"}, 404),
        ({"url": "urn:set", "tx-resource": value_set(), "valueSetVersion": "7"}, "a b c"),
        ({"url": "urn:set", "tx-resource": value_set(), "valueSetVersion": "6"}, 404),
        ({"url": ICD, "valueSet": value_set()}, 400),
        ({"valueSet": value_set(version="*")}, "a b c"),
        ({"valueSet": value_set(version="1")}, 404),
        ({"valueSet": value_set(version="1"), "force-system-version": f"{W}|2"}, "a b c"),
        ({"valueSet": value_set(version="2"), "system-version": f"{W}|1"}, "a b c"),
        ({"valueSet": value_set(version="2"), "check-system-version": f"{W}|1"}, 404),
        ({"url": ALL, "system-version": f"{W}|1"}, 404),
        ({"url": ALL, "exclude-system": W}, ""),
        ({"url": ALL, "exclude-system": f"{W}|1"}, "a b c"),
        ({"url": ALL, "excludeNotForUI": True}, "b c"),
        ({"url": ALL, "includeDesignations": True}, 400),
        *(({"url": ALL, name: "x"}, 400) for name in ("context", "contextDirection", "date", "designation")),
        ({"valueSet": value_set({"lockedDate": "2020"})}, 400),
        ({"valueSet": value_set({"include": [{"valueSet": [ALL], "concept": [{"code": "b"}]}]})}, 400),
        ({"valueSet": value_set({"exclude": [{"system": ALIAS, "concept": [{"code": "b"}]}]})}, "a c"),
        (under("J45.909"), "J45.909"),
        (under("J45", "descendent-of"), "J45.20 J45.909"),
        (under("J45", "child-of"), "J45.20 J45.909"),
        (under("J45.20", "generalizes"), "J45 J45.20"),
        (under("J45.20", "is-not-a"), "J45 J45.909"),
        (under("J45", property="colour"), 400),
        (under("red", "=", "colour"), 400),
    ],
    IN_SET: [
        (B | {"url": ALL, "systemVersion": "2"}, True),
        (B | {"url": ALL, "systemVersion": "1"}, False),
        (B | {"url": ALL, "version": "1"}, 400),
        (B | {"url": ALL, "valueSetVersion": "1"}, 404),
        (B | {"valueSet": value_set(version="1")}, False),
        ({"url": ALL, "coding": B | {"version": "1"}}, False),
        ({"url": ALL, "code": "b"}, 400),
        ({"url": ALL, "code": "b", "inferSystem": True}, True),
        (B | {"url": ALL, "code": "a", "abstract": False}, False),
        (B | {"valueSet": value_set({"inactive": False}), "code": "c"}, False),
        (B | {"valueSet": value_set(concept=[{"code": "b", "display": "Ours"}]), "display": "Ours"}, True),
        ({"url": ALL} | concept({"system": "urn:other", "code": "x"}, B), True),
        ({"url": ALL} | concept(B | {"version": "1"}), False),
        ({"url": ALL, "systemVersion": "1"} | concept(B), 400),
    ],
    TRANSLATE: [
        (B | {"target": "urn:cterm:concept?fhir_vs", "source": ALL, "version": "2", "reverse": False}, True),
        (B | {"version": "1"}, 404),
        (B | {"targetsystem": f"{ICD}|1"}, 404),
        (B | {"source": ICD}, 400),
        (B | {"target": ICD, "targetsystem": W}, 400),
        (B | {"reverse": True}, 400),
        (B | {"text": "asthma"}, 400),
        *((B | {name: "x"}, 400) for name in ("url", "conceptMap", "conceptMapVersion", "dependency")),
    ],
}


@pytest.mark.parametrize(
    ("operation", "asked", "wanted"), [(name, *case) for name, cases in CASES.items() for case in cases]
)
def test_a_parameter_is_honoured_or_refused(server, operation, asked, wanted):
    assert answer(server, operation, asked) == wanted


def test_a_repeated_parameter_and_one_with_parts_are_refused(server):
    assert server.get(f"/fhir/{LOOKUP}?system={W}&code=b&code=x").status_code == 400
    body = {"resourceType": "Parameters", "parameter": [{"name": "dependency", "part": []}]}
    assert server.post(f"/fhir/{TRANSLATE}", params=B, json=body).status_code == 400


def test_a_cross_reference_is_no_code_of_a_loaded_classification():
    starter = TestClient(make_app(LiveDatabase(None)), base_url="http://localhost")
    found = [answer(starter, IN_SYSTEM, {"url": ICD, "code": code}) for code in ("C92.7", "E74.0+", "C92.00")]
    assert found == [False, False, True]


def test_code_systems_are_searched_and_read(server):
    def urls(**asked):
        bundle = server.get("/fhir/CodeSystem", params=asked).json()
        return [each["resource"]["url"] for each in bundle.get("entry", [])]

    assert urls(url=W) == urls(url=f"{W}|2") == urls(url=W, version="2") == urls(_id="Wards") == [W]
    assert urls(url=W, version="1") == urls(url="urn:other") == urls(_summary="count") == []
    assert urls(name="war") == [W, ALIAS]
    first = server.get("/fhir/CodeSystem?name=war&_count=1").json()
    (entry,) = server.get(first["link"][1]["url"]).json()["entry"]
    assert (first["total"], entry["resource"]["url"]) == (2, ALIAS)
    assert server.get(entry["fullUrl"]).json() == entry["resource"]
    assert [server.get(f"/fhir/CodeSystem{end}").status_code for end in ("/x", "?title=x")] == [404, 400]
    stated = server.get("/fhir/metadata").json()["rest"][0]["resource"][0]
    assert [each["code"] for each in stated["interaction"]] == ["read", "search-type"]
