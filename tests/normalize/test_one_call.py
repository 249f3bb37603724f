"""The quick ways to an answer give what the batch gives."""

import random

import duckdb
import pytest
from support import MINI

import cterm
from cterm.text.words import stem

NAMES = [name for _, _, names in MINI for name in names]


def varied(name, chance):
    place = chance.randrange(len(name))
    words = name.split()
    ways = [name, name, name.upper(), name.lower(), f"{name}s", f"severe {name}", f"{name} 40 mg", "I10"]
    ways += [name[:place] + name[place + 1 :], " ".join(words[::-1]), f"{name} and {chance.choice(NAMES)}"]
    return chance.choice(ways)


@pytest.mark.parametrize("options", [{}, {"to": "ICD10CM"}, {"types": "T047", "rollup": "C12"}], ids=str)
def test_one_call_equals_the_batch(tree_db, options):
    chance = random.Random(str(options))
    terms = [varied(chance.choice(NAMES), chance) for _ in range(12)]
    contexts = [chance.choice([None, None, f"No {term} today.", f"Echo: {term}, dilated"]) for term in terms]
    with cterm.Normalizer(tree_db, **options) as one, cterm.Normalizer(tree_db, **options) as other:
        expected = [cterm.Match.from_row(row) for row in one.normalize_batch(terms, contexts).to_dicts()]
        for _ in range(2):  # the second time, from memory
            assert [other.normalize(*each) for each in zip(terms, contexts, strict=True)] == expected


def test_changing_an_answer_does_not_change_the_next(mini_db):
    with cterm.Normalizer(mini_db) as normalizer:
        normalizer.normalize("asthma").concept_ids.clear()
        assert normalizer.normalize("asthma").concept_ids == ["C04"]


def test_python_and_sql_give_the_same_stems(mini_db):
    chance = random.Random(0)
    pieces = [
        "a",
        "ae",
        "oe",
        "our",
        "is",
        "es",
        "s",
        "ss",
        "us",
        "ies",
        "y",
        "ves",
        "ise",
        "ize",
        "re",
        "tre",
        "ph",
        "n",
        "t",
        "l",
        "ch",
        "x",
        "itis",
        "ides",
        "ae",
        "i",
        "um",
        "oma",
        "ta",
    ]
    words = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(3000)]
    with duckdb.connect(mini_db, read_only=True) as client:
        stems = client.execute("SELECT list_transform($1, lambda word: stem(word))", [words]).fetchone()[0]
    assert [stem(word) for word in words] == stems
