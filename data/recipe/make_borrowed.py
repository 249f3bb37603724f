"""Save what the starter teaches, for vocabularies that are too small to teach it."""

import tempfile
from pathlib import Path

import duckdb

import cterm

TABLES = {
    "edit_patterns": "SELECT * EXCLUDE (origin, is_used) FROM edit_patterns SEMI JOIN rewrites"
    " USING (pattern, unit, positives, negatives)",
    "contrasts": "SELECT * EXCLUDE (origin) FROM contrasts",
    "word_swaps": "SELECT * EXCLUDE (origin) FROM word_swaps",
    "words": "SELECT stem, bags FROM words WHERE bags > 0 AND length(stem) BETWEEN 5 AND 30",
}


def main() -> None:
    """Build the starter and write the four tables beside it."""
    folder = Path(__file__).parent.parent / "starter" / "learned"
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "starter.duckdb")
        cterm.build(db=path)
        with duckdb.connect(path, read_only=True) as db:
            for table, query in TABLES.items():
                db.sql(f"{query} ORDER BY ALL").write_parquet(
                    str(folder / f"{table}.parquet"), compression="zstd"
                )


if __name__ == "__main__":
    main()
