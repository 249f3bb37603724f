"""Fit a softmax over each example's own choices, by L-BFGS on sparse features."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from cterm.optimizer import Vector, minimize

Feature = TypeVar("Feature", bound=Hashable)

_ROUNDS = 60


def fit_softmax(
    examples: Iterable[tuple[Sequence[Mapping[Feature, float]], int]], penalty: float
) -> dict[Feature, float]:
    """The weights that make the right choices most likely, less `penalty` times half their squares.

    An example is the features of each of its choices, and the index of the right one.
    """
    numbers: dict[Feature, int] = {}
    sizes: list[int] = []
    columns, values, firsts, rights = [], [], [], []
    for choices, right in examples:
        firsts.append(len(sizes))
        rights.append(len(sizes) + right)
        for choice in choices:
            columns.append(np.array([numbers.setdefault(each, len(numbers)) for each in choice], np.intp))
            values.append(np.fromiter(choice.values(), np.float64))
            sizes.append(len(choice))
    if not numbers:
        return {}
    column, value = np.concatenate(columns), np.concatenate(values)
    row = np.repeat(np.arange(len(sizes)), sizes)
    example = np.repeat(np.arange(len(firsts)), np.diff([*firsts, len(sizes)]))

    def objective(weights: Vector) -> tuple[float, Vector]:
        scores = np.bincount(row, weights[column] * value, len(sizes))
        scores = scores - np.maximum.reduceat(scores, firsts)[example]
        logs = scores - np.log(np.add.reduceat(np.exp(scores), firsts))[example]
        errors = np.exp(logs)
        errors[rights] -= 1
        gradient = np.bincount(column, errors[row] * value, len(numbers)) + penalty * weights
        return penalty / 2 * float(np.square(weights).sum()) - float(logs[rights].sum()), gradient

    return dict(zip(numbers, minimize(objective, np.zeros(len(numbers)), _ROUNDS).tolist(), strict=True))
