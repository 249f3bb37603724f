"""ShARe/CLEF 2013: `X.pipe.txt` files of `note||kind||label||start||end[||start||end...]`."""

import glob
import re
from pathlib import Path

from cterm.corpus.model import Collector, Corpus, numbered_lines, parse_label, parse_spans
from cterm.errors import CtermError
from cterm.files.text import read_text

_SHORT_FORM = "acronym_abbreviation"
_ID = re.compile(r"C\d{7}|CUI-?less", re.IGNORECASE)


def label_files(path: Path) -> list[Path]:
    """The file itself, or the `.pipe.txt` files of a folder and of the folders directly in it.

    The test set's labels are plain `.txt` files with their notes' names, so those are known by how they
    start.
    """
    if not path.is_dir():
        return [path]
    texts = sorted([*path.glob("*.[tT][xX][tT]"), *path.glob("*/*.[tT][xX][tT]")])
    piped = [each for each in texts if each.name.lower().endswith(".pipe.txt")]
    return piped or [
        each for each in texts if each.is_file() and f"{each.name}||".encode() in each.read_bytes()[:300]
    ]


def read_share(path: Path, encoding: str | None) -> Corpus:
    """Task 1 (disorders) or Task 2 (short forms)."""
    found = Collector()
    tasks: set[bool] = set()
    for file in label_files(path):
        for place, line in numbered_lines(file, encoding):
            cells = [cell.strip() for cell in line.strip().removesuffix("||").split("||")]
            if len(cells) < 5:
                raise CtermError(f"{place}: not a ShARe line. Write it as note||kind||concept||start||end.")
            name, kind, label, *offsets = cells
            if name not in found.texts:
                found.add_document(place, name, read_text(_find_note(place, file, name), encoding))
            is_short_form = kind.lower() == _SHORT_FORM
            tasks.add(is_short_form)
            if len(tasks) > 1:
                raise CtermError(f"{place}: {path} mixes disorders and short forms. Pass each task apart.")
            second = None
            if is_short_form and len(offsets) % 2:
                second = parse_label(_split_label(offsets.pop())[0])
            concept, long_form = _split_label(label)
            found.add_mention(
                place,
                name,
                parse_spans(place, offsets),
                gold_ids=parse_label(concept),
                second_id=second[0] if second else None,
                long_form=long_form,
            )
    return found.corpus(path, "share_task2" if True in tasks else "share")


def _split_label(label: str) -> tuple[str, str | None]:
    """The id and the name. Task 2's training labels have each in brackets, among other text."""
    parts: list[str] = re.findall(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]", label)  # a name may hold brackets
    if not parts:
        return ("CUI-less" if "cui-less" in label.lower() else label), None
    concept = next((part for part in parts if _ID.fullmatch(part.strip())), parts[0])
    return concept, next((part.strip() for part in parts if part != concept and part.strip()), None)


def _find_note(place: str, labels: Path, name: str) -> Path:
    """A note lies beside its labels, above them, or in a folder beside or under them."""
    here, pattern = labels.absolute().parent, glob.escape(Path(name).name)
    for folder, prefix in [(here, ""), (here, "*/"), (here.parent, ""), (here.parent, "*/")]:
        for note in sorted(folder.glob(prefix + pattern)) if pattern else []:
            if note.is_file() and note != labels.absolute():
                return note
    raise CtermError(f'{place}: the note "{name}" was not found. Put it in {here}, or in a folder beside it.')
