"""Fit the ranker's weights to labelled terms, each with its sign, staying near the weights that it had."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cterm.db.session import Database
from cterm.normalize.features import Features, broader_features
from cterm.normalize.matching import Matcher
from cterm.normalize.ranker import describe
from cterm.normalize.rules import relation
from cterm.normalize.terms import Mention
from cterm.records import SEPARATOR
from cterm.resources import resource

Array = NDArray[np.float64]

WEIGHTS = resource("data", "ranker", "weights.tsv")
_TERMS_AT_ONCE = 2_000
_ROUNDS, _SETTLED = 30, 1e-2
FACTS = pl.Schema(
    {
        "example": pl.Int64(),
        "choice": pl.Int64(),
        "prior": pl.Float64(),
        "is_right": pl.Boolean(),
        "counts": pl.Float64(),
    }
)


class Example(NamedTuple):
    """A mention, which labels are right for it, and how much it counts."""

    mention: Mention
    is_right: Callable[[str, str], bool]  # given a label, and its relation to the term
    counts: float = 1.0
    lineage: Collection[str] = ()  # the concepts that it is a kind of


class Rows(NamedTuple):
    """One row for each candidate of some examples, in their order."""

    values: NDArray[np.float32]  # a column for each feature
    facts: pl.DataFrame  # example, choice (one for each reading and label), prior, is_right, counts


def default_weights() -> pl.DataFrame:
    """`feature`, `sign`, `weight` and `meaning`."""
    return pl.read_csv(WEIGHTS, separator="\t", quote_char=None, schema_overrides={"weight": pl.Float64})


def derive_ranker(db: Database) -> None:
    """Store the default weights."""
    store(db, dict(default_weights().select("feature", "weight").rows()), "vocabulary")


def store(db: Database, weights: Mapping[str, float], origin: str) -> None:
    """Add weights to the table `chooser`."""
    weight = pl.col("feature").replace_strict(weights, return_dtype=pl.Float64)
    db.append("chooser", default_weights().select("feature", "meaning", weight=weight, origin=pl.lit(origin)))


def candidate_rows(matcher: Matcher, examples: Sequence[Example], *, broader: bool = False) -> Rows:
    """What the ranker knows of each candidate, and whether it is right.

    With `broader`, what says whether a name inside a term is truly broader: each such name is an example
    alone.
    """
    blocks, facts = [as_block([])], []
    choices: dict[tuple[int, bool, str], int] = {}
    for first in range(0, len(examples), _TERMS_AT_ONCE):
        some, rows = examples[first : first + _TERMS_AT_ONCE], []
        described = describe(matcher.proposed([each.mention for each in some]), matcher.tables)
        for number, (example, terms) in enumerate(zip(some, described, strict=True), first):
            for term, compared, features, prior, _ in terms:
                for (candidate, comparison), own in zip(compared, features, strict=True):
                    if row := broader_features(term, candidate, comparison, own) if broader else own:
                        label = candidate.name.label
                        choice = choices.setdefault((number, term.is_written_out, label), len(choices))
                        is_right = example.is_right(label, relation(term, candidate, comparison))
                        is_right = label in example.lineage if broader else is_right
                        facts.append(
                            (
                                choice if broader else number,
                                choice,
                                0 if broader else prior,
                                is_right,
                                example.counts,
                            )
                        )
                        rows.append(row)
        blocks.append(as_block(rows))
    return Rows(np.concatenate(blocks), pl.DataFrame(facts, FACTS, orient="row"))


def as_block(rows: Sequence[Features]) -> NDArray[np.float32]:
    """Some candidates' features, with a column for each of the ranker's."""
    columns = {feature: place for place, feature in enumerate(default_weights()["feature"])}
    block = np.zeros((len(rows), len(columns)), np.float32)
    places = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    block[places, [columns[name] for row in rows for name in row]] = [
        value for row in rows for value in row.values()
    ]
    return block


def is_gold(gold: Collection[str], label: str, _relation: str) -> bool:
    """Whether a label has only concepts that a person gave a mention, or is "no concept" as theirs was."""
    return all(each in gold for each in label.split(SEPARATOR)) if label else not gold


def fit(rows: Rows, former: Mapping[str, float], variance: float) -> dict[str, float]:
    """The weights that make the right candidates likeliest, with a normal prior around `former`.

    "No concept" is right for an example without a right candidate.
    """
    defaults = default_weights()
    names, signs = defaults["feature"].to_list(), np.where(defaults["sign"].to_numpy() == "+", 1.0, -1.0)
    prior, free = np.array([former[name] for name in names]), np.asarray(rows.values.any(axis=0))
    seen, weights = rows.values[:, free], prior[free]
    for _ in range(3):  # which of a concept's names is best depends on the weights
        scored = rows.facts.with_row_index().with_columns(score=(seen @ weights).round(6))
        best = scored.sort("choice", -pl.col("score"), "index").unique(
            "choice", keep="first", maintain_order=True
        )
        values = seen[best["index"].to_numpy()].astype(np.float64)
        weights = _newton(_Likelihood(values, best), weights, prior[free], variance, signs[free])
    prior[free] = weights
    return dict(zip(names, (prior.round(3) + 0.0).tolist(), strict=True))


class _Likelihood:
    """That of the right choices, in a conditional logit model."""

    def __init__(self, values: Array, choices: pl.DataFrame) -> None:
        examples = choices.group_by("example", maintain_order=True).agg(
            size=pl.len(),
            none=~pl.col("is_right").any(),
            counts=pl.col("counts").first(),
        )
        self._sizes, self._none, self._counts = (
            examples[name].to_numpy() for name in ("size", "none", "counts")
        )
        self._starts = np.cumsum(self._sizes, dtype=np.int64) - self._sizes
        self._values, self._priors, self._right = (
            values,
            choices["prior"].to_numpy(),
            choices["is_right"].to_numpy(),
        )

    def loss(self, weights: Array) -> tuple[float, Array, Array]:
        """The negative log-likelihood; each choice's share; and its share of the right ones."""
        odds = np.exp(np.clip(self._priors + self._values @ weights, -40, 40))
        everything = np.add.reduceat(odds, self._starts) + 1
        right = np.add.reduceat(odds * self._right, self._starts) + self._none
        loss = float(self._counts @ np.log(everything / right))
        return (
            loss,
            odds / np.repeat(everything, self._sizes),
            odds * self._right / np.repeat(right, self._sizes),
        )

    def slopes(self, shares: Array, wanted: Array) -> tuple[Array, Array]:
        """The loss's gradient, and its curvature."""
        values, counts = self._values, np.repeat(self._counts, self._sizes)
        weighted = values * shares[:, None]
        means = np.add.reduceat(weighted, self._starts)
        return (counts * (shares - wanted)) @ values, values.T @ (weighted * counts[:, None]) - means.T @ (
            means * self._counts[:, None]
        )


def _newton(
    likelihood: _Likelihood,
    weights: Array,
    prior: Array,
    variance: float,
    signs: Array,
) -> Array:
    """Newton's method, in which a weight that would take the wrong sign stays at 0."""

    def objective(point: Array) -> tuple[float, Array, Array]:
        loss, shares, wanted = likelihood.loss(point)
        return loss + float((point - prior) @ (point - prior)) / variance / 2, shares, wanted

    loss, shares, wanted = objective(weights)
    for _ in range(_ROUNDS):
        gradient, curvature = likelihood.slopes(shares, wanted)
        gradient, curvature = (
            gradient + (weights - prior) / variance,
            curvature + np.eye(len(prior)) / variance,
        )
        moving = (weights * signs > 1e-3) | (gradient * signs < 0)
        step = np.zeros(len(prior))
        while moving.any():
            step[:] = 0
            step[moving] = -np.linalg.solve(curvature[np.ix_(moving, moving)], gradient[moving])
            if not (blocked := (weights * signs <= 1e-3) & (step * signs < 0)).any():
                break
            moving &= ~blocked
        for length in 0.5 ** np.arange(12):
            point = signs * np.maximum(signs * (weights + length * step), 0)
            if (tried := objective(point))[0] < loss:
                break
        else:
            break
        gain, weights, (loss, shares, wanted) = loss - tried[0], point, tried
        if gain < _SETTLED:
            break
    return weights
