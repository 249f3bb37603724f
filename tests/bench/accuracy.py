"""Accuracy on four public corpora, with Gilda and trigram TF-IDF beside cterm. Prints Markdown tables.

DIR holds vocab/ and corpora/, laid out as docs/evaluation.md says. By default each dev split is scored
after training on train. The peers need the `bench` extra.
"""

import argparse
import logging
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from peers import PEERS, vocabulary_names, with_mentions

import cterm
from cterm.corpus import read_corpus
from cterm.db.reading import open_database
from cterm.evaluation.outcomes import gold_mentions
from cterm.evaluation.text import cell
from cterm.settings import DEFAULT_MIN_CONFIDENCE

# corpus: (vocabulary, the ending of a split's path)
CORPORA = {
    "ncbi-disease": ("medic-2012", ".pubtator"),
    "bc5cdr-disease": ("medic-2017", ".pubtator"),
    "bc5cdr-chemical": ("mesh-chemicals", ".pubtator"),
    "physical-exam": ("hp.obo", ""),
}
PAPER = "The paper's stages, trained"
STRICT_AND_ANY = "strict / any"


def paper_figures(db, split):
    """Yield (table, row, value) for the paper's stages."""
    runs = {}
    for stages in ("exact", "exact,edit", "exact,edit,subconcept"):
        runs[stages] = run = cterm.evaluate(split, db=db, stages=stages)
        yield PAPER, f"`{stages}`: {STRICT_AND_ANY}", f"{cell(run.strict)} / {cell(run.any)}"
    yield PAPER, "gain of `subconcept`, strict", f"{run.strict - runs['exact,edit'].strict:+.1f}"
    stage = run.by_stage.filter(stage="subconcept").to_dicts()
    precision = f"{stage[0]['precision']:.1f} ({stage[0]['mentions']})" if stage else "- (0)"
    yield PAPER, "precision of `subconcept` (mentions)", precision


def default_figures(table, db, split):
    """Yield (table, row, value) for cterm with all its stages."""
    run = cterm.evaluate(split, db=db)
    best = run.accuracy.row(-1, named=True)  # the last group is all mentions, with no threshold
    yield table, "cterm at min confidence 0: strict", cell(best["strict"])
    yield table, "cterm at min confidence 0: any", cell(best["any"])
    yield table, "95% interval of any", f"{best['any_low']:.1f} to {best['any_high']:.1f}"
    yield table, "expected calibration error", f"{run.calibration_error:.3f}"
    yield table, f"precision at {DEFAULT_MIN_CONFIDENCE}", cell(run.precision)
    yield table, f"coverage at {DEFAULT_MIN_CONFIDENCE}", cell(run.coverage)


def labelled(db, split):
    """The (term, gold concept ids) of each mention."""
    database = open_database(db)
    with closing(database.connection):
        return gold_mentions(database, read_corpus(split)).select("term", "gold_ids").rows()


def peer_figures(table, names, mentions):
    """Yield (table, row, value) with each peer's `any` accuracy."""
    terms, labels = zip(*((term, ids) for term, ids in mentions if ids), strict=True)
    for peer in PEERS:
        right = sum(found in ids for found, ids in zip(peer(names).normalize(terms), labels, strict=True))
        yield table, f"{peer.name}: any", cell(100 * right / len(terms))


def measure(name, options, work):
    """Yield (table, row, value) for one corpus. The untrained database is kept; training is always redone."""
    vocabulary, ending = CORPORA[name]
    splits = ("train", "dev", "test") if options.test else ("train", "dev")
    *training, split = (options.dir / "corpora" / name / f"{each}{ending}" for each in splits)
    untrained, trained = work / f"{vocabulary}.duckdb", work / f"{name}-trained.duckdb"
    if not untrained.exists():
        cterm.build([options.dir / "vocab" / vocabulary], db=untrained)
    shutil.copyfile(untrained, trained)
    cterm.train(training, db=trained)
    yield from paper_figures(trained, split)
    yield from default_figures("All stages, trained", trained, split)
    yield from default_figures("All stages, untrained", untrained, split)
    if not options.no_peers:
        names, mentions = vocabulary_names(untrained), labelled(untrained, split)
        seen = [mention for each in training for mention in labelled(untrained, each)]
        yield from peer_figures("All stages, trained", with_mentions(names, seen), mentions)
        yield from peer_figures("All stages, untrained", names, mentions)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("--only", action="append", choices=CORPORA, help="run this corpus; may be repeated")
    parser.add_argument("--work", type=Path, help="keep the built databases here, and reuse those it has")
    parser.add_argument("--no-peers", action="store_true", help="run cterm alone")
    parser.add_argument(
        "--test", action="store_true", help="train on train and dev, and score the test splits"
    )
    options = parser.parse_args()
    if not options.no_peers and not (find_spec("gilda") and find_spec("sklearn")):
        parser.error("the peers are not installed: install the bench extra, or pass --no-peers")
    names = [name for name in CORPORA if name in (options.only or CORPORA)]
    if options.test:
        names = [name for name in names if name != "physical-exam"]  # it has no public test split
    logging.basicConfig(level=logging.ERROR)
    tables = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            print(f"Measuring {name}", file=sys.stderr)
            for table, row, value in measure(name, options, options.work or Path(scratch)):
                tables[table][row].append(value)
    for table, rows in tables.items():
        print(f"| {table} ({'test' if options.test else 'dev'}) | {' | '.join(names)} |")
        print("|---" + "|---:" * len(names) + "|")
        for row, values in rows.items():
            print(f"| {row} | {' | '.join(values)} |")
        print()


if __name__ == "__main__":
    try:
        main()
    except cterm.CtermError as error:
        sys.exit(f"Error: {error}")
