"""Keep the decisions in step with the vocabulary."""

import logging

from cterm.db.session import Database
from cterm.errors import first_few

log = logging.getLogger("cterm")


def follow_retired_ids(db: Database) -> None:
    """Move decisions from retired concepts to those that they were merged into."""
    if moved := db.run("review/follow").item():
        log.info("Reviewed decisions that followed a retired id to its replacement: %s", f"{moved:,}")


def report_lost_concepts(db: Database) -> None:
    """Name the decisions whose concept the vocabulary lacks. They are kept, and apply again if it returns."""
    lost = db.run("review/lost")
    if lost.height:
        lines = first_few([f'  "{term[:80]}": {ids}' for term, ids in lost.iter_rows()])
        log.warning(
            "Reviewed decisions whose concept is gone: %s. They are kept, but not applied.\n%s",
            f"{lost.height:,}",
            "\n".join(lines),
        )
