"""Cut a cell into its items, each with what governs it: a history, an allergy, a doubt or a denial."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.word_lists import word_lists
from cterm.text.assertion import FORM_DENIAL, Triggers

MOST_ITEMS = 20

_SURE = r"[;\n\\|]|\.\s+(?=[A-Z][a-z]{2})(?<=\w{4}\. )"
_LIST = r"[,&+]|\b(?:and/or|and|or)\b|(?<=\w\w) ?/ ?(?=\w\w)| / "
_CAUSE = r"\b(?:due to|secondary to|caused by|d/t|2/2|from)\b"
_OTHER = r"\bw/(?!o)|\b(?:with|w(?= )|on|complicated by|induced|(?=metasta\w+ to|mets to))\b|[()\[\]:]| [-–] "
_SEPARATOR = re.compile(f"(?P<sure>{_SURE})|(?i:(?P<list>{_LIST})|(?P<cause>{_CAUSE})|(?P<other>{_OTHER}))")
_RIVALS = re.compile(r"(?i)\b(?:vs|versus)\b")


class Item(NamedTuple):
    """A piece of a cell."""

    start: int  # without the words that govern it
    end: int
    opening: int  # with them
    link: str  # what parts it from the one before: sure, list, cause, other or, after "induced", effect
    context: str  # one of CONTEXTS, uncertain, denied, an allergy's reaction, or nothing
    trigger: str  # the words that say so


def _any_of(phrases: Iterable[str]) -> str:
    """Their words may be parted by blanks, hyphens or slashes."""
    listed = [r"[ /-]*".join(map(re.escape, each.split())) for each in sorted(phrases, key=len, reverse=True)]
    return "|".join(each + r"(?!\w)" * each[-1].isalpha() for each in listed)


class Cutter:
    """The words that govern items: the coder's own, and the triggers that a note's doubts are read by."""

    def __init__(self, triggers: Triggers) -> None:
        contexts = word_lists().contexts
        before, after = dict(contexts), {words: contexts[words] for words in ("history", "hx", "allergy", "allergies")}
        after |= {words: kind for words, kind in contexts.items() if kind == "family history"}
        for tokens, meanings in triggers.phrases.items():
            for kind, direction in meanings:
                context = {"uncertain": "uncertain", "negated": "denied"}.get(kind)
                if context and direction != "backward" and tokens not in [("non",), ("without",), ("w/o",)]:
                    before[" ".join(tokens)] = context
                if context and (direction != "forward" or (kind == "uncertain" and not tokens[1:])):
                    after[" ".join(tokens)] = context
        before |= {words: "uncertain" for rule in guidelines().of("uncertain") for words in rule.when.split("|")}
        self._before, self._after = ({_key(words): kind for words, kind in each.items()} for each in (before, after))
        self._opens = re.compile(rf"(?i)\W*?({_any_of(before)})[\s:.-]*")
        self._closes = re.compile(rf"(?i)(?:(?<!\w)|(?=\?))({_any_of(after)})\W*$")
        inside = [words for words, kind in before.items() if kind == "uncertain" or len(words) > 8 or words == "s p"]
        self._inside = re.compile(rf"(?i)(?<![\w/])(?:{_any_of(inside)})")

    def cut(self, text: str) -> list[Item]:
        """A history reaches over the list that follows it, and an allergy also over the one before it."""
        items: list[Item] = []
        context = trigger = ""
        for start, end, link in self._pieces(text):
            opening, is_governed = start, link == "list" or not any(each.trigger for each in items[-1:])
            if link == "sure" or (not is_governed and context != "uncertain" and items[-1].start < items[-1].end):
                context = trigger = ""
            if link == "other" and items and items[-1].context == "allergy" and items[-1].start < items[-1].end:
                context = "reaction"
            is_whole = self._closes.fullmatch(text[start:end].strip()) and items and not text[end:].strip(" ).")
            while not is_whole and (opens := self._opens.match(text, start, end)):
                kind, start = self._before[_key(opens[1])], opens.end()
                if opening == opens.start() or kind in ("uncertain", "denied", "allergy"):
                    context, trigger = kind, opens[1]
            if closes := self._closes.search(text, start, end):
                own = self._after[_key(closes[1])], closes[1]
                is_alone = not re.search(r"\w", text[start : closes.start()])
                for place in reversed(range(len(items))) if is_alone or own[0] == "allergy" else ():
                    if items[place].context or link == "sure" or (not is_alone and link != "list"):
                        break
                    items[place], link = items[place]._replace(context=own[0], trigger=own[1]), items[place].link
                    if own[0] != "allergy":
                        break
                items.append(Item(start, closes.start(), opening, link, *own))
            else:
                items.append(Item(start, end, opening, link, context, trigger))
        if _RIVALS.search(text):
            for place, item in enumerate(items[1:]):
                if _RIVALS.fullmatch(item.trigger) and not items[place].context:
                    items[place] = items[place]._replace(context="uncertain", trigger=item.trigger)
        if re.search(f"(?i){FORM_DENIAL}$", text) and len(items) <= 2:
            return [each._replace(context="denied", trigger="no") for each in items[:1]]
        return [each for each in items if re.search(r"[^\W\d]", text[each.start : each.end])]

    def _pieces(self, text: str) -> list[tuple[int, int, str]]:
        triggers = [each.span() for each in self._inside.finditer(text)]
        cuts = [(start, start, "other") for start, _ in triggers if re.search(r"\w", text[:start])]
        for each in _SEPARATOR.finditer(text):
            if not any(start <= each.start() < end for start, end in triggers):
                cuts.append((*each.span(), "effect" if each[0].lower() == "induced" else each.lastgroup or ""))
        pieces, start, link = [], 0, "sure"
        for first, last, following in [*sorted(cuts), (len(text), len(text), "")]:
            if text[start:first].strip():
                pieces.append((start, first, link))
                link = following
            elif following == "sure":
                link = following
            start = max(start, last)
        return pieces


def _key(words: str) -> str:
    return re.sub("[ /-]", "", words.lower())
