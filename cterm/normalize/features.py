"""What the ranker weighs. `data/ranker/weights.tsv` has each feature's meaning, sign and default weight."""

from collections import Counter
from functools import lru_cache
from math import log, log1p
from typing import NamedTuple

from rapidfuzz.distance import Indel

from cterm.normalize.compare import Compared, Comparison
from cterm.normalize.kinds import ANATOMY
from cterm.normalize.tables import Concept, Taught
from cterm.normalize.terms import Candidate, Term, Wording
from cterm.text.words import fold, stems

Features = dict[str, float]

# What a candidate counts for in favour of its parent.
DECAY = 0.55
_COUNTED_LINKS = {
    "swap": "swaps", "weak swap": "weak_swaps", "slip": "slips", "typo": "typos", "look-alike": "look_alikes",
    "ending": "endings", "half": "halves", "form": "forms", "joined": "forms",
}  # fmt: skip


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


def _likeness(text: str, concept: Concept | None) -> float:
    """How much a text and a concept's preferred name share of their words."""
    ours, theirs = beginnings(text), beginnings(concept.name if concept else "")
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
            row["exact_synonyms"] = log(concept.synonyms)
            row["exact_above"] = any(
                each.concept and concept.id in each.concept.ancestors for each in candidates
            )
        rows.append(row)
    return rows


def _inexact(term: Term, wording: Wording, compared: Compared, known: Known) -> list[Features]:
    covers: dict[str, float] = {}
    covered: dict[str, list[float]] = {}
    concepts = {candidate.name.label: candidate.concept for candidate, _ in compared if candidate.concept}
    for candidate, comparison in compared:
        if comparison:
            label = candidate.name.label
            covers[label] = max(covers.get(label, 0), comparison.term_cover * comparison.name_cover)
            covered[label] = list(
                map(max, covered.get(label, comparison.similarities), comparison.similarities)
            )
    best = max(covers.values(), default=0) or 1
    below: dict[str, float] = Counter()  # type: ignore[assignment]
    above: dict[str, float] = Counter()  # type: ignore[assignment]
    kin_named: set[str] = set()
    if len(concepts) > 1:
        for label, concept in concepts.items():
            for ancestor, distance in concept.ancestors.items():
                if ancestor in concepts:
                    below[ancestor] += (covers.get(label, 0) / best) ** 2 * DECAY ** (distance - 1)
                    above[label] = max(above[label], covers.get(ancestor, 0) / best)
                    if label in known.in_document:
                        kin_named.add(ancestor)
    of_concepts = {}
    for label, concept in concepts.items():
        # The words of all the concept's names, and not only of the nearest one.
        lacks = [
            (word, 1 - similarity)
            for word, similarity in zip(wording.words, covered.get(label, ()), strict=False)
            if similarity < 1 and f" {word.stem} " not in concept.stems
        ]
        of_concepts[label] = {
            "concept_cover": (label in covered)
            * (1 - sum([word.weight * gap for word, gap in lacks]) / wording.weight),
            "concept_lacks": min(sum([gap > 0.4 for _, gap in lacks]), 3),
            "concept_whole": label in covered and not any(gap > 0.4 for _, gap in lacks),
            "like_preferred": _likeness(term.key, concept),
            "synonyms": log(concept.synonyms),
            "children": log1p(concept.children),
            "rivals_below": log1p(below[label]),
            "rival_above": above[label],
            "rare": concept.is_rare,
            "kin_in_document": label in kin_named,
        }
    rows = []
    for candidate, comparison in compared:
        row = _by_words(term, wording, candidate, comparison, best) if comparison else {"only_in_document": 1}
        row["inexact"] = 1
        row.update(of_concepts.get(candidate.name.label, ()))
        rows.append(row)
    return rows


def _by_words(
    term: Term, wording: Wording, candidate: Candidate, comparison: Comparison, best: float
) -> Features:
    name, words, similarities, stages = (
        candidate.name,
        wording.words,
        comparison.similarities,
        candidate.stages,
    )
    term_cover, name_cover, term_only, name_only = (
        comparison.term_cover,
        comparison.name_cover,
        comparison.term_only,
        comparison.name_only,
    )
    head = 1 if wording.head is None else similarities[wording.head]
    row: Features = {
        "term_cover": term_cover,
        "name_cover": name_cover,
        "both_cover": term_cover * name_cover,
        "behind_best": best - term_cover * name_cover,
        "likeness": Indel.normalized_similarity(term.loose, name.key),
        "head": head,
        "one_word": len(words) == 1,
        "preferred": name.is_preferred,
    }
    if stages[0] != "approximate":
        row.update(dict.fromkeys(stages, 1))
        row.pop("approximate", None)
        row.pop("document", None)
    if name.relation != "same":
        row["related_name"] = 1
    if len(name.key) <= 4 and all(map(str.isupper, name.spellings)):
        row["short_name"] = 1
    for _, kind in comparison.pairs.values():
        if counted := _COUNTED_LINKS.get(kind):
            row[counted] = row.get(counted, 0) + 1
    if comparison.contrast:
        row["contrast"] = 1
    if comparison.unshared:
        gaps = [(word, 1 - similarity) for word, similarity in comparison.unshared]
        row["name_gap"] = min(sum([gap * (1 - word.droppable) for word, gap in gaps]), 4)
        row["name_gap_weight"] = log1p(sum([gap * (1 - word.droppable) * word.weight for word, gap in gaps]))
    if name_only:
        row["name_marker"] = any(word.role for word in name_only)
        preferred = beginnings(candidate.concept.name if candidate.concept else "")
        row["not_in_preferred"] = not any(word.stem[:5] in preferred for word in name_only)
        row["name_narrows"] = max([word.broadening for word in name_only])
        row["name_head_lost"] = name_only[-1].stem == name.stems[-1] and "," not in name.key
        if around := term.mention.around:
            row["words_nearby"] = sum([word.stem in around.nearby for word in name_only]) / len(name_only)
    else:
        row["name_inside"] = 1
    if not term_only:
        row["term_inside"] = 1
        row["same_words"] = not name_only
        return row
    lost = [words[place] for place in term_only]
    gaps = [(words[place], (1 - similarities[place]) * (1 - words[place].droppable)) for place in term_only]
    row["term_gap"] = min(sum([gap for _, gap in gaps]), 4)
    row["term_gap_weight"] = log1p(sum([gap * word.weight for word, gap in gaps]))
    row["lost_markers"] = min(sum([word.role == "marker" for word in lost]), 2)
    row["lost_negation"] = any(word.role in ("negates", "changes") for word in lost)
    row["lost_unknowns"] = min(
        sum([not (word.is_known or word.is_modifier or word.role) for word in lost]), 2
    )
    row["lost_rarities"] = min(sum([not word.is_modifier for word in lost]), 2)
    if not name_only:
        broadening = min([word.broadening for word in lost])
        row["broadening"] = max(min(log(broadening / (1 - broadening)), 3), -3)
        row["broader_head"] = head > 0.75
        row["broader_ends"] = wording.stems[-len(name.stems) :] == name.stems
        row["broader_cover"] = term_cover
        row["broader_leaf"] = not (candidate.concept and candidate.concept.children)
        row["broader_half"] = any(similarities[place] for place in term_only)
        row["broader_body"] = bool(
            candidate.concept and candidate.concept.types and candidate.concept.types[0] in ANATOMY
        )
    return row


def _add_context(row: Features, term: Term, candidate: Candidate, known: Known) -> None:
    name, around, is_exact = candidate.name, term.mention.around, "exact" in row
    if term.is_written_out and name.label in known.as_written:
        row["short_form_agrees"] = 1
    if around:
        if name.label in known.in_document:
            row["exact_in_document" if is_exact else "in_document"] = 1
        if "document" in candidate.stages:
            row["beside" if name.key == around.beside else "short_for"] = 1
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
