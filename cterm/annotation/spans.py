"""Propose the spans of notes that may be mentions, each with the term that it is read as."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from cterm.annotation.runs import Run, Weighed, joined, named_runs, near_names
from cterm.annotation.tokens import Tokens, tokenize
from cterm.annotation.variants import forms_of
from cterm.normalize.answer import Answer
from cterm.normalize.engine import Engine
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Question
from cterm.records import SEPARATOR
from cterm.shortforms.expanding import ShortForm, short_forms
from cterm.text.assertion import Note
from cterm.text.triggers import tokens_of

_CONJUNCTION = re.compile(r"\b(?:and|or)\b|[,/&]")
OWNER = re.compile(r"(?i)\b(?:his|her|their|my|your) ")


@dataclass(slots=True, eq=False)
class Span:
    """Some characters of a note. Once it has a good answer, it is a mention."""

    note: int
    start: int
    end: int
    term: str
    way: str  # how the characters became the term
    checksum: int | None = None  # of the words as a site would mark them
    sense: float = 1.0  # the confidence of its least sure short form
    names: tuple[int, ...] = ()  # the checksums of the names that it may be
    answer: Answer = field(default_factory=Answer)
    is_problem: bool = False  # a disorder, or what else has a diagnosis's code

    @property
    def ends(self) -> tuple[int, int]:
        """Its start and end."""
        return self.start, self.end

    @property
    def kinds(self) -> frozenset[str]:
        """Those of the triggers that reach it."""
        return self.answer.assertion.kinds if self.answer.assertion else frozenset()

    @property
    def is_the_patients(self) -> bool:
        """Whether the patient has or had it, other than as an allergy or its reaction."""
        said, context = self.answer.assertion, (self.answer.attributes or {}).get("context")
        is_allergic = context in ("allergy", "reaction", "family history") or "allergy" in self.kinds
        return bool(said and said.is_affirmed and said.experiencer == "patient" and not is_allergic)


class Notes:
    """A batch of notes with their short forms, and the spans that have the checksum of a name."""

    def __init__(self, notes: Sequence[Note], tables: Tables, *, with_forms: bool, nested: bool) -> None:
        self.notes, self.tokens = notes, tokenize(notes)
        self.forms = (
            short_forms(tables.db, [note.text for note in notes]) if with_forms else [[] for _ in notes]
        )
        tokens, (whole, pieces) = self.tokens, _placed(self.tokens, self.forms)
        extra = [
            *(each.long_form for own in self.forms for each in own),
            *(joined(tokens, at) for at in tokens.hyphened),
        ]
        self.words = forms_of([*tokens.words, *extra], tables)
        long_forms = {place: self.words[each.long_form] for place, each in whole.items()}
        weighed = Weighed(tokens, self.words, long_forms, pieces)
        sums = {(tokens.notes[place], each.start): weighed.sums[place] for place, each in whole.items()}
        written_out = {each.long_form: self.words[each.long_form] for own in self.forms for each in own}
        runs, near = named_runs(weighed, tables, nested=nested), near_names(written_out, tables)
        self.spans = [
            Span(note, start, end, long_form, "written out", sums.get((note, start)), sense, near[long_form])
            for note, forms in enumerate(self.forms)
            for start, end, long_form, sense in forms
            if long_form in near
        ]
        self.spans += [
            self._span(run, names, weighed.sums)
            for run, names in runs.items()
            if run.first < run.last or run.first not in whole  # a short form is what its context says
        ]
        names = tables.names({each for span in self.spans for each in span.names})
        concepts = tables.concepts(
            {name.label.partition(SEPARATOR)[0] for own in names.values() for name in own}
        )
        # By checksum, each name with its concept.
        self.names = {
            each: [(name, concepts[name.label.partition(SEPARATOR)[0]]) for name in own]
            for each, own in names.items()
        }

    def written_out(self, note: int, start: int, end: int) -> tuple[str, float]:
        """Some characters with their short forms written out, and the confidence of the least sure."""
        text, forms, term, sense = self.notes[note].text, self.forms[note], "", 1.0
        for form in forms[bisect_left(forms, (start,)) : bisect_left(forms, (end,))]:
            if form.end <= end:
                term += f"{text[start : form.start]}{form.long_form}{' ' * text[form.end - 1].endswith('/')}"
                start, sense = form.end, min(sense, form.sense)
        return " ".join((term + text[start:end]).split()), sense

    def term(self, note: int, start: int, end: int) -> Span:
        """Some characters as a column's cell would have them."""
        term, sense = self.written_out(note, start, end)
        way = "as written" if term.split() == self.notes[note].text[start:end].split() else "written out"
        return Span(note, start, end, OWNER.sub("", term), way, sense=sense)

    def section(self, span: Span) -> str:
        """The kind of section that a span stands in."""
        return self.notes[span.note].place(span.start).kind

    def is_heading(self, span: Span) -> bool:
        """Whether a span is only a word of a known heading, such as "Vitals"."""
        note = self.notes[span.note]
        place = note.place(span.start)
        # "Asthma plan" has a mention, and "Drug allergies" has none.
        is_known = (
            place.kind in ("allergy", "medications") or tokens_of(place.title or "") in note.triggers.sections
        )
        return span.end <= place.body and is_known

    def _span(self, run: Run, names: list[int], sums: list[int]) -> Span:
        note, starts, ends = self.tokens.notes[run.first], self.tokens.starts, self.tokens.ends
        text, start, end = self.notes[note].text, starts[run.first], ends[run.last]
        if run.first == run.last:
            return Span(note, start, end, text[start:end], run.way, sums[run.first], 1.0, tuple(names))
        term, sense, checksum = text[start:end], 1.0, sum(sums[run.first : run.last + 1])
        if run.way == "coordinated":
            gaps = text[ends[run.cut - 1] : starts[run.cut]] + text[ends[run.resume - 1] : starts[run.resume]]
            term = " ".join(
                [text[start : ends[run.cut - 1]], _CONJUNCTION.sub(" ", gaps), text[starts[run.resume] : end]]
            )
            checksum = names[0]
        elif run.way != "as written":
            term, sense = self.written_out(note, start, end)
        return Span(
            note,
            start,
            end,
            " ".join(term.split()),
            "written out" if sense < 1 else run.way,
            checksum,
            sense,
            tuple(sorted(set(names))),
        )


def _placed(tokens: Tokens, forms: list[list[ShortForm]]) -> tuple[dict[int, ShortForm], list[int]]:
    """The short forms that are one word, by its place; and the places of letters such as the h of "h/o"."""
    whole, pieces = {}, []
    for note, own in enumerate(forms):
        first, stop = bisect_left(tokens.notes, note), bisect_left(tokens.notes, note + 1)
        for form in own:
            for place in range(*(bisect_left(tokens.starts, each, first, stop) for each in form[:2])):
                if (tokens.starts[place], tokens.ends[place]) == form[:2]:
                    whole[place] = form
                elif len(tokens.words[place]) == 1 and tokens.words[place].isalpha():
                    pieces.append(place)
    return whole, pieces


def ask(spans: Sequence[Span], engine: Engine) -> None:
    """Give each span the answer for its term. Spans with the same term share theirs."""
    questions = {span.term: Question(span.term, names=span.names) for span in spans}
    answers = dict(zip(questions, engine.in_batches(list(questions.values())), strict=True))
    for span in spans:
        span.answer = answers[span.term]


def by_note(spans: Sequence[Span], notes: int) -> list[list[Span]]:
    """The spans of each of so many notes."""
    own: list[list[Span]] = [[] for _ in range(notes)]
    for span in spans:
        own[span.note].append(span)
    return own
