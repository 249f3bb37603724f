"""What changed between two outputs, in any of their formats."""

import json
import random
from collections import Counter

import polars as pl
import pytest
from fastapi.testclient import TestClient

import cterm
from cterm.api.live import LiveDatabase
from cterm.evaluation.changes import Output, changes
from cterm.server.app import make_app

VISITS = "status,dx\nin,asthma\nin,zorblax\nout,zorblax\nout,=wheeze\nin,fever\nin,\n"


@pytest.fixture(scope="module")
def outputs(tree_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    (folder / "in.csv").write_text(VISITS)
    (db := folder / "own.duckdb").write_bytes(tree_db.read_bytes())
    decisions = {"zorblax": "J45.909|C10", "=wheeze": "J45.909", "asthma": "ICD10CM:J45"}
    for age in "old", "new":
        with cterm.Normalizer(db, to="ICD10CM") as normalizer:
            for format in "csv", "tsv", "xlsx", "parquet", "jsonl":
                cterm.map_file(
                    folder / "in.csv", folder / f"{age}.{format}", normalizer=normalizer, column="dx"
                )
        if age == "old":
            with LiveDatabase(db) as live:
                live.decide(
                    [
                        {"term": term, "decision": "another", "concept_id": id}
                        for term, id in decisions.items()
                    ],
                    "A",
                )
    return folder


@pytest.mark.parametrize(
    ("old", "new"), [("csv", "csv"), ("xlsx", "jsonl"), ("parquet", "tsv"), ("jsonl", "parquet")]
)
def test_the_changed_terms_come_with_both_answers_and_most_rows_first(outputs, old, new):
    found = cterm.diff(outputs / f"old.{old}", outputs / f"new.{new}")
    columns = (
        "term",
        "rows",
        "old_concept_id",
        "new_concept_id",
        "new_code_ICD10CM",
        "old_status",
        "new_status",
    )
    assert found.select(columns).rows() == [
        ("zorblax", 2, None, "C04|C10", "J45.909", "unmatched", "matched"),
        ("=wheeze", 1, None, "C04", "J45.909", "unmatched", "matched"),
        ("asthma", 1, "C04", "C04", "J45", "matched", "matched"),
    ]
    assert cterm.diff(outputs / f"new.{old}", outputs / f"new.{new}").is_empty()


def test_the_command_and_the_route(cli, outputs, tree_db):
    run = cli("diff", outputs / "old.csv", outputs / "new.csv")
    assert run.out.splitlines()[2].split() == [
        "zorblax",
        "2",
        "unmatched",
        "C04|C10",
        "Asthma",
        "J45.909",
        "matched",
    ]
    assert run.err.startswith("4 of 6 rows")
    assert "'=wheeze" in cli("diff", outputs / "old.csv", outputs / "new.csv", "--format", "csv").out
    assert (
        "is an input"
        in cli("diff", outputs / "old.csv", outputs / "new.csv", "--output", outputs / "new.csv").err
    )
    assert "not a table that cterm query wrote" in cli("diff", outputs / "in.csv", outputs / "new.csv").err
    body = {
        age: list(map(json.loads, (outputs / f"{age}.jsonl").read_text().splitlines()))
        for age in ("old", "new")
    }
    reply = TestClient(make_app(LiveDatabase(tree_db)), base_url="http://localhost").post(
        "/api/diff", json=body
    )
    assert reply.json()["results"] == cterm.diff(outputs / "old.csv", outputs / "new.csv").to_dicts()


@pytest.mark.parametrize("is_same_input", [True, False])
def test_it_agrees_with_comparing_each_row(is_same_input):
    chance = random.Random(5)
    units = [(term, fluid) for term in "abcdef" for fluid in ("urine", "serum")]

    def output(rows, answers):
        cells = [(id, *unit, answers[unit], answers[unit], None, "matched") for id, unit in rows]
        names = ["id", "term", "fluid", "concept_id", "concept_ids", "name", "status"]
        return Output(pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row"), "rows")

    for _ in range(20):
        before, after = ({unit: chance.choice("XY") for unit in units} for _ in range(2))
        first, second = ([(f"{age}{at}", chance.choice(units)) for at in range(25)] for age in "on")
        second = chance.sample(first, 25) if is_same_input else second
        found = changes(
            output(first, before), output(second, after), [] if is_same_input else ["fluid"]
        ).terms
        known = {unit for _, unit in first}
        expected = Counter(
            (unit[0], before[unit], after[unit])
            for _, unit in second
            if unit in known and before[unit] != after[unit]
        )
        counted = found.group_by("term", "old_concept_id", "new_concept_id").agg(pl.col("rows").sum())
        assert {tuple(row[:3]): row[3] for row in counted.rows()} == expected
        assert found["rows"].is_sorted(descending=True)
    summary = str(changes(output(first, before), output(second, after), []))
    assert ("several old answers" in summary) != is_same_input
