"""L-BFGS, by which every model is fitted. SciPy has it too, but would add 110 MB to an install."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

_MEMORY = 8


def _dot(first: Vector, second: Vector) -> float:
    # Not BLAS, whose sums depend on the number of threads.
    return float(np.einsum("i,i", first, second))


def minimize(objective: Callable[[Vector], tuple[float, Vector]], point: Vector, rounds: int) -> Vector:
    """The least point of a function that gives its value and gradient, from a starting point."""
    loss, gradient = objective(point)
    history: list[tuple[Vector, Vector, float]] = []
    for _ in range(rounds):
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
