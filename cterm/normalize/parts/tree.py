"""Go down ICD-10-CM's tree from the code that a wording leads to, as far as a term's words settle."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from cterm.normalize.parts.word_lists import word_lists
from cterm.normalize.parts.wordings import read_wording

Bag = frozenset[str]

_SIDES = frozenset(["right", "left", "bilater"])


class Code(NamedTuple):
    """A row of the table `classification`."""

    code: str
    title: str
    concept_id: str
    is_billable: bool
    is_extension: bool


class Descent(NamedTuple):
    """Where a term ends up."""

    code: Code
    covered: Bag  # the term's words that the code accounts for
    assumed: list[str]  # the classification's defaults that were taken
    missing: list[str]  # what a coder has yet to supply


def descend(
    start: Code, category: list[Code], said: Bag, covered: Bag, denied: Bag, weight: Callable[[Bag], float]
) -> Descent:
    """The billable code of a category that says most of what the term says, and nothing else.

    `covered` is the part of `said` that led to `start`. What the title of `start` says is known from then on.
    """
    lists = word_lists("diagnoses")
    codes = [each for each in category if not each.is_extension]
    leaves = [
        each
        for each, after in zip(codes, [*codes[1:], None], strict=True)
        if not (after and after.code.startswith(each.code))
    ]
    below = [each for each in leaves if each.code.startswith(start.code)]
    # What most codes under one say is no choice: "right eye" and "left eye" differ in the side alone.
    counts = Counter(word for each in below for word in read_wording(each.title).words)
    optional = {word for each in below for word in read_wording(each.title).denied}
    own = read_wording(start.title)
    unsaid = {word for either in own.needed if either & said for word in either - said}
    known = (
        said.union(
            own.words - unsaid,
            (word for word, count in counts.items() if count >= 0.7 * len(below) and word not in optional),
        )
        - denied
    )
    known -= _SIDES - said if said & _SIDES else frozenset()
    fits = []
    for leaf in leaves:
        wording, is_below = read_wording(leaf.title), leaf.code.startswith(start.code)
        if (
            wording.lacks(known)
            or wording.denied & (said - covered)
            or (not is_below and own.lacks(wording.words))
        ):
            continue
        says, assumed = said & wording.words | covered, wording.defaults - known
        vagueness = wording.is_open + leaf.title.count("nspecified")
        fits.append(
            (
                (
                    -weight(says),
                    -weight(said & wording.words) * (len(below) > 1),
                    -len(wording.denied & denied),
                    not is_below,
                    len(assumed),
                    -vagueness,
                    len(leaf.title),
                ),
                leaf,
                says,
                assumed,
            )
        )
    if not fits:
        lacking = {
            word for each in below for either in read_wording(each.title).lacks(known) for word in either
        }
        options = list(dict.fromkeys(word for each in below for word in lists.spelled(each.title, lacking)))
        return Descent(
            start, covered, [], ["side" if lacking <= _SIDES else f"the kind ({', '.join(options[:6])})"]
        )
    _, leaf, says, assumed = min(fits, key=lambda fit: fit[0])
    has_sides = any(
        read_wording(each.title).words & _SIDES for each in leaves if each.code[:-1] == leaf.code[:-1]
    )
    missing = (
        ["side"]
        if has_sides and len(leaf.code) > 5 and not said & _SIDES and read_wording(leaf.title).is_open
        else []
    )
    descent = Descent(leaf, says, lists.spelled(leaf.title, set(assumed)), missing)
    extensions = [each for each in category if each.is_extension and each.code.startswith(leaf.code)]
    return _extended(descent, extensions, said) if extensions else descent


def _extended(descent: Descent, extensions: list[Code], said: Bag) -> Descent:
    """Add the seventh character. The first is the default: an initial encounter, an unspecified stage."""
    code = max(extensions, key=lambda each: len(read_wording(each.title).words & said))
    added = read_wording(code.title).words & (said - descent.covered)
    if "encounter" in code.title and not added & frozenset(
        word_lists("diagnoses").words("initial subsequent sequela")
    ):
        return Descent(
            code,
            descent.covered | added,
            [*descent.assumed, "initial encounter"],
            [*descent.missing, "encounter"],
        )
    return descent._replace(code=code, covered=descent.covered | added)
