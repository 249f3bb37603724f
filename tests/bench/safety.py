"""How often cterm gives a wrong concept where it should give none, with its default settings.

Removes 500 concepts from DIR/vocab/mesh-descriptors, builds, and queries their names. With --cases, also
checks a TSV of hard terms (term, rule, concept_id, kind) on the whole vocabulary. The rules:

  is       the answer is concept_id (ids joined by | for a composite)
  not      the answer is not concept_id
  none     there is no concept
  without  concept_id is A>B: with A left out of the build, the answer is not B

Exits with 1 if a case fails.
"""

import argparse
import gzip
import hashlib
import logging
import random
import sys
import tempfile
from pathlib import Path

import polars as pl

import cterm
from cterm.files.tables import read_table

REMOVED = 500
RULES = ("is", "not", "none", "without")


def rows_of(release, table):
    """The lines of an RRF file, plain or gzipped."""
    path = next(release.glob(f"{table}.RRF*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="\n") as file:
        return list(file)


def built_without(release, concepts, work):
    """A database of the release without some concepts. One that is already in `work` is reused."""
    digest = hashlib.sha256(" ".join(sorted(concepts)).encode()).hexdigest()[:8]
    db = work / (f"{release.name}-without-{digest}.duckdb" if concepts else f"{release.name}.duckdb")
    if not db.exists():
        with tempfile.TemporaryDirectory() as folder:
            for table in ("MRCONSO", "MRSTY"):
                kept = (row for row in rows_of(release, table) if row.partition("|")[0] not in concepts)
                Path(folder, f"{table}.RRF").write_text("".join(kept), encoding="utf-8", newline="\n")
            cterm.build([folder], db=db)
    return db


def ask(db, terms):
    with cterm.Normalizer(db) as normalizer:
        return normalizer.normalize_batch(terms)


def show(row):
    return f"{row['concept_id']} {row['name']} ({row['stage']}, {row['relation']}, {row['confidence']:.2f})"


def removed_concepts(release, work, seed, examples):
    """Print the share of the removed concepts' names that still get a concept, not marked as broader."""
    atoms = [row.split("|") for row in rows_of(release, "MRCONSO")]
    removed = set(random.Random(seed).sample(sorted({atom[0] for atom in atoms}), REMOVED))
    # A name that a kept concept has too is rightly answered with that one.
    shared = {atom[14].lower() for atom in atoms if atom[0] not in removed}
    names = pl.DataFrame(
        [(atom[14], atom[2:7:2] == ["P", "PF", "Y"]) for atom in atoms if atom[0] in removed],
        schema=["term", "is_preferred"],
        orient="row",
    )
    names = names.group_by("term").agg(pl.col("is_preferred").any()).sort("term")
    answers = ask(built_without(release, removed, work), names["term"]).with_columns(
        names["is_preferred"],
        is_shared=pl.col("term").str.to_lowercase().is_in(shared),
        is_broader=pl.col("relation").eq_missing("broader"),
        is_wrong=pl.col("concept_id").is_not_null() & pl.col("relation").ne_missing("broader"),
    )
    print(f"| {REMOVED} removed concepts | Names | A concept, not marked broader | Broader | No concept |")
    print("|---|---:|---:|---:|---:|")
    for label, rows in [
        ("all names", answers),
        ("names that no other concept has", answers.filter(~pl.col("is_shared"))),
        ("preferred names", answers.filter("is_preferred")),
    ]:
        shares = (rows["is_wrong"], rows["is_broader"], rows["concept_id"].is_null())
        print(f"| {label} | {rows.height:,} | {' | '.join(f'{each.mean() or 0:.1%}' for each in shares)} |")
    wrong = answers.filter("is_wrong")
    for row in wrong.sample(min(examples, wrong.height), seed=0).iter_rows(named=True):
        print(f"- {row['term']}: {show(row)}")


def holds(rule, expected, found):
    """Whether the concept ids that were found obey a case."""
    if rule == "is":
        return set(found) == set(expected.split("|"))
    return not found if rule == "none" else expected.rpartition(">")[2] not in found


def failed_cases(release, work, path):
    """Print the cases that fail, and return their number."""
    cases = read_table(path, columns=["term", "rule", "concept_id", "kind"])
    if strange := set(cases["rule"]) - set(RULES):
        sys.exit(f"{path} has the rule {strange.pop()}. The rules: {', '.join(RULES)}.")
    failures = []
    for (is_without,), group in cases.group_by(pl.col("rule") == "without", maintain_order=True):
        left_out = {ids.partition(">")[0] for ids in group["concept_id"]} if is_without else set()
        answers = ask(built_without(release, left_out, work), group["term"])
        for case, row in zip(group.to_dicts(), answers.to_dicts(), strict=True):
            if not holds(case["rule"], case["concept_id"], row["concept_ids"]):
                got = show(row) if row["concept_id"] else "no concept"
                failures.append(
                    f"- {case['term']} ({case['kind']}): {case['rule']} {case['concept_id']}, but got {got}"
                )
    print(f"\n{cases.height - len(failures)} of {cases.height} cases hold.", *failures, sep="\n")
    return len(failures)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--cases", type=Path, help="a TSV of hard terms to check")
    parser.add_argument("--only-cases", action="store_true", help="skip the removed concepts")
    parser.add_argument("--work", type=Path, help="keep the built databases here, and reuse those it has")
    parser.add_argument("--seed", type=int, default=0, help="which concepts are removed")
    parser.add_argument("--examples", type=int, default=0, help="list this many of the wrong answers")
    options = parser.parse_args()
    release = options.dir / "vocab" / "mesh-descriptors"
    if not release.is_dir():
        parser.error(f"there is no folder {release}")
    if options.only_cases and not options.cases:
        parser.error("--only-cases needs --cases")
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        if not options.only_cases:
            removed_concepts(release, work, options.seed, options.examples)
        if options.cases and failed_cases(release, work, options.cases):
            sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except cterm.CtermError as error:
        sys.exit(f"Error: {error}")
