"""The pages that look into the database: try a term or a note, search, a concept, the patterns."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from cterm.api.annotate import abstract_in_batches, annotate_in_batches, gathered, semantic_groups
from cterm.api.browse import code_sources, concept_in, patterns_in, search_with, titled
from cterm.api.expand import numbered_notes
from cterm.api.normalizer import Normalizer
from cterm.normalize.kinds import DISORDERS
from cterm.server.common import Live, Typed, page, signed
from cterm.server.remembered import recall, remember
from cterm.settings import ICD10CM, MAX_TERM_LENGTH, listed

router = APIRouter(include_in_schema=False)

Text = Annotated[str, Query(max_length=MAX_TERM_LENGTH)]
Pasted = Annotated[str, Form(max_length=100_000)]


@router.get("/")
def start(request: Request, live: Live, asked: Text = "") -> Response:
    form = dict.fromkeys(["term", "context", "note", "to", "from_source"], "") | recall(asked)
    normalizer = live.normalizer(to=listed(form["to"]), from_source=form["from_source"] or None)
    sources = code_sources(normalizer)
    coder = normalizer.varied(to=(ICD10CM,)) if ICD10CM in sources and not form["to"] else normalizer
    values: dict[str, Any] = {}
    if form["term"].strip():
        values = {"answer": _answer(form["term"], form["context"] or None, normalizer, coder)}
    elif form["note"].strip():
        notes = numbered_notes(form["note"])
        values = {
            "shown": notes[0].text,
            "mentions": gathered(annotate_in_batches(notes, coder, nested=False)).to_dicts(),
            "entries": gathered(abstract_in_batches(notes, normalizer)).to_dicts(),
            "groups": semantic_groups(normalizer),
        }
    return page(request, "try", sources=sources, asked=form, **values)


@router.post("/")
def attempt(
    term: Typed = "", context: Pasted = "", note: Pasted = "", to: Typed = "", from_source: Typed = ""
) -> Response:
    asked = remember(term=term, context=context, note=note, to=to, from_source=from_source)
    return RedirectResponse(f"/?asked={asked}", 303)


@router.get("/search")
def search(request: Request, live: Live, q: Text = "", asked: Text = "") -> Response:
    q = recall(asked).get("q", q)
    return page(request, "search", q=q, found=search_with(live.normalizer(), q, 30).to_dicts())


@router.post("/search")
def ask_search(q: Typed = "") -> Response:
    return RedirectResponse(f"/search?asked={remember(q=q)}", 303)


@router.get("/concepts/{id:path}")
def concept(request: Request, live: Live, id: str) -> Response:
    normalizer = live.normalizer()
    with normalizer.db.reused() as db:
        concepts = concept_in(db, id).head(20).to_dicts()
    for each in concepts:
        codes = [f"{code['source']}:{code['code']}" for code in each["codes"]]
        each["titles"] = titled(normalizer, codes, [each["concept_id"]])
    return page(request, "concept", concepts=concepts)


@router.get("/patterns")
def patterns(request: Request, live: Live, q: Text = "", unit: Text = "", refused: bool = False) -> Response:
    with live.normalizer().db.reused() as db:
        found = patterns_in(db, q, unit=unit, min_score=0.0 if refused else None, limit=100)
    return page(request, "patterns", q=q, unit=unit, refused=refused, found=found.to_dicts())


@router.post("/reviewer")
def name_reviewer(request: Request, name: Annotated[str, Form(max_length=100)] = "") -> Response:
    referer = request.headers.get("referer", "")
    return signed(RedirectResponse(referer if referer.startswith(str(request.base_url)) else "/", 303), name)


def _answer(term: str, context: str | None, normalizer: Normalizer, coder: Normalizer) -> dict[str, Any]:
    """With no target, a term that may be a diagnosis is coded as one.

    A drug or a test keeps its own answer.
    """
    plain, coded = (each.answer_row(term, context, None) for each in (normalizer, coder))
    is_diagnosis = not set(DISORDERS).isdisjoint(plain["semantic_types"] or DISORDERS)
    is_better = plain["status"] != "matched" and coded.get(f"code_{ICD10CM}")
    return coded if is_diagnosis or is_better or coded["stage"] in ("reviewed", "code") else plain
