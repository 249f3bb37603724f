"""Ask the normalizer about each proposed span, and keep those that are names, orders or results."""

from cterm.annotation.counting import marked_spans
from cterm.annotation.likeness import could_be, is_cut_off, is_name, is_plain
from cterm.annotation.overlaps import longest_first, outermost, without_lists, without_mere_words
from cterm.annotation.spans import Notes, Span, ask
from cterm.annotation.tails import orders_and_results
from cterm.normalize.engine import Engine
from cterm.normalize.reviewed import decided_keys

# A span that a site's documents mark less often than this is no mention there.
_LEAST_MARKED = 0.4


def named(batch: Notes, of_names: Engine, of_parts: Engine | None, *, nested: bool) -> list[Span]:
    """The mentions, in order. `of_parts` reads a name with its dose or result."""
    counts, threshold = marked_spans(of_names.db), of_names.settings.threshold
    decided = decided_keys(list({span.term for span in batch.spans}), of_names.tables)
    could_be_names = {
        term: any(could_be(term, name, concept) for each in span.names for name, concept in batch.names[each])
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
        elif could_be_names[span.term] and not is_plain(span):
            likely.append(span)
    ask([*likely, *taught], of_names)
    good = [span for span in taught if span.answer.concept]
    good += [span for span in likely if is_name(span) and not is_cut_off(span, batch)]
    if of_parts:
        # "K 4" has no name without its value.
        bare = [
            span
            for span in batch.spans
            if span.way == "written out"
            or (span.way == "as written" and span.term.isalpha() and is_plain(span))
        ]
        good += orders_and_results(batch, list(dict.fromkeys([*good, *bare])), of_parts)
    kept = outermost(longest_first(good), nested=nested)
    if not nested:
        return without_lists(kept)
    return without_mere_words(kept) if of_names.tables.has_hierarchy else kept
