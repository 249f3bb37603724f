"""Find the `sql`, `migrations` and `data` folders."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent


def resource(*parts: str) -> Path:
    """The path of a file or folder that ships with cterm."""
    return _ROOT.joinpath(*parts)
