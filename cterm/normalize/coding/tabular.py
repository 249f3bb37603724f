"""Go down the tabular list from the code that an entry gives, as far as a term's words settle."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cterm.normalize.coding.book import Node
from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import NOT, Wording, read_wording
from cterm.text.markers import SIDES


class Descent(NamedTuple):
    """Where a term ends up."""

    node: Node
    code: str  # with any seventh character
    stems: frozenset[str]  # those of its title
    other_side: str = ""  # the left side's code, where both sides are meant and have no code together


def descend(start: Node, diagnosis: Diagnosis, *, has_more: bool) -> Descent:
    """The code under one that says most of what a term says, and nothing else.

    If the term `has_more` than its entry, a code that leaves something open gives way to a fuller neighbour.
    """
    best = _best(start, diagnosis, frozenset(), has_more)
    if diagnosis.says(("bilateral",)) or (diagnosis.says(("left",)) and diagnosis.says(("right",))):
        both, right, left = (
            _best(start, diagnosis, frozenset([side]), True) for side in ("bilateral", "right", "left")
        )
        if "bilateral" in both.stems:
            return both._replace(stems=both.stems.union(SIDES))
        if "right" in right.stems and "left" in left.stems - right.stems:
            return right._replace(stems=right.stems.union(SIDES), other_side=left.code)
    return best


def _best(start: Node, diagnosis: Diagnosis, side: frozenset[str], has_more: bool) -> Descent:
    def merit(node: Node) -> float:
        stems = node.stems
        has_side = (
            not side.isdisjoint(stems)
            if side
            else any(each in stems and diagnosis.says((each,)) for each in SIDES)
        )
        values = diagnosis.cover(stems - unsaid).values
        return round(
            diagnosis.share([min(each / 0.85, 1) for each in values]) + (1 if side else 0.25) * has_side, 6
        )

    def keeps(node: Node) -> bool:
        return not any(map((node.stems | _shared(node.parent or node)).isdisjoint, kept))

    unsaid = frozenset(SIDES) if side else side
    assumed = side | guidelines().assumed(start.code, diagnosis, side)
    best = max(_leaves(start, diagnosis, assumed, unsaid), key=merit)
    kept = [each for each in start.wording.required if word_lists().dispensable.isdisjoint(each)]
    while has_more and start.parent and _is_open(start):
        start = start.parent
        best = max([best, *filter(keeps, _leaves(start, diagnosis, assumed, unsaid))], key=merit)
    if diagnosis.is_other and best.wording.is_open and best.parent and not side:
        leaves = _leaves(best.parent, diagnosis, assumed, unsaid)
        others = [each for each in leaves if each.wording.is_other and not each.children]
        best = others[0] if others else best
    stems = best.stems | (_shared(best.parent) if best.parent else frozenset())
    if not best.extensions:
        return Descent(best, best.code, stems)
    options = [(character, read_wording(words)) for character, words in best.extensions]
    character, wording = max(options, key=lambda each: _fit(each[1], best.wording, diagnosis, side))
    padded = (best.code if "." in best.code else best.code + ".").ljust(7, "X")
    return Descent(best, padded + character, stems | wording.stems)


def _is_open(node: Node) -> bool:
    wording = node.wording
    return wording.is_open or node.is_default or any(each.startswith(NOT) for each in wording.optional)


def _fit(extension: Wording, own: Wording, diagnosis: Diagnosis, side: frozenset[str]) -> tuple[float, ...]:
    """The first seventh character is the default, unless one is for an unspecified stage or side."""
    cover = diagnosis.cover(extension.stems - own.stems - {"fracture", "eye", "fetus"})
    is_staged = extension.is_open and extension.stems.isdisjoint(["encounter"])
    sure = diagnosis.share([each * (each > 0.8) for each in cover.values])
    return len(side & extension.stems), round(sure, 6), is_staged


class _Choice(NamedTuple):
    child: Node
    added: list[Stems]  # what its title says beyond its parent's
    denied: list[str]
    is_combination: bool  # it adds a "with"


def _leaves(
    node: Node, diagnosis: Diagnosis, assumed: frozenset[str], unsaid: frozenset[str]
) -> Iterator[Node]:
    """The lowest codes that add nothing to the term, with the list's default first."""
    lists, choices, fitting = word_lists(), _choices(node, diagnosis.is_other), []
    said = [
        {
            stems
            for stems in each.added
            if not assumed.isdisjoint(stems) or (unsaid.isdisjoint(stems) and diagnosis.says(stems))
        }
        for each in choices
    ]
    for (child, added, denied, is_combination), own in zip(choices, said, strict=True):
        lacking = [
            stems
            for stems in added
            if stems not in own and (lists.dispensable.isdisjoint(stems) or lists.is_cause(stems, child.code))
        ]
        is_idle = is_combination and not (child.is_default or any(map(lists.kinds.isdisjoint, own)))
        if is_idle or (denied and all(diagnosis.says((each,)) for each in denied)):
            continue
        # The term need not list all the sites of a cancer's code that alone has its site.
        is_singled_out = (
            node.code[0] == "C"
            and not is_combination
            and any(
                sum(stems in each for each in said) == 1 and stems[0] not in lists.attributes
                for stems in own
                if lists.dispensable.isdisjoint(stems)
            )
            and not any(stems[0].isdigit() or stems[0] in SIDES for stems in lacking)
        )
        if not lacking or is_singled_out or child.is_default:
            fitting.append(child)
    if not fitting:
        fitting = [each.child for each in choices if _is_vaguest(each, choices)]
    for child in node.children if len(node.children) == 1 else fitting:
        yield from _leaves(child, diagnosis, assumed, unsaid)
    if not fitting and len(node.children) != 1:
        yield node


def _is_vaguest(choice: _Choice, choices: list[_Choice]) -> bool:
    """Whether a child alone leaves open what its siblings state, as "unspecified weeks" does."""
    counts = [each.child.title.lower().count("unspecified") for each in choices]
    return (
        not choice.is_combination
        and choice is choices[counts.index(max(counts))]
        and counts.count(max(counts)) == 1
    )


@lru_cache(maxsize=20_000)
def _shared(node: Node) -> frozenset[str]:
    """What most children say is no choice: "right eye" and "left eye" differ in the side alone."""
    counts = Counter(stem for child in node.children for stem in child.stems)
    return frozenset(
        stem
        for stem, count in counts.items()
        if count >= 0.7 * len(node.children)
        and NOT + stem not in counts
        and (stem not in word_lists().attributes or count == len(node.children))
    )


@lru_cache(maxsize=20_000)
def _choices(node: Node, is_other: bool) -> list[_Choice]:
    """A code's children, the vaguest first or, for a term that says so, the "other" one."""
    lists, known = word_lists(), node.stems | _shared(node)
    # One of three sites that a heading lists is still a choice.
    listed = {(each,) for stems in node.wording.required if stems[2:] for each in stems}
    choices = [
        _Choice(
            child,
            [stems for stems in child.wording.required if known.isdisjoint(stems) or stems in listed],
            [
                each[1:]
                for each in sorted(child.wording.optional - known)
                if each[0] == NOT and each[1:] not in lists.minor
            ],
            child.title.count(" with ") > node.title.count(" with "),
        )
        for child in node.children
    ]

    def order(choice: _Choice) -> tuple[int, ...]:
        title = choice.child.title.lower()
        others, vague = (
            title.count(word) - node.title.lower().count(word) for word in ("other", "unspecified")
        )
        return (
            (others > max(vague, 0) or (others == 0 > vague)) != is_other,
            not choice.child.is_default,
            -vague,
            not _is_open(choice.child),
            len(choice.added),
        )

    return sorted(choices, key=order)
