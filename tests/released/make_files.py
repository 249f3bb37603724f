"""Write the files of this folder with whichever cterm is installed. Run it with a release, once.

python tests/released/make_files.py FOLDER
"""

import dataclasses
import gzip
import inspect
import json
import sys
import tempfile
from pathlib import Path

import duckdb
import openpyxl
from typer.main import get_command

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import ICD_NAMES, LINKS, MINI, write_rrf

import cterm
from cterm.cli import make_app

LABELS = (
    "term,concept_id,context\nticker trouble,C01,She has ticker trouble.\nwheezy chest,C04,A wheezy chest.\n"
)
SENSES = "short_form,long_form\nZQA,asthma\n"
DECISIONS = {"glimmer": ("another", "C10"), "zorblax": ("none", None), "severe asthma": ("accept", None)}
TRIGGERS = "trigger,kind,direction\nnary a,negated,forward\n"
# Decided and then changed or withdrawn, so that the history has more than the decisions.
THOUGHTS = ("thrum,another,C11,a first guess\nflurble,none,,\n", "thrum,another,C12,\n")
# As the page takes them. These stay in the journal.
ON_THE_PAGE = [
    {"term": "puffs", "decision": "another", "concept_id": "ICD10CM:J45.909", "comment": "ward slang"},
    {"term": "quux", "decision": "none"},
    {"term": "wibble", "decision": "flag"},
]
DOCUMENTED_TABLES = (
    *("concepts", "names", "codes", "retired_ids", "lay_terms", "semantic_types", "sources", "meta"),
    *("edit_patterns", "pattern_examples", "contrasts"),
)


def trained(work):
    """A database of the miniature release with labelled terms and a site's own senses."""
    db = work / "trained.duckdb"
    (work / "labels.csv").write_text(LABELS)
    (work / "senses.csv").write_text(SENSES)
    cterm.build([write_rrf(work / "release", MINI)], db=db, borrow=False)
    cterm.train(work / "labels.csv", inventory=work / "senses.csv", db=db)
    return db


def release(work):
    """The miniature release with a hierarchy, codes and a retired id."""
    folder = write_rrf(work / "release", MINI, LINKS, ICD_NAMES)
    (folder / "MRCUI.RRF").write_text("C00|v|SY|||C01|Y|\n")
    return folder


def fully_trained(work):
    """The same on that release, with a site's triggers and some decisions. Format 0001 had neither."""
    db = trained(work)
    (work / "triggers.csv").write_text(TRIGGERS)
    cterm.build([release(work)], db=db, borrow=False, replace=True)
    cterm.train(triggers=work / "triggers.csv", db=db)
    for rows in THOUGHTS:
        (work / "decisions.csv").write_text(f"term,decision,concept_id,comment\n{rows}")
        cterm.import_review(work / "decisions.csv", db=db, reviewer="Ann")
    cterm.forget_reviews(["flurble"], db=db)
    return db


def decide_on_the_page(db):
    from cterm.api.live import LiveDatabase

    live = LiveDatabase(db)
    for cells in ON_THE_PAGE:
        live.decide([cells], "Bo")


def decided_workbook(db, path):
    terms = db.with_name("terms.txt")
    terms.write_text("\n".join(DECISIONS))
    with cterm.Normalizer(db) as normalizer:
        cterm.export_review(terms, path, normalizer=normalizer, replace=True)
    book = openpyxl.load_workbook(path)
    header, *rows = book["Review"].iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        cells["decision"].value, cells["concept_id"].value = DECISIONS[cells["term"].value]
    book.save(path)


def parameters(function):
    return [
        f"{each.kind.name} {each.name}" + ("" if each.default is each.empty else f"={each.default!r}")
        for each in inspect.signature(function).parameters.values()
    ]


def commands(command, name="cterm"):
    yield name, [spelling for each in command.params for spelling in (*each.opts, *each.secondary_opts)]
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def interface(db):
    """All that a program may rely on, as lists of names."""
    found = dict(commands(get_command(make_app())))
    for name in cterm.__all__:
        thing = getattr(cterm, name)
        if dataclasses.is_dataclass(thing):
            found[name] = [field.name for field in dataclasses.fields(thing)]
        elif inspect.isfunction(thing):
            found[name] = parameters(thing)
    for name in "__init__", "normalize", "normalize_batch", "close":
        found[f"Normalizer.{name}"] = parameters(getattr(cterm.Normalizer, name))
    with cterm.Normalizer(db, to="TEST") as normalizer:
        terms, output = db.with_name("one.txt"), db.with_name("one.csv")
        terms.write_text("asthma")
        cterm.map_file(terms, output, normalizer=normalizer)
        found["columns of a file"] = output.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
        frames = {"normalize_batch": normalizer.normalize_batch(["asthma"])}
    frames |= {
        "expand": cterm.expand("HTN", db=db),
        "list_reviews": cterm.list_reviews(db=db),
        "list_corpora": cterm.list_corpora(db=db),
    }
    for name, frame in frames.items():
        found[f"columns of {name}"] = [f"{column} {kind}" for column, kind in frame.schema.items()]
    with duckdb.connect(db, read_only=True) as client:
        macros = ("normalize_term('asthma')", "normalize_terms('names', name)", "(SELECT fold('A') AS key)")
        for table in *DOCUMENTED_TABLES, *macros:
            found[f"FROM {table}"] = [
                " ".join(row[:2]) for row in client.sql(f"DESCRIBE FROM {table}").fetchall()
            ]
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        database = fully_trained(Path(scratch))
        decided_workbook(database, folder / "review.xlsx")
        cterm.import_review(folder / "review.xlsx", db=database)
        (folder / "database.duckdb.gz").write_bytes(gzip.compress(database.read_bytes(), mtime=0))
        (folder / "interface.json").write_text(json.dumps(interface(database), indent=1) + "\n")
        decide_on_the_page(database)
        (folder / "database.journal").write_bytes(Path(f"{database}.journal").read_bytes())
