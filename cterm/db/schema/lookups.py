"""The tables that a query looks its keys up in. They repeat other tables, packed to be fetched by an index.

Fetching a row costs by the column, so the fields of one are joined by chr(30), and a list's items by chr(31).
"""

from sqlalchemy import BigInteger, LargeBinary, Text

from cterm.db.schema.base import table

_ORIGIN = (Text, "vocabulary, or training for what labelled mentions add.")

table(
    "name_rows",
    "Internal: the names and training mentions, indexed by checksum.",
    checksum=(BigInteger, "The checksum of the key's stems."),
    origin=_ORIGIN,
    entry=(Text, "Key, label, relation, 1 if preferred, how many mentions, and the name's spelling."),
)

table(
    "concept_rows",
    "Internal: what the ranker knows of each concept, indexed by concept_id.",
    concept_id=(Text, "The concept."),
    origin=_ORIGIN,
    facts=(
        Text,
        "Types, groups, counts of keys and of children, 1 if rare, ancestors, stems, bag, name.",
    ),
)

table(
    "code_rows",
    "Internal: each concept's codes with their titles, indexed by concept_id.",
    concept_id=(Text, "The concept."),
    facts=(Text, "Source, code, 1 if the preferred name has it, its title, and the names that have it."),
)

table(
    "word_rows",
    "Internal: what is known of each stem, and of each start- and -ending of one, indexed by stem.",
    stem=(Text, "The stem."),
    origin=_ORIGIN,
    facts=(Text, "The counts of words and broadenings; the swaps and contrasts; the paraphrases."),
)

table(
    "posting_rows",
    "Internal: for each stem, the bags that it weighs most in, indexed by stem.",
    stem=(Text, "The stem."),
    origin=_ORIGIN,
    postings=(
        LargeBinary,
        "Eight bytes a bag: 1024 times its checksum, plus the stem's share in thousandths.",
    ),
)

table(
    "trigram_rows",
    "Internal: the stems under their rarest trigrams, indexed by trigram.",
    trigram=(Text, "Three letters, where a blank marks an end of the word; or its start~ or ~end."),
    origin=_ORIGIN,
    stems=(Text, "The stems, joined by blanks."),
)

table(
    "key_filters",
    "Internal: a Bloom filter of the keys, their letters, their checksums, the stems, anchors and codes.",
    origin=(Text, "vocabulary, or training for the one that also has the mentions."),
    bits=(LargeBinary, "The filter."),
)
