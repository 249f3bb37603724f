"""One term's row is made without a frame, and must be a batch's."""

import json
from itertools import product

import polars as pl
import pytest

import cterm
from cterm.files.results import PLAUSIBLE, STATUS, row_status
from cterm.records import RESULT

TERMS = ["asthma", "severe asthma", "heart atacks", "cold", "HTN", "I10", "asthma and anemia", "zorblax"]
TERMS += ["aspirin 81 mg daily", "", " ", None, "a" * 5_000]


@pytest.mark.parametrize(
    "settings",
    [{}, {"to": "ICD10CM,TEST", "rollup": "C03"}, {"rollup": "I10-I16", "top": 1}, {"min_confidence": 1}],
)
def test_a_row_is_that_of_a_batch(tree_db, settings):
    with cterm.Normalizer(tree_db, **settings) as normalizer:
        for contexts in [None] * len(TERMS), [f"Her mother had no {term}." for term in TERMS]:
            batch = normalizer.normalize_batch(TERMS, contexts).with_columns(STATUS).to_dicts()
            alone = [normalizer.answer_row(*each, None) for each in zip(TERMS, contexts, strict=True)]
            assert list(map(json.dumps, alone)) == list(map(json.dumps, batch))  # order and types too


def test_a_rows_status_is_that_of_a_batch():
    cells = {
        "term": [None, "", " \xa0\n", "\x1f", "a"],
        "concept_id": [None, "C1"],
        "relation": [None, "same", "broader", "narrower", "related"],
        "stage": ["reviewed", "exact"],
        "candidates": [[], [{"confidence": PLAUSIBLE}], [{"confidence": PLAUSIBLE / 2}]],
    }
    rows = [dict(zip(cells, each, strict=True)) for each in product(*cells.values())]
    rows += [each | {"stage": None} for each in rows if each["concept_id"] is None]
    assert list(map(row_status, rows)) == pl.DataFrame(rows, RESULT).select(STATUS)["status"].to_list()
