"""Write out the short forms in the terms of a query."""

import math
import re
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.shortforms.choosing import Choice, choose
from cterm.shortforms.context import Context, Note
from cterm.shortforms.cues import case_fit, evidence
from cterm.shortforms.definitions import DEFINED_CONFIDENCE
from cterm.shortforms.finding import Found, find_forms, look_up
from cterm.shortforms.forms import LONGEST_FORM
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import ORIGINS, Lexicon

WRITTEN_OUT = pl.Schema({"long_form": pl.String(), "confidence": pl.Float64(), "origin": pl.String()})

# Locants, codes and the words of molecules: in "2,4-D amine", "PD 98059" and "crp protein, E coli"
# the letters are part of a name. "3-year-old" has no locant.
_MOLECULE = (
    r"\d-(?:[a-ce-lnp-vxz(]|[dmwyo](?:[^aeio]|$))[a-z]|\d,\d'?[-,]|[a-z)]-\d+-|[a-z][ -]?\d{4}|"
    r"\S\(\S+\)\S|\b99m\b|\b(?:proteins?|genes?|[mrt]?rna|antigens|receptors?|peptides?|subunits?|"
    r"compounds?|cpds?|\w{3,}[^e]ases?)\b"
)
# A term may define its own short form: "deep vein thrombosis (DVT)". One letter is more often a side.
_BRACKET_AT_END = r"\S \([^()]{2,}\)\s*$"
_EDGE = " \t\n,;:/"


class _Mention(NamedTuple):
    term: str
    start: int | None
    end: int | None
    is_name: bool  # its words are not to be written out one by one


def write_out(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    """One row (term_id, long_form, confidence, origin) for each term that is or holds a short form.

    `mentions` has term_id, term, context, start and end; the last three may be null.
    """
    lexicon, marked = _marked(db, mentions.filter(pl.col("term").is_not_null()))
    suspects = marked.filter(pl.col("holds_form") | pl.col("context").is_not_null())
    rows = []
    for (context,), group in suspects.group_by("context", maintain_order=True) if suspects.height else ():
        note = None if context is None else Note(str(context))
        for term_id, holds_form, *fields in group.select("term_id", "holds_form", *_Mention._fields).rows():
            mention = _Mention(*fields)
            defining = note
            if not (note or mention.is_name) and re.search(_BRACKET_AT_END, mention.term):
                defining = Note(mention.term)
            if defining and (defined := defining.definitions.write_out(mention.term)) != mention.term:
                rows.append((term_id, defined, DEFINED_CONFIDENCE, "definition"))
            elif holds_form and (written := _by_senses(lexicon, mention, note)):
                rows.append((term_id, *written))
    return pl.DataFrame(rows, {"term_id": mentions.schema["term_id"], **WRITTEN_OUT}, orient="row")


def _marked(db: Database, mentions: pl.DataFrame) -> tuple[Lexicon, pl.DataFrame]:
    """The senses that the terms may need, and the mentions with `holds_form` and `is_name`.

    This is the set-based sieve: only the terms that may hold a form are then read one at a time.
    """
    key, words = pl.col("key"), pl.col("words")
    marked = mentions.with_columns(
        key=pl.col("term").str.to_lowercase().str.replace_many([".", "’"], ["", "'"]).str.strip_chars()
    ).with_columns(is_name=key.str.contains(_MOLECULE))
    pieces = pl.concat_list(
        key, pl.when("is_name").then(pl.lit("")).otherwise(key).str.extract_all(r"[^\s,;:/]+")
    )
    marked = marked.with_columns(
        words=pieces.list.eval(pl.element().filter(pl.element().str.len_bytes() <= LONGEST_FORM))
    )
    marked = marked.with_columns(
        words=words.list.concat(words.list.eval(pl.element().str.replace("'?s$", "")))
    )
    heads = marked["words"].explode().unique().str.extract(r"^(\p{L}+|\d+|\S)").drop_nulls().unique()
    lexicon = Lexicon(db, heads)
    # A letter or an ordinary word needs capitals, a context, or a cue beside it.
    weak = {form for form in lexicon.forms if len(form) == 1 or form in ordinary_words()}
    phrases = [form for form in lexicon.forms if re.search("[ /]", form)] + [
        f"{form} {cue[1:]}" if cue[0] == ">" else f"{cue[1:]} {form}"
        for form in weak
        for sense in lexicon.senses(form)
        for cue in sense.places
        if cue[1:].isalpha()
    ]
    is_marked = pl.col("context").is_not_null() | pl.col("term").str.contains(r"\b[A-Z]{2,5}\b")
    marked = marked.with_columns(
        holds_form=_holds(lexicon.forms - weak)
        | (is_marked & _holds(weak))
        | (pl.col("context").is_null() & ~pl.col("is_name") & key.str.contains(_BRACKET_AT_END))
        | (~pl.col("is_name") & (" " + key).str.contains_any([f" {each}" for each in phrases] or ["\0"]))
    )
    if longer := marked.filter("holds_form", key.str.contains(" "))["term"].unique().to_list():
        names = db.run("shortforms/names_among", terms=longer)["term"]
        marked = marked.with_columns(pl.col("is_name") | pl.col("term").is_in(names.implode()))
    return lexicon, marked


def _holds(forms: set[str]) -> pl.Expr:
    return pl.col("words").list.eval(pl.element().is_in(sorted(forms) or ["\0"])).list.any()


def _by_senses(lexicon: Lexicon, mention: _Mention, note: Note | None) -> tuple[str, float, str] | None:
    term = mention.term.strip()
    note, start, end = _placed(term, mention, note)
    whole = look_up(lexicon, term, 0, len(term))
    context = Context(note, start, end) if note else None
    if whole and _is_clearly_short(whole, context):
        sense, confidence = choose(lexicon, whole.written, whole.senses, context)[0]
        return (sense.long_form, confidence, sense.origin) if sense.long_form != term else None
    if mention.is_name:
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
    return "".join(parts) + term[done:], math.prod(choice.confidence for choice in choices), origin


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


def _placed(term: str, mention: _Mention, note: Note | None) -> tuple[Note | None, int, int]:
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
