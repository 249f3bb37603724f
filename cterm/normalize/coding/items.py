"""Cut a cell into its items, each with what governs it: a history, an allergy, a doubt or a denial."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.word_lists import word_lists
from cterm.normalize.coding.wordings import content, spelled_out
from cterm.text.forms import FORM_DENIAL
from cterm.text.triggers import Triggers

# What parts two items. After a `sure` one, nothing that came before governs.
_LINKS = {
    "sure": r"[;\n\\|]|(?<=[a-z]{4})\. (?=(?-i:[A-Z][a-z]{2}))",
    "with": r"\bw/(?!o)|\b(?:with|w(?= )|complicated by)\b",
    "cause": r"\b(?:due to|secondary to|caused by|d/t|2/2|from)\b",
    "list": r"[,&]|\+(?= ?(?!ve\b)\w)|\b(?:and/or|and|or|(?<=acute[ -])on)\b|(?<=\w\w) ?/ ?(?=\w\w)| / ",
    "effect": r"\binduced\b",
    "on": r"\bon\b",
    "aside": r"[()\[\]]| [-–] ",
    "other": r":|\b(?:at|in(?! situ| remission))\b|\b(?=(?:metasta\w+|mets) to\b)",
}
_SEPARATOR = re.compile("(?i)" + "|".join(f"(?P<{link}>{pattern})" for link, pattern in _LINKS.items()))
_ANSWERED_NO = re.compile(f"(?i){FORM_DENIAL}$")
# In a diagnosis these are its own words, and the index has them too: "absent pulse", "unable to walk".
_OWN_WORDS = re.compile(
    r"non|without|w/o|absent|neg|negative|zero|whether|can.*t|could.*t|(?:unable|fail\w+) to|test for"
)
_WITHHELD = {"uncertain": "uncertain", "negated": "denied", "not": "denied"}


class Item(NamedTuple):
    """A piece of a cell, without the words that govern it."""

    start: int
    end: int
    link: str  # what parts it from the one before
    context: str = ""  # one of CONTEXTS, uncertain, denied, or an allergy's reaction
    trigger: str = ""  # the words that say so


def _any_of(phrases: Iterable[str]) -> str:
    """Their words may be parted by blanks, hyphens or slashes."""
    listed = [r"[ /-]*".join(map(re.escape, each.split())) for each in sorted(phrases, key=len, reverse=True)]
    return "|".join(each + r"(?!\w)" * each[-1].isalpha() for each in listed)


def _key(words: str) -> str:
    return re.sub("[ /-]", "", words.casefold())


class Cutter:
    """The words that govern items: the coder's own, and the triggers that a note's doubts are read by."""

    def __init__(self, triggers: Triggers) -> None:
        before = dict(word_lists().contexts)
        after = {words: kind for words, kind in before.items() if kind == "family history"}
        after |= {words: before[words] for words in ("history", "hx", "allergy", "allergies")}
        for tokens, (forward, backward, _) in triggers.phrases.items():
            for kind, context in _WITHHELD.items():
                words = " ".join(tokens)
                if kind in forward and not _OWN_WORDS.fullmatch(words):
                    before[words] = context
                if kind in backward or (
                    kind == "uncertain" and before.get(words) == context and not tokens[1:]
                ):
                    after[words] = context
        before |= {
            words: "uncertain" for rule in guidelines().of("uncertain") for words in rule.when.split("|")
        }
        self._contexts = {_key(words): kind for words, kind in (after | before).items()}
        self._opens = re.compile(rf"(?ai)[^\w?]*(?!not (?:elsewhere|otherwise) )({_any_of(before)})[\s:.-]*")
        self._closes = re.compile(rf"(?ai)(?:(?<!\w)|(?=\?))({_any_of(after)})\W*$")
        # These also open an item in the middle of a text: "chest pain likely GERD".
        inside = [
            words for words, kind in before.items() if kind in ("uncertain", "status") or len(words) > 8
        ]
        self._inside = re.compile(rf"(?ai)(?<![\w/])(?:{_any_of(inside)})")

    def cut(self, text: str) -> list[Item]:
        """The items in order."""
        items: list[Item] = []
        for piece in self._pieces(text):
            item = self._inheriting(piece, items[-1] if items else None)
            is_last = bool(items) and not text[piece.end :].strip(" ).")
            if not (is_last and self._closes.fullmatch(text[piece.start : piece.end].strip())):
                item = self._opened(item, text)
            if closes := self._closes.search(text, item.start, item.end):
                item = item._replace(
                    end=closes.start(), context=self._contexts[_key(closes[1])], trigger=closes[1]
                )
                _reach_back(items, item, is_alone=not re.search(r"\w", text[item.start : item.end]))
            elif _key(item.trigger) in ("vs", "versus") and items and not items[-1].context:
                items[-1] = items[-1]._replace(context=item.context, trigger=item.trigger)
            items.append(item)
        if _ANSWERED_NO.search(text) and len(items) <= 2:
            return [each._replace(context="denied", trigger="no") for each in items[:1]]
        return [each for each in items if re.search(r"[^\W\d]", text[each.start : each.end])]

    def _inheriting(self, item: Item, before: Item | None) -> Item:
        """What governs an item reaches over the list that follows it. A doubt reaches over any link."""
        if before is None or item.link == "sure" or not before.context:
            return item
        if item.link == "list" or before.start >= before.end or before.context == "uncertain":
            return item._replace(context=before.context, trigger=before.trigger)
        return item._replace(context="reaction") if before.context == "allergy" else item

    def _opened(self, item: Item, text: str) -> Item:
        """The first words that govern an item count, unless a doubt, denial or allergy follows them."""
        first = item.start
        while opens := self._opens.match(text, item.start, item.end):
            context = self._contexts[_key(opens[1])]
            if item.start == first or context in ("uncertain", "denied", "allergy"):
                item = item._replace(context=context, trigger=opens[1])
            item = item._replace(start=opens.end())
        return item

    def _pieces(self, text: str) -> list[Item]:
        triggers = [each.span() for each in self._inside.finditer(text)]
        cuts = [(start, start, "other") for start, _ in triggers if re.search(r"\w\W*$", text[:start])]
        for each in _SEPARATOR.finditer(text):
            if not any(start <= each.start() < end for start, end in triggers):
                cuts.append((*each.span(), each.lastgroup or ""))
        pieces: list[Item] = []
        start, link = 0, "sure"
        for first, last, following in [*sorted(cuts), (len(text), len(text), "")]:
            if pieces and link != "sure" and _only_qualifies(text[start:first]):
                pieces[-1], link = pieces[-1]._replace(end=first), following
            elif text[start:first].strip():
                pieces.append(Item(start, first, link))
                link = following
            elif following == "sure" or link == "list":
                link = following
            start = max(start, last)
        return pieces


def _reach_back(items: list[Item], last: Item, *, is_alone: bool) -> None:
    """A word that stands alone governs the item before it, and "allergy" the whole list before it."""
    link = last.link
    for place in reversed(range(len(items))) if is_alone or last.context == "allergy" else ():
        if items[place].context or link == "sure" or not (is_alone or link == "list"):
            break
        items[place], link = (
            items[place]._replace(context=last.context, trigger=last.trigger),
            items[place].link,
        )
        if last.context != "allergy":
            break


def _only_qualifies(text: str) -> bool:
    """Whether some words only tell the side, stage or course of the item before them, or a pregnancy."""
    lists, stems = word_lists(), content(spelled_out(text))
    others = [
        each for each in stems if not (lists.attribute(each) or each in lists.dispensable or each == "week")
    ]
    is_obstetric = all(lists.chapter_codes.get(each, ("",))[:1] in [("O",), ("P",)] for each in others)
    return bool(stems) and is_obstetric and "status" not in stems
