"""The `reviewed` stage: a reviewer's decision replaces the answer of the rows that it holds for."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cterm.db.lookup import Lookup, Row
from cterm.db.session import Database
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.codes.titles import titles_of
from cterm.normalize.contradiction import OwnAnswer, contradiction
from cterm.normalize.matching import Matcher
from cterm.normalize.rules import DOUBTFUL, WRONG
from cterm.normalize.scope import NONE, Scope, described
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Question
from cterm.text.words import fold

_KEYS = "SELECT key FROM reviews UNION SELECT key FROM review_history WHERE decision = 'flag'"
# A row that someone put into `reviews` by hand has no history.
_EVENTS = """(
    SELECT *, true AS is_standing FROM reviews
    LEFT JOIN (
        SELECT key, scope, max(sequence) AS sequence FROM review_history WHERE decision <> 'flag' GROUP BY ALL
    ) USING (key, scope)
    UNION ALL BY NAME
    SELECT *, false AS is_standing FROM review_history
)"""


class Event(NamedTuple):
    """A decision that stands, or something that a reviewer once did."""

    sequence: int | None
    is_standing: bool
    term: str
    decision: str
    concept_ids: list[str]
    relation: str | None
    codes: list[str] | None
    reviewer: str | None
    decided_at: str | None
    comment: str | None
    event_id: str | None
    details: str | None
    target: str | None
    long_form: str | None

    @property
    def cells(self) -> tuple[str | None, str | None, str | None]:
        """Its scope as it was written."""
        return self.details, self.target, self.long_form

    @property
    def scope(self) -> Scope:
        """The rows that it is for."""
        return Scope.of(*self.cells)


def events_on(keys: Iterable[str], db: Database) -> dict[str, list[Event]]:
    """Those of each key, oldest first."""

    def in_order(_: str, rows: list[Row]) -> list[Event]:
        return sorted((Event(*row[1:]) for row in rows), key=lambda each: each.sequence or 0)

    # A new look-up each time, since the journal may change a decision at any moment.
    return Lookup(db, _EVENTS, "key", ", ".join(Event._fields), in_order)(keys)


def history_of(row: Scope, events: Iterable[Event]) -> list[Event]:
    """What reviewers did that bears on a row."""
    return [each for each in events if not each.is_standing and each.scope.covers(row)]


def decisions_on(row: Scope, events: Sequence[Event]) -> list[Event]:
    """The standing decisions that cover a row: the narrowest first, and of equals the latest."""
    covering = [each for each in reversed(events) if each.is_standing and each.scope.covers(row)]
    return sorted(covering, key=lambda each: -each.scope.narrowness)


def decided_keys(terms: Sequence[str], tables: Tables) -> dict[str, str]:
    """The keys of those terms that may have a decision or a flag, in the file or in its journal."""
    db = tables.db
    stored = db.kept(decided_keys, lambda: {key for (key,) in db.read(_KEYS)})
    if not stored and not db.journaled:
        return {}
    return {term: key for term in terms if (key := fold(term)) in stored or key in db.journaled}


def with_decisions(
    questions: Sequence[Question],
    answers: list[Answer],
    matcher: Matcher,
    to: tuple[str, ...],
    untrained: Callable[[Question], Answer],
) -> None:
    """Replace the answers that were decided, and hold back those that were flagged or are in dispute.

    `to` is the target that was asked for. `untrained` answers without the decisions, or what they taught.
    """
    tables = matcher.tables
    keys = decided_keys([each.term or "" for each in questions], tables)
    if not keys:
        return
    events = events_on(keys.values(), tables.db)
    tables.concepts(id for own in events.values() for each in own for id in each.concept_ids)
    # A cohort of ICD-10-CM codes has that target too, though it may ask for none.
    target = Scope.of(None, "|".join([*matcher.settings.to, *[NONE] * (not to)]), None).target
    for place, question in enumerate(questions):
        if key := keys.get(question.term or ""):
            row = Scope.of_row(question.details, None, answers[place].long_form)._replace(target=target)
            reading = OwnAnswer(question, answers[place], to, untrained, matcher)
            answers[place] = _decided(row, events[key], reading, tables)


def _decided(row: Scope, events: list[Event], reading: OwnAnswer, tables: Tables) -> Answer:
    events = [
        each for each in events if not each.is_standing or all(tables.concepts(each.concept_ids).values())
    ]
    dispute = None
    for decision in decisions_on(row, events):
        answer = _answer(decision, tables)
        if not (reason := contradiction(answer, decision.scope.silent_on(row), decision.details, reading)):
            return answer
        name = f'"{answer.concept.name}"' if answer.concept else "no concept"
        dispute = dispute or f"a reviewer decided on {name}, but {reason}"
    if dispute:
        return _held_back(reading.own, DOUBTFUL, dispute)
    if (history := history_of(row, events)) and history[-1].decision == "flag":
        return _held_back(reading.answer, WRONG, "a reviewer flagged it, to be decided later")
    if others := [each for each in events if each.is_standing]:
        reading.answer.evidence += (
            f" A decision on the term is only for rows with {described(others[-1].cells)}."
        )
    return reading.answer


def _answer(decision: Event, tables: Tables) -> Answer:
    ids, scope = decision.concept_ids, described(decision.cells)
    reason = "A reviewer decided " + ("on this concept" if ids else "that the term has no concept")
    concept = tables.concepts(ids)[ids[0]] if ids else None
    answer = Answer(
        f"{reason}{f', for rows with {scope}' * bool(scope)}.", ids, concept, "reviewed", "reviewer", 1.0
    )
    answer.relation, answer.matched_name = decision.relation, decision.term
    # A reviewer who saw or chose a code gets that one, and not another of the concept's.
    by_source: dict[str, dict[str, str]] = {}
    for each, title in titles_of(decision.codes or (), ids, tables).items():
        source, _, code = each.partition(":")
        by_source.setdefault(source, {})[code] = title
    answer.coded = {
        source: Coded([], "|".join(titles), "|".join(titles.values())) for source, titles in by_source.items()
    } or None
    return answer


def _held_back(answer: Answer, cap: float, reason: str) -> Answer:
    answer = answer.copy()
    answer.evidence += f" Held back: {reason}."
    answer.confidence = min(answer.confidence, cap)
    answer.candidates = [each._replace(confidence=min(each.confidence, cap)) for each in answer.candidates]
    answer.stage = answer.stage if answer.concept else None
    return answer
