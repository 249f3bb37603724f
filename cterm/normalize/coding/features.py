"""What the ranker weighs of a way to a code. `data/ranker/weights.tsv` has each feature's meaning."""

from collections import defaultdict
from math import log, log1p

from rapidfuzz.fuzz import token_sort_ratio

from cterm.normalize.coding.book import UNKNOWN_WEIGHT
from cterm.normalize.coding.diagnosis import GUESSES, Diagnosis
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.proposing import Proposed
from cterm.normalize.coding.ways import OF_CONCEPTS, Way, denies_more
from cterm.normalize.coding.word_lists import word_lists
from cterm.normalize.features import Features
from cterm.normalize.kinds import DISORDERS

_CHAPTERS = {"O": "code_pregnancy", "Q": "code_congenital", "R": "code_symptom", "Z": "code_encounter"}
_SOURCES = {each: f"code_from_{each}" for each in ("diseases", "drugs", "neoplasms", *OF_CONCEPTS)}
_MEANINGS = {
    "see": "code_by_see",
    "see also": "code_by_see_also",
    "class": "code_by_class",
}


def add_features(diagnosis: Diagnosis, ways: list[Way], proposed: Proposed) -> None:
    """Give each way its own features, and what the other ways and the term's concepts say for its code."""
    best = max([each.fit for each in ways], default=0) or 1
    best_held = max([each.cover.share for each in ways if not each.lacking], default=0)
    has_plain = any(each.is_plain and not (each.doubled or each.lacks_default) for each in ways)
    votes: dict[str, float] = defaultdict(float)
    for way in ways:
        votes[way.descent.code] += (way.fit / best) ** 3
    concepts = proposed.concept_codes.items()
    of_term = _of_term(diagnosis)
    of_codes = {
        code: of_term
        | {
            "code_votes": log1p(votes[code]),
            "code_category_cover": proposed.category_covers.get(code[:3], 0),
            "code_of_concept": max([each for start, each in concepts if code.startswith(start)], default=0),
            "code_category_of_concept": max(
                [each for other, each in concepts if other[:3] == code[:3]], default=0
            ),
        }
        for code in votes
    }
    for way in ways:
        way.features = row = (
            of_codes[way.descent.code] | _of_entry(diagnosis, way) | _of_words(diagnosis, way)
        )
        row["code_behind_best"] = 1 - way.fit / best
        if has_plain:
            row.pop("code_qualified", None)
        if way.lacking:
            row["code_needless_lack"] = best_held >= way.cover.share - 0.1
            row["code_lacks_chapter"] = not all(map(word_lists().chapters.isdisjoint, way.lacking))


def _of_term(diagnosis: Diagnosis) -> Features:
    answer, size = diagnosis.answer, len(diagnosis.stems)
    is_other_thing = (
        answer.is_same
        and answer.concept is not None
        and set(DISORDERS).isdisjoint(answer.concept.types or DISORDERS)
    )
    return {
        "code": 1,
        "code_long_term": log(size or 1),
        "code_one_word": size == 1,
        "code_no_disorder": is_other_thing,
    }


def _of_entry(diagnosis: Diagnosis, way: Way) -> Features:
    entry, node = way.entry, way.descent.node
    says_no_more = not diagnosis.is_other and diagnosis.only_qualify(way.left_over)
    row: Features = {
        "code_both_cover": (way.entry_cover * way.cover.share) ** 2,
        "code_title_cover": diagnosis.cover(way.descent.stems).share,
        "code_by_modifiers": way.cover.share - diagnosis.cover(entry.required | way.descent.stems).share,
        "code_first_word": way.cover.values[0],
        "code_title_adds": log1p(len(way.added_by_title)),
        "code_doubled": way.doubled,
        "code_lacks_minor": way.lacks_minor,
        "code_lacks_default": way.lacks_default,
        "code_main_verbatim": any(each in diagnosis.stems for each in entry.wording.required[0]),
    }
    concept = (
        diagnosis.answer.concept if diagnosis.answer.is_same and entry.source not in OF_CONCEPTS else None
    )
    named = (
        [any(f" {stem} " in concept.stems for stem in each) for each in entry.wording.required]
        if concept
        else []
    )
    if named:
        row["code_lack_in_concept"] = bool(way.lacking) and all(named)
        row["code_not_in_concept"] = 1 - sum(named) / len(named)
    facts = {
        "code_plain": way.is_plain,
        "code_verbatim": way.is_verbatim,
        "code_bare": len(diagnosis.stems) < 3 and way.is_bare and not all(named or [False]),
        "code_contradiction": way.contradiction,
        "code_denies": denies_more(way),
        "code_nec": diagnosis.is_other and node.wording.is_other,
        "code_other_unsaid": says_no_more and entry.wording.is_other > entry.wording.is_open,
        "code_title_other": says_no_more and node.wording.is_other > node.wording.is_open,
        "code_evident": way.is_evident,
        "code_own": way.descent.code.startswith(entry.code),
        "code_injury_unsaid": entry.code[0] in "ST" and diagnosis.said.isdisjoint(word_lists().injuries),
        "code_heading": node.children,
        "code_no_site": node.code in guidelines().siteless,
    }
    row |= {name: 1 for name, holds in facts.items() if holds}
    row |= {name: 1 for name in (_SOURCES.get(entry.source), _CHAPTERS.get(entry.code[0])) if name}
    return row


def _of_words(diagnosis: Diagnosis, way: Way) -> Features:
    meant, row = list(diagnosis.written), defaultdict[str, float](float)
    for place, by in enumerate(way.cover.by):
        if by and by.kind in GUESSES:
            meant[place] = next(iter(by.shares))
            row["code_by_guess"] += diagnosis.shares[place] * (sum(map(bool, way.cover.values)) > 1)
        elif by and by.kind in _MEANINGS:
            row[_MEANINGS[by.kind]] += diagnosis.shares[place]
    row["code_likeness"] = token_sort_ratio(" ".join(meant), way.descent.node.title.lower()) / 100
    if way.left_over:
        row["code_words_lost"] = min(len(way.left_over), 3)
        row["code_unknown_word_lost"] = any(
            diagnosis.weights[place] == UNKNOWN_WEIGHT for place in way.left_over
        )
        row["code_rare_word_lost"] = max([diagnosis.weights[place] for place in way.left_over]) / 6
        if not way.lacking:
            row["code_qualified"] = diagnosis.only_qualify(way.left_over)
            row["code_first_item_whole"] = way.left_over[0] >= diagnosis.first_item
    return row
