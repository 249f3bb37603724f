"""The tables of labelled mentions and of what they teach."""

from sqlalchemy import BigInteger, Text

from cterm.db.schema.base import TEXTS, table

table(
    "corpora",
    "What `cterm train` was given. Every kept table with a corpus column holds rows of these.",
    kept=True,
    corpus=(Text, "Its name. Unique."),
    kind=(Text, "mentions, short_forms, notes or inventory."),
    digest=(Text, "A hash of its contents, by which the same corpus under another name is recognised."),
    documents=(BigInteger, "How many documents it has."),
    items=(BigInteger, "How many mentions or senses it has."),
)

table(
    "trained_documents",
    "Hashes of the documents that were trained on, so that an evaluation can warn about them.",
    kept=True,
    private=True,
    corpus=(Text, "The corpus."),
    digest=(Text, "The MD5 of the document's text."),
)

table(
    "mentions",
    "The labelled mentions, with as much of their context as learning needs. May be patient text.",
    kept=True,
    private=True,
    corpus=(Text, "The corpus."),
    position=(BigInteger, "The mention's place in the corpus."),
    document=(BigInteger, "A number that the mentions of one document share."),
    term=(Text, "The mention."),
    gold_ids=(TEXTS, "Its label as the corpus gives it. Empty: no concept."),
)
