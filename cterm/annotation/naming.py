"""Ask the normalizer about each proposed span, and keep those that are names, orders or results."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from cterm.annotation.counting import marked_spans
from cterm.annotation.runs import SIDES
from cterm.annotation.spans import Notes, Span, with_tails
from cterm.normalize.answer import Answer
from cterm.normalize.engine import Engine
from cterm.normalize.kinds import DISORDERS
from cterm.normalize.stages.reviewed import decided_keys
from cterm.normalize.terms import Question
from cterm.resources import resource

# A span that a site's documents mark less often than this is no mention there.
_LEAST_MARKED = 0.4
_LEAST_RESEMBLANCE = 0.7
# What a list may have as an item, where a body part or a substance may only be a part of a name.
_WHOLE = frozenset([*DISORDERS, "T060", "T061"])
_LINKING = re.compile(r"\b(?:and|or|is|are|at|by|for|to)\b")
_TWO_CAPITALS = re.compile("[A-Z].*[A-Z]")
_ADJECTIVE = re.compile(r"[^\W\d_]+(?:ic|al|[ao]ry|ed)")


def ask(spans: Sequence[Span], engine: Engine) -> None:
    """Give each span the answer for its term. Spans with the same term share theirs."""
    questions = {span.term: Question(span.term, names=span.names) for span in spans}
    answers = dict(zip(questions, engine.in_batches(list(questions.values())), strict=True))
    for span in spans:
        span.answer = answers[span.term]


def named(batch: Notes, of_names: Engine, of_parts: Engine | None, *, nested: bool) -> list[Span]:
    """The mentions, in order. `of_parts` reads a name with its dose or result."""
    counts = marked_spans(of_names.db)
    decided = decided_keys(list({span.term for span in batch.spans}), of_names.tables)
    spans, taught = [], set()
    for span in batch.spans:
        occurrences, marked = counts.get(span.checksum or 0, (0, 0))
        if marked or span.term in decided:
            taught.add(span)
        is_marked = span.term in decided or (marked + 0.7) / (occurrences + 1) >= _LEAST_MARKED
        if (
            is_marked
            and span.sense >= of_names.settings.threshold
            and (span in taught or not _is_plain(span))
        ):
            spans.append(span)
    ask(spans, of_names)
    good = [span for span in spans if span.answer.concept and (span in taught or _is_name(span, span.answer))]
    if of_parts:
        good += _with_tails(batch, of_parts)
    kept = _longest(good, nested)
    return kept if nested else _without_lists(kept)


def _with_tails(batch: Notes, engine: Engine) -> list[Span]:
    """A drug with a bare number, as in "Na 140, K 4", is a result only in a sentence that has others."""
    spans = [
        each
        for span in batch.spans
        if span.sense >= engine.settings.threshold and span.way != "coordinated"
        for each in with_tails(span, batch.notes[span.note].text)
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


def _is_plain(span: Span) -> bool:
    return span.term.lower() in plain_words() or (span.end - span.start < 3 and span.way != "written out")


def _is_name(span: Span, answer: Answer) -> bool:
    """Whether a span is its answer's name, and does not only look like it."""
    term, name = span.term, answer.matched_name or ""
    # Capitals tell a short form from a word, and a name of one word is not found in another case.
    if len(name) <= 6 and " " not in name and _TWO_CAPITALS.search(name) and not _TWO_CAPITALS.search(term):
        return False
    if answer.stage == "exact":
        return True
    # "Fever and rheumatic pains" has the words of rheumatic fever.
    if set(_LINKING.findall(term.lower())).difference(_LINKING.findall(name.lower())):
        return False
    # Short spans are legion, and some resemble a name by chance.
    is_guess = answer.stage == "approximate" and (
        answer.confidence < _LEAST_RESEMBLANCE or not (answer.relation == "same" or answer.unmatched_words)
    )
    # Alone, "lethargic" is lethargy, but "respiratory" is no respiration and "falling" no falls.
    types = answer.concept.types if answer.concept else []
    is_other_thing = bool(
        types and re.fullmatch(r"T\d+", types[0]) and _WHOLE.intersection(DISORDERS).isdisjoint(types)
    )
    is_derived = (term.isalpha() and term.endswith("ing")) or (
        is_other_thing and bool(_ADJECTIVE.fullmatch(term))
    )
    return SIDES.issuperset(answer.unmatched_words) and not is_guess and not is_derived


def _longest(good: list[Span], nested: bool) -> list[Span]:
    """Where spans overlap, the longest. A coordination shares its words with the span that lends them."""
    good.sort(
        key=lambda each: (each.start - each.end, each.start, -each.answer.confidence, each.way, each.term)
    )
    kept: dict[tuple[int, int, int, str], Span] = {}
    taken: dict[int, set[int]] = defaultdict(set)
    for span in good:
        is_part, places = span.way == "coordinated", range(span.start, span.end)
        if nested or taken[span.note].isdisjoint(places):
            kept.setdefault((span.note, span.start, span.end, span.answer.concept_ids[0] * is_part), span)
            taken[span.note].update(() if is_part else places)
    return [kept[place] for place in sorted(kept)]


def _without_lists(kept: list[Span]) -> list[Span]:
    """Drop the coordinations that are lists of whole things: "kidney failure, gout or transplant"."""
    items = {
        (each.note, each.start)
        for each in kept
        if each.way != "coordinated"
        and each.answer.concept
        and not _WHOLE.isdisjoint(each.answer.concept.types)
    }
    return [
        each
        for each in kept
        if each.way != "coordinated"
        or sum((each.note, at) in items for at in range(each.start, each.end)) <= 1
    ]


@cache
def plain_words() -> frozenset[str]:
    """Words that a vocabulary may have as names, and that a note nearly always means otherwise."""
    text = resource("data", "notes", "plain_words.txt").read_text(encoding="utf-8")
    return frozenset(word + ending for word in re.findall(r"(?m)^[a-z ]+$", text) for ending in ("", "s"))
