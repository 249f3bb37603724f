"""The pages that map a file: upload, choose the columns, watch, download, delete."""

import codecs
import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import RedirectResponse, StreamingResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from starlette.background import BackgroundTask

from cterm.api.browse import code_sources
from cterm.api.live import LiveDatabase
from cterm.api.mapping import Export, has_omop_ids
from cterm.errors import CtermError, NotFoundError
from cterm.files.header import Layout
from cterm.server.common import MAX_UPLOAD_BYTES, Live, page
from cterm.server.upload_mapping import edition_of, write_upload
from cterm.server.upload_review import Review
from cterm.server.uploads import CHANGING, Upload
from cterm.settings import listed

router = APIRouter(prefix="/jobs", include_in_schema=False)

_FORMATS = {
    **{"xlsx": "Excel", "csv": "CSV", "tsv": "TSV", "parquet": "Parquet", "jsonl": "JSON Lines"},
    **{"sssom": "SSSOM", "omop": "OMOP source_to_concept_map"},
}
_SUFFIXES = {"sssom": "sssom.tsv", "omop": "source_to_concept_map.csv"}


def _or_none(value: object) -> object:
    return None if value == "" else value


class _LayoutForm(BaseModel):
    """An empty field is worked out."""

    model_config = ConfigDict(str_max_length=1_000)

    encoding: str = ""
    sheet: str = ""
    separator: str = ""
    header_row: Annotated[int | None, BeforeValidator(_or_none)] = None

    def layout(self) -> Layout:
        return Layout(self.encoding or None, self.sheet or None, self.separator or None, self.header_row)


class _MapForm(_LayoutForm):
    column: str
    details: list[str] = Field([], max_length=20)
    context: str = ""
    type_column: str = ""
    to_column: str = ""
    to: str = ""
    from_source: str = ""
    types: str = ""
    within: str = ""
    rollup: str = ""
    min_confidence: Annotated[float | None, BeforeValidator(_or_none)] = None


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
        return _columns(request, job, live, job.layout)
    normalizer = live.normalizer()
    return page(
        request,
        "job",
        job=job,
        totals=Review(live, job).totals() if job.state == "done" else None,
        is_stale=not job.is_current(edition_of(normalizer)),
        formats={
            name: label for name, label in _FORMATS.items() if name != "omop" or has_omop_ids(normalizer)
        },
    )


@router.get("/{id}/columns")
def columns(request: Request, job: Job, live: Live, form: Annotated[_LayoutForm, Query()]) -> Response:
    return _columns(request, job, live, form.layout() if request.query_params else job.layout)


@router.post("/{id}/map")
def start(request: Request, job: Job, live: Live, form: Annotated[_MapForm, Form()]) -> Response:
    asked = live.normalizer(
        **{name: listed(getattr(form, name)) for name in ("to", "types", "within", "rollup")},
        from_source=form.from_source or None,
        min_confidence=form.min_confidence,
    )
    names = ("to", "from_source", "types", "within", "rollup", "min_confidence")
    roles = {"term": form.column, "context": form.context, "types": form.type_column, "to": form.to_column}
    if (shown := job.preview(form.layout(), form.column)).problem:
        raise CtermError(shown.problem)
    chosen = {
        **shown.layout._asdict(),
        "columns": {role: name or None for role, name in roles.items()},
        "details": form.details,
        "settings": {name: getattr(asked.settings, name) for name in names},
    }
    with CHANGING:
        job = Upload.load(job.folder)
        if job.state not in ("waiting", "running"):
            request.app.state.mapper.submit(replace(job, **chosen), asked.path)
        elif json.dumps(chosen) != json.dumps({name: getattr(job, name) for name in chosen}):
            raise CtermError(f"{job.name} is being mapped. Wait for that, or delete it.")
    return RedirectResponse(f"/jobs/{job.id}", 303)


@router.get("/{id}/download")
def download(
    review: Mapped,
    format: Literal["xlsx", "csv", "tsv", "parquet", "jsonl", "sssom", "omop"] = "xlsx",
    explain: bool = False,
) -> Response:
    job = review.upload
    file = tempfile.TemporaryFile(dir=job.folder)  # noqa: SIM115 (the response closes it)
    file.write(codecs.BOM_UTF8 if format == "csv" else b"")  # by which Excel knows the encoding
    notes = write_upload(job, review.normalizer, Export(format, explain and format != "omop"), file)
    with CHANGING:
        if (job := Upload.load(job.folder)).state == "done" and notes != job.export_notes:
            job.saved(export_notes=notes)
    file.seek(0)
    name = f"{Path(job.name).stem}-mapped.{_SUFFIXES.get(format, format)}"
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"
    }
    chunks = iter(partial(file.read, 1 << 20), b"")
    return StreamingResponse(chunks, 200, headers, "application/octet-stream", BackgroundTask(file.close))


@router.get("/{id}/delete")
def ask_to_delete(request: Request, job: Job) -> Response:
    return page(request, "delete", job=job)


@router.post("/{id}/delete")
def delete(request: Request, job: Job) -> Response:
    request.app.state.mapper.delete(job)
    return RedirectResponse("/jobs", 303)


def _columns(request: Request, job: Upload, live: LiveDatabase, layout: Layout) -> Response:
    return page(
        request, "columns", job=job, shown=job.preview(layout), sources=code_sources(live.normalizer())
    )
