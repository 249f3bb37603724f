"""The sources of a database as code systems, each with its addresses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError, NotFoundError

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


@dataclass(frozen=True)
class System:
    """A source, under the address by which it was asked for."""

    source: str
    url: str
    version: str | None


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

    def system(self, url: str | None) -> System:
        """The same, which must exist."""
        if url is None:
            raise CtermError("Say which code system the code is from, in system.")
        if found := self.find(url):
            return found
        raise NotFoundError(
            f"The code system '{url}' is not loaded. /fhir/metadata?mode=terminology lists those that are."
        )

    def codes(self, system: System, codes: list[str] | None = None) -> pl.DataFrame:
        """All or some of a system's codes, as sql/fhir/codes.sql describes them."""
        return self.db.run("fhir/codes", source=system.source, wanted=codes)

    def code(self, system: System, code: str) -> dict[str, Any]:
        """One, which must exist."""
        for found in self.codes(system, [code]).iter_rows(named=True):
            return found
        raise NotFoundError(f"The code system '{system.url}' has no code '{code}'.")

    def names(self, system: System, found: dict[str, Any]) -> list[str]:
        """The names of a code: its source's own, or else its concept's."""
        sql = (
            "SELECT name FROM names WHERE concept_id = $id QUALIFY rank() OVER (ORDER BY source "
            "<> $source) = 1 ORDER BY name"
        )
        return (
            self.db.query(sql, id=found["concept_id"], source=system.source)["name"]
            .unique(maintain_order=True)
            .to_list()
        )

    def kin(self, system: System, concept_id: str, *, upward: bool) -> pl.DataFrame:
        """The `concept_id` and `distance` of a concept and of those above or under it, by the system's
        own links if it has any.
        """
        return self.db.run("fhir/kin", source=system.source, id=concept_id, upward=upward)
