"""Merge the concepts that are one thing under one title, and say which id each lost one now has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from starter_additions import DISORDERS, Release, key
from starter_merge import KEPT_APART, SOURCE_ORDER
from starter_rrf import Row, atom_row

ICD = "ICD10CM"


def merge_duplicates(release: Release) -> dict[str, str]:
    """Move each duplicate's names, types and links to its survivor. Returns the survivors by lost id."""
    titles = [row for row in release.names if row[12] in ("PT", "HT")]
    found = dict([*_repeated_headings(release, titles), *_same_disorders(release, titles)])
    survivors = {}
    for lost in sorted(found):
        survivors[lost] = found[lost]
        while survivors[lost] in found:
            survivors[lost] = found[survivors[lost]]
    release.names = [
        atom_row(survivors[row[0]], *row[11:15], is_preferred=False) if row[0] in survivors else row
        for row in release.names
    ]
    release.types = [(survivors.get(row[0], row[0]), *row[1:]) for row in release.types]
    links = [
        (survivors.get(row[0], row[0]), *row[1:4], survivors.get(row[4], row[4]), *row[5:])
        for row in release.links
    ]
    release.links = [row for row in links if row[0] != row[4]]
    return survivors


def _repeated_headings(release: Release, titles: list[Row]) -> Iterator[tuple[str, str]]:
    """A heading that is the only child of a heading with its title, as T36.4X is of T36.4.

    A child with siblings covers less than its parent, whatever its title: H10.89 is H10.8 without H10.81.
    """
    headings = {row[0]: row[14].lower() for row in titles if row[12] == "HT" and _is_icd_only(row[0])}
    links = {(row[0], row[4]) for row in release.links if row[10] == ICD and row[0] != row[4]}
    children = Counter(parent for _, parent in links)
    for child, parent in links:
        if children[parent] == 1 and child in headings and headings[child] == headings.get(parent):
            yield child, parent


def _same_disorders(release: Release, titles: list[Row]) -> Iterator[tuple[str, str]]:
    """Disorders that different sources give the same title. Synonyms and acronyms do not count."""
    disorders = {row[0] for row in release.types if row[1] in DISORDERS}
    disorders |= {row[0] for row in titles if row[11] in ("MONDO", "HPO")}
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    named, categories = defaultdict(set), defaultdict(set)
    for concept_id, *_, source, _, code, title in (row[:15] for row in titles):
        if concept_id in disorders and not title.isupper():
            # In ICD-10-CM alone, words in brackets do not change what is meant.
            plain = key(title if source == ICD else re.sub(r"[][()]", "", title))
            named[plain].add(concept_id)
            if source != ICD:
                entries[concept_id][source] = code
            elif "-" not in code:  # a block is no category
                categories[plain].add(code[:3])
    for plain, concepts in named.items():
        others = sorted(concepts & entries.keys(), key=lambda each: _seniority(each, entries[each]))
        if others and _are_one([entries[each] for each in others]):
            # A title that several categories have is read under its heading, and names none of them alone.
            coded = filter(_is_icd_only, concepts) if len(categories[plain]) <= 1 else ()
            yield from ((lost, others[0]) for lost in (*others[1:], *coded))


def _are_one(concepts: list[dict[str, str]]) -> bool:
    """Whether no source tells the concepts apart. Each is given as its code by source."""
    sources = [source for concept in concepts for source in concept]
    codes = {code for concept in concepts for code in concept.values()}
    return len(sources) == len(set(sources)) and not any(pair <= codes for pair in KEPT_APART)


def _seniority(concept_id: str, codes: dict[str, str]) -> tuple[bool, list[bool], str]:
    """A CUI survives, else the id of the first source."""
    return not re.fullmatch(r"C\d{7}", concept_id), [each not in codes for each in SOURCE_ORDER], concept_id


def _is_icd_only(concept_id: str) -> bool:
    return concept_id.startswith(f"{ICD}:")
