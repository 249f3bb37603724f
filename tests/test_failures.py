"""Each failure ends in one message and its exit status, and leaves the files as they were."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")
CTERM = [sys.executable, "-m", "cterm"]


def test_a_clients_log_is_never_replayed_on_a_new_file(cli, own_db, mini_release):
    script = f"c = duckdb.connect({str(own_db)!r}); c.sql('CREATE TABLE mine AS SELECT 1'); os._exit(0)"
    subprocess.run([sys.executable, "-c", f"import duckdb, os; {script}"], check=True)
    log = Path(f"{own_db}.wal")
    before = own_db.read_bytes(), log.read_bytes()
    for command in ["build-db", mini_release, "--replace"], ["train"]:
        run = cli(*command, "--db", own_db)
        assert (run.code, log.name in run.err) == (1, True)
    assert (own_db.read_bytes(), log.read_bytes()) == before


@pytest.mark.parametrize(
    "command",
    [
        *(f"query --input terms.txt --output out.{ending}" for ending in ("csv", "xlsx", "parquet", "jsonl")),
        "annotate terms.txt --output out.html",
        "review export --input terms.txt --min-confidence 1 --output out.xlsx",
        "train",
    ],
)
def test_a_size_limit(own_db, tmp_path, command):
    (tmp_path / "terms.txt").write_text("asthma\nfever\n" * 20)
    done = subprocess.run(
        [*CTERM, *command.split(), "--db", own_db],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, done.stderr.count("Error:"), "Traceback" in done.stderr) == (1, 1, False)
    assert {path.name for path in tmp_path.iterdir() if path.suffix != ".lock"} == {"own.duckdb", "terms.txt"}


@pytest.mark.parametrize("command", ["query asthma", "info", "search ast", "annotate --text asthma", "train"])
def test_a_damaged_database(cli, own_db, command):
    size = own_db.stat().st_size
    with own_db.open("r+b") as file:
        file.seek(20_000)
        file.write(b"\x55" * (size - 20_000))
    run = cli(*command.split(), "--db", own_db)
    assert (run.code, own_db.name in run.err) == (1, True)


def test_a_closed_pipe_is_silent(mini_db):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*CTERM, "query", "asthma", "--db", mini_db], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_private_draft(own_db, tmp_path, number):
    (tmp_path / "labels.csv").write_text("term,concept_id\nwheezes,C04\n")
    before, draft = own_db.read_bytes(), tmp_path / ".own.duckdb.writing"
    with subprocess.Popen(
        [*CTERM, "train", tmp_path / "labels.csv", "--db", own_db],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while not (draft / "draft.duckdb").exists():
            assert process.poll() is None
            time.sleep(0.005)
        assert draft.stat().st_mode & 0o077 == 0
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert not draft.exists()
    assert own_db.read_bytes() == before
