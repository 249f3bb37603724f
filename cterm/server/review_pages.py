"""The pages on which a person decides terms, and audits the confident matches."""

from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import polars as pl
from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from cterm.errors import CtermError, NotFoundError
from cterm.server.common import MAX_PAGE, page, reviewer_of
from cterm.server.faults import status_of
from cterm.server.job_pages import Mapped
from cterm.server.upload_review import FILTERS, PAGE_ROWS, Review, Row, wilson_interval
from cterm.settings import MAX_TERM_LENGTH

router = APIRouter(prefix="/jobs/{id}", include_in_schema=False)

_CELLS = (
    "term",
    "decision",
    "suggested_id",
    "suggested_relation",
    "suggested_codes",
    "concept_id",
    "codes",
    "relation",
    "comment",
    "seen",
)


class _View(BaseModel):
    """Where the reviewer is. It travels in the address."""

    show: str = Field("open", pattern=f"^({'|'.join(FILTERS)}|audit)$")
    q: str = Field("", max_length=MAX_TERM_LENGTH)
    page: int = Field(1, ge=1, le=10**7)
    place: int | None = Field(None, ge=0, le=10**9)
    find: str = Field("", max_length=MAX_TERM_LENGTH)
    done: str = Field("", max_length=40)  # the last action, which can be undone

    def link(self, **changes: Any) -> str:
        kept = self.model_dump(include={"show", "q", "page"}, exclude_defaults=True) | changes
        return "?" + urlencode({name: value for name, value in kept.items() if value is not None})


class _Decision(BaseModel):
    """`action` is accept, none, flag, chosen, many, undo, right or wrong; or a candidate, as IDS, a tab
    and CODES.
    """

    action: str = Field(max_length=2_000)
    place: int = Field(0, ge=0, le=10**9)
    then: int | None = None  # the term to show next
    seen: str = ""
    ticked: list[str] = Field([], max_length=MAX_PAGE)  # candidates; for `many`, PLACE:SEEN
    typed: str = Field("", max_length=500)
    relation: Literal["", "same", "broader", "narrower", "related"] = ""
    comment: str = Field("", max_length=2_000)


def _view(request: Request) -> _View:
    try:
        return _View.model_validate(dict(request.query_params))
    except ValueError as error:
        raise CtermError(
            "This address names no page of the review. Start again from the file's page."
        ) from error


View = Annotated[_View, Depends(_view)]


@router.get("/review")
def review_page(request: Request, review: Mapped, view: View) -> Response:
    return _shown(request, review, view)


@router.get("/found")
def found(
    request: Request, review: Mapped, find: Annotated[str, Query(max_length=MAX_TERM_LENGTH)] = ""
) -> Response:
    return page(request, "found", find=find, found=review.search(find))


@router.post("/audit")
def draw(review: Mapped, size: Annotated[int, Form(ge=1, le=MAX_PAGE)] = 30) -> Response:
    review.draw(size)
    return RedirectResponse("review?show=audit", 303)


@router.post("/review")
def decide(request: Request, review: Mapped, view: View, form: Annotated[_Decision, Form()]) -> Response:
    live, reviewer, done = review.live, reviewer_of(request), None
    try:
        if form.action == "undo":
            if view.done != "right":
                live.undo(view.done, reviewer)
            review.judge(form.place, None)
            return RedirectResponse(view.link(place=form.place), 303)
        if form.action != "right":
            rows = _many(review, form) if form.action == "many" else [_one(review, form)]
            done = live.decide(pl.DataFrame(rows, dict.fromkeys(_CELLS, pl.String)), reviewer)
        if view.show == "audit":
            review.judge(form.place, form.action == "right")
    except CtermError as error:
        at = view.model_copy(update={"place": form.place, "done": ""})
        return _shown(request, review, at, status_of(error), problem=str(error), form=form)
    return RedirectResponse(view.link(place=form.then, done=done or "right", last=form.place), 303)


def _one(review: Review, form: _Decision) -> Row:
    for term in review.terms([form.place]):
        cells = {
            "term": term["term"],
            "relation": form.relation,
            "comment": form.comment,
            "seen": form.seen or None,
        }
        if form.action in ("accept", "none", "flag", "wrong"):
            return cells | _suggested(term) | {"decision": form.action.replace("wrong", "flag")}
        picks = [each.partition("\t") for each in (form.ticked if form.action == "chosen" else [form.action])]
        typed = [form.typed] if form.action == "chosen" and form.typed.strip() else []
        if not picks and not typed:
            raise CtermError("Nothing was saved: tick a concept, or type an id or a code.")
        ids, codes = "|".join([*(each[0] for each in picks), *typed]), "|".join(each[2] for each in picks)
        return cells | {"decision": "another", "concept_id": ids, "codes": codes}
    raise NotFoundError("The file has no such term.")


def _many(review: Review, form: _Decision) -> list[Row]:
    parts = (each.partition(":") for each in form.ticked)
    seen = {int(place): event or None for place, _, event in parts if place.isdecimal() and len(place) < 10}
    return [
        {"term": term["term"], "decision": "accept", "seen": seen[term["place"]], **_suggested(term)}
        for term in review.terms(list(seen))
    ]


def _suggested(term: Row) -> Row:
    ids = "|".join(term["concept_ids"] or ())
    return {"suggested_id": ids, "suggested_relation": term["relation"], "suggested_codes": term["codes"]}


def _shown(request: Request, review: Review, view: _View, status: int = 200, **values: Any) -> Response:
    verdicts = review.verdicts() if view.show == "audit" else {}
    if view.show == "audit":
        terms, total = review.terms(list(verdicts)), 0
        waiting = [each for each in terms if verdicts[each["place"]] is None]
        judged = [each for each in verdicts.values() if each is not None]
        values["audit"] = {"judged": len(judged), "right": sum(judged), "verdicts": verdicts}
        values["interval"] = wilson_interval(sum(judged), len(judged)) if judged else None
    else:
        terms, total = review.page(view.show, view.q, view.page)
        waiting = terms
    term = next(iter(waiting if view.place is None else review.terms([view.place])), None)
    if term:
        places = [each["place"] for each in terms]
        at = places.index(term["place"]) if term["place"] in places else -1
        values |= {
            "before": places[at - 1] if at > 0 else None,
            "after": places[at + 1] if at + 1 < len(places) else None,
            "candidates": review.candidates(term),
            "history": review.history(term),
            "found": review.search(view.find) if view.find else [],
        }
    last = request.query_params.get("last", "")
    return page(
        request,
        "review",
        status,
        job=review.upload,
        view=view,
        filters=FILTERS,
        totals=review.totals(),
        terms=terms,
        term=term,
        has_more=total > view.page * PAGE_ROWS,
        last=review.terms([int(last)]) if view.done and last.isdecimal() and len(last) < 10 else [],
        **values,
    )
