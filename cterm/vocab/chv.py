"""Read the flat file of the Consumer Health Vocabulary, for its lay wording."""

import logging

from cterm.errors import CtermError
from cterm.files.text import decode, split_lines
from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

_FIELDS = 15


def read_chv(staging: Staging, file: Input) -> None:
    """Stage the consumers' preferred name of each CUI."""
    if not staging.formats:
        raise CtermError(
            f"{file} gives lay wording to the concepts of another vocabulary. Pass it with one that has CUIs."
        )
    log.info("Reading %s", file)
    lines = split_lines(decode(file.whole(), file))
    fields = lines.str.split("\t").alias("fields")
    if bad := ((fields.list.len() != _FIELDS) & (lines != "")).arg_true().head(1).to_list():
        raise CtermError(
            f"{file}, line {bad[0] + 1}: the row does not have the {_FIELDS} fields of the Consumer Health "
            "Vocabulary. Download or copy the file again."
        )
    staging.begin("chv", "UMLS")
    staging.db.put("chv_rows", fields.to_frame())
    staging.db.run("vocab/chv")
    staging.releases.append("CHV")
