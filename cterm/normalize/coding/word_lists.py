"""The tables in data/coding: words that name an attribute or say little, and the official guidelines."""

from collections import defaultdict
from functools import cache

from cterm.resources import data_rows
from cterm.text.words import fold, split_words, stem

Stems = tuple[str, ...]

CONTEXTS = ("history", "family history", "status", "allergy")


def phrase(text: str) -> Stems:
    """A text's stems, with its function words."""
    return tuple(map(stem, split_words(fold(text))))


class WordLists:
    """`words.tsv`, whose roles `data/coding/README.md` describes."""

    def __init__(self) -> None:
        plain: dict[str, set[str]] = defaultdict(set)
        self.attributes: dict[str, str] = {}  # by the stem of a value
        self.written: dict[str, str] = {}
        self.contexts: dict[str, str] = {}  # by the words that open one
        self.classes: dict[str, tuple[str, ...]] = {}  # of substances, with the starts of their codes
        self.chapter_codes: dict[str, tuple[str, ...]] = {}  # the starts of the codes that a word is for
        self.means: dict[Stems, list[Stems]] = defaultdict(list)
        for role, words, others in data_rows("coding", "words"):
            value, spellings = phrase(words), [phrase(each) for each in others.split("|") if each]
            if role in ("link", "kind", "minor", "default", "cause", "injury", "procedure", "literal"):
                plain[role].update(value, *spellings)
            elif role == "chapter":
                self.chapter_codes |= {each[0]: tuple(words.split()) for each in spellings}
            elif role == "class":
                self.classes[words] = tuple(others.split("|"))
            elif role in CONTEXTS:
                self.contexts |= dict.fromkeys([words, *others.split("|")], role)
            elif role == "means":
                for each in spellings:
                    self.means[each].append(value)
            elif role == "same":
                for each in value, *spellings:
                    self.means[each] += [other for other in (value, *spellings) if other != each]
            else:
                self.written |= dict.fromkeys(filter(None, others.split("|")), words)
                if role != "written":
                    self.attributes[value[0]] = role
        self.links, self.kinds, self.defaults = (
            plain["link"],
            plain["kind"],
            plain["default"] | plain["cause"],
        )
        self._causes = plain["cause"]
        self.minor = plain["minor"] | self.kinds
        self.chapters, self.procedures, self.literal = (
            set(self.chapter_codes),
            plain["procedure"],
            plain["literal"],
        )
        self.injuries = plain["injury"]
        self.dispensable = self.minor | self.defaults

    def is_cause(self, stems: Stems, code: str) -> bool:
        """Whether a word is no default for a code, but a cause that the term must give."""
        return code[0] not in "ST" and not self._causes.isdisjoint(stems)

    def attribute(self, stem: str) -> str | None:
        """The attribute of which a stem is a value."""
        return "number" if stem.isdigit() else self.attributes.get(stem)


@cache
def word_lists() -> WordLists:
    """The lists, read once."""
    return WordLists()
