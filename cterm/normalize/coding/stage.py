"""Give answers their codes in ICD-10-CM, so that a row's concept and its code tell one story."""

from collections.abc import Sequence
from dataclasses import replace

from cterm.normalize.answer import Answer, Coded, Listed
from cterm.normalize.codes.classification import classification_of
from cterm.normalize.codes.meanings import as_answer, of_entry
from cterm.normalize.coding import explain
from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.cells import Cell, code_cells
from cterm.normalize.coding.coder import Coder
from cterm.normalize.coding.ranking import Ranked
from cterm.normalize.coding.sequencing import sequenced
from cterm.normalize.kinds import DISORDERS
from cterm.normalize.matching import Matcher
from cterm.normalize.read import cued_long_forms
from cterm.settings import ICD10CM
from cterm.shortforms.mentions import Placed
from cterm.text.words import fold

# No diagnosis, or list of them, is longer.
LONGEST_CELL = 400
_AT_ONCE = 500
_LEAST_SHOWN, _TITLED = 0.02, 0.99


def as_meant(
    placed: Sequence[Placed], types: Sequence[frozenset[str] | None], answers: list[Answer], matcher: Matcher
) -> list[Placed]:
    """The terms to code. Where a context has settled a short form's sense, no other sense may be coded."""
    meant = list(placed)
    places = [at for at, each in enumerate(placed) if each.context and answers[at].long_form]
    cued = cued_long_forms([placed[at] for at in places], matcher.tables) if places else []
    for at, long_form in zip(places, cued, strict=True):
        meant[at] = Placed(long_form) if long_form else meant[at]
    if left := [at for at in places if meant[at] != placed[at] and not answers[at].is_same]:
        again = matcher.match([meant[at] for at in left], [types[at] for at in left])
        for at, answer in zip(left, again, strict=True):
            answers[at] = replace(answer, long_form=answers[at].long_form)
    return meant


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
    added = [" ".join(["", *each.split("|")]).rstrip() if each else "" for each in details]
    places = []
    for place, answer in enumerate(answers):
        if len(terms[place] + added[place]) <= LONGEST_CELL:
            places.append(place)
        else:
            answer.evidence += f" A text of more than {LONGEST_CELL} characters is not coded."
    for first in range(0, len(places), _AT_ONCE):
        some = places[first : first + _AT_ONCE]
        texts = [(terms[place] + added[place]).strip() for place in some]
        cells = code_cells(texts, [_with_details(answers[place], added[place]) for place in some], coder)
        listed = sequenced(cells, coder)
        _fetch(
            [*(each for own in listed for each in own), *filter(None, (each.nearest for each in cells))],
            coder,
        )
        for place, cell, assigned in zip(some, cells, listed, strict=True):
            answer = _answer(answers[place], cell, assigned, coder)
            if not added[place]:
                answer = _by_title(terms[place], answers[place], answer, coder) or answer
            concepts = coder.tables.concepts(answer.concept_ids).values()
            if any(each and matcher.restrictions.allows(each, types[place]) for each in concepts):
                answers[place] = answer
    for answer in answers:  # only the coder speaks: a concept's own code may be another side's
        is_wanted = ICD10CM in matcher.settings.to
        answer.coded = (answer.coded or {ICD10CM: Coded([], None, None)}) if is_wanted else None


def _by_title(term: str, whole: Answer, coded: Answer, coder: Coder) -> Answer | None:
    """The very title of a billable code is that code, however its words read one by one."""
    classification, key = classification_of(coder.tables.db), fold(term)
    listed = coder.tables.codes(each.concept_id for each in whole.candidates if each.stage == "exact")
    codes = {each.code for own in listed.values() for each in own if each.source == ICD10CM}
    if coded.is_same and codes.issubset(coded.best_codes(ICD10CM)):
        return None
    entries = [
        each
        for each in map(classification.find, codes)
        if each and each.is_billable and fold(each.title) == key
    ]
    if len(entries) != 1 or (coded.is_same and entries[0].code in coded.best_codes(ICD10CM)):
        return None
    (entry,) = entries
    meaning = replace(of_entry(entry, classification), confidence=_TITLED)
    answer = as_answer(meaning, coder.tables, coder.top, f"The term is the title of {entry.code}.")
    return replace(answer, stage="exact", matched_name=entry.title).listing_itself(
        coder.top, whole.candidates
    )


def _with_details(answer: Answer, details: str) -> Answer:
    if not details:
        return answer
    unmatched = answer.unmatched_words + details.lower().split()
    return replace(
        answer, long_form=answer.long_form and answer.long_form + details, unmatched_words=unmatched
    )


def _likely_rivals(assignment: Assignment, coder: Coder) -> list[Ranked]:
    return [each for each in assignment.rivals if each.share >= _LEAST_SHOWN][: coder.top - 1]


def _fetch(assigned: list[Assignment], coder: Coder) -> None:
    """Look up together the rows that the answers will need one by one."""
    codes = [one.code for one in assigned] + [
        each.code for one in assigned for each in _likely_rivals(one, coder)
    ]
    coder.tables.concepts([title.concept_id for title in coder.book.titles(codes).values() if title])


def _answer(whole: Answer, cell: Cell, assigned: list[Assignment], coder: Coder) -> Answer:
    """A term's own concept stays if it is sure, and the code agrees. Any other gives way to the code's."""
    titles = coder.book.titles([each.code for each in assigned + ([cell.nearest] if cell.nearest else [])])
    assigned = [each for each in assigned if titles[each.code]]
    if not assigned:
        if cell.nearest is None or not titles[cell.nearest.code]:
            return whole
        assigned, cell = [cell.nearest], cell._replace(uncoded=())
    answer = replace(_of_codes(assigned, cell, coder), long_form=whole.long_form)
    is_accepted = answer.confidence >= coder.threshold
    is_own = whole.is_same and not cell.reasons and not (cell.uncoded and whole.stage != "exact")
    if not is_own or (is_accepted and not _agree(whole, assigned, coder)):
        return answer.listing_itself(coder.top, _rivals(assigned, coder) or whole.candidates)
    why = answer.evidence.removeprefix(f'Read as "{whole.long_form}". ')
    is_disorder = not set(DISORDERS).isdisjoint((whole.concept and whole.concept.types) or DISORDERS)
    if not is_accepted or (answer.unmatched_words and not is_disorder):
        return replace(
            whole, evidence=f"{whole.evidence} No code is sure; the nearest is {assigned[0].code}. {why}"
        )
    evidence = f"{whole.evidence} {why}"
    return replace(
        whole,
        evidence=evidence,
        confidence=answer.confidence,
        coded=answer.coded,
        attributes=answer.attributes,
    ).listing_itself(coder.top, whole.candidates)


def _agree(whole: Answer, assigned: list[Assignment], coder: Coder) -> bool:
    """Whether one concept and one code are the same thing: the concept has no other category."""
    if whole.concept_ids[1:] or assigned[1:] or assigned[0].context:
        return False
    codes = coder.tables.codes(whole.concept_ids)[whole.concept_ids[0]]
    own = {each.code[:3] for each in codes if each.source == ICD10CM and "-" not in each.code}
    return not own or assigned[0].code[:3] in own


def _of_codes(assigned: list[Assignment], cell: Cell, coder: Coder) -> Answer:
    codes = [each.code for each in assigned]
    titles = [title for title in coder.book.titles(codes).values() if title]
    ids = [title.concept_id for title in titles]
    for place, each in enumerate(assigned if assigned[1:] or cell.uncoded else ()):
        item = each.ranked.diagnosis.answer
        if item.is_same and not each.reasons and _agree(item, [each], coder):
            ids[place] = item.concept_ids[0]
    ids, names = list(dict.fromkeys(ids)), "|".join(each.title for each in titles)
    left_over = [*(word for each in assigned for word in each.left_over), *map(str.lower, cell.uncoded)]
    reasons = [f"{each.code}: " * (len(assigned) > 1) + explain.evidence(each) for each in assigned]
    reasons += [f"{each}." for each in cell.reasons]
    reasons += [f"Excludes1 forbids {pair} together." for pair in explain.excluded(codes, coder.book)]
    return Answer(
        " ".join(reasons),
        ids,
        coder.tables.concepts(ids)[ids[0]],
        "parts",
        "parts",
        min(each.confidence for each in assigned),
        "broader" if left_over else "same",
        names,
        list(dict.fromkeys(left_over)),
        attributes=explain.attributes(assigned, coder.book),
        coded={ICD10CM: Coded([], "|".join(codes), names)},
    )


def _rivals(assigned: list[Assignment], coder: Coder) -> list[Listed]:
    """The next codes, each no likelier than its own share."""
    listed = []
    for rival in _likely_rivals(assigned[0], coder) if not (assigned[1:] or assigned[0].context) else ():
        title = coder.book.titles([rival.code])[rival.code]
        if title and (concept := coder.tables.concepts([title.concept_id])[title.concept_id]):
            share, why = round(min(rival.share, rival.confidence), 2), explain.evidence(Assignment.of(rival))
            listed.append(Listed(concept.id, concept.name, concept.types, "parts", share, title.title, why))
    return listed
