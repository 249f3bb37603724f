"""Make whole terms of the names of disorders."""

import re
from dataclasses import replace
from itertools import groupby

from cterm.annotation.phrases import phrase_of
from cterm.annotation.spans import OWNER, Notes, Span
from cterm.normalize.asserted import is_disease
from cterm.normalize.coding.explain import attributes_of
from cterm.normalize.coding.word_lists import word_lists
from cterm.normalize.kinds import ANATOMY
from cterm.normalize.tables import Concept
from cterm.text.words import content_words, fold, stem

# Fluids and cells are no sites.
_SITES = frozenset([*ANATOMY, "Spec Anatomic Site"]) - {"T031", "T025", "T026"}
_HARM = re.compile(
    r"(?i) (?:abuse|dependence|addiction|use disorder|withdrawal|overdose|toxicity|intoxication)\b"
)


class Phrases:
    """The phrases of a batch's disorders. Each has the concept of its name, and may be just that."""

    def __init__(self, batch: Notes, mentions: list[Span]) -> None:
        self._batch, self._mentions, self._sites = batch, mentions, _sites(batch)
        self._barred: list[set[int]] = [set() for _ in batch.notes]  # what no phrase may take in
        self.of_names: dict[Span, Span] = {}
        for number, group in groupby(mentions, key=lambda each: each.note):
            own = list(group)
            shared = {at for each in own if each.way == "coordinated" for at in range(each.start, each.end)}
            for each in own:
                self._barred[number].update(
                    () if _is_site(each.answer.concept) else range(each.start, each.end)
                )
            for name in (each for each in own if is_disease(each.answer)):
                ends = name.ends if name.start in shared else self._widened(number, *name.ends)
                self.of_names[name] = name if ends == name.ends else self._phrase(name, *ends)

    def unnamed(self) -> list[Span]:
        """What only a coder's index may know: an injury with its site, and a substance with its harm."""
        batch, tokens, injuries = self._batch, self._batch.tokens, word_lists().injuries
        found = [
            batch.term(each.note, each.start, harm.end())
            for each in self._mentions
            if each not in self.of_names and (harm := _HARM.match(batch.notes[each.note].text, each.end))
        ]
        for note, start, end, word in zip(
            tokens.notes, tokens.starts, tokens.ends, tokens.words, strict=True
        ):
            if stem(word.lower()) in injuries and start not in self._barred[note]:
                ends = self._widened(note, start, end)
                found += [batch.term(note, *ends)] * (ends != (start, end))
        return found

    def adds_site(self, name: Span) -> bool:
        """Whether a name's phrase has a body part that the name lacks."""
        added = set(range(*self.of_names[name].ends)).difference(range(*name.ends))
        return not self._sites[name.note].isdisjoint(added)

    def _widened(self, note: int, start: int, end: int) -> tuple[int, int]:
        ends = phrase_of(self._batch.notes[note], start, end, self._sites[note], self._barred[note])
        self._barred[note].update(range(*ends))
        return ends

    def _phrase(self, name: Span, start: int, end: int) -> Span:
        phrase, answer = self._batch.term(name.note, start, end), name.answer
        around = " ".join(
            self._batch.written_out(name.note, *each)[0] for each in [(start, name.start), (name.end, end)]
        )
        phrase.sense, phrase.answer = (
            name.sense,
            replace(
                answer,
                evidence=f'"{name.term}": {answer.evidence}',
                relation="broader" if answer.relation == "same" else answer.relation,
                unmatched_words=list(
                    dict.fromkeys([*content_words(fold(OWNER.sub("", around))), *answer.unmatched_words])
                ),
                attributes=attributes_of(phrase.term) or None,
            ),
        )
        return phrase


def _is_site(concept: Concept | None) -> bool:
    return concept is not None and not _SITES.isdisjoint(concept.types)


def _sites(batch: Notes) -> list[set[int]]:
    """For each note, the places that name a body part, whichever types were asked for."""
    sited = {
        checksum for checksum, own in batch.names.items() if any(_is_site(concept) for _, concept in own)
    }
    sites: list[set[int]] = [set() for _ in batch.notes]
    for span in batch.spans:
        is_near = span.way == "varied" and not _is_site(span.answer.concept)
        if not (is_near or span.way == "coordinated" or sited.isdisjoint(span.names)):
            sites[span.note].update(range(span.start, span.end))
    return sites
