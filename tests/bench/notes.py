"""Finding concepts in notes, what notes assert, and how fast. Prints one Markdown table.

DIR holds vocab/, corpora/ and notes/; the scorer is looked for beside it, in tools/. medspaCy is timed too if
--medspacy names a Python that has it, since its own pins do not fit cterm's environment.
"""

import argparse
import json
import logging
import shutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import polars as pl
from measuring import GB, Row, command, compared, peak_memory

import cterm
from cterm.corpus import read_corpus

MEDSPACY = """
import json, sys, time, medspacy
from loguru import logger
logger.remove()
notes, nlp = json.load(sys.stdin), medspacy.load()
started = time.perf_counter()
for _ in nlp.pipe(notes): pass
print(time.perf_counter() - started)
"""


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


def phenotypes(options, scorer):
    db, vocabulary = database(options, "hp.obo"), options.dir / "vocab" / "hp.obo"
    gold = next(options.dir.rglob("gsc-plus-dev.pubtator"))
    rows = found_in(gold, db, within="HP:0000118", nested=True)
    yield scored("GSC+ dev, untrained", scorer.concepts(gold, rows, vocabulary), "mention", 76)
    exams = cterm.evaluate(options.dir / "corpora" / "physical-exam" / "dev", db=db, find=True).to_dict()
    yield Row("physical-exam dev, untrained, with the defaults: mention F1", f"{exams['mention']['f1']:.1f}")


def diseases(options, scorer):
    corpus, trained = options.dir / "corpora" / "bc5cdr-disease", options.scratch / "trained.duckdb"
    cterm.train(corpus / "train.pubtator", db=shutil.copyfile(database(options, "medic-2017"), trained))
    gold = corpus / "dev.pubtator"
    scores = scorer.concepts(gold, found_in(gold, trained), options.dir / "vocab" / "medic-2017")
    yield scored("bc5cdr-disease dev, trained", scores, "document", 81)


def assertion(options, scorer):
    gold = options.dir / "notes" / "assertion-dev.tsv"
    labels = pl.read_csv(gold, separator="\t", infer_schema=False)
    with cterm.Normalizer(database(options, "starter")) as normalizer:
        scores = scorer.assertions(
            gold, normalizer.normalize_batch(labels["phrase"], labels["sentence"]).to_dicts()
        )
    yield scored("assertion-dev", {"negated": scores["negated"]}, "negated", 96)
    yield scored("assertion-dev", {name: scores[name] for name in ("past", "hypothetical")}, "past", 75)


def speed(options, _):
    db, folder = database(options, "starter"), options.dir / "notes"
    notes = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("gp/*.txt"))]
    notes += pl.read_csv(folder / "aci-bench.csv", infer_schema=False)["note"].to_list()
    notes += pl.read_csv(folder / "mts-dialog.csv", infer_schema=False)["section_text"].to_list()
    copies = [f"{note}\n\nNote {number}\n" for number, note in enumerate(notes * 10)]
    cterm.annotate(notes[0], db=db)

    def seconds(texts):
        started = time.perf_counter()
        cterm.annotate(texts, db=db)
        return time.perf_counter() - started

    size, once = sum(len(note.encode()) for note in notes), seconds(notes)
    show = "{:,.0f} kB/s".format
    if options.medspacy:
        theirs = float(
            subprocess.run(
                [options.medspacy, "-c", MEDSPACY],
                input=json.dumps(notes),
                text=True,
                capture_output=True,
                check=True,
            ).stdout
        )
        yield compared(
            f"{len(notes)} notes", size / 1e3 / once, size / 1e3 / theirs, "medspaCy", at_least=2, show=show
        )
    else:
        yield Row(f"{len(notes)} notes", show(size / 1e3 / once))
    yield compared("Ten times the notes", seconds(copies), once, "a tenth of them", at_most=12)
    tenth = "".join(notes)[:400_000]
    yield compared(
        "A note ten times as long", seconds(tenth * 10), seconds(tenth), "a tenth of it", at_most=12
    )
    pl.DataFrame({"note": copies}).write_parquet(source := options.scratch / "notes.parquet")
    cost = command("annotate", source, "--db", db, "--output", options.scratch / "mentions.parquet")
    yield peak_memory(f"{len(copies):,} notes to Parquet", cost, 2 * GB)


ROWS = {row.__name__: row for row in (phenotypes, diseases, assertion, speed)}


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
