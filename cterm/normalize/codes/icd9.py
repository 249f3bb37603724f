"""Take a code of ICD-9-CM to today's ICD-10-CM, by CMS's General Equivalence Mapping (GEM) of 2018."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from cterm.normalize.codes.classification import Classification, Entry, bare_code
from cterm.normalize.codes.meanings import Meaning
from cterm.normalize.rules import DOUBTFUL
from cterm.resources import resource
from cterm.settings import ICD9CM

_APPROXIMATE, _CHOSEN = 0.9, 0.7
_MOST_NAMED = 12


class Link(NamedTuple):
    """A row of the GEM. Its codes are bare."""

    source: str
    target: str | None  # None: ICD-10-CM has nothing for it
    is_approximate: bool
    scenario: int  # from 1 where several codes are needed together
    choice_list: int  # a scenario needs one code of each
    is_usual: bool  # the one to take of a choice


def links_of(code: str) -> list[Link]:
    """The rows of a code; of a heading, those of all the codes under it."""
    bare, links = bare_code(code), _gem()
    start = bisect_left(links, bare, key=lambda each: each[0])
    rows = takewhile(lambda each: each[0].startswith(bare), (links[at] for at in range(start, len(links))))
    return list(map(Link._make, rows))


def dotted(code: str) -> str:
    """A code as it is printed."""
    bare = bare_code(code)
    category = 4 if bare.startswith("E") else 3
    return f"{bare[:category]}.{bare[category:]}".rstrip(".")


def mapped(code: str, links: list[Link], classification: Classification) -> Meaning:
    """What a code with some rows stands for."""
    is_heading, code = links[0].source != bare_code(code), dotted(code)
    what = f"the {ICD9CM} {'heading' if is_heading else 'code'} {code}"
    lists = [
        list(dict.fromkeys(filter(None, (_today(target, classification) for target in targets))))
        for targets in _choice_lists(links)
    ]
    if not lists or not all(lists):
        reason = f"{what}, for which CMS's GEM gives no code of this ICD-10-CM"
        return Meaning(ICD9CM, code, reason, [], attributes={"map": "none"}, is_heading=is_heading)
    usual = [_today(each.target, classification) for each in links if each.is_usual and each.target]
    chosen = [_choose(each, usual, classification, is_heading=is_heading) for each in lists]
    entries = [entry or each[0] for entry, each in zip(chosen, lists, strict=True)]
    choices = [entry for each in lists if len(each) > 1 for entry in each]
    is_exact = {each.target for each in links if not each.is_approximate} == {bare_code(entries[0].code)}
    is_open = not all(chosen) or not all(each.is_billable for each in entries)
    attributes = {"map": "choice" if choices else "exact" if is_exact else "approximate"}
    codes = " with ".join(each.code for each in entries)
    if choices:
        named = [each.code for each in choices[:_MOST_NAMED]] + ["..."] * (len(choices) > _MOST_NAMED)
        attributes["choices"] = " ".join(named)
        outcome = f"so {codes} is taken" if all(chosen) else "and none is the default"
        reason = f"{what}, for which CMS's GEM gives a choice ({', '.join(named)}), {outcome}"
    else:
        reason = f"{what}, which CMS's GEM maps {'' if is_exact else 'approximately '}to {codes}"
    if is_open:
        attributes["missing"] = f"a choice under {codes}" if all(chosen) else "a choice"
    if changed := _changed(links, classification):
        reason += f" (the map is of 2018, and {changed} has since been split or deleted)"
    return Meaning(
        ICD9CM,
        code,
        reason,
        list(dict.fromkeys(each for entry in entries for each in classification.concept_ids(entry))),
        entries,
        DOUBTFUL if not all(chosen) else _CHOSEN if choices else 1.0 if is_exact else _APPROXIMATE,
        "broader" if is_open and all(chosen) else "same",
        attributes,
        choices if len(lists) == 1 else [],
        is_heading,
    )


@cache
def _gem() -> list[tuple[str, str | None, bool, int, int, bool]]:
    return pl.read_parquet(resource("data", "starter", "icd9_gem.parquet"), glob=False).rows()


def _choice_lists(links: list[Link]) -> list[list[str]]:
    """The lists from each of which a code is needed, whichever scenario holds."""
    scenarios: dict[tuple[str, int], dict[int, list[str]]] = {}
    for link in links:
        if link.target:
            lists = scenarios.setdefault((link.source, link.scenario), {})
            lists.setdefault(max(link.choice_list, 1), []).append(link.target)
    needed = min(map(len, scenarios.values()), default=0)
    return [
        [target for lists in scenarios.values() for target in lists[sorted(lists)[place]]]
        for place in range(needed)
    ]


def _choose(
    options: list[Entry], usual: list[Entry | None], classification: Classification, *, is_heading: bool
) -> Entry | None:
    """The usual one; else, within one category, the unspecified one, or the heading over all."""
    if len(options) == 1:
        return options[0]
    if not is_heading and (preferred := [each for each in options if each in usual]):
        return preferred[0]
    if len({each.code[:3] for each in options}) > 1:
        return None
    vaguest = None if is_heading else _unspecified(options, 0)
    # It stands for its siblings, and for those that differ where it has the 0 or 9 of "unspecified".
    if vaguest and all(each.code[4:].startswith(vaguest.code[4:7][:-1].rstrip("09X")) for each in options):
        return vaguest
    headings = [
        entry
        for entry in classification.category(options[0].code).values()
        if all(each.code.startswith(entry.code) for each in options)
    ]
    return headings[-1] if headings else None


def _today(target: str, classification: Classification) -> Entry | None:
    """A code of 2018 itself; else the unspecified one of those that replace it; else their heading."""
    category = classification.category(target)
    if target in category and category[target].is_billable:
        return category[target]
    stem, seventh = target[:6].rstrip("X"), target[6:]
    heading = next((category[stem[:end]] for end in range(len(stem), 2, -1) if stem[:end] in category), None)
    entry = heading
    while entry and not entry.is_billable:
        if extended := seventh and category.get(bare_code(entry.code).ljust(6, "X") + seventh):
            return extended
        entry = _unspecified(_children(entry, category.values()), _vagueness(entry))
    # A billable heading stands for a deleted code just under it, and for none further down.
    is_near = entry is not heading or (entry and len(bare_code(entry.code)) >= len(stem) - 1)
    return (entry or heading) if entry is None or is_near else None


def _children(parent: Entry, category: Iterable[Entry]) -> list[Entry]:
    children: list[Entry] = []
    for each in category:
        is_under = each != parent and each.code.startswith(parent.code) and not each.is_extension
        if is_under and not (children and each.code.startswith(children[-1].code)):
            children.append(each)
    return children


def _unspecified(entries: list[Entry], least: int) -> Entry | None:
    """The only one whose title says "unspecified" most often, and more than `least` times."""
    most = max(map(_vagueness, entries), default=0)
    vaguest = [each for each in entries if _vagueness(each) == most]
    return vaguest[0] if len(vaguest) == 1 and most > least else None


def _vagueness(entry: Entry) -> int:
    return entry.title.lower().count("unspecified")


def _changed(links: list[Link], classification: Classification) -> str | None:
    """The first target that is no billable code today."""
    for target in (each.target for each in links if each.target):
        if not ((entry := classification.find(target)) and entry.is_billable):
            return f"{target[:3]}.{target[3:]}".rstrip(".")
    return None
