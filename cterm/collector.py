"""Set the garbage collector for a batch."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 1_000_000, 20, 20


@contextmanager
def collect_rarely() -> Iterator[None]:
    """A batch makes millions of objects and hardly a cycle, so searching them often only takes time."""
    former = gc.get_threshold()
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        if former != _RARELY:  # else an outer call, or another thread's, will
            gc.set_threshold(*former)


@contextmanager
def own_process() -> Iterator[None]:
    """The same in a process that is cterm's own, whose objects need not be taken apart at the exit."""
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
    with collect_rarely():
        yield
