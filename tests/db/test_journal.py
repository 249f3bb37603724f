import polars as pl

import cterm
from cterm.api.opening import changing
from cterm.db import journal


def decide(db, term, *ids):
    decision = pl.DataFrame(
        {"term": term, "concept_ids": [list(ids)], "decision": "another", "relation": "same"}
    )
    journal.append(db, journal.as_events(decision, "A"))


def test_a_line_that_a_kill_cut_short_costs_no_other(own_db):
    decide(own_db, "asthma", "C01")
    with journal.journal_of(own_db).open("ab") as file:
        file.write(b'\n[{"term": "fev')
    decide(own_db, "glimmer", "C02")
    normalizer = cterm.Normalizer(own_db)
    assert [normalizer.normalize(term).concept_id for term in ("Asthma", "glimmer", "fever")] == [
        "C01",
        "C02",
        "C10",
    ]


def test_a_decision_during_a_write_is_kept_and_none_counts_twice(own_db):
    decide(own_db, "glimmer", "C02")
    before = journal.journal_of(own_db).read_bytes()
    with changing(own_db):
        decide(own_db, "glimmer", "C03")
    assert journal.read(own_db).height == 1
    # As if the writer had been killed before it shortened the journal.
    journal.journal_of(own_db).write_bytes(before + journal.journal_of(own_db).read_bytes())
    history = cterm.list_reviews(db=own_db, history=True)
    assert history.select("concept_id", "replaced").rows() == [("C02", None), ("C03", "C02")]
    assert cterm.Normalizer(own_db).normalize("glimmer").concept_id == "C03"
