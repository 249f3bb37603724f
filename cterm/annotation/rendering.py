"""Show notes with their mentions marked, as one page that loads nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from cterm.files.notes import NoteText
from cterm.resources import resource

Row = dict[str, Any]


def pieces(text: str, rows: list[Row]) -> Iterator[tuple[str, list[Row]]]:
    """The text, cut into stretches, each with the mentions that it is part of.

    Overlapping ones share a stretch.
    """
    done, place = 0, 0
    while place < len(rows):
        group = [rows[place]]
        end = rows[place]["end"]
        while (place := place + 1) < len(rows) and rows[place]["start"] < end:
            group.append(rows[place])
            end = max(end, rows[place]["end"])
        yield text[done : group[0]["start"]], []
        yield text[group[0]["start"] : end], sorted(group, key=lambda row: row["start"] - row["end"])
        done = end
    yield text[done:], []


def asserted(row: Row) -> list[str]:
    """What the note asserts of a mention, where that is anything but the patient's, now."""
    said = {"negated": row["negated"], "uncertain": row["uncertain"], "other": row["experiencer"] == "other"}
    said |= {kind: row["temporality"] == kind for kind in ("past", "hypothetical")}
    return [kind for kind, holds in said.items() if holds]


def as_html(notes: Iterable[tuple[NoteText, list[Row]]], groups: dict[str, str]) -> Iterator[str]:
    """The page, in pieces. `groups` has the semantic group of each type."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(resource("data", "notes")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("page.html").generate(
        notes=notes, groups=groups, pieces=pieces, asserted=asserted
    )
