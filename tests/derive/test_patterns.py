import random

import polars as pl
import pytest
import slow_paper

from cterm.db.migrate import recreate
from cterm.db.writing import creating
from cterm.derive import cores, holes, patterns
from cterm.derive.notation import edits
from cterm.derive.patterns import learn_patterns, least_support
from cterm.derive.units import Unit


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with creating(tmp_path_factory.mktemp("learn") / "db.duckdb", replace=False) as db:
        yield db


def learned(db, concepts, threshold):
    rows = [(key, str(n), types) for n, (types, keys) in enumerate(concepts) for key in sorted(set(keys))]
    recreate(db, "edit_patterns")
    recreate(db, "pattern_examples")
    db.put("training_set", pl.DataFrame(rows, ["key", "concept_id", "semantic_types"], orient="row"))
    learn_patterns(db, "vocabulary", threshold)
    return db.query("FROM edit_patterns")


def generated(rng):
    """Names from very few letters, so that they collide, repeat and overlap in every way."""
    letters = rng.choice(["ab", "abc", "aяю"])

    def word():
        return "".join(rng.choices(letters, k=rng.randint(1, 3)))

    def varied(name):
        at = rng.randint(0, len(name))
        changed = (
            name[:at] + rng.choice(["", " ", "a", word(), f" {word()} "]) + name[at + rng.randint(0, 2) :]
        )
        return " ".join(changed.split()) or name

    names = [" ".join(word() for _ in range(rng.randint(1, 3))) for _ in range(45)]
    return [
        (
            rng.choice([["T1"], ["T2"], ["T1", "T2"]]),
            [name, *(varied(name) for _ in range(rng.randint(1, 2)))],
        )
        for name in names
    ]


@pytest.mark.parametrize("seed", range(6))
def test_patterns_and_counts_equal_the_literal_method(empty, seed, monkeypatch):
    if seed % 2:  # the same in small batches
        monkeypatch.setattr(cores, "_NAMES_AT_ONCE", 50)
        monkeypatch.setattr(holes, "_KEYS_AT_ONCE", 12)
        monkeypatch.setattr(holes, "_HOLES_AT_ONCE", 300)
        monkeypatch.setattr(patterns, "_LINKS_AT_ONCE", 400)
    concepts, threshold = generated(random.Random(seed)), [0.5, 0.7, 0.75][seed % 3]
    table = learned(empty, concepts, threshold)
    shape = ["at_begin", "left_context", "old_text", "new_text", "right_context", "at_end"]
    assert table.height > 10
    for unit in ("char", "word"):
        for tui in (None, "T1", "T2"):
            rows = table.filter(pl.col("unit") == unit, pl.col("semantic_type").eq_missing(tui))
            found = sorted((row[:6], row[6:]) for row in rows.select(*shape, "positives", "negatives").rows())
            members = [keys for types, keys in concepts if tui is None or tui in types]
            assert found == sorted(slow_paper.learn(members, unit, least_support(threshold)).items())


def test_the_papers_generalization(empty):
    stems = ["glycem", "anem", "arrhythm"]
    table = learned(empty, [(["T1"], [f"{stem}ic", f"{stem}ias"]) for stem in stems], 0.5)
    forwards = table.filter(pl.col("semantic_type").is_null(), old_text="c")
    assert dict(forwards.select("pattern", "positives").rows()) == {
        "SAME e SAME m SAME i INSERT a SUBSTITUTE c|s END": 2,
        "SAME m SAME i INSERT a SUBSTITUTE c|s END": 3,
    }
    examples = empty.query(
        "SELECT from_key, to_key FROM pattern_examples WHERE pattern LIKE 'SAME e%c|s END'"
    )
    assert examples.rows() == [("anemic", "anemias"), ("glycemic", "glycemias")]


def test_support_follows_from_the_threshold():
    assert [least_support(threshold) for threshold in (0.5, 0.8, 0.9, 0.95)] == [2, 5, 10, 20]


def test_notation_of_blanks_and_words():
    assert edits("-", " ", Unit("char")) == "SUBSTITUTE -|SPACE"
    assert edits("cardiac", "of heart", Unit("word")) == "INSERT of SUBSTITUTE cardiac|heart"
    assert edits("nos", "", Unit("word")) == "DELETE nos"
