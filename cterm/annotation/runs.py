"""Find the runs of words that may be names.

A run's checksum is the sum of its words', and so is a name's. Every run, in any order, with a word or two
varied or with its short forms written out, is therefore a number, and the filter passes few to be looked up.
"""

from collections.abc import Iterator
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from cterm.annotation.tokens import COMMA, CONJUNCTION, END, LAST_COMMA, PLAIN, Tokens
from cterm.annotation.variants import Form
from cterm.db.key_filter import Numbers
from cterm.normalize.tables import Tables
from cterm.text import markers

LONGEST = 8
SIDES = frozenset([*markers.SIDES, "both"])
# Up to this many words, one of a run's may be varied, and two.
_ONCE_VARIED, _TWICE_VARIED = 5, 3
_AT_ONCE = 5_000
_LONGEST_LIST = 8


class Run(NamedTuple):
    """The words from `first` to `last`. If coordinated, without those from `cut` up to `resume`."""

    first: int
    last: int
    way: str
    cut: int = 0
    resume: int = 0


class Weighed:
    """The tokens as numbers. A word's `long_forms` entry is the form of what it is short for."""

    def __init__(
        self, tokens: Tokens, forms: dict[str, Form], long_forms: dict[int, Form], pieces: list[int]
    ) -> None:
        self.links, self.forms = tokens.links, [forms[word] for word in tokens.words]
        self.sums = [each.checksum for each in self.forms]
        for place in long_forms:  # a short form's letters are no word to vary
            self.forms[place] = self.forms[place]._replace(variants=[])
        self.written = np.array(self.sums, np.int64)
        self.written_out = self.written.copy()
        self.written_out[list(long_forms)] = [each.checksum for each in long_forms.values()]
        # Each variant: the first and last word that a run must have, its change, and whether it may be alone.
        variants: list[tuple[int, int, int, bool]] = []
        is_usable = np.array([each.is_known or bool(each.variants) for each in self.forms], np.bool_)
        for place in tokens.hyphened:  # "pre-auricular" may be "preauricular"
            if (both := forms.get(joined(tokens, place))) and both.is_known:
                variants.append(
                    (place - 1, place, both.checksum - self.sums[place] - self.sums[place - 1], True)
                )
                is_usable[place - 1 : place + 1] = True
        # A name has no side in it: "pain in the right knee".
        sided = [place for place, word in enumerate(tokens.words[1:], 1) if word.lower() in SIDES]
        variants += [(place - 1, place + 1, -self.sums[place], False) for place in sided]
        own = np.fromiter(chain.from_iterable([each.variants for each in self.forms]), np.int64).reshape(
            -1, 2
        )
        places = np.repeat(np.arange(len(self.forms)), [len(each.variants) // 2 for each in self.forms])
        rows = np.concatenate(
            [np.column_stack([places, places, own]), np.array(variants, np.int64).reshape(-1, 4)]
        )
        self.variants = rows[rows[:, 0].argsort(kind="stable")].T.copy()
        is_usable[list(long_forms)] = True
        is_usable[pieces] = False
        self.room = room_of(tokens, is_usable)


def joined(tokens: Tokens, place: int) -> str:
    """The two words around a hyphen as one, if they are words."""
    word = tokens.words[place - 1] + tokens.words[place]
    return word if word.isalpha() else ""


def room_of(tokens: Tokens, is_usable: np.ndarray) -> Numbers:
    """For each word, how long a run may be that starts there."""
    places = np.arange(len(is_usable) + 1)
    is_cut = np.append((np.array(tokens.links, np.int64) >= COMMA) | ~is_usable, True)
    next_cut = np.minimum.accumulate(np.where(is_cut, places, len(places))[::-1])[::-1]
    room: Numbers = np.minimum(next_cut[1:] - places[:-1], LONGEST) * is_usable
    return room


def all_runs(room: Numbers) -> tuple[Numbers, Numbers]:
    """The first and last word of every run."""
    firsts, steps = _spread(np.zeros_like(room), room)
    return firsts, firsts + steps


def summed(values: Numbers, firsts: Numbers, lasts: Numbers) -> Numbers:
    """The sum of each run's values. The running total may wrap round, which the difference undoes."""
    totals = np.concatenate([[0], values.cumsum()])
    sums: Numbers = totals[lasts + 1] - totals[firsts]
    return sums


def named_runs(words: Weighed, tables: Tables, *, nested: bool) -> dict[Run, list[int]]:
    """The runs that have the checksum of a name or of a training mention, each with those checksums."""
    firsts, lasts = all_runs(words.room)
    written, written_out = summed(words.written, firsts, lasts), summed(words.written_out, firsts, lasts)
    differs = np.flatnonzero(written != written_out)
    ways = [("as written", np.arange(len(firsts)), written), ("written out", differs, written_out[differs])]
    guesses: list[tuple[Run, int]] = []
    for way, places, sums in chain(ways, _varied(words, firsts, lasts, written_out)):
        held = tables.filter.holds(sums)
        columns = (each.tolist() for each in (firsts[places[held]], lasts[places[held]], sums[held]))
        guesses += [(Run(first, last, way), each) for first, last, each in zip(*columns, strict=True)]
    lenders = sorted({run[:2] for run, _ in guesses if run.last > run.first})
    parts = [each for first, last in lenders for each in _coordinated(words, first, last, nested)]
    held = tables.filter.holds(np.array([each for _, each in parts], np.int64))
    guesses += [parts[place] for place in np.flatnonzero(held)]
    names = tables.names([each for _, each in guesses])
    found: dict[Run, list[int]] = {}
    for run, each in guesses:
        if each and names[each] and not (run.way == "varied" and run._replace(way="as written") in found):
            found.setdefault(run, []).append(each)
    return found


def _varied(
    words: Weighed, firsts: Numbers, lasts: Numbers, sums: Numbers
) -> Iterator[tuple[str, Numbers, Numbers]]:
    """Some runs, each with its checksum once a word is varied, or two are. They come a few at a time."""
    since, until, change, is_alone = words.variants
    short = np.flatnonzero(lasts - firsts < _ONCE_VARIED)
    for some in np.array_split(short, len(short) // _AT_ONCE + 1):
        owners, variants = _spread(
            np.searchsorted(since, firsts[some]), np.searchsorted(since, lasts[some], "right")
        )
        runs = some[owners]
        fits = (until[variants] <= lasts[runs]) & ((lasts[runs] > firsts[runs]) | (is_alone[variants] > 0))
        runs, variants = runs[fits], variants[fits]
        once = sums[runs] + change[variants]
        yield "varied", runs, once
        fits = lasts[runs] - firsts[runs] < _TWICE_VARIED
        runs, variants, once = runs[fits], variants[fits], once[fits]
        owners, second = _spread(
            np.searchsorted(since, until[variants], "right"), np.searchsorted(since, lasts[runs], "right")
        )
        fits = until[second] <= lasts[runs[owners]]
        yield "varied", runs[owners[fits]], once[owners[fits]] + change[second[fits]]


def near_names(long_forms: dict[str, Form], tables: Tables) -> dict[str, tuple[int, ...]]:
    """The checksums that may be names', of each long form as it is or with a word varied."""
    guesses = [
        (text, form.checksum + change)
        for text, form in long_forms.items()
        for change in [0, *form.variants[::2]]
    ]
    held = tables.filter.holds(np.array([each for _, each in guesses], np.int64))
    found: dict[str, tuple[int, ...]] = {}
    for text, each in compress(guesses, held.tolist()):
        found[text] = (*found.get(text, ()), each)
    return found


def _spread(starts: Numbers, stops: Numbers) -> tuple[Numbers, Numbers]:
    """Every number of some ranges, each with the place of its range."""
    sizes = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - (sizes.cumsum() - sizes - starts)[owners]


def _coordinated(words: Weighed, first: int, last: int, nested: bool) -> Iterator[tuple[Run, int]]:
    """A run lends its end to the words before it, "hand and foot pain", and its start to those after it."""
    links, sums = words.links, words.sums
    # Adjectives may also just stand in a row: "short broad thumbs".
    before = _conjuncts(links, first, -1) or [(first - 1, first - 1)] * (nested and links[first] == PLAIN)
    runs = [
        Run(opening, last, "coordinated", closing + 1, resume)
        for opening, closing in before
        for resume in range(first + 1, min(first + 2, last) + 1)
    ]
    runs += [
        Run(first, closing, "coordinated", cut, opening)
        for opening, closing in _conjuncts(links, last + 1, 1)
        for cut in range(max(first + 1, last - 1), last + 1)
    ]
    for run in runs:
        whole = sum(sums[run.first : run.cut]) + sum(sums[run.resume : run.last + 1])
        yield run, whole
        for change in words.forms[run.first].variants[::2] + words.forms[run.last].variants[::2]:
            yield run, whole + change


def _conjuncts(links: list[int], edge: int, step: int) -> list[tuple[int, int]]:
    """The first and last places of the items of one or two words that a list has on one side of an edge."""
    items: list[tuple[int, int]] = []
    while 0 < edge < len(links) and PLAIN < links[edge] < END and len(items) < _LONGEST_LIST:
        near = edge if step > 0 else edge - 1
        items.append((near, near))
        edge += step
        if 0 < edge < len(links) and links[edge] == PLAIN:
            items.append((edge - 1, edge))
            edge += step
    if not items:
        return []
    # Commas alone list whole things.
    around = links[max(min(min(items)[0], edge), 0) : max(max(items)[1], edge) + 2]
    return items if CONJUNCTION in around or LAST_COMMA in around else []
