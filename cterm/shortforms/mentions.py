"""Write out the short forms in the terms of a query."""

import math
import re
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.shortforms.choosing import Choice, choose
from cterm.shortforms.context import Context, Note
from cterm.shortforms.definitions import DEFINED_CONFIDENCE
from cterm.shortforms.finding import Found, find_forms, look_up
from cterm.shortforms.forms import LONGEST_FORM
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import ORIGINS, Lexicon

WRITTEN_OUT = pl.Schema({"long_form": pl.String(), "confidence": pl.Float64(), "origin": pl.String()})

# Locants and codes: in "2,4-D amine" or "PD 98059" the letters are no clinical short form.
_CHEMICAL = re.compile(
    r"\d-[A-Za-z(]{2}(?!ar|y-old|ek|nth)|\d,\d['′]?[-,]|[A-Za-z)]-\d+-|[A-Za-z][ -]?\d{4}|\S\(\S+\)\S"
)
_EDGE = " \t\n,;:/"


class _Mention(NamedTuple):
    term: str
    note: Note | None
    start: int | None
    end: int | None


def write_out(db: Database, mentions: pl.DataFrame) -> pl.DataFrame:
    """One row (term_id, long_form, confidence, origin) for each term that is or holds a short form.

    `mentions` has term_id, term, context, start and end; the last three may be null.
    """
    mentions = mentions.filter(pl.col("term").is_not_null())
    lexicon, holds_form = _prepare(db, mentions["term"])
    suspects = mentions.with_columns(holds_form=holds_form).filter(
        pl.col("holds_form") | pl.col("context").is_not_null()
    )
    rows = []
    for (context,), group in suspects.group_by("context", maintain_order=True) if suspects.height else ():
        note = None if context is None else Note(str(context))
        for term_id, term, start, end, is_suspect in group.select(
            "term_id", "term", "start", "end", "holds_form"
        ).iter_rows():
            if note and (defined := note.definitions.write_out(term)) != term:
                rows.append((term_id, defined, DEFINED_CONFIDENCE, "definition"))
            elif is_suspect and (written := _by_senses(lexicon, _Mention(term, note, start, end))):
                rows.append((term_id, *written))
    return pl.DataFrame(rows, {"term_id": mentions.schema["term_id"], **WRITTEN_OUT}, orient="row")


def _prepare(db: Database, terms: pl.Series) -> tuple[Lexicon, pl.Series]:
    """The senses that the terms may need, and whether each term has a word that starts a known form."""
    key = pl.col("term").str.to_lowercase().str.replace_all(".", "", literal=True).str.replace_all("’", "'")
    words = (
        terms.to_frame("term")
        .with_row_index()
        .select("index", word=key.str.extract_all(r"[^\s,;:/()]+"))
        .explode("word")
        .filter(pl.col("word").str.len_bytes() <= LONGEST_FORM)
        .with_columns(singular=pl.col("word").str.replace("'?s$", ""))
    )
    spellings = pl.concat([words["word"], words["singular"]]).unique()
    lexicon = Lexicon(db, spellings.str.extract(r"^(\p{L}+|\d+|\S)").drop_nulls().unique())
    firsts = list({re.split("[ /]", each)[0] for each in lexicon.keys()})  # noqa: SIM118
    hits = words.filter(pl.col("word").is_in(firsts) | pl.col("singular").is_in(firsts))["index"]
    return lexicon, pl.repeat(False, len(terms), eager=True).scatter(hits.unique(), True)


def _by_senses(lexicon: Lexicon, mention: _Mention) -> tuple[str, float, str] | None:
    term = mention.term.strip()
    note, start, end = _placed(term, mention)
    whole = look_up(lexicon, term, 0, len(term))
    if whole and _is_clearly_short(whole, note):
        context = Context(note, start, end) if note else None
        sense, confidence = choose(lexicon, whole.written, whole.senses, context)[0]
        return (sense.long_form, confidence, sense.origin) if sense.long_form != term else None
    if _CHEMICAL.search(term):
        return None
    parts: list[str] = []
    choices: list[Choice] = []
    done = 0
    # The words of a term are each other's context, if it has no other.
    around, offset = (note, start) if note and note.text[start:end] == term else (Note(term), 0)
    for found in find_forms(lexicon, term, around, offset):
        senses = [sense for sense in found.senses if sense.origin != "vocabulary"]
        if senses and _stands_alone(found, term, note):
            choices.append(choose(lexicon, found.written, senses, found.context)[0])
            parts += [term[done : found.start], choices[-1].sense.long_form]
            done = found.end
    if not choices:
        return None
    origin = max((choice.sense.origin for choice in choices), key=ORIGINS.index)
    return "".join(parts) + term[done:], math.prod(choice.confidence for choice in choices), origin


def _placed(term: str, mention: _Mention) -> tuple[Note | None, int, int]:
    """The term's note and its place there. A context that lacks the term is read as coming before it."""
    note = mention.note
    if note is None or not note.text or note.text.isspace():
        return None, 0, len(term)
    if mention.start is not None and 0 <= mention.start < len(note.text):
        return note, mention.start, mention.end or mention.start + len(term)
    for flags in (re.NOFLAG, re.IGNORECASE):
        if found := re.search(rf"(?<![^\W\d]){re.escape(term)}(?![^\W\d])", note.text, flags):
            return note, *found.span()
    before = note.text[-1_000:] + " … "
    return Note(before + term), len(before), len(before) + len(term)


def _is_clearly_short(found: Found, note: Note | None) -> bool:
    """Whether a whole term needs no cue to be taken for a short form."""
    written = found.written
    is_word = written.lower() in ordinary_words() or all(sense.is_word for sense in found.senses)
    return (len(written) > 1 or note is not None) and (written.isupper() or not is_word)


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
