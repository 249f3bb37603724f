"""Publish a file by a rename, which Windows refuses while any program has the old one open."""

import time
from collections.abc import Callable
from pathlib import Path

# Long enough for a reader of a small file, or a virus scanner, to finish.
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def rename_over(draft: Path, path: Path, let_go: Callable[[], None] = lambda: None) -> None:
    """Make a draft the file at a path. If that is refused, `let_go` closes what this process holds of it."""
    for wait in _WAITS:
        try:
            draft.replace(path)
        except PermissionError:
            let_go()
            time.sleep(wait)
        else:
            return
    draft.replace(path)
