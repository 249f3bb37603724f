"""Across the batches of a job, keep the answers that a later batch will ask for again, and no others."""

from collections.abc import Callable

import polars as pl

from cterm.normalize.pool import Pending


class Recurring:
    """Works each distinct question of a job once. Batches are submitted in order, and collected in order."""

    def __init__(self, hashes: pl.Series, submit: Callable[[pl.DataFrame], Pending]) -> None:
        # Hashes only say what is worth keeping. Answers are looked up by the question itself.
        self._recurs = ~hashes.is_last_distinct()
        self._submit, self._rows = submit, 0
        self._questions = pl.DataFrame()
        self._answers = pl.DataFrame()

    def submit(self, questions: pl.DataFrame) -> Pending:
        """The results for the next batch."""
        asked = questions.columns
        if not self._questions.width:
            self._questions = questions.clear()
        rows = questions.with_columns(recurs=self._recurs.slice(self._rows, questions.height))
        self._rows += questions.height
        known = self._questions.with_row_index("place")
        rows = rows.join(known, on=asked, how="left", nulls_equal=True, maintain_order="left")
        missing = rows.filter(pl.col("place").is_null())
        if missing.is_empty():
            return lambda: self._answers[rows["place"]]
        new = missing.unique(asked, keep="last", maintain_order=True)
        pending = self._submit(new.select(asked))
        places = new.select(asked).with_row_index("new_place", known.height)
        rows = rows.join(places, on=asked, how="left", nulls_equal=True, maintain_order="left")
        self._questions = pl.concat([self._questions, new.filter("recurs").select(asked)])
        return lambda: self._with(pending(), new["recurs"])[rows["place"].fill_null(rows["new_place"])]

    def _with(self, fresh: pl.DataFrame, recurs: pl.Series) -> pl.DataFrame:
        """The kept answers, and then some fresh ones, of which those that recur are kept too."""
        before = [self._answers] if self._answers.width else []
        # In one chunk: picking rows of nested columns out of several is many times slower.
        if recurs.any():
            self._answers = pl.concat([*before, fresh.filter(recurs)]).rechunk()
        return pl.concat([*before, fresh]).rechunk()
