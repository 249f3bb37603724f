"""Put the routes together."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

import cterm
from cterm.api.live import LiveDatabase
from cterm.errors import CtermError
from cterm.server import fhir, job_pages, json_api, pages, reconcile, review_pages
from cterm.server.faults import explain_fault
from cterm.server.guard import Guard
from cterm.server.mapper import Mapper
from cterm.server.uploads import Uploads


def make_app(live: LiveDatabase, *, token: str | None = None, hosts: Iterable[str] = ()) -> FastAPI:
    """The application for one database."""

    @asynccontextmanager
    async def mapping(app: FastAPI) -> AsyncIterator[None]:
        mapper = app.state.mapper = Mapper()
        for upload in reversed(app.state.uploads.all()):
            # One that a former server left, or whose terms cterm 0.1.0 listed without their scopes.
            if upload.state in ("waiting", "running") or (upload.state == "done" and not upload.learning):
                mapper.submit(upload, live.normalizer().path)
        yield
        mapper.stop()

    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(title="cterm", version=cterm.__version__, docs_url=None, redoc_url=None, lifespan=mapping)
    app.state.live, app.state.uploads = live, Uploads(live.path)
    for module in json_api, fhir, reconcile, pages, job_pages, review_pages:
        app.include_router(module.router)
    # On Windows the registry has a say, and a browser runs no script that is sent as text/plain.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for fault in CtermError, HTTPException, RequestValidationError, UnicodeError, OSError:
        app.add_exception_handler(fault, explain_fault)
    app.add_middleware(Guard, token=token, hosts=hosts)
    return app
