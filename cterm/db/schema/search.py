"""The table that a search reads."""

from sqlalchemy import BigInteger, Integer, Text

from cterm.db.schema.base import table

table(
    "search_words",
    "Internal: each name under each of its words. Sorted by word, so those with one start are a range.",
    word=(Text, "A word of the name's key."),
    checksum=(BigInteger, "Where name_rows has the name."),
    concept=(BigInteger, "A hash of the id of the name's concept. Numbers sort and store faster than text."),
    type_set=(
        Integer,
        "The place of the concept's semantic types among the vocabulary's sorted lists of them.",
    ),
    cost=(Integer, "Least for a short, preferred name that starts with the word, of a concept with many."),
)
