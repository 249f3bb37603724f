"""Fit the ranker's weights to labelled terms, staying near the weights that it had."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cterm.db.session import Database
from cterm.normalize.description import describe
from cterm.normalize.features import BROADER_FEATURES, FEATURES, FIXED, Feature, matrix
from cterm.normalize.propose import as_terms, propose
from cterm.normalize.ranker import best_names
from cterm.optimizer import minimize
from cterm.settings import Settings

Array = NDArray[np.float64]

_ROUNDS = 40
_TERMS_AT_ONCE = 4_000


def candidates_of(db: Database, labelled: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The described candidates of some TERMS, with `is_right` by their list `gold`."""
    rows = pl.concat(
        describe(*propose(db, terms, settings), terms)
        for terms in as_terms(labelled).iter_slices(_TERMS_AT_ONCE)
    )
    ids = col("label").str.split("\x1f")
    is_right = (
        pl.when(col("label") == "")
        .then(col("gold").list.len() == 0)
        .otherwise(ids.list.set_difference("gold").list.len() == 0)
    )
    return rows.join(labelled.select("term_id", "gold"), on="term_id").with_columns(is_right=is_right)


def fit(rows: pl.DataFrame, former: Mapping[str, float], variance: float) -> dict[str, float]:
    """The weights that make the right candidates likeliest, with a normal prior around `former`.

    "No concept" is right for a term without a right candidate, and for one that has `none_is_right`.
    """
    values, weights = matrix(rows, FEATURES), dict(former)
    slim = rows.select("term_id", "reading_id", "label", "key", "is_right", "none_is_right", "counts")
    for _ in range(2):  # which of a concept's names is best depends on the weights
        scores = values @ np.array([weights[feature.name] for feature in FEATURES])
        best = best_names(slim, scores).sort("term_id", "reading_id", "label")
        weights = fit_choices(values[best["index"].to_numpy()], best, FEATURES, former, variance)
    return weights


def fit_choices(
    x: Array, choices: pl.DataFrame, features: list[Feature], former: Mapping[str, float], variance: float
) -> dict[str, float]:
    """The same for the values of some features. The choices are sorted by `term_id`."""
    terms = choices.group_by("term_id", maintain_order=True).agg(
        size=pl.len(), none=~col("is_right").any() | col("none_is_right").any(), counts=col("counts").first()
    )
    sizes, none, counts = (terms[name].to_numpy() for name in ("size", "none", "counts"))
    starts, right = np.cumsum(sizes, dtype=np.int64) - sizes, choices["is_right"].to_numpy()
    prior = np.array([former[feature.name] for feature in features])
    start, row_counts = x @ prior, np.repeat(counts, sizes)

    def shares(odds: Array, rest: Array | float) -> tuple[Array, Array]:
        totals = np.add.reduceat(odds, starts) + rest
        return odds / np.repeat(totals, sizes), np.log(totals)

    # The weights move along axes in which the loss is about equally curved, so a few dozen rounds do.
    free = np.array([feature.name not in FIXED for feature in features])
    given = shares(np.exp(np.clip(start, -40, 40)), 1.0)[0]
    weighted = x * given[:, None]
    means = np.add.reduceat(weighted, starts)
    curvature = x.T @ (weighted * row_counts[:, None]) - means.T @ (means * counts[:, None])
    bends, axes = np.linalg.eigh(curvature * np.outer(free, free) + np.eye(len(prior)) / variance)
    axes = free[:, None] * axes / np.sqrt(bends)

    def objective(point: Array) -> tuple[float, Array]:
        move = axes @ point
        odds = np.exp(np.clip(start + x @ move, -40, 40))
        (given, all_mass), (wanted, right_mass) = shares(odds, 1.0), shares(odds * right, none * 1.0)
        loss = counts @ (all_mass - right_mass) + move @ move / variance / 2
        return float(loss), ((row_counts * (given - wanted)) @ x + move / variance) @ axes

    weights = prior + axes @ minimize(objective, np.zeros(len(prior)), _ROUNDS)
    return {
        **former,
        **{each.name: round(float(weight), 3) for each, weight in zip(features, weights, strict=True)},
    }


def store(db: Database, weights: Mapping[str, float], origin: str) -> None:
    """Add weights to the table `chooser`."""
    rows = [(each.name, weights[each.name], origin, each.meaning) for each in (*FEATURES, *BROADER_FEATURES)]
    db.append("chooser", pl.DataFrame(rows, ["feature", "weight", "origin", "meaning"], orient="row"))
