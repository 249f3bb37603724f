"""Rivals that mean the same: one thing under two ids, as when two sources each have it."""

from cterm.normalize.choice import Choice
from cterm.normalize.terms import Candidate
from cterm.records import SEPARATOR


def add_twins(choices: list[Choice], codes: dict[str, set[tuple[str, str]]], taught: set[str]) -> None:
    """Rivals that mean the same do not split the vote. The one whose preferred name was reached takes the
    other's odds, or else the better one, unless labelled mentions tell the two apart.
    """
    for place, choice in enumerate(choices):
        for rival in choices[place + 1 :]:
            if (
                choice.odds
                and rival.odds
                and not rival.candidate.mentions
                and _means_the_same(choice, rival, codes)
            ):
                ours, theirs = (each.candidate.name.label in taught for each in (choice, rival))
                is_own_name = _is_own_name(rival.candidate) and not _is_own_name(choice.candidate)
                gives_way = is_own_name and theirs >= ours and not (codes or choice.candidate.mentions)
                if theirs and not gives_way:
                    continue
                first, second = (rival, choice) if gives_way else (choice, rival)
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
    is_one_name = sorted(ours.name.stems) == sorted(theirs.name.stems)
    if not is_one_name or {ours.name.relation, theirs.name.relation} != {"same"}:
        return False
    if (own := codes.get(ours.name.label)) and own == codes[theirs.name.label]:
        return True
    return len(ours.name.key) > 5 and (_is_own_name(ours) or _is_own_name(theirs))


def _is_own_name(candidate: Candidate) -> bool:
    """Whether the name that was reached has just the words of its concept's preferred name."""
    return candidate.concept is not None and candidate.concept.bag.split() == sorted(candidate.name.stems)
