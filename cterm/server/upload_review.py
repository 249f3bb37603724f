"""What a reviewer sees of a mapped upload: its queue of terms, one term's candidates, and its audit."""

import json
import math
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl

from cterm.api.live import LiveDatabase
from cterm.db.session import Database
from cterm.files.output import replacing
from cterm.normalize.search import search
from cterm.normalize.targets import concept_codes, prefixed_codes
from cterm.server.uploads import Upload
from cterm.settings import STAGES

Row = dict[str, Any]

PAGE_ROWS, _FOUND = 25, 9
# What can be shown: the label and the condition on sql/review/queue.sql.
FILTERS = {
    "open": ("To review", "unsettled_rows > 0 AND state <> 'flagged'"),
    "doubtful": ("Doubtful", "state = 'doubtful'"),
    "broader": ("Broader, narrower or related", "state IN ('broader', 'narrower', 'related')"),
    "unmatched": ("Unmatched", "state = 'unmatched'"),
    "flagged": ("Flagged", "state = 'flagged'"),
    "decided": ("Decided", "state = 'decided'"),
    "clash": ("Clashes", "is_clash"),
    "matched": ("Confident matches", "state = 'matched'"),
    "all": ("All", "true"),
}
_AUDITING = threading.Lock()


@dataclass(frozen=True)
class Review:
    """One upload, against the database as it is now."""

    live: LiveDatabase
    upload: Upload

    def totals(self) -> Row:
        """How many terms each filter shows, how many `rows` have a term, and how many of those are
        `settled`.
        """
        counts = ", ".join(f'count(*) FILTER ({test}) AS "{name}"' for name, (_, test) in FILTERS.items())
        sums = (
            "coalesce(sum(rows), 0)::BIGINT AS rows, coalesce(sum(rows - "
            "unsettled_rows), 0)::BIGINT AS settled"
        )
        with self._queue() as db:
            return db.query(f"SELECT {counts}, {sums} FROM queue").row(0, named=True)

    def page(self, show: str, text: str, number: int) -> tuple[list[Row], int]:
        """One page of the terms that pass a filter and contain a text, the most frequent first; and how
        many do.
        """
        with self._queue() as db:
            found = db.query(
                f"SELECT *, count(*) OVER () AS total FROM queue WHERE ({FILTERS[show][1]}) "
                f"AND contains(key, $text) "
                f"ORDER BY rows DESC, place LIMIT {PAGE_ROWS} OFFSET {PAGE_ROWS * (number - 1)}",
                text=text.strip().lower(),
            )
        return found.to_dicts(), found["total"][0] if found.height else 0

    def terms(self, places: list[int]) -> list[Row]:
        """Those terms, in that order."""
        with self._queue() as db:
            db.put("places", pl.Series("place", places, pl.Int64).to_frame().with_row_index("turn"))
            return db.query("FROM queue JOIN places USING (place) ORDER BY turn").to_dicts()

    def candidates(self, term: Row) -> list[Row]:
        """A term's candidates with their target `codes`. That which the job suggested is first."""
        stages = tuple(stage for stage in STAGES if stage != "reviewed")
        eager = self.live.normalizer(**self.upload.restrictions, stages=stages, min_confidence=0)
        found = self._coded(
            pl.DataFrame(eager.answer_row(term["term"], term["context"], term["details"])["candidates"])
        )
        if not term["concept_ids"] or term["stage"] == "reviewed":
            return found
        own = next((each for each in found if each["concept_id"] == term["concept_ids"][0]), {"evidence": ""})
        first = own | {name: term[name] for name in ("name", "codes", "confidence")}
        return [
            first | {"concept_id": "|".join(term["concept_ids"]), "is_suggested": True},
            *(each for each in found if each is not own),
        ]

    def search(self, text: str) -> list[Row]:
        """The concepts that the job allows, by the starts of their words or by code, with their target
        `codes`.
        """
        normalizer = self.live.normalizer(**self.upload.restrictions)
        with normalizer.db.reused() as db:
            found = self._coded(search(db, text, normalizer.settings, _FOUND))
        if (
            not normalizer.settings.to
            or not found
            or found[0]["matched_name"].lower() != text.strip().lower()
        ):
            return found
        # A whole name is also coded as a term would be: its concept may have no code, or no billable one.
        answer = normalizer.normalize_batch([text]).with_columns(codes=prefixed_codes(normalizer.settings.to))
        first = answer.drop_nulls(["concept_id", "codes"]).select("concept_id", "name", "codes").to_dicts()
        return [*first, *(each for each in found if [each["codes"]] != [one["codes"] for one in first])]

    def history(self, term: Row) -> list[Row]:
        """What was decided on a term, newest first."""
        with self.live.normalizer().db.reused() as db:
            return db.query(
                "FROM review_history WHERE key = $key ORDER BY sequence DESC LIMIT 20", key=term["key"]
            ).to_dicts()

    def verdicts(self) -> dict[int, bool | None]:
        """The places of the audit's terms, each with whether its match is right; None until it is judged."""
        path = self.upload.folder / "audit.json"
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def draw(self, size: int) -> None:
        """Add to the audit a simple random sample of the terms that were matched with no reviewer's help."""
        terms = pl.read_parquet(
            self.upload.folder / "terms.parquet", columns=["place", "status", "stage"], glob=False
        )
        places = terms.filter(pl.col("stage") != "reviewed", status="matched")["place"].to_list()
        random.Random(self.upload.id).shuffle(places)
        with self._auditing() as verdicts:
            verdicts |= dict.fromkeys(places[len(verdicts) :][:size])

    def judge(self, place: int, is_right: bool | None) -> None:
        """Record a verdict on a term of the audit."""
        with self._auditing() as verdicts:
            if place in verdicts:
                verdicts[place] = is_right

    def _coded(self, concepts: pl.DataFrame) -> list[Row]:
        if concepts.is_empty():
            return []
        normalizer = self.live.normalizer(**self.upload.restrictions)
        with normalizer.db.reused() as db:
            return concepts.with_columns(codes=concept_codes(db, concepts, normalizer.settings.to)).to_dicts()

    @contextmanager
    def _queue(self) -> Iterator[Database]:
        with self.live.normalizer().db.scratch() as db:
            db.run("review/queue", file=str(self.upload.folder / "terms.parquet"))
            yield db

    @contextmanager
    def _auditing(self) -> Iterator[dict[int, bool | None]]:
        with _AUDITING, replacing(self.upload.folder / "audit.json", private=True) as draft:
            verdicts = self.verdicts()
            yield verdicts
            draft.write_text(json.dumps(list(verdicts.items())), encoding="utf-8")


def wilson_interval(right: int, judged: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a share."""
    z = 1.96
    spread = z * math.sqrt(right * (judged - right) / judged + z * z / 4)
    return (right + z * z / 2 - spread) / (judged + z * z), (right + z * z / 2 + spread) / (judged + z * z)
