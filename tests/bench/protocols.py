"""Run HL7's terminology server tests, and check the reconciliation replies against the API's schemas.

DIR holds fhir-tx/ (github.com/HL7/fhir-tx-ecosystem-ig) and reconciliation/
(github.com/reconciliation-api/specs). A case's code systems are built into a database, and its value sets
are sent with each request.
"""

import argparse
import json
import logging
import re
import tempfile
from pathlib import Path

from fastapi.testclient import TestClient
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

import cterm
from cterm.api.live import LiveDatabase
from cterm.server.app import make_app

ROUTES = {
    "expand": "ValueSet/$expand",
    "lookup": "CodeSystem/$lookup",
    "validate-code": "ValueSet/$validate-code",
    "cs-validate-code": "CodeSystem/$validate-code",
}


def load(path):
    return json.loads(path.read_bytes())


def is_optional(wanted):
    """An array is optional if all its items are."""
    if isinstance(wanted, list):
        return all(map(is_optional, wanted))
    return isinstance(wanted, dict) and bool(wanted.get("$optional$"))


def difference(wanted, found, any_wording, path=""):
    """Where a reply departs from the expected one, or None. The order of an array does not count."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for name in sorted((wanted.keys() | found.keys()) - {"$optional$", "$optional-properties$"}):
            if name not in wanted:
                return f"{path}/{name} is extra"
            if name not in found:
                if name not in wanted.get("$optional-properties$", []) and not is_optional(wanted[name]):
                    return f"{path}/{name} is missing"
            elif any_wording and (
                name == "text" or (wanted.get("name") == "message" and name == "valueString")
            ):
                continue
            elif fault := difference(wanted[name], found[name], any_wording, f"{path}/{name}"):
                return fault
        return None
    if isinstance(wanted, list) and isinstance(found, list):
        left = found.copy()
        for each in wanted:
            faults = [difference(each, other, any_wording, path) for other in left]
            if None in faults:
                del left[faults.index(None)]
            elif not is_optional(each):
                return f"{path} lacks or differs in {each.get('name') or each.get('code')}"
        return f"{path} has the extra {left[0].get('name') or left[0].get('code')}" if left else None
    is_wildcard = isinstance(wanted, str) and re.fullmatch(r"\$.*\$", wanted)
    return None if is_wildcard or wanted == found else f"{path} differs"


def fhir_cases(folder, client):
    cases, strict, faults = 0, 0, {}
    for suite in load(folder / "test-cases.json")["suites"]:
        setup = [load(folder / name) for name in suite["setup"] if (folder / name).exists()]
        sent = [
            {"name": "tx-resource", "resource": each} for each in setup if each["resourceType"] == "ValueSet"
        ]
        for case in suite["tests"]:
            request, wanted = load(folder / case["request"]), load(folder / case["response"])
            request["parameter"] += sent
            response = client.post(f"/fhir/{ROUTES[case['operation']]}", json=request)
            is_status = response.status_code // 100 == int(case.get("http-code", "2")[0])
            cases += 1
            strict += is_status and not difference(wanted, response.json(), any_wording=False)
            if fault := difference(wanted, response.json(), any_wording=True) or (
                not is_status and "the status"
            ):
                faults[case["name"]] = (
                    response.json()["issue"][0]["details"]["text"] if response.is_error else fault
                )
    print(
        f"FHIR: {cases - len(faults)} of {cases} cases pass with cterm's own messages; "
        f"{strict} if their wording must be HL7's too."
    )
    print(*(f"- {name}: {fault}" for name, fault in faults.items()), sep="\n")


def reconciliation(folder, client):
    schemas = {path.stem: load(path) for path in folder.glob("*.json")}
    registry = Registry().with_resources(
        (each["$id"], DRAFT7.create_resource(each)) for each in schemas.values() if "$id" in each
    )
    found = client.post(
        "/reconcile", data={"queries": json.dumps({"a": {"query": "Display 2a"}, "b": {"query": "qq"}})}
    ).json()
    properties = client.get("/reconcile/properties").json()
    extension = json.dumps({"ids": [found["a"]["result"][0]["id"]], "properties": properties["properties"]})
    replies = {
        "manifest": client.get("/reconcile").json(),
        "reconciliation-result-batch": found,
        "suggest-entities-response": client.get("/reconcile/suggest/entity?prefix=disp").json(),
        "suggest-types-response": client.get("/reconcile/suggest/type").json(),
        "suggest-properties-response": client.get("/reconcile/suggest/property").json(),
        "data-extension-property-proposal": properties,
        "data-extension-response": client.post("/reconcile", data={"extend": extension}).json(),
    }
    faults = {
        name: list(Draft7Validator(schemas[name], registry=registry).iter_errors(reply))
        for name, reply in replies.items()
    }
    print(
        f"\nReconciliation: {sum(not each for each in faults.values())} of {len(replies)} kinds "
        f"of reply follow their schema."
    )
    print(*(f"- {name}: {error.message}" for name, errors in faults.items() for error in errors), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    folder = parser.parse_args().dir
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        db = cterm.build(
            sorted((folder / "fhir-tx").rglob("codesystem-*.json")), db=Path(scratch, "tx.duckdb")
        ).path
        client = TestClient(make_app(LiveDatabase(db)), base_url="http://localhost")
        fhir_cases(folder / "fhir-tx", client)
        reconciliation(folder / "reconciliation", client)


if __name__ == "__main__":
    main()
