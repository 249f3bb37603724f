"""Count the words around the long forms that notes write out: free examples of each sense's contexts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import polars as pl

from cterm.shortforms.context import Context, Note

_WORD = re.compile(r"[^\W_]+")
_LONGEST_LONG_FORM = 6
# A word seen once says little about a sense, and may be a name.
_FEWEST = 2


def count_note_words(texts: Iterable[str], labels: Collection[str]) -> pl.DataFrame:
    """The rows of `note_words`, without their corpus."""
    by_words = {tuple(_WORD.findall(label)): label for label in sorted(labels, reverse=True)}
    firsts = {words[0] for words in by_words if words}
    counts: Counter[tuple[str, str]] = Counter()
    for text in texts:
        note, found = Note(text), list(_WORD.finditer(text))
        words = [word[0].lower() for word in found]
        for first in (place for place, word in enumerate(words) if word in firsts):
            for last in range(first, min(first + _LONGEST_LONG_FORM, len(words))):
                if label := by_words.get(tuple(words[first : last + 1])):
                    context = Context(note, found[first].start(), found[last].end())
                    counts.update((label, feature) for feature in ("", *context.profile))
    rows = sorted((*pair, count) for pair, count in counts.items() if count >= _FEWEST)
    return pl.DataFrame(
        rows, {"label": pl.String, "feature": pl.String, "occurrences": pl.Int64}, orient="row"
    )
