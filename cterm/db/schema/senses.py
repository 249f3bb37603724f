"""The tables of short forms and their senses."""

from sqlalchemy import BigInteger, Boolean, Double, Text

from cterm.db.schema.base import TEXTS, table

table(
    "senses",
    "One row for each sense of each short form, sorted by head and key.",
    head=(Text, "The first run of letters or digits in key, by which a note looks up its forms."),
    key=(Text, "The short form in lower case, without dots."),
    short_form=(Text, "The form in its usual case."),
    long_form=(Text, "What it stands for."),
    label=(Text, "The sense's name in the models: its long form in lower case, or a label without one."),
    concept_id=(Text, "Its concept; null if the vocabulary has none for it."),
    frequency=(Double, "How common it is, relative to the form's other senses."),
    examples=(BigInteger, "How many labelled examples it has."),
    origin=(Text, "The first that has the sense of: site, training, inventory, vocabulary."),
    cues=(TEXTS, "Words that signal it."),
    lay_term=(Text, "Plain wording, if there is any."),
    is_word=(Boolean, "Whether key is also an ordinary word."),
)

table(
    "site_senses",
    "The rows of a site's own lists of short forms.",
    given="user",
    corpus=(Text, "The list."),
    short_form=(Text, "The short form."),
    long_form=(Text, "What it stands for."),
    gold_id=(Text, "The concept id that the list gives, if any."),
    frequency=(Double, "The list's count or share; 1 if it has none."),
    cues=(TEXTS, "Words that signal the sense."),
    lay_term=(Text, "Plain wording, if the list has it."),
)

table(
    "sense_examples",
    "Labelled short forms, with the text around each that the models read. May be patient text.",
    given="user",
    private=True,
    corpus=(Text, "The corpus."),
    position=(BigInteger, "The example's place in the corpus."),
    short_form=(Text, "The short form."),
    long_form=(Text, "Its label, if that is a long form."),
    gold_id=(Text, "Its label, if that is a concept id."),
    text_before=(Text, "Up to 250 characters before it, with every digit made 0."),
    text_after=(Text, "The same after it."),
)

table(
    "note_words",
    "Counts of the words around each long form that unlabelled notes write out. May be patient text.",
    given="user",
    private=True,
    corpus=(Text, "The notes."),
    label=(Text, "The long form, in lower case."),
    feature=(Text, "A word near it; <word or >word if next to it; empty for the occurrence itself."),
    occurrences=(BigInteger, "How many of the long form's occurrences have the feature."),
)

table(
    "sense_weights",
    "What training taught about contexts, sorted by model and label. May be patient text.",
    private=True,
    model=(Text, "classifier, crf or profile."),
    label=(Text, "The sense that the feature speaks for; for the CRF, the tag."),
    feature=(Text, "A property of the context."),
    weight=(Double, "How strongly."),
)

table(
    "phrases",
    "Names of two or three words that a note may clip, as in 'myocard infarc', sorted by skeleton.",
    skeleton=(Text, "The first three letters of each word."),
    phrase=(Text, "The name, in lower case."),
)

table(
    "whole_words",
    "The words that the vocabulary writes in lower case, which are therefore not short forms. Sorted.",
    word=(Text, "The word."),
)
