"""Convert CMS's General Equivalence Mapping from ICD-9-CM to ICD-10-CM into data/starter/icd9_gem.parquet."""

import argparse
import gzip
import hashlib
from pathlib import Path

import polars as pl

TARGET = Path(__file__).parents[1] / "starter" / "icd9_gem.parquet"
# Of 2018_I9gem.txt, with its lines ended by a line feed.
SHA256 = "0b24fd28de341bdbac2930609fd3dc480d6ec278b3bdae2e53ac5ccf7f89b230"
# Model-chosen: for some common codes, the one of the map's choices that says what the code itself says.
USUAL = """
0340:J020 0399:A429 1179:B49 1369:B999 1550:C228 1720:C430 1724:C434 1728:C438 1729:C439 2111:D131 2409:E049
2448:E038 25010:E1110 261:E41 2720:E7800 3009:F489 3209:G009 34839:G9349 4019:I10 42650:I454 42789:I498
4359:G459 4599:I999 481:J13 4870:J1100 4871:J111 5180:J9811 51881:J9600 5569:K5190 5601:K560 570:K7200
5715:K7460 5733:K759 5770:K8590 5999:N399 6254:N943 6268:N938 71590:M1990 7291:M791 7292:M792 7454:Q210
7469:Q249 78079:R5383 78099:R6889 7840:R51 78791:R197 7999:R69 99859:T814XXA V454:Z981 V4589:Z98890
"""


def converted(text: str) -> pl.DataFrame:
    """A row for each line of the map, sorted. A code that has no map has no target."""
    usual = set(USUAL.split())
    rows = [
        (
            source,
            None if flags[1] == "1" else target,
            flags[0] == "1",
            int(flags[3]),
            int(flags[4]),
            f"{source}:{target}" in usual,
        )
        for source, target, flags in map(str.split, text.splitlines())
    ]
    if sum(row[-1] for row in rows) != len(usual):
        raise SystemExit("USUAL names a choice that the map does not give.")
    columns = ["source", "target", "is_approximate", "scenario", "choice_list", "is_usual"]
    return pl.DataFrame(rows, columns, orient="row").sort("source", "scenario", "choice_list", "target")


def main() -> None:
    """Check the file, and write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gem", type=Path, help="2018_I9gem.txt, which may be gzipped")
    path = parser.parse_args().gem
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    data = data.replace(b"\r\n", b"\n")
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise SystemExit(f"{path} is not 2018_I9gem.txt: its SHA-256 differs.")
    converted(data.decode()).write_parquet(TARGET, compression_level=19)


if __name__ == "__main__":
    main()
