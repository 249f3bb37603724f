"""$validate-code, in a code system and in a value set."""

import json
from dataclasses import dataclass, field
from typing import Any

from cterm.errors import CtermError, NotFoundError
from cterm.fhir.issues import issue, outcome
from cterm.fhir.parameters import ENGLISH, Parameters, Resource, parameters
from cterm.fhir.systems import System, Terminology
from cterm.fhir.value_sets import ValueSet


@dataclass
class _Finding:
    """What is known of one coding."""

    coding: Resource
    path: str  # where it stands in the request, as a prefix
    display: str | None = None
    version: str | None = None
    listed_display: str | None = None  # the value set's
    is_member: bool = False
    is_inactive: bool = False
    unknown_system: str | None = None
    issues: list[Resource] = field(default_factory=list)

    @property
    def is_valid(self) -> bool:
        return self.is_member and all(each["severity"] != "error" for each in self.issues)

    def note(self, code: str, kind: str, text: str, part: str, severity: str = "error") -> None:
        """Add an issue about a part of the coding."""
        self.issues.append(issue(code, kind, text, f"{self.path}{part}".rstrip("."), severity))


def in_code_system(terminology: Terminology, asked: Parameters) -> Resource:
    """Whether a code exists in the system and version, and its display is one of its names."""
    findings, url = _codings(asked, "version"), asked.get("url")
    if url is None and asked.all("codeableConcept") and not asked.all("version"):
        for each in findings:  # each is asked about in its own system
            _check(terminology, asked, each)
            each.is_member = each.display is not None
        return _result(asked, _best(findings) or findings[0], findings, [])
    url = url or ("" if asked.all("codeableConcept") else findings[0].coding.get("system", ""))
    address, _, version = url.partition("|")
    system = terminology.system(address or None)
    try:
        system.check(version, asked.get("version"))
    except NotFoundError as error:
        return _result(asked, None, [], [issue("not-found", "not-found", str(error))])
    for each in findings:
        if not each.path:
            each.coding.setdefault("system", system.url)
        each.is_member = terminology.is_in(each.coding, system)
        if each.is_member:
            _check(terminology, asked, each)
        else:
            each.note("invalid", "invalid-data", f"The coding's system is not '{system.url}'.", "system")
    return _result(asked, _best(findings) or findings[0], findings, [])


def in_value_set(terminology: Terminology, asked: Parameters) -> Resource:
    """The same, and whether a value set has the code."""
    value_set, findings = ValueSet(terminology, asked), _codings(asked, "systemVersion", "systemVersion")
    is_concept, infers = bool(asked.all("codeableConcept")), asked.flag("inferSystem")
    if asked.all("code") and not asked.all("system") and not infers:
        raise CtermError("Send the code's system, or inferSystem=true.")
    try:
        members = value_set.members([each.coding["code"] for each in findings])
    except NotFoundError as error:
        return _result(asked, None, [], [issue("not-found", "not-found", str(error))])
    for each in findings:
        code = each.coding["code"]
        own = members.filter(code=code)
        if not each.path and own.height == 1:
            each.coding.setdefault("system", own["system"][0])
        system = terminology.find(each.coding.get("system", ""))
        if system and (displays := own.filter(source=system.source)["display"].to_list()):
            each.is_member, each.listed_display = True, displays[0]
        else:
            text = (
                f"The value set '{value_set}' does not have the code "
                f"'{each.coding.get('system', '')}#{code}'."
            )
            kind, severity = ("this-code-not-in-vs", "information") if is_concept else ("not-in-vs", "error")
            each.note("code-invalid", kind, text, "code", severity)
        _check(terminology, asked, each)
    best = _best(findings) or (None if is_concept else findings[0])
    none = (
        []
        if best
        else [issue("code-invalid", "not-in-vs", f"The value set '{value_set}' has none of the codings.")]
    )
    return _result(asked, best, findings, none)


def _codings(asked: Parameters, version: str, *not_with_concept: str) -> list[_Finding]:
    if not asked.all("codeableConcept"):
        return [_Finding(asked.coding(version=version), "Coding." if asked.all("coding") else "")]
    if not (codings := asked.concept_codings(*not_with_concept)):
        raise CtermError("The codeableConcept has no coding. To map its text, use $translate.")
    return [_Finding(each, f"CodeableConcept.coding[{place}].") for place, each in enumerate(codings)]


def _best(findings: list[_Finding]) -> _Finding | None:
    return max((each for each in findings if each.is_member), key=lambda each: each.is_valid, default=None)


def _check(terminology: Terminology, asked: Parameters, finding: _Finding) -> None:
    if (system := _system(terminology, asked, finding)) is None:
        return
    finding.version = system.version
    try:
        found = terminology.code(system, finding.coding["code"])
    except NotFoundError as error:
        finding.note("code-invalid", "invalid-code", str(error), "code")
        return
    finding.display, finding.is_inactive = found["display"], found["inactive"]
    what, allows_abstract = f"{system.url}#{found['code']}", asked.flag("abstract")
    if found["inactive"]:
        severity = "error" if asked.flag("activeOnly") else "warning"
        finding.note("business-rule", "code-rule", f"{what} is inactive.", "code", severity)
    if found["abstract"] and not allows_abstract:
        text = f"{what} is abstract: it groups other codes, and is not for a record."
        finding.note(
            "business-rule", "code-rule", text, "code", "warning" if allows_abstract is None else "error"
        )
    if found["is_cross_reference"]:
        text = f"{what} is known only as another source's cross-reference."
        finding.note("informational", "code-comment", text, "code", "warning")
    display = finding.coding.get("display")
    if display is not None:
        names = [found["display"], finding.listed_display or found["display"]]
        if display.lower() not in map(str.lower, [*names, *_names(terminology, asked, system, found)]):
            severity = "warning" if asked.flag("lenient-display-validation") else "error"
            text = f"'{display}' is not a name of {what}, whose display is '{found['display']}'."
            finding.note("invalid", "invalid-display", text, "display", severity)


def _system(terminology: Terminology, asked: Parameters, finding: _Finding) -> System | None:
    """The coding's, or None once the finding says why not."""
    url = finding.coding.get("system")
    if url is None:
        if finding.path:
            text = "The coding has no system, so its code has no meaning."
            finding.note("invalid", "invalid-data", text, "", "warning")
        return None
    if any(each.get("url") == url for each in asked.all("tx-resource")):
        finding.note("invalid", "invalid-data", f"'{url}' is a value set, not a code system.", "system")
        return None
    if ":" not in url:
        finding.note("invalid", "invalid-data", "A system must be an absolute address.", "system")
    try:
        return terminology.system_of(finding.coding)
    except NotFoundError as error:
        finding.unknown_system = None if terminology.find(url) else url
        finding.note("not-found", "not-found", str(error), "system")
        return None


def _names(terminology: Terminology, asked: Parameters, system: System, found: dict[str, Any]) -> set[str]:
    """With `displayLanguage`, which is English, not the designations that say they are in another."""
    names = set(terminology.names(system, found))
    if not asked.all("displayLanguage"):
        return names
    designations = map(json.loads, terminology.facts(system, found).filter(property="designation")["value"])
    return names - {
        each["value"] for each in designations if not ENGLISH.fullmatch(each.get("language", "en"))
    }


def _result(
    asked: Parameters, best: _Finding | None, findings: list[_Finding], general: list[Resource]
) -> Resource:
    issues = [*general, *(found for each in findings for found in each.issues)]
    if best and best.is_valid:  # one valid coding makes a codeableConcept valid
        issues = [each | {"severity": each["severity"].replace("error", "warning")} for each in issues]
    message = " ".join(each["details"]["text"] for each in issues if each["severity"] != "information")
    best = best or _Finding({}, "")
    return parameters(
        ("result", "Boolean", best.is_valid),
        ("message", "String", message or None),
        ("display", "String", best.display),
        ("code", "Code", best.coding.get("code")),
        ("system", "Uri", best.coding.get("system")),
        ("version", "String", best.version),
        ("inactive", "Boolean", best.is_inactive or None),
        ("codeableConcept", "CodeableConcept", asked.get("codeableConcept")),
        ("issues", "resource", outcome(issues) if issues else None),
        *(("x-unknown-system", "Canonical", each.unknown_system) for each in findings),
    )
