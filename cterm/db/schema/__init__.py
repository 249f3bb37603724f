"""The tables of today's format, in SQLAlchemy Core."""

from cterm.db.schema import derived, parts, review, senses, training, vocabulary
from cterm.db.schema.base import given_tables, metadata

__all__ = ["derived", "given_tables", "metadata", "parts", "review", "senses", "training", "vocabulary"]
