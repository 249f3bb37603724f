"""Two diagnoses of a cell that have one code: by the index's "with" and "in", and by the guidelines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, permutations

from cterm.normalize.answer import Answer
from cterm.normalize.coding.assignment import Assignment, first_of
from cterm.normalize.coding.book import CodeBook
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.guidelines import Rule, guidelines
from cterm.normalize.coding.ranking import Ranked
from cterm.normalize.coding.tabular import descend

_MOST_PAIRED = 8
_PRESUMED = 'The index presumes a link under "with" and "in" (guidelines, I.A.15)'


def by_index(cells: Sequence[list[Assignment]], coder: Coder) -> list[list[Assignment]]:
    """Each cell's codes, where a pair gives way to its combination, unless a note asks for it too."""
    pairs = [
        list(combinations([each for each in own if not each.context][:_MOST_PAIRED], 2)) for own in cells
    ]
    codings = _coded({_joined(pair) for own in pairs for pair in own}, coder)
    found = []
    for assigned, own in zip(cells, pairs, strict=True):
        replaced: dict[Assignment, list[Assignment]] = {}
        for pair in own:
            if both := _combination(*pair, codings[_joined(pair)], coder.book):
                for each in pair:
                    kept = [each] if coder.book.asks_for(both.code, each.code) else []
                    replaced.setdefault(each, []).extend([both, *kept])
        found.append([each for one in assigned for each in replaced.get(one, [one])])
    return found


def by_subject(cells: Sequence[list[Assignment]], coder: Coder) -> list[list[Assignment]]:
    """A disease that has one complication in its code, "DM with neuropathy", has the cell's others too."""
    own = [[each for each in assigned if not each.context][:_MOST_PAIRED] for assigned in cells]
    asked = [
        (title.partition(" with ")[0], one.code[:3], other)
        for assigned in own
        for one, other in permutations(assigned, 2)
        if " with " in (title := one.ranked.way.descent.node.title) and one.code[:3] != other.code[:3]
    ]
    subjects = _coded({text for text, _, _ in asked}, coder)
    pairs = [
        [subject, other]
        for text, category, other in asked
        if (subject := first_of(subjects[text])) and subject.is_whole and subject.code[:3] == category
    ]
    replaced = {}
    for (subject, other), combined in zip(pairs, by_index(pairs, coder), strict=True):
        codes = by_guidelines(combined, coder.book)
        if codes[0].code != subject.code and codes[0].code[:3] == subject.code[:3]:
            replaced[other] = codes
    return [[each for one in assigned for each in replaced.get(one, [one])] for assigned in cells]


def _coded(texts: set[str], coder: Coder) -> dict[str, list[Ranked]]:
    """The codes of texts that were only put together, and so have no concept."""
    listed = sorted(texts)
    return dict(zip(listed, coder.code(listed, [Answer() for _ in listed]), strict=True))


def _joined(pair: tuple[Assignment, Assignment]) -> str:
    return " with ".join(
        each.ranked.diagnosis.answer.long_form or each.ranked.diagnosis.text for each in pair
    )


def _combination(
    one: Assignment, other: Assignment, ranked: list[Ranked], book: CodeBook
) -> Assignment | None:
    best = next((each for each in ranked if each.code not in (one.code, other.code)), None)
    # That a substance caused a disorder must be said (guidelines, I.C.5.b.3).
    if (
        not best
        or best.doubt
        or ("induced" in best.way.descent.stems and not best.diagnosis.says(("induced",)))
    ):
        return None
    is_within = best.code[:3] == one.code[:3] == other.code[:3] and best.way.is_plain and best is ranked[0]
    linked = [way for way in best.ways if way.entry.is_combination or " with " in way.entry.path]
    if not is_within and all(way.lacking for way in linked):
        return None
    # The items' own codes are no rivals of their combination.
    own = sum([each.share for each in ranked if each.code[:3] in (one.code[:3], other.code[:3])])
    confidence = round(min(best.confidence + own, one.confidence, other.confidence), 2)
    both = replace(Assignment.of(best), confidence=confidence, reasons=(_PRESUMED,))
    for each in one, other:
        both = both.without(each.ranked.diagnosis.written) if book.asks_for(both.code, each.code) else both
    values = best.diagnosis.cover(best.way.entry.required | best.way.descent.stems).values
    cut = len(one.ranked.diagnosis.stems)
    has_both = all(max(some, default=0) > 0.8 for some in (values[:cut], values[cut:]))
    loses_nothing = set(both.left_over) <= {*one.left_over, *other.left_over}
    return both if both.is_sure and has_both and loses_nothing and not best.way.lacking else None


def by_guidelines(assigned: list[Assignment], book: CodeBook) -> list[Assignment]:
    """Apply the rules for pairs of codes until none holds."""
    for one, other in permutations(assigned, 2):
        if code := _one_pattern_of_use(one.code, other.code, book):
            reason = "Of use, abuse and dependence, only the gravest is coded (guidelines, I.C.5.b.2)"
            return by_guidelines(
                [
                    each.becomes(code, reason) if each is one else each
                    for each in assigned
                    if each is not other
                ],
                book,
            )
    for rule in guidelines().of("combine"):
        for one, other in permutations(assigned, 2):
            is_pair = rule.holds_for(one.code) and other.code.startswith(tuple(rule.when.split()))
            if is_pair and (code := _code_by(rule, one, book)):
                kept = []
                if book.asks_for(code, other.code):
                    kept = [other]
                elif book.asks_for(code, specified := f"{other.code[:3]}.8"):
                    kept = [other.becomes(specified, f"{code} asks for {specified}")]
                replaced = {one: [one.becomes(code, str(rule))], other: kept}
                return by_guidelines([each for old in assigned for each in replaced.get(old, [old])], book)
    return assigned


def _one_pattern_of_use(one: str, other: str, book: CodeBook) -> str | None:
    """A substance's disorder, under the graver pattern of use that its other code has."""
    if (
        one[:4] != other[:4]
        or one[:2] != "F1"
        or other[4:] not in ("10", "20")
        or one[4:5] + other[4] not in ("91", "92", "12")
    ):
        return None
    code = other[:5] + one[5:]
    return code if book.titles([code])[code] else None


def _code_by(rule: Rule, one: Assignment, book: CodeBook) -> str | None:
    """A rule gives a code to go on down from, a seventh character in place of A, or nothing new."""
    if len(rule.then) <= 1:
        return one.code[:7] + rule.then if rule.then and one.code[7:] == "A" else one.code
    node = book.node(rule.then)
    return descend(node, one.ranked.diagnosis, has_more=False).code if node else None
