"""Rank: the ranker's scores of a diagnosis's ways, as an order of codes and their confidences."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp

from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.doubts import doubts
from cterm.normalize.coding.ways import OF_CONCEPTS, Way
from cterm.normalize.ranker import score
from cterm.normalize.rules import DOUBTFUL, WRONG

# A wrong code is worse than none, so a category needs these odds to reach a confidence of 0.5: the second, if
# its codes all lose a word. Rivals after the first count only so far, since many weak ones are no objection.
_ODDS, _ODDS_WITH_A_LOSS, _FURTHER_RIVALS = 1.7, 4.5, 0.4
# The least confidence in a code that the Alphabetic Index gives for a term's very words, and in the nearest
# one that it gives for their forms and synonyms, if that has this share and half the likeliest one's.
_LISTED, _EVIDENT, _LEAST_SHARE = 0.8, 0.6, 0.27
_OUTWEIGHED, _HALF_SAID = 3, 0.6


@dataclass(slots=True)
class Ranked:
    """A code with its best way, and how likely its category is."""

    diagnosis: Diagnosis
    way: Way
    ways: list[Way]
    odds: float
    share: float = 0.0
    confidence: float = 0.0
    doubt: str = ""

    @property
    def code(self) -> str:
        """The code reached."""
        return self.way.descent.code

    @property
    def is_default(self) -> bool:
        """Whether the tabular list has the term's very words for it, as "unspecified" or with NOS."""
        return any(
            each.entry.source in ("title", "includes")
            and each.entry.wording.is_open > each.entry.wording.is_other
            and each.entry.code == each.descent.node.code
            and " with" not in each.entry.path
            and each.is_evident
            and min(self.diagnosis.cover(each.entry.stems).values) == each.entry_cover == 1
            and not self.diagnosis.is_other
            for each in self.ways
        )

    @property
    def is_full(self) -> bool:
        """Whether it loses and adds no word: not even one such as "primary", unless it is for an injury."""
        way = self.way
        if self.doubt or way.left_over or way.adds or way.entry.source in OF_CONCEPTS:
            return False
        held = [way, *(each for each in self.ways if not each.lacking)]
        return self.code[0] in "ST" or any(each.lacks_default < 1 for each in held)

    @property
    def left_over(self) -> list[int]:
        """The words that none of the code's entries has, of those that the term holds whole."""
        held = [
            each.left_over for each in self.ways if not each.lacking and each.entry.source not in OF_CONCEPTS
        ]
        own = self.way.left_over
        if self.way.entry.source == "ancestor":
            own = self.diagnosis.cover(self.way.descent.stems).left_over
        return sorted(set(own).intersection(*held))


def rank(diagnosis: Diagnosis, ways: list[Way], weights: dict[str, float]) -> list[Ranked]:
    """The codes in order. Those of one category do not split the vote."""
    scored: dict[str, list[tuple[float, Way]]] = defaultdict(list)
    for way in ways:
        scored[way.descent.code].append((exp(score(way.features, weights)), way))
    codes = [_of_code(diagnosis, own) for own in scored.values()]
    total = 1 + sum([each.odds for each in codes])
    for each in codes:
        each.share = each.odds / total
    confidences = _confidences(codes)
    for each in codes:
        each.confidence = confidences[each.code[:3]]
        if each.way.contradiction:
            each.confidence, each.doubt = min(each.confidence, WRONG), each.way.contradiction
        elif each.confidence > DOUBTFUL and (doubt := next(doubts(diagnosis, each.way, ways), "")):
            each.confidence, each.doubt = DOUBTFUL, doubt
    _hold_back_hangers_on(codes)
    full = {each.code[:3] for each in codes if each.is_full}
    return sorted(codes, key=lambda each: _order(each, has_full_rival=each.code[:3] in full))


def _hold_back_hangers_on(codes: list[Ranked]) -> None:
    """A code that loses a word, or has but one, does not live on the odds of those that are held back."""
    for each in codes:
        is_guess = not (each.diagnosis.stems[1:] or each.way.is_listed)
        if each.confidence > DOUBTFUL and (is_guess or not each.diagnosis.only_qualify(each.way.left_over)):
            own = [other for other in codes if other.code[:3] == each.code[:3]]
            best = max(own, key=lambda other: other.odds)
            others = sum([other.odds for other in own if not other.doubt])
            if best.doubt and (is_guess or best.odds > _OUTWEIGHED * others):
                each.confidence, each.doubt = DOUBTFUL, f"{best.code} is likelier, but {best.doubt}"


def _order(ranked: Ranked, *, has_full_rival: bool) -> tuple[float, str, list[bool], float, str]:
    """Within a category, first a billable code that loses no word: the tabular list's own for the term, then
    the index's. "Other specified" comes last for a term that says no more.
    """
    way, code = ranked.way, ranked.code
    is_other = bool(way.features.get("code_other_unsaid") and way.features.get("code_title_other"))
    later = [
        bool(way.descent.node.children),
        way.entry_cover < _HALF_SAID or (way.is_bare and way.entry.is_combination),
        has_full_rival and bool(way.left_over),
        not ranked.is_default,
        not way.is_listed,
        not any(each.is_indexed for each in ranked.ways),
        is_other,
    ]
    return -ranked.confidence, code[:3], later, -ranked.odds, code


def _confidences(codes: list[Ranked]) -> dict[str, float]:
    """Each category's. Where the index has the term word for word, a coder looks no further."""
    shares: dict[str, float] = defaultdict(float)
    for each in codes:
        shares[each.code[:3]] += each.share
    listed = sorted({each.code[:3] for each in codes if each.way.is_listed})
    # One word alone may be no form of the index's, but another thing: "alcohol" and "Alcoholism".
    fits = {
        way: each.code[:3]
        for each in codes
        for way in each.ways
        if way.is_evident and (each.diagnosis.stems[1:] or "form" not in way.kinds)
    }
    best = max([way.fit for way in fits], default=0)
    evident = {category for way, category in fits.items() if way.fit > best - 0.03}
    whole = {each.code[:3] for each in codes if each.diagnosis.only_qualify(each.way.left_over)}
    first, second, *_ = *sorted(shares.values(), reverse=True), 0, 0
    none, confidences = max(1 - sum(shares.values()), 0), {}
    for category, share in shares.items():
        rival = first if share < first else second
        doubt = rival + none + _FURTHER_RIVALS * (1 - share - rival - none)
        confidence = share / (share + doubt * (_ODDS if category in whole else _ODDS_WITH_A_LOSS))
        if category in listed:
            confidence = max(confidence, _LISTED * share / sum([shares[each] for each in listed]))
        elif listed:
            confidence = min(confidence, 1 - _LISTED)
        elif evident == {category} and share >= max(first / 2, _LEAST_SHARE):
            confidence = max(confidence, _EVIDENT)
        confidences[category] = round(confidence, 2)
    return confidences


def _of_code(diagnosis: Diagnosis, scored: list[tuple[float, Way]]) -> Ranked:
    """Where the term has all the words of one entry, what another lacks says nothing against the code."""
    odds, first = max(scored, key=lambda each: each[0])
    near = [each for each in scored if each[1].cover.share >= first.cover.share - 0.1]
    _, way = max(near, key=lambda each: (each[1].is_listed, -len(each[1].lacking), each[0]))
    return Ranked(diagnosis, way, [each for _, each in scored], odds)
