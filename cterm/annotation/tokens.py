"""Cut notes into tokens, each with its place and with what parts it from the one before."""

from collections.abc import Sequence

import polars as pl
from polars import col

from cterm.text.sentences import Layout
from cterm.text.tokens import tokenizer
from cterm.text.words import FUNCTION_WORDS

_TOKEN = tokenizer("[+%]")
_SKIPPED = sorted(FUNCTION_WORDS - {"nos"} | {"or", "his", "her", "their", "my", "your"})
# What stands between two tokens: nothing that matters, a conjunction, a comma or slash, or an end.
PLAIN, CONJUNCTION, COMMA, END = range(4)


def tokenize(layouts: Sequence[Layout]) -> pl.DataFrame:
    """`note`, `start`, `end`, `word`, `link`, `has_conjunction` and `is_hyphened` for each word but the
    function words.
    """
    pieces = [_TOKEN.split(layout.text) for layout in layouts]
    notes = pl.DataFrame(
        {"gap": [each[:-1:2] for each in pieces], "word": [each[1::2] for each in pieces]},
        {"gap": pl.List(pl.String), "word": pl.List(pl.String)},
    ).with_row_index("note")
    breaks = pl.DataFrame(
        {"at": [layout.breaks for layout in layouts]}, {"at": pl.List(pl.Int64)}
    ).with_row_index("note")
    gap, lower = col("gap"), col("word").str.to_lowercase()
    is_digit = col("word").str.contains(r"^\d") & col("word").shift().str.contains(r"\d$")
    link = (
        pl.when(col("at").ne_missing(col("at").shift()) | (col("note") != col("note").shift()))
        .then(END)
        .when(gap.str.contains(r'[;:()\[\]{}"“”=*_<>?]| [-–—] |\s{4}'))
        .then(END)
        .when(gap.str.contains("[,/&]") & ~(is_digit & (gap == ",")))
        .then(COMMA)
        .when(lower.is_in(["and", "or"]))
        .then(CONJUNCTION)
        .otherwise(PLAIN)
    )
    # An article before a word is skipped, and the letter of "hepatitis A" is not.
    is_skipped = lower.is_in(_SKIPPED) & (col("word").str.contains(r"\p{Ll}") | (lower.str.len_chars() > 1))
    is_skipped = is_skipped | ((col("word") == "a") & col("word").shift().is_in(["of", "in"]))
    return (
        notes.lazy()
        .explode("gap", "word", empty_as_null=False)
        .with_columns(
            end=(gap.str.len_chars() + col("word").str.len_chars()).cast(pl.Int64).cum_sum().over("note")
        )
        .with_columns(start=col("end") - col("word").str.len_chars())
        .join_asof(
            breaks.lazy().explode("at"), left_on="start", right_on="at", by="note", check_sortedness=False
        )
        .with_columns(
            link=link, is_skipped=is_skipped.fill_null(False) & ~col("word").is_in(["OR", "AT", "IS", "AN"])
        )
        .with_columns(group=(~col("is_skipped")).cum_sum().shift(fill_value=0))
        .with_columns(
            col("link").max().over("group"), has_conjunction=lower.is_in(["and", "or"]).any().over("group")
        )
        .filter(~col("is_skipped"))
        .select("note", "start", "end", "word", "link", "has_conjunction", is_hyphened=gap == "-")
        .collect()
    )
