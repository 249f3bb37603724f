"""Everything that a build learns from the vocabulary alone."""

import logging

from cterm.db.session import Database
from cterm.derive.patterns import learn_patterns
from cterm.derive.synthetic import fit_on_synthetic_examples
from cterm.derive.words import learn_words
from cterm.resources import resource

log = logging.getLogger("cterm")

# A vocabulary with fewer keys than this teaches too little, and borrows from the starter.
FEWEST_KEYS = 10_000
SIGNATURE_CROWD = 5
_KEYS_AT_ONCE = 250_000


def learn_vocabulary(db: Database, threshold: float, borrow: bool) -> None:
    """Fill the learned tables from `names` and `concepts`."""
    db.set_meta(pattern_threshold=threshold, concept_count=db.value("SELECT count(*) FROM concepts"))
    db.run("derive/count_synonyms")
    with db.scratch() as work:
        log.info("Learning edit patterns")
        work.run("derive/training_set_vocabulary")
        learn_patterns(work, "vocabulary", threshold)
        work.run("derive/rewrites", origin="vocabulary")
        log.info("Finding subconcepts")
        _sign(work)
        if borrow and work.value("SELECT count(*) FROM training_set_keys") < FEWEST_KEYS:
            log.info("Borrowing the starter's patterns, since the vocabulary is small")
            work.run("derive/borrow", folder=str(resource("data", "starter", "learned")), threshold=threshold)
            work.run("derive/rewrites", origin="starter")
    with db.scratch() as work:
        log.info("Learning contrasts and indexing words")
        work.run("derive/lexicon_vocabulary")
        learn_words(work, "vocabulary")
    with db.scratch() as work:
        log.info("Fitting the ranker on held-out names")
        fit_on_synthetic_examples(work)


def _sign(db: Database) -> None:
    db.run("derive/signatures_start")
    starts = range(0, db.value("SELECT count(*) FROM training_set_keys"), _KEYS_AT_ONCE)
    for first in starts:
        db.run("derive/name_parts", first=first, last=first + _KEYS_AT_ONCE)
    db.run("derive/number_sets")
    for first in starts:
        db.run("derive/name_signatures", first=first, last=first + _KEYS_AT_ONCE)
    db.run("derive/signatures", crowd=SIGNATURE_CROWD)
