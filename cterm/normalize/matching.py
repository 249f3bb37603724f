"""The path of a term as a whole: read, propose, rank, explain."""

from collections.abc import Sequence
from dataclasses import replace

from cterm.db.session import Database
from cterm.normalize import explain, paper
from cterm.normalize.answer import Answer
from cterm.normalize.propose import Proposer
from cterm.normalize.ranker import Ranker
from cterm.normalize.read import read, terms_of
from cterm.normalize.restrictions import Restrictions
from cterm.normalize.stages.composite import with_composites
from cterm.normalize.tables import tables_of
from cterm.normalize.terms import Mention, Term
from cterm.settings import Settings
from cterm.shortforms.mentions import Placed

# The stages that give a concept whose name only resembles the term.
FAR = ("subconcept", "approximate", "document")


class Matcher:
    """Matches terms to names under some checked settings. Threads may share it."""

    def __init__(self, db: Database, settings: Settings, restrictions: Restrictions | None = None) -> None:
        self.settings, self.tables = settings, tables_of(db, trained=settings.use_training)
        self.restrictions = restrictions or Restrictions(self.tables.db, settings)
        self._proposer = Proposer(self.tables, settings, self.restrictions)
        self._ranker = Ranker(self.tables, settings)

    def without(self, stages: tuple[str, ...]) -> "Matcher":
        """The same with some stages left out."""
        return Matcher(self.tables.db, self.settings.without(stages), self.restrictions)

    def match(
        self,
        placed: Sequence[Placed],
        types: Sequence[frozenset[str] | None],
        names: Sequence[tuple[int, ...]] = (),
    ) -> list[Answer]:
        """The best candidate of each term, however doubtful. `names` is as in `Question`."""
        if self.settings.is_paper:
            terms = self.proposed(
                [Mention(each.term, types=allowed) for each, allowed in zip(placed, types, strict=True)]
            )
            ranked = paper.rank([each[0] for each in terms], self.tables, self.settings)
            return [explain.answer(choices, self.settings.top) for choices in ranked]
        mentions = read(placed, types, self.tables, short_forms="shortform" in self.settings.stages)
        for mention, near in zip(mentions, names, strict=False):
            mention.names = near
        answers = self._answers(mentions)
        if "composite" in self.settings.stages:
            with_composites(mentions, answers, self.tables, self._answer_parts, self.settings.top)
        for mention, answer in zip(mentions, answers, strict=True):
            # Without context, a short form's commonest sense says nothing against the concept that it names.
            is_named = (
                not mention.around
                and answer.stage == "exact"
                and answer.confidence >= self.settings.threshold
            )
            if mention.written_out and not is_named:
                answer.long_form = mention.written_out.long_form
        return answers

    def match_texts(self, texts: Sequence[str]) -> list[Answer]:
        """The same for pieces of terms, with no context and of any type."""
        return self.match([Placed(text) for text in texts], [None] * len(texts))

    def proposed(self, mentions: Sequence[Mention]) -> list[list[Term]]:
        """The ways to take each mention, with their candidates."""
        is_paper = self.settings.is_paper
        terms = [terms_of(mention, is_paper=is_paper) for mention in mentions]
        self._proposer.propose([term for each in terms for term in each])
        return terms

    def _answers(self, mentions: Sequence[Mention]) -> list[Answer]:
        ranked = self._ranker.rank(self.proposed(mentions))
        return [explain.answer(choices, self.settings.top) for choices in ranked]

    def _answer_parts(self, parts: list[tuple[Mention, str]]) -> list[Answer]:
        """Each part of a mention stands in that mention's surroundings."""
        placed = [Placed(text) for _, text in parts]
        own = read(placed, [None] * len(parts), self.tables, short_forms="shortform" in self.settings.stages)
        return self._answers(
            [
                replace(whole, text=part.text, written_out=part.written_out)
                for (whole, _), part in zip(parts, own, strict=True)
            ]
        )
