"""The command line: each module parses, calls the API and prints."""

import logging
import os
import sys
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
    try:
        make_app(next((word for word in sys.argv[1:] if not word.startswith("-")), None))(prog_name="cterm")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (CtermError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
