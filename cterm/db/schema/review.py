"""The tables of reviewers' decisions."""

from sqlalchemy import BigInteger, Text

from cterm.db.schema.base import TEXTS, table

_DECISION = {
    "term": (Text, "The term as it was reviewed."),
    "key": (Text, "fold(term)."),
    "concept_ids": (TEXTS, "The concepts decided on, following retired ids. Empty: no concept."),
    "relation": (Text, "What the concept is to the term: same, broader, narrower or related; null for none."),
    "decision": (Text, "accept, another or none; in the history also forget and flag."),
    "codes": (TEXTS, "The codes decided on, as SOURCE:code. With --to they win over the concept's others."),
    "reviewer": (Text, "Who decided; null if that was not recorded."),
    "decided_at": (Text, "When, in UTC."),
    "comment": (Text, "The reviewer's comment."),
}
_SCOPE = {
    "details": (
        Text,
        "Only for rows with these details, joined by |. Null: for those that do not contradict it.",
    ),
    "target": (Text, "The same for the source that the row is mapped to."),
    "long_form": (
        Text,
        "The same for what a short form stands for. Each of the three may be (none) or (any).",
    ),
    "scope": (Text, "Those three, folded and sorted. Empty if all are null."),
}

table(
    "reviews",
    "One decision for each reviewed key and scope. It wins over every other stage.",
    given="user",
    private=True,
    **_DECISION | _SCOPE,  # type: ignore[arg-type]
)

table(
    "review_history",
    "Every decision that was made or withdrawn, with what it replaced. Sorted by sequence.",
    given="user",
    private=True,
    **_DECISION,  # type: ignore[arg-type]
    event_id=(Text, "Unique."),
    sequence=(BigInteger, "The order in which they took effect, from 1."),
    replaced=(
        Text,
        "The decision that held before: its concept ids joined by |, or none. Null if none held.",
    ),
    **_SCOPE,
)
