"""Read terms by their parts, and decide where that reading replaces the answer for the whole."""

from collections.abc import Sequence

from cterm.db.lookup import Lookup, Row
from cterm.db.session import Database
from cterm.normalize.answer import Answer
from cterm.normalize.matching import Matcher
from cterm.normalize.parts.cores import PartsAnswer
from cterm.normalize.parts.drugs import read_drugs
from cterm.normalize.parts.labs import read_labs
from cterm.normalize.parts.substances import may_be_order, read_substances
from cterm.normalize.rules import DOUBTFUL, WRONG
from cterm.text.markers import role_of
from cterm.text.words import plain_spaces, stem

_SOURCES = {"drugs": {"RXNORM"}, "labs": {"LOINC", "LNC"}}
# No order or test is longer.
_LONGEST = 400

PartsAnswers = list[tuple[str, PartsAnswer]]


def with_parts(
    terms: Sequence[str],
    details: Sequence[str | None],
    types: Sequence[frozenset[str] | None],
    answers: list[Answer],
    matcher: Matcher,
) -> None:
    """Add to some terms' answers what their parts say, or replace them."""
    terms = list(map(plain_spaces, terms))
    held, to = _held(matcher.tables.db), set(map(str.upper, matcher.settings.to))
    # A kind is asked for by --to, or by a database that is mostly that vocabulary.
    asked = {kind for kind, is_most in held.items() if is_most or _SOURCES[kind] & to}
    takes_any = bool(held)
    places = [
        place
        for place, (term, answer) in enumerate(zip(terms, answers, strict=True))
        if asked or details[place] is not None or (not _is_name(answer) and (takes_any or may_be_order(term)))
        if len(term) <= _LONGEST
    ]
    if not places:
        return
    cells = [plain_spaces(details[place] or "")[:_LONGEST] or None for place in places]
    readings = _readings(
        [terms[place] for place in places], cells, [answers[place] for place in places], asked, matcher
    )
    concepts = matcher.tables.concepts([reading.concept_ids[0] for each in readings for _, reading in each])
    for place, cell, each in zip(places, cells, readings, strict=True):
        whole = answers[place]
        best = _replacement(whole, each, asked, has_details=cell is not None)
        concept = concepts[best.concept_ids[0]] if best else None
        if best and concept and matcher.restrictions.allows(concept, types[place]):
            answers[place] = Answer(
                best.evidence,
                best.concept_ids,
                concept,
                "parts",
                "parts",
                round(best.confidence, 2),
                best.relation,
                best.matched_name,
                best.unmatched_words,
                long_form=whole.long_form,
                attributes=best.attributes,
            ).listing_itself(matcher.settings.top, whole.candidates)


def _held(db: Database) -> dict[str, bool]:
    """The kinds of term that the database can take apart, and whether it is mostly that one vocabulary."""

    def read() -> dict[str, bool]:
        with db.reused() as work:
            return dict(work.run("parts/held").rows())

    return db.kept(_held, read)


def _is_name(answer: Answer) -> bool:
    return answer.stage == "exact" and answer.is_same


def _readings(
    terms: list[str], details: list[str | None], answers: list[Answer], asked: set[str], matcher: Matcher
) -> list[PartsAnswers]:
    texts = [
        " ".join([term, *(detail or "").split("|")]).strip()
        for term, detail in zip(terms, details, strict=True)
    ]
    held = _held(matcher.tables.db)
    found: dict[str, Sequence[PartsAnswer | None]] = {}
    with matcher.tables.db.reused() as db:
        if "labs" in held:
            found["labs"] = read_labs(db, terms, details)
        if "drugs" in held:
            found["drugs"] = read_drugs(db, texts)
    if "drugs" not in held and "labs" not in asked:
        orders = [
            text if detail or (not _is_name(answer) and may_be_order(text)) else ""
            for answer, detail, text in zip(answers, details, texts, strict=True)
        ]
        found["drugs"] = read_substances(orders, [answer.is_same for answer in answers], matcher)
    return [
        [(kind, reading) for kind, each in found.items() if (reading := each[place])]
        for place in range(len(terms))
    ]


def _replacement(
    whole: Answer, readings: PartsAnswers, asked: set[str], *, has_details: bool
) -> PartsAnswer | None:
    """The reading that replaces a term's answer. If none does, the answer gets what the parts add."""
    for kind, reading in readings:
        for word in reading.unmatched_words:
            if role_of(stem(word)) in ("changes", "negates"):
                reading.confidence = min(reading.confidence, WRONG)
                reading.evidence += f' Held back: "{word}" makes the term something else.'
                break
        # Among all kinds of term, "warfarin toxicity" is no order and "calcium" no test.
        is_marked = reading.attributes.keys() & {"strength", "dose", "form", "specimen", "unit"}
        if kind not in asked and not is_marked and (reading.unmatched_words or kind == "labs"):
            reading.confidence = min(reading.confidence, DOUBTFUL)
    if not readings:
        if (
            asked in ({"drugs"}, {"labs"})
            and whole.is_sure
            and not _is_name(whole)
            and whole.stage != "shortform"
        ):
            whole.confidence = DOUBTFUL
            whole.evidence += " Held back: a name that only looks like the term may be another's."
        return None
    kind, best = max(
        readings, key=lambda each: (each[1].confidence >= 0.5, each[0] in asked, each[1].confidence)
    )
    is_good = best.confidence >= 0.5
    is_detailed = has_details and is_good and whole.concept_ids != best.concept_ids
    is_better = not is_good or (whole.is_same and best.relation != "same")
    if not ((_is_name(whole) and not is_detailed) or (whole.concept and kind not in asked and is_better)):
        return best
    if whole.concept_ids == best.concept_ids:
        whole.attributes = best.attributes
    return None


def add_ingredients(answers: Sequence[Answer], db: Database) -> None:
    """Give the answers that are drugs of RxNorm, and have no attributes yet, their ingredients."""
    if "drugs" in _held(db):
        look_up = db.kept(
            _ingredients,
            lambda: Lookup(db, "drugs", "concept_id", "ingredients, ingredient_key", _ingredients),
        )
        found = look_up([each.concept.id for each in answers if each.concept])
        for answer in answers:
            if answer.concept and not answer.attributes:
                answer.attributes = found[answer.concept.id]


def _ingredients(_: str, rows: list[Row]) -> dict[str, str]:
    return {"ingredients": "|".join(rows[0][1]), "ingredient_ids": rows[0][2]} if rows else {}
