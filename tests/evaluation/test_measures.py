import itertools
import random

import polars as pl
import pytest

from cterm.evaluation import measures
from cterm.evaluation.outcomes import outcome_rows, score
from cterm.evaluation.significance import interval, shuffle_test
from cterm.records import RESULT


def scored(cases):
    """Score (gold ids, answered ids, candidate ids, confidence) cases."""
    gold = pl.DataFrame(
        {"gold_ids": [sorted(case[0]) for case in cases]}, {"gold_ids": pl.List(pl.String)}
    ).with_columns(
        **dict.fromkeys(
            ("context", "second_id", "document_id", "start", "end", "term", "gold_names"),
            pl.lit(None, pl.String),
        ),
        is_seen=False,
        is_reachable=~pl.col("gold_ids").list.contains("lacking"),
    )
    answers = [
        {
            "concept_id": ids[0] if ids else None,
            "concept_ids": ids,
            "stage": "exact" if ids else None,
            "confidence": confidence,
            "candidates": [{"concept_id": each} for each in candidates],
        }
        for _, ids, candidates, confidence in cases
    ]
    return score(gold.with_row_index("position", 1), pl.DataFrame(answers, RESULT))


@pytest.mark.parametrize("seed", range(5))
def test_measures_equal_the_obvious_ones(seed):
    draw = random.Random(seed)
    cases = []
    for _ in range(200):
        candidates = draw.sample("abcd", draw.randint(0, 4))
        confidence = draw.choice([1.0, 0.0, draw.random()])
        cases.append(
            (
                draw.sample("abcd", draw.randint(0, 2)),
                candidates[: draw.randint(0, 2)],
                candidates,
                confidence,
            )
        )
    rows = scored(cases)
    assert rows["strict"].to_list() == [set(gold) == set(ids) for gold, ids, *_ in cases]
    assert rows["any"].to_list() == [
        bool(ids) and ids[0] in gold if gold else None for gold, ids, *_ in cases
    ]
    assert rows["rank"].to_list() == [
        next((place for place, each in enumerate(candidates, 1) if each in gold), None)
        for gold, _, candidates, _ in cases
    ]
    answered = [(confidence, ids[0] in gold) for gold, ids, _, confidence in cases if ids]
    gaps = [
        sum(sure - right for sure, right in answered if min(int(sure * 10), 9) == tenth)
        for tenth in range(10)
    ]
    assert measures.calibration_error(measures.calibration(rows)) == pytest.approx(
        sum(map(abs, gaps)) / len(answered)
    )
    for threshold, precision, coverage in measures.curve(rows).rows():
        kept = [right for sure, right in answered if sure >= threshold]
        assert (precision, coverage) == pytest.approx((100 * sum(kept) / len(kept), len(kept) / 2))


def test_each_outcome_says_why():
    best = {
        "right": ("a", ["a"], "a", 0.9),
        "partly right": ("ab", ["a"], "a", 0.9),
        "no concept expected": ("", ["a"], "a", 0.9),
        "under the threshold": ("a", ["a"], "a", 0.1),
        "not chosen": ("a", ["b"], "ba", 0.9),
        "never proposed": ("a", ["b"], "b", 0.9),
        "not in the vocabulary": (["lacking"], [], "", 0.0),
    }
    given = [(gold, ids if sure > 0.5 else [], others, sure) for gold, ids, others, sure in best.values()]
    assert outcome_rows(scored(given), scored(list(best.values())))["outcome"].to_list() == list(best)


def test_the_interval_is_wilsons_and_widens_when_documents_repeat_themselves():
    right = pl.Series([True] * 80 + [False] * 20)
    assert interval(right) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert interval(right, pl.Series([None] * 100, dtype=pl.String)) == pytest.approx(interval(right))
    tens = pl.Series([str(place // 10) for place in range(100)])
    assert interval(right, tens) == pytest.approx(interval(pl.Series([True] * 8 + [False] * 2)))


@pytest.mark.parametrize("seed", range(5))
def test_shuffling_comes_near_trying_every_swap(seed):
    draw = random.Random(seed)
    pairs = [(draw.random() < 0.3, draw.random() < 0.8) for _ in range(11)]
    changes = [second - first for first, second in pairs]
    swaps = list(itertools.product((1, -1), repeat=len(pairs)))
    totals = [sum(sign * change for sign, change in zip(signs, changes, strict=True)) for signs in swaps]
    exact = sum(abs(total) >= abs(sum(changes)) for total in totals) / len(swaps)
    assert shuffle_test(*zip(*pairs, strict=True)) == pytest.approx(exact, abs=0.02)


def test_equal_runs_do_not_differ():
    assert shuffle_test([True, False], [True, False]) == 1
