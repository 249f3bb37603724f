"""Learn which words are swaps, contrasts and mere refinements, and index the keys by their words."""

from cterm.db.session import Database
from cterm.derive.running import SHIPPED
from cterm.derive.vocabulary import borrows, build_options

# Pairing all the words that fill a crowded hole ("... syndrome") would be quadratic and teach nothing.
CROWD = 40
LONGEST_LIST = 400
# A hierarchy with fewer links than this teaches too little, and the starter's counts are added.
FEWEST_LINKS = 30_000
_HOLES_AT_ONCE = 1_000_000


def derive_bags(db: Database) -> None:
    """Index the vocabulary's keys by their sorted stems."""
    db.run("derive/lexicon_vocabulary")
    db.run("derive/bags", origin="vocabulary")


def derive_swaps(db: Database) -> None:
    """Count the pairs of names that differ in one word."""
    _list_bags(db)
    if borrows(db):
        db.run("derive/borrow_swaps", folder=str(SHIPPED))
    _count_swaps(db, "vocabulary")


def derive_words(db: Database) -> None:
    """Count and index the vocabulary's stems."""
    _list_bags(db)
    if build_options(db)["borrow"]:  # a list of diseases, however long, would take "injection" for a slip
        db.run("derive/borrow_words", folder=str(SHIPPED))
    _index_words(db, "vocabulary")


def derive_broadenings(db: Database) -> None:
    """Count, for each word, how often a name without it is an ancestor's."""
    links = db.value("SELECT count(*) FROM parents")
    if links:
        _list_bags(db)
        db.run("derive/broadenings")
    if links < FEWEST_LINKS and build_options(db)["borrow"]:
        db.run("derive/borrow_broadenings", folder=str(SHIPPED))


def learn_trained_words(db: Database) -> None:
    """Add to the word tables what the labelled mentions teach."""
    db.run("derive/lexicon_training")
    db.run("derive/bags", origin="training")
    db.run("derive/bag_concepts")
    _count_swaps(db, "training")
    _index_words(db, "training")


def _list_bags(db: Database) -> None:
    db.run("derive/lexicon_vocabulary")
    db.run("derive/bag_concepts")


def _count_swaps(db: Database, origin: str) -> None:
    parts = db.run("derive/word_holes").item() // _HOLES_AT_ONCE + 1
    for part in range(parts):
        db.run("derive/word_pairs", part=part, parts=parts, crowd=CROWD)
    db.run("derive/word_swaps", origin=origin)


def _index_words(db: Database, origin: str) -> None:
    db.run("derive/words", origin=origin)
    db.run("derive/word_index", origin=origin, longest=LONGEST_LIST, concepts=int(db.meta()["concept_count"]))
