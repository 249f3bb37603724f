"""The tables of labelled mentions and of what they teach."""

from sqlalchemy import BigInteger, Double, Text

from cterm.db.schema.base import TEXTS, table

table(
    "corpora",
    "What `cterm train` was given. Every table with a corpus column holds rows of these.",
    given="user",
    corpus=(Text, "Its name. Unique."),
    kind=(Text, "mentions, short_forms, notes, inventory or triggers."),
    digest=(Text, "A hash of its contents, by which the same corpus under another name is recognised."),
    documents=(BigInteger, "How many documents it has."),
    items=(BigInteger, "How many mentions or senses it has."),
)

table(
    "trained_documents",
    "Hashes of the documents that were trained on, so that an evaluation can warn about them.",
    given="user",
    private=True,
    corpus=(Text, "The corpus."),
    digest=(Text, "The MD5 of the document's text."),
)

table(
    "mentions",
    "The labelled mentions, with as much of their context as learning needs. May be patient text.",
    given="user",
    private=True,
    corpus=(Text, "The corpus."),
    position=(BigInteger, "The mention's place in the corpus."),
    document=(BigInteger, "A number that the mentions of one document share."),
    term=(Text, "The mention."),
    gold_ids=(TEXTS, "Its label as the corpus gives it. Empty: no concept."),
    long_form=(Text, "The mention with its short forms written out, if it has any."),
    long_form_origin=(Text, "definition if the document defines them, else where the sense is from."),
    long_form_confidence=(Double, "The probability of that sense."),
    heading=(Text, "The heading of its section, folded."),
    nearby=(TEXTS, "The sorted stems of the few words around it."),
    named=(TEXTS, "The sorted keys of the vocabulary that its document holds."),
    beside=(Text, "The one of those that stands in brackets beside it, if any."),
)

table(
    "span_counts",
    "How often the documents of a corpus hold each span that could be a mention. May be patient text.",
    given="user",
    private=True,
    corpus=(Text, "The corpus."),
    span=(Text, "The span's sorted stems."),
    occurrences=(BigInteger, "How often it stands in the documents, outside any longer mention."),
    marked=(BigInteger, "How many of those are labelled mentions."),
)

table(
    "site_triggers",
    "The rows of a site's own lists of assertion triggers.",
    given="user",
    corpus=(Text, "The list."),
    trigger=(Text, "The words."),
    kind=(Text, "What they assert."),
    direction=(Text, "Where the mentions stand that they speak of."),
)

table(
    "trained_names",
    "The mentions and reviewed terms as extra names, sorted by key.",
    private=True,
    key=(Text, "The folded mention."),
    label=(Text, "Its concept id; several are joined by chr(31); empty for no concept."),
    mentions=(BigInteger, "How many mentions with this key have this label."),
)

table(
    "type_rules",
    "Kate's disambiguation rules: among candidates of these types, the right one always had that one.",
    among=(TEXTS, "Sorted semantic types that the candidates all show."),
    choose=(Text, "The type to choose."),
    support=(BigInteger, "How many training mentions bear the rule out. None contradicts it."),
)

table(
    "type_cues",
    "How the heading and nearby words of training mentions go with their semantic types.",
    private=True,
    cue=(Text, "A nearby stem, or a heading and a colon; empty for any mention."),
    semantic_type=(Text, "The type."),
    weight=(Double, "The log of how much likelier the type is with the cue."),
)
