"""The one exception that cterm raises for bad input, and the lists in messages."""

_SHOWN = 20


class CtermError(Exception):
    """A fault that the user can mend. The message names the thing, the fault and the next step."""


class NotFoundError(CtermError):
    """What was asked for by its id does not exist."""


def first_few(lines: list[str]) -> list[str]:
    """Lines of a message, cut short when they are many."""
    return lines[:_SHOWN] + [f"  and {len(lines) - _SHOWN:,} more"] * (len(lines) > _SHOWN)
