"""Whatever cterm's own parsers are given, they end in a result or a CtermError."""

import random

import pytest

import cterm
from cterm.corpus import read_corpus
from cterm.files.tables import read_table

PIECES = [
    *'\n\r\t|"\\,;:[]{}<>!-/.( )',
    "||",
    "\0",
    "é",
    "\ufeff",
    "-1",
    "9" * 25,
    "[Term]\n",
    "term",
    "\n\n",
]
SAMPLES = {
    "a.pubtator": "1|t|Bad asthma\n1|a|And fever.\n1\t4\t10\tasthma\tDisease\tC04|C10\n",
    "casi.txt": "RA|room air|RA|8|9|EXAM|Sats on RA today\nRA|right atrium|RA|0|1||RA dilated\n",
    "bioc.xml": "<collection><document><id>1</id><passage><offset>0</offset><text>asthma</text><annotation>"
    '<infon key="MESH">C04</infon><location offset="0" length="6"/><text>asthma</text></annotation>'
    "</passage></document></collection>",
    "labels.csv": 'My labels\n\nterm,concept_id,context\n"asthma, bad",C04,has asthma\nfever,-1,\n',
}
OBO = (
    'format-version: 1.2\nontology: xo\n\n[Term]\nid: XO:1\nname: one {a="b"} ! c\n'
    'synonym: "u\\"no" EXACT [X:1]\n'
    "xref: MESH:D1\n\n[Term]\nid: XO:2\nname: two\nis_a: XO:1 ! one\nalt_id: XO:3\n"
)


def damaged(text, chance):
    for _ in range(chance.randint(1, 4)):
        place = chance.randrange(len(text) + 1)
        text = text[:place] + chance.choice(["", *PIECES]) + text[place + chance.choice([0, 0, 1, 5, 20]) :]
    return text


def endings(path, sample, read, rounds):
    chance, found = random.Random(path.name), set()
    for _ in range(rounds):
        path.write_bytes(damaged(sample, chance).encode())
        try:
            read(path)
            found.add("read")
        except cterm.CtermError:
            found.add("refused")
    return found


@pytest.mark.parametrize("name", SAMPLES)
def test_corpora(tmp_path, name):
    assert endings(tmp_path / name, SAMPLES[name], read_corpus, 150) == {"read", "refused"}


def test_headers(tmp_path):
    def read(path):
        return read_table(path, columns=["term"])

    assert endings(tmp_path / "terms.csv", SAMPLES["labels.csv"], read, 200) == {"read", "refused"}


def test_obo(tmp_path, monkeypatch, ready_schema):
    monkeypatch.setattr("cterm.api.finishing.derive", lambda db: None)  # only the reading is in question
    monkeypatch.setattr("cterm.api.build.contents", lambda db: ({}, {}))

    def read(path):
        cterm.build([path], db=tmp_path / "x.duckdb")
        (tmp_path / "x.duckdb").unlink()

    assert "read" in endings(tmp_path / "x.obo", OBO, read, 12)


@pytest.mark.parametrize("to", [None, "ICD10CM"])
def test_terms_and_notes(tree_db, to):
    chance = random.Random(1)
    samples = [
        "aspirin 0.5 mg/5 mL (oral) q4-6h x 10 days",
        "r/o L asthma w/ HTN; hx MI 2/2 cold",
        "1/0 mg/0ml 5%",
    ]
    texts = [damaged(chance.choice(samples), chance) for _ in range(300)]
    with cterm.Normalizer(tree_db, to=to) as normalizer:
        assert normalizer.normalize_batch(texts, texts[::-1], details=texts)["term"].to_list() == texts
    rows = cterm.annotate(texts, db=tree_db, to=to)
    assert all(
        texts[note][start:end] == text
        for note, start, end, text in rows["note", "start", "end", "text"].rows()
    )
