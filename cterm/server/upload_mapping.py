"""Map an upload, and write its results.

The answers are kept, without the decisions. A download asks again only for the terms that have one.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import IO

import polars as pl
from filelock import FileLock

import cterm
from cterm.api.distinct import distinct_terms
from cterm.api.job import Job
from cterm.api.mapping import Export, write_results
from cterm.api.normalizer import Normalizer
from cterm.errors import CtermError
from cterm.files.output import replacing
from cterm.files.terms import QUESTION
from cterm.normalize.pool import Pending
from cterm.normalize.reviewed import decided_keys
from cterm.normalize.tables import tables_of
from cterm.server.audit import converting_first_sample
from cterm.server.uploads import Upload

# Questions are asked in parts that take about a second, so that progress shows and little time is lost.
_FIRST_PART, _LARGEST_PART = 50, 8_000
_LEARNING = "SELECT md5(string_agg(fingerprint ORDER BY step)) FROM steps"


@dataclass
class _KeptJob(Job):
    """A job that takes the answers it is given, and keeps those that it works out."""

    known: list[pl.DataFrame] = field(default_factory=list)  # `question`, a struct, and a result's columns
    answered: Callable[[int], object] = int
    _size: int = _FIRST_PART

    def submit(self, questions: pl.DataFrame) -> Pending:
        return lambda: self._results(questions)

    def _results(self, questions: pl.DataFrame) -> pl.DataFrame:
        asked = questions.select(question=pl.struct(name for name in QUESTION if name in questions.columns))
        new = asked.unique(maintain_order=True)
        if self.known:
            new = new.join(
                pl.concat(self.known), on="question", how="anti", nulls_equal=True, maintain_order="left"
            )
        while new.height or not self.known:
            started, some, new = time.monotonic(), new.head(self._size), new.slice(self._size)
            self.known.append(super().submit(some.unnest("question"))().hstack(some))
            self.answered(some.height)
            if time.monotonic() - started < 0.7:
                self._size = min(2 * self._size, _LARGEST_PART)
        joined = asked.join(
            pl.concat(self.known), on="question", how="left", nulls_equal=True, maintain_order="left"
        )
        return joined.drop("question")


def edition_of(normalizer: Normalizer) -> dict[str, str]:
    """What an answer depends on, but for the decisions, as fields of `Upload`."""
    with normalizer.db.reused() as db:
        return {
            "build_id": db.meta().get("build_id", ""),
            "cterm_version": cterm.__version__,
            "learning": db.value(_LEARNING),
        }


def map_upload(upload: Upload, database: Path) -> None:
    """Write the upload's answers and its distinct terms into its folder."""

    def answered(count: int) -> None:
        nonlocal upload
        upload = upload.saved(done=upload.done + count)

    try:
        with _warnings(upload) as notes:
            normalizer = Normalizer(database).varied(**upload.restrictions)
            terms = upload.terms()
            upload = upload.saved(
                state="running", rows=terms.rows, questions=terms.hashes().n_unique(), done=0
            )
            stages = normalizer.settings.without(("reviewed",)).stages
            job = _KeptJob(normalizer.varied(stages=stages), terms, answered=answered)
            distinct = distinct_terms(job, job.answers(lambda results: results))
        with converting_first_sample(upload), replacing(upload.folder / "terms.parquet") as draft:
            distinct.drop("candidates", "evidence", "unmatched_words").write_parquet(draft)
        pl.concat(job.known).write_parquet(upload.folder / "answers.parquet")
        upload.saved(state="done", notes=notes, **edition_of(normalizer))
    except CtermError as error:
        upload.saved(state="failed", notes=[upload.in_own_words(error)])


def write_upload(upload: Upload, normalizer: Normalizer, export: Export, file: IO[bytes]) -> list[str]:
    """Write the upload's rows with their results and today's decisions, and return what that warns of."""
    job = _KeptJob(normalizer, upload.terms())
    if upload.is_current(edition_of(normalizer)):
        known = pl.read_parquet(upload.folder / "answers.parquet", glob=False)
        decided = decided_keys(known["term"].drop_nulls().unique().to_list(), tables_of(job.db))
        job.known.append(known.filter(~pl.col("term").is_in(list(decided)).fill_null(False)))
    with _warnings(upload) as notes:
        write_results(job, export, file)
    return notes


@contextmanager
def _warnings(upload: Upload) -> Iterator[list[str]]:
    """Those of this thread, once it is through."""
    log, handler, thread = logging.getLogger("cterm"), BufferingHandler(10**6), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread and record.levelno >= logging.WARNING)
    notes: list[str] = []
    log.addHandler(handler)
    try:
        yield notes
    finally:
        log.removeHandler(handler)
    notes += dict.fromkeys(upload.in_own_words(each.getMessage()) for each in handler.buffer[:100])


if __name__ == "__main__":
    os.umask(0o077)
    if hasattr(os, "nice"):
        os.nice(15)
    with FileLock(Path(sys.argv[1], "mapping.lock")):  # that of a killed server may still be at work
        if (waiting := Upload.load(Path(sys.argv[1]))).state != "done":
            map_upload(waiting, Path(sys.argv[2]))
