import numpy as np
import polars as pl

from cterm.derive.fitting import fit_choices
from cterm.normalize.features import FEATURES

NAMES = [feature.name for feature in FEATURES]


def test_planted_weights_are_found():
    rng = np.random.default_rng(0)
    planted = {"term_cover": 2.0, "name_gap": -1.5, "inexact": -1.0}
    terms, each = 3000, 3
    values = {name: rng.normal(size=terms * each) for name in planted} | {"inexact": np.ones(terms * each)}
    odds = np.exp(sum(values[name] * weight for name, weight in planted.items())).reshape(terms, each)
    shares = np.c_[odds, np.ones(terms)] / (1 + odds.sum(axis=1, keepdims=True))
    drawn = (rng.random((terms, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    x = np.column_stack([values.get(name, np.zeros(terms * each)) for name in NAMES])
    rows = pl.DataFrame(
        {
            "term_id": np.repeat(np.arange(terms), each),
            "is_right": (np.arange(each) == drawn[:, None]).ravel(),
            "none_is_right": False,
            "counts": 1.0,
        }
    )
    former = dict.fromkeys(NAMES, 0.0) | {"exact": 3.0}
    weights = fit_choices(x, rows, FEATURES, former, variance=1.0)
    assert all(abs(weights[name] - weight) < 0.2 for name, weight in planted.items())
    assert weights["exact"] == 3.0  # no example speaks of it
