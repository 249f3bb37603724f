"""Map the uploads one at a time, each in a process of its own, so that the server stays quick."""

import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from cterm.errors import CtermError
from cterm.server.uploads import CHANGING, Upload


class Mapper:
    """The line of uploads."""

    def __init__(self) -> None:
        self._waiting: queue.Queue[tuple[Upload, Path] | None] = queue.Queue()
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._is_stopped = False
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, upload: Upload, database: Path) -> None:
        """Put an upload in line."""
        self._waiting.put((upload.saved(state="waiting", done=0, notes=[], export_notes=[]), database))

    def delete(self, upload: Upload) -> None:
        """Stop its mapping, and erase it."""
        with CHANGING:
            if process := self._running.get(upload.id):
                process.kill()
                process.wait()
            shutil.rmtree(upload.folder)

    def stop(self) -> None:
        """What is unfinished is taken up by the next server."""
        with CHANGING:
            self._is_stopped = True
            self._waiting.put(None)
            for process in self._running.values():
                process.kill()
                process.wait()  # until then it holds the database open

    def _work(self) -> None:
        while task := self._waiting.get():
            upload, database = task
            # What it prints could hold terms, so that stays in the upload's folder.
            printed = upload.folder / "errors.txt"
            try:
                with CHANGING, printed.open("wb") as errors:
                    if self._is_stopped:
                        continue
                    process = subprocess.Popen(
                        [sys.executable, "-P", "-m", "cterm.server.upload_mapping", upload.folder, database],
                        stdin=subprocess.DEVNULL,
                        stderr=errors,
                        start_new_session=True,
                        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                    )
                    self._running = {upload.id: process}
                cause = process.wait() and _cause(process.returncode, printed)
            except OSError as error:
                cause = f"The mapping could not start: {error.strerror}."
            with CHANGING, suppress(CtermError):
                if cause and not self._is_stopped and upload.folder.exists():
                    upload.saved(state="failed", notes=[upload.in_own_words(cause)])


def _cause(status: int, printed: Path) -> str:
    """Why a process ended: the signal that stopped it, or the last thing that it said."""
    lines = printed.read_text(encoding="utf-8", errors="replace").splitlines()
    starts = [at for at, line in enumerate(lines) if line.startswith("  File ")] or [len(lines) - 3]
    said = " ".join(line for line in lines[max(starts[-1] + 1, 0) :] if not line.startswith(" "))[:500]
    if status == -getattr(signal, "SIGKILL", 0):
        return "The mapping was killed, by a person or by the system when memory ran out. Map again."
    ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The mapping crashed ({ending}). {said or 'It gave no reason.'} The whole report is in {printed}."
