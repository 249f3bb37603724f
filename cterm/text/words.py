"""Keys, words and stems: how names and terms are made comparable.

Other DuckDB clients need `fold` and `stem` too, so `sql/text/macros.sql` has their twins. A seeded test holds
them equal. A change here needs a new version of the step `keys`.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse

FUNCTION_WORDS = frozenset(
    ["of", "the", "in", "to", "for", "on", "at", "by", "an", "is", "are", "nos", "and"]
)
LONGEST_RUN = 6

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau "
    "upsilon phi chi psi omega"
)
_PLAIN = str.maketrans(
    {chr(ord("α") + place): name for place, name in enumerate(_GREEK.split())}
    | dict.fromkeys("‘’‚‛′ʼ´`", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‐‑‒–—―−⁻", "-")
    | dict(zip("øłđ⁺⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "old+" + "0123456789" * 2, strict=True))
    | {"µ": "mu", "æ": "ae", "œ": "oe", "ß": "ss", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"}
)
_DROPPED, _BLANK = ("Mn", "Mc", "Me", "Cf"), ("Zs", "Zl", "Zp", "Cc")
# "a" is dropped only where it must be an article, and a hyphen only between words, so that "hepatitis a" and
# "rh-" keep their meaning. < and > stay before a number for the same reason.
_ARTICLE = re.compile(
    r"(^| (?:of|in|on|with|to|for) )(?:(?:an?|the|his|her|your|any|this|that|these|patient's) )+"
)
_SIGN = re.compile(r"'[sd]\b|'|[<>](?= ?[^\W\d_])")
_HYPHEN = re.compile(r"-(?:(?<=[^\W\d_]-)(?=[^\W_])|(?<=\d-)(?=[^\W\d_]))")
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
_WORD = re.compile(r"[^\W\d_]+|[0-9]*\.[0-9]+|[0-9]+|[+−%<>≤≥?]")
# Each part starts with a plain character, which makes the search several times quicker.
_NEEDS_PARTING = re.compile(r"'|-(?:$|[ )])|i(?<!\wi)[iv]*[a-e]\b|t(?:(?<=\dst)|(?<=\dt)h)|d(?<=\d[nr]d)")
_PLURAL_ICES, _PLURAL_ES = re.compile("..(l|nd|r|n)ices$"), re.compile("(ss|x|sh|tch|..[^aeo]us)es$")
_MAY_BE_BRITISH = re.compile("[ao]e|our|is[eia]")


def fold(text: str) -> str:
    """A text's key: no case, accents, Greek letters, curly quotes, long dashes or extra blanks."""
    text = text.lower()
    if not (text.isascii() and text.isprintable() and "`" not in text):
        kinds = ((each, unicodedata.category(each)) for each in unicodedata.normalize("NFD", text))
        kept = "".join(" " if kind in _BLANK else each for each, kind in kinds if kind not in _DROPPED)
        text = unicodedata.normalize("NFC", kept).translate(_PLAIN)
    return " ".join(text.split())


def plain_spaces(text: str) -> str:
    """A text with a plain space for each no-break, thin or wide one."""
    if text.isascii():
        return text
    return "".join(" " if unicodedata.category(each) == "Zs" else each for each in text)


def loosen(key: str) -> str:
    """A key without articles, possessives and hyphens: the second try when the key itself misses."""
    return " ".join(_HYPHEN.sub(" ", _SIGN.sub("", _ARTICLE.sub(r"\1", key))).split())


@lru_cache(maxsize=200_000)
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
    elif _PLURAL_ICES.search(word):
        word = word[:-3] + "x"
    elif word.endswith("oses") and len(word) > 6:
        word = word[:-2] + "is"
    else:
        word = word[:-2] if _PLURAL_ES.search(word) else word[:-1]
    if not _MAY_BE_BRITISH.search(word):
        return word
    word = re.sub("(..[a-z]o)u(r(al)?)$", r"\1\2", re.sub("[ao](e[a-z]{2})", r"\1", word))
    return re.sub("(...i)s(ed|ing|ation)$", r"\1z\2", word)


def split_words(key: str) -> list[str]:
    """The words of folded text. Numbers stand apart, and so do the signs that carry meaning: rh+, 5%, <2."""
    if _NEEDS_PARTING.search(key):
        key = re.sub(r"'s\b|'|(\d)(?:st|nd|rd|th)\b", r"\1", key)
        key = re.sub(r"([^\W_]|\()-($|\)| [^aot])", r"\1 − \2", key)  # not the hyphen of "t- and b-cell"
        key = re.sub(r"\b(iii?|iv)([a-e])\b|\b(i)([ab])\b", r"\1\3 \2\4", key)  # "type iib" is "type 2b"
    return _WORD.findall(key)


def content_words(key: str) -> list[str]:
    """The words of folded text, without function words."""
    return [word for word in split_words(key) if word not in FUNCTION_WORDS]


def stems(key: str) -> list[str]:
    """The stems of folded text in order, without function words."""
    return list(map(stem, filterfalse(FUNCTION_WORDS.__contains__, split_words(key))))


def word_runs(words: Sequence[str]) -> Iterator[str]:
    """Every run of one to six words."""
    for first, run in enumerate(words):
        yield run
        for word in words[first + 1 : first + LONGEST_RUN]:
            run = f"{run} {word}"
            yield run


@lru_cache(maxsize=200_000)
def stem_checksum(stem: str) -> int:
    """The number that a stem adds to a checksum."""
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=6).digest())


def checksum(stems: Iterable[str]) -> int:
    """A number that depends on which stems a text has, but not on their order.

    It is a sum, so that the checksum of a text with a word swapped or dropped is one addition away.
    """
    return sum(map(stem_checksum, stems)) % 2**62
