"""Read a SNOMED CT snapshot in Release Format 2."""

import logging

from cterm.errors import CtermError
from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

# role: (the columns that it needs besides those of every RF2 file, the SQL file that reads it)
_FILES = {
    "SCT2_CONCEPT": ("", "rf2_concepts"),
    "SCT2_DESCRIPTION": ("conceptId languageCode typeId term", "rf2_descriptions"),
    "SCT2_RELATIONSHIP": ("sourceId destinationId typeId", "rf2_relationships"),
    "CREFSET_LANGUAGE": ("refsetId referencedComponentId acceptabilityId", "rf2_preferences"),
    "CREFSET_ASSOCIATION": ("refsetId referencedComponentId targetComponentId", "rf2_associations"),
}


def read_rf2(staging: Staging, inputs: list[Input]) -> None:
    """Stage the active concepts of an edition and of any extensions beside it."""
    files = [file for file in inputs if file.role in _FILES]
    roles = {file.role for file in files}
    if not files:
        return
    if "SCT2_DESCRIPTION" not in roles:
        raise CtermError(f"{files[0]} holds no names. Pass the whole Snapshot folder.")
    if "SCT2_CONCEPT" not in roles:
        log.warning("Without sct2_Concept_Snapshot, inactive concepts are loaded as if they were active.")
    staging.begin("rf2", "SNOMEDCT")
    staging.db.run("vocab/rf2_tables")
    for file in files:
        needed, step = _FILES[file.role]
        staging.scan_table(file, ["id", "effectiveTime", "active", *needed.split()], step)
    staging.stage("rf2")
    version = staging.db.value("SELECT max(version) FROM staged_versions WHERE source = 'SNOMEDCT'")
    staging.releases.append(f"SNOMED CT {version}")
