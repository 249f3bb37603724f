"""Words as they are written, with their places. `words.py` has those of a key, which are compared."""

import re

from cterm.text.words import fold

# What a person who searches types the start of. DuckDB reads this pattern too.
TYPED_WORD = re.compile(r"[^ /(),\[\]-]+")


def tokenizer(signs: str, *, joiners: str = "") -> re.Pattern[str]:
    """What finds the words of running text, and the `signs` that its reader needs, as its one group.

    A word keeps its decimals, and one or two letters after an apostrophe or one of `joiners`: don't, h/o.
    """
    return re.compile(rf"([^\W_]+(?:['’{joiners}][a-zA-Z]{{1,2}}\b|\.\d+)?|{signs})")


def fold_units(text: str) -> str:
    """`fold` for text with units, in which µ is typed u."""
    return fold(text.lower().replace("µ", "u").replace("μ", "u"))
