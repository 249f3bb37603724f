"""Make the starter's copy of ICD-10-CM's index and of its tabular list's notes, from pinned files."""

import argparse
import csv
import hashlib
import io
import sys
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.vocab.icd10cm import read_tabular
from cterm.vocab.icd10cm_index import IndexTerm, index_rows, read_index
from cterm.vocab.inputs import Input, find_inputs

# The SHA-256 of each file's unpacked contents. data/starter/README.md says where they are from.
PINNED = {
    "f161f8182aff3ce3a2a78e202f8259c08eaee2c670a9e45b0072445c52302935",  # tabular list, April 2026
    "5fb3c6d65a7924027e02b89d4234a9ea960e3d48e407b1bc26f0d3ccbfeb9fcc",  # drugs, April 2026
    "ffe081c4cfb9b10396f6933f8411a0b221752d7fcf47bc28e08935d9bc3564b6",  # external causes, April 2026
    "2968606b90795f5a49fa4be6b6c876fb59cae9f04e4f203f8cf566d5926303a5",  # neoplasms, April 2026
    "ed46c243bb91ca24ef9da6ad50cf8f204f2c97f2d69632f34ff0f8081a0609ed",  # main index as CSV, April 2025
}
PARTS = ("diseases", "neoplasms", "drugs", "causes")
CSV_NAME = "ICD10CM_*_Index.csv*"
EXCERPT = "-head.xml"  # the first lines of an index, kept as a sample of its form
STARTER = Path(__file__).resolve().parent.parent / "starter"
# Main terms that lost their ends in the CSV, as "Cancer(o)phobia" did. A common word would get their code.
CUT_OFF = {("Cancer", "F45.29"), ("Old", "I25.2"), ("H", "E72.02"), ("Clostridium", "B96.7")}


def check_pin(file: Input) -> None:
    """Refuse a file whose contents are not pinned."""
    digest = hashlib.sha256(file.whole()).hexdigest()
    if digest not in PINNED:
        raise CtermError(
            f'{file} is not a pinned file. If it is the one you mean, add "{digest}" to PINNED in '
            "data/recipe/make_index.py, and its origin to data/starter/README.md."
        )


def read_csv(file: Input) -> list[IndexTerm]:
    """The main index from its conversion to CSV, which has no manifestation codes."""
    terms: list[IndexTerm] = []
    lost: dict[int, str] = {}  # by level, the subcategories of the terms above that are cut off
    for row in csv.DictReader(io.StringIO(file.whole().decode("utf-8-sig"), newline="")):
        cells = {column: " ".join(cell.split()) for column, cell in row.items()}
        level, code = int(cells["Level"]), cells["Code"]
        lost = {above: start for above, start in lost.items() if above < level}
        if code and _is_cut_off(cells):
            lost[level] = code[:5]
        terms.append(
            IndexTerm(
                level=level,
                title=cells["Term"],
                modifiers=cells["NonEssModif"] or None,
                code=None if code.startswith(tuple(lost.values())) else code or None,
                manifestation=None,
                see=cells["See"] or None,
                see_also=cells["SeeAlso"] or None,
                cells=[],
            )
        )
    return terms


def _is_cut_off(cells: dict[str, str]) -> bool:
    """Whether a title has lost the words that tell it from the term above it, or from a common word."""
    is_link = cells["Term"] in ("", "with", "in", "of", "due to", "by", "to", "for") and cells["NonEssModif"]
    return bool(is_link) or (cells["Level"] == "0" and (cells["Term"], cells["Code"]) in CUT_OFF)


def make_tables(sources: list[Path]) -> dict[str, pl.DataFrame]:
    """The two tables, by name. The CSV is read only if the main index is not there as XML."""
    conversions = [path for source in sources for path in sorted(source.rglob(CSV_NAME))]
    with find_inputs([*sources, *conversions]) as inputs:
        lists, indexes, tables = (
            [file for file in inputs if file.role == role and not file.name.endswith(EXCERPT)]
            for role in ("TABULAR", "INDEX", "TABLE")
        )
        for file in (*lists, *indexes, *tables):
            check_pin(file)
        if len(lists) != 1:
            raise CtermError(f"These files have {len(lists)} tabular lists in XML. Pass exactly one.")
        parts = read_index(indexes)
        if tables and "diseases" not in parts:
            parts["diseases"] = read_csv(tables[0])
        if missing := [part for part in PARTS if part not in parts]:
            raise CtermError(f"These files have no index of {' or '.join(missing)}. Pass its folder too.")
        notes = read_tabular(lists[0].whole(), lists[0]).notes
    return {"index_terms": index_rows(parts), "code_notes": notes}


def main() -> None:
    """Read, write, and print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, metavar="DIR", help="folder or zip of the files")
    parser.add_argument("--output", type=Path, default=STARTER, help="folder to write to")
    arguments = parser.parse_args()
    try:
        tables = make_tables(arguments.sources)
    except CtermError as error:
        sys.exit(str(error))
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        path = arguments.output / f"{name}.parquet"
        rows.rechunk().write_parquet(path, compression="zstd", compression_level=19)
        print(f"{path.name}: {rows.height:,} rows")


if __name__ == "__main__":
    main()
