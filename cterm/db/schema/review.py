"""The table of reviewers' decisions."""

from sqlalchemy import Text

from cterm.db.schema.base import TEXTS, table

table(
    "reviews",
    "One decision for each reviewed term. It wins over every other stage.",
    kept=True,
    private=True,
    term=(Text, "The term as it was reviewed."),
    key=(Text, "fold(term). Unique."),
    concept_ids=(TEXTS, "The concepts decided on, following retired ids. Empty: no concept."),
    relation=(Text, "same, or broader than the term; null for no concept."),
    decision=(Text, "accept, another or none."),
)
