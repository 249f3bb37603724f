"""Where no candidate is likely, prefer the concept that most of them are a kind of.

"Nephropathy" resembles a dozen nephropathies and is none of them, but they are nearly all kidney diseases.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cterm.normalize.answer import Answer
from cterm.normalize.features import DECAY
from cterm.normalize.ranker import Choice
from cterm.normalize.restrictions import Restrictions
from cterm.normalize.rules import DOUBTFUL
from cterm.normalize.tables import Tables
from cterm.settings import DEFAULT_MIN_CONFIDENCE


def with_common_ancestors(
    answers: list[Answer],
    ranked: Sequence[list[Choice]],
    tables: Tables,
    restrictions: Restrictions,
    top: int,
) -> None:
    """Put such a concept first in the answers that have one. It stays doubtful."""
    found = {
        place: common
        for place, choices in enumerate(ranked)
        if len(choices) > 1
        and choices[0].confidence < DEFAULT_MIN_CONFIDENCE
        and choices[0].comparison
        and not choices[0].is_wrong
        if (common := _common_ancestor(choices))
    }
    concepts = tables.concepts([concept_id for concept_id, _, _ in found.values()])
    for place, (concept_id, share, kinds) in found.items():
        concept, best = concepts[concept_id], answers[place]
        if concept and restrictions.allows(concept, ranked[place][0].term.mention.types):
            answers[place] = Answer(
                f"No name is near enough, but {kinds} of the candidates are this concept or kinds of it.",
                [concept_id],
                concept,
                "approximate",
                "hierarchy",
                max(round(min(share, DOUBTFUL), 2), best.confidence),
                "broader",
                concept.name,
                long_form=best.long_form,
            ).listing_itself(top, best.candidates)


def _common_ancestor(choices: list[Choice]) -> tuple[str, float, int] | None:
    """The concept that gathers most shares, if it is not the best candidate: with those shares and their number."""
    votes: dict[str, float] = defaultdict(float)
    shares: dict[str, float] = defaultdict(float)
    kinds: Counter[str] = Counter()
    for choice in choices:
        if concept := choice.candidate.concept:
            for ancestor, distance in {**concept.ancestors, concept.id: 0}.items():
                votes[ancestor] += choice.share * DECAY**distance
                shares[ancestor] += choice.share
                kinds[ancestor] += 1
    best = max(sorted(votes), key=votes.__getitem__)
    return (
        (best, shares[best], kinds[best])
        if kinds[best] > 1 and best != choices[0].candidate.name.label
        else None
    )
