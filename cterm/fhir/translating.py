"""ConceptMap/$translate: from a code to the other codes of its concept, or from text by the normalizer."""

import re

import polars as pl

from cterm.errors import CtermError
from cterm.fhir.parameters import Parameters, Resource, parameter, parameters
from cterm.fhir.systems import OWN, System, Terminology
from cterm.normalize.engine import normalize
from cterm.records import CODE, CODE_NAME
from cterm.settings import Settings

_EQUIVALENCES = {"same": "equivalent", "broader": "wider", "narrower": "narrower", "related": "relatedto"}

Match = tuple[str, System, str, str]  # the equivalence, and the target's system, code and display


def translate(terminology: Terminology, asked: Parameters) -> Resource:
    """The codes in `targetsystem` for a code, or for the text of a codeableConcept."""
    if asked.flag("reverse"):
        raise CtermError("reverse is not supported. Send the target's code, and the source in targetsystem.")
    source = _whole(terminology, asked.get("source"))
    target = _whole(terminology, asked.one_of("targetsystem", "targetSystem", "target"))
    if concept := asked.get("codeableConcept"):
        codings, text = asked.concept_codings("version", "text"), concept.get("text")
    elif text := asked.get("text"):
        codings = []
        for name in "code", "coding", "system", "version":
            asked.one_of("text", name)
    else:
        codings = [asked.coding()]
    if source:
        codings = [each for each in codings if terminology.is_in(each, source)]
    if not codings and (source or not text):
        raise CtermError("Send a code that is in source." if source else "Send a coding or a text.")
    matches = [match for coding in codings for match in _of_code(terminology, coding, target)]
    message = None if matches else "The code's concept has no code there."
    if text and not matches:
        matches, message = _of_text(terminology, str(text), target or terminology.system("urn:cterm:concept"))
    return parameters(
        ("result", "Boolean", bool(matches)),
        ("message", "String", message),
        *(
            (
                "match",
                "part",
                [
                    parameter("equivalence", "Code", equivalence),
                    parameter("concept", "Coding", {"system": system.url, "code": code, "display": display}),
                ],
            )
            for equivalence, system, code, display in matches
        ),
    )


def _whole(terminology: Terminology, url: str | None) -> System | None:
    """The code system of an address: its own, or that of the value set of all its codes."""
    return None if url is None else terminology.system(re.sub(r"(\?fhir_vs|/vs)(?=\||$)", "", url))


def _of_code(terminology: Terminology, coding: Resource, target: System | None) -> list[Match]:
    own = terminology.system_of(coding)
    found = terminology.code(own, coding["code"])
    others = terminology.db.run(
        "fhir/translations", source=own.source, code=found["code"], id=found["concept_id"]
    )
    matches = []
    for (source,), rows in others.partition_by("source", as_dict=True).items():
        system = target or next(each for each in terminology.systems if each.source == source)
        if system.source == source and (target or source not in (OWN, own.source)):
            displays = dict(
                terminology.codes(system, rows["code"].to_list()).select("code", "display").rows()
            )
            matches += [
                (equivalence, system, code, displays[code])
                for _, code, equivalence in rows.rows()
                if code in displays
            ]
    return matches


def _of_text(terminology: Terminology, text: str, target: System) -> tuple[list[Match], str]:
    to = () if target.source == OWN else (target.source,)
    row = normalize(terminology.db, pl.DataFrame({"term": [text]}), Settings(to=to)).row(0, named=True)
    codes, names = (row[CODE + to[0]], row[CODE_NAME + to[0]]) if to else (row["concept_id"], row["name"])
    pairs = zip(codes.split("|"), (names or codes).split("|"), strict=False) if codes else ()
    return [(_EQUIVALENCES[row["relation"] or "related"], target, *pair) for pair in pairs], row["evidence"]
