"""Write out the short forms in the terms of a query."""

import math
import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from cterm.db.session import Database, literal
from cterm.shortforms.choosing import Choice, choose
from cterm.shortforms.context import Context, Note
from cterm.shortforms.cues import case_fit, evidence
from cterm.shortforms.definitions import DEFINED_CONFIDENCE
from cterm.shortforms.finding import Found, find_forms, look_up
from cterm.shortforms.forms import heads_in
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import ORIGINS, Lexicon
from cterm.text.words import stem

# Locants, codes and the words of molecules: in "2,4-D amine", "PD 98059" and "crp protein, E coli"
# the letters are part of a name. "3-year-old" has no locant.
_MOLECULE = re.compile(
    r"\d-(?:[a-ce-lnp-vxz(]|[dmwyo](?:[^aeio]|$))[a-z]|\d,\d'?[-,]|[a-z)]-\d+-|[a-z][ -]?\d{4}|"
    r"\S\(\S+\)\S|\b99m\b|\b(?:proteins?|genes?|[mrt]?rna|antigens|receptors?|peptides?|subunits?|"
    r"compounds?|cpds?|\w{3,}[^e]ases?)\b"
)
# A term may define its own short form: "deep vein thrombosis (DVT)". One letter is more often a side.
_BRACKET_AT_END = re.compile(r"\S \([^()]{2,}\)$")
_PIECE, _CAPITALS = re.compile(r"[^\s,;:/]+"), re.compile(r"\b[A-Z]{2,5}\b")
_EDGE = " \t\n,;:/"


class WrittenOut(NamedTuple):
    """A term with its short forms written out."""

    long_form: str
    confidence: float
    origin: str  # definition, or where the sense is from


class Placed(NamedTuple):
    """A term, and any context with its place there."""

    term: str
    context: str | None = None
    start: int | None = None
    end: int | None = None


class _Sieve:
    """The forms of a database, by which the many terms that hold none are passed over."""

    def __init__(self, db: Database) -> None:
        forms = set((db.read("SELECT string_agg(key, chr(31)) FROM senses")[0][0] or "").split("\x1f")) - {""}
        # A letter or an ordinary word needs capitals, a context, or a cue beside it.
        self._weak = {form for form in forms if len(form) == 1} | (forms & ordinary_words())
        self._strong = forms - self._weak
        cued = db.read(
            f"SELECT key, unnest(cues) FROM senses WHERE key IN ({','.join(map(literal, ['', *self._weak]))})"
        )
        phrases = [f" {form}" for form in forms if " " in form or "/" in form] + [
            f" {form} {stem(cue[1:])}" if cue[0] == ">" else f" {stem(cue[1:])} {form}"
            for form, cue in cued
            if cue.startswith(("<", ">")) and cue[1:].isalpha()
        ]
        self._phrases = AhoCorasick(sorted(phrases))

    def holds_form(self, placed: Placed, key: str, *, whole: bool) -> bool:
        """Whether a term may be a form or, unless `whole`, hold one."""
        words = [key] if whole else [key, *_PIECE.findall(key)]
        words += [word[:-1].removesuffix("'") for word in words if word.endswith("s")]
        if not self._strong.isdisjoint(words):
            return True
        if not self._weak.isdisjoint(words) and (placed.context is not None or _CAPITALS.search(placed.term)):
            return True
        return not whole and bool(self._phrases.find_matches_as_indexes(f" {key}"))


def write_out(
    db: Database, terms: Sequence[Placed], names_among: Callable[[list[str]], Container[str]]
) -> list[WrittenOut | None]:
    """For each term that is or holds a short form, its long form.

    `names_among` says which of some terms are names: their words are not written out one by one.
    """
    sieve, suspects = db.kept(_Sieve, lambda: _Sieve(db)), []
    for place, placed in enumerate(terms):
        key = placed.term.lower().replace(".", "").replace("’", "'").strip()
        holds_form = sieve.holds_form(placed, key, whole=False)
        is_defining = placed.context is None and key.endswith(")") and bool(_BRACKET_AT_END.search(key))
        if holds_form or is_defining or placed.context is not None:
            suspects.append((place, key, holds_form, is_defining, bool(_MOLECULE.search(key))))
    names = names_among(
        [
            terms[place].term
            for place, key, *marks, is_name in suspects
            if any(marks) and " " in key and not is_name
        ]
    )
    written: list[WrittenOut | None] = [None] * len(terms)
    notes: dict[str, Note] = {}
    left = []
    for place, key, holds_form, is_defining, is_name in suspects:
        placed = terms[place]
        is_name = is_name or placed.term in names
        if placed.context is not None and placed.context not in notes:
            notes[placed.context] = Note(placed.context)
        note = None if placed.context is None else notes[placed.context]
        defining = Note(placed.term) if is_defining and not is_name else note
        if defining and (defined := defining.definitions.write_out(placed.term)) != placed.term:
            written[place] = WrittenOut(defined, DEFINED_CONFIDENCE, "definition")
        elif holds_form and (not is_name or sieve.holds_form(placed, key, whole=True)):
            left.append((place, note, is_name))
    lexicon = Lexicon(db, {head for place, _, _ in left for head in heads_in(terms[place].term)})
    for place, note, is_name in left:
        written[place] = _by_senses(lexicon, terms[place], note, is_name)
    return written


def _by_senses(lexicon: Lexicon, mention: Placed, note: Note | None, is_name: bool) -> WrittenOut | None:
    term = mention.term.strip()
    note, start, end = _placed(term, mention, note)
    whole = look_up(lexicon, term, 0, len(term))
    context = Context(note, start, end) if note else None
    if whole and _is_clearly_short(whole, context):
        sense, confidence = choose(lexicon, whole.written, whole.senses, context)[0]
        return WrittenOut(sense.long_form, confidence, sense.origin) if sense.long_form != term else None
    if is_name:
        return None
    parts: list[str] = []
    choices: list[Choice] = []
    done = 0
    # The words of a term are each other's context, if it has no other.
    around, offset = (note, start) if note and note.text[start:end] == term else (Note(term), 0)
    for found in find_forms(lexicon, term, around, offset):
        senses = [sense for sense in found.senses if sense.origin != "vocabulary"]
        if not senses or not _stands_alone(found, term, note):
            continue
        best = choose(lexicon, found.written, senses, found.context)[0]
        if note or _is_likely(found, best):
            choices.append(best)
            parts += [term[done : found.start], best.sense.long_form]
            # "HIV virus" does not become "... virus virus".
            repeated = " " + best.sense.long_form.rpartition(" ")[2]
            done = found.end + len(repeated) * f"{term[found.end :]} ".startswith(repeated + " ")
    if not choices:
        return None
    origin = max((choice.sense.origin for choice in choices), key=ORIGINS.index)
    return WrittenOut(
        "".join(parts) + term[done:], math.prod(choice.confidence for choice in choices), origin
    )


def _is_likely(found: Found, best: Choice) -> bool:
    """Whether to write out part of a term that has no context. With no cue, the sense must be common."""
    sense = best.sense
    if best.confidence < 0.5:
        return False
    if evidence(sense, found.context) > 0:
        return True
    if case_fit(found.written, sense, None) > -0.5:
        return sense.frequency >= 4 or sense.origin != "inventory"
    return sense.frequency >= (16 if len(found.written) > 2 else 64)


def locate(term: str, text: str, start: int | None, end: int | None) -> tuple[int, int] | None:
    """A term's place in its context: the given one, else its first occurrence as a whole word."""
    if start is not None and 0 <= start < len(text):
        return start, end or start + len(term)
    for flags in (re.NOFLAG, re.IGNORECASE):
        if found := re.search(rf"(?<![^\W\d]){re.escape(term)}(?![^\W\d])", text, flags):
            return found.span()
    return None


def _placed(term: str, mention: Placed, note: Note | None) -> tuple[Note | None, int, int]:
    """The term's note and its place there. A context that lacks the term is read as coming before it."""
    if note is None or not note.text or note.text.isspace():
        return None, 0, len(term)
    if span := locate(term, note.text, mention.start, mention.end):
        return note, *span
    before = note.text[-1_000:] + " … "
    return Note(before + term), len(before), len(before) + len(term)


def _is_clearly_short(found: Found, context: Context | None) -> bool:
    """Whether a whole term needs no cue to be taken for a short form."""
    written = found.written
    is_word = written.lower() in ordinary_words() or all(sense.is_word for sense in found.senses)
    stands_out = written.isupper() and not (context and context.is_in_capitals)
    return (len(written) > 1 or context is not None) and (stands_out or not is_word)


def _stands_alone(found: Found, term: str, note: Note | None) -> bool:
    """Whether a form is a word of the term: not part of a name, nor the unit of a dose."""
    before, after = term[: found.start], term[found.end :]
    if before[-1:] not in _EDGE or after[:1] not in _EDGE + ".":
        return False
    if re.search(r"\d ?\Z", before) and any("<#" in sense.places for sense in found.senses):
        return False
    if re.match(r" \d", after) and not any(">#" in sense.places for sense in found.senses):
        return False  # "IL 6", "CP 55"
    if len(found.written) == 1 and note is None:  # "L knee pain", but not "protein C"
        return bool(
            found.context
            and any(
                cue[1:].isalpha() for sense in found.senses for cue in sense.places & found.context.places
            )
        )
    return True
