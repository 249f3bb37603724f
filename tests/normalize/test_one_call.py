"""The quick ways to an answer give what the batch gives."""

import random
from dataclasses import asdict

import pytest
from support import MINI

import cterm
from cterm.normalize import pool

NAMES = [name for _, _, names in MINI for name in names]


def varied(name, chance):
    place = chance.randrange(len(name))
    words = name.split()
    ways = [name, name, name.upper(), name.lower(), f"{name}s", f"severe {name}", f"{name} 40 mg", "I10"]
    ways += [name[:place] + name[place + 1 :], " ".join(words[::-1]), f"{name} and {chance.choice(NAMES)}"]
    return chance.choice(ways)


@pytest.mark.parametrize(
    "options",
    [{}, {"to": "ICD10CM"}, {"types": "T047", "rollup": "C12"}, {"stages": "exact,edit,subconcept"}],
    ids=str,
)
def test_one_call_a_batch_and_several_processes_agree(tree_db, options, monkeypatch):
    monkeypatch.setattr(pool, "FEWEST_SHARED", 10)
    monkeypatch.setattr(pool, "TERMS_AT_ONCE", 60)
    chance = random.Random(str(options))
    terms = [varied(chance.choice(NAMES), chance) for _ in range(150)] + [None, ""]
    contexts = [chance.choice([None, None, f"No {term} today.", f"Echo: {term}, dilated"]) for term in terms]
    details = [chance.choice([None, None, "left", "Urine|mg/dL"]) for _ in terms]
    types = [chance.choice([None, None, "T047", "T121,T184"]) for _ in terms]
    with (
        cterm.Normalizer(tree_db, **options) as one,
        cterm.Normalizer(tree_db, **options) as batch,
        cterm.Normalizer(tree_db, jobs=2, **options) as shared,
    ):
        expected = batch.normalize_batch(terms, contexts, details=details, types=types)
        assert shared.normalize_batch(terms, contexts, details=details, types=types).equals(expected)
        assert len(shared._pool._workers) == 1  # beside this process
        for row, context, detail, own in zip(expected.to_dicts(), contexts, details, types, strict=True):
            if own and "types" in options:
                continue
            single = one.varied(types=(own,)) if own else one
            for _ in range(2):  # the second time, from memory
                found = as_row(single.normalize(row["term"], context, details=detail))
                assert found == {"rollup_ids": []} | row | {"term": row["term"] or ""}


def as_row(match):
    row = asdict(match)
    for name in ("codes", "code", "code_name"):
        row |= {f"{name}_{source}": value for source, value in row.pop(name).items()}
    return row


def test_changing_an_answer_does_not_change_the_next(mini_db):
    with cterm.Normalizer(mini_db) as normalizer:
        normalizer.normalize("asthma").concept_ids.clear()
        assert normalizer.normalize("asthma").concept_ids == ["C04"]
