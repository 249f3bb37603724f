"""Share a large batch between this process and some workers.

Each worker is a fresh interpreter that runs `worker.py`. `multiprocessing` would not do: it cannot give a
process its own environment, which sets the number of threads, nor keep Ctrl-C from one that is still
starting.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil

import polars as pl

from cterm.db.session import Snapshot
from cterm.errors import CtermError
from cterm.normalize.engine import TERMS_AT_ONCE, Engine, distinct
from cterm.settings import Settings

# Fewer distinct questions take less time than workers take to start.
FEWEST_SHARED = 5_000
# Each read of a reply waits for this busy process's turn, so there should be few.
_PIPE_BYTES = 2**20
_THREADS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# Results that may still be on their way. Call it, once, to have them.
Pending = Callable[[], pl.DataFrame]
# What is done with a chunk of rows. Workers are sent it, so it must pickle.
Work = Callable[[Engine, pl.DataFrame], pl.DataFrame]


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """This process and `jobs` - 1 workers, each started when there is work for it. Threads may share it."""

    def __init__(self, snapshot: Snapshot | None, jobs: int) -> None:
        if not isinstance(jobs, int) or jobs < 1:
            raise CtermError(f"The number of processes (jobs) must be 1 or more, not {jobs}.")
        self.jobs = jobs
        self._snapshot = snapshot if jobs > 1 else None  # without one, this process does the work
        self._threads = ThreadPoolExecutor(max(jobs - 1, 1))  # each waits for one worker
        self._lock = threading.Lock()
        self._tasks: list[_Task] = []
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._stop = weakref.finalize(self, _stop_all, self._workers)

    def submit(self, engine: Engine, mentions: pl.DataFrame) -> Pending:
        """One result row for each mention. Workers begin at once; this process, when it is asked."""
        questions, places = distinct(mentions)
        if self._snapshot is None or questions.height < FEWEST_SHARED:
            return lambda: engine.frame(questions)[places]
        chunks = list(questions.iter_slices(min(TERMS_AT_ONCE, ceil(questions.height / self.jobs))))
        pending = self.share(Engine.frame, engine, chunks)
        return lambda: pending()[places]

    def share(self, work: Work, engine: Engine, chunks: list[pl.DataFrame]) -> Pending:
        """The results of some chunks, in order."""
        if self._snapshot is None or len(chunks) == 1:
            return lambda: pl.concat([work(engine, chunk) for chunk in chunks])
        tasks = [
            _Task(partial(work, engine, chunk), self._threads.submit(self._ask, work, engine.settings, chunk))
            for chunk in chunks
        ]
        self._tasks = [*self._tasks, *tasks]
        return lambda: self._gathered(tasks)

    def _gathered(self, tasks: list["_Task"]) -> pl.DataFrame:
        """The workers begin at the front. Until they are through, this process takes from the back what they
        have not begun, and then from the next batch.
        """
        try:
            for task in [*tasks[::-1], *self._tasks[::-1]]:
                if all(each.future.done() for each in tasks):
                    break
                if not task.future.cancelled() and task.future.cancel():
                    task.own = task.do()
            return pl.concat([task.result() for task in tasks], rechunk=True)
        finally:
            for task in tasks:
                task.future.cancel()
            self._tasks = [task for task in self._tasks if not task.future.done()]

    def close(self) -> None:
        """Stop the workers, whatever they are doing."""
        with self._lock:
            self._snapshot = None
            self._stop()
        self._threads.shutdown()

    def _ask(self, work: Work, settings: Settings, chunk: pl.DataFrame) -> pl.DataFrame | None:
        with self._lock:
            if (snapshot := self._snapshot) is None:
                return None
            if not self._idle:
                self._workers.append(_Worker())
                self._idle.append(self._workers[-1])
            worker = self._idle.pop()
        reply = worker.ask(snapshot, work, settings, chunk)
        if reply is None:  # the file was replaced, and only this process still has the former one
            self._snapshot = None
        self._idle.append(worker)
        if isinstance(reply, Exception):
            raise reply
        return reply


@dataclass
class _Task:
    do: Pending  # in this process
    future: Future[pl.DataFrame | None]
    own: pl.DataFrame | None = None  # the result, if this process took the task

    def result(self) -> pl.DataFrame:
        found = self.own if self.future.cancelled() else self.future.result()
        return self.do() if found is None else found


class _Worker:
    def __init__(self) -> None:
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cterm.normalize.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
            env=os.environ | dict.fromkeys(_THREADS, "1") | {"PYTHONPATH": paths},
            # Out of the reach of Ctrl-C: the first on POSIX, the second on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def ask(self, *request: object) -> pl.DataFrame | Exception | None:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        try:
            pickle.dump(request, requests)
            requests.flush()
            reply: pl.DataFrame | Exception | None = pickle.load(replies)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError) as error:
            self.stop()
            raise CtermError(
                f"A worker process stopped (exit status {self.process.returncode}). "
                "Memory may have run out: try again with fewer processes, such as --jobs 1."
            ) from error
        return reply

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


def _stop_all(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.stop()
