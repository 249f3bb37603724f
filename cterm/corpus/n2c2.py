"""n2c2 2019 Track 3: one split's folder, with `X_note/`, `X_norm/` and `X_file_list.txt`."""

from pathlib import Path

from cterm.corpus.model import Collector, Corpus, numbered_lines, parse_label, parse_spans
from cterm.errors import CtermError
from cterm.files.text import read_text


def label_folders(folder: Path) -> list[Path]:
    """The split's folders of `.norm` files. `X_norm` sorts before `X_norm_cui_replaced_with_unk`."""
    return sorted(path for path in folder.glob("*_norm*") if path.is_dir())


def read_n2c2(folder: Path, encoding: str | None) -> Corpus:
    """Mentions come in file-list order, then line order: that of a submission."""
    labels = label_folders(folder)[0]
    split = labels.name.rpartition("_norm")[0]
    file_list = folder / f"{split}_file_list.txt"
    if not file_list.is_file():
        raise CtermError(f"{folder} has no {file_list.name}. Add it: the name of each note, one a line.")
    found = Collector()
    for listed_at, entry in numbered_lines(file_list, encoding):
        name = Path(entry.strip()).name.removesuffix(".txt")
        note, norm = folder / f"{split}_note" / f"{name}.txt", labels / f"{name}.norm"
        for needed in (note, norm):
            if not needed.is_file():
                raise CtermError(f"{listed_at}: there is no file {needed}. Add it, or remove the line.")
        found.add_document(str(note), name, read_text(note, encoding))
        for place, line in numbered_lines(norm, encoding):
            cells = line.strip().split("||")
            if len(cells) < 4:
                raise CtermError(f"{place}: not an n2c2 line. Write it as id||concept||start||end.")
            found.add_mention(place, name, parse_spans(place, cells[2:]), gold_ids=parse_label(cells[1]))
    return found.corpus(folder, "n2c2")
