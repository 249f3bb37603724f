"""Ask the normalizer about each proposed span, and keep those that are names, orders or results."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from cterm.annotation.counting import marked_spans
from cterm.annotation.runs import SIDES
from cterm.annotation.spans import Notes, Span
from cterm.annotation.tails import with_tails
from cterm.normalize.answer import Answer
from cterm.normalize.asserted import are_disorders, is_disease
from cterm.normalize.engine import Engine
from cterm.normalize.kinds import DISORDERS
from cterm.normalize.stages.reviewed import decided_keys
from cterm.normalize.tables import Concept, Name
from cterm.normalize.terms import Question
from cterm.resources import resource
from cterm.text.spelling import mistake, shared_ends
from cterm.text.words import fold, stems

# A span that a site's documents mark less often than this is no mention there.
_LEAST_MARKED = 0.4
_LEAST_RESEMBLANCE = 0.65
# What a list may have as an item, where a body part or a substance may only be a part of a name.
_WHOLE = frozenset([*DISORDERS, "T060", "T061"])
_LINKING = re.compile(r"\b(?:and|or|is|are|at|by|for|to)\b")
_TWO_CAPITALS = re.compile("[A-Z].*[A-Z]")
_PREFIX = re.compile(r"(?i)\b(?:pre|post|peri|sub|supra|intra|extra|inter|retro|para)-\Z")
_DESCRIBES = re.compile(r"(?:ic|al|ar)$")
_NOUN = re.compile(r" (?!(?:and|or|in|on|of|at|to|for|with|is|are|was|were|but|since)\b)[a-z]")
_VERB_OR_ADJECTIVE = re.compile(r"(?:ic|al|[ao]ry|ed|ates?|ive|ous|ly|ent|ant)$")


def ask(spans: Sequence[Span], engine: Engine) -> None:
    """Give each span the answer for its term. Spans with the same term share theirs."""
    questions = {span.term: Question(span.term, names=span.names) for span in spans}
    answers = dict(zip(questions, engine.in_batches(list(questions.values())), strict=True))
    for span in spans:
        span.answer = answers[span.term]


def named(batch: Notes, of_names: Engine, of_parts: Engine | None, *, nested: bool) -> list[Span]:
    """The mentions, in order. `of_parts` reads a name with its dose or result."""
    counts, threshold = marked_spans(of_names.db), of_names.settings.threshold
    decided = decided_keys(list({span.term for span in batch.spans}), of_names.tables)
    could_be_names = {
        term: any(
            _could_be(term, name, concept) for each in span.names for name, concept in batch.names[each]
        )
        for term, span in {span.term: span for span in batch.spans}.items()
    }
    likely, taught = [], []
    for span in batch.spans:
        occurrences, marked = counts.get(span.checksum or 0, (0, 0))
        if span.sense < threshold or (
            (marked + 0.7) / (occurrences + 1) < _LEAST_MARKED and span.term not in decided
        ):
            continue
        if marked or span.term in decided:
            taught.append(span)
        elif could_be_names[span.term] and not _is_plain(span):
            likely.append(span)
    ask([*likely, *taught], of_names)
    good = [span for span in taught if span.answer.concept]
    good += [span for span in likely if _is_name(span) and not _is_cut_off(span, batch)]
    if of_parts:
        # "K 4" has no name without its value.
        bare = [
            span
            for span in batch.spans
            if span.way == "written out" or (span.way == "as written" and _is_plain(span))
        ]
        good += _with_tails(batch, list(dict.fromkeys([*good, *bare])), of_parts)
    kept = _longest(good, nested)
    if not nested:
        return _without_lists(kept)
    return _without_mere_words(kept) if of_names.tables.has_hierarchy else kept


def _with_tails(batch: Notes, names: list[Span], engine: Engine) -> list[Span]:
    """A drug with a bare number, as in "Na 140, K 4", is a result only in a sentence that has others."""
    spans = [
        each
        for span in names
        if span.sense >= engine.settings.threshold and span.way != "coordinated"
        for each in with_tails(span, batch.notes[span.note])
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


def _could_be(term: str, name: Name, concept: Concept | None) -> bool:
    """Whether some words may be meant as a name that has their checksum, or nearly."""
    key = fold(term)
    if concept is None or (_is_short_form(name.spellings) and not _TWO_CAPITALS.search(term)):
        return False
    if name.key == key:
        return True
    if " " in key or not key.isalpha():  # "fever and rheumatic pains" has the words of rheumatic fever
        return not key.startswith("no ") and set(_LINKING.findall(key)).issubset(_LINKING.findall(name.key))
    if name.stems == stems(key):
        return not name.stems[0].isdigit()
    if name.key in plain_words():
        return False
    own, other = stems(key)[0], name.stems[0]
    error = mistake(own, other, shared_ends(own, other)[0])
    return error == "slip" or (error == "typo" and not key.endswith("ing")) or _is_derived(key, concept)


def _is_short_form(spellings: list[str]) -> bool:
    """Capitals tell a short form from a word, so such a name is not found in another case."""
    return bool(spellings) and all(
        len(each) <= 8 and " " not in each and _TWO_CAPITALS.search(each) for each in spellings
    )


def _is_derived(word: str, concept: Concept) -> bool:
    """Alone, "lethargic" is lethargy, but "respiratory" is no respiration and "falling" no falls."""
    is_noun = not _VERB_OR_ADJECTIVE.search(word) and not _WHOLE.isdisjoint(concept.types)
    return not word.endswith("ing") and (is_noun or are_disorders(concept.types))


def _is_name(span: Span) -> bool:
    """Whether a span is its answer's name. Short spans are legion, and some resemble one by chance."""
    answer = span.answer
    is_guess = answer.stage == "approximate" and (
        answer.confidence < _LEAST_RESEMBLANCE or not (answer.relation == "same" or answer.unmatched_words)
    )
    is_other = answer.concept is None or (
        answer.stage in ("approximate", "edit")
        and span.way == "varied"
        and span.term.isalpha()
        and not _is_derived(span.term, answer.concept)
    )
    is_other |= _is_short_form([answer.matched_name or ""]) and not _TWO_CAPITALS.search(span.term)
    return not is_other and SIDES.issuperset(answer.unmatched_words) and not is_guess


def _is_cut_off(span: Span, batch: Notes) -> bool:
    """Whether words that are no name as they stand stop short: "pain in the lumbar [region]", "[pre-]axial polydactyly"."""
    if span.answer.stage == "exact" or " " not in span.term:
        return False
    text = batch.notes[span.note].text
    is_adjective = _DESCRIBES.search(span.term) and _NOUN.match(text, span.end)
    is_prefixed = _PREFIX.search(text, max(span.start - 7, 0), span.start)
    return bool(
        is_adjective or is_prefixed or (span.way == "varied" and text[span.end : span.end + 1] == "-")
    )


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
            # Of the ways to read one conjunct as a concept, the shortest comes last.
            place = span.note, span.start, 0 if is_part else span.end, span.answer.concept_ids[0] * is_part
            kept[place] = span if is_part else kept.get(place, span)
            taken[span.note].update(() if is_part else places)
    return sorted(kept.values(), key=lambda each: (each.note, *each.ends, each.answer.concept_ids))


def _without_mere_words(kept: list[Span]) -> list[Span]:
    """Inside a disorder's name, one word is a disorder only if the whole is a kind of it: hay fever is no fever."""
    around: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for each in kept:
        for at in (
            range(*each.ends) if " " in each.term and each.way != "varied" and is_disease(each.answer) else ()
        ):
            around[each.note, at].append(each)

    def stands(word: Span) -> bool:
        wholes = [each.answer.concept for each in around[word.note, word.start] if each.answer.concept]
        own = word.answer.concept_ids[0]
        return not wholes or any(own == each.id or own in each.ancestors for each in wholes)

    return [each for each in kept if " " in each.term or not is_disease(each.answer) or stands(each)]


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
