"""Answer a fault in the language of the route that was asked: a page, JSON or an OperationOutcome."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from cterm.api.live import ClashError
from cterm.errors import CtermError, NotFoundError
from cterm.fhir.issues import issue, outcome
from cterm.server.common import page

_ISSUE_CODES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    413: "too-costly",
    500: "exception",
}


def fault(request: Request, status: int, message: str) -> Response:
    """The answer that says what was wrong."""
    path, message = request.scope["path"], message.encode(errors="replace").decode()
    if path.startswith("/fhir"):
        found = issue(_ISSUE_CODES.get(status, "invalid"), "not-found" if status == 404 else None, message)
        return JSONResponse(outcome([found]), status, media_type="application/fhir+json")
    if path.startswith(("/api/", "/reconcile", "/openapi")):
        return JSONResponse({"error": message}, status)
    return page(request, "fault", status, message=message, code=status)


def status_of(error: CtermError) -> int:
    """The HTTP status of a fault in what was asked."""
    return 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, ClashError) else 400


async def explain_fault(request: Request, error: Exception) -> Response:
    """The handler of the faults that are the request's or the machine's."""
    if isinstance(error, HTTPException):
        is_lost = error.detail == "Not Found"
        return fault(
            request, error.status_code, "There is nothing at this address." if is_lost else error.detail
        )
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return fault(request, 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
    if isinstance(error, CtermError):
        return fault(request, status_of(error), str(error))
    if isinstance(error, OSError):
        return fault(
            request,
            507,
            f"Nothing was saved: {error.strerror}. Check the folder's permissions and free space.",
        )
    return fault(request, 400, "The request holds text that is not valid Unicode. Send UTF-8.")
