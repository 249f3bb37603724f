"""Show a note with its expansions, as text or as a page. The note's own text is never changed."""

from collections.abc import Iterable, Iterator
from typing import Any

from cterm.files.notes import NoteText
from cterm.resources import resource

Row = dict[str, Any]
# In running text, a sense is offered as an alternative from this confidence up.
_ALTERNATIVE = 0.05


def pieces(text: str, rows: Iterable[Row]) -> Iterator[tuple[str, Row | None]]:
    """The text, cut into stretches that have an expansion and stretches that have none."""
    done = 0
    for row in rows:
        yield text[done : row["start"]], None
        yield row["short_form"], row
        done = row["end"]
    yield text[done:], None


def gloss(row: Row, lay: bool) -> str:
    """What to show beside the original. A doubtful sense comes with a question mark and its rivals."""
    if row["kind"] == "dose":
        return ""
    if row["kind"] == "term":
        return str(row["lay_term"])
    if row["doubtful"]:
        rivals = [each["long_form"] for each in row["senses"][1:] if each["confidence"] >= _ALTERNATIVE]
        plain = f" ({row['lay_term']})" if lay and row["lay_term"] else ""
        return " or ".join([f"{row['long_form']}{plain}?", *(f"{each}?" for each in rivals)])
    return str(f"{row['long_form']}: {row['lay_term']}" if lay and row["lay_term"] else row["long_form"])


def as_text(text: str, rows: Iterable[Row], lay: bool) -> str:
    """The note with each expansion, and each warning, in square brackets after the original."""
    parts = []
    for piece, row in pieces(text, rows):
        parts.append(piece)
        if row:
            parts += [
                f" [{each}]" for each in (gloss(row, lay), row["warning"] and f"! {row['warning']}") if each
            ]
    return "".join(parts)


def as_html(notes: Iterable[tuple[NoteText, list[Row]]], lay: bool) -> Iterator[str]:
    """One page for all the notes, in pieces. It has no script and loads nothing."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(resource("data", "short_forms", "page.html").read_text(encoding="utf-8"))
    return page.generate(notes=notes, lay=lay, pieces=pieces, gloss=gloss, distinct=_distinct)


def _distinct(rows: Iterable[Row]) -> list[Row]:
    """One row for each reading of each form, for the table under a note."""
    firsts: dict[tuple[str, str, bool], Row] = {}
    for row in rows:
        firsts.setdefault((row["short_form"], row["long_form"], row["doubtful"]), row)
    return list(firsts.values())
