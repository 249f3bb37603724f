import random
from collections import Counter
from itertools import permutations

import duckdb
from support import write_rrf

import cterm


def test_contrasts_and_swaps_equal_a_count_over_all_pairs(tmp_path):
    rng = random.Random(1)
    words = ["left", "right", "arm", "leg", "ache", "pain", "mild", "sore"]
    concepts = []
    for number in range(60):
        name = rng.sample(words, rng.randint(2, 3))
        synonym = [{"ache": "pain", "pain": "ache"}.get(word, word) for word in reversed(name)]
        if not any(set(name) in map(set, map(str.split, names)) for _, _, names in concepts):
            concepts.append((f"C{number}", "T047", [" ".join(name), " ".join(synonym)]))
    cterm.build([write_rrf(tmp_path / "release", concepts)], db=tmp_path / "db.duckdb", borrow=False)

    bags = {(frozenset(name.split()), concept) for concept, _, names in concepts for name in names}
    counts = Counter(
        ("".join(one - other), "".join(other - one), ours == theirs)
        for (one, ours), (other, theirs) in permutations(bags, 2)
        if one != other and len(one - other) <= 1 and len(other - one) <= 1
    )
    query = "SELECT old_text, new_text, positives, negatives FROM {} WHERE unit = 'word'"
    with duckdb.connect(tmp_path / "db.duckdb", read_only=True) as db:
        contrasts, swaps = (db.sql(query.format(table)).fetchall() for table in ("contrasts", "word_swaps"))
    assert {(old, new) for old, new, _, _ in swaps} == {("ache", "pain"), ("pain", "ache")}
    assert {(old, new) for old, new, _, _ in contrasts} == {
        (old, new) for old, new, _ in counts if counts[old, new, False] >= 3 and not counts[old, new, True]
    }
    for old, new, positives, negatives in contrasts + swaps:
        assert (positives, negatives) == (counts[old, new, True], counts[old, new, False])
