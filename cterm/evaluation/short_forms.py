"""The analyses of Mowery et al. (2016): accuracy by method and ambiguity, and lay-vocabulary coverage."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from cterm.corpus import Corpus
from cterm.corpus.gold import resolve_ids
from cterm.db.session import Database
from cterm.evaluation.significance import ROUNDS, shuffle_test
from cterm.evaluation.text import aligned
from cterm.shortforms.choosing import DOUBTFUL_UNDER, METHODS, choose
from cterm.shortforms.context import Context, Note
from cterm.shortforms.crf import Crf
from cterm.shortforms.definitions import DEFINED_CONFIDENCE
from cterm.shortforms.finding import look_up
from cterm.shortforms.forms import form_key, heads_in
from cterm.shortforms.senses import Lexicon

CLASSES = ("none", "low", "moderate", "high")
_ANSWER = pl.Schema({"name": pl.String(), "concept_id": pl.String(), "confidence": pl.Float64()})
_LISTED_ERRORS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class ShortFormEvaluation:
    """How well each method chooses senses, given where the short forms are. Figures are percentages."""

    methods: pl.DataFrame  # method, accuracy, one column for each class, lay_covered, p_value
    mentions: dict[str, int]  # how many there are in all, in each class, and with lay wording
    outcomes: pl.DataFrame  # one row a mention, with the hybrid's answer

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        return {"mentions": self.mentions, "methods": self.methods.to_dicts(), "confident": self._confident()}

    def text(self) -> str:
        """The analysis as `cterm evaluate` prints it."""
        rows = [
            (*row, None if p_value is None else f"{p_value:.4f}") for *row, p_value in self.methods.rows()
        ]
        counts, confident = self.mentions, self._confident()
        parts = [
            aligned(self.methods.columns, [*rows, ("mentions", *counts.values(), None)]),
            "Ambiguity in this corpus: none, a form has one sense; low, its commonest has over 80%;\n"
            "moderate, 50 to 80%; high, under 50%.\n"
            f"lay_covered: accuracy on the {100 * counts['lay_covered'] / counts['all']:.1f}% of mentions "
            "whose concept has lay wording in the vocabulary.\n"
            f"p_value: against majority sense, two-sided, from {ROUNDS:,} random shuffles.",
        ]
        if confident["accuracy"] is not None:
            parts.append(
                f"The hybrid is confident of {confident['share']:.1f}% of the mentions, "
                f"and right on {confident['accuracy']:.1f}% of those."
            )
        if "crf" not in self.methods["method"]:
            parts.append('No CRF is trained. It needs pip install "cterm[crf]", then cterm train.')
        errors = self.outcomes.filter(~pl.col("strict")).group_by("term", "gold", "name").len()
        if errors.height:
            commonest = errors.sort("len", "term", "gold", "name", descending=[True, False, False, False])
            parts.append(
                aligned(("error", "label", "hybrid", "mentions"), commonest.head(_LISTED_ERRORS).rows())
            )
        return "\n\n".join(parts)

    def _confident(self) -> dict[str, float | None]:
        is_confident = self.outcomes["confidence"] >= DOUBTFUL_UNDER
        return {
            "share": _percent(is_confident),
            "accuracy": _percent(self.outcomes["strict"].filter(is_confident)),
        }


def evaluate(db: Database, corpus: Corpus) -> ShortFormEvaluation:
    """Run every method that the database can on a corpus's labelled short forms."""
    gold = _gold(db, corpus)
    lexicon = Lexicon(db, heads_in(" ".join(gold["term"].unique())))
    methods = [method for method in METHODS if method != "crf" or "crf" in lexicon.models]
    answers = {method: _answers(lexicon, corpus, method) for method in methods}
    right = {method: _is_right(gold, answers[method], corpus.layout == "casi") for method in methods}
    parts = {name: gold["ambiguity"] == name for name in CLASSES} | {"lay_covered": gold["lay_covered"]}
    table = [
        {
            "method": method,
            "accuracy": _percent(right[method]),
            **{name: _percent(right[method].filter(part)) for name, part in parts.items()},
            "p_value": None if method == "majority" else shuffle_test(right["majority"], right[method]),
        }
        for method in methods
    ]
    outcomes = gold.select(
        "position", "document_id", "term", "start", "end", "gold", "ambiguity", "lay_covered"
    )
    return ShortFormEvaluation(
        methods=pl.DataFrame(table),
        mentions={"all": gold.height, **{name: int(part.sum()) for name, part in parts.items()}},
        outcomes=outcomes.hstack(answers["hybrid"]).with_columns(
            strict=right["hybrid"],
            any=right["hybrid"],
            **{method: right[method] for method in methods if method != "hybrid"},
        ),
    )


def _gold(db: Database, corpus: Corpus) -> pl.DataFrame:
    """The mentions, with their label as `gold`, its ambiguity class, and whether it has lay wording."""
    mentions = corpus.mentions.with_row_index("position", 1).with_columns(
        gold_id=pl.col("gold_ids").list.first()
    )
    ids = resolve_ids(db, pl.concat([mentions["gold_id"], mentions["second_id"]]))
    mentions = mentions.with_columns(
        pl.col("gold_id", "second_id").replace(ids["gold_id"], ids["concept_id"]),
        key=pl.Series([form_key(term) for term in mentions["term"]]),
    ).with_columns(
        gold=pl.col("long_form").str.to_lowercase()
        if corpus.layout == "casi"
        else pl.col("gold_id").fill_null("CUI-less")
    )
    db.put("gold_senses", mentions.select("position", "gold", "gold_id"))
    majority = pl.len().over("key", "gold")
    share = pl.col("count").max().over("key") / pl.len().over("key")
    ambiguity = (
        pl.when(share == 1)
        .then(pl.lit("none"))
        .when(share > 0.8)
        .then(pl.lit("low"))
        .when(share >= 0.5)
        .then(pl.lit("moderate"))
        .otherwise(pl.lit("high"))
    )
    return (
        mentions.with_columns(count=majority)
        .with_columns(ambiguity=ambiguity)
        .hstack(db.run("shortforms/lay_coverage"))
    )


def _answers(lexicon: Lexicon, corpus: Corpus, method: str) -> pl.DataFrame:
    notes = {document: Note(text) for document, text in corpus.documents.iter_rows()}
    crf = Crf(lexicon) if method == "crf" else None
    rows: list[tuple[str | None, str | None, float]] = []
    for document, term, start, end in corpus.mentions.select(
        "document_id", "term", "start", "end"
    ).iter_rows():
        context = Context(notes[document], start, end)
        found = look_up(lexicon, term, 0, len(term))
        # The paper's baselines know nothing of the document.
        if method in ("hybrid", "crf") and (defined := context.note.definitions.write_out(term)) != term:
            listed = [each for each in (found.senses if found else []) if each.label == defined.lower()]
            rows.append((defined, listed[0].concept_id if listed else None, DEFINED_CONFIDENCE))
        elif found:
            choices = (
                crf.label(found.senses, context)
                if crf
                else choose(lexicon, found.written, found.senses, context, method)
            )
            rows.append(
                (choices[0].sense.long_form, choices[0].sense.concept_id, round(choices[0].confidence, 3))
            )
        else:
            rows.append((None, None, 0.0))
    return pl.DataFrame(rows, _ANSWER, orient="row")


def _is_right(gold: pl.DataFrame, answers: pl.DataFrame, by_long_form: bool) -> pl.Series:
    if by_long_form:
        return answers["name"].str.to_lowercase().eq_missing(gold["gold"])
    given = answers["concept_id"]
    return given.eq_missing(gold["gold_id"]) | (given == gold["second_id"]).fill_null(False)


def _percent(right: pl.Series) -> float | None:
    return 100 * float(right.sum()) / len(right) if len(right) else None
