"""What a reviewer sees of a mapped upload: its queue of terms, and one term's candidates and history.

A term that reviewers have touched is asked again, so the queue shows what a download would give.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from polars import col

from cterm.api.browse import found_with_codes, titled
from cterm.api.distinct import IS_OPEN, answers_to, sources_of, with_suggestions
from cterm.api.live import LiveDatabase
from cterm.api.normalizer import Normalizer
from cterm.db.lookup import Cache
from cterm.db.reading import stamp
from cterm.normalize.concept_codes import concept_codes
from cterm.normalize.reviewed import Event, decisions_on, events_on, history_of
from cterm.normalize.scope import PARTS, Scope
from cterm.review.decisions import is_same
from cterm.server.uploads import Upload
from cterm.text.words import fold

Row = dict[str, Any]

PAGE_ROWS, _FOUND = 25, 9
_STATE = col("state")
# What can be shown: the label and the condition.
FILTERS = {
    "open": ("To review", (col("open_rows") > 0) & (_STATE != "flagged")),
    "doubtful": ("Doubtful", _STATE == "doubtful"),
    "broader": ("Broader, narrower or related", _STATE.is_in(["broader", "narrower", "related"])),
    "unmatched": ("Unmatched", _STATE == "unmatched"),
    "flagged": ("Flagged", _STATE == "flagged"),
    "decided": ("Decided", _STATE == "decided"),
    "clash": ("Clashes", col("is_clash")),
    "matched": ("Confident matches", _STATE == "matched"),
    "all": ("All", _STATE.is_not_null()),
}
_SUGGESTED = ("concept_ids", "name", "relation", "confidence", "codes")
_LATEST = """
SELECT key, arg_max(event_id, sequence) AS seen
FROM (SELECT key, event_id, sequence FROM review_history UNION ALL BY NAME SELECT key FROM reviews)
GROUP BY key
"""
# For each mapping and database file, the touched terms as they were at the event `seen`.
_TOUCHED: Cache[object, pl.DataFrame] = Cache(16)


@dataclass
class Review:
    """One upload, against the database as it is at the first look."""

    live: LiveDatabase
    upload: Upload

    @cached_property
    def normalizer(self) -> Normalizer:
        """With the upload's settings."""
        return self.live.normalizer(**self.upload.restrictions)

    @cached_property
    def queue(self) -> pl.LazyFrame:
        """Each term with its `state`, the last event on it that is `seen`, and what was `decided`."""
        touched = self._touched().lazy()
        mapped = self._mapped.with_columns(state="status")
        added = [name for name in touched.collect_schema() if name not in mapped.collect_schema()]
        return mapped.update(touched, on="place", include_nulls=True).join(
            touched.select("place", *added), on="place", how="left"
        )

    @property
    def mapping(self) -> str:
        """What changes when the file is mapped again, and with it the terms' places."""
        return "-".join(map(str, stamp(self.upload.folder / "terms.parquet") or ()))

    def totals(self) -> Row:
        """How many terms each filter shows, how many `rows` have a term, and how many are `settled`."""
        counts = {name: test.sum() for name, (_, test) in FILTERS.items()}
        settled = (col("rows") - col("open_rows")).sum()
        return (
            self.queue.select(**counts, rows=col("rows").sum(), settled=settled).collect().row(0, named=True)
        )

    def page(self, show: str, text: str, number: int) -> tuple[list[Row], bool]:
        """One page of the terms that pass a filter and hold a text, the most frequent first; and if more
        follow.
        """
        found = self.queue.filter(FILTERS[show][1], col("key").str.contains(fold(text), literal=True))
        ordered = found.sort("rows", "place", descending=[True, False])
        rows = ordered.slice(PAGE_ROWS * (number - 1), PAGE_ROWS + 1).collect().to_dicts()
        return rows[:PAGE_ROWS], len(rows) > PAGE_ROWS

    def terms(self, places: list[int]) -> list[Row]:
        """Those terms, in that order."""
        found = {
            each["place"]: each for each in self.queue.filter(col("place").is_in(places)).collect().to_dicts()
        }
        return [found[place] for place in dict.fromkeys(places) if place in found]

    def candidates(self, term: Row) -> list[Row]:
        """A term's candidates with their target `codes`. That which is suggested is first."""
        stages = self.normalizer.settings.without(("reviewed",) if term["decided"] else ()).stages
        eager = self.normalizer.varied(stages=stages, min_confidence=0)
        asked = self._mapped.filter(place=term["place"]).collect()
        concepts = answers_to(asked, eager)["candidates"].explode(empty_as_null=False).struct.unnest()
        db = self.normalizer.db
        found = concepts.with_columns(
            codes=concept_codes(db, concepts, sources_of(term["target"]))
        ).to_dicts()
        if not term["concept_ids"]:
            return found
        own = next((each for each in found if each["concept_id"] == term["concept_ids"][0]), {"evidence": ""})
        first = own | {name: term[name] for name in ("name", "codes", "confidence")}
        return [
            first | {"concept_id": "|".join(term["concept_ids"]), "is_suggested": True},
            *(each for each in found if each is not own),
        ]

    def search(self, text: str, term: Row) -> list[Row]:
        """The concepts that the job allows, with their `codes` in a term's target."""
        return found_with_codes(
            self.normalizer.varied(to=sources_of(term["target"])), text, _FOUND
        ).to_dicts()

    def titles(self, codes: str | None, ids: list[str] | None) -> dict[str, str]:
        """Each of some concepts' codes, which are joined by |, with its title."""
        return titled(self.normalizer, codes.split("|") if codes else [], ids or [])

    def history(self, term: Row) -> list[Event]:
        """What reviewers did that bears on a term's rows, newest first."""
        return history_of(_scope(term), self._events(term))[::-1]

    def decisions(self, term: Row) -> list[Event]:
        """Those that stand and cover a term's rows."""
        return decisions_on(_scope(term), self._events(term))

    @property
    def _mapped(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.upload.folder / "terms.parquet", glob=False)

    def _events(self, term: Row) -> list[Event]:
        return events_on([term["key"]], self.normalizer.db)[term["key"]]

    def _touched(self) -> pl.DataFrame:
        db = self.normalizer.db
        with db.reused() as work:
            terms = self._mapped.join(work.query(_LATEST).lazy(), on="key").collect()
        name = (
            self.upload.folder,
            self.mapping,
            db.snapshot and db.snapshot.stamp,
        )
        if (known := _TOUCHED.get(name)) is None:
            known = self._asked_again(terms)
        else:
            known = known.join(terms, on=["place", "seen"], how="semi", nulls_equal=True)
            if (fresh := terms.join(known, on="place", how="anti")).height:
                known = pl.concat([known, self._asked_again(fresh)])
        _TOUCHED.keep({name: known})
        return known

    def _asked_again(self, terms: pl.DataFrame) -> pl.DataFrame:
        terms = terms.sort("place")
        answers = answers_to(terms, self.normalizer).with_columns(*terms.select("place", "question"))
        answers, events = (
            with_suggestions(answers, self.normalizer),
            events_on(terms["key"], self.normalizer.db),
        )
        histories = [
            history_of(_scope(each), events[each["key"]]) for each in terms.select("key", *PARTS).to_dicts()
        ]
        is_flagged = pl.Series(
            [bool(each) and each[-1].decision == "flag" for each in histories], dtype=pl.Boolean
        )
        is_decided = col("stage").eq_missing("reviewed")
        was_open = terms.select(IS_OPEN).to_series()
        return answers.select(
            *terms.select("place", "seen"),
            *(pl.when(is_decided).then(terms[name]).otherwise(name).alias(name) for name in _SUGGESTED),
            state=pl.when(is_flagged)
            .then(pl.lit("flagged"))
            .when(is_decided)
            .then(pl.lit("decided"))
            .otherwise("status"),
            open_rows=pl.when(is_decided)
            .then(0)
            .when(IS_OPEN & (is_flagged | ~was_open))
            .then(terms["rows"])
            .otherwise(terms["open_rows"]),
            decided=pl.when(is_decided).then(pl.struct("concept_ids", "name", "relation", "codes")),
            is_clash=pl.Series(map(_is_clash, histories), dtype=pl.Boolean),
        )


def _scope(term: Row) -> Scope:
    return Scope.of_row(*(term[name] for name in PARTS))


def _is_clash(history: list[Event]) -> bool:
    """Whether the last thing done was one reviewer's deciding otherwise than another."""
    decisions = [each for each in history if each.decision != "flag"][-2:]
    return (
        len(decisions) == 2
        and decisions[1] is history[-1]
        and all(each.decision != "forget" for each in decisions)
        and decisions[0].reviewer != decisions[1].reviewer
        and not is_same(*(each._asdict() for each in decisions))
    )
