"""Read diagnoses: their words, and the meanings that spelling, names and the index's `see` give them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import CodeBook, Reference, book_of
from cterm.normalize.coding.diagnosis import GUESSES, SAID, Diagnosis, Places
from cterm.normalize.coding.options import Options
from cterm.normalize.coding.spelling import levels_of
from cterm.normalize.coding.word_lists import phrase, word_lists
from cterm.normalize.coding.wordings import NOT, content, numbered, part_denials, plain, spelled_out
from cterm.normalize.kinds import ANATOMY, PROCEDURE
from cterm.normalize.tables import Concept, Tables
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.words import split_words, stem

# No one diagnosis has more words.
_MOST_WORDS, _LONGEST_NAME = 30, 4
_FIRST_ITEM = re.compile(r"[,;(/]| (?:due to|with|and) ")
_OTHER = re.compile(r"\b(?:nec|oth|other|not elsewhere)\b")
_REFERENCES = {"see": 0.95, "substance": 0.95, "see also": 0.9, "class": 0.6}


def read(texts: Sequence[str], answers: Sequence[Answer], tables: Tables) -> list[Diagnosis]:
    """Each text, given its answer as a concept."""
    book = book_of(tables.db)
    diagnoses = [_diagnosis(text, answer, book) for text, answer in zip(texts, answers, strict=True)]
    words = [[*_own_words(each), *_short_forms(each)] for each in diagnoses]
    look_up = tables.db.kept((Options, tables.trained), lambda: Options(tables))
    options = look_up({word for own in words for _, word in own})
    for diagnosis, own in zip(diagnoses, words, strict=True):
        for places, word in own:
            if places[1:]:
                diagnosis.lighten(places)
            trust = _trust(diagnosis, word, is_written_out=diagnosis.written[places[0]] != word)
            for stems, kind, similarity in options[word]:
                reason = f'"{word}" is read as "{" ".join(stems)}"' * (kind != "same")
                if not (kind == "form" and diagnosis.is_eponym):
                    diagnosis.add(places, stems, kind, similarity * (trust if kind in GUESSES else 1), reason)
        _add_phrases(diagnosis, book)
    _add_names(diagnoses, tables)
    followed: list[set[Reference]] = [set() for _ in diagnoses]
    for _ in range(2):  # a reference may lead to another
        book.listings([each for diagnosis in diagnoses for each in diagnosis.said if each in book.weights])
        for diagnosis, done in zip(diagnoses, followed, strict=True):
            _follow(diagnosis, done, book)
    return diagnoses


def _words(key: str) -> list[tuple[str, str]]:
    """Each word that is no link, with its stem."""
    return [
        (word, NOT * (turn % 2) + stem)
        for turn, part in enumerate(part_denials(key))
        for word in split_words(part)
        for stem in content(word)
    ]


def _diagnosis(text: str, answer: Answer, book: CodeBook) -> Diagnosis:
    """Its words are those of its long form."""
    key = spelled_out(answer.long_form or text)
    words = _words(key)
    words = words if len(words) <= _MOST_WORDS else []
    return Diagnosis(
        text,
        answer,
        book,
        written=[word for word, _ in words],
        stems=[each for _, each in words],
        first_item=len(_words(_FIRST_ITEM.split(key, maxsplit=1)[0])),
        numbered=numbered(key),
        is_other=bool(_OTHER.search(f"{key} {text.lower()}")),
    )


def _own_words(diagnosis: Diagnosis) -> list[tuple[Places, str]]:
    return [((place,), word) for place, word in enumerate(diagnosis.written)]


def _short_forms(diagnosis: Diagnosis) -> Iterator[tuple[Places, str]]:
    """A short form stays as a rival to the words of its long form, which may be the wrong one."""
    typed = [word for word, _ in _words(spelled_out(diagnosis.text))] if diagnosis.answer.long_form else []
    for change, first, last, start, end in SequenceMatcher(None, typed, diagnosis.written).get_opcodes():
        if change == "replace" and last - first == 1:
            yield tuple(range(start, end)), typed[first]
        elif change == "replace" and last - first == end - start:
            yield from (((start + step,), typed[first + step]) for step in range(end - start))


def _trust(diagnosis: Diagnosis, word: str, *, is_written_out: bool) -> float:
    """How far to trust a guess at a word. One in capitals, or with a long form, is likelier a short form."""
    stands_out = word.upper() in diagnosis.text and (is_written_out or not diagnosis.text.isupper())
    return 0.5 if stands_out and len(word) <= 4 else 0.8 if is_written_out else 1.0


def _add_phrases(diagnosis: Diagnosis, book: CodeBook) -> None:
    stems = [each.removeprefix(NOT) for each in diagnosis.stems]
    for place, pair in enumerate(pairwise(diagnosis.written)):
        if (joined := stem("".join(pair))) in book.weights and joined.isalpha():
            diagnosis.add((place, place + 1), [joined], "form", 0.95, "")
    for places, level in levels_of(stems, book):
        diagnosis.add(places, [level], "synonym", 0.9, f'"{diagnosis.words_at(places)}" is read as "{level}"')
    if diagnosis.is_eponym and stems:
        diagnosis.add((len(stems) - 1,), [stems[-1], "disease"], "form", 1.0, "")
    if weeks := diagnosis.weeks:
        trimester = str(1 + (weeks >= 14) + (weeks >= 28))  # as the note of chapter 15 counts them
        places = stems.index(str(weeks)), stems.index("week")
        diagnosis.add(
            places, [trimester, "trimester"], "synonym", 0.9, f"{weeks} weeks are in trimester {trimester}"
        )
    whole = f" {' '.join(phrase(spelled_out(diagnosis.answer.long_form or diagnosis.text)))} "
    for words, values in word_lists().means.items():
        if words[1:] and words[0] in stems and f" {' '.join(words)} " in whole:
            places = tuple(stems.index(each) for each in words if each in stems)
            for value in values:
                diagnosis.add(
                    places, value, "synonym", 0.9, f'"{" ".join(words)}" is read as "{" ".join(value)}"'
                )


def _add_names(diagnoses: list[Diagnosis], tables: Tables) -> None:
    """Words that name a concept stand for its preferred name, as a brand does for its substance."""
    runs = [
        [
            tuple(range(start, end))
            for start in range(len(each.written))
            for end in range(start + 1, min(start + _LONGEST_NAME, len(each.written)) + 1)
        ]
        for each in diagnoses
    ]
    keys = [each.words_at(run) for each, own in zip(diagnoses, runs, strict=True) for run in own]
    named = tables.concepts_named([key for key in keys if len(key) > 3 or key in ordinary_words()])
    named = {key: ids for key, ids in named.items() if len(ids) <= 2}
    concepts = tables.concepts([each for ids in named.values() for each in ids])
    known = [*concepts.values(), *(each.answer.concept for each in diagnoses)]
    wholes = tables.concepts([whole for each in known if each for whole in _wholes(each)])
    for diagnosis, own in zip(diagnoses, runs, strict=True):
        found = [
            (run, concepts[each], 0.85)
            for run in own
            for each in sorted(named.get(diagnosis.words_at(run), ()))
        ]
        answer = diagnosis.answer
        if diagnosis.concept:
            found.append((diagnosis.matched, diagnosis.concept, 0.65 + 0.2 * answer.confidence))
        for places, concept, similarity in found:
            if concept and places and word_lists().literal.isdisjoint(diagnosis.words_at(places).split()):
                above = [whole for each in _wholes(concept) if (whole := wholes[each])]
                _add_name(diagnosis, places, concept, above, similarity)


def _wholes(concept: Concept) -> list[str]:
    """The ids of what a body part is part of."""
    is_site = any(each in ANATOMY for each in concept.types)
    return [whole for whole, distance in concept.ancestors.items() if distance < 3] if is_site else []


def _add_name(
    diagnosis: Diagnosis, places: Places, concept: Concept, wholes: list[Concept], similarity: float
) -> None:
    words, stems = diagnosis.words_at(places), content(part_denials(plain(concept.name))[0])
    if PROCEDURE in concept.types:
        diagnosis.procedures.update(places)
    if wholes:
        diagnosis.sites.update(places)
    for whole in wholes:
        diagnosis.add(places, content(plain(whole.name)), "class", 0.5, f'"{words}" is in the {whole.name}')
    ours, theirs = diagnosis.differences(places, stems)
    # A name that drops a word, or differs in a side or a course, is a broader or narrower concept's.
    is_alike = word_lists().attributes.keys().isdisjoint([*theirs, *(diagnosis.stems[at] for at in ours)])
    if ours and theirs and is_alike and "ICD10CM:" not in concept.id:
        diagnosis.add(ours, theirs, "name", similarity, f'"{words}" names {concept.name}')


def _follow(diagnosis: Diagnosis, followed: set[Reference], book: CodeBook) -> None:
    """Follow each `see` whose words a term has."""
    said, found = diagnosis.said, []
    listings = book.listings([each for each in sorted(said) if each in book.weights])
    for reference in (each for listing in listings.values() for each in listing.references):
        slots = [each for each in reference.required if not said.isdisjoint(each)]
        lacking = [each for each in reference.required if said.isdisjoint(each)]
        if reference in followed or any(map(word_lists().dispensable.isdisjoint, lacking)):
            continue
        # A site alone does not say a disease of it: "Glaucoma > in > ocular disorders".
        is_bare = not all(map(word_lists().kinds.isdisjoint, lacking))
        if not lacking or (reference.required[0] in slots and slots[1:] and not is_bare):
            followed.add(reference)
            cover = diagnosis.cover(frozenset().union(*slots))
            similarity = min(max(cover.said.get(each, 0) for each in slot) for slot in slots)
            places = tuple(place for place, value in enumerate(cover.values) if value >= SAID)
            found += [(places, reference, similarity)] if similarity > 0.8 else []
    for places, reference, similarity in found:
        ours, theirs = diagnosis.differences(places, reference.target)
        kind = "morphology" if "neoplasm" in reference.target else reference.kind
        if ours or theirs:
            stems = theirs if ours and theirs else reference.target
            diagnosis.add(
                ours or places, stems, kind, similarity * _REFERENCES[reference.kind], reference.path
            )
