"""Kate's disambiguation: the majority label, then a rule about semantic types, then a written order."""

from collections.abc import Sequence

from cterm.normalize.choice import Choice
from cterm.normalize.rewrites import strength
from cterm.normalize.tables import Code, Tables
from cterm.normalize.terms import Candidate, Term
from cterm.settings import Settings

# What decides, in turn. The smallest concept id ends the order.
_ORDER = ("majority", "source", "type_rule", "case", "pattern_score", "preferred_name")
# A subconcept match has no counts of its own to give a confidence.
_SUBCONCEPT_STRENGTH = 0.5


def rank(terms: Sequence[Term], tables: Tables, settings: Settings) -> list[list[Choice]]:
    """The labels of each term, in order."""
    codes = tables.codes([label for term in terms for _, label in term.candidates]) if settings.to else {}
    rules = tables.taught.type_rules if settings.disambiguation == "learned" else []
    return [_rank(term, codes, rules, settings.to) for term in terms]


def _rank(
    term: Term, codes: dict[str, list[Code]], rules: list[tuple[list[str], str]], to: tuple[str, ...]
) -> list[Choice]:
    candidates, ruled = list(term.candidates.values()), None
    if len(candidates) <= 1:
        return [_choice(term, each, _strength(each)) for each in candidates]
    if rules:
        shown = {kind for each in candidates if each.concept for kind in each.concept.types}
        ruled = next((choose for among, choose in rules if shown.issuperset(among)), None)
    merits = [
        (
            each.mentions if each.stages[0] == "exact" else 0,
            bool(to) and any(code.source in to for code in codes[each.name.label]),
            each.concept is not None and ruled in each.concept.types,
            len(term.key) <= 4 and term.text.strip() in each.name.spellings,
            _strength(each),
            each.name.is_preferred,
        )
        for each in candidates
    ]
    best: dict[str, tuple[tuple[float, ...], Candidate]] = {}
    by_label = sorted(
        zip(merits, candidates, strict=True), key=lambda pair: (pair[1].name.label, pair[1].name.key)
    )
    for merit, candidate in sorted(by_label, key=lambda pair: pair[0], reverse=True):
        best.setdefault(candidate.name.label, (merit, candidate))
    ranked = list(best.values())
    votes = sum([merit[0] for merit, _ in ranked])
    choices = [
        _choice(term, each, merit[4] * (merit[0] / votes if votes else 1 / len(ranked)))
        for merit, each in ranked
    ]
    if len(choices) > 1:
        deciding = (
            name
            for name, first, second in zip(_ORDER, ranked[0][0], ranked[1][0], strict=True)
            if first != second
        )
        choices[0].chosen_by = next(deciding, "order")
    return choices


def _strength(candidate: Candidate) -> float:
    return _SUBCONCEPT_STRENGTH if candidate.parts else strength(candidate.rewrites)


def _choice(term: Term, candidate: Candidate, share: float) -> Choice:
    return Choice(
        term, candidate, None, share, {}, share, round(share, 2), candidate.name.relation, "only_candidate"
    )
