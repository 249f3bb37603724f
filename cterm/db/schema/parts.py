"""The tables by which drug orders and lab names are looked up part by part."""

from sqlalchemy import BigInteger, Double, Text

from cterm.db.schema.base import TEXTS, table

_KIND = (Text, "drugs or labs.")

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
    "cores",
    "Internal: the names of ingredients, brands and analytes, sorted by core_id.",
    core_id=(BigInteger, "Unique."),
    kind=_KIND,
    target=(Text, "What it names: a concept of drugs, or an analyte of lab_tests."),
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
