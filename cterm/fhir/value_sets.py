"""The members of a value set, and ValueSet/$expand."""

import re
import uuid
from datetime import UTC, datetime
from urllib.parse import unquote

import polars as pl
from polars import col

from cterm.errors import CtermError, NotFoundError
from cterm.fhir.parameters import Parameters, Resource, parameter
from cterm.fhir.systems import RELATIONS, System, Terminology
from cterm.normalize.search import search
from cterm.settings import Settings

MAX_COUNT, _DEFAULT_COUNT = 10_000, 100
# A text filter ranks this many concepts, and a value set may have this many rules.
_MOST_FOUND, _MOST_RULES = 5_000, 50
_MEMBER = ["source", "code"]
_VERSIONS = ("system-version", "check-system-version", "force-system-version")
_FLAGS: tuple[str, ...] = ("excludeNested", "activeOnly", "excludeNotForUI", "excludePostCoordinated")
_FLAGS += ("includeDefinition", "includeDesignations")


class ValueSet:
    """The one that an operation names: sent with it, or implicit in a code system."""

    def __init__(self, terminology: Terminology, asked: Parameters) -> None:
        self._terminology, self._asked, self._rules = terminology, asked, 0
        inline, url, version = map(asked.get, ("valueSet", "url", "valueSetVersion"))
        if inline is None and url is None:
            raise CtermError(
                "Name a value set in url, such as SYSTEM?fhir_vs=isa/CODE, or send one in valueSet."
            )
        self.resource: Resource = inline or self.named(url, version)
        if inline and not _is_named(inline, url, version):
            raise CtermError("The valueSet is not the one that url or valueSetVersion names.")
        self.used: dict[
            str, str
        ] = {}  # the address of each code system and value set that was read, and which it is

    def __str__(self) -> str:
        return _versioned(self.resource.get("url", "(unnamed)"), self.resource.get("version"))

    def named(self, url: str, version: str | None = None) -> Resource:
        """The value set of an address. An implicit one has the version of its code system."""
        for each in self._asked.all("tx-resource"):
            if _is_named(each, url, version):
                return dict(each)
        url, _, own_version = url.partition("|")
        implicit = re.fullmatch(r"(.+?)(?:\?fhir_vs(?:=isa/(.+))?|[/?]vs(?:/(.+))?)?", url, re.DOTALL)
        if not implicit or not (system := self._terminology.find(implicit[1])):
            wanted = _versioned(url, version or own_version)
            raise NotFoundError(f"The value set '{wanted}' is not known. Send it in tx-resource.")
        system.check(own_version, version)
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
        if "lockedDate" in compose:
            raise CtermError("compose.lockedDate is not supported. Name each system's version.")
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
            system = self._system(rule)
            self.used[_versioned(system.url, system.version)] = "used-codesystem"
            listed = [str(each["code"]) for each in rule["concept"]] if "concept" in rule else None
            found = self._terminology.codes(system, codes or listed or None).with_columns(
                system=pl.lit(system.url), source=pl.lit(system.source)
            )
            if listed is not None:
                displays = [each.get("display") for each in rule["concept"]]
                given = pl.DataFrame(
                    {"code": listed, "given": displays},
                    dict.fromkeys(["code", "given"], pl.String),
                    strict=False,
                )
                found = (
                    given.join(found, on="code", maintain_order="left")
                    .with_columns(display=pl.coalesce("given", "display"))
                    .select(found.columns)
                )
            parts.append(found.filter(True, *(self._test(system, each) for each in rule.get("filter", []))))
        elif rule.keys() & {"concept", "filter", "version"}:
            raise CtermError("An include or exclude with a concept, filter or version needs a system.")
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

    def _system(self, rule: Resource) -> System:
        """That of a rule, in the version that the rule and the request come to."""
        url, _, in_url = rule["system"].partition("|")
        system = self._terminology.system(url)
        default, checked, forced = (
            [
                each.partition("|")[2]
                for each in self._asked.all(name)
                if self._terminology.is_in({"system": each}, system)
            ]
            for name in _VERSIONS
        )
        own = [each for each in (in_url, rule.get("version")) if each]
        system.check(*checked, *(each for each in forced or own or default if each != "*"))
        return system

    def _test(self, system: System, rule: Resource) -> pl.Expr:
        name, operator, value = str(rule["property"]), rule["op"], str(rule["value"])
        if operator in (*RELATIONS, "is-not-a"):
            if name not in ("concept", "code"):
                raise CtermError(f"The filter operator '{operator}' needs the property 'concept'.")
            is_kin = self._terminology.is_kin(system, value, operator.replace("is-not-a", "is-a"))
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
        if values.is_empty():
            raise CtermError(f"The code system '{system.url}' has no property '{name}' to filter by.")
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
    if asked.flag("includeDesignations"):
        raise CtermError("includeDesignations is not supported. $lookup gives a code's designations.")
    value_set = ValueSet(terminology, asked)
    members = value_set.members()
    if asked.flag("activeOnly"):
        members = members.filter(~col("inactive"))
    if asked.flag("excludeNotForUI"):
        members = members.filter(~col("abstract"))
    for url in asked.all("exclude-system"):
        if (system := terminology.find(url)) and url.partition("|")[2] in ("", system.version):
            members = members.filter(col("source") != system.source)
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
        *(("Boolean", name, asked.flag(name)) for name in _FLAGS if asked.all(name)),
        *(("Uri", name, url) for name, url in asked.pairs if name in (*_VERSIONS, "exclude-system")),
        *(("Code", "displayLanguage", each) for each in asked.all("displayLanguage")),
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
    left_out = () if asked.flag("includeDefinition") else ("compose", "contained")
    kept = {name: value for name, value in value_set.resource.items() if name not in left_out}
    return kept | {"expansion": expansion}


def _is_named(resource: Resource, url: str | None, version: str | None) -> bool:
    own_url, own_version = resource.get("url", ""), resource.get("version")
    return url in (None, own_url, _versioned(own_url, own_version)) and version in (None, own_version)


def _versioned(url: str, version: str | None) -> str:
    return f"{url}|{version}" if version else url
