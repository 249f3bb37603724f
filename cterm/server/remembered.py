"""What was typed into a form, kept in memory under a name that can stand in an address.

So Back and Reload work, and a browser's history or a proxy's log holds no patient text.
"""

import hmac
import json
import secrets
import threading

from cterm.errors import NotFoundError

_MOST = 2_000
_SECRET = secrets.token_bytes(16)
_FORMS: dict[str, dict[str, str]] = {}
_LOCK = threading.Lock()


def remember(**fields: str) -> str:
    """The name of some fields. The same ones get the same name, from which they cannot be guessed."""
    name = hmac.digest(_SECRET, json.dumps(fields).encode(), "sha256").hex()[:20]
    with _LOCK:
        _FORMS.pop(name, None)
        _FORMS[name] = fields
        if len(_FORMS) > _MOST:
            del _FORMS[next(iter(_FORMS))]
    return name


def recall(name: str) -> dict[str, str]:
    """The fields of a name; none for an empty one."""
    if (fields := _FORMS.get(name) if name else {}) is None:
        raise NotFoundError("What you typed here is no longer kept, as after a restart. Type it again.")
    return fields
