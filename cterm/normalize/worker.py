"""A process of `pool.py`: it answers the requests on its standard input, and ends when that does."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue

import polars as pl

from cterm.collector import own_process
from cterm.db.reading import open_again
from cterm.db.session import Snapshot
from cterm.normalize.engine import engine_of
from cterm.normalize.pool import Work
from cterm.settings import Settings

Request = tuple[Snapshot, Work, Settings, pl.DataFrame]


def serve() -> None:
    """Reply to each request with its results, its error, or None if the file is not the parent's."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that a library prints may fall among the replies
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    db = None
    with own_process():
        while True:
            snapshot, work, settings, chunk = requests.get()
            reply: pl.DataFrame | Exception | None
            try:
                db = db or open_again(snapshot)
                reply = work(engine_of(db, settings), chunk) if db else None
            except Exception as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()


def _listen(requests: SimpleQueue[Request]) -> None:
    """The input ends when the parent does, however that dies, and even in the middle of a request."""
    try:
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:
            while True:
                requests.put(pickle.load(stream))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
