"""FHIR R4's terminology operations, by GET and POST."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

import cterm
from cterm.errors import CtermError
from cterm.fhir import code_systems, translating, validating, value_sets
from cterm.fhir.parameters import Parameters, Resource
from cterm.fhir.systems import Terminology
from cterm.server.common import Live

_OPERATIONS: dict[tuple[str, str], Callable[[Terminology, Parameters], Resource]] = {
    ("CodeSystem", "lookup"): code_systems.lookup,
    ("CodeSystem", "validate-code"): validating.in_code_system,
    ("CodeSystem", "subsumes"): code_systems.subsumes,
    ("ValueSet", "expand"): value_sets.expand,
    ("ValueSet", "validate-code"): validating.in_value_set,
    ("ConceptMap", "translate"): translating.translate,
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
            "codeSystem": [{"uri": each.url} for each in systems],
        }
    resources: dict[str, list[dict[str, str]]] = {}
    for kind, name in _OPERATIONS:
        resources.setdefault(kind, []).append(
            {"name": name, "definition": f"http://hl7.org/fhir/OperationDefinition/{kind}-{name}"}
        )
    return {
        "resourceType": "CapabilityStatement",
        **common,
        "fhirVersion": "4.0.1",
        "format": ["application/fhir+json", "json"],
        "rest": [
            {
                "mode": "server",
                "resource": [{"type": kind, "operation": each} for kind, each in resources.items()],
            }
        ],
    }


def _route(operation: Callable[[Terminology, Parameters], Resource]) -> Callable[..., Any]:
    async def answer(request: Request, live: Live) -> _FhirResponse:
        body = await request.body() if request.method == "POST" else None

        def work() -> _FhirResponse:
            with live.normalizer().db.scratch() as db:
                asked = Parameters.read(request.query_params.multi_items(), body)
                try:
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


for (_kind, _name), _operation in _OPERATIONS.items():
    for _method in "GET", "POST":
        router.add_api_route(
            f"/{_kind}/${_name}",
            _route(_operation),
            methods=[_method],
            name=f"{_kind} {_name}",
            description=_operation.__doc__,
        )
