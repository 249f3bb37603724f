"""Whether the text beside a code says the same as the code."""

import re
from dataclasses import replace
from typing import Literal, NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.codes.classification import Classification, Entry
from cterm.normalize.codes.meanings import Meaning
from cterm.normalize.tables import Tables
from cterm.settings import ICD10CM
from cterm.text.markers import SIDES, role_of
from cterm.text.words import fold, stems

_LINKING = frozenset(stems("with and or in due to of the"))
# What a title says in place of a choice.
_VAGUE = frozenset(stems("unspecified other specified elsewhere classified not"))
_NOT_HAD = frozenset(stems("history screening"))
_UNCERTAIN = re.compile(r"\b(?:r/o|probable|likely)\b")


class Verdict(NamedTuple):
    """How a text bears on a code."""

    kind: Literal["agrees", "says more", "silent", "disagrees"]
    reason: str  # it completes "The text"
    meaning: Meaning  # the text may have made a choice that a map left


def verdict(
    meaning: Meaning, text: str, answer: Answer, tables: Tables, classification: Classification
) -> Verdict:
    """Compare a code with the text beside it, and with the answer that this text has alone."""
    said = set(stems(fold(f"{text} {answer.long_form or ''}"))) - _LINKING
    codes = answer.best_codes(ICD10CM) if meaning.entries else []
    own = [entry for code in codes if (entry := classification.find(code))]
    if picked := [each for each in meaning.choices if each in own]:
        return Verdict("agrees", f"chooses {picked[0].code}", _narrowed(meaning, picked[0], classification))
    if len(own) == len(meaning.entries) == 1 and own[0].code[:-1].startswith(meaning.entries[0].code):
        kind = replace(_narrowed(meaning, own[0], classification), reason=meaning.reason)
        return Verdict("agrees", f"gives the code under that heading, {own[0].code}", kind)
    titles = [each.title for each in meaning.entries] or [
        each.name for each in tables.concepts(meaning.concept_ids).values() if each
    ]
    titled = set(stems(fold(" ".join(titles))))
    sides, coded_sides = said.intersection(SIDES), titled.intersection(SIDES)
    if sides and coded_sides and sides.isdisjoint(coded_sides) and len(sides) == len(meaning.entries) == 1:
        return Verdict("disagrees", f"says {min(sides)}, and the code {min(coded_sides)}", meaning)
    if _is_in_title(text, titles):
        return Verdict("agrees", "agrees", meaning)
    if own:
        return _by_codes(meaning, own, said)
    if _is_akin(meaning, answer, tables):
        return Verdict("agrees", "agrees", meaning)
    if answer.concept and not meaning.entries:
        return Verdict("disagrees", f"means {answer.concept.name} ({answer.concept.id})", meaning)
    doubts = any(role_of(each) in ("negates", "changes") for each in said - titled)
    # The Z codes are those of screening, history and the like.
    if (doubts or _UNCERTAIN.search(text.lower())) and not any(
        each.code[0] == "Z" for each in meaning.entries
    ):
        return Verdict("disagrees", "does not say that the patient has it", meaning)
    return Verdict("silent", "has no code of its own to compare", meaning)


def _narrowed(meaning: Meaning, entry: Entry, classification: Classification) -> Meaning:
    return replace(
        meaning,
        reason=f"the {meaning.source} code {meaning.code}, for which CMS's GEM gives a choice",
        concept_ids=classification.concept_ids(entry),
        entries=[entry],
        confidence=0.9,
        relation="same",
        attributes={name: value for name, value in meaning.attributes.items() if name != "missing"},
    )


def _is_in_title(text: str, titles: list[str]) -> bool:
    """Whether the titles have all the text's words: "anemia" is no objection to any kind of it."""
    words = set(stems(fold(text))) - _LINKING
    if "without" not in words:
        titles = [title.partition(" without ")[0] for title in titles]
    titled = set(stems(fold(" ".join(titles))))
    return bool(words) and words <= titled and not titled & _NOT_HAD - words


def _by_codes(meaning: Meaning, own: list[Entry], said: set[str]) -> Verdict:
    written = meaning.entries
    gives = "gives " + " and ".join(f"{each.code} ({each.title})" for each in own)
    pairs = [
        (entry, other)
        for entry in written
        for other in own
        if entry.code[:3] == other.code[:3] and not _contradicts(entry, other, said)
    ]
    paired, paired_own = {entry for entry, _ in pairs}, {other for _, other in pairs}
    if not pairs or (paired != set(written) and paired_own != set(own)):
        return Verdict("disagrees", gives, meaning)
    titled = set(stems(fold(" ".join(each.title for each in written))))
    if paired_own != set(own) or any(said & _words(other) - titled - _VAGUE for other in own):
        return Verdict("says more", f"says more, and {gives}", meaning)
    return Verdict("agrees", "agrees", meaning)


def _contradicts(entry: Entry, other: Entry, said: set[str]) -> bool:
    """Whether the text says what only its own code has, and the written code has something else there."""
    if entry.code.startswith(other.code) or other.code.startswith(entry.code):
        return False
    written, own = _words(entry), _words(other)
    return bool(said & own - written - _VAGUE) and bool(written - own - _VAGUE)


def _words(entry: Entry) -> set[str]:
    return set(stems(fold(entry.title))) - _LINKING


def _is_akin(meaning: Meaning, answer: Answer, tables: Tables) -> bool:
    """Whether one of the text's concepts is one of the code's, or lies near above or under it."""
    concepts = tables.concepts([*meaning.concept_ids, *answer.concept_ids])

    def with_ancestors(ids: list[str]) -> set[str]:
        return {*ids, *(above for each in ids if (concept := concepts[each]) for above in concept.ancestors)}

    return not (
        with_ancestors(meaning.concept_ids).isdisjoint(answer.concept_ids)
        and with_ancestors(answer.concept_ids).isdisjoint(meaning.concept_ids)
    )
