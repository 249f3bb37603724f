"""$validate-code, in a code system and in a value set."""

from dataclasses import dataclass, field

from cterm.errors import CtermError, NotFoundError
from cterm.fhir.issues import issue, outcome
from cterm.fhir.parameters import Parameters, Resource, parameters
from cterm.fhir.systems import Terminology
from cterm.fhir.value_sets import ValueSet

_MOST_CODINGS = 20


@dataclass
class _Finding:
    """What is known of one coding."""

    coding: Resource
    path: str  # where it stands in the request, as a prefix
    display: str | None = None
    version: str | None = None
    is_member: bool = False
    unknown_system: str | None = None
    issues: list[Resource] = field(default_factory=list)


def in_code_system(terminology: Terminology, asked: Parameters) -> Resource:
    """Whether a code exists, and its display is one of its names."""
    findings = _codings(asked, system="url")
    for each in findings:
        terminology.system(each.coding.get("system"))
        _check(terminology, asked, each)
    return _result(asked, next((each for each in findings if each.display), findings[0]), findings, [])


def in_value_set(terminology: Terminology, asked: Parameters) -> Resource:
    """The same, and whether a value set has the code."""
    value_set, findings = ValueSet(terminology, asked), _codings(asked, system="system")
    is_concept = bool(asked.all("codeableConcept"))
    try:
        members = value_set.members([each.coding["code"] for each in findings])
    except NotFoundError as error:
        return _result(asked, None, [], [issue("not-found", "not-found", str(error))])
    for each in findings:
        code = each.coding["code"]
        systems = members.filter(code=code)["system"].to_list()
        if "system" not in each.coding and not each.path and len(systems) == 1:
            each.coding["system"] = systems[0]
        _check(terminology, asked, each)
        own = terminology.find(each.coding.get("system", ""))
        each.is_member = own is not None and any(
            terminology.system(url).source == own.source for url in systems
        )
        if not each.is_member:
            text = (
                f"The value set '{value_set}' does not have the code "
                f"'{each.coding.get('system', '')}#{code}'."
            )
            kind, severity = ("this-code-not-in-vs", "information") if is_concept else ("not-in-vs", "error")
            each.issues.insert(0, issue("code-invalid", kind, text, f"{each.path}code", severity))
    best = next((each for each in findings if each.is_member), None if is_concept else findings[0])
    none = (
        []
        if best
        else [issue("code-invalid", "not-in-vs", f"The value set '{value_set}' has none of the codings.")]
    )
    return _result(asked, best, findings, none)


def _codings(asked: Parameters, system: str) -> list[_Finding]:
    concept = asked.get("codeableConcept")
    if concept is None:
        return [_Finding(asked.coding(system=system), "Coding." if asked.all("coding") else "")]
    if not 0 < len(concept.get("coding", [])) <= _MOST_CODINGS:
        raise CtermError(
            f"The codeableConcept must have 1 to {_MOST_CODINGS} codings. To map its text, use $translate."
        )
    return [
        _Finding(each | {"code": str(each["code"])}, f"CodeableConcept.coding[{place}].")
        for place, each in enumerate(concept["coding"])
    ]


def _check(terminology: Terminology, asked: Parameters, finding: _Finding) -> None:
    url, code, display = (finding.coding.get(name) for name in ("system", "code", "display"))
    path, add = finding.path, finding.issues.append
    if url is None:
        if path:
            add(
                issue(
                    "invalid",
                    "invalid-data",
                    "The coding has no system, so its code has no meaning.",
                    path[:-1],
                    "warning",
                )
            )
        return
    if any(
        each.get("url") == url and each["resourceType"] == "ValueSet" for each in asked.all("tx-resource")
    ):
        add(issue("invalid", "invalid-data", f"'{url}' is a value set, not a code system.", f"{path}system"))
        return
    if ":" not in url:
        add(issue("invalid", "invalid-data", "A system must be an absolute address.", f"{path}system"))
    try:
        system = terminology.system(url)
    except NotFoundError as error:
        finding.unknown_system = url
        add(issue("not-found", "not-found", str(error), f"{path}system"))
        return
    finding.version = system.version
    try:
        found = terminology.code(system, str(code))
    except NotFoundError as error:
        add(issue("code-invalid", "invalid-code", str(error), f"{path}code"))
        return
    finding.display = found["display"]
    if display is not None and display.lower() not in map(
        str.lower, [found["display"], *terminology.names(system, found)]
    ):
        severity = "warning" if asked.flag("lenient-display-validation") else "error"
        text = f"'{display}' is not a name of {url}#{code}, whose display is '{found['display']}'."
        add(issue("invalid", "invalid-display", text, f"{path}display", severity))


def _result(
    asked: Parameters, best: _Finding | None, findings: list[_Finding], general: list[Resource]
) -> Resource:
    issues = [*general, *(found for each in findings for found in each.issues)]
    message = " ".join(each["details"]["text"] for each in issues if each["severity"] != "information")
    best = best or _Finding({}, "")
    return parameters(
        ("result", "Boolean", all(each["severity"] != "error" for each in issues)),
        ("message", "String", message or None),
        ("display", "String", best.display),
        ("code", "Code", best.coding.get("code")),
        ("system", "Uri", best.coding.get("system")),
        ("version", "String", best.version),
        ("codeableConcept", "CodeableConcept", asked.get("codeableConcept")),
        ("issues", "resource", outcome(issues) if issues else None),
        *(("x-unknown-system", "Canonical", each.unknown_system) for each in findings),
    )
