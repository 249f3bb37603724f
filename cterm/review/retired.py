"""Keep the decisions in step with the vocabulary."""

import logging

from cterm.db.session import Database

log = logging.getLogger("cterm")

_SHOWN = 20


def follow_retired_ids(db: Database) -> None:
    """Move decisions from retired concepts to those that they were merged into."""
    if moved := db.run("review/follow").item():
        log.info("Reviewed decisions that followed a retired id to its replacement: %s", f"{moved:,}")


def report_lost_concepts(db: Database) -> None:
    """Name the decisions whose concept the vocabulary lacks. They are kept, and apply again if it returns."""
    lost = db.run("review/lost")
    if lost.height:
        lines = [f'  "{term[:80]}": {ids}' for term, ids in lost.head(_SHOWN).iter_rows()]
        if lost.height > _SHOWN:
            lines.append(f"  and {lost.height - _SHOWN:,} more, which cterm review list shows")
        log.warning(
            "Reviewed decisions whose concept is gone: %s. They are kept, but not applied.\n%s",
            f"{lost.height:,}",
            "\n".join(lines),
        )
