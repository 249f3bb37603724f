"""FHIR R4's terminology operations, by GET and POST."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

import cterm
from cterm.errors import CtermError
from cterm.fhir import code_systems, searching, translating, validating, value_sets
from cterm.fhir.parameters import Parameters, Resource
from cterm.fhir.systems import Terminology
from cterm.server.common import Live

_Operation = Callable[[Terminology, Parameters], Resource]

# Each with the parameters that it honours, besides `tx-resource`. Any other is refused.
_OPERATIONS: dict[tuple[str, str], tuple[_Operation, str]] = {
    ("CodeSystem", "lookup"): (code_systems.lookup, "code system version coding displayLanguage property"),
    ("CodeSystem", "validate-code"): (
        validating.in_code_system,
        "url code system version display coding codeableConcept abstract activeOnly displayLanguage "
        "lenient-display-validation",
    ),
    ("CodeSystem", "subsumes"): (code_systems.subsumes, "codeA codeB system version codingA codingB"),
    ("ValueSet", "expand"): (
        value_sets.expand,
        "url valueSet valueSetVersion filter offset count includeDesignations includeDefinition activeOnly "
        "excludeNested excludeNotForUI excludePostCoordinated displayLanguage exclude-system "
        "system-version check-system-version force-system-version",
    ),
    ("ValueSet", "validate-code"): (
        validating.in_value_set,
        "url valueSet valueSetVersion code system systemVersion display coding codeableConcept abstract "
        "activeOnly displayLanguage inferSystem lenient-display-validation",
    ),
    ("ConceptMap", "translate"): (
        translating.translate,
        "code system version source coding codeableConcept text target targetsystem targetSystem reverse",
    ),
}


class _FhirResponse(JSONResponse):
    media_type = "application/fhir+json"


router = APIRouter(prefix="/fhir", tags=["FHIR"], default_response_class=_FhirResponse)


@router.get("/metadata")
def metadata(request: Request, live: Live, mode: str = "") -> dict[str, Any]:
    """The CapabilityStatement or, with `mode=terminology`, the code systems."""
    with live.normalizer().db.reused() as db:
        date, systems = db.meta().get("built_at", "")[:10], Terminology(db).systems
    common = {
        **{"status": "active", "kind": "instance", "date": date},
        "software": {"name": "cterm", "version": cterm.__version__},
        "implementation": {"description": "cterm", "url": f"{request.base_url}fhir"},
    }
    if mode == "terminology":
        return {
            "resourceType": "TerminologyCapabilities",
            **common,
            "codeSystem": [
                {"uri": each.url, **({"version": [{"code": each.version}]} if each.version else {})}
                for each in systems
            ],
        }
    resources: dict[str, Resource] = {kind: {"type": kind, "operation": []} for kind, _ in _OPERATIONS}
    resources["CodeSystem"] |= {
        "interaction": [{"code": "read"}, {"code": "search-type"}],
        "searchParam": [{"name": name, "type": kind} for name, (kind, _) in searching.SEARCHES.items()],
    }
    for kind, name in _OPERATIONS:
        resources[kind]["operation"].append(
            {"name": name, "definition": f"http://hl7.org/fhir/OperationDefinition/{kind}-{name}"}
        )
    return {
        "resourceType": "CapabilityStatement",
        **common,
        "fhirVersion": "4.0.1",
        "format": ["application/fhir+json", "json"],
        "rest": [{"mode": "server", "resource": [*resources.values()]}],
    }


def _route(operation: _Operation, known: str) -> Callable[..., Any]:
    async def answer(request: Request, live: Live) -> _FhirResponse:
        body = await request.body() if request.method == "POST" else None

        def work() -> _FhirResponse:
            with live.normalizer().db.scratch() as db:
                asked = Parameters.read(request.query_params.multi_items(), body)
                try:
                    asked.check([*known.split(), "tx-resource"])
                    return _FhirResponse(operation(Terminology(db), asked))
                except (
                    KeyError,
                    TypeError,
                    AttributeError,
                    RecursionError,
                ) as error:  # resources are read as they come
                    raise CtermError(
                        "A parameter or resource does not have the shape that FHIR R4 gives it."
                    ) from error

        return await run_in_threadpool(work)

    return answer


for (_kind, _name), (_operation, _known) in _OPERATIONS.items():
    for _method in "GET", "POST":
        router.add_api_route(
            f"/{_kind}/${_name}",
            _route(_operation, _known),
            methods=[_method],
            name=f"{_kind} {_name}",
            description=_operation.__doc__,
        )


@router.get("/CodeSystem")
def search(request: Request, live: Live) -> Resource:
    """The code systems, by `url`, `version`, `name` and so on."""
    asked = Parameters.read(request.query_params.multi_items(), None)
    with live.normalizer().db.reused() as db:
        return searching.search(Terminology(db), asked, f"{request.base_url}fhir/CodeSystem")


@router.get("/CodeSystem/{id}")  # after the operations, whose addresses have this shape too
def read(request: Request, live: Live, id: str) -> Resource:
    """One code system, without its codes."""
    asked = Parameters.read(request.query_params.multi_items(), None)
    with live.normalizer().db.reused() as db:
        return searching.read(Terminology(db), asked, id)
