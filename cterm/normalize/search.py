"""Find concepts by the starts of their words, as a person types."""

import re

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.normalize import restrictions
from cterm.normalize.stages.code import coded_answers
from cterm.settings import MAX_TERM_LENGTH, Settings

_COLUMNS = ("concept_id", "name", "semantic_types", "matched_name")


def search(
    db: Database, text: str, settings: Settings, limit: int, among: pl.Series | None = None
) -> pl.DataFrame:
    """The best concepts first. A code finds its concept. `among` are the only ids to look at."""
    if len(text) > MAX_TERM_LENGTH or limit < 1:
        raise CtermError(f"Search for at most {MAX_TERM_LENGTH:,} characters, with a limit of 1 or more.")
    settings = restrictions.checked(db, settings)
    restrictions.allow_within(db, settings)
    if among is not None:
        db.put("allowed", among.to_frame("concept_id"))
    asked = pl.DataFrame(
        {"term_id": [0], "term": [text], "types": [None]}, schema_overrides={"types": pl.String}
    )
    asked = restrictions.with_types(db, asked, settings)
    key = db.value("SELECT fold($text)", text=text)
    # With no word, one that no name has.
    words = re.findall(r"[^\s/(),\[\]-]+", key)[:20] or ["\t"]
    found = db.run(
        "browse/search",
        key=key,
        words=words,
        longest=max(words, key=len),
        types=asked["types"].to_list()[0],
        is_bounded=bool(settings.within) or among is not None,
        most=limit,
    )
    coded = restrictions.permitted(db, coded_answers(db, asked, settings), asked, settings)
    if coded is None:
        return found
    return (
        pl.concat([coded.select(_COLUMNS), found])
        .unique("concept_id", keep="first", maintain_order=True)
        .head(limit)
    )
