"""The one exception that cterm raises for bad input."""


class CtermError(Exception):
    """A fault that the user can mend. The message names the thing, the fault and the next step."""


class NotFoundError(CtermError):
    """What was asked for by its id does not exist."""
