"""The titles of codes."""

from collections.abc import Iterable, Sequence

from cterm.normalize.codes.classification import classification_of
from cterm.normalize.tables import Tables
from cterm.settings import ICD10CM


def titles_of(codes: Iterable[str], concept_ids: Sequence[str], tables: Tables) -> dict[str, str]:
    """The title of each SOURCE:code that ICD-10-CM or one of some concepts has, in order.

    Where a source gives none, it is the concept's name.
    """
    concepts, classification = tables.concepts(concept_ids), classification_of(tables.db)
    own = {
        f"{each.source}:{each.code}": each.title or concept.name
        for concept_id, listed in reversed(tables.codes(concept_ids).items())
        if (concept := concepts[concept_id])
        for each in listed
    }
    titles = {}
    for code in codes:
        entry = code.startswith(f"{ICD10CM}:") and classification.find(code.partition(":")[2])
        if title := entry.title if entry else own.get(code):
            titles[code] = title
    return titles
