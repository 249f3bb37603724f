"""Files that were uploaded to be mapped. Each is a private folder, and so outlives the server."""

import hashlib
import json
import os
import re
import secrets
import shutil
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Literal, Self

import platformdirs
import polars as pl

import cterm
from cterm.errors import CtermError
from cterm.files.excel import opened
from cterm.files.output import replacing
from cterm.files.tables import read_table, reading_parquet, table_format
from cterm.files.terms import Terms, from_file, from_lines
from cterm.files.text import read_text

_SHOWN_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Upload:
    """A file, what was asked of it, and how far that is."""

    folder: Path
    name: str  # as the user's own file was called; never part of a path
    suffix: str
    created_at: str
    state: Literal["new", "waiting", "running", "done", "failed"] = "new"
    sheet: str | None = None
    columns: dict[str, str | None] = field(default_factory=dict)  # by role
    details: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # to, from_source, types and within
    rows: int = 0
    done: int = 0
    build_id: str = ""
    cterm_version: str = ""  # that which mapped it
    notes: list[str] = field(default_factory=list)  # warnings, or why it failed

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The one in that folder."""
        return cls(folder=folder, **json.loads((folder / "upload.json").read_bytes()))

    @property
    def id(self) -> str:
        """What an address calls it."""
        return self.folder.name

    @property
    def source(self) -> Path:
        """The file itself."""
        return self.folder / f"input{self.suffix}"

    @property
    def restrictions(self) -> dict[str, Any]:
        """Its settings, as a normalizer takes them."""
        return {name: tuple(each) if isinstance(each, list) else each for name, each in self.settings.items()}

    def is_current(self, build_id: str | None) -> bool:
        """Whether its answers are those of a build, and of this version of cterm."""
        return (self.build_id, self.cterm_version) == (build_id, cterm.__version__)

    def saved(self, **changes: Any) -> Self:
        """Itself with changes, which are on the disk."""
        changed = replace(self, **changes)
        facts = {name: value for name, value in asdict(changed).items() if name != "folder"}
        with replacing(self.folder / "upload.json", private=True) as draft:
            draft.write_text(json.dumps(facts), encoding="utf-8")
        return changed

    def sheets(self) -> list[str]:
        """A workbook's sheets."""
        if table_format(self.source) != "xlsx":
            return []
        with opened(self.source) as (book, _):
            return book.sheet_names

    def preview(self, sheet: str | None) -> pl.DataFrame:
        """The first rows."""
        kind = table_format(self.source)
        if kind is None:
            return next(from_lines(read_text(self.source, None)).batches).mentions.head(_SHOWN_ROWS)
        if kind == "parquet":
            with reading_parquet(self.source):
                return pl.read_parquet(self.source, n_rows=_SHOWN_ROWS, glob=False)
        return read_table(self.source, sheet=sheet).head(_SHOWN_ROWS)

    def terms(self, code_column: str | None = None) -> Terms:
        """The chosen columns."""
        columns = self.columns | {"code": code_column} if table_format(self.source) else {}
        return from_file(self.source, columns, None, self.sheet, self.details)

    def in_own_words(self, message: object) -> str:
        """A message that calls the file by the name that its user knows."""
        return str(message).replace(str(self.source), self.name)


class Uploads:
    """Those of one database."""

    def __init__(self, database: Path) -> None:
        digest = hashlib.sha256(os.fsencode(database.resolve())).hexdigest()[:16]
        self.folder = platformdirs.user_data_path("cterm") / "uploads" / digest

    def all(self) -> list[Upload]:
        """The newest first."""
        found = [Upload.load(each.parent) for each in self.folder.glob("*/upload.json")]
        return sorted(found, key=lambda each: each.created_at, reverse=True)

    def get(self, id: str) -> Upload | None:
        """The one with that id."""
        is_known = re.fullmatch("[0-9a-f]{16}", id) and (self.folder / id / "upload.json").exists()
        return Upload.load(self.folder / id) if is_known else None

    def add(self, name: str, file: IO[bytes]) -> Upload:
        """Keep a file. One that cannot be read is refused, and not kept."""
        name = re.split(r"[/\\]", name)[-1][-200:] or "terms.txt"
        suffix = re.search(r"(\.[a-z]{1,8})?(\.gz)?\Z", name.lower())
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        folder = self.folder / secrets.token_hex(8)
        folder.mkdir(0o700)
        upload = Upload(
            folder=folder,
            name=name,
            suffix=suffix[0] if suffix else "",
            created_at=datetime.now(UTC).isoformat(),
        )
        try:
            upload.source.touch(0o600)
            with upload.source.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            if upload.preview(None).is_empty() and len(upload.sheets()) < 2:
                raise CtermError(f"{name} has no rows. Choose a file with terms in it.")
            return upload.saved()
        except BaseException as error:
            shutil.rmtree(folder)
            if isinstance(error, CtermError):
                raise CtermError(upload.in_own_words(error)) from error
            raise
