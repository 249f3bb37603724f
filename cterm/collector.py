"""Set the garbage collector for a process that is cterm's own."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collect_rarely() -> Iterator[None]:
    """A batch makes millions of objects and hardly a cycle, so searching them often only takes time."""
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)  # nor need they be taken apart at the exit
    former = gc.get_threshold()
    gc.set_threshold(1_000_000, 20, 20)
    try:
        yield
    finally:
        gc.set_threshold(*former)
