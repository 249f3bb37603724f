"""Measure what the mapping job adds around the engine, and its memory on a large Parquet file.

python tests/bench/streaming.py DATABASE [--rows 10000000] [--distinct 100000] [--stages LIST]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from cterm.db.session import literal


def process(*command):
    """The seconds and peak megabytes of a Python process."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, command)])
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Ended with status {os.waitstatus_to_exitcode(status)}: {command}")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_inputs(database, folder, rows, distinct):
    """Names, four in ten with a plural s: once each as text, and drawn evenly as Parquet."""
    with duckdb.connect(config={"memory_limit": "200MB", "temp_directory": str(folder)}) as db:
        db.execute(f"ATTACH {literal(database)} AS v (READ_ONLY)")
        db.execute(
            "CREATE TABLE terms AS SELECT row_number() OVER () - 1 AS n, "
            "name || if(n % 10 < 4, 's', '') AS term "
            f"FROM (SELECT DISTINCT name FROM v.names ORDER BY hash(name) LIMIT {distinct})"
        )
        terms = [term for (term,) in db.sql("SELECT term FROM terms").fetchall()]
        (folder / "terms.txt").write_text("\n".join(terms), encoding="utf-8")
        db.execute(
            f"COPY (SELECT range AS id, term FROM range({rows}) "
            f"JOIN terms ON n = hash(range) % {len(terms)}) "
            f"TO {literal(folder / 'rows.parquet')}"
        )
    return len(terms)


def overhead(database, folder, stages):
    """Time the job on the text file, less the time spent inside the batch call."""
    import cterm

    class Timed(cterm.Normalizer):
        seconds = 0.0

        def normalize_batch(self, *args, **more):
            started = time.perf_counter()
            results = super().normalize_batch(*args, **more)
            self.seconds += time.perf_counter() - started
            return results

    for format in "jsonl", "csv", "parquet":
        with Timed(database, stages=stages) as normalizer:
            started = time.perf_counter()
            cterm.map_file(folder / "terms.txt", folder / f"out.{format}", normalizer=normalizer)
            around = time.perf_counter() - started - normalizer.seconds
            print(f"text to {format}: {around:.2f} s around {normalizer.seconds:.2f} s of the engine")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--distinct", type=int, default=100_000)
    parser.add_argument("--stages", default="exact,edit,subconcept")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        distinct = write_inputs(args.database, folder, args.rows, args.distinct)
        query = [
            "-m",
            "cterm",
            "--quiet",
            "query",
            "--db",
            args.database,
            "--stages",
            args.stages,
            "--output",
            folder / "out.parquet",
        ]
        once = process(*query, "--input", folder / "terms.txt")
        repeated = process(*query, "--input", folder / "rows.parquet")
        print(f"{distinct:,} distinct terms: {once[0]:.1f} s, {once[1]:,.0f} MB")
        print(
            f"{args.rows:,} rows of them: {repeated[0]:.1f} s ({repeated[0] / once[0]:.1f} times), "
            f"{repeated[1]:,.0f} MB"
        )
        overhead(args.database, folder, args.stages)


if __name__ == "__main__":
    main()
