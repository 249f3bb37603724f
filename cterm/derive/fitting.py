"""Fit the chooser's weights to labelled terms, staying near the weights that it had."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cterm.db.session import Database
from cterm.normalize.cascade import as_terms, propose
from cterm.normalize.description import describe
from cterm.normalize.features import FEATURES, FIXED, NAMES
from cterm.normalize.ranker import best_names
from cterm.settings import Settings

Array = NDArray[np.float64]

_STEPS = 12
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
    prior = np.array([former[name] for name in NAMES])
    stiffness = np.array([1e6 if name in FIXED else 1 / variance for name in NAMES])
    weights = prior
    for _ in range(2):  # which of a concept's names is best depends on the weights
        best = best_names(rows, dict(zip(NAMES, weights, strict=True))).sort("term_id", "reading_id", "label")
        terms = best.group_by("term_id", maintain_order=True).agg(
            size=pl.len(),
            none=~col("is_right").any() | col("none_is_right").any(),
            counts=col("counts").first(),
        )
        weights = _newton(
            best.select(f"f_{name}" for name in NAMES).to_numpy(order="c").astype(np.float64),
            best["is_right"].to_numpy(),
            terms,
            prior,
            stiffness,
            weights,
        )
    return dict(zip(NAMES, weights.round(3).tolist(), strict=True))


def store(db: Database, weights: Mapping[str, float], origin: str) -> None:
    """Add weights to the table `chooser`."""
    rows = [(feature.name, weights[feature.name], origin, feature.meaning) for feature in FEATURES]
    db.append("chooser", pl.DataFrame(rows, ["feature", "weight", "origin", "meaning"], orient="row"))


def _newton(
    x: Array, right: NDArray[np.bool_], terms: pl.DataFrame, prior: Array, stiffness: Array, weights: Array
) -> Array:
    sizes, none, counts = (terms[name].to_numpy() for name in ("size", "none", "counts"))
    starts = np.cumsum(sizes, dtype=np.int64) - sizes

    def shares(odds: Array, rest: Array | float) -> tuple[Array, Array]:
        totals = np.add.reduceat(odds, starts) + rest
        return odds / np.repeat(totals, sizes), np.log(totals)

    def loss(weights: Array) -> tuple[float, Array, Array]:
        odds = np.exp(np.clip(x @ weights, -40, 40))
        (given, all_mass), (wanted, right_mass) = shares(odds, 1.0), shares(odds * right, none * 1.0)
        penalty = stiffness @ (weights - prior) ** 2 / 2
        return float(counts @ (all_mass - right_mass) + penalty), given, wanted

    row_counts = np.repeat(counts, sizes)
    now, given, wanted = loss(weights)
    for _ in range(_STEPS):
        gradient = x.T @ (row_counts * (given - wanted)) + stiffness * (weights - prior)
        weighted = x * given[:, None]
        means = np.add.reduceat(weighted, starts)
        hessian = x.T @ (weighted * row_counts[:, None]) - means.T @ (means * counts[:, None])
        step = np.linalg.solve(hessian + np.diag(stiffness), gradient)
        for length in (1.0, 0.5, 0.25, 0.1, 0.02):
            tried, given, wanted = loss(weights - length * step)
            if tried < now:
                break
        if tried > now - 0.01:
            break
        weights, now = weights - length * step, tried
    return weights
