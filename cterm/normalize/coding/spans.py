"""The runs of a cell's items that may each be one diagnosis, and the code that each has alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.normalize.coding.assignment import Assignment
from cterm.normalize.coding.contexts import Codings, in_context, is_coded, wordings_of
from cterm.normalize.coding.items import Item
from cterm.normalize.coding.ways import Way
from cterm.text.spelling import ADJECTIVES

_LONGEST = 3
_LEAD = re.compile(r"(?i).*\b(?:of|in|to) ")


class Span(NamedTuple):
    """The items from `first` to `last`."""

    first: int
    last: int
    text: str
    context: str
    is_one_word: bool  # and the cell has others
    completed: tuple[str, ...]  # the text with what a neighbour or a link adds to it

    @property
    def wordings(self) -> list[str]:
        """The texts that it needs coded."""
        return [each for text in (self.text, *self.completed) for each in wordings_of(text, self.context)]

    def assign(self, codings: Codings) -> Assignment | None:
        """Its own code or, if its words are no diagnosis alone, that of a completed text."""
        own = in_context(self.text, self.context, codings)
        is_part = own is None or bool(own.ranked.way.lacking)
        is_part |= own is not None and own.ranked.way.is_bare and not own.ranked.diagnosis.is_eponym
        is_part |= self.is_one_word and bool(self.completed) and self.text.lower().endswith(ADJECTIVES)
        if own and own.is_whole and not is_part and (not self.is_one_word or _stands_alone(own.ranked.way)):
            return own
        for text in self.completed:
            if (
                (each := in_context(text, self.context, codings))
                and each.is_whole
                and _is_firm(each.ranked.way)
            ):
                return each
        return None if is_part and self.is_one_word else own


def _is_firm(way: Way) -> bool:
    """Whether a text that was only put together has its entry's words, none by a guess or counted twice."""
    return not (way.lacking or way.doubled) and way.kinds.isdisjoint(["clipped", "contracted"])


def _stands_alone(way: Way) -> bool:
    """Whether the index gives one word a code, and not that for the "other" kinds of a thing."""
    return (way.is_listed or way.is_evident) and not way.descent.node.wording.is_other


def spans_of(text: str, items: list[Item]) -> Iterator[Span]:
    """Up to three items in a row, or all to the cell's end, that share their context."""
    words = [text[each.start : each.end].strip(" -.") for each in items]
    for first, item in enumerate(items):
        for last in range(first, len(items)) if is_coded(item.context) else ():
            if last > first and (items[last].link == "sure" or items[last].context != item.context):
                break
            if last - first < _LONGEST or last == len(items) - 1:
                own = text[item.start : items[last].end].strip(" -.")
                completed = tuple(
                    _completed(words, [each.link for each in items], first) if first == last else ()
                )
                yield Span(
                    first,
                    last,
                    own,
                    item.context,
                    len(items) > 1 and first == last and " " not in own,
                    completed,
                )


def _completed(words: list[str], links: list[str], place: int) -> Iterator[str]:
    own, links = words[place], [*links, ""]
    if links[place] == "cause" or links[place + 1] == "effect":
        yield f"adverse effect of {own}"
    if links[place] == "on":
        yield from (f"long term use of {own}", f"dependence on {own}", f"status {own}")
    if len(own.split()) > 2:
        return
    later = place + 1
    while links[later] == "list" and " " not in words[later]:
        later += 1
    if links[later] == "list":  # "breast and ovarian cancer"
        yield f"{own} {words[later].partition(' ')[2]}"
    earlier = place
    while links[earlier] == "list" and " " not in words[earlier - 1]:
        earlier -= 1
    if links[earlier] == "list" and (lead := _LEAD.match(words[earlier - 1])):  # "pain in hip and knee"
        yield lead[0] + own
    elif (
        links[place] == "list" and " " not in own and " " in words[earlier - 1]
    ):  # "drug abuse or dependence"
        yield f"{words[earlier - 1].rpartition(' ')[0]} {own}"
    if (
        links[place] == "list" and " " not in own and own.lower().endswith(ADJECTIVES)
    ):  # "anemia, aplastic, idiopathic"
        yield f"{own} {words[0]}"
