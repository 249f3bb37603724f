"""Every figure of docs/short-forms.md, on the starter vocabulary.

DIR holds definitions/, corpora/short-forms/, short-forms/ and notes/, laid out as that page says.
"""

import argparse
import csv
import shutil
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

import cterm
from cterm.shortforms.definitions import find_definitions
from cterm.shortforms.forms import form_key
from cterm.shortforms.inventory import read_default_inventory
from cterm.shortforms.ordinary import ordinary_words


def definitions(folder, _):
    """F1 on the Ab3P gold pairs. The rules were written on the even documents' errors."""
    documents = ElementTree.parse(folder / "definitions/Ab3P_bioc_gold.xml").findall("document")
    for name, part in [("all", documents), ("odd documents", documents[1::2])]:
        right = found = gold = 0
        for passage in (each for document in part for each in document.findall("passage")):
            texts = {each.get("id"): each.findtext("text") for each in passage.findall("annotation")}
            roles = [
                {node.get("role"): texts[node.get("refid")] for node in relation.findall("node")}
                for relation in passage.findall("relation")
            ]
            pairs = {(each["ShortForm"], each["LongForm"]) for each in roles}
            answers = {each[:2] for each in find_definitions(passage.findtext("text"))}
            right, found, gold = right + len(pairs & answers), found + len(answers), gold + len(pairs)
        f1 = 2 * right / (found + gold)
        print(f"{name}: precision {right / found:.3f}, recall {right / gold:.3f}, F1 {f1:.3f}")


def senses(folder, db):
    """The methods on the dev split: untrained, with the train split's texts unlabelled, and trained."""
    corpus = folder / "corpora/short-forms"
    texts = [
        line.split("|", 6)[6] for line in (corpus / "train.txt").read_text(encoding="utf-8").splitlines()
    ]
    pl.DataFrame({"note": texts}).write_parquet(db.with_name("notes.parquet"))
    for name, inputs in [
        ("Untrained", None),
        ("Unlabelled notes", {"notes": db.with_name("notes.parquet")}),
        ("Trained", {"corpora": corpus / "train.txt"}),
    ]:
        copy = shutil.copy(db, db.with_name("trained.duckdb"))
        if inputs:
            cterm.train(**inputs, db=copy)
        print(f"{name}\n{cterm.evaluate(corpus / 'dev.txt', db=copy).text()}\n")


def general_practice(folder, db):
    """A label is right if a row with exactly its offsets has an accepted wording in its long form."""
    labels = _table(folder / "notes/gp/labels.tsv")
    files = {path.stem: path.read_bytes().decode() for path in sorted((folder / "notes/gp").glob("*.txt"))}
    rows = cterm.expand(list(files.values()), db=db).to_dicts()
    at = {(list(files)[row["note"]], row["start"], row["end"]): row for row in rows}
    answered = []
    for label in labels:
        if row := at.get((Path(label["note"]).stem, int(label["start"]), int(label["end"]))):
            accepted = label["accepted"].lower().split("|")
            answered.append((any(each in row["long_form"].lower() for each in accepted), row["doubtful"]))
    confident = [is_right for is_right, doubtful in answered if not doubtful]
    print(f"{len(labels)} labels; {len(rows) - len(answered)} rows with no label")
    print(f"found: {100 * len(answered) / len(labels):.1f}%")
    print(f"found and right: {100 * sum(is_right for is_right, _ in answered) / len(labels):.1f}%")
    print(f"right of the {len(confident)} confident: {100 * sum(confident) / len(confident):.1f}%")


def coverage(folder, _):
    """The share of the Vanderbilt inventory's occurrences whose form the default inventory has."""
    inventory = read_default_inventory()
    keys = {form_key(form) for form in inventory["short_form"]}
    counts = {}  # each sense of a form repeats the form's spellings and counts
    for row in _table(folder / "short-forms/vanderbilt_discharge_sums.txt"):
        for spelling, _, count in (each.rpartition("_") for each in row["variation"].split("|")):
            counts[row["abbreviation"], spelling] = int(count)
    known = sum(
        count
        for (_, form), count in counts.items()
        if {form_key(form), form_key(form).removesuffix("s")} & keys
    )
    print(
        f"{inventory.height:,} senses of {len(keys):,} forms; {100 * known / sum(counts.values()):.1f}% known"
    )


def ordinary(folder, db):
    """How many ordinary words get a row, in prose notes as written and in capitals."""
    notes = _prose(folder)
    for name, texts in [("as written", notes), ("in capitals", notes.str.to_uppercase())]:
        forms = cterm.expand(texts, db=db)["short_form"].str.to_lowercase()
        words = texts.str.count_matches(r"\w+").sum()
        on_words = forms.is_in(list(ordinary_words())).sum()
        print(f"{name}: {words:,} words, {len(forms):,} rows, {on_words} on ordinary words")


def scaling(folder, db):
    """The time for ten times the notes, and for a note ten times as long."""
    notes = _prose(folder).to_list()
    for name, small, large in [
        ("notes", notes, notes * 10),
        ("length", "\n".join(notes), "\n".join(notes * 10)),
    ]:
        once, tenfold = (min(_seconds(each, db) for _ in range(3)) for each in (small, large))
        print(f"10 times the {name}: {tenfold / once:.1f} times the time ({once:.2f} s, {tenfold:.2f} s)")
    print(f"{sum(map(len, notes)):,} characters in {len(notes)} notes")


def _seconds(notes, db):
    started = time.perf_counter()
    cterm.expand(notes, db=db, lay=True)
    return time.perf_counter() - started


def _prose(folder):
    columns = {"aci-bench.csv": "note", "mts-dialog.csv": "section_text"}
    return pl.concat(
        pl.read_csv(folder / "notes" / name)[column].alias("note") for name, column in columns.items()
    )


def _table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


PARTS = {each.__name__: each for each in (definitions, senses, general_practice, coverage, ordinary, scaling)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--db", type=Path, help="an untrained database to use instead of the starter")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "untrained.duckdb")
        shutil.copy(arguments.db, database) if arguments.db else cterm.build(db=database)
        for part in arguments.only:
            print(f"\n## {part}: {PARTS[part].__doc__}", flush=True)
            PARTS[part](arguments.folder, database)
