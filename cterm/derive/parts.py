"""Take the names of RxNorm and LOINC apart, and index their cores."""

import polars as pl

from cterm.db.session import Database
from cterm.derive.running import SHIPPED
from cterm.derive.vocabulary import build_options
from cterm.normalize.parts.word_lists import tokens, word_lists

# A word that more cores have than this finds only the lightest of them.
_LONGEST_LIST = 1_500


def derive_parts(db: Database) -> None:
    """Fill the tables of each of the two vocabularies that the database has."""
    borrowing = {"starter": str(SHIPPED / "substances.parquet"), "borrow": build_options(db)["borrow"]}
    for kind in ("drugs", "labs"):
        db.run(f"parts/list_{kind}", **(borrowing if kind == "drugs" else {}))
        cores = db.query("SELECT target, label FROM listed_cores")
        if cores.height:
            spaced = pl.Series([" ".join(tokens(label)) for label in cores["label"]])
            words = word_lists(kind).indexed(pl.lit(spaced).str.split(" "))
            db.put("worded_cores", cores.with_columns(words=words))
            db.run("parts/index", kind=kind, longest=_LONGEST_LIST)
