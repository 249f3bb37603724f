"""The spelling of short forms: their keys, heads and plurals."""

import re

LONGEST_FORM = 24
# Dotted initials (b.i.d.), a run of letters, a number or a sign. A form starts where one of these does.
ATOM = re.compile(r"(?:[A-Za-z]\.){1,7}[A-Za-z](?![^\W\d_])\.?|[^\W\d_]+|\d+|\S")


def form_key(form: str) -> str:
    """What spellings of one form share: no case, dots or extra blanks."""
    return " ".join(form.lower().replace(".", "").replace("’", "'").split())


def heads_in(text: str) -> set[str]:
    """The heads of every form that the text might hold."""
    atoms = set(ATOM.findall(" ".join(set(text.split()))))
    heads = {part for atom in atoms for part in (atom, *run_on(atom))}
    heads = {head.lower().replace(".", "") for head in heads}
    return heads | {head[:-1] for head in heads if head.endswith("s")}


def run_on(atom: str) -> tuple[str, ...]:
    """The two parts of a word that runs into capitals, such as "oldM"; else nothing."""
    found = re.fullmatch(r"([A-Z]?[a-z]{2,})([A-Z]+)", atom) if atom[-1].isupper() else None
    return found.groups() if found else ()


def plural(long_form: str) -> str:
    """A long form's plural, or the long form itself where adding an ending would garble it."""
    if re.search(r" (?:of|and|with|to|in|for) |[^s]s$|ed$|ing$|[^a-z]$", long_form):
        return long_form
    if re.search("[^aeiou]y$", long_form):
        return long_form[:-1] + "ies"
    return long_form + ("es" if long_form.endswith(("s", "x", "ch", "sh")) else "s")
