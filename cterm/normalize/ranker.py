"""Rank: score the candidates, and turn the scores into probabilities.

A candidate's score is the sum of its features times their weights. A mention's candidates compete with each
other and with "no concept", whose score is 0, and each gets its share of exp(score): a conditional logit
model.
"""

from collections.abc import Iterator, Sequence
from math import exp, log
from operator import mul
from typing import NamedTuple

from cterm.normalize import rules
from cterm.normalize.choice import Choice
from cterm.normalize.compare import Comparison, compare
from cterm.normalize.features import Features, Known, beginnings, broader_features, concept_mentions, features
from cterm.normalize.tables import Code, Tables
from cterm.normalize.terms import Candidate, Mention, Term
from cterm.normalize.twins import add_twins
from cterm.records import SEPARATOR
from cterm.settings import Settings
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.words import checksum, stems

# With `to`, a candidate without a wanted code yields to one with, if that scores within this of it.
_CODE_PREFERENCE = 3.0
# A phrase may be a name as it stands, though the document defines a word of it.
_DEFINED_IN_PART = 0.3
# A smaller share is shown as 0.00, whatever the rules say.
_LEAST_SHOWN = 0.005
# Twins and ancestors are looked for among this many of the best candidates.
_LEADING = 6
# A wrong concept is worse than none, so a broader one needs these odds to reach a confidence of 0.5.
BROADER_ODDS = 1.2
# Under this confidence the best is a mere guess, and each share counts this much in favour of the parent.
_UNLIKELY, _UP = 0.3, 0.4


class Described(NamedTuple):
    """A term's candidates with their features, and the log of the term's own probability."""

    term: Term
    compared: list[tuple[Candidate, Comparison | None]]
    features: list[Features]
    prior: float
    known: Known


def score(row: Features, weights: dict[str, float]) -> float:
    """The log of a candidate's odds against "no concept"."""
    return round(sum(map(mul, map(weights.__getitem__, row), row.values())), 6)


def describe(mentions: Sequence[list[Term]], tables: Tables) -> Iterator[list[Described]]:
    """For each mention's terms, all that the ranker weighs."""
    compared = iter(compare([term for terms in mentions for term in terms], tables))
    keys = {
        key: checksum(stems(key))
        for key in {
            key for terms in mentions if terms[0].mention.around for key in terms[0].mention.around.named
        }
    }
    names, nothing = tables.names(keys.values()), Known(tables.taught, set(), set())
    for terms in mentions:
        mention, known = terms[0].mention, nothing
        if mention.around or mention.written_out:
            hidden = mention.hidden.names if mention.hidden else {}
            in_document = {
                name.label
                for key in (mention.around.named if mention.around else ())
                for name in names[keys[key]]
                if name.key == key and (name.spellings or name.mentions > hidden.get((key, name.label), 0))
            }
            as_written = {label for _, label in terms[0].candidates} if terms[0].wording is None else set()
            known = Known(tables.taught, in_document, as_written)
        described = []
        for term in terms:
            own = next(compared)
            described.append(Described(term, own, features(term, own, known), _prior(term, terms), known))
        yield described


def _prior(term: Term, terms: list[Term]) -> float:
    """The log of the probability that a mention is to be taken as written, or written out."""
    written_out = term.mention.written_out
    if written_out is None:
        return 0.0
    if term.is_written_out:
        return log(max(written_out.confidence, 0.01))
    if written_out.origin == "definition":
        return log(_DEFINED_IN_PART if " " in term.key else 1 - written_out.confidence)
    # A short form's commonest sense says nothing against a name or label, unless it too leads to a concept.
    if any(each.mentions for each in term.candidates.values()) and not term.mention.around:
        return 0.0
    is_rivalled = terms[1].wording is None or term.mention.around
    return log(1 - 0.95 * written_out.confidence) if is_rivalled else 0.0


class Ranker:
    """The weights of a database, and the settings that choosing depends on."""

    def __init__(self, tables: Tables, settings: Settings) -> None:
        self._tables, self._settings, self._ordinary_words = tables, settings, ordinary_words()

    def rank(self, mentions: Sequence[list[Term]]) -> list[list[Choice]]:
        """For each mention's terms, the labels in order. Ties go to the smallest."""
        tables, terms = self._tables, [term for each in mentions for term in each]
        codes: dict[str, list[Code]] = {}
        if self._settings.to:
            codes = tables.codes(
                [label for term in terms for _, label in term.candidates if SEPARATOR not in label]
            )
        is_word = tables.whole_words(
            [term.key for term in terms if term.candidates and len(term.key) <= 6 and term.key.isalpha()]
        )
        return [self._rank(described, codes, is_word) for described in describe(mentions, tables)]

    def _rank(
        self, described: list[Described], codes: dict[str, list[Code]], is_word: dict[str, bool]
    ) -> list[Choice]:
        choices, known = self._choices(described), described[0].known
        if len(choices) > 1:
            self._order(choices, codes, known)
        total = 1 + sum([each.odds for each in choices])
        for choice in choices:
            choice.share = choice.odds / total
            if choice.share >= _LEAST_SHOWN or choice is choices[0]:
                key = choice.term.key
                self._judge(choice, known, is_word.get(key, False) or key in self._ordinary_words)
        if len(choices) > 1:
            self._settle(choices)
        return choices

    def _order(self, choices: list[Choice], codes: dict[str, list[Code]], known: Known) -> None:
        """Sort rivals, with those that have a wanted code preferred, and those that mean the same as one."""
        labels, to = [each.candidate.name.label for each in choices] if codes else [], self._settings.to
        wanted = {label: {code[:2] for code in codes.get(label, ()) if code.source in to} for label in labels}
        if wanted:
            _prefer_coded(choices, wanted)
        choices.sort(key=_by_odds)
        leading = [
            (each.term, each.candidate.name.label) for each in choices[:_LEADING] if known.taught.mentions
        ]
        add_twins(
            choices[:_LEADING],
            wanted,
            {label for term, label in leading if concept_mentions(term, label, known.taught)},
        )
        choices.sort(key=_by_odds)

    def _choices(self, described: list[Described]) -> list[Choice]:
        """Each label with its best name. Where two readings of a mention lead to it, their odds add up."""
        weights = self._tables.weights
        choices: dict[str, Choice] = {}
        for term, compared, rows, prior, _ in described:
            best: dict[str, Choice] = {}
            for (candidate, comparison), row in zip(compared, rows, strict=True):
                odds, name = exp(prior + score(row, weights)), candidate.name
                rival = best.get(name.label)
                if rival is None or (odds, rival.candidate.name.key) > (rival.odds, name.key):
                    best[name.label] = Choice(term, candidate, comparison, odds, row)
            if term.wording is None and len(best) > 1:
                _majority_first(list(best.values()))
            for label, choice in best.items():
                if other := choices.get(label):
                    best[label] = max(other, choice, key=lambda each: each.odds)
                    best[label].odds = other.odds + choice.odds
            choices |= best
        return list(choices.values())

    def _judge(self, choice: Choice, known: Known, is_word: bool) -> None:
        """Give a choice its relation and its confidence."""
        term, candidate, label = choice.term, choice.candidate, choice.candidate.name.label
        is_taught = bool(known.taught.mentions) and concept_mentions(term, label, known.taught) > 0
        choice.is_in_document = label in known.in_document
        choice.relation, confidence = rules.relation(term, candidate, choice.comparison), choice.share
        if kind := broader_features(term, candidate, choice.comparison, choice.features):
            odds = exp(score(kind, self._tables.weights)) / BROADER_ODDS
            # However true, an ancestor is a poor answer while other candidates are much likelier.
            confidence = min(odds / (1 + odds), choice.share**0.5)
            # Labelled mentions show how far a site lets a concept that it uses stand for a longer term.
            confidence = max(confidence, choice.share * is_taught)
        if term.mention.written_out:
            confidence = min(confidence, _by_sense(term.mention, choice, known, is_taught))
        if doubt := rules.doubt(
            term, candidate, choice.comparison, rules.Support(is_taught, choice.is_in_document, is_word)
        ):
            confidence, choice.doubt, choice.is_wrong = (
                min(confidence, doubt.cap),
                doubt.reason,
                doubt.cap == rules.WRONG,
            )
        choice.confidence = round(confidence, 2)

    def _settle(self, choices: list[Choice]) -> None:
        """Where the best is under the threshold, a broader concept that passes it comes first."""
        threshold = self._settings.threshold
        if choices[0].confidence < threshold:
            surest = max(range(min(_LEADING, len(choices))), key=lambda place: choices[place].confidence)
            if choices[surest].confidence >= threshold:
                choices.insert(0, choices.pop(surest))
        if choices[0].confidence < _UNLIKELY and choices[0].comparison and not choices[0].is_wrong:
            _common_ancestor_first(choices)
        if choices[0].odds == choices[1].odds:
            choices[0].chosen_by = "order"
        elif choices[0].candidate.stages[0] == "hierarchy":
            choices[0].chosen_by = "hierarchy"
        # A runner-up may well be broader, but it is no likelier to be the answer than its share.
        for choice in choices[1:]:
            choice.confidence = min(choice.confidence, round(choice.share, 2))


def _by_odds(choice: Choice) -> tuple[float, str]:
    return -choice.odds, choice.candidate.name.label


def _common_ancestor_first(choices: list[Choice]) -> None:
    """Where no candidate is likely, one that many of the others are kinds of is the better guess."""
    votes = {each.candidate.name.label: each.share for each in choices[:_LEADING] if each.relation}
    for choice in choices:
        for ancestor, distance in (
            choice.candidate.concept.ancestors.items() if choice.candidate.concept else ()
        ):
            if ancestor in votes:
                votes[ancestor] += choice.share * _UP**distance
    place = list(votes).index(max(votes, key=votes.__getitem__))
    if place:
        choices.insert(0, choices.pop(place))
        choices[0].chosen_by = "hierarchy"


def _majority_first(choices: list[Choice]) -> None:
    """Of the labels of one key, that of most training mentions changes places with the best-scoring one."""
    best = max(choices, key=lambda each: each.odds)
    majority = max(choices, key=lambda each: (each.candidate.mentions, each.odds))
    best.odds, majority.odds = majority.odds, best.odds


def _prefer_coded(choices: list[Choice], codes: dict[str, set[tuple[str, str]]]) -> None:
    rival = max([each.odds for each in choices if codes[each.candidate.name.label]], default=0)
    for choice in choices:
        if (
            rival
            and not codes[choice.candidate.name.label]
            and abs(log(choice.odds / rival)) <= _CODE_PREFERENCE
        ):
            choice.odds *= exp(-_CODE_PREFERENCE)


def _by_sense(mention: Mention, choice: Choice, known: Known, is_taught: bool) -> float:
    """A short form's concept is no surer than its sense, unless the short form itself names that concept. A
    concept that has only the short form in common with a likely sense gets what that leaves.
    """
    candidate, written_out = choice.candidate, mention.written_out
    if written_out is None or candidate.concept is None:
        return 1.0
    if choice.term.is_written_out:
        # A vocabulary has no frequencies, so its first sense is no likelier than the form's other concepts.
        is_guess = written_out.origin == "vocabulary" and len(known.as_written) > 1
        is_backed = not is_guess or is_taught or choice.is_in_document
        return 1.0 if is_backed and candidate.name.label in known.as_written else written_out.confidence
    is_other = beginnings(written_out.long_form).isdisjoint(candidate.concept.beginnings)
    is_unbacked = mention.around or (candidate.concept.is_rare and not candidate.name.is_preferred)
    is_itself = candidate.concept.beginnings <= beginnings(mention.text) and not mention.around
    return (
        1 - written_out.confidence
        if is_other and is_unbacked and not (candidate.mentions or is_itself)
        else 1.0
    )
