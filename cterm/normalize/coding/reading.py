"""Read diagnoses: their words, and the meanings that spelling, synonyms and the index's `see` give them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

from cterm.db.lookup import Cache
from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import Reference, book_of
from cterm.normalize.coding.diagnosis import GUESSES, SAID, Diagnosis, Meaning
from cterm.normalize.coding.spelling import level_of, look_alikes
from cterm.normalize.coding.word_lists import Stems, phrase, word_lists
from cterm.normalize.coding.wordings import NOT, content, part_denials, plain
from cterm.normalize.kinds import ANATOMY
from cterm.normalize.links import swap_links
from cterm.normalize.tables import Concept, Link, Tables
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import Lexicon
from cterm.text.markers import QUALIFIERS
from cterm.text.words import split_words, stem

# No diagnosis has more words that matter.
MOST_WORDS = 30
_UNKNOWN_WEIGHT, _MINOR_WEIGHT, _LONGEST_PHRASE = 4.5, 0.8, 4
_FIRST_ITEM = re.compile(r"[,;(/]| (?:due to|with|and) ")
_OTHER = re.compile(r"\b(?:nec|oth|other|not elsewhere)\b")
_LEVELS = dict.fromkeys(["high", "elevated", "raised"], "hyper") | dict.fromkeys(["low", "decreased"], "hypo")
_CLASS = 0.6
_REFERENCES = {"see": 0.95, "see also": 0.9, "class": _CLASS}
_PROCEDURE = "T061"
_SNOMED_TAG = re.compile(r"\((?:finding|disorder|situation|event)\)")

Option = tuple[Stems, Link]  # what a word may stand for, and how
Places = tuple[int, ...]


@cache
def _shorthand() -> re.Pattern[str]:
    """A letter is no side in "L4", "r/o" or "L-dopa"."""
    spellings = sorted(word_lists().written, key=len, reverse=True)
    listed = "|".join(each.replace(" ", "[ /-]") for each in spellings)
    return re.compile(rf"(?<![\w/'-])(?!\w(?:-|(?<!w)/(?![lt]\b|2)))({listed})\b")


def spelled_out(text: str) -> str:
    """A text's plain key, with sides and links written in full."""
    written = word_lists().written
    key = _shorthand().sub(lambda found: written[re.sub("[/-]", " ", found[1])] + " ", text.lower())
    return plain(_SNOMED_TAG.sub(" ", key))


def _words(key: str) -> list[tuple[str, str]]:
    """Each word that is no link, with its stem."""
    return [
        (word, NOT * (turn % 2) + stem)
        for turn, part in enumerate(part_denials(key))
        for word in split_words(part)
        for stem in content(word)
    ][:MOST_WORDS]


class Reader:
    """Reads diagnoses against one database. Threads may share it."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._book = tables, book_of(tables.db)
        self._options: Cache[str, list[Option]] = Cache(50_000)

    def read(self, texts: Sequence[str], answers: Sequence[Answer]) -> list[Diagnosis]:
        """Each text, given its answer as a concept."""
        diagnoses = list(map(Diagnosis, texts, answers))
        spans = list(map(self._split, diagnoses))
        options = self._look_up({word for each in spans for _, word in each})
        words = self._tables.words([stem for each in diagnoses for stem in each.stems])
        for diagnosis, own in zip(diagnoses, spans, strict=True):
            for places, word in own:
                for stems, (kind, similarity) in options[word]:
                    if places[1:] and kind in GUESSES and word.upper() in diagnosis.text:
                        continue
                    reason = f'"{word}" is read as "{" ".join(stems)}"' * (kind != "same")
                    self._add(diagnosis, places, stems, kind, similarity, reason)
            self._add_phrases(diagnosis)
            diagnosis.broadenings = [words[each].broadening for each in diagnosis.stems]
        self._add_names(diagnoses)
        followed: set[tuple[Diagnosis, Reference]] = set()
        for _ in range(2):  # a reference may lead to another
            self._follow(diagnoses, followed)
        return diagnoses

    def _split(self, diagnosis: Diagnosis) -> list[tuple[Places, str]]:
        """Give a diagnosis the words of its long form. A short form stays, as a rival to its own words."""
        typed = _words(key := spelled_out(diagnosis.text))
        words = _words(key := spelled_out(diagnosis.answer.long_form)) if diagnosis.answer.long_form else typed
        diagnosis.written, diagnosis.stems = [word for word, _ in words], [each for _, each in words]
        diagnosis.first_item = len(_words(_FIRST_ITEM.split(key, maxsplit=1)[0]))
        spans: list[tuple[Places, str]] = [((place,), word) for place, (word, _) in enumerate(words)]
        diagnosis.weights = list(map(self._weight, diagnosis.stems))
        diagnosis.is_other = bool(_OTHER.search(key))
        for change, first, last, start, end in SequenceMatcher(None, typed, words).get_opcodes():
            if change == "replace" and last - first == 1:
                spans.append((tuple(range(start, end)), typed[first][0]))
            elif change == "replace" and last - first == end - start:
                spans += [((start + step,), typed[first + step][0]) for step in range(end - start)]
        return spans

    def _weight(self, stem: str) -> float:
        bare = stem.removeprefix(NOT)
        weight = _MINOR_WEIGHT if bare in word_lists().minor else self._book.weights.get(bare, _UNKNOWN_WEIGHT)
        return weight / 3 if bare != stem else weight / 2 if bare in QUALIFIERS else weight

    def _add(
        self, diagnosis: Diagnosis, places: Places, stems: Iterable[str], kind: str, similarity: float, reason: str
    ) -> None:
        sign = NOT * diagnosis.stems[places[0]].startswith(NOT)
        weights = {sign + each: self._weight(each) for each in stems}
        if kind != "same" and _is_at_odds(weights, diagnosis.stems):
            return
        if total := sum(weights.values()):
            shares = {each: weight / total for each, weight in weights.items()}
            diagnosis.add(Meaning(places, shares, kind, similarity, reason))

    def _look_up(self, words: set[str]) -> dict[str, list[Option]]:
        found = {word: options for word in words if (options := self._options.get(word))}
        if new := {word: stem(word) for word in words - found.keys()}:
            known, listings = self._tables.words(new.values()), self._book.listings(new.values())
            is_whole, lexicon = self._tables.whole_words(new), Lexicon(self._tables.db, new)
            for word, own in new.items():
                is_word = known[own].is_known and (word in ordinary_words() or (len(word) > 3 and is_whole[word]))
                links = look_alikes(own, word, self._book, is_word=is_word)
                swaps = dict.fromkeys(listings[own].swaps, Link("synonym", 0.75)) | {
                    other: Link("synonym", link.similarity) for other, link in swap_links(known[own]).items()
                }
                options = [((own,), Link("same", 1.0))]
                options += [(each, Link("synonym", 0.9)) for each in word_lists().means.get((own,), ())]
                options += [((other,), link) for other, link in (*links.items(), *swaps.items())]
                options += [
                    (tuple(others), Link("synonym", 0.8 if support > 2 else 0.7))
                    for support, others in known[own].paraphrases
                ]
                options += [(halves, Link("form", 0.9)) for halves in self._halves(own)]
                options += _senses(word, lexicon, is_word)
                options = options[:1] if own in word_lists().literal else options
                found[word] = [each for each in options if own in each[0] or self._is_used(each[0])]
            self._options.keep({word: found[word] for word in new})
        return found

    def _is_used(self, stems: Stems) -> bool:
        return any(each in self._book.weights for each in stems)

    def _halves(self, stem: str) -> Iterator[Stems]:
        for cut in range(4, len(stem) - 3):
            if stem[:cut] in self._book.weights and stem[cut:] in self._book.weights:
                yield stem[:cut], stem[cut:]

    def _add_phrases(self, diagnosis: Diagnosis) -> None:
        stems = [each.removeprefix(NOT) for each in diagnosis.stems]
        for place, pair in enumerate(pairwise(diagnosis.written)):
            if (joined := stem("".join(pair))) in self._book.weights and joined.isalpha():
                self._add(diagnosis, (place, place + 1), [joined], "form", 0.95, "")
        for place, direction in [(place, _LEVELS[each]) for place, each in enumerate(stems) if each in _LEVELS]:
            for other, substance in enumerate(stems):
                for level in level_of(direction, substance, self._book):
                    places = tuple(sorted({place, other, *(at for at, each in enumerate(stems) if each == "blood")}))
                    self._add(diagnosis, places, [level], "synonym", 0.9, f'"{stems[place]} {substance}" is {level}')
        whole = " ".join(phrase(spelled_out(diagnosis.answer.long_form or diagnosis.text)))
        for words, values in word_lists().means.items():
            if words[1:] and f" {' '.join(words)} " in f" {whole} ":
                places = tuple(stems.index(each) for each in words if each in stems)
                for value in values if places else ():
                    reason = f'"{" ".join(words)}" is read as "{" ".join(value)}"'
                    self._add(diagnosis, places, value, "synonym", 0.9, reason)

    def _add_names(self, diagnoses: list[Diagnosis]) -> None:
        """Words that name a concept stand for its preferred name: a brand for its substance."""
        runs = [
            {
                " ".join(each.written[start:end]): tuple(range(start, end))
                for start in range(len(each.written))
                for end in range(start + 1, min(start + _LONGEST_PHRASE, len(each.written)) + 1)
            }
            for each in diagnoses
        ]
        named = self._tables.concepts_named([run for each in runs for run in each if len(run) > 3])
        concepts = self._tables.concepts([each for ids in named.values() for each in ids if len(ids) <= 2])
        wholes = self._tables.concepts([id for each in concepts.values() if each and _is_site(each) for id in each.ancestors])
        for diagnosis, own in zip(diagnoses, runs, strict=True):
            found = [(own[run], concepts[each], 0.85) for run in own if run in named and len(named[run]) <= 2 for each in sorted(named[run])]
            answer = diagnosis.answer
            if answer.is_sure and answer.relation in ("same", "broader") and not answer.concept_ids[1:]:
                places = [at for at, word in enumerate(diagnosis.written) if word not in answer.unmatched_words]
                found.append((tuple(places), answer.concept, 0.65 + 0.2 * answer.confidence))
            for places, concept, similarity in found:
                if concept and places and not concept.id.startswith("ICD10CM:"):
                    words = " ".join(diagnosis.written[place] for place in places)
                    if word_lists().literal.intersection(words.split()):
                        continue
                    if _PROCEDURE in concept.types:
                        diagnosis.procedures.update(places)
                    for parent, distance in concept.ancestors.items() if _is_site(concept) else ():
                        if distance < 3 and (whole := wholes[parent]):
                            stems = content(plain(whole.name))
                            self._add(diagnosis, places, stems, "class", _CLASS, f'"{words}" is in the {whole.name}')
                    stems = content(part_denials(plain(concept.name))[0])
                    self._add_other_words(diagnosis, places, stems, "name", similarity, f'"{words}" names {concept.name}')

    def _add_other_words(
        self, diagnosis: Diagnosis, places: Places, stems: Sequence[str], kind: str, similarity: float, reason: str
    ) -> None:
        """Where both have a word, only the others stand for each other."""
        ours = tuple(place for place in places if diagnosis.stems[place] not in stems)
        theirs = [each for each in stems if each not in [diagnosis.stems[place] for place in places]]
        if ours or (theirs and kind != "name"):
            is_swap = ours and theirs
            self._add(diagnosis, ours or places, theirs if is_swap else stems, kind, similarity, reason)

    def _follow(self, diagnoses: list[Diagnosis], followed: set[tuple[Diagnosis, Reference]]) -> None:
        """Follow each `see` whose words a term has."""
        said = [[stem for stem in each.meanings if each.says((stem,))] for each in diagnoses]
        listings = self._book.listings([stem for each in said for stem in each if stem in self._book.weights])
        dispensable = word_lists().dispensable
        for diagnosis, stems in zip(diagnoses, said, strict=True):
            sure, found = set(stems), []
            for reference in (each for stem in stems if stem in listings for each in listings[stem].references):
                slots = [each for each in reference.required if not sure.isdisjoint(each)]
                lacking = [each for each in reference.required if sure.isdisjoint(each)]
                if (diagnosis, reference) in followed or any(map(dispensable.isdisjoint, lacking)):
                    continue
                if lacking and (reference.required[0] in lacking or len(slots) == 1):
                    continue
                followed.add((diagnosis, reference))
                cover = diagnosis.cover(frozenset().union(*slots))
                similarity = min(max(cover.said.get(each, 0) for each in slot) for slot in slots)
                if similarity >= SAID:
                    places = tuple(place for place, value in enumerate(cover.values) if value >= SAID)
                    found.append((places, reference, similarity * _REFERENCES[reference.kind]))
            for places, reference, similarity in found:
                self._add_other_words(diagnosis, places, reference.target, reference.kind, similarity, reference.path)


def _is_site(concept: Concept) -> bool:
    return any(each in ANATOMY for each in concept.types)


def _is_at_odds(meant: Iterable[str], own: list[str]) -> bool:
    """Whether a meaning gives an attribute another value than the term itself does."""
    attributes = word_lists().attributes
    kinds = [attributes[each] for each in meant if each in attributes and each not in own]
    return bool(kinds) and any(attributes.get(each) in kinds for each in own)


def _senses(word: str, lexicon: Lexicon, is_word: bool) -> list[Option]:
    """Each sense of a short form. Which one is meant shows by the entries that it fits."""
    senses = [] if is_word or len(word) < 2 else lexicon.senses(word)
    total = sum(each.frequency for each in senses)
    return [
        (tuple(content(plain(each.long_form))), Link("short form", round(0.7 + 0.2 * each.frequency / total, 2)))
        for each in senses[:8]
        if each.origin != "vocabulary"
    ]
