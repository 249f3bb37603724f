"""ICD-10-CM's codes, and its index and tabular list packed for the coder as `lookups.py` describes."""

from sqlalchemy import BigInteger, Boolean, Double, LargeBinary, Text

from cterm.db.schema.base import table

table(
    "classification",
    "ICD-10-CM's codes without blocks and chapters, sorted by code. A code lies under those that start it.",
    code=(Text, "The code, with its dot."),
    title=(Text, "Its title."),
    concept_id=(Text, "The concept that has the title."),
    is_billable=(Boolean, "Whether no code lies under it."),
    is_extension=(Boolean, "Whether it has a seventh character."),
)

table(
    "entry_rows",
    "Each wording that leads to a code of ICD-10-CM, from its index, titles and notes. Sorted by code.",
    entry_id=(BigInteger, "Unique, and indexed."),
    code=(Text, "The code, which may be one to go on down from."),
    path=(Text, "The wording, as a coder would follow it."),
    facts=(Text, "Internal: its source, flags, manifestation code, and required and optional stems."),
)

table(
    "entry_words",
    "Internal: the stems of entry_rows, indexed by stem.",
    stem=(Text, "The stem."),
    weight=(Double, "How few categories have it."),
    postings=(LargeBinary, "Four bytes an entry: the rise in 256 times its id plus the stem's share."),
    cross_references=(Text, "The index's see and see also in which it is the rarest word."),
    swaps=(Text, "The stems that lead to the same codes in its place."),
    contrasts=(Text, "Those of word_swaps that lead to other codes."),
)

table(
    "category_rows",
    "Internal: the tabular list, indexed by category.",
    category=(Text, "The first three characters."),
    codes=(Text, "Its codes with their titles, seventh characters and notes."),
)
