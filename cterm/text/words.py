"""Words and stems, for text that Python reads one piece at a time.

A database and its other clients need the same in SQL, as the macros of `sql/text/macros.sql`. A seeded test
holds the two equal, so change both together.
"""

import re
from functools import lru_cache

FUNCTION_WORDS = frozenset(
    ["of", "the", "in", "to", "for", "on", "at", "by", "an", "is", "are", "nos", "and"]
)

# V and X are letters more often than numerals.
_NUMERALS = {
    word: str(number)
    for words in (
        "i ii iii iv 5 vi vii viii ix 10 xi xii xiii",
        "1 two three four five six seven eight nine ten eleven twelve thirteen",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth",
    )
    for number, word in enumerate(words.split(), 1)
}
_WORD = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W\d_]+|[+−%<>≤≥?]")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A lower-case word without its plural ending or British spelling; a numeral as digits."""
    if word in _NUMERALS or len(word) < 4:
        return _NUMERALS.get(word, word)
    if word.endswith("ae"):
        word = word[:-1]
    elif not word.endswith("s") or word.endswith(("ss", "us", "is")):
        pass
    elif word.endswith("ies") and len(word) > 5:
        word = word[:-3] + "y"
    elif re.search("..(l|nd|r|n)ices$", word):
        word = word[:-3] + "x"
    elif word.endswith("oses") and len(word) > 6:
        word = word[:-2] + "is"
    else:
        word = word[:-2] if re.search("(ss|x|sh|tch|..[^aeo]us)es$", word) else word[:-1]
    word = re.sub("(..[a-z]o)u(r(al)?)$", r"\1\2", re.sub("[ao](e[a-z]{2})", r"\1", word))
    return re.sub("(...i)s(ed|ing|ation)$", r"\1z\2", word)


def split_words(key: str) -> list[str]:
    """The words of folded text, with numbers and signs apart."""
    key = re.sub(r"'s\b|'|(\d)(?:st|nd|rd|th)\b", r"\1", key)
    key = re.sub(r"([^\W_]|\()-($|\)| [^aot])", r"\1 − \2", key)
    return _WORD.findall(re.sub(r"\b(iii?|iv)([a-e])\b|\b(i)([ab])\b", r"\1\3 \2\4", key))


def stems(key: str) -> list[str]:
    """The stems of folded text in order, without function words."""
    return [stem(word) for word in split_words(key) if word not in FUNCTION_WORDS]
