"""Complete clipped phrases that no inventory lists, such as "myocard infarc", from the vocabulary's names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cterm.db.session import Database
from cterm.shortforms.choosing import Choice
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import Lexicon, Sense

_RUN = re.compile(r"(?<![\w'’-])[A-Za-z]{3,}(?: [A-Za-z]{3,})+(?![\w'’-])")
_WORD = re.compile(r"\w+")
_CONFIDENCE = 0.85


def _windows(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    """The skeleton and words of each three, then two, words in a row."""
    for run in _RUN.finditer(text):
        words = list(_WORD.finditer(text, *run.span()))
        starts = [word[0][:3].lower() for word in words]
        for first in range(len(words) - 1):
            for last in range(min(first + 3, len(words)), first + 1, -1):
                yield " ".join(starts[first:last]), words[first:last]


class Completer:
    """Completes the clipped phrases of the texts that it was made for."""

    def __init__(self, db: Database, lexicon: Lexicon, texts: Iterable[str]) -> None:
        texts = list(texts)
        words = {word for text in texts for word in re.findall("[a-z]{4,}", text.lower())} - ordinary_words()
        words = {word for word in words if not lexicon.senses(word)}
        if words:
            words.difference_update(db.run("shortforms/whole_words_among", words=sorted(words))["word"])
        self._unknown = words
        skeletons = {skeleton for text in texts for skeleton, _ in self._suspects(text)}
        self._phrases: dict[str, list[list[str]]] = defaultdict(list)
        if skeletons:
            for skeleton, phrase in db.run("shortforms/phrases_of", skeletons=sorted(skeletons)).iter_rows():
                self._phrases[skeleton].append(phrase.split())

    def complete(self, text: str) -> Iterator[tuple[int, int, list[Choice]]]:
        """The start, end and completions of each clipped word."""
        for skeleton, words in self._suspects(text):
            given = [word[0].lower() for word in words]
            fitting = [
                each for each in self._phrases.get(skeleton, []) if all(map(str.startswith, each, given))
            ]
            for place, word in enumerate(words):
                endings = sorted({phrase[place] for phrase in fitting}, key=lambda each: (len(each), each))
                # One letter short is as likely a singular or a slip as a clipping.
                if given[place] in self._unknown and endings and len(endings[0]) > len(given[place]) + 1:
                    senses = [Sense(word[0], ending, "vocabulary") for ending in endings]
                    yield *word.span(), [Choice(sense, _CONFIDENCE / len(senses)) for sense in senses]

    def _suspects(self, text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
        for skeleton, words in _windows(text) if self._unknown else ():
            if any(word[0].lower() in self._unknown for word in words):
                yield skeleton, words
