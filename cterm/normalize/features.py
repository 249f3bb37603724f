"""What the ranker weighs. `data/ranker/weights.tsv` has each feature's meaning, sign and default weight."""

from functools import lru_cache
from math import log, log1p
from operator import mul
from typing import NamedTuple

from rapidfuzz.distance import Indel

from cterm.normalize.compare import Compared, Comparison
from cterm.normalize.kinds import ANATOMY
from cterm.normalize.tables import DECAY, Concept, Taught
from cterm.normalize.terms import Candidate, Term, Wording
from cterm.text.markers import QUALIFIERS, SIDES, role_of
from cterm.text.words import fold, stems

Features = dict[str, float]

_COUNTED_LINKS = {
    "weak swap": "weak_swaps", "typo": "typos", "ending": "endings", "form": "forms", "joined": "forms",
}  # fmt: skip
_LACKING = 0.4
_WEIGHED_STAGES = frozenset(["edit", "double_edit", "slip", "subconcept", "hierarchy"])


class Known(NamedTuple):
    """What is known of a term's candidates from outside their names."""

    taught: Taught
    in_document: set[str]  # the labels that the term's passage names elsewhere
    as_written: set[str]  # those that the term itself names, before its short forms are written out


def features(term: Term, compared: Compared, known: Known) -> list[Features]:
    """The features of each of a term's candidates."""
    if term.wording is None:
        rows = _exact(term, [candidate for candidate, _ in compared])
    else:
        rows = _inexact(term, term.wording, compared, known)
    if term.mention.around or term.mention.written_out or known.taught.mentions:
        for (candidate, _), row in zip(compared, rows, strict=True):
            _add_context(row, term, candidate, known)
    return rows


def concept_mentions(term: Term, label: str, taught: Taught) -> int:
    """How many labelled mentions have a label, of those that the term may see."""
    hidden = term.mention.hidden
    return taught.mentions[label] - (hidden.labels[label] if hidden else 0)


@lru_cache(maxsize=50_000)
def beginnings(text: str) -> frozenset[str]:
    """The first five letters of each of a text's stems."""
    return frozenset([each[:5] for each in stems(fold(text))])


def _likeness(text: str, concept: Concept) -> float:
    """How much a text and a concept's preferred name share of their words."""
    ours, theirs = beginnings(text), concept.beginnings
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _exact(term: Term, candidates: list[Candidate]) -> list[Features]:
    rows, mentions = [], sum([each.mentions for each in candidates])
    for candidate in candidates:
        name, concept = candidate.name, candidate.concept
        row: Features = {"exact": 1, "exact_preferred": name.is_preferred}
        if name.relation != "same":
            row["exact_related"] = 1
        if len(term.key) <= 4 and not candidate.mentions:
            is_capitals = all(map(str.isupper, name.spellings))
            row["exact_short"] = not name.is_preferred
            row["other_case"] = is_capitals and term.text.strip() not in name.spellings
        if mentions:
            row["labelled"] = log1p(candidate.mentions)
            row["labelled_otherwise"] = -log((candidate.mentions + 0.1) / (mentions + 0.1))
        if concept and len(candidates) > 1:
            row["exact_rivals"] = 1
            row["exact_like_preferred"] = _likeness(term.key, concept)
            row["exact_above"] = any(
                each.concept and concept.id in each.concept.ancestors for each in candidates
            )
        rows.append(row)
    return rows


def _inexact(term: Term, wording: Wording, compared: Compared, known: Known) -> list[Features]:
    best = max([each.cover for _, each in compared if each], default=0) or 1
    own = _of_concepts(term, wording, compared, best, known)
    of_term: Features = {"inexact": 1, "crowded": best, "long_term": log(len(wording.words) or 1)}
    bag = " ".join(sorted(wording.stems))
    return [
        (_of_name(term, wording, candidate, comparison, bag, best) if comparison else {"only_in_document": 1})
        | of_term
        | own[candidate.name.label]
        for candidate, comparison in compared
    ]


def _of_concepts(
    term: Term, wording: Wording, compared: Compared, best: float, known: Known
) -> dict[str, Features]:
    """What all of a concept's names say together, and how it lies to its rivals."""
    concepts = {candidate.name.label: candidate.concept for candidate, _ in compared if candidate.concept}
    comparisons: dict[str, list[Comparison]] = {label: [] for label in concepts}
    for candidate, comparison in compared:
        if comparison:
            comparisons[candidate.name.label].append(comparison)
    gaps = {label: _gaps(wording, concept, comparisons[label]) for label, concept in concepts.items()}
    ours, below = {each[:5] for each in wording.stems}, dict.fromkeys(concepts, 0.0)
    rows: dict[str, Features] = {}
    for label, concept in concepts.items():
        own, theirs, lacking = comparisons[label], concept.beginnings, gaps[label]
        row = rows[label] = {
            "concept_cover": 1 - sum(map(mul, wording.weights, lacking)) / wording.weight,
            "concept_whole": max(lacking, default=1) <= _LACKING,
            "preferred_cover": len(ours & theirs) / (len(theirs) or 1),
            "near_names": log(len(own) or 1),
            "synonyms": log(concept.synonyms),
            "children": log1p(concept.children),
            "rare": concept.is_rare,
        }
        if concept.lineage and own and len(concepts) > 1:
            nearness = (max([each.cover for each in own]) / best) ** 2
            for ancestor, distance in concept.ancestors.items():
                if ancestor in below:
                    below[ancestor] += nearness * DECAY ** (distance - 1)
                    if max(map(min, lacking, gaps[ancestor])) <= _LACKING < max(gaps[ancestor]):
                        row["completes_ancestor"] = 1
    for label, row in rows.items():
        if below[label]:
            row["rivals_below"] = log1p(below[label])
    for label in known.in_document.intersection(concepts):
        for ancestor in concepts[label].ancestors.keys() & rows.keys():
            rows[ancestor]["kin_in_document"] = 1
    return rows


def _gaps(wording: Wording, concept: Concept, comparisons: list[Comparison]) -> list[float]:
    """For each word of a term, how far all of a concept's names are from having it."""
    similarities = map(
        max, zip([0.0] * len(wording.words), *[each.similarities for each in comparisons], strict=True)
    )
    return [
        0.0 if each == 1 or f" {word.stem} " in concept.stems else 1 - each
        for word, each in zip(wording.words, similarities, strict=True)
    ]


def _of_name(
    term: Term, wording: Wording, candidate: Candidate, comparison: Comparison, bag: str, best: float
) -> Features:
    name, words, similarities = candidate.name, wording.words, comparison.similarities
    term_only, name_only, stems = comparison.term_only, comparison.name_only, name.stems
    row: Features = {
        "both_cover": comparison.cover,
        "behind_best": 1 - comparison.cover / best,
        "likeness": Indel.normalized_similarity(term.loose, name.key),
        "sorted_likeness": Indel.normalized_similarity(bag, " ".join(sorted(stems))),
        "preferred": name.is_preferred,
    }
    for stage in candidate.stages:
        if stage in _WEIGHED_STAGES:
            row[stage] = 1
    if name.relation != "same":
        row["related_name"] = 1
    for _, kind in comparison.pairs.values():
        if counted := _COUNTED_LINKS.get(kind):
            row[counted] = row.get(counted, 0) + 1
    if comparison.contrast:
        row["contrast"] = 1
    if comparison.unshared:
        gap = weight = 0.0
        for word, similarity in comparison.unshared:
            gap += (1 - similarity) * (1 - word.droppable)
            weight += (1 - similarity) * (1 - word.droppable) * word.weight
        row["name_gap"], row["name_gap_weight"] = min(gap, 4), log1p(weight)
    if name_only:
        preferred = candidate.concept.beginnings if candidate.concept else set()
        row["name_marker"] = any(word.role for word in name_only)
        row["not_in_preferred"] = preferred.isdisjoint([word.stem[:5] for word in name_only])
        if around := term.mention.around:
            row["words_nearby"] = sum([word.stem in around.nearby for word in name_only]) / len(name_only)
    if not term_only:
        row["same_words"] = not name_only
        return row
    row["term_gap"] = min(
        sum([(1 - similarities[place]) * (1 - words[place].droppable) for place in term_only]), 4
    )
    if not _is_sited(wording, candidate):
        row["lost_markers"] = min(sum([words[place].role == "marker" for place in term_only]), 2)
    if not name_only:
        lost = term_only[:1] if _is_sited(wording, candidate) else term_only
        broadening, concept = min([words[place].broadening for place in lost]), candidate.concept
        row["broadening"] = max(min(log(broadening / (1 - broadening)), 3), -3)
        row["broader_head"] = wording.head is None or similarities[wording.head] > 0.75
        row["broader_ends"] = wording.stems[-len(stems) :] == stems
        row["broader_half"] = any(similarities[place] for place in term_only)
        row["broader_body"] = bool(concept and concept.types and concept.types[0] in ANATOMY)
        row["broader_modifier"] = all(stem in QUALIFIERS or role_of(stem) for stem in stems)
    return row


def _is_sited(wording: Wording, candidate: Candidate) -> bool:
    """Whether a term is a side, then what can only be a site, then the name: "right lower lobe pneumonia"."""
    stems = candidate.name.stems
    return wording.stems[0] in SIDES and wording.stems[-len(stems) :] == stems


def broader_features(
    term: Term, candidate: Candidate, comparison: Comparison | None, row: Features
) -> Features | None:
    """For a name inside the term: what says whether the term is truly a kind of the concept."""
    if not (term.wording and comparison and candidate.concept and "broadening" in row):
        return None
    lost = [term.wording.words[place] for place in comparison.term_only]
    return {
        "kind": 1,
        "kind_broadening": row["broadening"],
        "kind_qualified": _is_sited(term.wording, candidate) or all(word.stem in QUALIFIERS for word in lost),
        "kind_head": row["broader_head"],
        "kind_ends": row["broader_ends"],
        "kind_cover": comparison.term_cover,
        "kind_other_words": len(comparison.unshared),
        "kind_marker": any(word.role and word.stem not in QUALIFIERS for word in lost),
        "kind_leaf": bool(candidate.concept.lineage) and not candidate.concept.children,
        "kind_rivals_below": row.get("rivals_below", 0),
    }


def _add_context(row: Features, term: Term, candidate: Candidate, known: Known) -> None:
    name, around, is_exact = candidate.name, term.mention.around, "exact" in row
    if term.is_written_out and name.label in known.as_written:
        row["short_form_agrees"] = 1
    if term.mention.written_out and not term.is_written_out and candidate.concept:
        spelled_out = beginnings(term.mention.written_out.long_form)
        fitting = sum([f" {each}" in candidate.concept.stems for each in spelled_out])
        row["fits_long_form"] = (fitting / (len(spelled_out) or 1)) ** 2
    if around and name.label in known.in_document and not is_exact:
        row["in_document"] = 1
    if not known.taught.mentions:
        return
    if mentions := concept_mentions(term, name.label, known.taught):
        row["exact_taught" if is_exact else "taught"] = 1
        row["taught_often"] = log(mentions)
    if not is_exact:
        row["near_mention"] = candidate.mentions > 0
        row["several_concepts"] = candidate.concept is not None and candidate.concept.id != name.label
    if candidate.concept and candidate.concept.types:
        cues, kind = known.taught.type_cues, candidate.concept.types[0]
        row["type_prior"] = cues.get("", {}).get(kind, 0)
        if around:
            row["type_by_heading"] = cues.get(f"{around.heading}:", {}).get(kind, 0)
            nearby = [cues[each][kind] for each in around.nearby if kind in cues.get(each, ())]
            row["type_by_nearby"] = sum(nearby) / (len(nearby) or 1)
