"""The macros give the concept of `query` at its defaults, or none."""

import random

import duckdb
import polars as pl
import pytest

import cterm

SHORT_FORMS = ["HTN", "CAD", "PE", "MS", "htn", "P.E.", "MIs", "DM", "RA"]
ORDINARY = ["asthma", "Hypertension", "heart attack", "heart attacks", "haemolytic anaemias", "gout"]
WAYS = [
    str,
    str.lower,
    str.upper,
    "{}s".format,
    lambda name: name.replace("-", " "),
    lambda name: name.lower().replace("emi", "aemi").replace("tumor", "tumour").replace("edema", "oedema"),
]


def answered(path, terms):
    """The macro's concepts, which are checked to be the engine's."""
    with duckdb.connect(path, read_only=True) as client:
        client.execute("CREATE TEMP TABLE mine AS SELECT unnest(?) AS written", [terms])
        found = dict(client.sql("SELECT term, concept_id FROM normalize_terms('mine', written)").fetchall())
    assert found.keys() == set(terms)
    found = {term: concept_id for term, concept_id in found.items() if concept_id}
    with cterm.Normalizer(path) as normalizer:
        assert found == dict(normalizer.normalize_batch(list(found)).select("term", "concept_id").rows())
    return found


@pytest.fixture(scope="module")
def starter():
    with cterm.Normalizer() as normalizer:
        return normalizer.path


def test_names_plurals_spellings_and_short_forms(starter):
    with duckdb.connect(starter, read_only=True) as client:
        names = client.sql("SELECT DISTINCT name FROM names ORDER BY name").pl()["name"]
    chance = random.Random(0)
    pools = [
        names,
        names.filter(names.str.len_chars() < 16),
        names.filter(names.str.contains("emi|tumor|edema")),
    ]
    terms = [chance.choice(WAYS)(chance.choice(pool)) for pool in pools for _ in range(700)]
    found = answered(starter, terms + SHORT_FORMS + ORDINARY)
    assert found.keys() >= set(ORDINARY)
    assert len(found) > len(terms) / 2


def test_reviewed_and_trained_terms(own_db, tmp_path):
    path, asthma, arthritis = own_db, "C04", "C07"
    labels = [
        ("the wheezy thing", asthma),
        ("hot big toe", arthritis),
        ("fever", arthritis),
        ("CAD", arthritis),
    ]
    labels += [("flare up", asthma), ("flare up", arthritis), ("hypertension", "CUI-less")]
    pl.DataFrame(labels, ["term", "concept_id"], orient="row").write_csv(tmp_path / "labels.csv")
    cterm.train(tmp_path / "labels.csv", db=path)
    decisions = [("HTN", "another", arthritis), ("heart attack", "none", None), ("puffer", "another", asthma)]
    pl.DataFrame(decisions, ["term", "decision", "concept_id"], orient="row").write_csv(tmp_path / "own.csv")
    cterm.import_review(tmp_path / "own.csv", db=path)
    terms = [row[0] for row in labels + decisions] + SHORT_FORMS + ORDINARY
    found = answered(path, [way(term) for term in terms for way in WAYS])
    assert [found.get(term) for term in ("hot big toe", "HTN", "heart attack")] == [
        arthritis,
        arthritis,
        None,
    ]
