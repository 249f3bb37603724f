"""Map clinical terms to concept ids, offline, and say why.

The names exported here are cterm's public Python interface; its submodules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cterm.errors import CtermError as CtermError

if TYPE_CHECKING:
    from cterm.api.build import build as build
    from cterm.api.normalizer import Normalizer as Normalizer
    from cterm.api.train import train as train
    from cterm.records import Candidate as Candidate
    from cterm.records import Match as Match

__version__ = "0.1.0"

# Each name is imported on first use, so that a query never loads what only a build needs.
_HOMES = {
    "Candidate": "cterm.records",
    "Match": "cterm.records",
    "Normalizer": "cterm.api.normalizer",
    "build": "cterm.api.build",
    "train": "cterm.api.train",
}
__all__ = ["CtermError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cterm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
