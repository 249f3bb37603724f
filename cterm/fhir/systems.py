"""The sources of a database as code systems, each with its addresses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.errors import CtermError, NotFoundError
from cterm.fhir.parameters import Resource

# The source that stands for the database's own concept ids.
OWN = "cterm"
# By the names that the macro source_name gives. The first is the one that answers use.
_ADDRESSES = {
    "ATC": "http://www.whocc.no/atc",
    "CPT": "http://www.ama-assn.org/go/cpt",
    "CPT4": "http://www.ama-assn.org/go/cpt",
    "CVX": "http://hl7.org/fhir/sid/cvx",
    "HCPCS": "https://www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets",
    "HPO": "http://human-phenotype-ontology.org http://purl.obolibrary.org/obo/hp.owl",
    "ICD10": "http://hl7.org/fhir/sid/icd-10",
    "ICD10CM": "http://hl7.org/fhir/sid/icd-10-cm",
    "ICD10PCS": "http://www.cms.gov/Medicare/Coding/ICD10",
    "ICD9CM": "http://hl7.org/fhir/sid/icd-9-cm",
    "LOINC": "http://loinc.org",
    "MDR": "http://terminology.hl7.org/CodeSystem/mdr",
    "MSH": "https://www.nlm.nih.gov/mesh http://terminology.hl7.org/CodeSystem/MSH",
    "NCI": "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl",
    "NCIT": "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl",
    "NDC": "http://hl7.org/fhir/sid/ndc",
    "OMIM": "http://www.omim.org",
    "ORPHANET": "https://www.orpha.net http://www.orpha.net",
    "RXNORM": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "SNOMED": "http://snomed.info/sct",
    "SNOMEDCT": "http://snomed.info/sct",
    "SNOMEDCT_US": "http://snomed.info/sct",
    "SO": "http://www.sequenceontology.org",
    "UMLS": "http://terminology.hl7.org/CodeSystem/umls",
}
# A value set's filters on the hierarchy, each with how far it reaches.
RELATIONS = {
    "is-a": col("distance") >= 0,
    "descendent-of": col("distance") > 0,
    "child-of": col("distance") == 1,
    "generalizes": col("distance") >= 0,
}


@dataclass(frozen=True)
class System:
    """A source, under the address by which it was asked for."""

    source: str
    url: str
    version: str | None

    def check(self, *versions: str | None) -> None:
        """Refuse any version but the loaded one."""
        for version in versions:
            if version and version != self.version:
                loaded = f"Version '{self.version}' is." if self.version else "The loaded one has no version."
                raise NotFoundError(f"Version '{version}' of '{self.url}' is not loaded. {loaded}")


class Terminology:
    """A database, for the length of one operation."""

    def __init__(self, db: Database) -> None:
        self.db = db

    @cached_property
    def systems(self) -> list[System]:
        """Every address that is answered to. Of one source's the preferred comes first."""
        found = []
        for source, name, version, own, prefix in self.db.run("fhir/systems").rows():
            obo = [f"http://purl.obolibrary.org/obo/{prefix.lower()}.owl"] if prefix else []
            urls = [
                *([own] if own else []),
                *_ADDRESSES.get(name, "").split(),
                *obo,
                f"urn:cterm:source:{quote(source)}",
            ]
            found += [System(source, url, version) for url in dict.fromkeys(urls)]
        meta = self.db.meta()
        own_ids = ["urn:cterm:concept", *([_ADDRESSES["UMLS"]] if "UMLS" in meta.get("release", "") else [])]
        return [*found, *(System(OWN, url, meta.get("release")) for url in own_ids)]

    def find(self, url: str) -> System | None:
        """The system of an address, which may end in |VERSION."""
        return next((each for each in self.systems if each.url == url.partition("|")[0]), None)

    def system(self, url: str | None, version: str | None = None) -> System:
        """The same, which must be loaded in the version that is named."""
        if url is None:
            raise CtermError("Say which code system the code is from, in system.")
        if found := self.find(url):
            found.check(url.partition("|")[2], version)
            return found
        raise NotFoundError(
            f"The code system '{url}' is not loaded. /fhir/metadata?mode=terminology lists those that are."
        )

    def system_of(self, coding: Resource) -> System:
        """That of a coding."""
        return self.system(coding.get("system"), coding.get("version"))

    def is_in(self, coding: Resource, system: System) -> bool:
        """Whether a coding names a system, by any of its addresses."""
        own = self.find(coding.get("system", ""))
        return own is not None and own.source == system.source

    def codes(self, system: System, codes: list[str] | None = None) -> pl.DataFrame:
        """All or some of a system's codes, as sql/fhir/codes.sql describes them."""
        return self.db.run("fhir/codes", source=system.source, wanted=codes)

    def code(self, system: System, code: str) -> dict[str, Any]:
        """One, which must exist."""
        for found in self.codes(system, [code]).iter_rows(named=True):
            return found
        raise NotFoundError(f"The code system '{system.url}' has no code '{code}'.")

    def names(self, system: System, found: dict[str, Any]) -> list[str]:
        """The names of a code: its own, or else those that its concept has from no other of the system's."""
        rows = self.db.run("fhir/names", id=found["concept_id"], source=system.source, code=found["code"])
        return rows["name"].to_list()

    def facts(self, system: System, found: dict[str, Any]) -> pl.DataFrame:
        """A code's parents, children and properties, as sql/fhir/properties.sql describes them."""
        return self.db.run(
            "fhir/properties", source=system.source, id=found["concept_id"], code=found["code"]
        )

    def is_kin(self, system: System, code: str, relation: str) -> pl.Expr:
        """Which of the system's codes stand in one of RELATIONS to a code.

        The links are the system's own if it has any. They join concepts, and one concept may hold both a
        category of ICD and a code under it, so ICD's codes are placed by how they begin.
        """
        root, upward = self.code(system, code)["concept_id"], relation == "generalizes"
        kin = self.db.run("fhir/kin", source=system.source, id=root, upward=upward).filter(
            RELATIONS[relation]
        )
        is_linked = col("concept_id").is_in(kin["concept_id"].implode())
        if not system.source.startswith(("ICD9", "ICD10")) or "-" in code:
            return is_linked
        if upward:
            return pl.lit(code).str.starts_with(col("code")) | (is_linked & col("code").str.contains("-"))
        is_under = col("code").str.starts_with(code) & ~col("code").str.contains("-")
        if relation == "child-of":
            under = self.codes(system).filter(is_under, col("code") != code)["code"].to_list()
            known = set(under)
            children = [each for each in under if known.isdisjoint(each[:end] for end in range(len(each)))]
            return col("code").is_in(children)
        return is_under if relation == "is-a" else is_under & (col("code") != code)
