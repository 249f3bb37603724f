"""The command line: each module parses, calls the API and prints."""

import errno
import io
import logging
import os
import re
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

import cterm
from cterm.cli.common import printable
from cterm.errors import CtermError

# command: (module, a function or a Typer group in it)
COMMANDS = {
    "build-db": ("build", "build_db"),
    "query": ("query", "query"),
    "diff": ("diff", "diff"),
    "search": ("browse", "search"),
    "annotate": ("annotate", "annotate"),
    "abstract": ("annotate", "abstract"),
    "serve": ("serve", "serve"),
    "expand": ("expand", "expand"),
    "review": ("review", "app"),
    "train": ("train", "train"),
    "corpora": ("train", "corpora"),
    "evaluate": ("evaluate", "evaluate"),
    "compare": ("evaluate", "compare"),
    "patterns": ("browse", "patterns"),
    "concept": ("browse", "concept"),
    "info": ("browse", "info"),
    "sql": ("browse", "sql"),
    "migrate": ("build", "migrate"),
}


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"cterm {cterm.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    log_sql: Annotated[bool, typer.Option("--log-sql", help="Show the time of each SQL statement.")] = False,
) -> None:
    """Map clinical terms to concept ids, and say why."""
    logging.getLogger("cterm").setLevel(logging.WARNING if quiet else logging.INFO)
    logging.getLogger("cterm.sql").setLevel(logging.DEBUG if log_sql else logging.INFO)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def make_app(only: str | None = None) -> typer.Typer:
    """The application, with every command or, to start faster, with the one named."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in [only] if only in COMMANDS else COMMANDS:
        module, attribute = COMMANDS[name]
        command = getattr(import_module(f"cterm.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    """Run the command in `sys.argv`: results on standard output, messages on standard error."""
    log = logging.getLogger("cterm")
    log.handlers = [_Messages()]
    # Windows would write a pipe or a file in its code page, which lacks most signs, and results are UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        raise KeyboardInterrupt  # which removes the drafts on its way out

    former = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        make_app(next((word for word in sys.argv[1:] if not word.startswith("-")), None))(prog_name="cterm")
    except BaseException as error:
        if isinstance(error, SystemExit) and not error.code:  # as a server does, when it is told to stop
            raise
        if stops:  # DuckDB, Polars and Typer each turn the interrupt into an error of their own
            log.error("Stopped. No file was left half written.")
            sys.exit(128 + stops[0])
        if isinstance(error, OSError):  # Python would try again to write what is left, and fail aloud
            with suppress(OSError):
                sys.stdout.flush()
            if error.errno in (errno.EPIPE, errno.ENOSPC, errno.EFBIG):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if (message := _message(error)) is None:
            raise
        if not isinstance(error, BrokenPipeError):  # the reader, such as `head`, has seen enough
            log.error("Error: %s", message)
        sys.exit(1)
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)


def _message(error: BaseException) -> str | None:
    """What to tell the user of a failure that is not cterm's own fault."""
    if isinstance(error, CtermError):
        return str(error)
    if isinstance(error, OSError):
        return (
            f"{error.filename or 'Cannot go on'}: {error.strerror or error}. "
            f"Check the path, its permissions and the free space."
        )
    if isinstance(error, MemoryError) or re.search(
        "(?i)out of memory|bad_alloc|failed to allocate|cannot allocate", str(error)
    ):
        return "Memory ran out. Close other programs, raise the limit, or split the input."
    if "duckdb" in type(error).__module__ and re.search(
        "(?i)corrupt|checksum|could not read|serializ", str(error)
    ):
        return "The database is damaged or cut off. Restore a copy, or build it again at another path."
    if "duckdb" in type(error).__module__ and str(error).startswith("IO Error"):
        return f"{str(error).splitlines()[0]}. Check the free space and permissions."
    return None
