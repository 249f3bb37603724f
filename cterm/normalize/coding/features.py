"""What the ranker weighs of a way to a code. `data/ranker/weights.tsv` has each feature's meaning."""

from collections import defaultdict
from dataclasses import dataclass
from math import log, log1p

from rapidfuzz.fuzz import token_sort_ratio

from cterm.normalize.coding.book import CodeBook, Entry
from cterm.normalize.coding.diagnosis import COVERED, GUESSES, Cover, Diagnosis
from cterm.normalize.coding.proposing import Proposed
from cterm.normalize.coding.tabular import Descent, descend
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import NOT, Wording
from cterm.normalize.features import Features
from cterm.text.markers import QUALIFIERS

_KINDS = frozenset(["disease", "disorder", "syndrome", "lesion", "condition", "problem", "abnormality"])
_CHAPTERS = {
    "O": "code_pregnancy", "P": "code_newborn", "Q": "code_congenital", "Z": "code_encounter", "R": "code_symptom",
    "S": "code_injury", "T": "code_injury",
} | dict.fromkeys("VWXY", "code_external_cause")  # fmt: skip


@dataclass(slots=True)
class Way:
    """From a term through an entry to a code."""

    entry: Entry
    descent: Descent
    cover: Cover  # by the entry and the code's title
    lacking: list[Stems]  # what the entry requires, and the term does not say
    adds: list[Stems]  # those of them that the code says too
    left_over: list[int]
    contradiction: str
    features: Features


def ways_of(diagnosis: Diagnosis, proposed: Proposed, book: CodeBook) -> list[Way]:
    """A way for each proposed entry."""
    descents: dict[tuple[str, bool], Descent] = {}
    ways = []
    for entry in proposed.entries:
        key = entry.code, bool(diagnosis.left_over(diagnosis.cover(entry.stems)))
        if key not in descents and (node := book.node(entry.code)):
            descents[key] = descend(node, diagnosis, has_more=key[1])
        if key in descents:
            ways.append(_way(diagnosis, entry, descents[key], book))
    _add_support(diagnosis, ways, proposed)
    return ways


def _way(diagnosis: Diagnosis, entry: Entry, descent: Descent, book: CodeBook) -> Way:
    lists, title = word_lists(), descent.node.wording
    own, cover = diagnosis.cover(entry.stems), diagnosis.cover(entry.stems | descent.stems)
    row: Features = defaultdict(float)
    lacking, whole, gap = [], 0.0, 0.0
    for stems in entry.wording.required:
        said = max([cover.said.get(each, 0) for each in stems])
        if not lists.minor.isdisjoint(stems):
            row["code_lacks_minor"] += 1 - said
        elif not lists.defaults.isdisjoint(stems):
            row["code_lacks_default"] += 1 - said
        else:
            weight = min([book.weights.get(each, 5.0) for each in stems])
            whole, gap = whole + weight, gap + weight * (1 - said)
            if said < COVERED:
                lacking.append(stems)
    left_over = diagnosis.left_over(cover)
    if entry.source == "concept" and (concept := diagnosis.answer.concept):
        lacking += [each for each in _added(title, cover) if not any(f" {stem} " in concept.stems for stem in each)]
    adds = [each for each in lacking if not descent.stems.isdisjoint(each) or not lists.chapters.isdisjoint(each)]
    contradiction = _contradiction(diagnosis, entry, descent, cover, left_over)
    entry_cover = 1 - gap / whole if whole else 0.0
    is_other = entry.wording.is_other and not entry.wording.is_open
    is_verbatim = entry.source not in ("concept", "ancestor") and min(own.values) == 1 and not gap
    row |= {
        "code_required_cover": diagnosis.cover(entry.required).share,
        "code_optional_cover": own.share,
        "code_term_cover": cover.share,
        "code_title_cover": diagnosis.cover(descent.stems).share,
        "code_entry_cover": entry_cover,
        "code_both_cover": (entry_cover * cover.share) ** 2,
        "code_lacks": min(len(lacking), 3),
        "code_lacks_title": min(len(adds), 2),
        "code_lacks_chapter": any(not lists.chapters.isdisjoint(each) for each in lacking),
        "code_verbatim": not (lacking or left_over) and is_verbatim,
        "code_nec": diagnosis.is_other and title.is_other,
        "code_generic": bool(left_over) and not lists.minor.isdisjoint(entry.wording.required[0]),
        "code_bare": bool(row["code_lacks_minor"] > 0.5 and whole and len(diagnosis.stems) < 3 and _is_minor_main(entry, cover)),
        "code_complete": not lacking,
        "code_whole": not left_over,
        "code_same_words": not (lacking or left_over),
        "code_lacks_main": entry.wording.required[0] in lacking,
        "code_lacks_attribute": any(each[0] in lists.attributes or each[0].isdigit() for each in lacking),
        "code_exchange": bool(lacking and left_over),
        "code_contradiction": bool(contradiction),
        "code_title_adds": log1p(len(_added(title, cover))),
        "code_other_unsaid": is_other and not (left_over or diagnosis.is_other),
        "code_other_said": is_other and bool(left_over),
        "code_title_other": title.is_other and not (title.is_open or left_over or diagnosis.is_other),
        "code_title_open": title.is_open,
        "code_heading": bool(descent.node.children),
        "code_manifestation": "classified elsewhere" in descent.node.title and not left_over,
        "code_likeness": token_sort_ratio(" ".join(diagnosis.written), descent.node.title.lower()) / 100,
        f"code_from_{entry.source}": 1,
    }
    if diagnosis.first_item < len(diagnosis.stems):
        first = diagnosis.weights[: diagnosis.first_item]
        row["code_first_item_lost"] = 1 - sum(map(float.__mul__, first, cover.values)) / (sum(first) or 1)
    if left_over:
        row["code_head_lost"] = diagnosis.first_item - 1 in left_over
        broadening = min([diagnosis.broadenings[place] for place in left_over])
        row["code_broadening"] = max(min(log(broadening / (1 - broadening)), 3), -3)
        row["code_qualified"] = not lacking and all(diagnosis.stems[place] in QUALIFIERS for place in left_over)
        row["code_kind_of"] = not lacking and max(left_over) < diagnosis.first_item - 1
        row["code_first_item_whole"] = not lacking and min(left_over) >= diagnosis.first_item
        row["code_rare_word_lost"] = max([diagnosis.weights[place] for place in left_over]) / 6
    if chapter := _CHAPTERS.get(entry.code[0]):
        row[chapter] = 1
        row["code_chapter_unsaid"] = bool(lacking) and entry.code[0] not in "RS"
    for meaning in dict.fromkeys(cover.by):
        if meaning and meaning.kind != "same":
            kind = "guess" if meaning.kind in GUESSES else meaning.kind.replace(" ", "_")
            row[f"code_by_{kind}"] += sum([diagnosis.weights[at] for at in meaning.places]) / sum(diagnosis.weights)
    row["code_fit"] = entry_cover**2 * cover.share
    return Way(entry, descent, cover, lacking, adds, left_over, contradiction, row)


def _is_minor_main(entry: Entry, cover: Cover) -> bool:
    """Whether the term lacks the entry's "disease" or "disorder"."""
    return any(not _KINDS.isdisjoint(each) and cover.said.keys().isdisjoint(each) for each in entry.wording.required)


def _added(title: Wording, cover: Cover) -> list[Stems]:
    dispensable = word_lists().dispensable
    return [each for each in title.required if cover.said.keys().isdisjoint(each) and dispensable.isdisjoint(each)]


def _contradiction(diagnosis: Diagnosis, entry: Entry, descent: Descent, cover: Cover, left_over: list[int]) -> str:
    """A word that one side denies and the other has, or an attribute with another value."""
    attributes, theirs = word_lists().attributes, entry.required.union(*descent.node.wording.required)
    for place, stem in enumerate(diagnosis.stems):
        if stem.startswith(NOT) and cover.values[place] < COVERED and stem[1:] in theirs - cover.said.keys():
            if stem[1:] not in word_lists().minor:
                return f'the term denies "{diagnosis.written[place]}"'
    for place in left_over:
        stem = diagnosis.stems[place]
        if NOT + stem in entry.stems | descent.stems:
            return f'the code is for cases without "{diagnosis.written[place]}"'
        kind = "number" if stem.isdigit() else attributes.get(stem)
        for other in sorted(theirs - cover.said.keys()) if kind else ():
            if kind == ("number" if other.isdigit() else attributes.get(other)):
                return f'the term says "{diagnosis.written[place]}", and the code "{other}"'
    return ""


def _add_support(diagnosis: Diagnosis, ways: list[Way], proposed: Proposed) -> None:
    """What the other entries, and the term's concepts, say for each code and its category."""
    best = max([each.features["code_fit"] for each in ways], default=0) or 1
    votes: dict[str, float] = defaultdict(float)
    stems: dict[str, frozenset[str]] = defaultdict(frozenset)
    for way in ways:
        code = way.descent.code
        stems[code] |= way.entry.stems
        for each in {code, code[:3]}:
            votes[each] += (way.features["code_fit"] / best) ** 3
    by_category: list[dict[str, float]] = [{}, {}]
    for codes, found in zip((proposed.concept_codes, proposed.ancestor_codes), by_category, strict=True):
        for code, confidence in codes.items():
            found[code[:3]] = max(confidence, found.get(code[:3], 0))
    fits, whole = defaultdict[str, float](float), defaultdict[str, float](float)
    for way in ways:
        category = way.descent.code[:3]
        fits[category] = max(fits[category], way.features["code_fit"])
        whole[category] = max(whole[category], way.cover.share * (not way.lacking))
    verbatim = {way.descent.code[:3] for way in ways if way.features["code_verbatim"]}
    leaders = sorted(fits, key=fits.__getitem__)[-2:]
    best_whole = max(whole.values(), default=0)
    for way in ways:
        code, row = way.descent.code, way.features
        rival = max([fits[each] for each in leaders if each != code[:3]], default=0)
        row |= {
            "code_category_fit": fits[code[:3]],
            "code_lead": max(fits[code[:3]] - rival, 0),
            "code_category_held": whole[code[:3]],
            "code_needless_lack": bool(way.lacking) and best_whole >= way.cover.share - 0.1,
            "code_rival_verbatim": bool(verbatim) and code[:3] not in verbatim,
        }
        row |= {
            "code": 1,
            "code_behind_best": 1 - row.pop("code_fit") / best,
            "code_crowded": best,
            "code_long_term": log(len(diagnosis.stems)),
            "code_votes": log1p(votes[code]),
            "code_category_votes": log1p(votes[code[:3]]),
            "code_cover": diagnosis.cover(stems[code] | way.descent.stems).share,
            "code_category_cover": proposed.category_covers[code[:3]],
            "code_of_concept": max([each for own, each in proposed.concept_codes.items() if code.startswith(own)], default=0),
            "code_category_of_concept": by_category[0].get(code[:3], 0),
            "code_category_of_ancestor": by_category[1].get(code[:3], 0),
        }
