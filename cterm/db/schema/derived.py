"""The tables that a build learns. Rows whose origin is `training` are rewritten by each `train`."""

from sqlalchemy import BigInteger, Boolean, Double, Integer, Text

from cterm.db.schema.base import TEXTS, table

_UNIT = (Text, "char or word: what the pattern counts as one symbol.")
_ORIGIN = (Text, "vocabulary, training, or starter for what a small vocabulary borrows.")

table(
    "edit_patterns",
    "Rewrites that turn a name into a synonym. All with enough positives are here, used or refused.",
    pattern=(Text, "The pattern in Kate's notation."),
    unit=_UNIT,
    origin=_ORIGIN,
    semantic_type=(Text, "The type whose concepts it was learned and counted on; null for all."),
    at_begin=(Boolean, "Whether left_context must begin the term."),
    left_context=(Text, "What must stand before old_text."),
    old_text=(Text, "What is replaced; empty for an insertion."),
    new_text=(Text, "What replaces it; empty for a deletion."),
    right_context=(Text, "What must stand after old_text."),
    at_end=(Boolean, "Whether right_context must end the term."),
    positives=(BigInteger, "Pairs of keys that it links and that share a concept."),
    negatives=(BigInteger, "Pairs of keys that it links and that share none."),
    score=(Double, "positives / (positives + negatives + 1)."),
    is_used=(Boolean, "Whether the score exceeds the threshold."),
)

table(
    "pattern_examples",
    "Up to two positive and two negative pairs of keys for each pattern, over all types.",
    pattern=(Text, "The pattern in Kate's notation."),
    unit=_UNIT,
    origin=_ORIGIN,
    is_positive=(Boolean, "Whether the two keys share a concept."),
    from_key=(Text, "The key that the pattern is applied to."),
    to_key=(Text, "The key that it gives."),
)

table(
    "rewrites",
    "Internal: the used patterns as literal replacements, without those that a more general one covers.",
    needle=(Text, "What to find in a key that has chr(2) before it and chr(3) after it."),
    replacement=(Text, "What to put in its place."),
    pattern=(Text, "The pattern in Kate's notation."),
    is_insertion=(Boolean, "Whether it only adds text."),
    unit=_UNIT,
    origin=_ORIGIN,
    positives=(BigInteger, "The pattern's positives, for the type that it scores best on."),
    negatives=(BigInteger, "Its negatives there."),
    score=(Double, "Its score there."),
)

for _name, _comment in [
    ("contrasts", "Words that, swapped, added or dropped, mostly lead to another concept."),
    ("word_swaps", "Words that, swapped, added or dropped, often lead to a synonym."),
]:
    table(
        _name,
        _comment + " Both directions are listed.",
        old_text=(Text, "The stem that goes; empty when one is added."),
        new_text=(Text, "The stem that comes; empty when one is dropped."),
        unit=(Text, "word; or prefix or suffix for a part of one, as in hyper and hypo."),
        origin=_ORIGIN,
        positives=(BigInteger, "Pairs of one concept's names that differ only so, word order aside."),
        negatives=(BigInteger, "Such pairs of two concepts' names."),
    )

table(
    "paraphrases",
    "Words that synonyms put as two others, as nephropathy is kidney disease. Sorted by stem.",
    stem=(Text, "The one stem."),
    words=(Text, "The two, sorted."),
    origin=_ORIGIN,
    concepts=(BigInteger, "How many concepts have two names that differ only so, word order aside."),
)

table(
    "broadenings",
    "Words that, dropped from a name, leave the name of another concept: "
    "an ancestor, or not. Sorted by stem.",
    stem=(Text, "The stem that is dropped."),
    origin=_ORIGIN,
    positives=(BigInteger, "Concepts with a name that, without the word, is an ancestor's."),
    negatives=(BigInteger, "Concepts with a name that, without it, is only that of an unrelated concept."),
    score=(Double, "positives / (positives + negatives + 1)."),
    example=(Text, "A name with the word, and what is left: a positive pair if there is one."),
)

table(
    "lineages",
    "Internal: each linked concept's place in the hierarchy, sorted by concept_id.",
    concept_id=(Text, "The concept."),
    ancestors=(TEXTS, "Its parents and theirs, and theirs, each after a digit that says how far up it is."),
    children=(BigInteger, "How many children it has."),
    is_rare=(Boolean, "Whether a catalogue of rare or inherited diseases lists it."),
)

table(
    "signatures",
    "Each name's subconcepts, indexed by pairs of them and sorted by anchor.",
    anchor=(Text, "Two concept ids, one from each of the name's two rarest subconcepts."),
    concept_id=(Text, "The concept."),
    key=(Text, "The name."),
    subconcepts=(TEXTS, "For each word n-gram that names other concepts, their ids, joined by chr(31)."),
)

table(
    "bags",
    "Internal: the keys by their sorted stems, sorted by bag.",
    bag=(Text, "The sorted stems of a key, without function words."),
    key=(Text, "The key."),
    checksum=(BigInteger, "The checksum of its stems."),
    origin=_ORIGIN,
)

table(
    "words",
    "Internal: the stems of all keys, sorted by stem.",
    stem=(Text, "The stem."),
    concepts=(Integer, "How many concepts have it in a name."),
    bags=(Integer, "How many bags have it."),
    harmless_drops=(Integer, "How often a name without it is a synonym."),
    harmful_drops=(Integer, "How often a name without it is another concept's."),
    origin=_ORIGIN,
)

table(
    "chooser",
    "The weights by which a candidate's features add up to its score.",
    feature=(Text, "The feature."),
    weight=(Double, "What one unit of it adds to the log-odds."),
    origin=(Text, "vocabulary, or training once labelled mentions have refined the weights."),
    meaning=(Text, "What the feature says about a candidate."),
)
