import json
import shutil

import duckdb
import pytest

import cterm


def labels(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["term,concept_id,context", *rows]), encoding="utf-8")
    return path


def concept(db, term):
    with cterm.Normalizer(db, stages="exact") as normalizer:
        return normalizer.normalize(term).concept_id


def names(db):
    return cterm.list_corpora(db=db)["corpus"].to_list()


def all_text(db):
    """Every row of every table. A file's bytes would not do, as DuckDB compresses text."""
    with duckdb.connect(str(db), read_only=True) as connection:
        tables = connection.sql("SELECT table_name FROM duckdb_tables()").fetchall()
        return repr([connection.sql(f"FROM {table}").fetchall() for (table,) in tables]).lower()


@pytest.fixture(scope="module")
def trained(tmp_path_factory, mini_db):
    """A database trained on two corpora whose files share a name, and a copy of the first."""
    folder = tmp_path_factory.mktemp("trained")
    ward = [
        "zorblax ticker,code-C01,Quillfeather has zorblax ticker",
        "glimmer rash,LOCAL-9,",
        "cold,CUI-less,",
    ]
    corpora = [
        labels(folder / "ward/train.csv", *ward),
        labels(folder / "clinic/train.csv", "wheezy chest,C04,"),
        labels(folder / "copy.csv", *ward),
    ]
    db = shutil.copy(mini_db, folder / "trained.duckdb")
    return db, corpora, cterm.train(corpora, db=db)


@pytest.fixture
def db(trained, tmp_path):
    return shutil.copy(trained[0], tmp_path / "db.duckdb")


def test_corpora_are_told_apart_by_contents_not_by_names(trained):
    db, _, results = trained
    assert [(each.corpus, each.items, each.is_new) for each in results] == [
        ("train.csv", 3, True),
        ("clinic/train.csv", 1, True),
        ("train.csv", 3, False),
    ]
    assert names(db) == ["clinic/train.csv", "train.csv"]


def test_labels_are_learned_even_when_the_vocabulary_lacks_them(trained):
    db, _, results = trained
    assert results[0].unknown_ids == ("LOCAL-9",)
    terms = ["Zorblax ticker", "glimmer rash", "cold", "wheezy chest"]
    assert [concept(db, term) for term in terms] == ["C01", "LOCAL-9", None, "C04"]


def test_a_trained_database_is_for_its_owner_only(trained):
    assert trained[0].stat().st_mode & 0o777 == 0o600


def test_training_again_leaves_the_file_as_it_was(cli, trained, db):
    before = db.read_bytes()
    run = cli("train", trained[1][2], "--db", db)
    assert (run.code, run.out) == (0, "train.csv: already trained on.\n")
    assert db.read_bytes() == before


def test_a_failed_run_leaves_the_file_as_it_was(cli, db, tmp_path):
    before = db.read_bytes()
    good = labels(tmp_path / "good.csv", "puffed out,C12,")
    for bad in ([tmp_path / "gone.csv"], ["--inventory", tmp_path / "gone.csv"]):
        run = cli("train", good, *bad, "--db", db)
        assert run.code == 1
        assert "gone.csv" in run.err
        assert db.read_bytes() == before


def test_a_name_replaces_the_corpus_that_has_it(cli, db, tmp_path):
    corrected = labels(tmp_path / "v2.csv", "zorblax ticker,C05,", "odd,NEW-1,")
    run = cli("train", corrected, "--name", "train.csv", "--db", db)
    assert "NEW-1" in run.err
    assert names(db) == ["clinic/train.csv", "train.csv"]
    assert (concept(db, "zorblax ticker"), concept(db, "glimmer rash")) == ("C05", None)
    assert "exactly one" in cli("train", corrected, corrected, "--name", "x", "--db", db).err


def test_removing_a_corpus_forgets_it_alone(cli, db):
    assert "Its corpora: clinic/train.csv, train.csv" in cli("corpora", "remove", "x", "--db", db).err
    assert cli("corpora", "remove", "train.csv", "--db", db).code == 0
    listed = cli("corpora", "list", "--db", db, "--format", "jsonl").out
    assert json.loads(listed) == {
        "corpus": "clinic/train.csv",
        "kind": "mentions",
        "documents": 0,
        "items": 1,
    }
    assert concept(db, "wheezy chest") == "C04"
    assert "zorblax" not in all_text(db)


def test_training_survives_a_rebuild(db, mini_release):
    cterm.build([mini_release], db=db, replace=True)
    assert names(db) == ["clinic/train.csv", "train.csv"]
    assert concept(db, "zorblax ticker") == "C01"
    assert db.stat().st_mode & 0o777 == 0o600


def test_with_no_corpus_it_learns_again_from_what_is_stored(cli, db):
    assert cli("train", "--db", db).out.startswith("Learned again")
    assert concept(db, "zorblax ticker") == "C01"


def test_a_stripped_copy_has_nothing_of_its_users(cli, db, tmp_path):
    with duckdb.connect(str(db)) as connection:
        connection.execute(
            "INSERT INTO reviews (term, key, concept_ids, relation, decision) "
            "VALUES ('snurf', 'snurf', ['C10'], 'same', 'accept')"
        )
    copy = tmp_path / "copy.duckdb"
    assert cli("corpora", "strip", copy, "--db", db).code == 0
    assert "zorblax" in all_text(db)
    left = all_text(copy)
    assert [
        word for word in ("zorblax", "quillfeather", "local-9", "snurf", "train.csv") if word in left
    ] == []
    assert concept(copy, "heart attack") == "C01"
    assert "--replace" in cli("corpora", "strip", copy, "--db", db).err
    assert "the database itself" in cli("corpora", "strip", db, "--db", db, "--replace").err
