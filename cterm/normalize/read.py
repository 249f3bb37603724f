"""Read: what a term says before any name is looked at, and the ways in which it can be taken."""

import re
from collections.abc import Sequence

from cterm.normalize.context import surroundings
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Mention, Term
from cterm.shortforms.mentions import Placed, WrittenOut, write_out
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.words import fold

# What coders and forms add to a term says nothing of its concept.
_ADDED = re.compile(
    r"(?i)[, ]+\(?(?:nos|nec|unspecified|unspec|not otherwise specified|not elsewhere classified)\)?\.?$"
    r"|\s*[:=]\s*(?:yes|y|present)$|\.+$"
)
_ADDED_ENDS = ("nos", "nec", "fied", "spec", "yes", " y", ":y", "=y", "present", ".", ")")
# An examination says "thumb appears long" and "testes undescended bilaterally".
_PREDICATE = re.compile(r"(?i)(\w) (?:appear(?:s|ing)?|noted)(?: to be)?\b|\b((?:bi|uni)lateral)ly\b")
# A term may spell out its own short form, which once written out says it twice.
_SAID_TWICE = re.compile(r"^(.{4,200}) ?[-:(] ?\1\)?$")
# "hepatitisA" is not misspelled "hepatitis".
_GLUED_LETTER = re.compile(r"(?<=[a-z]{4})([A-Z])\b")
# A context that adds so much to a sense's probability speaks for it.
_CUED = 0.05


def read(
    placed: Sequence[Placed], types: Sequence[frozenset[str] | None], tables: Tables, *, short_forms: bool
) -> list[Mention]:
    """Some terms with their long forms and their surroundings."""

    def names_among(terms: list[str]) -> set[str]:
        keys = {term: fold(term) for term in terms}
        named = tables.concepts_named(list(keys.values())) if keys else {}
        return {term for term, key in keys.items() if key in named}

    tidied = [each if (text := tidy(each.term)) == each.term else each._replace(term=text) for each in placed]
    written: Sequence[WrittenOut | None] = [None] * len(placed)
    if short_forms:
        written = write_out(tables.db, tidied, names_among)
    return [
        Mention(each.term if around is None else _as_meant(each), long_form, around, allowed)
        for each, long_form, around, allowed in zip(
            placed, written, surroundings(tidied, tables), types, strict=True
        )
    ]


def cued_long_forms(placed: Sequence[Placed], tables: Tables) -> list[str | None]:
    """Each term written out, if its context speaks for that reading: it is likelier there than alone."""
    both = [*placed, *(Placed(each.term) for each in placed)]
    written = [each.written_out for each in read(both, [None] * len(both), tables, short_forms=True)]
    return [
        here.long_form
        if here
        and (not alone or alone.long_form != here.long_form or here.confidence >= alone.confidence + _CUED)
        else None
        for here, alone in zip(written, written[len(placed) :], strict=False)
    ]


def tidy(text: str) -> str:
    """A term with only the words that speak of its concept, and plain blanks between them."""
    lower = text.lower()
    tidied = " ".join((text if lower == text else _GLUED_LETTER.sub(r" \1", text)).split())
    if lower.endswith(_ADDED_ENDS):
        tidied = _ADDED.sub("", tidied, count=1)
    if "appear" in lower or "noted" in lower or "laterally" in lower:
        tidied = _PREDICATE.sub(r"\1\2", tidied)
    return tidied or text


def _as_meant(placed: Placed) -> str:
    """Among capitals, a word's own capitals do not make it a short form."""
    term, context = placed.term, placed.context or ""
    return term.lower() if term.lower() in ordinary_words() and " " in context and context.isupper() else term


def terms_of(mention: Mention, *, is_paper: bool = False) -> list[Term]:
    """A mention as it is written and, if it has short forms, written out."""
    text, key = mention.text, fold(mention.text)
    tidied = text if is_paper else tidy(text)
    terms = [Term(mention, text, key, key if tidied == text else fold(tidied))]
    if mention.written_out:
        key = _SAID_TWICE.sub(r"\1", fold(mention.written_out.long_form))
        terms.append(Term(mention, mention.written_out.long_form, key, key, is_written_out=True))
    return terms
