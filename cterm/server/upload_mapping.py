"""Map an upload, in a process of its own so that the server stays quick, and write its results.

The answers are kept. A download asks again only for the terms that have since been decided.
"""

import logging
import os
import queue
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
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
from cterm.files.terms import QUESTION, Batch
from cterm.normalize.pool import Pending
from cterm.server.uploads import Upload

# Small enough that progress shows, large enough that little time is lost.
_ROWS_AT_ONCE = 8_000


class Mapper:
    """Maps uploads, one at a time."""

    def __init__(self) -> None:
        self._waiting: queue.Queue[tuple[Upload, Path] | None] = queue.Queue()
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._lock, self._is_stopped = threading.Lock(), False
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, upload: Upload, database: Path) -> None:
        """Put an upload in line."""
        self._waiting.put((upload.saved(state="waiting", done=0, notes=[]), database))

    def delete(self, upload: Upload) -> None:
        """Stop its mapping, and erase it."""
        with self._lock:
            if process := self._running.get(upload.id):
                process.kill()
                process.wait()
            shutil.rmtree(upload.folder)

    def stop(self) -> None:
        """What is unfinished is taken up by the next server."""
        with self._lock:
            self._is_stopped = True
            self._waiting.put(None)
            for process in self._running.values():
                process.kill()

    def _work(self) -> None:
        while task := self._waiting.get():
            upload, database = task
            with self._lock:
                if self._is_stopped or not upload.folder.exists():
                    continue
                command = [sys.executable, "-P", "-m", __name__, str(upload.folder), str(database)]
                # What it would print could hold terms.
                process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
                )
                self._running = {upload.id: process}
            has_failed = process.wait()
            with self._lock, suppress(CtermError):
                if has_failed and not self._is_stopped and upload.folder.exists():
                    upload.saved(
                        state="failed",
                        notes=["The mapping stopped. Check the free memory and disk, and map again."],
                    )


@dataclass
class _KeptJob(Job):
    """A job that takes the answers it is given, and keeps those that it works out."""

    known: pl.DataFrame | None = None  # `question`, a struct, and a result's columns
    found: list[pl.DataFrame] = field(default_factory=list)
    upload: Upload | None = None

    def submit(self, questions: pl.DataFrame) -> Pending:
        return lambda: self._results(questions)

    def _results(self, questions: pl.DataFrame) -> pl.DataFrame:
        asked = questions.select(question=pl.struct(name for name in QUESTION if name in questions.columns))
        new = asked.unique(maintain_order=True)
        parts = [] if self.known is None else [self.known]
        for known in parts:
            new = new.join(known, on="question", how="anti", nulls_equal=True, maintain_order="left")
        for start in range(0, max(new.height, 1), _ROWS_AT_ONCE):
            some = new.slice(start, _ROWS_AT_ONCE)
            parts.append(super().submit(some.unnest("question"))().hstack(some))
            if self.upload:
                self.found.append(parts[-1])
                self.upload.saved(
                    done=self.upload.done + asked.height * (start + some.height) // max(new.height, 1)
                )
        joined = asked.join(
            pl.concat(parts), on="question", how="left", nulls_equal=True, maintain_order="left"
        )
        return joined.drop("question")


def map_upload(upload: Upload, normalizer: Normalizer) -> None:
    """Write the upload's answers and its distinct terms into its folder."""
    warnings = BufferingHandler(100)
    logging.getLogger("cterm").addHandler(warnings)
    try:
        terms = upload.terms()
        upload = upload.saved(state="running", rows=terms.rows, done=0)
        job = _KeptJob(normalizer.varied(**upload.restrictions), terms, upload=upload)

        def answers() -> Iterator[tuple[Batch, pl.DataFrame]]:
            for batch, results in job.answers(lambda results: results):
                job.upload = job.upload and job.upload.saved(done=job.upload.done + results.height)
                yield batch, results

        distinct = distinct_terms(job, answers()).drop("candidates", "evidence", "unmatched_words")
        blank = {
            name: pl.lit(None, pl.String) for name in ("context", "details") if name not in distinct.columns
        }
        distinct.with_columns(**blank).write_parquet(upload.folder / "terms.parquet")
        pl.concat(job.found).unique("question").write_parquet(upload.folder / "answers.parquet")
        (upload.folder / "audit.json").unlink(missing_ok=True)
        notes = [upload.in_own_words(each.getMessage()) for each in warnings.buffer]
        upload.saved(
            state="done",
            done=terms.rows,
            build_id=job.about()["build_id"],
            cterm_version=cterm.__version__,
            notes=notes,
        )
    except CtermError as error:
        upload.saved(state="failed", notes=[upload.in_own_words(error)])


def write_upload(upload: Upload, normalizer: Normalizer, export: Export, file: IO[bytes]) -> None:
    """Write the upload's rows with their results, and today's decisions applied."""
    job = _KeptJob(normalizer, upload.terms(export.code_column))
    if upload.is_current(job.about()["build_id"]):
        known = pl.read_parquet(upload.folder / "answers.parquet", glob=False)
        with job.db.scratch() as db:
            db.put("mapped", known.select("term").unique())
            decided = db.query("SELECT term FROM mapped WHERE fold(term) IN (SELECT key FROM review_history)")
        job.known = known.join(decided, on="term", how="anti")
    write_results(job, export, file)


if __name__ == "__main__":
    os.umask(0o077)
    if hasattr(os, "nice"):
        os.nice(15)
    with FileLock(Path(sys.argv[1], "mapping.lock")):  # that of a killed server may still be at work
        if (waiting := Upload.load(Path(sys.argv[1]))).state != "done":
            map_upload(waiting, Normalizer(sys.argv[2]))
