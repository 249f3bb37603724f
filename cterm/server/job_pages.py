"""The pages that map a file: upload, choose the columns, watch, download, delete."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse, StreamingResponse
from starlette.background import BackgroundTask

from cterm.api.browse import code_sources
from cterm.api.mapping import Export
from cterm.errors import CtermError, NotFoundError
from cterm.files.output import as_text
from cterm.server.common import MAX_UPLOAD_BYTES, Live, page
from cterm.server.upload_mapping import write_upload
from cterm.server.upload_review import Review
from cterm.server.uploads import Upload
from cterm.settings import listed

router = APIRouter(prefix="/jobs", include_in_schema=False)

Text = Annotated[str, Form(max_length=1_000)]
_SUFFIXES = {"sssom": "sssom.tsv", "omop": "source_to_concept_map.csv"}


def _upload(request: Request, id: str) -> Upload:
    upload: Upload | None = request.app.state.uploads.get(id)
    if upload is None:
        raise NotFoundError("There is no such file here. It may have been deleted.")
    return upload


Job = Annotated[Upload, Depends(_upload)]


def _mapped(upload: Job, live: Live) -> Review:
    if upload.state != "done":
        raise CtermError(f"{upload.name} is not mapped yet. Its page shows how far it is.")
    return Review(live, upload)


Mapped = Annotated[Review, Depends(_mapped)]


@router.get("")
def jobs(request: Request) -> Response:
    return page(request, "jobs", jobs=request.app.state.uploads.all(), limit=MAX_UPLOAD_BYTES // 10**6)


@router.post("")
def upload(request: Request, file: UploadFile) -> Response:
    return RedirectResponse(f"/jobs/{request.app.state.uploads.add(file.filename or '', file.file).id}", 303)


@router.get("/{id}")
def job(request: Request, job: Job, live: Live) -> Response:
    if job.state == "new":
        return columns(request, job, live)
    with live.normalizer().db.reused() as db:
        is_stale = not job.is_current(db.meta().get("build_id"))
    totals = Review(live, job).totals() if job.state == "done" else None
    return page(request, "job", job=job, totals=totals, is_stale=is_stale)


@router.get("/{id}/columns")
def columns(request: Request, job: Job, live: Live, sheet: str = "") -> Response:
    sheets = job.sheets()
    chosen = sheet or job.sheet or next(iter(sheets), None)
    try:
        cells, problem = {each.name: as_text(each).to_list() for each in job.preview(chosen)}, None
    except CtermError as error:
        cells, problem = {}, job.in_own_words(error)
    sources = code_sources(live.normalizer())
    return page(
        request,
        "columns",
        job=job,
        sheets=sheets,
        sheet=chosen,
        cells=cells,
        problem=problem,
        sources=sources,
    )


@router.post("/{id}/map")
def start(
    request: Request,
    job: Job,
    live: Live,
    column: Text,
    details: Annotated[list[str], Form(default_factory=list, max_length=20)],
    sheet: Text = "",
    context: Text = "",
    to: Text = "",
    from_source: Text = "",
    types: Text = "",
    within: Text = "",
) -> Response:
    if job.state in ("waiting", "running"):
        raise CtermError(f"{job.name} is being mapped. Wait for that, or delete it.")
    asked = live.normalizer(
        to=listed(to), from_source=from_source or None, types=listed(types), within=listed(within)
    )
    settings = {name: getattr(asked.settings, name) for name in ("to", "from_source", "types", "within")}
    roles = {"term": column, "context": context or None}
    request.app.state.mapper.submit(
        job.saved(sheet=sheet or None, columns=roles, details=details, settings=settings), asked.path
    )
    return RedirectResponse(f"/jobs/{job.id}", 303)


@router.get("/{id}/download")
def download(
    review: Mapped,
    format: Literal["xlsx", "csv", "tsv", "parquet", "jsonl", "sssom", "omop"] = "xlsx",
    explain: bool = False,
) -> Response:
    job = review.upload
    file = tempfile.TemporaryFile(dir=job.folder)  # noqa: SIM115 (the response closes it)
    write_upload(
        job, review.live.normalizer(**job.restrictions), Export(format, explain and format != "omop"), file
    )
    file.seek(0)
    name = f"{Path(job.name).stem}-mapped.{_SUFFIXES.get(format, format)}"
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"
    }
    chunks = iter(partial(file.read, 1 << 20), b"")
    return StreamingResponse(chunks, 200, headers, "application/octet-stream", BackgroundTask(file.close))


@router.post("/{id}/delete")
def delete(request: Request, job: Job) -> Response:
    request.app.state.mapper.delete(job)
    return RedirectResponse("/jobs", 303)
