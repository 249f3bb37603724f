"""Make a note's mentions into its lists of problems, medications and allergies."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from cterm.annotation.combining import combine
from cterm.annotation.medications import medications_of
from cterm.annotation.mentions import find_mentions
from cterm.annotation.problems import problems_of
from cterm.annotation.rows import as_rows
from cterm.annotation.spans import Span, by_note
from cterm.normalize.answer import Answer
from cterm.normalize.engine import Engine
from cterm.text.allergens import NONE_KNOWN
from cterm.text.assertion import Note

Entry = tuple[str, str, Span]  # a list, a state, and the mention that says most


def list_rows(engine: Engine, chunk: pl.DataFrame) -> pl.DataFrame:
    """`note`, `list` and `state`, then the other columns of a mention."""
    notes, found = find_mentions(chunk["text"].to_list(), engine, nested=False)
    mentions = by_note(found, len(notes))
    visits = [problems_of(note, own, engine.tables) for note, own in zip(notes, mentions, strict=True)]
    if engine.codes_diagnoses:
        combine(visits, engine)
    entries: list[Entry] = []
    for number, (note, own) in enumerate(zip(notes, mentions, strict=True)):
        entries += [("problem", each.state, each.span) for each in visits[number]]
        entries += [("medication", state, span) for span, state in medications_of(note, own)]
        entries += _allergies(note, number, own, engine)
    rows = as_rows([span for _, _, span in entries], chunk, notes, engine.settings)
    lists = pl.DataFrame(
        [each[:2] for each in entries], {"list": pl.String, "state": pl.String}, orient="row"
    )
    return pl.concat([rows.select("note"), lists, rows.drop("note")], how="horizontal")


def _allergies(note: Note, number: int, mentions: list[Span], engine: Engine) -> Iterator[Entry]:
    """Each allergen once, with its reaction if any mention has one. Or else that none is known."""
    allergens: dict[str, Span] = {}
    for each in mentions:
        said, attributes = each.answer.assertion, each.answer.attributes or {}
        if said and "allergy" in said.kinds and not said.negated and said.experiencer == "patient":
            key = each.term.lower() if each.way == "allergen" else "|".join(each.answer.concept_ids)
            if key not in allergens or (
                "reaction" in attributes and "reaction" not in (allergens[key].answer.attributes or {})
            ):
                allergens[key] = each
    yield from (("allergy", "current", each) for each in allergens.values())
    if not allergens and (none := NONE_KNOWN.search(note.text)):
        answer = Answer("The note says that no allergy is known.", stage="parts", confidence=1.0)
        engine.complete([none[0]], [answer])
        said = note.assertion(*none.span())._replace(negated=True, reason=None)
        yield (
            "allergy",
            "none",
            Span(number, *none.span(), none[0], "as written", answer=replace(answer, assertion=said)),
        )
