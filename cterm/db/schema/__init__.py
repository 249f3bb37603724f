"""The tables of today's format, in SQLAlchemy Core."""

from cterm.db.schema import coding, derived, lookups, parts, review, search, senses, training, vocabulary
from cterm.db.schema.base import given_tables, metadata

__all__ = [
    "coding",
    "derived",
    "given_tables",
    "lookups",
    "metadata",
    "parts",
    "review",
    "search",
    "senses",
    "training",
    "vocabulary",
]
