"""Run the recipe of docs/spark.md on local PySpark: pytest tests/spark"""

import re
import sys
from pathlib import Path

from pyspark.sql import SparkSession

import cterm

PAGE = Path(__file__).parents[2] / "docs" / "spark.md"


def test_the_recipe_agrees_with_the_batch_call(mini_db, tmp_path, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    recipe = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1], recipe)
    terms = ["heart attack", None, "Sjögren’s syndrome", "qwertyuiop", "heart attack"] * 20

    settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2"}
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        rows = spark.createDataFrame(list(enumerate(terms)), "id long, name string")
        found = recipe["with_concepts"](rows, "name", mini_db).orderBy("id").collect()
        notes = spark.createDataFrame(
            [(7, "No asthma."), (8, None), (9, "Had a heart attack")], "n long, t string"
        )
        mentions = recipe["mentions_in"](notes, "n", "t", mini_db).orderBy("id").collect()
        visits = spark.createDataFrame(
            [(1, "Imp: asthma\nPlan: stop aspirin"), (2, None)], "n long, t string"
        )
        entries = recipe["lists_in"](visits, "n", "t", mini_db).orderBy("start").collect()

    expected = cterm.Normalizer(mini_db).normalize_batch(terms).select(list(found[0].cterm.asDict()))
    assert [tuple(row.cterm) for row in found] == expected.rows()
    assert [row["name"] for row in found] == terms
    assert found[0].cterm.concept_id == "C01"
    assert [(row.id, row.text, row.negated) for row in mentions] == [
        ("7", "asthma", True),
        ("9", "heart attack", False),
    ]
    assert [(row.id, row.list, row.state, row.concept_id) for row in entries] == [
        ("1", "problem", "addressed", "C04"),
        ("1", "medication", "stopped", "C16"),
    ]
