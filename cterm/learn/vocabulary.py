"""Everything that a build learns from the vocabulary alone."""

import logging

from cterm.db.session import Database
from cterm.learn.patterns import learn_patterns
from cterm.learn.practice import practise
from cterm.learn.words import learn_words
from cterm.resources import resource

log = logging.getLogger("cterm")

# A vocabulary with fewer keys than this teaches too little, and borrows from the starter.
FEWEST_KEYS = 10_000
SIGNATURE_CROWD = 5
_KEYS_AT_ONCE = 250_000


def learn_vocabulary(db: Database, threshold: float, borrow: bool) -> None:
    """Fill the learned tables from `names` and `concepts`."""
    db.set_meta(pattern_threshold=threshold, concept_count=db.value("SELECT count(*) FROM concepts"))
    db.run("learn/count_synonyms")
    with db.scratch() as work:
        log.info("Learning edit patterns")
        work.run("learn/lesson_vocabulary")
        learn_patterns(work, "vocabulary", threshold)
        work.run("learn/rewrites", origin="vocabulary")
        log.info("Finding subconcepts")
        _sign(work)
        if borrow and work.value("SELECT count(*) FROM lesson_keys") < FEWEST_KEYS:
            log.info("Borrowing the starter's patterns, since the vocabulary is small")
            work.run("learn/borrow", folder=str(resource("data", "starter", "learned")), threshold=threshold)
            work.run("learn/rewrites", origin="starter")
    with db.scratch() as work:
        log.info("Learning contrasts and indexing words")
        work.run("learn/lexicon_vocabulary")
        learn_words(work, "vocabulary")
    with db.scratch() as work:
        log.info("Practising on held-out names")
        practise(work)


def _sign(db: Database) -> None:
    db.run("learn/signatures_start")
    starts = range(0, db.value("SELECT count(*) FROM lesson_keys"), _KEYS_AT_ONCE)
    for first in starts:
        db.run("learn/name_parts", first=first, last=first + _KEYS_AT_ONCE)
    db.run("learn/number_sets")
    for first in starts:
        db.run("learn/name_signatures", first=first, last=first + _KEYS_AT_ONCE)
    db.run("learn/signatures", crowd=SIGNATURE_CROWD)
