"""A name with the dose or the result that goes with it."""

import re
from collections.abc import Iterator

from cterm.annotation.likeness import plain_words
from cterm.annotation.spans import Notes, Span, ask
from cterm.normalize.answer import Answer
from cterm.normalize.engine import Engine
from cterm.normalize.orders.reading import order_end
from cterm.text.assertion import Note
from cterm.text.lab_results import result_after

_DIGIT = re.compile(r"\d")
_OTHER_NAME = r"(?: \([a-z][a-z /-]{2,30}\))?(?: dos(?:e|age))?"
_DOSE = r"\d[\d.,]*(?: ?[a-z]+){0,4}?"
_VERB = r"(?:,? (?:was|is|has been|will be|to be|goes|to go))?,? (?:[a-z]+ed|up|down|back)"
_CHANGE = re.compile(
    rf"(?i){_OTHER_NAME}(?P<old> {_DOSE})??(?P<verb>{_VERB})?(?P<start> from {_DOSE})?"
    r"(?: (?:up |down )?to|(?P<arrow> ?(?:-+>|→)))(?= *\d)"
)
_GAP = re.compile(rf"(?i){_OTHER_NAME}(?: at| of|:| ?[|\t–-])?(?= *\d)")
_DOSE_BEFORE = re.compile(r"(?i)(?<![\d.,/-])(\d+(?:\.\d+)? ?(?:mg|mcg|g|units?|meq))(?: of)? \Z")


def orders_and_results(batch: Notes, names: list[Span], engine: Engine) -> list[Span]:
    """A drug with a bare number, as in "Na 140, K 4", is a result only in a sentence that has others."""
    spans = [
        each
        for span in names
        if span.sense >= engine.settings.threshold and span.way != "coordinated"
        for each in _readings(span, batch.notes[span.note])
        if each.way.endswith("result") or span.term.lower() not in plain_words()
    ]
    ask([each for each in spans if each.way != "listed result"], engine)
    results = [each for each in spans if each.way == "result" and _is_result(each.answer)]
    places = {(each.note, each.start, each.end) for each in results}
    sentences = {(each.note, batch.notes[each.note].sentence(each.start)) for each in results}
    listed = [
        each
        for each in spans
        if each.way == "listed result" and (each.note, each.start, each.end) not in places
        if (each.note, batch.notes[each.note].sentence(each.start)) in sentences
    ]
    ask(listed, engine)
    orders = [each for each in spans if each.way.endswith("order") and _is_order(each.answer)]
    return [*orders, *results, *(each for each in listed if _is_result(each.answer))]


def _is_result(answer: Answer) -> bool:
    return answer.concept is not None and "value" in (answer.attributes or ())


def _is_order(answer: Answer) -> bool:
    is_read = answer.concept is not None and answer.stage == "parts"
    return is_read and len(answer.attributes or ()) > 1 and not _is_result(answer)


def _readings(name: Span, note: Note) -> Iterator[Span]:
    """The ways to read a name as an order or a result."""
    text, (start, end) = note.text, name.ends
    if not _DIGIT.search(text, max(start - 15, 0), end + 45):
        return

    def longer(first: int, stop: int, tail: str, way: str) -> Span:
        return Span(name.note, first, stop, name.term + tail, way, sense=name.sense)

    change, gap = _CHANGE.match(text, end, end + 90), _GAP.match(text, end, end + 60)
    if change and _is_change(change, name, note) and (stop := order_end(text, change.end())):
        yield longer(start, stop, text[change.end() : stop], "changed order")
    elif stop := order_end(text, end):
        yield longer(start, stop, text[end:stop], "order")
    elif gap and (stop := order_end(text, gap.end())):
        yield longer(start, stop, text[gap.end() : stop], "order")
    elif dose := _DOSE_BEFORE.search(text, max(start - 20, 0), start):
        yield longer(dose.start(), end, f" {dose[1]}", "order")
    if result := result_after(text, end):
        yield longer(start, result.end(), result[0], "result")
        if not result["unit"]:
            yield longer(start, result.end(), f" is {result['value']}", "listed result")


def _is_change(change: re.Match[str], name: Span, note: Note) -> bool:
    """Two doses with only "to" between them are a range, unless a verb before the name changes it."""
    is_said = not change["old"] or change["verb"] or change["start"] or change["arrow"]
    return bool(is_said) or note.assertion(*name.ends, is_drug=True).change == "changed"
