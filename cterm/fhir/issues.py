"""The parts of an OperationOutcome."""

from typing import Any

_ISSUE_TYPES = "http://hl7.org/fhir/tools/CodeSystem/tx-issue-type"


def issue(
    code: str, kind: str | None, text: str, place: str | None = None, severity: str = "error"
) -> dict[str, Any]:
    """One issue. `code` is FHIR's, `kind` the finer one of terminology servers, and `place` a FHIRPath."""
    details = ({"coding": [{"system": _ISSUE_TYPES, "code": kind}]} if kind else {}) | {"text": text}
    return {"severity": severity, "code": code, "details": details} | (
        {"expression": [place]} if place else {}
    )


def outcome(issues: list[dict[str, Any]]) -> dict[str, Any]:
    """The resource."""
    return {"resourceType": "OperationOutcome", "issue": issues}
