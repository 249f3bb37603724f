"""Print a pattern as the paper does: `SAME m SAME i INSERT a SUBSTITUTE c|s END`."""

import polars as pl

from cterm.derive.units import Unit

_BLANK = "SPACE"


def edits(old: str, new: str, unit: Unit) -> str:
    """A shortest alignment of a core. From the end, a tie goes to SUBSTITUTE, then DELETE, then INSERT."""
    source, target = (
        text.split(" ") if unit.name == "word" and text else [_BLANK if c == " " else c for c in text]
        for text in (old, new)
    )
    cost = [[i + j for j in range(len(target) + 1)] for i in range(len(source) + 1)]
    for i, was in enumerate(source, 1):
        for j, now in enumerate(target, 1):
            cost[i][j] = min(cost[i - 1][j - 1] + (was != now), cost[i - 1][j] + 1, cost[i][j - 1] + 1)
    steps, i, j = [], len(source), len(target)
    while i or j:
        if i and j and cost[i][j] == cost[i - 1][j - 1] + (source[i - 1] != target[j - 1]):
            i, j = i - 1, j - 1
            steps.append(
                f"SAME {source[i]}" if source[i] == target[j] else f"SUBSTITUTE {source[i]}|{target[j]}"
            )
        elif i and cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
            steps.append(f"DELETE {source[i]}")
        else:
            j -= 1
            steps.append(f"INSERT {target[j]}")
    return " ".join(reversed(steps))


def pattern(unit: Unit) -> pl.Expr:
    """The whole pattern, from the columns of `edit_patterns` and `edits`."""

    def same(context: str) -> pl.Expr:
        symbols = pl.col(context).str.replace_all("(.)" if unit.name == "char" else "([^ ]+) ?", "SAME $1 ")
        spelled = symbols.str.replace_all("SAME  ", f"SAME {_BLANK} ", literal=True).str.strip_suffix(" ")
        return pl.when(pl.col(context) != "").then(spelled)

    return pl.concat_str(
        pl.when("at_begin").then(pl.lit("BEGIN")),
        same("left_context"),
        "edits",
        same("right_context"),
        pl.when("at_end").then(pl.lit("END")),
        separator=" ",
        ignore_nulls=True,
    )
