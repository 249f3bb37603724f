"""The tables by which drug orders, lab names and diagnoses are looked up part by part."""

from sqlalchemy import BigInteger, Boolean, Double, Text

from cterm.db.schema.base import TEXTS, table

_KIND = (Text, "drugs, labs or diagnoses.")

table(
    "drugs",
    "RxNorm's ingredients, brands and products with their ingredients, sorted by ingredient_key.",
    concept_id=(Text, "The concept."),
    kind=(Text, "RxNorm's term type: IN, PIN, MIN, BN, SCDC, SCDF, SBDF, SCD, SBD and the like."),
    name=(Text, "Its normal form."),
    ingredient_ids=(TEXTS, "The sorted concepts of its ingredients."),
    ingredients=(TEXTS, "Their sorted names."),
    ingredient_key=(Text, "Their ids joined by |."),
)

table(
    "lab_tests",
    "LOINC's tests, taken apart as their long names spell them. Sorted by analyte.",
    concept_id=(Text, "The concept."),
    name=(Text, "The long common name."),
    analyte=(Text, "What is measured."),
    property=(Text, "Such as Mass/volume; empty if the name has none."),
    specimen=(Text, "What it is measured in, with any timing."),
    method=(Text, "How; empty if that is left open."),
    challenge=(Text, "A challenge or another condition of the measurement; mostly empty."),
    units=(Text, "Its example units."),
    related=(Text, "Its related names."),
    rank=(BigInteger, "Its place among the commonly used tests; null if it has none."),
)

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
    "cores",
    "Internal: the names of ingredients, brands, analytes and diagnoses, sorted by core_id.",
    core_id=(BigInteger, "Unique."),
    kind=_KIND,
    target=(Text, "What it names: a concept of drugs, an analyte of lab_tests or a code of classification."),
    label=(Text, "The name."),
)

table(
    "core_words",
    "Internal: for each word, the lightest cores that have it. Sorted by kind and word.",
    kind=_KIND,
    word=(Text, "The word."),
    core_id=(BigInteger, "The core."),
    weight=(Double, "The word's weight."),
    total=(Double, "The sum of the weights of the core's words."),
)

table(
    "part_words",
    "Internal: the words of the cores, sorted by kind and word.",
    kind=_KIND,
    word=(Text, "The word."),
    weight=(Double, "How rare it is."),
)
