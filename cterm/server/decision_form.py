"""The form in which a reviewer decides, and the rows of a workbook that say the same."""

from typing import Literal

from pydantic import BaseModel, Field

from cterm.errors import CtermError, NotFoundError
from cterm.normalize.scope import ANY, PARTS, Scope
from cterm.server.common import MAX_PAGE, candidate_value
from cterm.server.upload_review import Review, Row
from cterm.settings import MAX_TERM_LENGTH

_PLAIN = {"accept": "accept", "right": "accept", "flag": "flag", "wrong": "flag", "none": "none"}


class DecisionForm(BaseModel):
    """A candidate is written as its `candidate_value`."""

    # One of _PLAIN; chosen, many, undo or find; or a candidate.
    action: str = Field(max_length=2_000)
    place: int = Field(0, ge=0, le=10**9)
    then: int | None = None  # the term to show next
    seen: str = ""
    mapping: str = ""  # that which the page showed
    reviewer: str = Field("", max_length=100)
    ticked: list[str] = Field([], max_length=MAX_PAGE)  # candidates; for `many`, PLACE:SEEN
    typed: str = Field("", max_length=500)
    find: str = Field("", max_length=MAX_TERM_LENGTH)
    relation: Literal["", "same", "broader", "narrower", "related"] = ""
    comment: str = Field("", max_length=2_000)
    widen: list[Literal["details", "target", "long_form"]] = []

    def rows(self, review: Review) -> list[Row]:
        """What it decides."""
        if self.action == "many":
            parts = (each.partition(":") for each in self.ticked)
            seen = {
                int(place): event or None
                for place, _, event in parts
                if place.isdecimal() and len(place) < 10
            }
            return [
                _cells(term) | {"decision": "accept", "seen": seen[term["place"]]}
                for term in review.terms(list(seen))
            ]
        for term in review.terms([self.place]):
            cells = _cells(term) | {
                "relation": self.relation,
                "comment": self.comment,
                "seen": self.seen or None,
            }
            cells |= self._answer(term)
            return [cells] if cells["decision"] == "flag" else self._widened(cells, term, review)
        raise NotFoundError("The file has no such term.")

    def _answer(self, term: Row) -> Row:
        typed = self.typed.strip()
        suggested = candidate_value("|".join(term["concept_ids"] or ()), term["codes"])
        if self.action in _PLAIN:
            if typed or set(self.ticked) - ({suggested} if _PLAIN[self.action] == "accept" else set()):
                raise CtermError(
                    'Nothing was saved: choose "Save the ticked and typed", or clear those first.'
                )
            return {"decision": _PLAIN[self.action]}
        picks = list(dict.fromkeys(self.ticked + [self.action] * (self.action != "chosen")))
        if picks == [suggested] and not typed:
            return {"decision": "accept"}
        if not picks and not typed:
            raise CtermError("Nothing was saved: tick a concept, or type an id or a code.")
        parts = [each.partition("\t") for each in picks]
        ids, codes = ("|".join(each[at] for each in parts) for at in (0, 2))
        return {"decision": "another", "concept_id": ids, "codes": codes, "typed": typed}

    def _widened(self, cells: Row, term: Row, review: Review) -> list[Row]:
        """A narrower decision on these very rows would win, so it is withdrawn."""
        cells |= dict.fromkeys(self.widen, ANY)
        narrowness = Scope.of(*(cells[name] for name in PARTS)).narrowness
        withdrawn = [
            dict(zip(PARTS, each.cells, strict=True), term=each.term, decision="forget", seen=cells["seen"])
            for each in review.decisions(term)
            if each.scope.narrowness > narrowness
        ]
        return [*withdrawn, cells]


def _cells(term: Row) -> Row:
    return {
        **{name: term[name] for name in ("term", *PARTS)},
        "suggested_id": "|".join(term["concept_ids"] or ()),
        "suggested_relation": term["relation"],
        "suggested_codes": term["codes"],
    }
