"""Find concepts by the starts of their words, as a person types."""

import math
from contextlib import nullcontext

import polars as pl

from cterm.db.session import Database, literal
from cterm.errors import CtermError
from cterm.normalize.engine import engine_of
from cterm.normalize.stages.code import named_by_code
from cterm.normalize.tables import Concept, Name, tables_of
from cterm.settings import MAX_TERM_LENGTH, Settings
from cterm.text.tokens import TYPED_WORD
from cterm.text.words import checksum, fold, stems

_FOUND = pl.Schema(
    {
        "concept_id": pl.String(),
        "name": pl.String(),
        "semantic_types": pl.List(pl.String),
        "matched_name": pl.String(),
    }
)
_MOST_WORDS = 20


def search(
    db: Database, text: str, settings: Settings, limit: int, among: pl.Series | None = None
) -> pl.DataFrame:
    """The best concepts first. A code finds its concept. `among` are the only ids to look at."""
    if len(text) > MAX_TERM_LENGTH or limit < 1:
        raise CtermError(f"Search for at most {MAX_TERM_LENGTH:,} characters, with a limit of 1 or more.")
    engine, tables, key = engine_of(db, settings), tables_of(db), fold(text)
    restrictions, words = engine.restrictions, TYPED_WORD.findall(key)[:_MOST_WORDS]
    types = restrictions.types(None)
    ids = None if among is None else frozenset(among)
    if settings.within:
        ids = restrictions.within if ids is None else restrictions.within & ids

    def is_allowed(concept: Concept) -> bool:
        return restrictions.allows(concept, types) and (ids is None or concept.id in ids)

    checksums = [checksum(stems(key)), *_cheapest(db, words, types, ids, limit)] if words else []
    names = [
        name
        for each in tables.names(checksums).values()
        for name in each
        if name.spellings and _has_starts(name.key, words)
    ]
    concepts = tables.concepts(name.label for name in names)
    ranked = sorted(
        (_cost(name, concept, key), concept.name, concept.id, name.spellings[0], concept.types)
        for name in names
        if (concept := concepts[name.label]) and is_allowed(concept)
    )
    found = {}
    if coded := named_by_code(text, tables, engine.settings.to):
        for own in tables.concepts(coded.concept_ids).values():
            if own and is_allowed(own):
                found[own.id] = own.id, own.name, own.types, coded.code
    for _, title, concept_id, spelling, kinds in ranked:
        found.setdefault(concept_id, (concept_id, title, kinds, spelling))
    return pl.DataFrame(list(found.values())[:limit], _FOUND, orient="row")


def _cheapest(
    db: Database, words: list[str], types: frozenset[str] | None, ids: frozenset[str] | None, limit: int
) -> list[int]:
    """The checksums of the best names with all the starts, for a few more concepts than are wanted."""
    # The longest start is likely the rarest, so it goes innermost, and narrows the others.
    narrowing, others = "", set(words[1:])
    for word in sorted(others and others | {max(words, key=len)}, key=lambda word: (-len(word), word)):
        narrowing = f"AND checksum IN (SELECT checksum {_starting(word)} {narrowing})"
    if types is not None:
        places = [place for place, each in enumerate(_type_sets(db)) if not types.isdisjoint(each)]
        narrowing += f" AND type_set IN (SELECT unnest({places}::INTEGER[]))"
    if ids is not None:
        narrowing += " AND concept IN (SELECT (md5_number_lower(concept_id) >> 1)::BIGINT FROM incoming)"
    limit = min(limit, 10**9)
    sql = f"""
        SELECT arg_min(checksum, (cost, checksum)) FROM (
            SELECT concept, checksum, cost {_starting(words[0])} {narrowing}
            ORDER BY cost, checksum, concept LIMIT {40 * limit + 400}
        ) GROUP BY concept ORDER BY min(cost), concept LIMIT {limit + 10}"""
    allowed = pl.Series("concept_id", list(ids or ()), pl.String).to_frame()
    with db.root.reused() as work, nullcontext() if ids is None else work.incoming(allowed):
        return [each for (each,) in work.rows(sql)]


def _type_sets(db: Database) -> list[list[str]]:
    sql = "SELECT DISTINCT semantic_types FROM concepts WHERE origin = 'vocabulary' ORDER BY semantic_types"
    return db.kept(sql, lambda: [types for (types,) in db.read(sql)])


def _starting(word: str) -> str:
    return f"FROM search_words WHERE word BETWEEN {literal(word)} AND {literal(word + chr(0x10FFFF))}"


def _has_starts(key: str, starts: list[str]) -> bool:
    words = TYPED_WORD.findall(key)
    return all(any(word.startswith(start) for word in words) for start in starts)


def _cost(name: Name, concept: Concept, typed: str) -> float:
    """The term itself comes first, then short and preferred names of concepts with many."""
    is_bare = name.key != typed and " " not in name.key and not name.is_preferred
    return (
        len(name.key)
        - 100 * (name.key == typed)
        - 6 * name.key.startswith(typed)
        - 6 * name.is_preferred
        + 15 * (name.relation != "same")
        + 10 * is_bare
        - 4 * math.log(concept.synonyms + 1)
    )
