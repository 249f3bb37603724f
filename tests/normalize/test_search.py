"""Search finds what a scan of every name would, within its restrictions."""

import re

import polars as pl
import pytest
from support import ICD_NAMES, MINI

import cterm
from cterm.normalize.search import search
from cterm.text.words import fold

NAMES = [(id, name) for id, _, names in MINI for name in names] + [(row[0], row[-1]) for row in ICD_NAMES]


@pytest.fixture(scope="module")
def found(tree_db):
    with cterm.Normalizer(tree_db) as normalizer:

        def ids(text, limit=99, among=None, **settings):
            rows = search(normalizer.db, text, normalizer.varied(**settings).settings, limit, among)
            return rows["concept_id"].to_list()

        yield ids


@pytest.mark.parametrize(
    "text", ["a", "H", "type 2 d", "inf myo", "thal", "SJÖGREN'S", "prim", "of", "a a", "%"]
)
def test_every_name_with_the_starts_is_found(found, text):
    starts = [re.compile(rf"(^|[ (-]){re.escape(word)}") for word in fold(text).split()]
    expected = {id for id, name in NAMES if all(start.search(fold(name)) for start in starts)}
    assert sorted(found(text)) == sorted(expected)


def test_the_term_itself_and_a_code_come_first(found):
    assert found("hepatitis") == ["C23", "C24"]
    assert found("hepatitis a", limit=1) == ["C24"]
    assert found("j45.909") == ["C04"]


@pytest.mark.parametrize("text", ["", " ", "()", "\0", "'"])
def test_no_word_finds_nothing(found, text):
    assert found(text) == []


def test_restrictions_hold_before_the_limit(found):
    assert found("a", 1, types=("T061",)) == ["C18"]
    assert found("a", 1, within=("C12",)) == ["C04"]
    assert found("a", 1, pl.Series(["C25"])) == ["C25"]
    assert found("a", among=pl.Series(["C25"]), within=("C12",)) == []
    assert found("I10", types=("T061",)) == found("I10", among=pl.Series(["C25"])) == []
