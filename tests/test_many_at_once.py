"""Threads and processes that share a database."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Barrier

import pytest
from support import MINI, write_rrf

import cterm
import cterm.api.finishing

QUESTIONS = [
    ("heart attack", None),
    ("heart attacks", None),
    ("anemia hemolytic", None),
    ("pneumonai", None),
    ("severe chest pain", None),
    ("RA", "The right atrium (RA) is enlarged."),
    ("RA", "She has rheumatoid arthritis (RA)."),
    ("qwertyuiop", None),
]

# Prints the ids that it finds, when told to; then reads on until they change.
READER = """
import sys, time, cterm

def ids(normalizer):
    return " ".join(normalizer.normalize_batch(["asthma", "fever", "pleural effusion"])["concept_id"])

def afresh():
    with cterm.Normalizer(sys.argv[1], stages="exact") as normalizer:
        return ids(normalizer)

held = cterm.Normalizer(sys.argv[1], stages="exact")
print("open", flush=True)
input()
print(first := afresh(), flush=True)
input()
deadline = time.monotonic() + 120
while (latest := afresh()) == first and time.monotonic() < deadline:
    time.sleep(0.1)  # leaves the writer a core
print(latest, ids(held), sep="\\n")
"""


@contextmanager
def running(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, *map(str, arguments)], encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def tell(processes):
    for process in processes:
        print(file=process.stdin, flush=True)


def labels(folder, term, concept):
    path = folder / f"{term}.csv"
    path.write_text(f"term,concept_id\n{term},{concept}\n", encoding="utf-8")
    return path


def concepts(db, *terms):
    with cterm.Normalizer(db, stages="exact") as normalizer:
        return normalizer.normalize_batch(terms)["concept_id"].to_list()


def test_threads_that_share_a_normalizer_get_the_answers_of_one(mini_db):
    together = Barrier(len(QUESTIONS), timeout=60)
    with cterm.Normalizer(mini_db) as normalizer, ThreadPoolExecutor(len(QUESTIONS)) as pool:

        def ask(question):
            together.wait()
            return normalizer.normalize(*question)

        shared = list(pool.map(ask, QUESTIONS * 2))
        alone = [normalizer.normalize(*question) for question in QUESTIONS]
    assert shared == alone * 2
    assert [match.concept_id for match in alone[-3:]] == ["C08", "C07", None]


def test_a_normalizer_pickles_as_its_path_and_settings(own_db, tmp_path, monkeypatch):
    terms = ["cold", "aspirin", "heart attacks", "asthma"]
    monkeypatch.chdir(tmp_path)
    with cterm.Normalizer(own_db.name, stages="exact", types="T047", top=1, to="TEST") as normalizer:
        expected = normalizer.normalize_batch(terms)
        pickled = pickle.dumps(normalizer)
    assert expected["concept_id"].to_list() == ["C19", None, None, "C04"]
    assert len(pickled) < 2_000

    monkeypatch.chdir(tmp_path.parent)  # a worker has a folder of its own
    with pickle.loads(pickled) as copy:
        assert copy.normalize_batch(terms).equals(expected)
    own_db.unlink()
    with pytest.raises(cterm.CtermError, match="no database at"):
        pickle.loads(pickled)


def test_eight_readers_see_the_old_database_or_the_new_during_a_rebuild(own_db, tmp_path, monkeypatch):
    old, new = "C04 C10 C26", "NC04 NC10 NC26"
    renamed = write_rrf(tmp_path / "renamed", [(f"N{concept}", *rest) for concept, *rest in MINI])
    learn = cterm.api.finishing.derive

    def learn_then_start_readers(db, **options):
        learn(db, **options)
        tell(readers)
        assert [reader.stdout.readline().strip() for reader in readers] == [old] * 8
        tell(readers)

    monkeypatch.setattr(cterm.api.finishing, "derive", learn_then_start_readers)
    with ExitStack() as stack:
        readers = [stack.enter_context(running("-c", READER, own_db)) for _ in range(8)]
        assert [reader.stdout.readline() for reader in readers] == ["open\n"] * 8
        cterm.build(renamed, db=own_db, replace=True, borrow=False)
        assert [reader.communicate() for reader in readers] == [(f"{new}\n{old}\n", "")] * 8


@pytest.mark.parametrize("second", ["train", "build-db"])
def test_a_writer_that_waits_for_a_training_keeps_it(second, own_db, tmp_path, monkeypatch):
    arguments = {
        "train": [labels(tmp_path, "glimmer", "C04")],
        "build-db": [
            write_rrf(tmp_path / "more", [*MINI, ("C99", "T047", ["Glimmer"])]),
            "--replace",
            "--no-borrow",
        ],
    }[second]
    learn, waiting = cterm.api.finishing.derive, []

    def start_second_then_learn(db):
        waiting.append(stack.enter_context(running("-m", "cterm", second, *arguments, "--db", own_db)))
        assert any("Waiting" in line for line in waiting[0].stderr)
        learn(db)

    monkeypatch.setattr(cterm.api.finishing, "derive", start_second_then_learn)
    with ExitStack() as stack:
        cterm.train(labels(tmp_path, "zorblax", "C01"), db=own_db)
        messages = waiting[0].communicate()[1]
        assert waiting[0].returncode == 0, messages
    assert concepts(own_db, "zorblax", "glimmer") == ["C01", "C04" if second == "train" else "C99"]


def test_two_threads_that_train_keep_each_others_work(own_db, tmp_path):
    together = Barrier(2, timeout=60)

    def train(corpus):
        together.wait()
        cterm.train(corpus, db=own_db)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(train, [labels(tmp_path, "zorblax", "C01"), labels(tmp_path, "glimmer", "C04")]))
    assert concepts(own_db, "zorblax", "glimmer") == ["C01", "C04"]
