"""Finding concepts in notes, what notes assert, and how fast. Prints one Markdown table.

DIR holds vocab/, corpora/ and notes/; tools/ and cases/ are looked for beside it. medspaCy is timed too if
--medspacy names a Python that has it, since its own pins do not fit cterm's environment.
"""

import argparse
import json
import logging
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import polars as pl
from measuring import GB, Row, command, compared, duration, peak_memory

import cterm
from cterm.corpus import read_corpus

# It reads one note to warm up, then all the notes at once, then the short ones a call each.
MEDSPACY = """
import json, statistics, sys, time, medspacy
from loguru import logger
logger.remove()
(first, notes, short), nlp = json.load(sys.stdin), medspacy.load()
def seconds(call, given):
    started = time.perf_counter()
    call(given)
    return time.perf_counter() - started
nlp(first)
print(seconds(lambda texts: list(nlp.pipe(texts)), notes))
print(statistics.median(seconds(nlp, each) for each in short))
"""
CTERM = """
import json, statistics, sys, time, cterm
(first, notes, short), db = json.load(sys.stdin), sys.argv[1]
def seconds(given):
    started = time.perf_counter()
    cterm.annotate(given, db=db)
    return time.perf_counter() - started
seconds(first)
print(*([seconds(notes), seconds(notes)] if notes else [statistics.median(map(seconds, short))]))
"""
RUNS = 9


def database(options, vocabulary):
    db = options.work / f"{vocabulary}.duckdb"
    if not db.exists():
        cterm.build([] if vocabulary == "starter" else [options.dir / "vocab" / vocabulary], db=db)
    return db


def found_in(gold, db, **settings):
    documents = read_corpus(gold).documents
    rows = cterm.annotate(documents["text"], db=db, **settings)
    return (
        rows.with_columns(documents["document_id"][rows["note"]])
        .select("document_id", "start", "end", "concept_ids", "concept_id")
        .to_dicts()
    )


def scored(work, scores, measure, target):
    rest = ", ".join(f"{name} {value:.1f}" for name, value in scores.items() if name != measure)
    return Row(
        f"{work}: {measure} F1",
        f"{scores[measure]:.1f}",
        rest,
        "",
        f"at least {target}",
        scores[measure] >= target,
    )


def visits(options, _):
    gold, output = options.dir / "notes" / "coded-visits.csv", options.scratch / "lists.jsonl"
    command("abstract", gold, "--column", "note", "--db", database(options, "starter"), "--output", output)
    rows = list(map(json.loads, output.read_text(encoding="utf-8").splitlines()))
    scores = import_module("score_visits").score(gold, rows)
    yield scored(
        "Coded visits", {name: scores[name] for name in ("precision", "recall", "category")}, "category", 74
    )
    yield scored("Coded visits", {"code": scores["code"]}, "code", 60)


def cases(options, _):
    shared, path = (
        options.dir.resolve().parent,
        f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    )
    for name, share in ("mentions", 0.9), ("lists", 1):
        scorer = [
            sys.executable,
            shared / "tools" / "score_cases.py",
            shared / "cases" / f"{name}.tsv",
            options.work,
        ]
        counts = subprocess.check_output(scorer, env=os.environ | {"PATH": path}, text=True).splitlines()[-1]
        right, missed, wrong = map(int, counts.split()[1::2])
        is_met = not wrong and right >= share * (right + missed)
        yield Row(f"cases/{name}.tsv", counts, target=f"{share:.0%} right, none wrong", is_met=is_met)


def phenotypes(options, scorer):
    db, vocabulary = database(options, "hp.obo"), options.dir / "vocab" / "hp.obo"
    gold = next(options.dir.rglob("gsc-plus-dev.pubtator"))
    rows = found_in(gold, db, within="HP:0000118", nested=True)
    yield scored("GSC+ dev, untrained", scorer.concepts(gold, rows, vocabulary), "mention", 72)
    exams = cterm.evaluate(options.dir / "corpora" / "physical-exam" / "dev", db=db, find=True).to_dict()
    yield Row("physical-exam dev, untrained, with the defaults: mention F1", f"{exams['mention']['f1']:.1f}")


def diseases(options, scorer):
    corpus, trained = options.dir / "corpora" / "bc5cdr-disease", options.scratch / "trained.duckdb"
    cterm.train(corpus / "train.pubtator", db=shutil.copyfile(database(options, "medic-2017"), trained))
    gold = corpus / "dev.pubtator"
    scores = scorer.concepts(gold, found_in(gold, trained), options.dir / "vocab" / "medic-2017")
    yield scored("bc5cdr-disease dev, trained", scores, "document", 85)


def assertion(options, scorer):
    gold = options.dir / "notes" / "assertion-dev.tsv"
    labels = pl.read_csv(gold, separator="\t", infer_schema=False)
    with cterm.Normalizer(database(options, "starter")) as normalizer:
        scores = scorer.assertions(
            gold, normalizer.normalize_batch(labels["phrase"], labels["sentence"]).to_dicts()
        )
    yield scored("assertion-dev", {"negated": scores["negated"]}, "negated", 97)
    yield scored("assertion-dev", {name: scores[name] for name in ("past", "hypothetical")}, "past", 75)


def speed(options, _):
    db, folder = database(options, "starter"), options.dir / "notes"
    notes = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("gp/*.txt"))]
    notes += pl.read_csv(folder / "aci-bench.csv", infer_schema=False)["note"].to_list()
    notes += pl.read_csv(folder / "mts-dialog.csv", infer_schema=False)["section_text"].to_list()
    copies = [f"{note}\n\nNote {number}\n" for number, note in enumerate(notes * 10)]
    # No note of these is among the 130, and each call has one that it has not seen.
    others = pl.read_csv(folder / "coded-visits.csv", infer_schema=False)["note"]
    first, *short = (
        " ".join(note.split(" ")[:300]) for note in others if note not in notes and note.count(" ") >= 300
    )

    def timed(python, program, given):
        """The times that a new process prints."""
        run = [python, "-c", program, db]
        printed = subprocess.run(run, input=json.dumps(given), text=True, capture_output=True, check=True)
        return list(map(float, printed.stdout.split()))

    def seconds(texts):
        started = time.perf_counter()
        cterm.annotate(texts, db=db)
        return time.perf_counter() - started

    # They take turns, so that a busy spell of the machine falls on all.
    programs = [(sys.executable, CTERM, [first, notes, []]), (sys.executable, CTERM, [first, [], short])]
    programs += [(options.medspacy, MEDSPACY, [first, notes, short])] * bool(options.medspacy)
    runs = [[each for program in programs for each in timed(*program)] for _ in range(RUNS)]
    once, again, call, *reference = map(statistics.median, zip(*runs, strict=True))
    size, show = sum(len(note.encode()) for note in notes) / 1e3, "{:,.0f} kB/s".format
    works = (
        f"{len(notes)} notes",
        "The same again, with their words looked up",
        "A warm call on a new 300-word note",
    )
    if options.medspacy:
        theirs, their_call = reference
        yield compared(works[0], size / once, size / theirs, "medspaCy", at_least=5, show=show)
        yield compared(works[1], size / again, size / theirs, "medspaCy", at_least=5, show=show)
        yield compared(works[2], call, their_call, "medspaCy", at_most=1)
    else:
        yield from map(Row, works, [show(size / once), show(size / again), duration(call)])
    yield compared("Ten times the notes", seconds(copies), once, "a tenth of them", at_most=12)
    tenth = "".join(notes)[:400_000]
    yield compared(
        "A note ten times as long", seconds(tenth * 10), seconds(tenth), "a tenth of it", at_most=12
    )
    pl.DataFrame({"note": copies}).write_parquet(source := options.scratch / "notes.parquet")
    for name in "annotate", "abstract":
        cost = command(name, source, "--db", db, "--jobs", 1, "--output", options.scratch / "rows.parquet")
        yield Row(f"`{name}` of {len(copies):,} notes to Parquet", duration(cost.seconds))
        yield peak_memory("The same", cost, 2 * GB)


ROWS = {row.__name__: row for row in (visits, cases, phenotypes, diseases, assertion, speed)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--only", action="append", choices=ROWS, help="run these rows; may be repeated")
    parser.add_argument("--work", type=Path, help="keep the built databases here, and reuse those it has")
    parser.add_argument("--medspacy", metavar="PYTHON", help="a Python that has medspaCy")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    sys.path.insert(0, str(options.dir.resolve().parent / "tools"))
    scorer = import_module("score_notes")
    print("| Work | Measure | Reference | Ratio | Target | Result |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch, options.work = Path(scratch), options.work or Path(scratch)
        for name in options.only or ROWS:
            for row in ROWS[name](options, scorer):
                print(row, flush=True)


if __name__ == "__main__":
    try:
        main()
    except cterm.CtermError as error:
        sys.exit(f"Error: {error}")
