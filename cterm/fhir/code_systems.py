"""CodeSystem/$lookup and $subsumes."""

import json

import polars as pl

from cterm.errors import CtermError
from cterm.fhir.parameters import Parameters, Resource, parameter, parameters
from cterm.fhir.systems import Terminology

_DESIGNATION = {"language": "Code", "use": "Coding", "value": "String"}


def lookup(terminology: Terminology, asked: Parameters) -> Resource:
    """A code's display, designations, parents, children and properties."""
    coding = asked.coding()
    system = terminology.system_of(coding)
    found = terminology.code(system, coding["code"])
    stated = terminology.facts(system, found)
    facts = [parameter("value", "Boolean", found["inactive"])]
    properties = [("inactive", facts)]
    for name, value, description in stated.filter(
        ~pl.col("property").is_in(["definition", "designation"])
    ).rows():
        is_boolean = value in ("true", "false")
        kind = "Boolean" if is_boolean else "Code" if description or found["is_fhir"] else "String"
        described = [parameter("description", "String", description)] if description else []
        properties.append(
            (name, [*described, parameter("value", kind, value == "true" if is_boolean else value)])
        )
    wanted = set(asked.all("property"))
    designations = [json.loads(each) for each in stated.filter(property="designation")["value"]] or [
        {"value": name} for name in terminology.names(system, found) if name != found["display"]
    ]
    return parameters(
        ("name", "String", system.source),
        ("system", "Uri", system.url),
        ("version", "String", system.version),
        ("code", "Code", found["code"]),
        ("display", "String", found["display"]),
        ("abstract", "Boolean", found["abstract"]),
        *(("definition", "String", each) for each in stated.filter(property="definition")["value"]),
        *(
            (
                "designation",
                "part",
                [parameter(name, kind, each[name]) for name, kind in _DESIGNATION.items() if name in each],
            )
            for each in designations
        ),
        *(
            ("property", "part", [parameter("code", "Code", name), *parts])
            for name, parts in properties
            if not wanted or wanted & {"*", name}
        ),
    )


def subsumes(terminology: Terminology, asked: Parameters) -> Resource:
    """Whether one code lies above or under another."""
    first, second = asked.coding("A"), asked.coding("B")
    system = terminology.system_of(first)
    if terminology.system_of(second).source != system.source:
        raise CtermError("Both codes must be from one code system.")
    is_above, is_under = (
        not terminology.codes(system, [b["code"]])
        .filter(terminology.is_kin(system, a["code"], "is-a"))
        .is_empty()
        for a, b in [(first, second), (second, first)]
    )
    outcomes = [["not-subsumed", "subsumed-by"], ["subsumes", "equivalent"]]
    return parameters(("outcome", "Code", outcomes[is_above][is_under]))
