"""Diagnoses against ICD-10-CM: find the wording that a term holds, then go down the tree."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.normalize.answer import Answer
from cterm.normalize.parts.cores import CoreFinder, Found, PartsAnswer
from cterm.normalize.parts.tree import Bag, Code, Descent, descend
from cterm.normalize.parts.word_lists import Words, read_table, tokens, word_lists
from cterm.normalize.parts.wordings import Term, read_term, read_wording

_NEAREST, _STARTS = 50, 8
_SITE_WEIGHT = 5.0
_DOUBTS = {"unsure": "uncertain", "denied": "denied"}


@dataclass(kw_only=True)
class Coding(PartsAnswer):
    """A reading with its code."""

    code: str
    has_own_concept: bool = False  # a history or an allergy is not the disease's concept


class _Way(NamedTuple):
    """One way to word a term: as it is written, written out, or by a name of its concept."""

    text: str
    trust: float
    linked: tuple[str, ...] = ()  # the codes that the vocabulary gives the concept
    extra: str = ""  # the words of the term that the concept leaves over

    @property
    def whole(self) -> str:
        return f"{self.extra} {self.text}"


class _Start(NamedTuple):
    merit: float
    code: str
    label: str
    way: _Way
    found: Found
    said: Bag
    covered: Bag


def read_diagnoses(db: Database, texts: list[str], answers: list[Answer]) -> list[Coding | None]:
    """The coding of each text, given its answer as a whole."""
    finder, terms = CoreFinder(db, "diagnoses"), [read_term(text) for text in texts]
    db.put(
        "diagnosed",
        pl.Series("concept_id", [row.concept.id for row in answers if row.concept], pl.String).to_frame(),
    )
    concepts = {id: (names, tuple(codes)) for id, names, codes in db.run("parts/concept_wordings").rows()}
    ways = [_ways(text, row, concepts) for text, row in zip(texts, answers, strict=True)]
    understood = list(map(_understood, texts, answers))
    worded = sorted({(way.whole, kept) for each, kept in zip(ways, understood, strict=True) for way in each})
    cores = finder.find([read_term(text).words for text, _ in worded], _NEAREST, [kept for _, kept in worded])
    found = dict(zip(worded, cores, strict=True))
    starts = [
        sorted(
            (start for way in each for start in _starts(way, found[way.whole, kept], term, finder)),
            key=lambda start: -start.merit,
        )[:_STARTS]
        for each, term, kept in zip(ways, terms, understood, strict=True)
    ]
    wanted = {start.code for each in starts for start in each}
    wanted.update(_histories().values() if any("context" in term.values for term in terms) else ())
    db.put("categories", pl.Series("category", sorted({code[:3] for code in wanted}), pl.String).to_frame())
    categories: dict[str, list[Code]] = defaultdict(list)
    for row in db.query("FROM classification WHERE left(code, 3) IN (FROM categories) ORDER BY code").rows():
        categories[row[0][:3]].append(Code(*row))
    return [_coding(term, each, categories, finder) for term, each in zip(terms, starts, strict=True)]


def _understood(text: str, answer: Answer) -> Words:
    """The words of a text that its sure concept accounts for."""
    left = read_term(" ".join(answer.unmatched_words)).words
    return tuple(word for word in read_term(text).words if word not in left) if answer.is_sure else ()


def _ways(text: str, answer: Answer, concepts: dict[str, tuple[list[str], tuple[str, ...]]]) -> list[_Way]:
    ways = [_Way(text, 1.0)]
    if answer.long_form:
        ways.append(_Way(answer.long_form, 0.97))
    is_one = len(answer.concept_ids) == 1 and answer.concept_ids[0] in concepts
    if is_one and answer.is_sure and answer.relation in ("same", "broader"):
        names, codes = concepts[answer.concept_ids[0]]
        extra = " ".join(answer.unmatched_words)
        ways += [
            _Way(name, 0.85 if place else 0.9, () if place else codes, extra)
            for place, name in enumerate(names)
        ]
    return ways


def _marks(term: Term) -> Bag:
    """The words by which a term is a history or an allergy."""
    return frozenset(word_lists("diagnoses").words(term.values.get("context", "")))


def _starts(way: _Way, found: Found, term: Term, finder: CoreFinder) -> list[_Start]:
    """The wordings that the way holds, each with the share of it that they cover."""
    everything, marks = frozenset(found.words), _marks(term)
    said = everything - word_lists("diagnoses").minor or everything
    written = set(tokens(way.whole))
    options = [(code, way.text, said - frozenset(read_term(way.extra).words), 0.06) for code in way.linked]
    for core in found.cores:
        wording = read_wording(core.label)
        # "Diseases of lips" is no reading of "lip laceration", nor "Down syndrome" of "found down".
        is_bare = len(wording.words) == 1 < len(said) and bool(
            re.search("(?i)disease|disorder|syndrome", core.label)
        )
        is_bare = (
            is_bare
            and not re.search("(?i)dis|syn", way.text)
            and any(not word_lists("diagnoses").knows(word) for word in said - wording.words)
        )
        if not wording.lacks(everything) and not wording.denied & said and not is_bare:
            # Of two wordings that cover as much, the one with least besides.
            besides = 0.01 * len(wording.words - everything) + 0.03 * sum(
                bool(each - everything) for each in wording.needed
            )
            besides += 0.005 * len(written.difference(tokens(core.label)))
            options.append((core.target, core.label, said & wording.words, min(besides, 0.09)))
    starts = []
    for code, label, covered, doubt in options:
        share = _share(covered | marks, said, finder) + 0.2 * bool(marks and marks <= covered)
        # The chapters of pregnancy, newborns and external causes need a term that says all of it.
        doubt += 0.02 * (code[0] in "OPQVWXYZ") + 0.2 * (code[0] in "OPVWXY" and share < 1)
        starts.append(_Start(way.trust * share - doubt, code, label, way, found, said, covered))
    return starts


def _share(covered: Bag, said: Bag, finder: CoreFinder) -> float:
    """How much of a term some words cover. A side or severity that is left over counts for little."""
    lists = word_lists("diagnoses")
    slight = frozenset(
        word for word in said - covered if lists.knows(word) or len(word) == 1 or word.isdigit()
    )
    done = finder.weight(covered & said)
    return done / max(done + finder.weight(said - covered - slight) + 0.5 * len(slight), 0.01)


def _coding(
    term: Term, starts: list[_Start], categories: dict[str, list[Code]], finder: CoreFinder
) -> Coding | None:
    lists, marks = word_lists("diagnoses"), _marks(term)
    # A synonym finds the category, and the term's own words may settle the code.
    written = frozenset(term.words) - lists.minor
    results: list[tuple[float, _Start, Descent]] = []
    for start in starts:
        category = categories[start.code[:3]]
        code = next(each for each in category if each.code == start.code)
        descent = descend(code, category, start.said | written, start.covered, term.denied, finder.weight)
        gain = _share(descent.covered | marks, start.said, finder) - _share(
            start.covered | marks, start.said, finder
        )
        results.append(
            (
                start.merit
                + gain * start.way.trust
                + 0.025 * descent.code.is_billable
                + 0.01 * (descent.code.code[:7].rstrip("X") == start.code),
                start,
                descent,
            )
        )
    if not results:
        return None
    _, start, descent = max(results, key=lambda result: result[0])
    code, left = descent.code, set(start.said - descent.covered - marks)
    evidence = f'Read as "{start.way.text}". ' if start.way.trust < 1 else ""
    evidence += f'Coded by the wording "{start.label}" ({start.code}).{start.found.mendings()}'
    # One word in front of a wording mostly tells a kind of it. One that many titles have is a site, and
    # leads to another category.
    leading = (
        frozenset(start.found.words[:1]) & left
        if len(left) == 1 and len(start.found.words[0]) > 2 and finder.weight(frozenset(left)) > _SITE_WEIGHT
        else frozenset()
    )
    share = _share(descent.covered | marks, start.said, finder)
    confidence = min(0.95, (share + 0.35 * (1 - share) * len(leading)) * start.way.trust - 0.08)
    if marks and not marks <= start.covered | read_wording(code.title).words:
        context = term.values["context"]
        own = next(
            (
                _histories()[key]
                for size in (5, 3, 2, 1)
                if (key := (context, code.code[:size])) in _histories()
            ),
            "",
        )
        other = next((each for each in categories[own[:3]] if each.code == own), None)
        evidence += f" The term's {context} takes {own if other else 'a code of its own'}, never {code.code}."
        code, confidence = other or code, confidence if other else 0.3
        descent = Descent(code, descent.covered, [], [])
    for each in lists.phrases(term.words):
        if each.attribute in _DOUBTS and set(term.words[each.start : each.end]) - descent.covered:
            evidence += f" But the term is {_DOUBTS[each.attribute]}, so it is not coded."
            confidence = min(confidence, 0.3)
    missing = ", ".join(descent.missing)
    evidence += f" The classification's default: {', '.join(descent.assumed)}." if descent.assumed else ""
    evidence += f" A coder has yet to supply: {missing}." if missing else ""
    return Coding(
        concept_ids=[code.concept_id],
        matched_name=code.title,
        confidence=round(max(confidence, 0.0), 2),
        evidence=evidence,
        relation="broader" if left else "same",
        unmatched_words=lists.spelled(start.way.whole, left),
        attributes=term.attributes() | ({"missing": missing} if missing else {}),
        code=code.code,
        has_own_concept=bool(marks),
    )


@cache
def _histories() -> dict[tuple[str, str], str]:
    """The code for a history of the diseases whose codes start so."""
    rows = read_table("icd10cm_history").rows()
    return {(context, start): code for context, code, starts in rows for start in starts.split()}
