"""List the names under their words, so that a search reads a range and not every name."""

from cterm.db.session import Database
from cterm.text.tokens import TYPED_WORD


def derive_search(db: Database) -> None:
    """Fill `search_words`."""
    db.run("derive/search_words", word=TYPED_WORD.pattern)
