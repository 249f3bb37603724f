"""A name with a result's value or unit is a test, even where the name alone is a drug's."""

from collections.abc import Sequence
from dataclasses import replace

from cterm.normalize.answer import Answer
from cterm.normalize.by_parts import kinds_of
from cterm.normalize.kinds import MEDICINES, MINERALS, TESTS
from cterm.normalize.matching import FAR, Matcher
from cterm.shortforms.mentions import Placed
from cterm.text.lab_results import Result, read_result
from cterm.text.words import plain_spaces

# A test whose name only resembles the result's is another test.
_FAR = (*FAR, "composite")
_TYPES = "SELECT semantic_type FROM semantic_types"


def with_results(
    terms: Sequence[str],
    details: Sequence[str | None],
    types: Sequence[frozenset[str] | None],
    answers: list[Answer],
    matcher: Matcher,
) -> None:
    """Replace the answers of the terms that are results by their tests."""
    db = matcher.tables.db
    if "labs" in kinds_of(matcher).asked:  # LOINC's own reading has taken the unit in
        return
    if db.kept(with_results, lambda: TESTS.isdisjoint(each for (each,) in db.read(_TYPES))):
        return
    results = {
        place: result
        for place, (term, cells) in enumerate(zip(terms, details, strict=True))
        if (result := _result(term, cells, answers[place]))
    }
    if not results:
        return
    near = matcher.without(_FAR)
    # The value tells the sense of a short form, as in "K 4.1".
    names = [
        Placed(each.name, f"{each.name} {each.value or ''} {each.unit or ''}") for each in results.values()
    ]
    named = dict(zip(results, near.match(names, [None] * len(names)), strict=True))
    measured = {
        place: f"{answer.concept.name} measurement"
        for place, answer in named.items()
        if answer.concept and answer.is_same and not _is_test(answer) and _is_measured(results[place], answer)
    }
    for texts in (measured, {place: f"{results[place].name} measurement" for place in measured}):
        left = [place for place in texts if not _is_test(named[place])]
        found = near.match([Placed(texts[place]) for place in left], [TESTS] * len(left))
        named.update((place, each) for place, each in zip(left, found, strict=True) if _is_test(each))
    for place, test in named.items():
        # A percentage is not the count, which is another test.
        is_count = (
            results[place].unit == "%" and test.concept and "count" in test.concept.name.lower().split()
        )
        if (
            test.concept
            and _is_test(test)
            and not is_count
            and matcher.restrictions.allows(test.concept, types[place])
        ):
            answers[place] = _as_result(test, results[place]).listing_itself(matcher.settings.top)


def _result(term: str, details: str | None, whole: Answer) -> Result | None:
    """The result in a term, or in it with one of its details, unless the term has a good answer."""
    if whole.stage == "parts" and _is_test(whole):
        return None
    # "Vitamin B 12" and "trisomy 21" are names.
    is_name = whole.is_same and whole.stage not in ("parts", *_FAR)
    texts = [*([] if is_name else [term]), *(f"{term} {cell}" for cell in (details or "").split("|") if cell)]
    found = [result for text in texts if (result := read_result(plain_spaces(text).strip()))]
    return max(found, key=lambda each: each.is_sure, default=None)


def _is_test(answer: Answer) -> bool:
    return bool(answer.concept and answer.is_same and not TESTS.isdisjoint(answer.concept.types))


def _is_measured(result: Result, substance: Answer) -> bool:
    """Whether a number is a substance's level. "Albumin 5%" and "calcium 600" are orders."""
    if result.is_sure or result.unit:
        return result.is_sure
    types = set(substance.concept.types if substance.concept else ())
    return types.isdisjoint(MEDICINES) or (not types.isdisjoint(MINERALS) and "." in (result.value or ""))


def _as_result(test: Answer, result: Result) -> Answer:
    stated = {"value": result.value, "unit": result.unit}
    return replace(
        test,
        evidence=f'Read as the result of a test. "{result.name}": {test.evidence}',
        stage="parts",
        chosen_by="parts",
        attributes={name: value for name, value in stated.items() if value},
    )
