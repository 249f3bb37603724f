"""The Reconciliation Service API 0.2, by which OpenRefine matches a column."""

from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

import cterm
from cterm.api.browse import code_sources, concept_in, search_with
from cterm.api.live import LiveDatabase
from cterm.errors import CtermError
from cterm.files.results import STATUS
from cterm.normalize.concept_codes import queried_codes
from cterm.server.common import MAX_PAGE, Live, page
from cterm.settings import MAX_TERM_LENGTH

router = APIRouter(prefix="/reconcile", tags=["Reconciliation"])

Json = dict[str, Any]
Prefix = Annotated[str, Query(max_length=MAX_TERM_LENGTH)]
Cursor = Annotated[int, Query(ge=0, le=MAX_PAGE)]
T = TypeVar("T")

_ANY = {"id": "concept", "name": "Any concept"}
# The other columns that a query may bring.
_PROPERTIES = {"context": "The text around the term", "detail": "A specimen, unit or the like"}
_SUGGESTED, _MOST_CANDIDATES = 10, 25


class _Property(BaseModel):
    pid: str
    v: Any


class _Query(BaseModel):
    query: str = ""
    type: str | list[str] = []
    limit: float = Field(5, ge=0)
    properties: list[_Property] = []

    def values(self, pid: str) -> list[str]:
        given = [
            each.v if isinstance(each.v, list) else [each.v] for each in self.properties if each.pid == pid
        ]
        return [
            str(value.get("name", "") if isinstance(value, dict) else value)
            for values in given
            for value in values
        ]


class _Wanted(BaseModel):
    id: str


class _Extension(BaseModel):
    ids: list[str] = Field(max_length=MAX_PAGE)
    properties: list[_Wanted] = Field(max_length=50)


_QUERIES: TypeAdapter[dict[str, _Query]] = TypeAdapter(
    Annotated[dict[str, _Query], Field(max_length=MAX_PAGE)]
)


@router.get("")
def get(request: Request, live: Live, queries: str = "", extend: str = "") -> Json:
    """The manifest, or the answers to `queries` or `extend`."""
    if queries:
        return _reconciled(live, _parsed(_QUERIES, queries))
    if extend:
        return _extended(live, _parsed(TypeAdapter(_Extension), extend))
    base = str(request.base_url).rstrip("/")
    service = f"{base}/reconcile"
    return {
        "versions": ["0.2"],
        "name": "cterm",
        "serviceVersion": cterm.__version__,
        "batchSize": MAX_PAGE,
        "identifierSpace": f"{base}/concepts/",
        "schemaSpace": "http://www.w3.org/2004/02/skos/core#Concept",
        "defaultTypes": _types(live)[:30],
        "view": {"url": f"{base}/concepts/{{{{id}}}}"},
        "preview": {"url": f"{service}/preview?id={{{{id}}}}", "width": 420, "height": 220},
        "suggest": {
            kind: {"service_url": service, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
        "extend": {"propose_properties": {"service_url": service, "service_path": "/properties"}},
    }


@router.post("")
def post(
    request: Request, live: Live, queries: Annotated[str, Form()] = "", extend: Annotated[str, Form()] = ""
) -> Json:
    """The same, as a form."""
    return get(request, live, queries, extend)


@router.get("/suggest/entity")
def suggest_entity(live: Live, prefix: Prefix = "", cursor: Cursor = 0) -> Json:
    """Concepts by the starts of their words."""
    found = search_with(live.normalizer(), prefix, cursor + _SUGGESTED)[cursor:]
    return {
        "result": [
            {"id": id, "name": name, "description": matched, "notable": types}
            for id, name, types, matched in found.rows()
        ]
    }


@router.get("/suggest/type")
def suggest_type(live: Live, prefix: Prefix = "", cursor: Cursor = 0) -> Json:
    """Semantic groups and types."""
    return _suggested(_types(live), prefix, cursor)


@router.get("/suggest/property")
def suggest_property(live: Live, prefix: Prefix = "", cursor: Cursor = 0) -> Json:
    """The columns that a query may bring, and the sources whose codes can be added."""
    return _suggested(
        [*({"id": id, "name": name} for id, name in _PROPERTIES.items()), *properties(live)["properties"]],
        prefix,
        cursor,
    )


@router.get("/properties")
def properties(live: Live) -> Json:
    """The sources whose codes can be added as columns."""
    return {
        "properties": [{"id": source, "name": f"{source} code"} for source in code_sources(live.normalizer())]
    }


@router.get("/preview", include_in_schema=False)
def preview(request: Request, live: Live, id: str) -> Response:
    with live.normalizer().db.reused() as db:
        return page(request, "preview", concept=concept_in(db, id).row(0, named=True))


def _parsed(shape: TypeAdapter[T], text: str) -> T:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise CtermError(
            f"The batch does not follow version 0.2 at /{'/'.join(map(str, first['loc']))}: {first['msg']}."
        ) from error


def _types(live: LiveDatabase) -> list[dict[str, str]]:
    with live.normalizer().db.reused() as db:
        known = db.query("FROM semantic_types ORDER BY semantic_type")
    groups = [
        {"id": group, "name": f"Group {group}"}
        for group in known["semantic_group"].drop_nulls().unique().sort()
    ]
    return [
        _ANY,
        *groups,
        *({"id": id, "name": name or id} for id, name in known.select("semantic_type", "name").rows()),
    ]


def _suggested(known: list[dict[str, str]], prefix: str, cursor: int) -> Json:
    return {
        "result": [each for each in known if prefix.lower() in f"{each['id']} {each['name']}".lower()][
            cursor:
        ][:_SUGGESTED]
    }


def _reconciled(live: LiveDatabase, queries: dict[str, _Query]) -> Json:
    asked = list(queries.values())
    types = [[each.type] if isinstance(each.type, str) else each.type for each in asked]
    answers = live.normalizer(top=_MOST_CANDIDATES).normalize_batch(
        [each.query for each in asked],
        [" ".join(each.values("context")) or None for each in asked],
        types=[None if _ANY["id"] in each else ",".join(each) for each in types],
        details=["|".join(each.values("detail")) or None for each in asked],
    )
    names = {each["id"]: each for each in _types(live)}
    results = {}
    for key, query, answer in zip(queries, asked, answers.with_columns(STATUS).to_dicts(), strict=True):
        is_sure = answer["status"] == "matched" and len(answer["concept_ids"]) == 1
        candidates = answer["candidates"] or ([answer] if answer["concept_id"] else [])
        listed = [
            {
                "id": each["concept_id"],
                "name": each["name"],
                "description": each["evidence"],
                "score": round(100 * each["confidence"], 1),
                "match": is_sure and place == 0,
                "type": [names[kind] for kind in each["semantic_types"] if kind in names] or [_ANY],
            }
            for place, each in enumerate(candidates)
            if place < query.limit
        ]
        results[key] = {"result": listed}
    return results


def _extended(live: LiveDatabase, asked: _Extension) -> Json:
    rows: Json = {id: {} for id in asked.ids}
    for each in asked.properties:
        normalizer = live.normalizer(to=(each.id,))
        (source,) = normalizer.settings.to
        codes = queried_codes(normalizer.db, asked.ids, source)
        for id, row in rows.items():
            row[each.id] = [{"str": code} for code in codes.get(id, ())]
    return {"meta": [{"id": each.id, "name": f"{each.id} code"} for each in asked.properties], "rows": rows}
