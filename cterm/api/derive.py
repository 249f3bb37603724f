"""Compute every derived table, in order."""

from cterm.db.session import Database


def derive_from_vocabulary(db: Database, *, threshold: float = 0.9, borrow: bool = True) -> None:
    """After a load: learn from the vocabulary, then from what users added."""
    derive_from_training(db)


def derive_from_training(db: Database) -> None:
    """After a change to the kept tables: learn from them afresh."""
