"""Lab names against LOINC: find the analyte, then the test with the specimen, property, timing and method."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.normalize.parts.cores import CoreFinder, Found, PartsAnswer
from cterm.normalize.parts.word_lists import Words, word_lists
from cterm.text.tokens import fold_units

_NEAREST = 60
_SHOWN = ("specimen", "property", "timing", "method")


class _Test(NamedTuple):
    """A row of the table `lab_tests`."""

    concept_id: str
    name: str
    analyte: str
    property: str
    specimen: str
    method: str
    challenge: str
    units: str
    related: str
    rank: int | None


@dataclass(frozen=True)
class _Request:
    """What a name and its row's other cells say."""

    found: Found
    values: dict[str, str]
    needed: frozenset[str]  # the words that state no attribute
    asides: frozenset[str]  # those in brackets
    unit: str


class _Fit(NamedTuple):
    cost: float
    left: frozenset[str]
    relation: str
    note: str


def read_labs(db: Database, texts: list[str], details: list[str | None]) -> list[PartsAnswer | None]:
    """The reading of each text that names an analyte."""
    finder, lists = CoreFinder(db, "labs"), word_lists("labs")
    parted = [_without_unit(text, detail or "") for text, detail in zip(texts, details, strict=True)]
    found = finder.find([_with_implied(lists.words(name)) for name, _, _ in parted], _NEAREST)
    requests = [_request(each, *parts, finder) for each, parts in zip(found, parted, strict=True)]
    analytes = [{core.target for core in each.cores if _is_named(core.label, each.words)} for each in found]
    db.put("analytes", pl.DataFrame({"analyte": sorted(set().union(*analytes))}, {"analyte": pl.String}))
    tests = defaultdict(list)
    for row in db.query("FROM lab_tests SEMI JOIN analytes USING (analyte) ORDER BY concept_id").rows():
        tests[row[2]].append(_Test(*row))
    return [
        _reading(text, request, [test for name in names for test in tests[name]], finder)
        for text, request, names in zip(texts, requests, analytes, strict=True)
    ]


def _with_implied(words: Words) -> Words:
    """The words, then those that they imply: PCR finds RNA or DNA, and "anticardiolipin" is an antibody."""
    lists = word_lists("labs")
    methods = [each.value for each in lists.phrases(words) if each.attribute == "method"]
    implied = [word for method in methods for word in lists.spellings["covers"].get(method, [method])[1:]]
    return (
        *words,
        *implied,
        *(part for word in words if word.startswith("anti") for part in ("ab", word[4:])),
    )


def _without_unit(text: str, details: str) -> tuple[str, str, str]:
    """The name, the other details, and the unit, which is a detail of its own or ends the name."""
    cells = [cell.strip() for cell in fold_units(details).split("|")]
    name = fold_units(text)
    if (last := re.search(r"[\s(\[]([^\s(\[]+/[^\s)\]]+)[)\]]?$", name)) and _property_of(last[1]):
        name, cells = name[: last.start()], [*cells, last[1]]
    unit = next((cell for cell in cells if _property_of(cell)), "")
    return name, " ; ".join(cell for cell in cells if cell != unit), unit


@lru_cache(maxsize=1_000)
def _property_of(unit: str) -> str | None:
    for value, spellings in word_lists("labs").spellings["unit"].items():
        if unit.replace(" ", "") in [each.replace(" ", "") for each in spellings[1:]]:
            return value
    return None


def _request(found: Found, name: str, details: str, unit: str, finder: CoreFinder) -> _Request:
    lists = word_lists("labs")
    written = found.words[: len(lists.words(name))]
    phrases = list(lists.phrases(written))
    values = {each.attribute: each.value for each in reversed(phrases)}
    others = {each.attribute: each.value for each in lists.phrases(lists.words(details))}
    # A row's specimen holds, unless the name gives a kind of it, as arterial blood is of blood.
    own, given = values.get("specimen", ""), others.get("specimen", "")
    is_finer = given == "body fluid" or own in lists.spellings["covers"].get(given, [])
    values = others | values | ({"specimen": given} if given and not (own and is_finer) else {})
    if property := _property_of(unit):
        values["property"] = property
    explained = {
        place for each in phrases if each.attribute != "optional" for place in range(each.start, each.end)
    }
    needed = frozenset(
        word[4:] if word.startswith("anti") and not finder.knows(word) else word
        for place, word in enumerate(written)
        if place not in explained
    )
    asides = _words(name) - _words(re.sub(r"\(.*?\)", " ", name))
    return _Request(found, values, needed, asides, unit)


@lru_cache(maxsize=100_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(word_lists("labs").words(text))


@lru_cache(maxsize=100_000)
def _sides(analyte: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that an analyte cannot be named without, and those of its denominator."""
    top, _, bottom = re.sub(r"\([^()]*\)|\b(?:19|20)\d\d\b", " ", analyte).partition("/")
    minor = word_lists("labs").minor
    needed = _words(top) - minor if _words(top) - minor - {"ab", "ag"} else _words(top)
    return needed, _words(bottom) - minor - _words(top)


def _is_named(analyte: str, words: Words) -> bool:
    """Whether the words hold the analyte, and a ratio the right way up."""
    top, bottom = _sides(analyte)
    if top & {"igg", "igm", "iga", "ige"} and len(top) > 2:  # an antibody's class says that it is one
        top -= {"ab"}
    if not top <= set(words) or all(len(word) == 1 for word in top):
        return False
    return not (bottom and bottom <= set(words)) or min(map(words.index, top)) < min(map(words.index, bottom))


def _reading(text: str, request: _Request, tests: list[_Test], finder: CoreFinder) -> PartsAnswer | None:
    fits = [(fit, test) for test in tests if (fit := _fit(request, test, finder))]
    if not fits:
        return None
    fit, test = min(fits, key=lambda each: (each[0].cost, len(each[1].name), each[1].concept_id))
    values = request.values
    evidence = f"Read as a lab test of {test.analyte}.{request.found.mendings()}{fit.note}"
    if silent := [name for name in ("specimen", "property", "method") if name not in values]:
        usual = ("commonly used" if test.rank else "plainest") + ("" if test.method else ", methodless")
        evidence += f" The term gives no {' or '.join(silent)}, so this is the {usual} code."
    share = finder.weight(fit.left) / max(finder.weight(request.needed), 1)
    confidence = (0.9 if not fit.left else 0.55 if share < 0.35 else 0.3) - 0.1 * bool(request.found.mended)
    attributes = {"analyte": test.analyte} | {name: values[name] for name in _SHOWN if name in values}
    return PartsAnswer(
        concept_ids=[test.concept_id],
        matched_name=test.name,
        confidence=round(min(confidence, {"same": 1, "broader": 0.7}.get(fit.relation, 0.4)), 2),
        evidence=evidence,
        relation="broader" if fit.left and fit.relation == "same" else fit.relation,
        unmatched_words=word_lists("labs").spelled(text, set(fit.left)),
        attributes=attributes | ({"unit": request.unit} if request.unit else {}),
    )


def _fit(request: _Request, test: _Test, finder: CoreFinder) -> _Fit | None:
    """A test's cost, the words that it leaves over, what it is to the term, and what to say of that."""
    lists, values, words = word_lists("labs"), request.values, set(request.found.words)
    top, bottom = _sides(test.analyte)
    if request.needed and not (top | _words(test.method)) & request.needed:
        return None
    if not _is_named(test.analyte, request.found.words) and not _is_named(test.method, request.found.words):
        return None
    cost, relation, note = _specimen_fit(request, test)
    left = request.needed - _words(test.name)
    slight = left & (_words(test.related) | lists.minor | request.asides)
    cost += 0.3 * finder.weight(slight - lists.minor) + len(slight)
    left -= slight
    cost += 2 * finder.weight(left) + 0.3 * len(request.needed - _words(test.analyte))
    cost += 0.4 * len(_words(test.analyte.partition("/")[0]) - words)
    if "property" in values and not _has_property(test, values["property"], request.unit):
        cost += 5 if request.unit else 2
        if request.unit and test.property.lower() in lists.spellings["unit"]:
            relation, note = "related", f"{note} No such test is measured in {request.unit}."
    if bottom and not bottom <= words:
        # A share of all such cells needs no denominator. A ratio to another analyte does.
        if test.property and ("ratio" in test.property.lower() or not _has_property(test, "fraction")):
            return None
        cost += 0 if values.get("property", "fraction") == "fraction" else 2
    if "method" in values:
        cost += 0 if _words(values["method"]) <= _words(test.name) else 6 if test.method else 4
    elif test.method and not _words(test.method) & request.needed:
        cost += 0.4 if test.rank else 1
        if "culture" in test.method.lower():  # an organism's bare name does not say how it was looked for
            relation, note = "narrower", f"{note} The term does not say that the test is a culture."
    cost += 4 * bool(_words(test.challenge) - words)
    cost += 0.6 * math.log10(test.rank) if test.rank else 3.5
    cost += 0 if "property" in values or test.property in ("Mass/volume", "") else 0.2
    return _Fit(round(cost, 4), left, relation, note)


def _specimen_fit(request: _Request, test: _Test) -> tuple[float, str, str]:
    """The cost of a test's specimen and timing. Where the term is silent, blood is likeliest."""
    values = request.values
    timing, specimen = re.split(r"(?<=\d hour) |^(?!\d+ hour )", test.specimen.lower(), maxsplit=1)
    cost = 0 if timing == values.get("timing", "") else 3
    wanted = values.get("specimen", "blood")
    kinds = word_lists("labs").spellings["covers"].get(wanted, [wanted])
    if specimen in kinds:
        return cost + 0.1 * (kinds[1:] + kinds).index(specimen), "same", ""
    if _words(specimen) <= set(request.found.words):
        return cost + (1 if specimen or wanted == "blood" else 9), "same", ""
    if "specimen" not in values:
        return cost + (1.3 if test.rank or specimen == "specimen" else 5), "same", ""
    if specimen == "specimen" or (specimen == "body fluid" and "fluid" in wanted):
        return (
            cost + (5 if specimen == "specimen" else 3.7),
            "broader",
            f" LOINC has no such test for {wanted}.",
        )
    return cost + 12, "related", f" LOINC has this test only for other specimens than {wanted}."


def _has_property(test: _Test, wanted: str, unit: str = "") -> bool:
    if unit and unit in test.units.lower().split(";"):
        return True
    if wanted == "fraction" and not test.property:
        return "/" in test.analyte
    kinds = word_lists("labs").spellings["covers"].get(wanted, [wanted])
    return test.property.lower() in kinds or wanted in test.analyte.lower()
