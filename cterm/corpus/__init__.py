"""Read labelled corpora: one reader a layout, each ending in the same documents and mentions."""

from cterm.corpus.layouts import read_corpus
from cterm.corpus.model import Corpus

__all__ = ["Corpus", "read_corpus"]
