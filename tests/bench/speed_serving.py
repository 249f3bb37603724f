"""The row of the speed benchmark that runs `cterm serve`."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx
from measuring import Row, compared, duration
from speed_answering import seconds

import cterm
from cterm.db.journal import journal_of


def server(bench):
    """requests to cterm serve on open-2m: one term, eight clients, a decision, and search while a file
    is mapped
    """
    db = bench.scratch / "served.duckdb"
    db.hardlink_to(bench.database("open-2m"))
    command = [sys.executable, "-m", "cterm", "serve", "--port", "0", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+/", process.stdout.readline())[0]
            with httpx.Client(
                base_url=address, timeout=600, follow_redirects=True, trust_env=False
            ) as client:
                yield from _terms(bench, client, db)
                yield from _jobs(bench, client)
        finally:
            process.kill()  # or it would write the decisions into the file
            journal_of(db).unlink(missing_ok=True)


def _terms(bench, client, db):
    def ask(term):
        return client.post("/api/normalize", json={"terms": [term]}).raise_for_status().json()

    _, terms = bench.workload("mesh-descriptors", 2_000)
    with cterm.Normalizer(db) as normalizer:
        is_exact = normalizer.normalize_batch(terms[:400])["stage"].eq_missing("exact")
        client.post("/api/normalize", json={"terms": terms[:400]})
        for kind, wanted in [("an exact", True), ("an inexact", False)]:
            chosen = [term for term, each in zip(terms, is_exact, strict=False) if each == wanted][:60]
            times = [
                (seconds(ask, term), seconds(normalizer.normalize, term), seconds(client.get, "/api/health"))
                for term in chosen
            ]
            request, call, nothing = map(median, zip(*times, strict=True))
            whose = "a call and two empty requests"
            yield compared(
                f"A request for {kind} term",
                request,
                call + 2 * nothing,
                whose,
                at_most=1,
                show=lambda s: f"{s * 1000:.1f} ms",
            )
        with ThreadPoolExecutor(8) as pool:
            found = [each["results"][0]["evidence"] for each in pool.map(ask, terms[400:600])]
        is_same = found == normalizer.normalize_batch(terms[400:600])["evidence"].to_list()
    yield Row(
        "Eight clients at once",
        f"{len(found)} requests, no error",
        "one batch",
        target="the same answers",
        is_met=is_same,
    )


def _jobs(bench, client):
    def started(count):
        path, _ = bench.workload("mesh-chemicals", count)
        job = client.post("/jobs", files={"file": ("terms.txt", path.read_bytes())}).url.path
        client.post(f"{job}/map", data={"column": "term"}).raise_for_status()
        return job

    def searching():
        return median(
            seconds(client.get, "/api/search", params={"q": "atrial sept"[:length]})
            for length in [*range(3, 12)] * 5
        )

    small = started(2_000)
    while "data-watch" in client.get(small).text:
        pass
    times = [
        seconds(
            client.post, f"{small}/review", data={"place": place, "action": "none"}, follow_redirects=False
        )
        for place in range(20)
    ]
    yield Row(
        "Save a decision", duration(median(times)), target="well under a second", is_met=median(times) < 0.5
    )
    idle, large = searching(), started(100_000)
    while "Mapped" not in client.get(large).text:
        pass
    yield compared(
        "Search while 100,000 terms are mapped", searching(), idle, "with nothing else to do", at_most=2
    )
    for job in small, large:
        client.post(f"{job}/delete")
