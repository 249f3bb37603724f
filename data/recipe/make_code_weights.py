"""Fit the ranker's weights for codes of ICD-10-CM, in data/ranker/weights.tsv.

DIR holds columns/, laid out as docs/evaluation.md says. The examples are five sets of diagnoses that people
coded, and diagnoses made up from the index. None of their terms is kept.
"""

import argparse
import logging
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from made_up_diagnoses import Diagnosed, made_up_diagnoses
from make_weights import pooled, save

import cterm
from cterm.db.reading import open_database
from cterm.derive import fitting
from cterm.normalize.coding.coder import Coder
from cterm.normalize.matching import Matcher
from cterm.settings import ICD10CM, Settings

SETS = ("nlm", "ciel", "eicu", "ons", "icd9")
# How much a made-up term counts, and a whole code beside its category.
MADE_UP, WHOLE_CODE = 0.3, 1.0
VARIANCE = 1.0
_AT_ONCE = 250


def coded_sets(data: Path) -> list[Diagnosed]:
    """The rows of the five sets."""
    return [
        Diagnosed(term, gold.split("|"), billable == "1", name)
        for name in SETS
        for term, gold, billable in pl.read_csv(
            data / "columns" / f"diagnoses-{name}.tsv", separator="\t", infer_schema=False
        )
        .select("term", "gold", "billable")
        .rows()
    ]


def code_rows(db: Path, examples: Sequence[Diagnosed]) -> fitting.Rows:
    """Each way of each example. `is_right` tells its category, and `is_exact` its whole code."""
    coder = Coder(Matcher(open_database(db), Settings(to=(ICD10CM,))))
    sizes = Counter(each.source for each in examples)
    blocks, facts = [], []
    choices: dict[tuple[int, str], int] = {}
    for first in range(0, len(examples), _AT_ONCE):
        some, rows = examples[first : first + _AT_ONCE], []
        described = coder.describe([each.term for each in some])
        for number, (example, (_, ways)) in enumerate(zip(some, described, strict=True), first):
            counts = (750 / sizes[example.source]) ** 0.5 if example.source in SETS else MADE_UP
            for way in ways:
                code = way.descent.code
                is_right = code[:3] in [each[:3] for each in example.codes]
                choice = choices.setdefault((number, code), len(choices))
                facts.append(
                    (number, choice, 0, is_right, counts, example.is_billable and code in example.codes)
                )
                rows.append(way.features)
        blocks.append(fitting.as_block(rows))
    schema = pl.Schema([*fitting.FACTS.items(), ("is_exact", pl.Boolean())])
    return fitting.Rows(np.concatenate(blocks), pl.DataFrame(facts, schema, orient="row"))


def fitted(rows: fitting.Rows, numbers: Sequence[int]) -> dict[str, float]:
    """The weights that some of the examples give. One whose whole code was proposed also teaches that."""
    is_chosen = pl.col("example").is_in(numbers)
    parts = []
    for kept, changed in [
        (is_chosen, []),
        (
            is_chosen & pl.col("is_exact").any().over("example"),
            [pl.col("is_exact").alias("is_right"), pl.col("counts") * WHOLE_CODE],
        ),
    ]:
        mask = rows.facts.select(kept).to_series()
        parts.append(
            fitting.Rows(rows.values[mask.to_numpy()], rows.facts.filter(mask).with_columns(changed))
        )
    start = dict.fromkeys(fitting.default_weights()["feature"], 0.0) | {"code_both_cover": 1.0}
    weights = fitting.fit(pooled(parts), start, VARIANCE)
    return {name: weight for name, weight in weights.items() if name.partition("_")[0] == "code"}


def main() -> None:
    """Fit to all the examples, and rewrite the file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--work", type=Path, help="keep the built starter here, or reuse the one it has")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        if not (db := (options.work or Path(scratch)) / "starter.duckdb").exists():
            cterm.build(db=db)
        examples = coded_sets(options.dir) + made_up_diagnoses(open_database(db))
        save(fitted(code_rows(db, examples), range(len(examples))))


if __name__ == "__main__":
    main()
