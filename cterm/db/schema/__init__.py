"""The tables of today's format, in SQLAlchemy Core. A change here needs a revision in `migrations/`."""

from cterm.db.schema import learned, review, senses, training, vocabulary
from cterm.db.schema.base import metadata

__all__ = ["learned", "metadata", "review", "senses", "training", "vocabulary"]
