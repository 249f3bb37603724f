"""Other normalizers, for the benchmarks to run beside cterm. They need the `bench` extra.

Each is built from (name, concept id) pairs and has `normalize(terms)`, which gives an id or None for each.
"""

from collections import Counter

import duckdb


def vocabulary_names(db):
    """The (name, concept id) pairs of a cterm database's vocabulary, so that all systems get the same."""
    with duckdb.connect(str(db), read_only=True) as connection:
        return connection.execute(
            "SELECT name, concept_id FROM names GROUP BY name, concept_id "
            "ORDER BY max(is_preferred) DESC, name, concept_id"
        ).fetchall()


def with_mentions(names, mentions):
    """Add (term, gold ids) mentions to the names. Ties go to the earlier pair, so the commonest lead."""
    counts = Counter((term, ids[0]) for term, ids in mentions if ids)
    return [pair for pair, _ in counts.most_common()] + names


class Gilda:
    """Gilda's string matching and scoring over the given names, without its own resources or models."""

    name = "Gilda"

    def __init__(self, names):
        from gilda import Grounder, Term
        from gilda.process import normalize

        terms = [
            Term(normalize(name), name, "V", concept, name, "synonym", "vocabulary")
            for name, concept in names
            if name.strip()
        ]
        self._grounder = Grounder(terms)

    def normalize(self, terms):
        matches = (self._grounder.ground(term) for term in terms)
        return [found[0].term.id if found else None for found in matches]


class TrigramTfidf:
    """The nearest name by the cosine of character-trigram TF-IDF vectors, found exactly."""

    name = "trigram TF-IDF"

    def __init__(self, names):
        import numpy as np
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._concepts = [concept for _, concept in names]
        self._vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
        self._index = self._vectorizer.fit_transform(name for name, _ in names).T.tocsr()

    def normalize(self, terms):
        distinct = list(dict.fromkeys(terms))
        step = max(1, 20_000_000 // len(self._concepts))  # bounds the table of similarities
        nearest = {}
        for start in range(0, len(distinct), step):
            batch = distinct[start : start + step]
            similarities = (self._vectorizer.transform(batch) @ self._index).toarray()
            for term, row in zip(batch, similarities, strict=True):
                best = row.argmax()
                nearest[term] = self._concepts[best] if row[best] > 0 else None
        return [nearest[term] for term in terms]


class BruteTfidf:
    """The same search as scikit-learn offers it: NearestNeighbors by brute force. It is slower."""

    name = "trigram TF-IDF by `NearestNeighbors`"

    def __init__(self, names):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.neighbors import NearestNeighbors

        self._concepts = [concept for _, concept in names]
        self._vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
        self._index = NearestNeighbors(n_neighbors=1, metric="cosine", algorithm="brute")
        self._index.fit(self._vectorizer.fit_transform(name for name, _ in names))

    def normalize(self, terms):
        nearest = self._index.kneighbors(self._vectorizer.transform(terms), return_distance=False)
        return [self._concepts[place] for (place,) in nearest]


PEERS = (Gilda, TrigramTfidf)
