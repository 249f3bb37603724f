"""Lay figures out as plain text."""

from collections.abc import Iterable, Sequence


def cell(value: object) -> str:
    """A count with its commas, a percentage to one decimal, or text on one line."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.1f}"
    if isinstance(value, int):
        return f"{value:,}"
    return " ".join(("|".join(value) if isinstance(value, list) else str(value)).split()) or "-"


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table with numbers to the right and text to the left."""
    rows = list(rows)
    columns = []
    for name, *values in zip(header, *rows, strict=True):
        cells = [name, *map(cell, values)]
        width = min(max(map(len, cells)), 60)
        is_number = any(isinstance(value, int | float) for value in values)
        columns.append([each.rjust(width) if is_number else each.ljust(width) for each in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def span(low: float | None, high: float | None) -> str:
    """An interval."""
    return "-" if low is None else f"{low:.1f} to {high:.1f}"
