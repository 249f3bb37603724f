"""Labelled terms for free: a vocabulary's own names, held out or varied.

A corpus has few slips, and hardly a term whose concept the vocabulary lacks. These stand in for them.
"""

import gzip
import random
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import cterm
from cterm.derive.fitting import Example, is_gold
from cterm.normalize.terms import Mention
from cterm.text.markers import QUALIFIERS
from cterm.text.words import fold, stems

ABSENT, HELD_OUT, VARIED = 1_200, 1_200, 1_600
# A made-up term counts for less than one that a person wrote and labelled.
COUNTS = 0.2


def made_up_examples(release: Path, db: Path) -> list[Example]:
    """Build `db`, unless it exists, from RRF files without some leaves and synonyms; and give the examples.

    A leaf's name should get a true ancestor as `broader`, or no concept. A synonym, and a name that is turned
    round, mistyped or qualified, should get its concept.
    """
    chance, tables = random.Random(1), {name: _lines(release, name) for name in ("MRCONSO", "MRSTY", "MRREL")}
    names: dict[str, list[str]] = defaultdict(list)
    parents: dict[str, set[str]] = defaultdict(set)
    for atom in (line.split("|") for line in tables["MRCONSO"]):
        if 6 <= len(atom[14]) <= 60 and not atom[0].startswith(
            "ICD10CM:"
        ):  # titles are not what people write
            names[atom[0]].append(atom[14])
    for one, _, _, relation, other, *_ in (line.split("|") for line in tables["MRREL"]):
        if relation in ("PAR", "CHD"):
            parents[one if relation == "PAR" else other].add(other if relation == "PAR" else one)
    absent = chance.sample(sorted(names.keys() & parents.keys() - set().union(*parents.values())), ABSENT)
    rich = sorted(each for each in names.keys() - absent if len(set(map(_bag, names[each]))) > 2)
    drawn = [(each, chance.choice(names[each])) for each in chance.sample(rich, HELD_OUT + VARIED)]
    if not db.exists():
        _build_without(tables, set(absent), {each: _bag(name) for each, name in drawn[:HELD_OUT]}, db)
    terms = drawn[:HELD_OUT] + [(each, _varied(name, chance)) for each, name in drawn[HELD_OUT:]]
    return [
        Example(Mention(term), partial(is_gold, [each]), COUNTS, {each, *_ancestors(each, parents)})
        for each, term in terms
    ] + [
        Example(
            Mention(name), partial(_is_broader, _ancestors(each, parents)), COUNTS, _ancestors(each, parents)
        )
        for each in absent
        for name in chance.sample(names[each], min(2, len(names[each])))
    ]


def _lines(release: Path, table: str) -> list[str]:
    with gzip.open(release / f"{table}.RRF.gz", "rt", encoding="utf-8", newline="\n") as file:
        return list(file)


def _bag(name: str) -> frozenset[str]:
    return frozenset(stems(fold(name)))


def _build_without(
    tables: dict[str, list[str]], concepts: set[str], bags: dict[str, frozenset[str]], db: Path
) -> None:
    def is_kept(table: str, fields: list[str]) -> bool:
        is_held_out = table == "MRCONSO" and fields[0] in bags and _bag(fields[14]) == bags[fields[0]]
        return fields[0] not in concepts and not is_held_out

    with tempfile.TemporaryDirectory() as folder:
        for table, lines in tables.items():
            kept = "".join(line for line in lines if is_kept(table, line.split("|")))
            Path(folder, f"{table}.RRF").write_text(kept, encoding="utf-8", newline="\n")
        cterm.build([folder], db=db)


def _varied(name: str, chance: random.Random) -> str:
    at, (*rest, last) = chance.randrange(1, len(name) - 2), name.split()
    qualifier, other = chance.sample(sorted(QUALIFIERS), 2)
    return chance.choice(
        [
            name[:at] + name[at + 1] + name[at] + name[at + 2 :],
            name[:at] + name[at + 1 :],
            name[:at] + chance.choice("aeiou") + name[at + 1 :],
            " ".join([last, "of the", *rest]) if rest else f"{name}s",
            f"{qualifier} {name}",
            f"{qualifier} {other} {name}",
            f"{name}, {qualifier}",
        ]
    )


def _ancestors(concept: str, parents: dict[str, set[str]]) -> set[str]:
    found: set[str] = set()
    waiting = [concept]
    while waiting:
        new = parents[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def _is_broader(ancestors: set[str], label: str, relation: str) -> bool:
    return relation == "broader" and label in ancestors
