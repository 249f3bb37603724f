"""What the routes share: limits, the database, and the rendering of pages."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, Form, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from cterm.annotation.rendering import asserted, pieces
from cterm.api.live import LiveDatabase
from cterm.normalize.scope import described
from cterm.resources import resource
from cterm.review.decisions import login_name
from cterm.settings import MAX_TERM_LENGTH

MAX_BODY_BYTES = 10_000_000
MAX_UPLOAD_BYTES = 200_000_000
MAX_TERMS = 10_000
MAX_NOTES = 1_000
MAX_NOTE_CHARACTERS = 1_000_000  # in one request
MAX_PAGE = 1_000

Typed = Annotated[str, Form(max_length=MAX_TERM_LENGTH)]


def candidate_value(ids: str, codes: str | None) -> str:
    """A candidate as a form sends it: its ids, a tab and its codes."""
    return f"{ids}\t{codes or ''}"


_TEMPLATES = Environment(
    loader=FileSystemLoader([Path(__file__).with_name("templates"), resource("data", "notes")]),
    autoescape=True,
    trim_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
_TEMPLATES.globals |= {
    "pieces": pieces,
    "asserted": asserted,
    "described": described,
    "candidate_value": candidate_value,
}
_TEMPLATES.filters |= {"thousands": "{:,}".format, "segment": lambda text: quote(text, safe=":")}


async def _live(request: Request) -> LiveDatabase:
    live: LiveDatabase = request.app.state.live
    return live


Live = Annotated[LiveDatabase, Depends(_live)]


def reviewer_of(request: Request) -> str | None:
    """The name that this browser last gave, or else that of the server's user."""
    return unquote(request.cookies.get("cterm_reviewer", ""))[:100] or login_name()


def signed(response: Response, reviewer: str | None) -> Response:
    """A response after which the pages show a reviewer's name."""
    name = quote((reviewer or "").strip())
    response.set_cookie("cterm_reviewer", name, max_age=365 * 86_400, httponly=True, samesite="lax")
    return response


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A rendered template."""
    text = _TEMPLATES.get_template(f"{template}.html").render(
        path=request.url.path, reviewer=reviewer_of(request), **values
    )
    return HTMLResponse(text.encode(errors="replace"), status)
