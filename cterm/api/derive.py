"""Compute every derived table, in order."""

from cterm.api.senses import derive_senses
from cterm.db.session import Database
from cterm.derive.training import learn_training
from cterm.derive.vocabulary import learn_vocabulary
from cterm.review.decisions import follow_retired_ids, report_lost_concepts


def derive_from_vocabulary(db: Database, *, threshold: float = 0.9, borrow: bool = True) -> None:
    """After a load: learn from the vocabulary, then from what users added."""
    learn_vocabulary(db, threshold, borrow)
    derive_from_training(db)


def derive_from_training(db: Database) -> None:
    """After a change to the kept tables: learn from them afresh."""
    follow_retired_ids(db)
    learn_training(db)
    report_lost_concepts(db)
    derive_senses(db)
