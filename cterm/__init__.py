"""Map clinical terms to concept ids, offline, and say why.

The names exported here are cterm's public Python interface; its submodules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cterm.errors import CtermError as CtermError

if TYPE_CHECKING:
    from cterm.api.annotate import abstract as abstract
    from cterm.api.annotate import annotate as annotate
    from cterm.api.browse import search as search
    from cterm.api.build import build as build
    from cterm.api.diff import diff as diff
    from cterm.api.evaluate import compare as compare
    from cterm.api.evaluate import evaluate as evaluate
    from cterm.api.expand import expand as expand
    from cterm.api.job import MappingSummary as MappingSummary
    from cterm.api.mapping import map_file as map_file
    from cterm.api.normalizer import Normalizer as Normalizer
    from cterm.api.review import ReviewSummary as ReviewSummary
    from cterm.api.review import export_review as export_review
    from cterm.api.review import forget_reviews as forget_reviews
    from cterm.api.review import import_review as import_review
    from cterm.api.review import list_reviews as list_reviews
    from cterm.api.train import list_corpora as list_corpora
    from cterm.api.train import remove_corpus as remove_corpus
    from cterm.api.train import strip_training as strip_training
    from cterm.api.train import train as train
    from cterm.records import Candidate as Candidate
    from cterm.records import Match as Match

__version__ = "0.2.0"

# Each name is imported on first use, so that a query never loads what only a build needs.
_HOMES = {
    "MappingSummary": "cterm.api.job",
    "ReviewSummary": "cterm.api.review",
    "export_review": "cterm.api.review",
    "forget_reviews": "cterm.api.review",
    "import_review": "cterm.api.review",
    "list_reviews": "cterm.api.review",
    "map_file": "cterm.api.mapping",
    "Candidate": "cterm.records",
    "Match": "cterm.records",
    "Normalizer": "cterm.api.normalizer",
    "abstract": "cterm.api.annotate",
    "annotate": "cterm.api.annotate",
    "search": "cterm.api.browse",
    "build": "cterm.api.build",
    "compare": "cterm.api.evaluate",
    "diff": "cterm.api.diff",
    "evaluate": "cterm.api.evaluate",
    "expand": "cterm.api.expand",
    "list_corpora": "cterm.api.train",
    "remove_corpus": "cterm.api.train",
    "strip_training": "cterm.api.train",
    "train": "cterm.api.train",
}
__all__ = ["CtermError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cterm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
