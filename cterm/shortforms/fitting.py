"""Fit a softmax over each example's own choices, by L-BFGS on sparse features."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Feature = TypeVar("Feature", bound=Hashable)
Vector = NDArray[np.float64]

_ROUNDS = 60
_MEMORY = 8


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
        return penalty / 2 * _dot(weights, weights) - float(logs[rights].sum()), gradient

    return dict(zip(numbers, _minimize(objective, np.zeros(len(numbers))).tolist(), strict=True))


def _dot(first: Vector, second: Vector) -> float:
    # Not BLAS, whose sums depend on the number of threads.
    return float(np.einsum("i,i", first, second))


def _minimize(objective: Callable[[Vector], tuple[float, Vector]], point: Vector) -> Vector:
    loss, gradient = objective(point)
    history: list[tuple[Vector, Vector, float]] = []
    for _ in range(_ROUNDS):
        step = _direction(gradient, history)
        while True:
            new_loss, new_gradient = objective(point + step)
            if new_loss <= loss + 1e-4 * _dot(gradient, step) or _dot(step, step) < 1e-16:
                break
            step = step / 2
        change = new_gradient - gradient
        is_done = loss - new_loss <= 1e-5 * loss
        point, loss, gradient = point + step, new_loss, new_gradient
        if is_done:
            break
        history = [*history[1 - _MEMORY :], (step, change, _dot(step, change))]
    return point


def _direction(gradient: Vector, history: list[tuple[Vector, Vector, float]]) -> Vector:
    """The two-loop recursion of L-BFGS."""
    if not history:
        return -gradient / max(1.0, float(np.abs(gradient).max()))
    direction, shares = -gradient, []
    for step, change, curvature in reversed(history):
        shares.append(_dot(step, direction) / curvature)
        direction -= shares[-1] * change
    direction *= history[-1][2] / _dot(history[-1][1], history[-1][1])
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - _dot(change, direction) / curvature) * step
    return direction
