"""Read an ontology in OBO format."""

import logging

import polars as pl

from cterm.errors import CtermError
from cterm.vocab.inputs import Input
from cterm.vocab.staging import BLOCK_BYTES, Staging

log = logging.getLogger("cterm")

_TAGS = (
    "id|name|(exact_|broad_|narrow_|related_)?synonym|xref|alt_id|is_obsolete|replaced_by|is_a|relationship"
    "|(default-)?namespace|data-version"
)


def read_obo(staging: Staging, file: Input) -> None:
    """Stage the terms of one ontology."""
    log.info("Reading %s", file)
    staging.begin("obo", file.name)
    staging.db.put("obo_lines", _lines(file))
    staging.stage("obo")
    if not staging.db.value("SELECT count(*) FROM obo_terms"):
        raise CtermError(f"{file} has no [Term] with an id. Pass an ontology in OBO format.")
    if fault := staging.db.run("vocab/obo_faults").rows():
        raise CtermError(f"{file}, line {fault[0][0]}: {fault[0][1]}. Mend it, or download the file again.")
    version = staging.db.value("SELECT min(version) FROM obo_version")
    staging.releases.append(f"{file.name} {version}" if version else file.name)


def _lines(file: Input) -> pl.DataFrame:
    """The numbered lines that start a stanza or have a tag that matters."""
    kept = [pl.DataFrame(schema={"number": pl.get_index_type(), "line": pl.String})]
    first = 1
    for block, _ in file.blocks(BLOCK_BYTES):
        try:
            text = block.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            number = first + block.count(b"\n", 0, error.start)
            raise CtermError(f"{file}, line {number}: this is not UTF-8. Save the file as UTF-8.") from error
        lines = (
            pl.Series("line", text.split("\n")).str.strip_chars().to_frame().with_row_index("number", first)
        )
        kept.append(lines.filter(pl.col("line").str.contains(rf"^(\[|({_TAGS}):)")))
        first += lines.height - 1
    return pl.concat(kept)
