"""The members of a value set, and ValueSet/$expand."""

import re
import uuid
from datetime import UTC, datetime
from urllib.parse import unquote

import polars as pl
from polars import col

from cterm.errors import CtermError, NotFoundError
from cterm.fhir.parameters import Parameters, Resource, parameter
from cterm.fhir.systems import System, Terminology
from cterm.normalize.search import search
from cterm.settings import Settings

MAX_COUNT, _DEFAULT_COUNT = 10_000, 100
# A text filter ranks this many concepts, and a value set may have this many rules.
_MOST_FOUND, _MOST_RULES = 5_000, 50
_MEMBER = ["system", "code"]
_DISTANCES = {
    "is-a": col("distance") >= 0,
    "descendent-of": col("distance") > 0,
    "child-of": col("distance") == 1,
}


class ValueSet:
    """The one that an operation names: sent with it, or implicit in a code system."""

    def __init__(self, terminology: Terminology, asked: Parameters) -> None:
        self._terminology, self._rules = terminology, 0
        self._sent = [each for each in asked.all("tx-resource") if each["resourceType"] == "ValueSet"]
        if not asked.all("url", "valueSet"):
            raise CtermError(
                "Name a value set in url, such as SYSTEM?fhir_vs=isa/CODE, or send one in valueSet."
            )
        self.resource: Resource = asked.get("valueSet") or self.named(asked.get("url"))
        self.used: dict[
            str, str
        ] = {}  # the address of each code system and value set that was read, and which it is

    def __str__(self) -> str:
        return _versioned(self.resource.get("url", "(unnamed)"), self.resource.get("version"))

    def named(self, url: str) -> Resource:
        """The value set of an address."""
        for each in self._sent:
            if url in (each.get("url"), _versioned(each.get("url"), each.get("version"))):
                return dict(each)
        implicit = re.fullmatch(r"(.+?)(?:\?fhir_vs(?:=isa/(.+))?|[/?]vs(?:/(.+))?)?", url, re.DOTALL)
        if not implicit or not self._terminology.find(implicit[1]):
            raise NotFoundError(f"The value set '{url}' is not known. Send it in tx-resource.")
        root = implicit[2] or implicit[3]
        rule = {"filter": [{"property": "concept", "op": "is-a", "value": unquote(root)}]} if root else {}
        return {
            "resourceType": "ValueSet",
            "url": url,
            "status": "active",
            "compose": {"include": [{"system": implicit[1], **rule}]},
        }

    def members(self, codes: list[str] | None = None, resource: Resource | None = None) -> pl.DataFrame:
        """Its codes with their `system`: all, or those among `codes`."""
        compose = (resource or self.resource)["compose"]
        if not compose["include"]:
            raise CtermError("The value set includes nothing.")
        members = pl.concat(self._selected(each, codes) for each in compose["include"]).unique(
            _MEMBER, maintain_order=True
        )
        for each in compose.get("exclude", []):
            members = members.join(self._selected(each, codes), on=_MEMBER, how="anti", maintain_order="left")
        return members if compose.get("inactive", True) else members.filter(~col("inactive"))

    def _selected(self, rule: Resource, codes: list[str] | None) -> pl.DataFrame:
        self._rules += 1 + len(rule.get("filter", []))
        if self._rules > _MOST_RULES:
            raise CtermError(f"The value set has more than {_MOST_RULES} rules, or includes itself.")
        parts = []
        if "system" in rule:
            system = self._terminology.system(rule["system"])
            self.used[_versioned(system.url, system.version)] = "used-codesystem"
            listed = [str(each["code"]) for each in rule["concept"]] if "concept" in rule else None
            found = self._terminology.codes(system, codes or listed or None).with_columns(
                system=pl.lit(system.url)
            )
            if listed is not None:
                found = (
                    pl.Series("code", listed, pl.String)
                    .to_frame()
                    .join(found, on="code", maintain_order="left")
                )
            parts.append(found.filter(True, *(self._test(system, each) for each in rule.get("filter", []))))
        for url in rule.get("valueSet", []):
            inner = next(
                (each for each in self.resource.get("contained", []) if f"#{each.get('id')}" == url), None
            )
            if inner is None:
                inner = self.named(url)
                self.used[_versioned(inner["url"], inner.get("version"))] = "used-valueset"
            parts.append(self.members(codes, inner))
        if not parts:
            raise CtermError("Each include and exclude needs a system or a valueSet.")
        for other in parts[1:]:
            parts[0] = parts[0].join(other, on=_MEMBER, how="semi", maintain_order="left")
        return parts[0]

    def _test(self, system: System, rule: Resource) -> pl.Expr:
        name, operator, value = str(rule["property"]), rule["op"], str(rule["value"])
        if operator in (*_DISTANCES, "is-not-a", "generalizes"):
            root = self._terminology.code(system, value)["concept_id"]
            kin = self._terminology.kin(system, root, upward=operator == "generalizes").filter(
                _DISTANCES.get(operator, True)
            )
            is_kin = col("concept_id").is_in(kin["concept_id"].implode())
            return ~is_kin if operator == "is-not-a" else is_kin
        if name in ("code", "concept", "display"):
            values = self._terminology.codes(system).select("code", value=name.replace("concept", "code"))
        else:
            sql = (
                "SELECT code, value FROM properties WHERE source = $source AND lower(property) = lower($name)"
            )
            values = self._terminology.db.query(sql, source=system.source, name=name)
        if operator not in ("=", "in", "regex"):
            raise CtermError(f"The filter operator '{operator}' is not supported.")
        try:
            is_listed = col("value").is_in(value.split(",") if operator == "in" else [value])
            passing = values.filter(
                col("value").str.contains(f"^(?:{value})$") if operator == "regex" else is_listed
            )
        except pl.exceptions.PolarsError as error:
            raise CtermError("The filter's regular expression cannot be read.") from error
        return col("code").is_in(passing["code"].implode())


def expand(terminology: Terminology, asked: Parameters) -> Resource:
    """A page of a value set's codes. With a text `filter`, those with such a name, best first."""
    count, offset = asked.number("count", MAX_COUNT), asked.number("offset", 10**9)
    value_set = ValueSet(terminology, asked)
    members = value_set.members()
    if asked.flag("activeOnly"):
        members = members.filter(~col("inactive"))
    if text := str(asked.get("filter") or "").strip():
        found = search(terminology.db, text, Settings(), _MOST_FOUND, among=members["concept_id"])
        members = found.select("concept_id").join(members, on="concept_id", maintain_order="left_right")
    shown = members.slice(offset or 0, _DEFAULT_COUNT if count is None else count)
    echoed = [
        *(
            ("Integer", name, value)
            for name, value in [("count", count), ("offset", offset)]
            if value is not None
        ),
        *(("Boolean", name, asked.flag(name)) for name in ("excludeNested", "activeOnly") if asked.all(name)),
        *([("String", "filter", text)] if text else []),
        *(("Uri", name, url) for url, name in value_set.used.items()),
    ]
    expansion = {
        "identifier": f"urn:uuid:{uuid.uuid4()}",
        "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
        "total": members.height,
        "parameter": [parameter(name, kind, value) for kind, name, value in echoed],
    }
    if offset is not None or (count is None and shown.height < members.height):
        expansion["offset"] = offset or 0
    if shown.height:
        rows = shown.select("system", "abstract", "inactive", "code", "display").to_dicts()
        expansion["contains"] = [{name: value for name, value in row.items() if value} for row in rows]
    return {
        name: value for name, value in value_set.resource.items() if name not in ("compose", "contained")
    } | {"expansion": expansion}


def _versioned(url: str, version: str | None) -> str:
    return f"{url}|{version}" if version else url
