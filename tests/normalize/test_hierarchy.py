import random

import duckdb
import pytest
from support import write_rrf

import cterm


@pytest.mark.parametrize("seed", range(3))
def test_ancestors_and_descendants_equal_a_plain_closure(own_db, seed):
    chance = random.Random(seed)
    links = {tuple(chance.sample("abcdefghijkl", 2)) for _ in range(10 + 6 * seed)} | {("a", "b"), ("b", "a")}

    def distances(start, steps):
        found, level, distance = {start: 0}, {start}, 0
        while level := {to for source, to in steps if source in level} - found.keys():
            distance += 1
            found |= dict.fromkeys(level, distance)
        return {concept: far for concept, far in found.items() if far}

    with duckdb.connect(own_db) as client:
        client.executemany("INSERT INTO parents VALUES (?, ?, 'TEST')", sorted(links))
        for concept in "abcdefghijkl":
            for macro, steps in [("ancestors", links), ("descendants", {link[::-1] for link in links})]:
                rows = client.execute(f"FROM {macro}(?)", [concept]).fetchall()
                assert sorted(rows) == sorted(distances(concept, steps).items())


def test_within_and_rollup_take_ids_and_codes(tree_db):
    terms = ["pleural effusion", "asthma", "anemia", "dyspnea"]
    with cterm.Normalizer(tree_db, within="C12") as normalizer:
        assert normalizer.normalize_batch(terms)["concept_id"].to_list() == ["C26", "C04", None, "C12"]
    with cterm.Normalizer(tree_db, rollup="C09,TEST:code-C12") as normalizer:
        rolled = normalizer.normalize_batch(terms)["rollup_ids"].to_list()
    assert list(map(len, rolled)) == [2, 1, 0, 1]


@pytest.mark.parametrize("option", ["--within", "--rollup"])
def test_an_unknown_root_is_refused_by_name(cli, tree_db, option):
    run = cli("query", "asthma", option, "C12,Q77", "--db", tree_db)
    assert run.code == 1
    assert "Q77" in run.err


def test_search_takes_the_starts_of_words_in_any_order(tree_db):
    assert cterm.search("anem", db=tree_db)["concept_id"].to_list() == ["C03", "C02"]
    assert cterm.search("anem hemo", db=tree_db)["concept_id"].to_list() == ["C02"]
    assert cterm.search("anem", db=tree_db, within="C12").is_empty()


def test_links_to_concepts_that_were_filtered_out_are_dropped(tmp_path):
    concepts = [("A", "T047", ["Alpha"]), ("B", "T047", ["Beta"]), ("C", "T121", ["Gamma"])]
    release = write_rrf(tmp_path / "release", concepts, [("A", "B"), ("A", "C"), ("B", "A"), ("A", "Z")])
    path = cterm.build([release], db=tmp_path / "x.duckdb", types=["DISO"], borrow=False).path
    with duckdb.connect(path, read_only=True) as client:
        assert client.sql("SELECT concept_id, parent_id FROM parents").fetchall() == [("A", "B"), ("B", "A")]
