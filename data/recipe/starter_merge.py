"""Join the sources' entries into concepts, and give each concept an id.

A concept holds at most one entry of each source. Each source has already told its own entries
apart, so this is what stops a run of links from chaining distinct concepts together.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations

from starter_sources import Entry

# Whose code becomes the id when there is no CUI, and whose semantic types are used.
SOURCE_ORDER = ("MSH", "MONDO", "HPO")

# Common conditions that the sources link although they differ (model-chosen, from samples).
KEPT_APART = (
    {"MONDO:0005300", "D007676"},  # chronic kidney disease, and its end stage
    {"HP:0032505", "D011818"},  # hydrophobia, rabies
    {"HP:0003118", "D003480"},  # high cortisol, Cushing syndrome
    {"HP:0000722", "MONDO:0008114"},  # compulsive behaviors, obsessive-compulsive disorder
)

Concept = tuple[Entry, ...]
"""Entries that mean the same, in `SOURCE_ORDER`."""

Link = frozenset[Entry]


def merge(entries: list[Entry]) -> dict[str, Concept]:
    """Concepts by id. The order of the entries does not matter."""
    concept_of: dict[Entry, Concept] = {entry: (entry,) for entry in entries}
    for links in _links_by_strength(entries):
        joinable = [link for link in links if _joined(link, concept_of)]
        for link in sorted(_one_to_one(joinable), key=sorted):
            if concept := _joined(link, concept_of):
                concept_of.update(dict.fromkeys(concept, concept))
    return _identify(set(concept_of.values()))


def all_names(entry: Entry) -> set[str]:
    """The entry's label and synonyms, in lower case."""
    return {entry.label.lower(), *(name.lower() for _, name in entry.synonyms)}


def exact_names(entry: Entry) -> set[str]:
    """The lower-cased names that are known to mean just what the entry means."""
    # The wheel mixes Mondo's exact synonyms with its related ones.
    return {entry.label.lower()} if entry.source == "MONDO" else all_names(entry)


def _links_by_strength(entries: list[Entry]) -> list[set[Link]]:
    by_code = {(entry.source, entry.code): entry for entry in entries}
    referenced = {
        frozenset((entry, by_code[code]))
        for entry in entries
        for code in entry.references
        if code in by_code and code[0] != entry.source
    }
    same_cui = _sharing(entries, lambda entry: entry.cuis)
    same_label = _sharing(entries, lambda entry: [entry.label.lower()])
    # MeSH inverts and pluralizes its labels, and lists the plain form among a descriptor's terms.
    label_is_mesh_term = _sharing(
        entries,
        lambda entry: exact_names(entry) if entry.source == "MSH" else [entry.label.lower()],
    )
    # HPO calls some near misses exact, so its synonym alone is not enough.
    label_is_exact_name = {
        link
        for link in _sharing(entries, exact_names)
        if _names_a_label(link) and len(_shared_names(link)) > 1
    }
    crossed = referenced | same_cui
    # A few cross-references are wrong, so one counts only if the two entries also share a name.
    confirmed = {link for link in crossed if _shared_names(link)}
    return [
        crossed & same_label,
        crossed & label_is_mesh_term,
        same_label,
        label_is_mesh_term,
        confirmed,
        label_is_exact_name,
    ]


def _shared_names(link: Link) -> set[frozenset[str]]:
    first, second = ({_words(name) for name in all_names(entry)} for entry in link)
    return first & second


def _words(name: str) -> frozenset[str]:
    """A name's words, so that "speech disorder" and "diseases, speech" count as one name."""
    words = re.findall(r"\w+", name.replace("disorder", "disease"))
    return frozenset(word.removesuffix("s") for word in words)


def _names_a_label(link: Link) -> bool:
    first, second = link
    return first.label.lower() in exact_names(second) or second.label.lower() in exact_names(first)


def _sharing(entries: list[Entry], keys: Callable[[Entry], Iterable[str]]) -> set[Link]:
    """Pairs of entries, of different sources, that have a key in common, hyphens aside."""
    groups = defaultdict(list)
    for entry in entries:
        for key in {key.replace("-", " ") for key in keys(entry)}:
            groups[key].append(entry)
    return {
        frozenset((first, second))
        for group in groups.values()
        for first, second in combinations(group, 2)
        if first.source != second.source
    }


def _one_to_one(links: list[Link]) -> list[Link]:
    """The links in which neither entry has a second partner in the other's source."""
    partners = Counter((entry, other.source) for link in links for entry in link for other in link - {entry})
    return [
        link
        for link in links
        if all(partners[entry, other.source] == 1 for entry in link for other in link - {entry})
    ]


def _joined(link: Link, concept_of: dict[Entry, Concept]) -> Concept:
    """The concept that the link would make; empty if it would hold entries known to differ."""
    members = [member for entry in link for member in concept_of[entry]]
    if len({member.source for member in members}) < len(members):
        return ()
    # HPO calls a neoplasm by the name of its malignant kind.
    if any(each.source == "HPO" and re.search("(?i)neoplasm", each.label) for each in members) and any(
        each.label.endswith(" cancer") for each in members
    ):
        return ()
    codes = {member.code for member in members}
    if any(pair <= codes for pair in KEPT_APART):
        return ()
    return tuple(sorted(members, key=lambda member: SOURCE_ORDER.index(member.source)))


def _identify(concepts: set[Concept]) -> dict[str, Concept]:
    """Give each CUI to one concept at most; the rest take their first source's code.

    A claim is stronger when more of the concept's entries make it, then when Mondo does (it lists
    equivalents only), then when the concept has more entries. The lower CUI and code break ties.
    """
    claims = sorted(
        (
            -sum(cui in entry.cuis for entry in concept),
            not any(cui in entry.cuis for entry in concept if entry.source == "MONDO"),
            -len(concept),
            cui,
            concept,
        )
        for concept in concepts
        for cui in {cui for entry in concept for cui in _own_cuis(entry)}
    )
    by_id: dict[str, Concept] = {}
    without_id = set(concepts)
    for *_, cui, concept in claims:
        if cui not in by_id and concept in without_id:
            by_id[cui] = concept
            without_id.remove(concept)
    by_id.update({concept[0].code: concept for concept in without_id})
    return dict(sorted(by_id.items()))


def _own_cuis(entry: Entry) -> tuple[str, ...]:
    """None if HPO lists several: some are then only related (epilepsy's, for Seizure)."""
    return () if entry.source == "HPO" and len(entry.cuis) > 1 else entry.cuis
