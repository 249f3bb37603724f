"""Take a drug order, or the name of a product, apart."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from cterm.normalize.parts.strengths import QUANTITY, Quantity, is_amount, quantities
from cterm.normalize.parts.word_lists import Words, word_lists
from cterm.text.tokens import fold_units

# What an order says of the drug as it is given. The other lists only explain words.
SHOWN = ("form", "route", "release", "frequency")
_INTERVAL = re.compile(
    r"\b(?:q|every) ?\d+(?: ?- ?\d+)? ?(?:hours?|hrs?|h|days?|d|weeks?|min)\b"
    r"|\b(?:x|for) ?\d+ ?(?:days?|d|weeks?|doses?)\b"
)
# The D of "Allegra-D 5-120" is the brand's, and with the number it would spell D5, which is dextrose.
_BRAND_LETTER = re.compile(r"(?<=[a-z]{3}-[a-z]) +(?=\d)")
_BRACKETS = re.compile(r"\([^()]*\)?|\[[^][]*\]?|\*+[^*]*\*+")


@dataclass(frozen=True)
class Order:
    """The quantities of a text, and its other words, those in brackets last."""

    quantities: list[Quantity]
    intervals: list[str]
    words: Words
    bracketed: int  # where the words in brackets start
    plain: str  # the text without quantities and brackets


@lru_cache(maxsize=20_000)
def read_order(text: str) -> Order:
    """The parts of a text."""
    text = fold_units(text)
    found, rest = quantities(_INTERVAL.sub(" ", text))
    rest = _BRAND_LETTER.sub(" x ", rest)
    plain, words = _BRACKETS.sub(" ", rest), word_lists("drugs").words
    outside = words(plain)
    inside = [word for each in _BRACKETS.findall(rest) for word in (";", *words(each))]
    return Order(found, _INTERVAL.findall(text), (*outside, *inside), len(outside), plain)


def stated(words: Words, taken: set[int]) -> tuple[dict[str, list[str]], set[int]]:
    """The values of each attribute that the words state, those at some places aside, and where they stand."""
    lists = word_lists("drugs")
    values: dict[str, list[str]] = defaultdict(list)
    places: set[int] = set()
    for phrase in lists.phrases([";" if place in taken else word for place, word in enumerate(words)]):
        places.update(range(phrase.start, phrase.end))
        for each in lists.phrases(lists.words(phrase.value)) if phrase.attribute == "means" else [phrase]:
            if each.value not in values[each.attribute]:
                values[each.attribute].append(each.value)
    return values, places


def attributes_of(order: Order, values: dict[str, list[str]], amount: str = "strength") -> dict[str, str]:
    """What a row shows of an order."""
    shown = {amount: list(dict.fromkeys(each.text for each in order.quantities)), "salt": values["salt"]}
    shown |= {name: values[name] for name in SHOWN} | {"frequency": [*order.intervals, *values["frequency"]]}
    return {name: ", ".join(each) for name, each in shown.items() if each}


def order_end(text: str, start: int) -> int | None:
    """Where the dose, form, route and frequency end that follow a name in a note, if there is a dose."""
    found = _order_tail().match(text, start, start + 150)
    return found.end() if found and any(map(is_amount, quantities(fold_units(found[0]))[0])) else None


@cache
def _order_tail() -> re.Pattern[str]:
    lists = word_lists("drugs").spellings
    words = [each for name in (*SHOWN, "salt") for spellings in lists[name].values() for each in spellings]
    word = "|".join(each.replace(" ", "[ .]") for each in sorted(words, key=len, reverse=True))
    return re.compile(
        rf"(?i)(?=[^\d\n]{{0,30}}\d)(?:,? (?:{QUANTITY.pattern}|{_INTERVAL.pattern}|(?:{word})\b))+"
    )
