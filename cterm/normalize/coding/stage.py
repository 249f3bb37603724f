"""Give answers their codes in ICD-10-CM, so that a row's concept and its code tell one story."""

from collections.abc import Sequence
from dataclasses import replace

from cterm.normalize.answer import Answer, Coded, Listed
from cterm.normalize.coding import explain
from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.cells import Cell, code_cells
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.sequencing import sequenced
from cterm.normalize.kinds import DISORDERS
from cterm.normalize.matching import Matcher
from cterm.settings import ICD10CM

# No diagnosis, or list of them, is longer.
_LONGEST = 400
_AT_ONCE = 500
_NO_CODE = Coded([], None, None)


def with_codes(
    terms: Sequence[str],
    details: Sequence[str | None],
    types: Sequence[frozenset[str] | None],
    answers: list[Answer],
    matcher: Matcher,
) -> None:
    """Add to some terms' answers their codes, or replace them by the codes' concepts."""
    coder = Coder(matcher)
    if not coder.is_asked:
        for answer in answers:
            if answer.unmatched_words and answer.is_sure and not answer.attributes:
                answer.attributes = explain.attributes_of(" ".join(answer.unmatched_words))
        return
    texts = [" ".join([term, *(each or "").split("|")]).strip() for term, each in zip(terms, details, strict=True)]
    for first in range(0, len(texts), _AT_ONCE):
        places = [place for place in range(first, min(first + _AT_ONCE, len(texts))) if len(texts[place]) <= _LONGEST]
        given = [_with_details(answers[place], texts[place][len(terms[place]) :]) for place in places]
        cells = code_cells([texts[place] for place in places], given, coder)
        listed = sequenced(cells, coder)
        _look_up([each for cell, own in zip(cells, listed, strict=True) for each in own or [cell.nearest] if each], coder)
        for place, cell, assigned in zip(places, cells, listed, strict=True):
            answer = _answer(answers[place], cell, assigned, coder)
            if answer.concept and matcher.restrictions.allows(answer.concept, types[place]):
                answers[place] = answer
    for answer in answers:  # only the coder speaks: a concept's own code may be another side's
        answer.coded = (answer.coded or {ICD10CM: _NO_CODE}) if ICD10CM in matcher.settings.to else None


def _with_details(answer: Answer, details: str) -> Answer:
    if not details:
        return answer
    long_form = answer.long_form and answer.long_form + details
    return replace(answer, long_form=long_form, unmatched_words=answer.unmatched_words + details.lower().split())


def _look_up(assigned: list[Assignment], coder: Coder) -> None:
    """Fetch together the rows that the answers will need."""
    codes = [code for each in assigned for code in (each.code, *(rival.code for rival in each.rivals[: coder.top]))]
    coder.tables.concepts([title.concept_id for title in coder.book.titles(codes).values() if title])


def _answer(whole: Answer, cell: Cell, assigned: list[Assignment], coder: Coder) -> Answer:
    titles = coder.book.titles([each.code for each in assigned])
    assigned = [each for each in assigned if titles[each.code]]
    if not assigned:
        return _without_code(whole, cell, coder)
    answer = _of_codes(assigned, cell, coder)
    if not _keeps_concept(whole, assigned, cell, coder):
        answer.long_form = whole.long_form
        return answer.listing_itself(coder.top, _rivals(assigned, coder) or whole.candidates)
    if set(DISORDERS).isdisjoint(whole.concept.types if whole.concept else ()) and answer.unmatched_words:
        return whole
    why = answer.evidence.removeprefix(f'Read as "{whole.long_form}". ')
    return replace(
        whole,
        evidence=f"{whole.evidence} {why}",
        confidence=answer.confidence,
        coded=answer.coded,
        attributes=answer.attributes,
    ).listing_itself(coder.top, whole.candidates)


def _keeps_concept(whole: Answer, assigned: list[Assignment], cell: Cell, coder: Coder) -> bool:
    """Whether the term's own concept stands beside the code: it is the same thing, and has no other category."""
    if not whole.is_same or whole.concept_ids[1:] or assigned[1:] or assigned[0].context or cell.reasons:
        return False
    own = {each.code[:3] for each in coder.tables.codes(whole.concept_ids)[whole.concept_ids[0]] if each.source == ICD10CM and "-" not in each.code}
    return not own or assigned[0].code[:3] in own


def _of_codes(assigned: list[Assignment], cell: Cell, coder: Coder) -> Answer:
    titles = [title for each in assigned if (title := coder.book.titles([each.code])[each.code])]
    ids, names = list(dict.fromkeys(each.concept_id for each in titles)), "|".join(each.title for each in titles)
    left_over = list(dict.fromkeys([word for each in assigned for word in each.left_over] + [*map(str.lower, cell.uncoded)]))
    reasons = [f"{each.code}: " * (len(assigned) > 1) + explain.evidence(each) for each in assigned]
    reasons += [f"{each}." for each in cell.reasons]
    reasons += [f"Excludes1 forbids {pair} together." for pair in explain.excluded([each.code for each in assigned], coder.book)]
    return Answer(
        " ".join(reasons),
        ids,
        coder.tables.concepts(ids)[ids[0]],
        "parts",
        "parts",
        round(min(each.confidence for each in assigned), 2),
        "broader" if left_over else "same",
        names,
        left_over,
        attributes=explain.attributes(assigned, coder.book),
        coded={ICD10CM: Coded([], "|".join(each.code for each in assigned), names)},
    )


def _rivals(assigned: list[Assignment], coder: Coder) -> list[Listed]:
    """The next codes, each no likelier than its own share."""
    listed = []
    for rival in assigned[0].rivals[: coder.top] if len(assigned) == 1 and not assigned[0].context else ():
        title = coder.book.titles([rival.code])[rival.code]
        if title and (concept := coder.tables.concepts([title.concept_id])[title.concept_id]):
            share, why = round(min(rival.share, rival.confidence), 2), explain.evidence(Assignment.of([rival]))
            listed.append(Listed(concept.id, concept.name, concept.types, "parts", share, title.title, why))
    return listed


def _without_code(whole: Answer, cell: Cell, coder: Coder) -> Answer:
    """A sure concept stays without a code. Any other gives way to the nearest code, which is doubtful."""
    nearest = cell.nearest
    if nearest is None or not coder.book.titles([nearest.code])[nearest.code]:
        return whole
    answer = _of_codes([nearest], cell._replace(uncoded=[]), coder)
    if whole.is_same and not cell.reasons:
        why = answer.evidence.removeprefix(f'Read as "{whole.long_form}". ')
        return replace(whole, evidence=f"{whole.evidence} No code is sure; the nearest is {nearest.code}. {why}")
    answer.long_form = whole.long_form
    return answer.listing_itself(coder.top, _rivals([nearest], coder) or whole.candidates)
