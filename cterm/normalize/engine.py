"""The one engine behind every door: each distinct question once, a bounded number at a time."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from cterm.db.lookup import Cache
from cterm.db.session import Database
from cterm.normalize.answer import Answer, as_frame
from cterm.normalize.asserted import follow_assertions, is_drug
from cterm.normalize.by_parts import add_ingredients, with_parts
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.stage import as_meant, with_codes
from cterm.normalize.context import assertions
from cterm.normalize.lab_results import with_results
from cterm.normalize.matching import Matcher
from cterm.normalize.restrictions import Restrictions, Root, checked
from cterm.normalize.reviewed import decided_keys, with_decisions
from cterm.normalize.stages.code import coded_answers
from cterm.normalize.targets import add_codes, add_mapped_concepts
from cterm.normalize.terms import Question
from cterm.settings import ICD10CM, MAX_NOTE_LENGTH, MAX_TERM_LENGTH, Settings
from cterm.shortforms.mentions import Placed

QUESTION = pl.Schema(
    {
        "term": pl.String(),
        "context": pl.String(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "types": pl.String(),
        "details": pl.String(),
    }
)
TERMS_AT_ONCE = 8_500
# How many answers to single calls are kept, and the longest context that one may have.
_REMEMBERED, _REMEMBERED_CONTEXT = 20_000, 1_000
_ENGINES_KEPT = 32


class Engine:
    """Answers questions about one database under some checked settings. Threads may share it."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self.db, self.settings = db.root, settings
        self.restrictions = Restrictions(self.db, settings)
        self._rollup = [Root(self.db, each) for each in settings.rollup]
        # A row lies under a root of ICD-10-CM by its code, so it needs one even where none is asked for.
        self._is_within_codes = any(each.codes for each in self.restrictions.roots)
        needs_code = self._is_within_codes or any(each.codes for each in self._rollup)
        self._to = (*settings.to, ICD10CM) if needs_code and ICD10CM not in settings.to else settings.to
        self._matcher = Matcher(self.db, replace(settings, to=self._to), self.restrictions)
        self.tables = self._matcher.tables
        self.codes_diagnoses = "parts" in settings.stages and Coder(self._matcher).is_asked
        self._remembered: Cache[Question, Answer] = Cache(_REMEMBERED)

    def answer(self, question: Question) -> Answer:
        """The answer to one question. It may be shared: do not change it."""
        if len(question.context or "") > _REMEMBERED_CONTEXT or decided_keys(
            [question.term or ""], self.tables
        ):
            return self.answers([question])[0]
        answer = self._remembered.get(question)
        if answer is None:
            answer = self.answers([question])[0]
            self._remembered.keep({question: answer})
        return answer

    def frame(self, questions: pl.DataFrame) -> pl.DataFrame:
        """One result row for each row of QUESTION's columns."""
        parts = []
        for some in questions.iter_slices(TERMS_AT_ONCE) if questions.height else [questions]:
            asked = questions_of(some)
            parts.append(as_frame([each.term for each in asked], self.answers(asked), self.settings))
        return pl.concat(parts)

    def in_batches(self, questions: Sequence[Question]) -> list[Answer]:
        """`answers` for any number of questions."""
        starts = range(0, len(questions), TERMS_AT_ONCE)
        return [each for start in starts for each in self.answers(questions[start : start + TERMS_AT_ONCE])]

    def answers(self, questions: Sequence[Question]) -> list[Answer]:
        """The answer to each question."""
        types = {each: self.restrictions.types(each) for each in {question.types for question in questions}}
        refusals = list(map(_refusal, questions))
        asked = [each for each, refusal in zip(questions, refusals, strict=True) if refusal is None]
        placed = [Placed(each.term or "", each.context, each.start, each.end) for each in asked]
        found = self._best(placed, [types[each.types] for each in asked], asked)
        threshold = self.settings.threshold
        found = [
            _withdrawn(each, threshold) if each.confidence < threshold and each.concept else each
            for each in found
        ]
        if ICD10CM in self._to:
            add_mapped_concepts(found, self.tables)
        if self._is_within_codes:
            add_codes(found, self.tables, self._to)
            found = [self._bounded(each) for each in found]
        for each, answer in zip(placed, found, strict=True) if not self.settings.from_source else ():
            if not answer.concept and not answer.stage and each.term.isdigit():
                answer.evidence += " A bare number is read as a code only with --from."
        if any(each.context for each in placed):
            said = assertions(placed, list(map(is_drug, found)), self.db)
            found = list(map(Answer.asserting, found, said))
        remaining = iter(found)
        answers = [next(remaining) if refusal is None else Answer(refusal) for refusal in refusals]
        self.complete([each.term or "" for each in questions], answers)
        return answers

    def complete(self, terms: Sequence[str], answers: Sequence[Answer]) -> None:
        """Give some terms' answers their roots, and the codes that their assertions allow."""
        if self._to:
            add_codes(answers, self.tables, self._to)
        for answer in answers if self._rollup else ():
            answer.rollup_ids = [root.name for root in self._rollup if root.holds(answer)]
        if self._to:
            follow_assertions(terms, answers, self.tables, lambda texts: self._read(texts, (ICD10CM,)))
        for answer in answers if ICD10CM not in self.settings.to else ():  # the coder gives one to a cohort
            if answer.coded:
                answer.coded = {source: each for source, each in answer.coded.items() if source != ICD10CM}

    def _best(
        self, placed: list[Placed], types: list[frozenset[str] | None], asked: list[Question]
    ) -> list[Answer]:
        """First the codes, then the other stages on what those leave, and last the decisions."""
        stages, tables, terms = self.settings.stages, self.tables, [each.term for each in placed]
        coded = coded_answers(terms, tables, self._matcher.settings, self._read) if "code" in stages else {}
        found: dict[int, Answer] = {}
        for place, term in enumerate(terms if coded else ()):
            if (answer := coded.get(term)) and self._allows(answer, types[place]):
                found[place] = answer.copy()
        left = [place for place in range(len(placed)) if place not in found]
        if found:
            placed, terms = [placed[place] for place in left], [terms[place] for place in left]
            types = [types[place] for place in left]
        details = [asked[place].details for place in left]
        answers = self._matcher.match(placed, types, [asked[place].names for place in left])
        if self.codes_diagnoses:
            placed = as_meant(placed, types, answers, self._matcher)
            terms = [each.term for each in placed]
        if "parts" in stages:
            with_parts(placed, details, types, answers, self._matcher)
            with_results(terms, details, types, answers, self._matcher)
            with_codes(terms, details, types, answers, self._matcher)
        found.update(zip(left, answers, strict=True))
        answers = [found[place] for place in range(len(found))]
        if "reviewed" in stages:
            with_decisions(asked, answers, self._matcher, self.settings.to, self._untrained)
        if "parts" in stages:
            add_ingredients(answers, self.db)
        return answers

    def _untrained(self, question: Question) -> Answer:
        """Its best answer, however doubtful, with no decision and nothing learned from one."""
        stages = tuple(each for each in self.settings.stages if each != "reviewed") or ("exact",)
        plain = replace(self.settings, stages=stages, use_training=False, min_confidence=0)
        return engine_of(self.db, plain).answer(question)

    def _read(self, texts: list[str], to: tuple[str, ...]) -> list[Answer]:
        """The answers that some texts have alone, with no restriction."""
        free = replace(self.settings, types=(), within=(), rollup=(), from_source=None, min_confidence=None)
        stages = tuple(each for each in free.stages if each not in ("reviewed", "code"))
        if not stages:
            return [Answer() for _ in texts]
        engine = engine_of(self.db, replace(free, stages=stages, to=to))
        return engine.in_batches([Question(text) for text in texts])

    def _allows(self, answer: Answer, types: frozenset[str] | None) -> bool:
        """Whether a code's answer stands. One that is out of bounds leaves the term to be read as a text."""
        if self._is_within_codes and types is None:
            return True  # `_bounded` refuses it, and says why
        concepts = self.tables.concepts(answer.concept_ids).values()
        return not concepts or any(each and self.restrictions.allows(each, types) for each in concepts)

    def _bounded(self, answer: Answer) -> Answer:
        """No answer, in place of one whose code is not within the roots."""
        roots, codes = self.restrictions.roots, answer.best_codes(ICD10CM)
        is_decided = answer.stage == "reviewed" and not codes
        if not answer.concept or is_decided or any(root.holds(answer) for root in roots):
            return answer
        fault = f"has the code {', '.join(codes)}, which is not" if codes else "has no code"
        within = ", ".join(root.name for root in roots)
        return Answer(
            f"The best candidate, {answer.concept.name}, {fault} within {within}.", long_form=answer.long_form
        )


def engine_of(db: Database, settings: Settings) -> Engine:
    """The engine for some settings, which are checked against the database."""
    engines: Cache[Settings, Engine] = db.kept(Engine, lambda: Cache(_ENGINES_KEPT))
    engine = engines.get(settings)
    if engine is None:
        with db.root.reused() as work:
            engine = Engine(db, checked(work, settings))
        engines.keep({settings: engine, engine.settings: engine})
    return engine


def distinct(mentions: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct questions of some rows, with all QUESTION's columns, and each row's place among them."""
    given = [name for name in QUESTION if name in mentions.columns]
    rows = mentions.select(
        (pl.col(name) if name in given else pl.lit(None)).cast(kind).alias(name)
        for name, kind in QUESTION.items()
    )
    first = rows.with_row_index().select(pl.col("index").min().over(given)).to_series()
    return rows.filter(first.is_first_distinct()), first.rank("dense") - 1


def normalize(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """One result row for each mention, which has `term` and any other of QUESTION's columns."""
    questions, places = distinct(mentions)
    return engine_of(db, settings).frame(questions)[places]


def questions_of(rows: pl.DataFrame) -> list[Question]:
    """Rows with some of QUESTION's columns, as questions."""
    columns = [rows.get_column(name, default=pl.repeat(None, rows.height, eager=True)) for name in QUESTION]
    values = [_shared(each) if each.name == "context" else each.to_list() for each in columns]
    return list(map(Question, *values))


def _shared(contexts: pl.Series) -> list[str | None]:
    """Many terms may stand in one long document, which is then one string and not many."""
    runs = contexts.rle().struct.unnest().rows()
    return [context for size, context in runs for _ in range(size)]


def _refusal(question: Question) -> str | None:
    if not question.term or question.term.isspace():
        return "There is no term."
    if len(question.term) > MAX_TERM_LENGTH:
        return f"The term is longer than the limit of {MAX_TERM_LENGTH:,} characters."
    if len(question.context or "") > MAX_NOTE_LENGTH:
        return f"The context is longer than the limit of {MAX_NOTE_LENGTH:,} characters."
    return None


def _withdrawn(answer: Answer, threshold: float) -> Answer:
    """An answer that is under the threshold has no concept, and keeps its candidates."""
    name = answer.concept.name if answer.concept else ""
    reason = (
        f"The best candidate, {name}, is under the minimum confidence of {threshold:g}. {answer.evidence}"
    )
    return Answer(
        reason,
        confidence=answer.confidence,
        candidates=answer.candidates,
        long_form=answer.long_form,
        attributes=answer.attributes if answer.stage == "code" else None,  # what a map leaves open
    )
