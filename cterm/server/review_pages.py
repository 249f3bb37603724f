"""The pages on which a person decides terms, and audits the confident matches."""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from cterm.api.browse import concept_names
from cterm.api.live import ClashError
from cterm.errors import CtermError
from cterm.server import audit
from cterm.server.common import MAX_PAGE, Typed, candidate_value, page, reviewer_of, signed
from cterm.server.decision_form import DecisionForm
from cterm.server.faults import status_of
from cterm.server.job_pages import Mapped
from cterm.server.remembered import recall, remember
from cterm.server.upload_review import FILTERS, Review, Row
from cterm.settings import MAX_TERM_LENGTH

router = APIRouter(prefix="/jobs/{id}", include_in_schema=False)


class _View(BaseModel):
    """Where the reviewer is. It travels in the address, but for the text that filters the terms."""

    show: str = Field("open", pattern=f"^({'|'.join(FILTERS)}|audit)$")
    q: str = Field("", max_length=MAX_TERM_LENGTH)
    page: int = Field(1, ge=1, le=10**7)
    place: int | None = Field(None, ge=0, le=10**9)
    done: str = Field("", max_length=40)  # the last action, which can be undone
    last: int = Field(0, ge=0, le=10**9)  # the place of its term

    def link(self, **changes: Any) -> str:
        kept = self.model_dump(include={"show", "page"}, exclude_defaults=True)
        kept |= {"asked": remember(q=self.q) if self.q else None} | changes
        return "?" + urlencode({name: value for name, value in kept.items() if value is not None})


def _view(request: Request) -> _View:
    try:
        asked = recall(request.query_params.get("asked", ""))
    except CtermError:  # a decision is not refused for the sake of a filter
        asked = {}
    try:
        return _View.model_validate({**request.query_params, **asked})
    except ValueError as error:
        raise CtermError(
            "This address names no page of the review. Start again from the file's page."
        ) from error


View = Annotated[_View, Depends(_view)]


@router.get("/review")
def review_page(request: Request, review: Mapped, view: View) -> Response:
    return _shown(request, review, view)


@router.post("/filter")
def filter_terms(view: View, q: Typed = "") -> Response:
    return RedirectResponse("review" + view.model_copy(update={"q": q}).link(page=None), 303)


@router.post("/found")
def found(
    request: Request, review: Mapped, find: Typed = "", place: Annotated[int, Form(ge=0, le=10**9)] = 0
) -> Response:
    concepts = [each for term in review.terms([place]) for each in review.search(find, term)]
    return page(request, "found", find=find, found=concepts, titles=review.titles)


@router.post("/audit")
def draw(review: Mapped, size: Annotated[int, Form(ge=1, le=MAX_PAGE)] = 30) -> Response:
    audit.draw(review.upload, review.queue, size)
    return RedirectResponse("review?show=audit", 303)


@router.post("/review")
def decide(request: Request, review: Mapped, view: View, form: Annotated[DecisionForm, Form()]) -> Response:
    live, reviewer = review.live, form.reviewer.strip() or reviewer_of(request)
    if form.mapping not in ("", review.mapping):
        raise ClashError(
            "Nothing was saved: the file was mapped again since this page was loaded. Open its review anew."
        )
    here = view.model_copy(update={"place": form.place, "done": ""})
    try:
        if form.action == "find":
            return _shown(request, review, here, form=form, seen=form.seen)
        if form.action == "undo":
            live.undo(view.done, reviewer)
            address = view.link(place=form.place)
        else:
            address = view.link(
                place=form.then, done=live.decide(form.rows(review), reviewer), last=form.place
            )
    except CtermError as error:
        # Only a clash that was shown may be overruled.
        seen = {} if status_of(error) == 409 or form.action in ("many", "undo") else {"seen": form.seen}
        fresh = Review(live, review.upload)
        return _shown(request, fresh, here, status_of(error), problem=str(error), form=form, **seen)
    return signed(RedirectResponse(address, 303), reviewer)


def _shown(request: Request, review: Review, view: _View, status: int = 200, **values: Any) -> Response:
    if view.show == "audit":
        sample = audit.sample_of(review.upload, review.queue)
        terms, has_more = sample.to_dicts(), False
        waiting = [each for each in terms if each["verdict"] is None]
        values["audit"] = {
            "judged": len(terms) - len(waiting),
            "right": sample["verdict"].sum(),
            "precision": audit.precision(sample, review.queue),
        }
    else:
        terms, has_more = review.page(view.show, view.q, view.page)
        waiting = terms
    term = next(iter(waiting if view.place is None else review.terms([view.place])), None)
    if term:
        places = [each["place"] for each in terms]
        at = places.index(term["place"]) if term["place"] in places else -1
        values |= {
            "before": places[at - 1] if at > 0 else None,
            "after": places[at + 1] if at + 1 < len(places) else None,
            "history": review.history(term)[:20],
            **_choices(review, term, values.get("form")),
        }
    return page(
        request,
        "review",
        status,
        job=review.upload,
        mapping=review.mapping,
        view=view,
        filters=FILTERS,
        totals=review.totals(),
        titles=review.titles,
        terms=terms,
        term=term,
        has_more=has_more,
        **values,
    )


def _choices(review: Review, term: Row, form: DecisionForm | None) -> dict[str, list[Row]]:
    """The candidates, and what a search finds after the other concepts that are ticked."""
    candidates = review.candidates(term)
    if form is None or form.action == "many":
        return {"candidates": candidates}
    found = review.search(form.find, term) if form.find else []
    shown = {candidate_value(each["concept_id"], each["codes"]) for each in candidates + found}
    others = [each.partition("\t") for each in form.ticked if each not in shown]
    names = concept_names(review.normalizer, [ids.partition("|")[0] for ids, _, _ in others])
    ticked = [
        {"concept_id": ids, "codes": codes, "name": names[ids.partition("|")[0]]} for ids, _, codes in others
    ]
    return {"candidates": candidates, "found": ticked + found}
