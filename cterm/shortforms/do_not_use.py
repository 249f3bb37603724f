"""The Joint Commission's "Do Not Use" list: forms that have been misread in orders."""

import re
from collections.abc import Iterator

from cterm.shortforms.forms import form_key

_PREFIX = "On the Joint Commission's Do Not Use list: "
_MORPHINE = 'write "morphine sulfate" or "magnesium sulfate"'
_ADVICE = {
    "u": 'write "unit"',
    "iu": 'write "international unit"',
    "qd": 'write "daily"',
    "qod": 'write "every other day"',
    "ms": _MORPHINE,
    "mso4": _MORPHINE,
    "mgso4": _MORPHINE,
}
# A dose, not a laboratory value such as 1.0 mg/dL, where a trailing zero shows precision and is allowed.
_DOSE_UNIT = r" ?(?:mg|mcg|[µμu]g|g|gm|grams?|ml|cc|units?|u|iu|meq|mmol|tabs?|tablets?)\b(?! ?/ ?[dm]?l\b)"
_ZEROS = re.compile(rf"(?i)(?<![\w.])(?:(\d+\.(?:\d*0))|\.\d+)(?={_DOSE_UNIT})")


def form_warning(written: str, long_form: str, text_after: str) -> str | None:
    """The warning for a short form, if it is on the list in this sense."""
    key = form_key(written)
    if key == "ms" and not (
        re.search("morphine|magnesium", long_form) or re.match(rf"(?i) \d+{_DOSE_UNIT}", text_after)
    ):
        return None
    if key in ("u", "iu") and ("unit" not in long_form or re.match(r"(?i)/[dm]?l\b", text_after)):
        return None
    return f"{_PREFIX}{_ADVICE[key]}." if key in _ADVICE else None


def zero_warnings(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and warning of each dose with a trailing zero or without a leading one."""
    for each in _ZEROS.finditer(text):
        advice = (
            "write no zero at the end of a decimal" if each[1] else "write a zero before the decimal point"
        )
        yield *each.span(), f"{_PREFIX}{advice}."
