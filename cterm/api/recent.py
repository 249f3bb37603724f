"""Keep a database open for a few seconds after a call, so that a loop over notes opens it once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cterm.api.locate import StrPath, database_to_build
from cterm.api.normalizer import Normalizer
from cterm.db import journal
from cterm.db.reading import LEFT_OPEN, close_left_open, stamp

_SECONDS = 5


@contextmanager
def recent_normalizer(db: StrPath | None, jobs: int | None) -> Iterator[Normalizer]:
    """One with default settings that shows the database as it is now. Only this caller has it."""
    if jobs != 1:
        with Normalizer(db, jobs=jobs) as normalizer:
            yield normalizer
        return
    path = database_to_build(db).absolute()
    key = (os.getpid(), db is None, path, stamp(path), stamp(journal.journal_of(path)))
    left = LEFT_OPEN.pop(key, None)
    normalizer = left.take() if isinstance(left, _Left) else Normalizer(db)
    try:
        yield normalizer
    finally:
        fresh = _Left(key, normalizer)
        if LEFT_OPEN.setdefault(key, fresh) is not fresh:  # another thread has left one
            fresh.close()


class _Left:
    def __init__(self, key: object, normalizer: Normalizer) -> None:
        self._normalizer = normalizer
        self._timer = threading.Timer(_SECONDS, close_left_open, [key])
        self._timer.daemon = True
        self._timer.start()

    def take(self) -> Normalizer:
        self._timer.cancel()
        return self._normalizer

    def close(self) -> None:
        self.take().close()
