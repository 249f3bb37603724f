"""Find the `sql`, `migrations` and `data` folders."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent


def resource(*parts: str) -> Path:
    """The path of a file or folder that ships with cterm."""
    return _ROOT.joinpath(*parts)


def data_rows(folder: str, name: str) -> list[list[str]]:
    """The rows of `data/FOLDER/NAME.tsv`, without its header."""
    lines = resource("data", folder, f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]
