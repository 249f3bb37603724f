"""Choose among the products of some ingredients the one that an order supports."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from cterm.normalize.parts.orders import stated
from cterm.normalize.parts.strengths import Quantity, Strength, is_amount, quantities
from cterm.normalize.parts.word_lists import Words, word_lists
from cterm.text.tokens import fold_units


class Drug(NamedTuple):
    """A row of the table `drugs`."""

    concept_id: str
    kind: str
    name: str
    ingredient_ids: list[str]
    ingredients: list[str]
    ingredient_key: str


@dataclass(frozen=True)
class Wanted:
    """What an order asks for."""

    quantities: list[Quantity]
    values: dict[str, list[str]]
    brand: Words
    ingredients: list[str]  # the first word of each, in the order's own order
    words: frozenset[str]


class _Product(NamedTuple):
    components: list[tuple[Words, Strength]]
    size: Strength | None  # the volume, duration or number of puffs that leads the name
    values: dict[str, list[str]]
    brand: Words
    words: frozenset[str]

    def signature(self) -> object:
        stated = [self.values[name] for name in ("form", "route", "release", "salt")]
        return [strength for _, strength in self.components], self.size, stated


@lru_cache(maxsize=50_000)
def _read_product(name: str) -> _Product:
    words = word_lists("drugs").words
    text, _, brand = fold_units(name).partition(" [")
    components, size = [], None
    for part in text.split(" / "):
        found, rest = quantities(part)
        size = size or next((each.readings[0] for each in found if not is_amount(each)), None)
        components += [(words(rest), each.readings[0]) for each in found if is_amount(each)][-1:]
    plain = words(quantities(text)[1])
    return _Product(components, size, stated(plain, set())[0], words(brand), frozenset(plain))


def choose_product(
    drugs: list[Drug], wanted: Wanted, kinds: tuple[str, ...]
) -> tuple[Drug, list[str]] | None:
    """The one drug of some kinds that fits best, and what the vocabulary settled that the order left open."""
    fits = []
    for drug in drugs:
        if drug.kind in kinds:
            product = _read_product(drug.name)
            if product.brand and not (wanted.brand and set(wanted.brand) <= set(product.brand)):
                continue
            if (cost := _cost(product, wanted, has_form=drug.kind[-1] != "C")) is not None:
                extra_words = len(product.words.union(product.brand) - wanted.words)
                fits.append(((bool(wanted.brand) and not product.brand, *cost), extra_words, drug, product))
    if not fits:
        return None
    least = min(cost for cost, *_ in fits)
    best = sorted(
        (fit for fit in fits if fit[0] == least), key=lambda fit: (fit[1], len(fit[2].name), fit[2].name)
    )
    *_, drug, product = best[0]
    # Among products that differ in what the order leaves open, any is a guess.
    if any(other.signature() != product.signature() for *_, other in best):
        return None
    return drug, [name for name in ("form", "release") if product.values[name] and not wanted.values[name]]


def _cost(product: _Product, wanted: Wanted, *, has_form: bool) -> tuple[int, ...] | None:
    """How much the product adds to the order, the gravest first; None if it contradicts it."""
    ours, theirs = wanted.values, product.values
    strength = _strength_cost(product, wanted) if product.components else 0
    form, route = (_covers(ours[name], theirs[name]) if has_form else 0 for name in ("form", "route"))
    release = set(ours["release"]) - {"immediate release"}
    if (
        strength is None
        or form is None
        or route is None
        or (has_form and ours["release"] and release != set(theirs["release"]))
        or (ours["salt"] and theirs["salt"] and not set(ours["salt"]) <= set(theirs["salt"]))
    ):
        return None
    size = product.size
    sizes = [
        each for quantity in wanted.quantities for each in quantity.readings if size and each[1:] == size[1:]
    ]
    has_size = size is not None and any(map(size.equals, sizes))
    if size and size.unit == "hr" and sizes and not has_size:
        return None
    return (
        route,
        strength,
        bool(ours["salt"]) and not theirs["salt"],
        len(set(theirs["release"]) - release),
        form,
        len(set(theirs["form"]) - set(ours["form"])) if ours["form"] else 0,
        sum(not word_lists("drugs").knows(word) for word in product.words - wanted.words)
        if not wanted.brand
        else 0,
        0 if has_size else 1 if size is None else 2 + bool(sizes),
        len(set(theirs["salt"]) - set(ours["salt"])),
    )


def _covers(ours: list[str], theirs: list[str]) -> int | None:
    """0 if a product's form or route is the order's, more if it is a kind of it, None if it is another."""
    if not ours or set(ours) & set(theirs):
        return 0
    kinds = word_lists("drugs").spellings["covers"]
    places = (
        place
        for value in ours
        for place, each in enumerate(kinds.get(value, []))
        if each in (theirs or ["none"])
    )
    return min(places, default=None)


def _strength_cost(product: _Product, wanted: Wanted) -> int | None:
    """0 if the order states every strength, 1 if it states what the whole container holds, else None."""
    amounts = [each for each in wanted.quantities if is_amount(each)]
    volumes = [each.readings[0].value for each in wanted.quantities if each.readings[0][1:] == ("ml", "")]
    volumes += [product.size.value] if product.size and product.size.unit == "ml" else []
    cost = 0
    used: list[int] = []
    for words, strength in product.components:
        ways = [(0, strength)]
        if strength.per == "actuat":
            ways.append((0, strength._replace(per="")))
        if strength.per == "ml":
            ways += [(1, Strength(strength.value * volume, strength.unit)) for volume in volumes]
        hits = [
            (way, place)
            for way, each in ways
            for place, amount in enumerate(amounts)
            if place not in used and any(map(each.equals, amount.readings))
        ]
        # "10-20 mg" gives the strengths in the order of the names.
        named = [place for place, word in enumerate(wanted.ingredients) if word in words]
        if len(amounts) == len(wanted.ingredients) == len(product.components) > 1 and len(named) == 1:
            hits = [hit for hit in hits if hit[1] == named[0]]
        if not hits:
            return None
        cost = max(cost, min(hits)[0])
        used.append(min(hits)[1])
    # A concentration that the order states is the product's; a plain amount beside it may be the dose.
    concentrations = {place for place, amount in enumerate(amounts) if amount.readings[0].per in ("ml", "mg")}
    return cost if not concentrations or any(amounts[place].readings[0].per for place in used) else None
