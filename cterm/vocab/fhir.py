"""Read a FHIR CodeSystem in JSON."""

import json
import logging
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from cterm.errors import CtermError
from cterm.files.text import decode
from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

_CELL = dict.fromkeys(["code", "property", "value"], pl.String)


def read_code_system(staging: Staging, file: Input) -> None:
    """Stage the concepts with their designations, properties and parents.

    The address is a property of each.
    """
    log.info("Reading %s", file)
    try:
        system = json.loads(decode(file.whole(), file))
        if system["resourceType"] != "CodeSystem":
            raise ValueError(f"it is a {system['resourceType']}")
        cells = pl.DataFrame(list(_cells(system["concept"], None)), _CELL, orient="row")
        source = re.sub(r"\W+", "_", system.get("name") or system.get("id") or "FHIR")
        url, version = str(system["url"]), str(system.get("version", ""))
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
        pl.exceptions.PolarsError,
    ) as error:
        raise CtermError(
            f"{file} is not a FHIR CodeSystem with a url and concepts ({error}). "
            f"Pass one that lists its codes."
        ) from error
    staging.begin("fhir", source)
    staging.db.put("fhir_cells", cells)
    staging.stage("fhir", source=source, url=url, version=version)
    staging.releases.append(f"{source} {version}".strip())


def _cells(concepts: list[dict[str, Any]], parent: str | None) -> Iterator[tuple[str, str, str | None]]:
    for concept in concepts:
        code = concept["code"]
        yield code, "display", concept.get("display", code)
        yield code, "parent", parent
        yield code, "definition", concept.get("definition")
        for designation in concept.get("designation", []):
            yield code, "synonym", designation["value"]
            yield code, "designation", json.dumps(designation)
        for each in concept.get("property", []):
            value = next((value for key, value in each.items() if key.startswith("value")), None)
            value = value.get("code") if isinstance(value, dict) else value
            yield code, each["code"], value if isinstance(value, str) else json.dumps(value)
        yield from _cells(concept.get("concept", []), code)
