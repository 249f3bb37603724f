"""Propose: the entries that share most with a diagnosis, and the codes of its concept."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cterm.normalize.coding.book import PLACE_BITS, WHOLE_SHARE, CodeBook, Entry, Listing, book_of
from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.wordings import Wording
from cterm.normalize.tables import DECAY, Tables
from cterm.settings import ICD10CM
from cterm.text.spelling import shared_start

_NEAREST, _OF_A_CATEGORY = 40, 8
_LEAST_CONFIDENCE, _LEAST_HELD, _HELD = 0.05, 0.25, 0.75


class Proposed(NamedTuple):
    """What may lead to a diagnosis's code."""

    entries: list[Entry]
    category_covers: dict[str, float]  # how much of the term all the entries of a category have together
    concept_codes: dict[str, float]  # the codes of its candidate concepts, each with the concept's confidence


def propose(diagnoses: Sequence[Diagnosis], tables: Tables) -> list[Proposed]:
    """For each diagnosis."""
    book = book_of(tables.db)
    listings = book.listings([stem for each in diagnoses for stem in each.meanings if stem in book.weights])
    nearest = [_nearest(each, listings) for each in diagnoses]
    entries = book.entries([entry_id for ids, _ in nearest for entry_id in ids])
    proposed = []
    for diagnosis, (ids, covers), (own, above) in zip(
        diagnoses, nearest, _codes(diagnoses, tables, book), strict=True
    ):
        found = [entries[each] for each in ids] + _of_concept(diagnosis, own, above)
        categories = {each.code[:3] for each in found}
        proposed.append(
            Proposed(found, {each: covers.get(book.numbers[each], 0.0) for each in categories}, own)
        )
    book.categories([each.code[:3] for some in proposed for each in some.entries])
    return proposed


def _nearest(diagnosis: Diagnosis, listings: dict[str, Listing]) -> tuple[list[int], dict[int, float]]:
    """The ids of the nearest entries, and each category's cover by its number."""
    stems = [stem for stem in diagnosis.meanings if stem in listings and len(listings[stem].postings)]
    if not stems:
        return [], {}
    # A row for each stem: how far it accounts for each word, alone or as one of a phrase.
    alone, partly = np.zeros((2, len(stems), len(diagnosis.stems)), np.float32)
    similarities = np.zeros(len(stems), np.float32)
    for row, stem in enumerate(stems):
        for each in diagnosis.meanings[stem]:
            values = alone if len(each.shares) == 1 else partly
            for place in each.places:
                values[row, place] = max(values[row, place], each.similarity * each.shares[stem])
            similarities[row] = max(similarities[row], each.similarity)
    postings = np.concatenate([listings[stem].postings for stem in stems])
    order = np.argsort(postings, kind="stable")
    rows = np.repeat(np.arange(len(stems)), [len(listings[stem].postings) for stem in stems])[order]
    postings = postings[order]
    owners, words = postings >> 8, np.flatnonzero(np.diff(postings, prepend=-1))
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    said = (postings[words] & WHOLE_SHARE) * np.maximum.reduceat(similarities[rows], words) ** 2
    of_entry = (np.add.reduceat(said, np.searchsorted(words, starts)) / WHOLE_SHARE).clip(max=1)
    # Most entries have one common word of the term and little else.
    kept = np.repeat(of_entry >= min(_LEAST_HELD, of_entry.max()), np.diff(starts, append=len(owners)))
    of_entry, owners, rows = of_entry[kept[starts]], owners[kept], rows[kept]
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    ids, weights = owners[starts], np.array(diagnosis.shares)
    covers = np.maximum(
        np.maximum.reduceat(alone[rows], starts), np.add.reduceat(partly[rows], starts).clip(max=0.9)
    )
    of_term = (covers @ weights).round(4)
    nearness = (of_entry**1.5 * (of_term + 0.05)).round(4)
    near = np.flatnonzero(nearness >= 0.15 * nearness.max())
    chosen: list[int] = []
    counts = Counter[int]()
    for entry_id in ids[near[np.argsort(-nearness[near], kind="stable")[: 5 * _NEAREST]]].tolist():
        counts[entry_id >> PLACE_BITS] += 1
        is_first = not chosen or chosen[0] >> PLACE_BITS == entry_id >> PLACE_BITS
        if counts[entry_id >> PLACE_BITS] <= _OF_A_CATEGORY * (1 + is_first):
            chosen.append(entry_id)
    # A short entry that the term holds whole may give its second code.
    held = np.flatnonzero(of_entry >= _HELD)
    fullest = {
        each >> PLACE_BITS: each for each in ids[held[np.argsort(of_term[held], kind="stable")]].tolist()
    }
    firsts = np.flatnonzero(np.diff(ids >> PLACE_BITS, prepend=-1))
    by_category = (np.maximum.reduceat(covers, firsts) @ weights).round(4)
    return (
        list(dict.fromkeys(chosen[:_NEAREST] + [*fullest.values()][-_OF_A_CATEGORY:])),
        dict(zip((ids[firsts] >> PLACE_BITS).tolist(), by_category.tolist(), strict=True)),
    )


def _codes(
    diagnoses: Sequence[Diagnosis], tables: Tables, book: CodeBook
) -> list[tuple[dict[str, float], dict[str, float]]]:
    """The codes of each term's likely concepts, and those of the best one's ancestors."""
    likely = [
        {
            each.concept_id: each.confidence
            for each in own.answer.candidates
            if each.confidence >= _LEAST_CONFIDENCE
        }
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
    if not (concept := diagnosis.concept):
        return []
    wording = Wording(tuple((diagnosis.stems[place],) for place in diagnosis.matched), frozenset())
    for source, codes, path in ("concept", own, "The concept"), ("ancestor", above, "A parent of"):
        found = sorted(code for code, confidence in codes.items() if confidence == answer.confidence)
        # Several codes of a category are the concept's kinds.
        starts = [shared_start(list(each)).rstrip(".") for _, each in groupby(found, lambda code: code[:3])]
        if starts and wording.required:
            return [Entry(code, source, f"{path} {concept.name}", wording) for code in starts[:4]]
    return []
