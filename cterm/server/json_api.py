"""The commands as JSON, with their columns."""

import json
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from cterm.api.annotate import abstract_in_batches, annotate_in_batches, gathered
from cterm.api.browse import concept_in, search_with
from cterm.api.expand import numbered_notes
from cterm.errors import CtermError
from cterm.evaluation.changes import Output, changes
from cterm.files.header import ROW
from cterm.files.json_lines import read_json_lines
from cterm.files.notes import NoteText
from cterm.files.results import STATUS
from cterm.server.common import MAX_NOTE_CHARACTERS, MAX_NOTES, MAX_PAGE, MAX_TERMS, Live
from cterm.settings import MAX_TERM_LENGTH, listed
from cterm.shortforms.expanding import expand_notes

router = APIRouter(prefix="/api", tags=["JSON"])

Names = Annotated[list[str] | str | None, Field(description="A list, or comma-separated text.")]
Column = Annotated[list[str | None] | None, Field(max_length=MAX_TERMS, description="One for each term.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def settings(self) -> dict[str, Any]:
        lists = self.model_dump(include={"types", "to", "within", "rollup", "stages"}, exclude_none=True)
        others = self.model_dump(include={"from_source", "min_confidence", "top"}, exclude_none=True)
        return {name: listed(value) for name, value in lists.items()} | others


class _Coded(_Body):
    to: Names = None
    rollup: Names = None
    min_confidence: float | None = Field(None, ge=0, le=1)


class _Restricted(_Coded):
    types: Names = None
    within: Names = None


class _Notes(_Body):
    text: str | None = Field(None, description="One note.")
    notes: list[str | None] | None = Field(None, max_length=MAX_NOTES, description="Or several.")

    def read(self) -> list[NoteText]:
        if (self.text is None) == (self.notes is None):
            raise CtermError('Send either "text", one note, or "notes", a list of them.')
        texts = [each or "" for each in self.notes or [self.text]]
        if sum(map(len, texts)) > MAX_NOTE_CHARACTERS:
            raise CtermError(
                f"The notes are longer than the limit of {MAX_NOTE_CHARACTERS:,} characters. Split them."
            )
        return numbered_notes(texts)


class Terms(_Restricted):
    """The options are those of `cterm query`."""

    terms: list[str | None] = Field(max_length=MAX_TERMS)
    contexts: Column = None
    details: Column = None
    targets: Column = None
    context: str | None = Field(None, max_length=10_000, description="One context for all the terms.")
    from_source: str | None = Field(
        None,
        validation_alias=AliasChoices("from_source", "from"),
        description="The source whose codes the terms are.",
    )
    stages: Names = None
    top: int | None = Field(None, ge=1, le=100)


class NotesToAnnotate(_Notes, _Restricted):
    """The options are those of `cterm annotate`."""

    nested: bool = False


class NotesToAbstract(_Notes, _Coded):
    """The options are those of `cterm abstract`."""


class NotesToExpand(_Notes):
    """The options are those of `cterm expand`."""

    method: Literal["majority", "dictionary", "hybrid", "crf"] = "hybrid"
    lay: bool = False


class Outputs(BaseModel):
    """Two lists of the rows that /api/normalize gave, with any columns of your own before theirs."""

    model_config = ConfigDict(extra="forbid")

    old: list[dict[str, Any]] = Field(max_length=MAX_TERMS)
    new: list[dict[str, Any]] = Field(max_length=MAX_TERMS)
    detail_columns: list[str] = []


class Results(BaseModel):
    """Rows, with the columns of the command of the same name."""

    results: list[dict[str, Any]]


def _results(rows: pl.DataFrame | list[dict[str, Any]]) -> JSONResponse:
    return JSONResponse({"results": rows if isinstance(rows, list) else rows.to_dicts()})


@router.get("/health")
def health() -> dict[str, str]:
    """Say that the server is up."""
    return {"status": "ok"}


@router.post("/normalize", response_model=Results)
def normalize(body: Terms, live: Live) -> JSONResponse:
    """One row for each term, in order."""
    normalizer = live.normalizer(**body.settings())
    if len(body.terms) == 1 and body.terms[0] and (body.contexts, body.details, body.targets) == (None,) * 3:
        return _results([normalizer.answer_row(body.terms[0], body.context, None)])
    contexts = body.contexts if body.context is None else [body.context] * len(body.terms)
    rows = normalizer.normalize_batch(body.terms, contexts, details=body.details, targets=body.targets)
    return _results(rows.with_columns(STATUS))


@router.post("/annotate", response_model=Results)
def annotate(body: NotesToAnnotate, live: Live) -> JSONResponse:
    """One row for each mention. `note` counts from 0, and offsets are in Unicode characters."""
    return _results(
        gathered(annotate_in_batches(body.read(), live.normalizer(**body.settings()), nested=body.nested))
    )


@router.post("/abstract", response_model=Results)
def abstract(body: NotesToAbstract, live: Live) -> JSONResponse:
    """One row for each problem, medication and allergy of each note."""
    return _results(gathered(abstract_in_batches(body.read(), live.normalizer(**body.settings()))))


@router.post("/expand", response_model=Results)
def expand(body: NotesToExpand, live: Live) -> JSONResponse:
    """One row for each short form."""
    with live.normalizer().db.scratch() as db:
        return _results(expand_notes(db, [note.text for note in body.read()], body.method, body.lay))


@router.post("/diff", response_model=Results)
def diff(body: Outputs) -> JSONResponse:
    """One row for each term whose concept, code or status changed."""
    old, new = (
        Output(read_json_lines("\n".join(map(json.dumps, rows)), name)[0].drop(ROW), name)
        for name, rows in [('"old"', body.old), ('"new"', body.new)]
    )
    return _results(changes(old, new, body.detail_columns).terms)


@router.get("/search", response_model=Results)
def search(
    live: Live,
    q: Annotated[str, Query(max_length=MAX_TERM_LENGTH)],
    type: str = "",
    within: str = "",
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 20,
) -> JSONResponse:
    """Concepts by the starts of their words, best first."""
    return _results(search_with(live.normalizer(types=listed(type), within=listed(within)), q, limit))


@router.get("/concepts/{id:path}")
def concept(id: str, live: Live) -> dict[str, Any]:
    """A concept's names, codes, parents and children. `others` are the further concepts that share a code."""
    with live.normalizer().db.reused() as db:
        first, *others = concept_in(db, id).to_dicts()
    return first | {"others": [each["concept_id"] for each in others]}
