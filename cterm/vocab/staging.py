"""What the readers share: the staging tables, and a scan of a release's delimited files."""

import codecs
import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from cterm.db.session import Database, literal
from cterm.errors import CtermError
from cterm.vocab.inputs import Input
from cterm.vocab.options import Filters

log = logging.getLogger("cterm")

BLOCK_BYTES = 64 << 20
MAX_ROW_BYTES = 1 << 20
_SECONDS_BETWEEN_REPORTS = 5


class Staging:
    """The temporary tables of `sql/vocab/staging.sql`, and the releases that went into them."""

    def __init__(self, db: Database, filters: Filters) -> None:
        self.db = db
        self.filters = filters
        self.formats: list[str] = []
        self.releases: list[str] = []
        # Beside the draft, so that it is private and is cleared away even after a kill.
        self._block = Path(db.value("SELECT current_setting('temp_directory')")).with_name("block.txt")
        db.run(
            "vocab/staging",
            languages=",".join(filters.languages),
            sabs=",".join(filters.sabs),
            strict_sab=filters.strict_sab,
            include_suppressed=filters.include_suppressed,
        )

    def begin(self, format: str, scheme: str) -> None:
        """Start on another vocabulary. `scheme` says who issues its ids."""
        self.formats.append(format)
        self.db.run("vocab/begin", input=len(self.formats), scheme=scheme)

    def stage(self, reader: str, **values: object) -> None:
        """Run a reader's SQL file, which defines the view `offered`, and keep what passes the filters."""
        self.db.run(f"vocab/{reader}", **values)
        self.db.run("vocab/stage")

    def scan(self, file: Input, columns: Sequence[str], *steps: str, delimiter: str = "|") -> int:
        """Run SQL files on each block of an unquoted file, which they see as the view `raw`.

        A first line that names the columns is skipped. Returns the number of rows.
        """
        fields = [*columns, "after_last_bar"] if delimiter == "|" else list(columns)
        lines = header = 0
        for block in self._blocks(file):
            if not lines:
                block = block.removeprefix(codecs.BOM_UTF8)
                header = int(
                    block[:100].lstrip(b"#").lower().startswith(f"{columns[0]}{delimiter}".lower().encode())
                )
            self._block.write_bytes(block)
            try:
                self._define_raw(fields, delimiter, skip=0 if lines else header)
                for step in steps:
                    self.db.run(f"vocab/{step}")
            except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
                raise _bad_row(file, block, lines, len(fields), delimiter) from error
            lines += block.count(b"\n") + (not block.endswith(b"\n"))
        self._block.unlink(missing_ok=True)
        return lines - header

    def scan_tabs(self, file: Input, needed: Sequence[str], step: str) -> None:
        """Scan a tab-separated file whose first line names its columns."""
        columns = file.first_line().decode("utf-8", "replace").lower().split("\t")
        if wrong := [column for column in needed if columns.count(column.lower()) != 1]:
            raise CtermError(
                f'{file}, line 1: the header needs one column "{wrong[0]}". '
                "Pass the tab-separated file as it was published, not one saved from a spreadsheet."
            )
        self.scan(file, columns, step, delimiter="\t")

    def _blocks(self, file: Input) -> Iterator[bytes]:
        log.info("Reading %s", file)
        reported = time.monotonic()
        for block, share in file.blocks(BLOCK_BYTES):
            # DuckDB wants one kind of line end throughout.
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b" ") if b"\r" in block else block
            if share < 1 and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                log.info("  %d%%", 100 * share)
                reported = time.monotonic()

    def _define_raw(self, fields: Sequence[str], delimiter: str, skip: int) -> None:
        types = ", ".join(f"{literal(field)}: 'VARCHAR'" for field in fields)
        path = "".join(f"[{char}]" if char in "*?[" else char for char in str(self._block))  # not a glob
        self.db.connection.execute(
            f"CREATE OR REPLACE TEMP VIEW raw AS FROM read_csv({literal(path)}, columns = {{{types}}}, "
            f"delim = {literal(delimiter)}, skip = {skip}, header = false, auto_detect = false, quote = '', "
            f"escape = '', max_line_size = {MAX_ROW_BYTES}, buffer_size = {8 * MAX_ROW_BYTES}, "
            "hive_partitioning = false)"
        )


def _bad_row(file: Input, block: bytes, lines_before: int, fields: int, delimiter: str) -> CtermError:
    """Find the row of a block that DuckDB refused."""
    closing = delimiter == "|"  # the bar that ends an RRF row opens no field
    for number, line in enumerate(block.split(b"\n"), lines_before + 1):
        found = line.count(delimiter.encode()) + 1
        if len(line) >= MAX_ROW_BYTES:
            fault = f"the row is longer than {MAX_ROW_BYTES:,} bytes"
        elif line and found != fields:
            fault = f"the row has {found - closing} fields where {file.role} has {fields - closing}"
        elif line.decode("utf-8", "ignore").encode() != line:
            fault = "the row is not UTF-8"
        else:
            continue
        return CtermError(
            f"{file}, line {number}: {fault}. The file is cut off, changed or of another kind: "
            "download or copy it again."
        )
    return CtermError(f"{file} cannot be read as {file.role} after line {lines_before}. Download it again.")
