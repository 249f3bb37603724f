"""Flatten ICD-10-CM's index, its tables and its tabular list into entries: a wording and its code."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

import polars as pl

from cterm.normalize.coding.book import Entry, Reference
from cterm.normalize.coding.word_lists import word_lists
from cterm.normalize.coding.wordings import NOT, Wording, content, plain, read_wording
from cterm.text.spelling import shared_start

_NOTHING = Wording((), frozenset())
# The columns of the table of neoplasms.
_BEHAVIORS = {
    "malignant": "(primary)",
    "secondary": "(malignant)",
    "in situ": "(carcinoma) (malignant)",
    "benign": "",
    "uncertain behavior": "",
    "unspecified behavior": "",
}
_INSTRUCTION = re.compile(r"\s+-+\s+(?:code|omit|see)\b\s*(?:as |by site under |under )?(.*)")
_BY = re.compile(r"\bby [^,]*|\bTable of Drugs and Chemicals\b|\b(?:sub)?categor.*|^condition$")
_EXCLUDED = re.compile(r"(?!that |those )([^()]*(?:\([a-z][^()]*\)[^()]*)*) \(([A-Z]\d\w(?:\.\w*)?)-?\)")
_LINKED = re.compile(r"(?:with|in)\b(?! situ| remission)")


@dataclass(slots=True, eq=False)
class Line:
    """A main term or a subterm."""

    title: str
    modifiers: str
    code: str
    manifestation: str
    see: str
    see_also: str
    cells: list[str]
    above: "Line | None"
    below: list["Line"] = field(default_factory=list)
    _wording: Wording | None = None

    @property
    def wording(self) -> Wording:
        """Its words with those of the terms above it, whose modifiers hold for it too."""
        if self._wording is None:
            title = self.title
            if self.above and self.above.title in ("without", "not"):
                title = f"without {title}"
            own = read_wording(title, self.modifiers, is_index=True)
            self._wording = (self.above.wording if self.above else _NOTHING).then(own)
        return self._wording

    @property
    def path(self) -> str:
        """The titles that lead to it. A word's other forms are left out."""
        forms = read_wording(self.title, is_index=True).required
        title = self.title.partition(",")[0] if len(forms) == 1 and " or " not in self.title else self.title
        return f"{self.above.path} > {title}" if self.above else title

    @property
    def is_combination(self) -> bool:
        """Whether it stands under "with" or "in"."""
        return bool(self.above and (_LINKED.match(self.title) or self.above.is_combination))


def read_lines(terms: pl.DataFrame) -> list[Line]:
    """The rows of one part of `index_terms`, each linked to the terms above and below it."""
    lines: list[Line] = []
    above: list[Line] = []
    is_neoplasms = "neoplasms" in terms["part"]
    fields = ["title", "modifiers", "code", "manifestation", "see", "see_also"]
    for level, title, modifiers, code, manifestation, see, see_also, cells in terms.select(
        "level", pl.col(fields).fill_null(""), "cells"
    ).iter_rows():
        if instruction := _INSTRUCTION.search(title):
            title, see = title[: instruction.start()], see or instruction[1] * instruction[1][:1].isupper()
        above[level:] = []
        parent = above[-1] if above else None
        line = Line(title, modifiers, _bare(code), _bare(manifestation), see, see_also, cells, parent)
        if parent:
            parent.below.append(line)
        above.append(line)
        lines.append(line)
        for (behavior, implied), cell in zip(_BEHAVIORS.items(), cells, strict=False) if is_neoplasms else ():
            line.below.append(Line(behavior, implied, _bare(cell), "", "", "", [], line))
            lines.append(line.below[-1])
    return lines


def _bare(code: str) -> str:
    return code.rstrip("-.")


def index_entries(
    part: str, lines: list[Line], main_terms: "MainTerms", categories: Container[str]
) -> Iterator[Entry]:
    """The entries of one part whose codes are in some categories. A `see` takes its target's code."""
    for line in lines:
        if part == "drugs":
            # The columns differ in the intent, which the tabular list settles.
            code = _bare(shared_start([each for each in line.cells if each]))
            if code[:3] in categories:
                wording = read_wording("poisoning, adverse or underdosing (effect)").then(line.wording)
                yield Entry(code, part, f"Table of Drugs and Chemicals > {line.path}", wording)
        elif line.code:
            if line.code[:3] in categories:
                yield Entry(line.code, part, line.path, line.wording, line.is_combination, line.manifestation)
        elif (
            not line.cells
            and (target := main_terms.find(line.see or line.see_also))
            and target.code[:3] in categories
        ):
            wording = line.wording._replace(optional=line.wording.optional | _affirmed(target.wording.stems))
            kind = "see" if line.see else "see also"
            path = f"{line.path}, {kind} {target.path}"
            yield Entry(
                target.code,
                part if part == "causes" else kind.replace(" ", "_"),
                path,
                wording,
                line.is_combination,
                target.manifestation,
            )


def _affirmed(stems: frozenset[str]) -> set[str]:
    return {each for each in stems if not each.startswith(NOT)}


class MainTerms:
    """Finds the line that a cross-reference names."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines: dict[str, list[Line]] = {}
        self._found: dict[str, Line | None] = {"": None}
        for line in lines:
            if line.above is None:
                self._lines.setdefault(line.title[:4].lower(), []).append(line)

    def find(self, reference: str) -> Line | None:
        """The coded line that has most of a reference's words, and requires no other."""
        if reference not in self._found:
            self._found[reference] = None  # references may run in a circle
            words = set(_target(reference))
            fitting = list(self._fitting(self._lines.get(reference.partition(",")[0][:4].lower(), []), words))
            is_other = read_wording(reference).is_other
            best = min(
                fitting,
                key=lambda line: (
                    len(words - line.wording.stems - word_lists().dispensable),
                    not (line.code or line.see),
                    line.wording.is_other != is_other,
                    -len(line.wording.required),
                ),
                default=None,
            )
            if best and words - word_lists().dispensable <= best.wording.stems:
                self._found[reference] = best if best.code else self.find(best.see)
        return self._found[reference]

    def _fitting(self, lines: list[Line], words: set[str]) -> Iterator[Line]:
        for line in lines:
            if not any(map(words.isdisjoint, read_wording(line.title, is_index=True).required)):
                yield line
                yield from self._fitting(line.below, words)


def _target(reference: str) -> list[str]:
    return list(dict.fromkeys(content(plain(re.sub(r"\([^()]*\)", "", _BY.sub("", reference))))))


def references(lines: list[Line], titles: dict[str, str]) -> Iterator[Reference]:
    """What the words of a line stand for. A `see also` within its own main term names another thing."""
    for line in lines:
        if (
            line.above is None
            and line.code in titles
            and any(each.title.startswith("with") for each in line.below)
        ):
            title, own = read_wording(titles[line.code]), tuple(each[0] for each in line.wording.required)
            if title.required and title.stems.isdisjoint(own) and not title.is_other:
                yield Reference("see also", f"{titles[line.code]}, see also {line.path}", title.required, own)
        for name, starts in word_lists().classes.items() if line.cells and line.wording.required else ():
            if line.cells[0].startswith(starts):
                kind = "class" if name == "drug" else "substance"
                yield Reference(
                    kind, f"{line.path}, a kind of {name}", line.wording.required, tuple(name.split())
                )
        for kind, reference in ("see", line.see), ("see also", line.see_also):
            if not (target := _target(reference) if reference else None) or not line.wording.required:
                continue
            if kind == "see" or not (target[0] in line.wording.required[0] or " and " in reference):
                # A term names its site, and does not have the word.
                named = line.above if line.above and line.title.startswith("specified site") else line
                yield Reference(
                    kind, f"{line.path}, {kind} {reference}", named.wording.required, tuple(target)
                )


def note_entries(notes: pl.DataFrame) -> Iterator[Entry]:
    """The inclusion terms, and the terms that an Excludes note sends to one other code."""
    listing = None  # the note that the following ones complete
    for code, kind, note in notes.select("code", "kind", "note").iter_rows():
        if note.endswith(":") or listing == (code, kind):
            listing = code, kind
        elif kind == "includes" and "-" not in code:
            # What a category includes is written in lower case, and holds only within its title.
            yield Entry(code, "scope" if note[0].islower() else kind, note, read_wording(note))
        # A note that stays within its category takes that category's words for granted.
        elif (
            kind.startswith("excludes") and (found := _EXCLUDED.fullmatch(note)) and found[2][:3] != code[:3]
        ):
            yield Entry(_bare(found[2]), "excludes", found[1], read_wording(found[1]))
