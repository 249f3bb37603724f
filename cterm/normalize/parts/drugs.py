"""Drug orders against RxNorm: find the ingredients and the brand, then the most specific concept with
them.
"""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.normalize.parts.cores import CoreFinder, Found, PartsAnswer
from cterm.normalize.parts.orders import SHOWN, Order, attributes_of, read_order, stated
from cterm.normalize.parts.products import Drug, Wanted, choose_product
from cterm.normalize.parts.strengths import bare_number, is_amount, quantities
from cterm.normalize.parts.word_lists import Words, word_lists

# Starts the label of a name that RxNorm lacks and the starter has: an old brand, another country's name.
BORROWED = "~"
_NEAREST = 40
_NUMBER = re.compile(r"\d*\.?\d+")


class _Named(NamedTuple):
    """An ingredient or brand that an order names."""

    drug: Drug
    label: str
    words: Words
    places: frozenset[int]

    @property
    def is_brand(self) -> bool:
        return self.drug.kind not in ("IN", "PIN", "MIN")


def read_drugs(db: Database, texts: list[str]) -> list[PartsAnswer | None]:
    """The reading of each text that names a drug."""
    orders = [read_order(text) for text in texts]
    found = CoreFinder(db, "drugs").find([order.words for order in orders], _NEAREST)
    targets = {core.target for each in found for core in each.cores}
    cores = {drug.concept_id: drug for drug in _drugs(db, "concept_id", targets)}
    named = [_strong(order, each, _named(each, cores)) for order, each in zip(orders, found, strict=True)]
    keys = {key for ids in map(_ingredients, named) for key in ("|".join(ids), *ids)}
    by_key = defaultdict(list)
    for drug in _drugs(db, "ingredient_key", keys):
        by_key[drug.ingredient_key].append(drug)
    return [
        _reading(*each, by_key) if each[3] else None for each in zip(texts, orders, found, named, strict=True)
    ]


def _drugs(db: Database, column: str, values: set[str]) -> list[Drug]:
    db.put("wanted_drugs", pl.DataFrame({column: sorted(values)}, {column: pl.String}))
    rows = db.query(f"FROM drugs SEMI JOIN wanted_drugs USING ({column}) ORDER BY concept_id").rows()
    return [Drug(*row) for row in rows]


def _ingredients(named: list[_Named]) -> list[str]:
    return sorted({id for each in named for id in each.drug.ingredient_ids})


def _named(found: Found, cores: dict[str, Drug]) -> list[_Named]:
    """The cores whose words stand together in the order. Where two overlap, the longer."""
    lists, words = word_lists("drugs"), found.words
    candidates = []
    has_salt = bool(stated(words, set())[0]["salt"])
    for core in found.cores:
        full = tuple(word for word in lists.words(core.label) if word not in lists.minor)
        # "Cholestyramine" names cholestyramine resin, and "Camila" Camila 28 Day, unless it could name
        # another.
        short = tuple(word for word in full if word in words or not (lists.knows(word) or word.isdigit()))
        is_other_salt = has_salt and stated(tuple(set(full) - set(short)), set())[0]["salt"]
        wanted = (
            short
            if short[:1] == full[:1]
            and not is_other_salt
            and any(len(word) > 3 and not lists.knows(word) for word in short)
            else full
        )
        for start in (place for place, word in enumerate(words) if word in wanted):
            window = words[start : start + len(wanted) + 1]
            if set(wanted) <= set(window) and ";" not in window[: len(wanted)]:
                places = frozenset(start + window.index(word) for word in wanted)
                candidates.append(
                    (len(full) - len(wanted), _Named(cores[core.target], core.label, wanted, places))
                )
        # A name may be turned round, with its first word in brackets: "fluoride (sodium)".
        if len(wanted) == 2 and words[:1] == wanted[1:] and (";", wanted[0]) in pairwise(words):
            places = frozenset([0, words.index(wanted[0])])
            candidates.append((0, _Named(cores[core.target], core.label, wanted, places)))
    candidates.sort(
        key=lambda pair: (
            -len(pair[1].places),
            pair[0],
            max(pair[1].places),
            pair[1].label.startswith(BORROWED),
            pair[1].drug.kind != "IN",
        )
    )
    chosen: list[_Named] = []
    for lacking, each in candidates:
        rivals = {other.drug.ingredient_key for _, other in candidates if other.places == each.places}
        if not any(each.places & other.places for other in chosen) and not (lacking and len(rivals) > 1):
            chosen.append(each)
    return sorted(chosen, key=lambda each: min(each.places))


def _strong(order: Order, found: Found, named: list[_Named]) -> list[_Named]:
    """The named drugs without salts, diluents, asides and guessed brands, unless there is no other."""
    words = found.words
    guessed = {place for place, word in enumerate(words) if word != order.words[place]}
    phrases = list(word_lists("drugs").phrases(words))
    explained = {place for each in phrases for place in range(each.start, each.end)}
    diluents = {
        place for each in phrases if each.attribute == "diluent" for place in range(each.start, each.end)
    }

    def is_strong(each: _Named) -> bool:
        is_carrier = "in" in words[: min(each.places)] or (
            each.places <= diluents and not named[0].places <= diluents
        )
        is_attribute = len(each.places) == 1 and each.places <= explained - diluents
        # Any clipped word starts some brand.
        is_guess = each.places <= guessed and (each.is_brand or each.label.startswith(BORROWED))
        return not is_attribute and not ((is_carrier or is_guess) and each is not named[0])

    kept = [each for each in named if is_strong(each)] or [each for each in named if not each.is_brand][:1]
    # A bracket may give the brand of the generic or the generic of the brand. Any other drug there is an
    # aside.
    main = [each for each in kept if min(each.places) < order.bracketed] or kept
    return [each for each in kept if set(each.drug.ingredient_ids) <= set(_ingredients(main))]


def _reading(
    text: str, order: Order, found: Found, named: list[_Named], by_key: dict[str, list[Drug]]
) -> PartsAnswer | None:
    lists, words, ids = word_lists("drugs"), found.words, _ingredients(named)
    taken = {place for each in named for place in each.places}
    values, places = stated(words, taken)
    for each in named:  # "metoprolol succinate" states its salt
        values["salt"] += stated(each.words, set())[0]["salt"] if each.drug.kind == "PIN" else []
    rest = [(place, word) for place, word in enumerate(words) if place not in taken | places and word != ";"]
    numbers = [word for _, word in rest if _NUMBER.fullmatch(word)]
    has_amount = any(map(is_amount, order.quantities))
    brand = next((each for each in named if each.is_brand), None)
    borrowed = [each for each in named if each.label.startswith(BORROWED)]
    wanted = Wanted(
        quantities=[
            *order.quantities,
            *map(bare_number, [] if has_amount else numbers),
            *quantities(" ".join(values["lasts"]))[0],
        ],
        values=values,
        brand=brand.words if brand else (),
        ingredients=[each.words[0] for each in named if not each.is_brand],
        words=frozenset(words),
    )
    drugs, defaults = _most_specific(by_key, ids, named, wanted)
    if not drugs:
        return None
    has_strength = drugs[0].kind in ("SCD", "SBD", "SCDC", "SBDC")
    has_form = drugs[0].kind in ("SCD", "SBD", "SCDF", "SBDF")
    # A letter after a brand names another product, as a decongestant's D does.
    left = {
        order.words[place]
        for place, word in rest
        if place < order.bracketed and (len(word) > 1 or (brand and place - 1 in brand.places))
    }
    mended = {old: new for old, new in found.mended.items() if any(new in each.words for each in named)}
    spelled = {*lists.words(drugs[0].name), *numbers}
    left = {word for word in left if found.mended.get(word, word) not in spelled}
    # With a form, an amount is the product's strength. Without one it is the dose to give.
    lacks = ["strength"] if has_amount and values["form"] and not has_strength else []
    lacks += ["release"] if set(values["release"]) - {"immediate release"} and not has_form else []
    names = sorted({name for each in named for name in each.drug.ingredients})
    attributes = {"ingredients": "|".join(names), "ingredient_ids": "|".join(ids)}
    attributes |= {"brand": brand.label.removeprefix(BORROWED)} if brand else {}
    attributes |= {"strength": "/".join(numbers)} if has_strength and numbers else {}
    attributes |= attributes_of(order, values, "strength" if has_strength or values["form"] else "dose")
    evidence = f"Read as a drug order for {' and '.join(names)}.{found._replace(mended=mended).mendings()}"
    evidence += "".join(
        f' The starter gives "{each.label[1:]}" as a name of {each.drug.name}.' for each in borrowed
    )
    evidence += "".join(
        f" The order gives no {name}, and the vocabulary has only this one for it." for name in defaults
    )
    evidence += "".join(f" No one product has the order's {name}." for name in lacks)
    evidence += " The vocabulary has no such combination." if len(drugs) > 1 else ""
    is_order = bool(order.quantities) or any(values[name] for name in SHOWN)
    return PartsAnswer(
        concept_ids=[drug.concept_id for drug in drugs],
        matched_name=drugs[0].name,
        confidence=round(
            (0.95 if not left else 0.8 if is_order else 0.65)
            - (0.35 if left and (mended or not is_order) else 0.1) * bool(mended or borrowed),
            2,
        ),
        evidence=evidence,
        relation="broader" if left or lacks else "same",
        unmatched_words=lists.spelled(text, left),
        attributes=attributes,
    )


def _most_specific(
    by_key: dict[str, list[Drug]], ids: list[str], named: list[_Named], wanted: Wanted
) -> tuple[list[Drug], list[str]]:
    """From product down to ingredient. Where the vocabulary lacks a combination, all its ingredients."""
    drugs, values = by_key["|".join(ids)], wanted.values
    has_amount = any(map(is_amount, wanted.quantities))
    levels = [("SCD", "SBD")] if has_amount else []
    levels += [("SCDC", "SBDC")] if has_amount and not values["release"] else []
    levels += [("SCDF", "SBDF")] if values["form"] or values["release"] else []
    for kinds in levels:
        if chosen := choose_product(drugs, wanted, kinds):
            return [chosen[0]], chosen[1]
    for kind in ("BN", "PIN"):
        for each in named:
            if each.drug.kind == kind and each.drug.ingredient_ids == ids:
                return [each.drug], []
    whole = [drug for drug in drugs if drug.kind in ("IN", "MIN")]
    return whole[:1] or [drug for id in ids for drug in by_key[id] if drug.kind == "IN"], []
