"""Read a reviewer's cells as decisions."""

import getpass
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from cterm.db.session import Database
from cterm.errors import CtermError, first_few
from cterm.normalize.engine import engine_of
from cterm.normalize.scope import ANY, NONE, PARTS, Scope
from cterm.review.choices import Picks, chosen
from cterm.review.workbook import DECISIONS, RELATIONS, SEPARATOR
from cterm.settings import Settings
from cterm.text.words import fold

Cells = Mapping[str, Any]  # any of the workbook's columns, and what is `typed` beside a page's ticks
Decision = dict[str, Any]  # the columns of an event in the journal, and its `key`


def login_name() -> str | None:
    """Who decides, unless they say otherwise."""
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return None


def mark(cells: Cells, decision: str, reviewer: str | None) -> Decision:
    """What a reviewer does now to a term's rows, with no concept: `flag`, `forget` or `none`."""
    scope = {name: (cells.get(name) or "").strip() or None for name in PARTS}
    return {
        "term": cells["term"],
        "key": fold(cells["term"]),
        **scope,
        "scope": Scope.of(**scope).key,
        "decision": decision,
        "concept_ids": [],
        "codes": [],
        "relation": None,
        "comment": (cells.get("comment") or "").strip() or None,
        "reviewer": cells.get("reviewer") or reviewer or login_name(),
        "decided_at": cells.get("decided_at") or datetime.now(UTC).isoformat(timespec="seconds"),
    }


def read_decision(db: Database, cells: Cells, reviewer: str | None) -> Decision | None:
    """None for a row that was left alone. The message of a fault completes "row 4:"."""
    said, relation = (fold(cells.get(name) or "").replace("_", " ") for name in ("decision", "relation"))
    typed = _split(cells.get("concept_id"))
    if not (said or relation or typed):
        return None
    if not fold(cells.get("term") or ""):
        raise CtermError("the term is empty. Restore it, or clear the row.")
    if said and said not in DECISIONS:
        raise CtermError(
            f'"{said[:60]}" is not a decision. Choose accept, candidate 2 to 5, another or none.'
        )
    if relation and relation not in RELATIONS:
        raise CtermError(f'"{relation[:60]}" is not a relation. Choose same, broader, narrower or related.')
    if not (said or typed):
        raise CtermError("there is a relation but no decision. Choose one.")
    ids, codes = _named(cells, said or "another")
    if typed and typed != ids:
        raise CtermError(
            f'the decision is {said}, but concept_id holds "{"|".join(typed)[:60]}". '
            "Choose another, or clear it."
        )
    target = _target(db, cells.get("target"))
    to = tuple(each for each in target if each not in (NONE, ANY))
    decision = mark(
        {**cells, "target": "|".join(target)}, said if said in ("accept", "none") else "another", reviewer
    )
    if said == "none":
        return decision
    added = _split(cells.get("typed"))
    if not (ids or added):
        raise CtermError(
            "concept_id is empty. Type the id or code of the concept."
            if said == "another"
            else f"the decision is {said}, but the row has no such concept. Choose another or none."
        )
    choice = chosen(db, Picks(ids, codes), added, to)
    suggested = cells.get("suggested_relation") if said == "accept" else None
    return (
        decision
        | choice._asdict()
        | {"relation": relation or (suggested if suggested in RELATIONS else "same")}
    )


def checked_decisions(
    db: Database, rows: Sequence[Cells], place: str, reviewer: str | None
) -> list[Decision]:
    """The decisions in some rows, each with its `row`. If any cell is bad, every such is reported."""
    decided: list[Decision] = []
    first: dict[tuple[str, str], Decision] = {}
    faults = []
    for cells in rows:
        try:
            if decision := read_decision(db, cells, reviewer):
                decided.append(decision | {"row": cells["row"]})
                earlier = first.setdefault((decision["key"], decision["scope"]), decided[-1])
                if not is_same(earlier, decision):
                    faults.append(
                        f"  row {cells['row']}: row {earlier['row']} decides the same term differently. "
                        "Keep one, or tell them apart by details, target or long_form."
                    )
        except CtermError as error:
            faults.append(f"  row {cells['row']}: {error}")
    if faults:
        raise CtermError(
            "\n".join([f"Nothing was imported. Correct these rows of {place}:", *first_few(faults)])
        )
    return decided


def is_same(one: Cells, other: Cells) -> bool:
    """Whether two decisions give the same answer. One without codes has its concepts' own."""
    has_same_codes = not (one["codes"] and other["codes"]) or one["codes"] == other["codes"]
    return has_same_codes and all(one[name] == other[name] for name in ("concept_ids", "relation"))


def _split(cell: str | None) -> list[str]:
    return [each for part in (cell or "").split("|") if (each := part.strip())]


def _named(cells: Cells, said: str) -> Picks:
    """The ids and codes that a decision points to."""
    if said.startswith("candidate"):
        cell = cells.get(said.replace(" ", "_")) or ""
        ids, codes = cell.partition(SEPARATOR)[0], "".join(re.findall(r"\[([^\[]*)\]$", cell))
    else:
        names = {"accept": ("suggested_id", "suggested_codes"), "another": ("concept_id", "codes")}
        ids, codes = (cells.get(each) or "" for each in names.get(said, ("", "")))
    return Picks(_split(ids), [each for each in _split(codes) if ":" in each])


def _target(db: Database, cell: str | None) -> list[str]:
    """Its sources as the database spells them, and its marks."""
    return [
        fold(each) if fold(each) in (NONE, ANY) else engine_of(db, Settings(to=(each,))).settings.to[0]
        for each in _split(cell and cell.replace(",", "|"))
    ]
