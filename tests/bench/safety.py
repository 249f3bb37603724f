"""How often cterm gives a wrong concept where it should give none, with its default settings.

Removes 500 leaves from DIR/vocab/mesh-descriptors, builds, and queries their names. With --wrong-answers,
checks a TSV (term, context, right, never) on the starter: the answer's name is matched against the last
two, which are regular expressions. With --cases, checks a TSV (term, rule, concept_id, kind) on the whole
vocabulary. The rules:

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
import re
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
            for table in ("MRCONSO", "MRSTY", "MRREL"):
                kept = (row for row in rows_of(release, table) if row.partition("|")[0] not in concepts)
                Path(folder, f"{table}.RRF").write_text("".join(kept), encoding="utf-8", newline="\n")
            cterm.build([folder], db=db)
    return db


def ask(db, terms):
    with cterm.Normalizer(db) as normalizer:
        return normalizer.normalize_batch(terms)


def show(row):
    return f"{row['concept_id']} {row['name']} ({row['stage']}, {row['relation']}, {row['confidence']:.2f})"


def ancestors_of(concept, parents):
    found, waiting = set(), [concept]
    while waiting:
        new = parents.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def removed_leaves(release, work, seed, examples):
    """Print what the names of removed concepts get: the same as another, an ancestor, or nothing."""
    atoms, parents = [row.split("|") for row in rows_of(release, "MRCONSO")], {}
    for one, _, _, relation, other, *_ in (row.split("|") for row in rows_of(release, "MRREL")):
        if relation in ("PAR", "CHD"):
            child, parent = (one, other) if relation == "PAR" else (other, one)
            parents.setdefault(child, set()).add(parent)
    removed = set(
        random.Random(seed).sample(sorted(parents.keys() - set().union(*parents.values())), REMOVED)
    )
    # A name that a kept concept has too is rightly answered with that one.
    shared = {atom[14].lower() for atom in atoms if atom[0] not in removed}
    names = {atom[14]: atom[0] for atom in atoms if atom[0] in removed and atom[14].lower() not in shared}
    answers = ask(built_without(release, removed, work), list(names))
    is_ancestor = [
        found in ancestors_of(own, parents)
        for found, own in zip(answers["concept_id"], names.values(), strict=True)
    ]
    answers = answers.with_columns(is_ancestor=pl.Series(is_ancestor))
    broader, same = answers.filter(relation="broader"), answers.filter(relation="same")
    print(f"| {answers.height:,} names of {REMOVED} removed leaves | Share |\n|---|---:|")
    print(f"| `broader` answers that are true ancestors | {broader['is_ancestor'].mean() or 0:.1%} |")
    print(f"| Names that reach a true ancestor | {answers['is_ancestor'].mean():.1%} |")
    print(f"| Names called the `same` as another concept | {same.height / answers.height:.1%} |")
    for wrong in same, broader.filter(is_ancestor=False):
        for row in wrong.sample(min(examples, wrong.height), seed=0).iter_rows(named=True):
            print(f"- {row['term']}: {show(row)}")


def wrong_answers(work, path):
    """Print the accepted answers that are wrong, and how many wanted concepts are found.

    Return the first number.
    """
    cases = read_table(path, columns=["term", "context", "right", "never"])
    if not (db := work / "starter.duckdb").exists():
        cterm.build(db=db)
    with cterm.Normalizer(db) as normalizer:
        answers = normalizer.normalize_batch(cases["term"], cases["context"])
    wrong, wanted = [], []
    for case, row in zip(cases.to_dicts(), answers.to_dicts(), strict=True):
        is_right, is_never = (
            bool(case[name] and re.search(case[name], row["name"] or "", re.I)) for name in ("right", "never")
        )
        only_none = (case["right"] or "").startswith("^$")
        misses = bool(case["right"]) and not is_right
        if {"same": is_never or misses, "broader": not is_right and (is_never or only_none)}.get(
            row["relation"]
        ):
            wrong.append(f"- {case['term']}: {show(row)}")
        if case["right"] and not only_none:
            wanted.append(is_right and row["concept_id"] is not None)
    print(
        f"\n{len(wrong)} of {cases.height} answers are wrong; "
        f"{sum(wanted)} of {len(wanted)} wanted concepts are found.",
        *wrong,
        sep="\n",
    )
    return len(wrong)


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
    parser.add_argument("--wrong-answers", type=Path, help="a TSV of terms that mislead other normalizers")
    parser.add_argument("--only-cases", action="store_true", help="skip the removed concepts")
    parser.add_argument("--work", type=Path, help="keep the built databases here, and reuse those it has")
    parser.add_argument("--seed", type=int, default=0, help="which concepts are removed")
    parser.add_argument("--examples", type=int, default=0, help="list this many of the wrong answers")
    options = parser.parse_args()
    release = options.dir / "vocab" / "mesh-descriptors"
    if not release.is_dir():
        parser.error(f"there is no folder {release}")
    if options.only_cases and not (options.cases or options.wrong_answers):
        parser.error("--only-cases needs --cases or --wrong-answers")
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        if not options.only_cases:
            removed_leaves(release, work, options.seed, options.examples)
        failures = wrong_answers(work, options.wrong_answers) if options.wrong_answers else 0
        if failures + (failed_cases(release, work, options.cases) if options.cases else 0):
            sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except cterm.CtermError as error:
        sys.exit(f"Error: {error}")
