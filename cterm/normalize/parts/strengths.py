"""Strengths and concentrations in any spelling, as numbers that can be compared."""

import math
import re
from typing import NamedTuple

from cterm.normalize.parts.word_lists import read_table

# Each spelling of a unit as a multiple of the one that RxNorm writes.
_UNITS = {
    spelling: (value.split()[1], float(value.split()[0]))
    for _, value, spellings in read_table("drugs").filter(attribute="unit").rows()
    for spelling in spellings.split("|")
}
_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{0,9}\.\d{1,9}|\d{1,9})"
QUANTITY = re.compile(
    rf"(?<![\d.])(?<!\b[a-z])(?P<values>{_NUMBER}(?: ?(?:-|/) ?{_NUMBER}){{0,5}}) ?(?P<unit>{_UNIT})(?![a-z])"
    rf"(?: ?(?:/|per ) ?(?P<size>{_NUMBER})? ?(?P<per>{_UNIT})(?![a-z]))?"
)
_AMOUNTS = ("mg", "unt", "meq", "mmol")


class Strength(NamedTuple):
    """So much of a unit, per millilitre, milligram, hour or actuation, or per nothing."""

    value: float
    unit: str
    per: str = ""

    def equals(self, other: "Strength") -> bool:
        """Whether the two are the same but for rounding."""
        return self[1:] == other[1:] and math.isclose(self.value, other.value, rel_tol=0.01)


class Quantity(NamedTuple):
    """One number of a text with every way to read it, the likeliest first."""

    readings: tuple[Strength, ...]
    text: str


def quantities(text: str) -> tuple[list[Quantity], str]:
    """The quantities of folded text in order, and the text without them."""
    found: list[Quantity] = []
    for match in QUANTITY.finditer(text):
        unit, factor = _UNITS[match["unit"]]
        per, per_factor = _UNITS.get(match["per"], ("", 1.0))
        size = _number(match["size"] or "1") * per_factor
        values = [_number(each) * factor for each in re.findall(_NUMBER, match["values"])]
        if per == unit and match["size"] and per_factor <= 1:  # 5 mg/325 mg is two drugs
            values, per = [*values, size], ""
        for value in values:
            if unit == "%":
                readings = [Strength(value * 10, "mg", "ml"), Strength(value / 100, "mg", "mg")]
            elif per and size:
                readings = [Strength(value / size, unit, per)]
                readings += [Strength(size, per)] if match["size"] and per == "ml" else []
                readings += [Strength(value / size * 1000, unit, "ml")] if per == "mg" else []
            else:
                readings = [Strength(value, unit)]
            found.append(Quantity(tuple(readings), match[0]))
    return found, QUANTITY.sub(" ", text)


def bare_number(word: str) -> Quantity:
    """A number without a unit, which may be in any."""
    value = float(word)
    readings = [
        (value, "mg", ""),
        (value / 1000, "mg", ""),
        (value * 10, "mg", "ml"),
        (value / 100, "mg", "mg"),
    ]
    return Quantity(tuple(Strength(*each) for each in readings), word)


def is_amount(quantity: Quantity) -> bool:
    """Whether it is an amount of a drug, rather than a volume or a time."""
    return quantity.readings[0].unit in _AMOUNTS


def _number(text: str) -> float:
    return float(text.replace(",", ""))
