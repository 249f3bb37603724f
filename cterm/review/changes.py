"""How new decisions meet those before them: what they replace, what overtook them, and what undoes them."""

import logging
from collections.abc import Sequence

from cterm.db.session import Database
from cterm.errors import first_few
from cterm.normalize.reviewed import Event, events_on
from cterm.normalize.scope import Scope, described
from cterm.review.decisions import Decision, is_same, mark

log = logging.getLogger("cterm")


def report_replaced(db: Database, decided: Sequence[Decision]) -> int:
    """Name the other decisions on the same rows, and count those that give way."""
    events, replaced, kept = events_on((each["key"] for each in decided), db), [], []
    arriving = {(each["key"], each["scope"]) for each in decided}
    for decision in decided:
        scope = _scope(decision)
        for other in events[decision["key"]]:
            if other.is_standing and other.scope.meets(scope) and not is_same(other._asdict(), decision):
                was = " ".join(
                    filter(None, [told(other._asdict()), other.reviewer and f"by {other.reviewer}"])
                )
                line = f'  "{decision["term"][:80]}"{_for(other)}: {was}'
                if other.scope == scope:
                    replaced.append(f"{line}, now {told(decision)}")
                elif (decision["key"], other.scope.key) in arriving:
                    continue
                elif other.scope.narrowness > scope.narrowness:
                    kept.append(line)
                else:
                    replaced.append(f"{line}, now {told(decision)} for some of its rows")
    for lines, message in [
        (replaced, "These replace other decisions, which cterm review list --history keeps:"),
        (kept, "These other decisions are narrower, and still hold for their rows:"),
    ]:
        if lines:
            log.warning("%s", "\n".join([message, *first_few(lines)]))
    return len(replaced)


def told(decision: Decision) -> str:
    """A decision's answer in a few words."""
    ids, relation = decision["concept_ids"], decision["relation"]
    named = ", ".join(dict.fromkeys([*ids, *(decision["codes"] or ())])) or "no concept"
    return named if relation in (None, "same") else f"{named} ({relation})"


def overtaking(db: Database, decided: Sequence[Decision]) -> Event | None:
    """What someone did to the same rows after the event that a decision's reviewer had last `seen`."""
    events = events_on((each["key"] for each in decided), db)
    for decision in decided:
        for other in reversed(events[decision["key"]]):
            if other.is_standing:
                continue
            if other.event_id == decision["seen"]:
                break
            if other.scope.meets(_scope(decision)):
                return other
    return None


def undoing(db: Database, action: str, reviewer: str | None) -> list[Decision]:
    """What brings back the decisions and flags from before an action, each as its reviewer left it."""
    keys = db.query(
        "SELECT DISTINCT key FROM review_history WHERE starts_with(event_id, $id)", id=f"{action}-"
    )
    steps = []
    for key, events in events_on(keys["key"].sort(), db).items():
        history = [each for each in events if not each.is_standing]
        undone = [each for each in history if (each.event_id or "").startswith(f"{action}-")]
        before, seen = history[: history.index(undone[0])], {"seen": undone[-1].event_id}
        for scope, event in {each.scope: each for each in undone}.items():
            cells = event._asdict() | {"comment": "Undo", "reviewer": None, "decided_at": None}
            earlier = [each for each in before if each.scope == scope]
            decisions = [each for each in earlier if each.decision != "flag"]
            restored = [each for each in decisions[-1:] if each.decision != "forget"]
            restored += [each for each in earlier[-1:] if each.decision == "flag"]
            steps.append(mark(cells, "forget", reviewer) | seen)
            steps += [
                each._asdict()
                | {"key": key, "scope": scope.key, "concept_ids": _today(db, each.concept_ids)}
                | seen
                for each in restored
            ]
    return steps


def _today(db: Database, ids: list[str]) -> list[str]:
    """The history keeps an id that has since been merged into another."""
    merged = "SELECT retired_id, concept_id FROM retired_ids WHERE list_contains($ids, retired_id)"
    today = dict(db.query(merged, ids=ids).rows()) if ids else {}
    return list(dict.fromkeys(today.get(each) or each for each in ids))


def _scope(decision: Decision) -> Scope:
    return Scope.of(decision["details"], decision["target"], decision["long_form"])


def _for(event: Event) -> str:
    return f" with {scope}" if (scope := described(event.cells)) else ""
