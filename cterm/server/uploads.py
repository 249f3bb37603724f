"""Files that were uploaded to be mapped. Each is a private folder, and so outlives the server."""

import filecmp
import hashlib
import json
import os
import re
import secrets
import shutil
import threading
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Literal, Self

import platformdirs

from cterm.errors import CtermError
from cterm.files.header import Layout
from cterm.files.output import replacing
from cterm.files.tables import table_format
from cterm.files.terms import Terms, from_file
from cterm.files.text import opened, refuse_pdf_or_picture
from cterm.server.preview import Preview, preview_of

# Held while an upload is added or changes its state, so that a double click does neither twice.
CHANGING = threading.RLock()


@dataclass(frozen=True, kw_only=True)
class Upload:
    """A file, what was asked of it, and how far that is."""

    folder: Path
    name: str  # as the user's own file was called; never part of a path
    suffix: str
    created_at: str
    state: Literal["new", "waiting", "running", "done", "failed"] = "new"
    # The fields of `Layout`.
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None
    columns: dict[str, str | None] = field(default_factory=dict)  # by role
    details: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # fields of `Settings`
    rows: int = 0
    questions: int = 0  # the distinct ones
    done: int = 0  # of those
    # What mapped it.
    build_id: str = ""
    cterm_version: str = ""
    learning: str = ""
    notes: list[str] = field(default_factory=list)  # warnings, or why it failed
    export_notes: list[str] = field(default_factory=list)  # the warnings of its last download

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
    def layout(self) -> Layout:
        """How the file is read."""
        return Layout(self.encoding, self.sheet, self.separator, self.header_row)

    @property
    def restrictions(self) -> dict[str, Any]:
        """Its settings, as a normalizer takes them."""
        return {name: tuple(each) if isinstance(each, list) else each for name, each in self.settings.items()}

    def is_current(self, edition: dict[str, str]) -> bool:
        """Whether its answers are those of what `Normalizer` now has."""
        return all(getattr(self, name) == value for name, value in edition.items())

    def saved(self, **changes: Any) -> Self:
        """Itself with changes, which are on the disk."""
        changed = replace(self, **changes)
        facts = {name: value for name, value in asdict(changed).items() if name != "folder"}
        with replacing(self.folder / "upload.json", private=True) as draft:
            draft.write_text(json.dumps(facts), encoding="utf-8")
        return changed

    def preview(self, layout: Layout, column: str | None = None) -> Preview:
        """Its first rows in a layout. A column's name helps to work out what that leaves open."""
        preview = preview_of(self.source, layout, column)
        return replace(preview, problem=preview.problem and self.in_own_words(preview.problem))

    def terms(self) -> Terms:
        """The chosen columns."""
        is_table = table_format(self.source) or self.separator
        return from_file(self.source, self.columns if is_table else {}, self.layout, self.details)

    def in_own_words(self, message: object) -> str:
        """A message that calls the file by the name that its user knows, and names no option."""
        return re.sub(
            r" with --(encoding|sheet)\b", " here", str(message).replace(str(self.source), self.name)
        )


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
        """Keep a file, unless it is here already and waits for its columns.

        One that no layout reads is refused.
        """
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
            _check(upload)
            with CHANGING:
                twins = (each for each in self.all() if (each.name, each.state) == (name, "new"))
                twin = next((each for each in twins if filecmp.cmp(each.source, upload.source, False)), None)
                return twin or upload.saved()
        except CtermError as error:
            raise CtermError(upload.in_own_words(error)) from error
        finally:
            if not (folder / "upload.json").exists():
                shutil.rmtree(folder)


def _check(upload: Upload) -> None:
    with opened(upload.source) as file:
        refuse_pdf_or_picture(start := file.read(1_000), upload.name)
    preview = upload.preview(Layout())
    is_mendable = preview.sheets or (preview.has_separator and start.strip())
    if preview.problem and not is_mendable:
        raise CtermError(preview.problem)
    if not (preview.problem or preview.count or len(preview.sheets) > 1):
        raise CtermError(f"{upload.name} has no rows under its header. Choose a file with terms in it.")
