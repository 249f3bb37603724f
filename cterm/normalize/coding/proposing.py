"""Propose: the entries that share most with a diagnosis, and the codes of its concept."""

from collections.abc import Sequence
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from cterm.normalize.coding.book import PLACE_BITS, CodeBook, Entry, Listing, book_of
from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.wordings import Wording
from cterm.normalize.tables import DECAY, Tables
from cterm.settings import ICD10CM

_NEAREST, _OF_A_CATEGORY = 60, 12
_LEAST_CONFIDENCE, _HELD = 0.05, 0.85


class Proposed(NamedTuple):
    """What may lead to a diagnosis's code."""

    entries: list[Entry]
    category_covers: dict[str, float]  # how much of the term all the entries of a category have together
    concept_codes: dict[str, float]  # the codes of its candidate concepts, each with the concept's confidence
    ancestor_codes: dict[str, float]


def propose(diagnoses: Sequence[Diagnosis], tables: Tables) -> list[Proposed]:
    """For each diagnosis."""
    book = book_of(tables.db)
    listings = book.listings([stem for each in diagnoses for stem in each.meanings if stem in book.weights])
    nearest = [_nearest(each, listings) for each in diagnoses]
    entries = book.entries([entry_id for ids, _ in nearest for entry_id in ids])
    proposed = []
    for diagnosis, (ids, covers), (own, above) in zip(diagnoses, nearest, _codes(diagnoses, tables, book), strict=True):
        found = [entries[each] for each in ids] + _of_concept(diagnosis, own, above)
        categories = {each.code[:3] for each in found}
        proposed.append(Proposed(found, {each: covers.get(book.numbers[each], 0.0) for each in categories}, own, above))
    book.categories([each.code[:3] for some in proposed for each in some.entries])
    return proposed


def _nearest(diagnosis: Diagnosis, listings: dict[str, Listing]) -> tuple[list[int], dict[int, float]]:
    """The ids of the nearest entries, and each category's cover by its number."""
    total, leads = sum(diagnosis.weights), []
    for stem, meanings in diagnosis.meanings.items():
        for each in meanings if stem in listings else ():
            weight = sum([diagnosis.weights[place] for place in each.places]) / total
            # The stems of a phrase add up, and rival meanings of a word do not.
            slot = each.places[0] * 4 + min(list(each.shares).index(stem), 3)
            leads.append((-each.similarity * each.shares[stem] * weight, stem, slot, each.similarity))
    if not leads:
        return [], {}
    leads.sort()
    postings = np.concatenate([listings[stem].postings for _, stem, _, _ in leads])
    if not len(postings):
        return [], {}
    sizes = [len(listings[stem].postings) for _, stem, _, _ in leads]
    lead = np.repeat(np.arange(len(leads)), sizes)
    values, slots, similarities = (np.array([each[column] for each in leads]) for column in (0, 2, 3))
    keys, first = np.unique((postings >> 8) << 7 | slots[lead], return_index=True)
    ids, starts = np.unique(keys >> 7, return_index=True)
    of_term = np.add.reduceat(-values[lead[first]], starts).clip(max=1)
    of_entry = np.add.reduceat((postings[first] & 255) * similarities[lead[first]], starts).clip(max=255) / 255
    nearness = of_entry**1.5 * (of_term + 0.05)
    near = np.flatnonzero(nearness >= 0.1 * nearness.max())
    chosen, counts = [], dict[int, int]()
    for entry_id in ids[near[np.argsort(-nearness[near].round(6), kind="stable")[: 5 * _NEAREST]]].tolist():
        counts[entry_id >> PLACE_BITS] = counts.get(entry_id >> PLACE_BITS, 0) + 1
        if counts[entry_id >> PLACE_BITS] <= _OF_A_CATEGORY:
            chosen.append(entry_id)
    # A short entry that the term holds whole may give its second code.
    held = np.flatnonzero(of_entry >= _HELD)
    firsts = {each >> PLACE_BITS: each for each in ids[held[np.argsort(of_term[held].round(6), kind="stable")]].tolist()}
    chosen = list(dict.fromkeys(chosen[:_NEAREST] + [*firsts.values()][-_OF_A_CATEGORY:]))
    best = np.zeros(((ids[-1] >> PLACE_BITS) + 1, slots.max() + 1))
    np.maximum.at(best, (keys >> 7 + PLACE_BITS, keys & 127), -values[lead[first]])
    return chosen, dict(enumerate(best.sum(axis=1).clip(max=1).tolist()))


def _codes(
    diagnoses: Sequence[Diagnosis], tables: Tables, book: CodeBook
) -> list[tuple[dict[str, float], dict[str, float]]]:
    """The codes of each term's likely concepts, and those of the best one's ancestors."""
    likely = [
        {each.concept_id: each.confidence for each in own.answer.candidates if each.confidence >= _LEAST_CONFIDENCE}
        for own in diagnoses
    ]
    above = [
        {id: answer.confidence * DECAY ** (distance - 1) for id, distance in answer.concept.ancestors.items()}
        if (answer := each.answer).concept and answer.is_sure
        else {}
        for each in diagnoses
    ]
    codes = tables.codes([concept_id for each in likely + above for concept_id in each])

    def coded(concepts: dict[str, float]) -> dict[str, float]:
        return {
            each.code: confidence
            for concept_id, confidence in sorted(concepts.items(), key=lambda each: each[1])
            for each in codes[concept_id]
            if each.source == ICD10CM and each.code[:3] in book.numbers and "-" not in each.code
        }

    return list(zip(map(coded, likely), map(coded, above), strict=True))


def _of_concept(diagnosis: Diagnosis, own: dict[str, float], above: dict[str, float]) -> list[Entry]:
    """A sure concept is an entry for its codes, or else for its parents', with the words that named it."""
    answer = diagnosis.answer
    if not (answer.concept and answer.is_sure and answer.relation in ("same", "broader")) or answer.concept_ids[1:]:
        return []
    words = zip(diagnosis.written, diagnosis.stems, strict=True)
    wording = Wording(tuple((stem,) for word, stem in words if word not in answer.unmatched_words), frozenset())
    for source, codes, path in ("concept", own, "The concept"), ("ancestor", above, "A parent of"):
        found = sorted(code for code, confidence in codes.items() if confidence == answer.confidence)
        # Several codes of a category are the concept's kinds.
        starts = [commonprefix(list(each)).rstrip(".") for _, each in groupby(found, lambda code: code[:3])]
        if starts and wording.required:
            return [Entry(code, source, f"{path} {answer.concept.name}", wording) for code in starts[:4]]
    return []
