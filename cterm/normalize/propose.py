"""Propose: run the stages, and turn the keys that they guess into candidates.

In Kate's system every stage settles the terms that it finds candidates for. Otherwise `exact` does, so that
no similar name outranks a synonym. The later stages pool their candidates, and if `edit`, `reorder` or `slip`
finds a close match, the slower stages are skipped.
"""

from collections.abc import Callable, Sequence
from functools import partial

from rapidfuzz.distance import Levenshtein

from cterm.normalize.links import link_look_alikes, link_paraphrases, link_to_candidates, word_terms
from cterm.normalize.restrictions import Restrictions
from cterm.normalize.rewrites import rewrites_of
from cterm.normalize.stages import approximate, document, edit, exact, hierarchy, reorder, slip, subconcept
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Candidate, Proposal, Term
from cterm.records import SEPARATOR
from cterm.settings import Settings


class Proposer:
    """The stages of some settings."""

    def __init__(self, tables: Tables, settings: Settings, restrictions: Restrictions) -> None:
        self._tables, self._settings, self._restrictions = tables, settings, restrictions

    def propose(self, terms: Sequence[Term]) -> None:
        """Give the terms their candidates."""
        left = [term for term in terms if term.key]
        self._by_keys("exact", left, partial(exact.propose, tables=self._tables))
        left = [term for term in left if not term.candidates and not _is_defined(term)]
        if self._settings.is_paper:
            self._by_keys("edit", left, self._edit)
            self._run("subconcept", [term for term in left if not term.candidates], subconcept.propose)
        elif left:
            self._among_given([term for term in left if term.mention.names])
            self._far(self._near([term for term in left if not term.mention.names]))

    def _among_given(self, terms: list[Term]) -> None:
        """A note's spans come with their names, so these are only compared."""
        tables = self._tables
        word_terms(terms, tables)
        self._run("reorder", terms, reorder.propose)
        terms = [term for term in terms if not term.candidates]
        self._by_keys("edit", terms, self._edit, again=False)
        link_look_alikes([term.wording for term in terms if term.wording], tables, known=False)
        self._run("slip", terms, slip.propose)
        self._run("approximate", terms, approximate.propose_given)
        link_to_candidates(terms, tables)

    def _near(self, left: list[Term]) -> list[Term]:
        """Run the quick stages, and return the terms that have no close match."""
        tables = self._tables
        word_terms(left, tables)
        self._by_keys("edit", left, self._edit, again=False)
        self._run("reorder", left, reorder.propose)
        left = [term for term in left if not _has(term, "reorder")]
        self._run("slip", left, slip.propose_turned)
        word_terms([term.mend() for term in left if len(term.candidates) == 1 and _has(term, "slip")], tables)
        left = [term for term in left if not term.is_mended]
        self._run("approximate", left, approximate.propose_inside)
        left = [term for term in left if not _is_inside_leaf(term)]
        self._by_keys("edit", left, self._edit, first=False)
        link_look_alikes([term.wording for term in left if term.wording], tables, known=False)
        self._run("slip", left, slip.propose)
        return [term for term in left if not _is_close(term)]

    def _far(self, left: list[Term]) -> None:
        tables, stages = self._tables, self._settings.stages
        if {"double_edit", "subconcept", "approximate"}.intersection(stages):
            link_look_alikes([term.wording for term in left if term.wording], tables, known=True)
            link_paraphrases([term.wording for term in left if term.wording], tables)
        self._by_keys("double_edit", left, self._double_edit)
        self._run("subconcept", left, subconcept.propose)
        self._run("approximate", left, approximate.propose)
        if left and "approximate" in stages and tables.has_hierarchy:
            self._resolve("hierarchy", hierarchy.propose(left, tables), is_loose=False)
        self._run("document", left, document.propose)

    def _edit(self, terms: list[Term], keys: list[str]) -> list[Proposal]:
        return edit.propose(terms, rewrites_of(self._tables, self._settings).once(keys))

    def _double_edit(self, terms: list[Term], keys: list[str]) -> list[Proposal]:
        return edit.propose(terms, rewrites_of(self._tables, self._settings).twice(keys))

    def _run(
        self, stage: str, terms: list[Term], propose: Callable[[list[Term], Tables], list[Proposal]]
    ) -> None:
        if terms and stage in self._settings.stages:
            self._resolve(stage, propose(terms, self._tables), is_loose=False)

    def _by_keys(
        self,
        stage: str,
        terms: list[Term],
        propose: Callable[[list[Term], list[str]], list[Proposal]],
        *,
        first: bool = True,
        again: bool = True,
    ) -> None:
        """Run a stage `first` on the terms' keys and, where those miss, `again` on their loose keys."""
        if not terms or stage not in self._settings.stages:
            return
        if first:
            self._resolve(stage, propose(terms, [term.key for term in terms]), is_loose=False)
        if again and (left := [term for term in terms if not _has(term, stage) and term.loose != term.key]):
            self._resolve(stage, propose(left, [term.loose for term in left]), is_loose=True)

    def _resolve(self, stage: str, proposals: list[Proposal], *, is_loose: bool) -> None:
        """Add the candidates that some proposals lead to."""
        rows = self._tables.names([each.checksum for each in proposals])
        named = [
            (each, name, name.label.partition(SEPARATOR)[0])
            for each in proposals
            for name in rows[each.checksum]
            if each.key is None or each.key == name.key
        ]
        concepts = self._tables.concepts([concept_id for _, _, concept_id in named if concept_id])
        origins = self._settings.exact_origins if stage == "exact" else ("training", "vocabulary")
        in_training, in_vocabulary = "training" in origins, "vocabulary" in origins
        allows = self._restrictions.allows
        for (term, _, _, rewrites, parts), name, concept_id in named:
            mentions, hidden, concept = (
                name.mentions * in_training,
                term.mention.hidden,
                concepts.get(concept_id),
            )
            if mentions and hidden:
                mentions -= hidden.names[name.key, name.label]
            # "No concept" is a label for the very term, and for nothing that resembles it.
            is_allowed = (
                allows(concept, term.mention.types) if concept else stage == "exact" and not name.label
            )
            if not is_allowed or not (mentions or (in_vocabulary and name.spellings)):
                continue
            candidate = term.candidates.get((name.key, name.label))
            if candidate is None:
                term.candidates[name.key, name.label] = Candidate(
                    name, concept, [stage], mentions, is_loose, rewrites, parts
                )
            elif stage not in candidate.stages:
                candidate.stages.append(stage)


def _is_defined(term: Term) -> bool:
    """Whether the document defines the term's short form, so that only its long form is worth guessing at."""
    written_out = term.mention.written_out
    return not term.is_written_out and written_out is not None and written_out.origin == "definition"


def _has(term: Term, stage: str) -> bool:
    return bool(term.candidates) and any(stage in each.stages for each in term.candidates.values())


def _is_inside_leaf(term: Term) -> bool:
    """Whether the term only modifies the name of a concept that has no kinds: no other can be nearer."""
    inside = [each.concept for each in term.candidates.values() if "approximate" in each.stages]
    return bool(inside) and not any(concept and concept.children for concept in inside)


def _is_close(term: Term) -> bool:
    """Whether a candidate is one mended word away or, in a long term with an unknown word, one letter."""
    if _has(term, "slip"):
        return True
    if len(term.loose) <= 8 or not term.wording or all(word.is_known for word in term.wording.words):
        return False
    return any(Levenshtein.distance(key, term.key, score_cutoff=1) <= 1 for key, _ in term.candidates)
