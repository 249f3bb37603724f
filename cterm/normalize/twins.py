"""Rivals that mean the same: one thing under two ids, as when two sources each have it."""

from cterm.normalize.choice import Choice
from cterm.records import SEPARATOR


def add_twins(choices: list[Choice], codes: dict[str, set[tuple[str, str]]], *, keep_first: bool) -> None:
    """Rivals that mean the same do not split the vote: the best of them takes the others' odds."""
    for place, choice in enumerate(choices):
        for rival in choices[place + 1 :]:
            if choice.odds and rival.odds and _means_the_same(choice, rival, codes):
                is_own_name = rival.candidate.name.is_preferred and not choice.candidate.name.is_preferred
                first, second = (rival, choice) if is_own_name and not keep_first else (choice, rival)
                first.odds, second.odds = first.odds + second.odds, 0.0
                first.twins += (*second.twins, second.candidate.name.label)
                second.twins = ()


def _means_the_same(one: Choice, other: Choice, codes: dict[str, set[tuple[str, str]]]) -> bool:
    """Whether two concepts of a kind have one preferred name, or one has the other's as a synonym; or whether
    they have the name that was reached and one target code.
    """
    ours, theirs = one.candidate, other.candidate
    if not (ours.concept and theirs.concept) or SEPARATOR in ours.name.label + theirs.name.label:
        return False
    groups = [set(each.concept.groups.split(SEPARATOR)) for each in (ours, theirs) if each.concept]
    if groups[0].isdisjoint(groups[1]):
        return False
    if ours.concept.name.lower() == theirs.concept.name.lower():
        return True
    if sorted(ours.name.stems) != sorted(theirs.name.stems) or {ours.name.relation, theirs.name.relation} != {
        "same"
    }:
        return False
    if (own := codes.get(ours.name.label)) and own == codes[theirs.name.label]:
        return True
    return len(ours.name.key) > 5 and (ours.name.is_preferred or theirs.name.is_preferred)
