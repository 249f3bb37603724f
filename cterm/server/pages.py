"""The pages that look into the database: try a term or a note, search, a concept, the patterns."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from cterm.api.annotate import abstract_in_batches, annotate_in_batches, gathered, semantic_groups
from cterm.api.browse import code_sources, concept_in, patterns_in, search_with
from cterm.api.expand import numbered_notes
from cterm.server.common import Live, page
from cterm.settings import MAX_TERM_LENGTH, listed

router = APIRouter(include_in_schema=False)

Text = Annotated[str, Query(max_length=MAX_TERM_LENGTH)]
_MAX_PASTED = 100_000


@router.get("/")
def start(request: Request, live: Live) -> Response:
    return page(request, "try", sources=code_sources(live.normalizer()))


@router.post("/")
def attempt(
    request: Request,
    live: Live,
    term: Annotated[str, Form(max_length=MAX_TERM_LENGTH)] = "",
    context: Annotated[str, Form(max_length=_MAX_PASTED)] = "",
    note: Annotated[str, Form(max_length=_MAX_PASTED)] = "",
    to: Annotated[str, Form()] = "",
    from_source: Annotated[str, Form()] = "",
) -> Response:
    normalizer = live.normalizer(to=listed(to), from_source=from_source or None)
    notes = numbered_notes(note) if note.strip() else []
    return page(
        request,
        "try",
        sources=code_sources(normalizer),
        asked={"term": term, "context": context, "note": note, "to": to, "from_source": from_source},
        answer=normalizer.answer_row(term, context or None, None) if term.strip() else None,
        shown=notes[0].text if notes else None,
        mentions=gathered(annotate_in_batches(notes, normalizer, nested=False)).to_dicts() if notes else None,
        entries=gathered(abstract_in_batches(notes, normalizer)).to_dicts() if notes else None,
        groups=semantic_groups(normalizer),
    )


@router.get("/search")
def search(request: Request, live: Live, q: Text = "") -> Response:
    return page(request, "search", q=q, found=search_with(live.normalizer(), q, 30).to_dicts())


@router.get("/concepts/{id:path}")
def concept(request: Request, live: Live, id: str) -> Response:
    with live.normalizer().db.reused() as db:
        return page(request, "concept", concepts=concept_in(db, id).to_dicts())


@router.get("/patterns")
def patterns(request: Request, live: Live, q: Text = "", unit: Text = "", refused: bool = False) -> Response:
    with live.normalizer().db.reused() as db:
        found = patterns_in(db, q, unit=unit, min_score=0.0 if refused else None, limit=100)
    return page(request, "patterns", q=q, unit=unit, refused=refused, found=found.to_dicts())


@router.post("/reviewer")
def name_reviewer(request: Request, name: Annotated[str, Form(max_length=100)] = "") -> Response:
    referer = request.headers.get("referer", "")
    response = RedirectResponse(referer if referer.startswith(str(request.base_url)) else "/", 303)
    response.set_cookie(
        "cterm_reviewer", quote(name.strip()), max_age=365 * 86_400, httponly=True, samesite="lax"
    )
    return response
