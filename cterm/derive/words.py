"""Learn which words are swaps and which are contrasts, and index the keys by their words."""

from cterm.db.session import Database

# Pairing all the words that fill a crowded hole ("... syndrome") would be quadratic and teach nothing.
CROWD = 40
LONGEST_LIST = 400
_HOLES_AT_ONCE = 1_000_000


def learn_words(db: Database, origin: str) -> None:
    """Add to the word tables what the temporary table `lexicon` teaches."""
    db.run("derive/bags", origin=origin)
    parts = db.run("derive/word_holes").item() // _HOLES_AT_ONCE + 1
    for part in range(parts):
        db.run("derive/word_pairs", part=part, parts=parts, crowd=CROWD)
    db.run("derive/word_swaps", origin=origin)
    db.run("derive/words", origin=origin)
    db.run("derive/word_index", origin=origin, longest=LONGEST_LIST, concepts=int(db.meta()["concept_count"]))
