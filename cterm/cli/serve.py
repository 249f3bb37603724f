"""cterm serve: the review page and the HTTP interfaces."""

from typing import Annotated

import typer

from cterm.cli.common import DbOption


def serve(
    db: DbOption = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8642,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(metavar="SECRET", envvar="CTERM_TOKEN", help="What every request must then carry."),
    ] = None,
    allow_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Another name by which clients call this machine."),
    ] = None,
) -> None:
    """Review mappings in a browser, and answer other programs by JSON, FHIR and OpenRefine's protocol."""
    from cterm.server.running import run

    run(db, host, port, token, allow_hosts or [])
