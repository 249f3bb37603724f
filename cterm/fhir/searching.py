"""The code systems as CodeSystem resources: read and search."""

import re
from collections import Counter
from urllib.parse import urlencode

from cterm.errors import CtermError, NotFoundError
from cterm.fhir.parameters import Parameters, Resource
from cterm.fhir.systems import Terminology

# Each search parameter with its type, and the element that it looks at.
SEARCHES = {
    "_id": ("token", "id"),
    "url": ("uri", "url"),
    "system": ("uri", "url"),
    "version": ("token", "version"),
    "name": ("string", "name"),
    "status": ("token", "status"),
}
_MOST = 10_000


def read(terminology: Terminology, asked: Parameters, id: str) -> Resource:
    """One code system, without its codes."""
    asked.check(["_summary"])
    _check_summary(asked, "true", "false", "data")
    for each in _resources(terminology):
        if each["id"] == id:
            return each
    raise NotFoundError(f"No code system has the id '{id}'. /fhir/CodeSystem lists them.")


def search(terminology: Terminology, asked: Parameters, address: str) -> Resource:
    """A Bundle of the code systems that pass every search parameter. `address` is that of the search."""
    asked.check([*SEARCHES, "_count", "_offset", "_summary"])
    _check_summary(asked, "true", "false", "data", "count")
    used = [(name, value) for name, value in asked.pairs if name in SEARCHES]
    found = [each for each in _resources(terminology) if all(_passes(each, *pair) for pair in used)]
    count = 0 if asked.get("_summary") == "count" else asked.number("_count", _MOST)
    start = asked.number("_offset", _MOST) or 0
    shown = found[start:][:count]

    def link(relation: str, offset: int) -> Resource:
        page = [("_count", _MOST if count is None else count), ("_offset", offset)]
        return {"relation": relation, "url": f"{address}?{urlencode([*used, *page])}"}

    end = start + len(shown)
    links = [link("self", start), *([link("next", end)] if shown and end < len(found) else [])]
    entries = [
        {"fullUrl": f"{address}/{each['id']}", "resource": each, "search": {"mode": "match"}}
        for each in shown
    ]
    bundle = {"resourceType": "Bundle", "type": "searchset", "total": len(found), "link": links}
    return bundle | ({"entry": entries} if entries else {})


def _check_summary(asked: Parameters, *known: str) -> None:
    if asked.get("_summary") not in (None, *known):
        raise CtermError(f"_summary must be one of: {', '.join(known)}.")


def _resources(terminology: Terminology) -> list[Resource]:
    """One for each address. A source's first has its name for an id, and the others a number too."""
    resources, seen = [], Counter[str]()
    for system in terminology.systems:
        id = re.sub(r"[^A-Za-z0-9]", "-", system.source)[:60]
        seen[id] += 1
        resources.append(
            {
                "resourceType": "CodeSystem",
                "id": id if seen[id] == 1 else f"{id}.{seen[id]}",
                "url": system.url,
                **({"version": system.version} if system.version else {}),
                "name": system.source,
                "status": "active",
                "caseSensitive": True,
                "valueSet": f"{system.url}?fhir_vs",
                "content": "not-present",
            }
        )
    return resources


def _passes(resource: Resource, name: str, value: str) -> bool:
    """Commas part alternatives. A string is found by its start, and an address may end in |VERSION."""
    kind, element = SEARCHES[name]
    own, wanted = resource.get(element, ""), value.split(",")
    if kind == "string":
        return any(own.lower().startswith(each.lower()) for each in wanted)
    return value == own or own in wanted or (kind == "uri" and f"{own}|{resource.get('version')}" in wanted)
