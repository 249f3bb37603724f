"""How sure a figure is: confidence intervals, and the paired random-shuffling test."""

import math
import random
from collections.abc import Iterable

import polars as pl

_Z = 1.959964  # 95%
ROUNDS = 9_999


def shuffle_test(first: Iterable[bool], second: Iterable[bool], rounds: int = ROUNDS) -> float:
    """The two-sided p-value that two systems, right or wrong on the same mentions, are equally accurate.

    Each round swaps the two answers to each mention at random, and asks whether the systems then differ
    by as much as they did. The seed is fixed, so the result is always the same.
    """
    changes = [
        int(after) - int(before) for before, after in zip(first, second, strict=True) if before != after
    ]
    observed, count = abs(sum(changes)), len(changes)
    bits = random.Random(0)
    # A swap changes nothing where they agree. Elsewhere it makes a gain or a loss: one random bit.
    extreme = sum(abs(2 * bits.getrandbits(count).bit_count() - count) >= observed for _ in range(rounds))
    return (extreme + 1) / (rounds + 1)


def interval(right: pl.Series, documents: pl.Series | None = None) -> tuple[float, float]:
    """The 95% Wilson interval of the share of `right` that is true, from 0 to 1.

    A document repeats its terms, so its mentions are right or wrong together. Given `documents`, the
    sample size is divided by the design effect: how much more the share varies than it would if they
    were independent. A mention with a null document stands alone.
    """
    size = float(len(right))
    if not size:
        return 0.0, 1.0
    share = int(right.sum()) / size
    if documents is not None and 0 < share < 1:
        rows = pl.DataFrame({"error": right.cast(pl.Float64) - share, "document": documents})
        alone = pl.when(pl.col("document").is_null()).then(pl.int_range(pl.len()))
        errors = rows.group_by("document", alone=alone, maintain_order=True).agg(pl.col("error").sum())
        size /= max(1.0, math.fsum(errors["error"] ** 2) / (size * share * (1 - share)))
    centre = share + _Z**2 / (2 * size)
    spread = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)
