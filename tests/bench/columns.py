"""Real hospital columns, untrained and at the default confidence, beside trigram TF-IDF. Prints Markdown.

DIR holds vocab/ and columns/; the scorer and diagnoses-coded.tsv are looked for beside it, in tools/ and
cases/. Each set is halved by a hash of its terms. Work from the first half's errors, and never list the
second's.
"""

import argparse
import hashlib
import logging
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import polars as pl
from coded_by_people import report
from peers import TrigramTfidf, vocabulary_names

import cterm

# set: (its folder, its vocabulary or None for the starter, the source of its codes, its columns of details)
SETS = {
    "drugs": ("data/columns", "rxnorm", None, ()),
    "labs": ("data/columns", "loinc-lab", None, ("specimen", "unit")),
    "diagnoses-coded": ("cases", None, "ICD10CM", ()),
    "diagnoses": ("data/columns", None, "ICD10CM", ()),
}
CODED = "coded-by-people"


def database(options, vocabulary, work):
    db = work / f"{vocabulary or 'starter'}.duckdb"
    if not db.exists():
        cterm.build([options.dir / "vocab" / vocabulary] if vocabulary else [], db=db)
    return db


def ours(db, gold, to, details, work):
    with cterm.Normalizer(db, to=to) as normalizer:
        output = work / "mapped.parquet"
        cterm.map_file(gold, output, normalizer=normalizer, column="term", detail_columns=details)
    return pl.read_parquet(output).to_dicts()


def peers(db, labels):
    found = TrigramTfidf(vocabulary_names(db)).normalize([row["term"] for row in labels])
    return [
        {"concept_id": each, "concept_ids": [each] if each else [], "code_ICD10CM": each} for each in found
    ]


def is_held_out(label):
    return hashlib.md5(label["term"].encode(), usedforsecurity=False).digest()[0] % 2 == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument(
        "--only", action="append", choices=[*SETS, CODED], help="run this set; may be repeated"
    )
    parser.add_argument("--work", type=Path, help="keep the built databases here, and reuse those it has")
    parser.add_argument("--no-peers", action="store_true", help="run cterm alone")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    shared = options.dir.resolve().parent
    sys.path.insert(0, str(shared / "tools"))
    scorer = import_module("score_columns")
    print("| Set | Rows | cterm | Trigram TF-IDF |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        for name in [each for each in options.only or SETS if each != CODED]:
            folder, vocabulary, to, details = SETS[name]
            gold = (options.dir / "columns" if folder.startswith("data") else shared / folder) / f"{name}.tsv"
            labels = pl.read_csv(gold, separator="\t", infer_schema=False).fill_null("").to_dicts()
            runs = [ours(database(options, vocabulary, work), gold, to, details, Path(scratch))]
            if not options.no_peers:
                runs.append(peers(database(options, vocabulary or "icd10cm", work), labels))
            measure = getattr(scorer, name.partition("-")[0])
            for part, halves in [("first half", [False]), ("held-out half", [True]), ("all", [False, True])]:
                pairs = [
                    [pair for pair in zip(labels, rows, strict=True) if is_held_out(pair[0]) in halves]
                    for rows in runs
                ]
                cells = [
                    ", ".join(f"{what} {value:.1f}" for what, value in measure(each).items() if value)
                    for each in pairs
                ]
                print(f"| {name} | {part} ({len(pairs[0]):,}) | {' | '.join([*cells, ''][:2])} |", flush=True)
        if not options.only or CODED in options.only:
            report(options, database(options, None, work), scorer.diagnoses, Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except cterm.CtermError as error:
        sys.exit(f"Error: {error}")
