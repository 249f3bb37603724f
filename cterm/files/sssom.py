"""Write mappings as SSSOM TSV, with each term as a literal."""

import hashlib
import json
import re
from typing import IO
from urllib.parse import quote

import polars as pl

import cterm
from cterm.files.output import write_batches
from cterm.files.results import one_line
from cterm.records import CODE, CODES

_OBO = "http://purl.obolibrary.org/obo/"
_BIOPORTAL = "http://purl.bioontology.org/ontology/"
# A prefix that is not here gets a URN: an address would have to be invented.
_ADDRESSES = {
    **{
        name: f"{_OBO}{name}_"
        for name in ["CHEBI", "DOID", "GO", "HP", "MAXO", "MONDO", "NCIT", "SYMP", "UBERON"]
    },
    **{name: f"{_BIOPORTAL}{name}/" for name in ["ICD10", "ICD10CM", "ICD10PCS", "ICD9CM", "RXNORM"]},
    "LOINC": "https://loinc.org/",
    "MEDGEN": "https://www.ncbi.nlm.nih.gov/medgen/",
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "OMOP": "https://athena.ohdsi.org/search-terms/terms/",
    "ORPHANET": "http://www.orpha.net/ORDO/Orphanet_",
    "SCTID": "http://snomed.info/id/",
    "UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/",
    "cterm.build": "urn:cterm:build:",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_PREFIXES = {
    "MSH": "MESH",
    "MIM": "OMIM",
    "ORDO": "ORPHANET",
    "NCI": "NCIT",
    "LNC": "LOINC",
    "SNOMED": "SCTID",
    "SNOMEDCT": "SCTID",
    "SNOMEDCT_US": "SCTID",
}


def curie(code: str, source: str | None) -> str:
    """An id with a prefix: its own, UMLS for a CUI, else its source's."""
    if own := re.fullmatch(r"([A-Za-z][\w.-]*):(.+)", code, re.ASCII):
        source, code = own[1], own[2]
    elif re.fullmatch(r"C[0-9]{7}", code) and source in (None, "UMLS"):
        source = "UMLS"
    elif re.fullmatch(r"CN[0-9]{6}", code):
        source = "MEDGEN"
    prefix = re.sub(r"[^A-Z0-9_]", "_", (source or "LOCAL").upper())
    if own and prefix not in _ADDRESSES | _PREFIXES:
        return f"{own[1]}:{quote(code, safe='')}"
    prefix = _PREFIXES.get(prefix, prefix if prefix[0].isalpha() else f"X{prefix}")
    return f"{prefix}:{quote(code, safe='')}"


def write_sssom(
    results: pl.DataFrame,
    targets: pl.DataFrame,
    about: dict[str, str],
    file: IO[bytes],
    *,
    explain: bool,
    is_obo: bool,
) -> None:
    """Write one row for each term and concept or code. `targets` has concept_id, name and id_source."""
    rows = _rows(results.filter(pl.col("status") != "empty"), targets)
    if not explain:
        rows = rows.drop("comment")
    rows = rows.unique(
        [name for name in rows.columns if name not in ("confidence", "comment")],
        keep="first",
        maintain_order=True,
    )
    # The vocabulary that a term was looked for in and not found.
    lacking = pl.when(object_id="sssom:NoTermFound").then(pl.lit(f"cterm.build:{about['build_id']}"))
    rows = rows.with_columns(object_source=lacking)
    prefixes = sorted({"cterm.build", "semapv", "skos", "sssom", *rows["object_id"].str.extract("^([^:]+)")})
    issued = targets["concept_id"].str.extract(r"^(\w+):").drop_nulls() if is_obo else ()
    addresses = {each: f"{_OBO}{each}_" for each in issued} | _ADDRESSES
    digest = hashlib.sha256((about["build_id"] + rows.write_csv()).encode()).hexdigest()
    facts = {
        "mapping_set_id": f"urn:cterm:mappings:{digest[:32]}",
        "mapping_set_description": "Terms mapped to {vocabulary_release}, build {build_id}".format(**about),
        "license": "https://w3id.org/sssom/license/unspecified",
        "object_source_version": about["vocabulary_release"],
        "mapping_tool": "cterm",
        "mapping_tool_version": cterm.__version__,
    }
    lines = [
        "curie_map:",
        *(f"  {json.dumps(each)}: {addresses.get(each, f'urn:cterm:{each}:')!r}" for each in prefixes),
        *(f"{key}: {json.dumps(value)}" for key, value in facts.items()),  # JSON text is YAML text
    ]
    file.write("".join(f"# {line}\n" for line in lines).encode())
    write_batches([rows], file, "tsv")


def _codes(source: str) -> pl.Expr:
    """The best code, then the concept's others, which no reviewer has vouched for."""
    best = pl.col(CODE + source).str.split("|").fill_null([])
    every = pl.concat_list(best, CODES + source).list.unique(maintain_order=True)
    return pl.when(stage="reviewed").then(best).otherwise(every)


def _rows(results: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    results = results.with_row_index("place")
    relation = (
        pl.when(pl.col("relation") != "same")
        .then(
            pl.col("relation").replace(
                {"broader": "skos:broadMatch", "narrower": "skos:narrowMatch", "related": "skos:relatedMatch"}
            )
        )
        .when(pl.col("concept_ids").list.len() > 1)
        .then(pl.lit("skos:relatedMatch"))
    )
    ids = [curie(*each) for each in targets.select("concept_id", "id_source").iter_rows()]
    objects = targets.select(
        target="concept_id", object_label="name", object_id=pl.Series(ids, dtype=pl.String)
    )
    parts = [
        results.with_columns(target="concept_ids", predicate_id=relation.otherwise(pl.lit("skos:exactMatch")))
        .explode("target", empty_as_null=True)
        .join(objects, left_on="target", right_on="target", how="left", maintain_order="left")
        .with_columns(pl.col("object_id").fill_null("sssom:NoTermFound"))
    ]
    for name in results.columns:
        if name.startswith(CODES):
            # A source's code is filed under the concept, but need not mean exactly the same.
            coded = results.with_columns(
                code=_codes(name.removeprefix(CODES)),
                predicate_id=relation.otherwise(pl.lit("skos:closeMatch")),
            ).explode("code", empty_as_null=False)
            ids = [curie(code, name.removeprefix(CODES)) for code in coded["code"]]
            parts.append(coded.with_columns(object_id=pl.Series(ids, dtype=pl.String)))
    return (
        pl.concat(parts, how="diagonal")
        .sort("place", maintain_order=True)
        .unique(["place", "object_id"], keep="first", maintain_order=True)
        .select(
            subject_type=pl.lit("rdfs literal"),  # first, so that no row can begin with #
            subject_label=one_line(pl.col("term")),
            predicate_id="predicate_id",
            object_id="object_id",
            object_label=one_line(pl.col("object_label")),
            mapping_justification=pl.when(pl.col("stage") == "reviewed")
            .then(pl.lit("semapv:ManualMappingCuration"))
            .otherwise(pl.lit("semapv:LexicalMatching")),
            confidence=pl.when(pl.col("concept_id").is_not_null()).then("confidence"),
            comment=one_line(pl.col("evidence")),
        )
    )
