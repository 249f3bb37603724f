"""Check the semantic types, sources and concepts that a query names against those of the database."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.normalize.stages.code import look_up_codes
from cterm.normalize.tables import Concept
from cterm.settings import Settings


def checked(db: Database, settings: Settings) -> Settings:
    """The settings with the ids that `within` and `rollup` mean. What the database lacks is refused."""
    types_meant(db, settings.types)
    if settings.to:
        known = db.query("SELECT source FROM sources WHERE codes > 0 ORDER BY source")["source"].to_list()
        spelled = dict(db.run("normalize/sources_meant", sources=list(settings.to)).rows())
        for source in settings.to:
            if source not in spelled:
                raise CtermError(
                    f'The database has no codes from "{source}". Its sources: {", ".join(known)}.'
                )
        settings = replace(settings, to=tuple(dict.fromkeys(spelled[source] for source in settings.to)))
    return replace(
        settings, within=concepts_meant(db, settings.within), rollup=concepts_meant(db, settings.rollup)
    )


def concepts_meant(db: Database, ids: tuple[str, ...]) -> tuple[str, ...]:
    """The concepts that some ids or codes stand for, in order."""
    if not ids:
        return ()
    meant = look_up_codes(db, pl.Series(ids), ())
    for each in ids:
        if each not in meant["id"]:
            raise CtermError(f'No concept has the id or code "{each}". Find one with cterm search.')
    owners = dict(meant.select("id", "concept_id").rows())
    return tuple(dict.fromkeys(owners[each] for each in ids))


def concepts_under(db: Database, roots: tuple[str, ...]) -> frozenset[str]:
    """The concepts at or under some."""
    with db.reused() as work:
        return frozenset(work.run("normalize/within", roots=list(roots))["concept_id"])


def types_meant(db: Database, texts: tuple[str, ...]) -> frozenset[str] | None:
    """The semantic types that some texts stand for, by id, name or group, in any case. None for no text."""
    if not texts:
        return None
    sql = "SELECT semantic_type, name, semantic_group FROM semantic_types ORDER BY ALL"
    known = db.kept(sql, lambda: db.read(sql))

    def meant(text: str) -> set[str]:
        return {row[0] for row in known if text.strip().lower() in (each.lower() for each in row if each)}

    # A type's name may hold a comma, so the whole text is tried first.
    parts = [part for text in texts for part in ([text] if meant(text) else text.split(","))]
    for unknown in sorted(part for part in parts if not meant(part)):
        names = [*sorted({group for _, _, group in known if group}), *(row[0] for row in known)]
        raise CtermError(
            f'The database has no semantic type or group "{unknown}". It has: {", ".join(names) or "none"}.'
        )
    return frozenset().union(*map(meant, parts))


class Restrictions:
    """Which concepts some checked settings allow."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._roots = db, settings.within
        self._types = types_meant(db, settings.types)

    @cached_property
    def within(self) -> frozenset[str]:
        """The concepts at or under those of `within`."""
        return concepts_under(self._db, self._roots)

    def types(self, own: str | None) -> frozenset[str] | None:
        """The types allowed for a term that has its own comma-separated ones, or None for all."""
        meant = types_meant(self._db, (own.strip(),)) if own and own.strip() else None
        if meant is None or self._types is None:
            return self._types if meant is None else meant
        return meant & self._types

    def allows(self, concept: Concept, types: frozenset[str] | None) -> bool:
        """Whether a concept has one of a term's types, and lies within the bounds."""
        return (types is None or not types.isdisjoint(concept.types)) and (
            not self._roots or concept.id in self.within
        )
