"""Tell which layout a corpus has, and read it."""

import os
import re
from itertools import islice
from pathlib import Path

from cterm.corpus.bioc import read_bioc
from cterm.corpus.casi import read_casi
from cterm.corpus.model import Corpus, numbered_lines
from cterm.corpus.n2c2 import label_folders, read_n2c2
from cterm.corpus.pubtator import TEXT_LINE, read_pubtator
from cterm.corpus.share import label_files, read_share
from cterm.corpus.table import Columns, read_labelled_table
from cterm.errors import CtermError
from cterm.files.tables import table_format

_BY_ENDING = {".pubtator": read_pubtator, ".xml": read_bioc, ".pipe.txt": read_share}
_BY_LINE = [
    (TEXT_LINE, read_pubtator),
    (re.compile(r"\s*<(\?xml|!DOCTYPE|collection)"), read_bioc),
    (re.compile(r"[^|]+\|\|[^|]+\|\|[^|]*\|\|\d+\|\|\d+"), read_share),
    (re.compile(r"[^|]+\|[^|]*\|[^|]*\| *\d+ *\| *\d+ *\|[^|]*\|"), read_casi),
]


def read_corpus(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    context_column: str | None = None,
    needs_mentions: bool = True,
) -> Corpus:
    """Read a corpus, labelled or not. The column names are those of a plain table."""
    path = Path(path).expanduser()
    if not path.exists():
        raise CtermError(f"There is no corpus at {path}. Check the path.")
    columns = Columns(column, id_column, context_column)
    corpus = _read_folder(path, encoding) if path.is_dir() else _read_file(path, encoding, columns)
    if needs_mentions and corpus.mentions.is_empty():
        raise CtermError(f"{path} has no mentions. Pass a corpus whose terms are marked.")
    return corpus


def _read_folder(folder: Path, encoding: str | None) -> Corpus:
    if label_folders(folder):
        return read_n2c2(folder, encoding)
    if label_files(folder):
        return read_share(folder, encoding)
    inside = [
        path
        for path in sorted(folder.iterdir())
        if path.name.lower().endswith(tuple(_BY_ENDING))
        or table_format(path)
        or (path.is_dir() and label_folders(path))
    ]
    hint = (
        f"Did you mean {' or '.join(map(str, inside[:4]))}?"
        if inside
        else "Pass an n2c2 split (it holds X_note and X_norm), a folder of ShARe .pipe.txt files, or a file."
    )
    raise CtermError(f"{folder} is not a corpus. {hint}")


def _read_file(path: Path, encoding: str | None, columns: Columns) -> Corpus:
    name = path.name.lower().removesuffix(".gz")
    for ending, read in _BY_ENDING.items():
        if name.endswith(ending):
            return read(path, encoding)
    if name.endswith(".norm"):
        raise CtermError(
            f"{path} is one file of an n2c2 split. Pass the split's folder, which has the notes."
        )
    if table_format(path):
        return read_labelled_table(path, encoding, columns)
    # Several lines are tried, so that a faulty first one gets its reader's message.
    for _, line in islice(numbered_lines(path, encoding), 10):
        for pattern, read in _BY_LINE:
            if pattern.match(line):
                return read(path, encoding)
    try:
        return read_labelled_table(path, encoding, columns)
    except CtermError as error:
        raise CtermError(f"Not PubTator, BioC, ShARe or CASI, so read as a table: {error}") from error
