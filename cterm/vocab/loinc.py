"""Read LOINC's table."""

import re

from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging


def read_loinc(staging: Staging, file: Input) -> None:
    """Stage each code with its names and axes."""
    staging.begin("loinc", "LOINC")
    staging.scan_table(file, ["LOINC_NUM", "COMPONENT", "LONG_COMMON_NAME"], "loinc_rows")
    version = re.search(r"(?i)loinc[_-]?(\d\.\d+)", str(file))  # only the download's name says it
    staging.stage("loinc", version=version and version[1])
    staging.releases.append(f"LOINC {version[1]}" if version else "LOINC")
