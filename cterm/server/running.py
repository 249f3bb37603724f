"""Listen, serve until stopped, and then fold the decisions into the database."""

import errno
import ipaddress
import logging
import signal
import socket
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import uvicorn

from cterm.api.live import IN_THE_JOURNAL, LiveDatabase
from cterm.errors import CtermError
from cterm.server.app import make_app

log = logging.getLogger("cterm")

_SHORTEST_TOKEN = 16


def run(db: Path | None, host: str, port: int, token: str | None, hosts: Iterable[str]) -> None:
    """Serve a database. `hosts` are the further names that a request may be addressed to."""
    with _bound(host, port, token) as listener:
        live = LiveDatabase(db)
        address, port = listener.getsockname()[:2]
        is_everywhere = ipaddress.ip_address(address).is_unspecified
        shown = socket.gethostname() if is_everywhere else host
        app = make_app(live, token=token, hosts=[shown, *hosts])
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        listener.listen()
        url = (
            f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/{'?token=YOUR_TOKEN' if token else ''}"
        )
        _serve(uvicorn.Server(config), listener, url)
    if live.has_journal():
        print(f"Writing the decisions into {live.path}. They are safe if you stop this.", flush=True)
        try:
            live.fold()
        except CtermError as error:
            raise CtermError(f"{error} {IN_THE_JOURNAL}") from error


def _serve(server: uvicorn.Server, listener: socket.socket, url: str) -> None:
    """Return when told to stop: that is no failure, and what follows may yet be one."""

    def is_error(record: logging.LogRecord) -> bool:  # a warning about a file or a request may quote a term
        return record.levelno >= logging.ERROR

    with ExitStack() as stack:
        for handler in log.handlers:
            handler.addFilter(is_error)
            stack.callback(handler.removeFilter, is_error)
        for number in signal.SIGINT, signal.SIGTERM:
            stack.callback(signal.signal, number, signal.signal(number, server.handle_exit))
        print(f"cterm is at {url}  (Ctrl-C stops it)", flush=True)
        server.run([listener])


def _bound(host: str, port: int, token: str | None) -> socket.socket:
    if token is not None and (len(token) < _SHORTEST_TOKEN or not token.isascii()):
        raise CtermError(
            f"The token is too easy to guess. Use {_SHORTEST_TOKEN} or more random letters and digits."
        )
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if token is None and not ipaddress.ip_address(address[0]).is_loopback:
            raise CtermError(
                f"Other machines can reach {host}, and the page holds patient text. "
                "Set a token in CTERM_TOKEN or with --token, or leave out --host."
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CtermError(
                f"Port {port} is in use. Stop the program that has it, or pass another with --port."
            ) from error
        raise CtermError(
            f"Cannot listen on {host}, port {port} ({error}). Pass another --host or --port."
        ) from error
    return listener
