"""What the rows of the speed benchmark share: measured processes, inputs and built databases."""

import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# A child's peak memory starts from its parent's. So the benchmark, which may hold a peer's index,
# has a bare interpreter start each process and report on it.
LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, peak)
"""
PLAIN_LOAD = """
import sys, duckdb
with duckdb.connect(sys.argv[2]) as db:
    db.read_csv(sys.argv[1], sep="|", header=False, quotechar="", all_varchar=True).to_table("names")
"""
GB = 1e9


class Failed(Exception):
    """A measured process did not finish."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int  # bytes of resident memory
    messages: str


def python(*arguments):
    """Run a Python process, and measure it from start to exit."""
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=True)
    code, seconds, peak = done.stdout.split()
    if code != "0":
        raise Failed(f"exit status {code}\n{done.stderr[-2000:]}")
    return Cost(float(seconds), int(peak), done.stderr)


def command(*arguments):
    return python("-m", "cterm", *arguments)


def mrconso(release):
    return next(release.glob("MRCONSO.RRF*"))


def duration(seconds):
    return f"{seconds * 1000:,.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def size(count):
    return f"{count / 1e6:,.0f} MB" if count < GB else f"{count / GB:,.2f} GB"


def rate(terms_a_second):
    return f"{terms_a_second:,.0f} terms/s"


@dataclass(frozen=True)
class Row:
    work: str
    measure: str
    reference: str = ""
    ratio: str = ""
    target: str = ""
    is_met: bool | None = None  # None: there is no target

    def __str__(self):
        result = {True: "met", False: "**missed**", None: ""}[self.is_met]
        return f"| {' | '.join([self.work, self.measure, self.reference, self.ratio, self.target, result])} |"


def compared(work, measure, reference, whose, *, at_most=None, at_least=None, show=duration):
    """A row whose target is a ratio to its reference."""
    ratio = measure / reference
    target = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
    is_met = ratio >= at_least if at_most is None else ratio <= at_most
    return Row(work, show(measure), f"{show(reference)}: {whose}", f"{ratio:.2f}", target, is_met)


def peak_memory(work, cost, limit):
    return Row(
        f"{work}: peak memory", size(cost.peak), target=f"under {size(limit)}", is_met=cost.peak < limit
    )


@dataclass
class Bench:
    """The inputs of one run. What several rows need is measured once."""

    data: Path
    tools: Path
    work: Path  # databases that may outlast the run
    scratch: Path
    names: int  # in the smaller generated vocabulary
    trial: Path | None  # a small release that stands in for every other
    _builds: dict[Path, Cost] = field(default_factory=dict)

    def release(self, name):
        return self.trial or self.data / "vocab" / name

    def build(self, name):
        """The cost of building a vocabulary in this run. The database replaces a kept one."""
        path = self._path(name)
        if path not in self._builds:
            fresh = path.with_suffix(".fresh.duckdb")
            fresh.unlink(missing_ok=True)
            sources = [] if name == "starter" and not self.trial else [self.release(name)]
            self._builds[path] = command("build-db", *sources, "--db", fresh)
            fresh.replace(path)
        return self._builds[path]

    def database(self, name):
        """A vocabulary's database, built only if none was kept."""
        if not self._path(name).exists():
            self.build(name)
        return self._path(name)

    def plain_load(self, release):
        """The cost of DuckDB's `read_csv` of MRCONSO into a table of a database file."""
        path = self.scratch / "plain.duckdb"
        try:
            return python("-c", PLAIN_LOAD, mrconso(release), path)
        finally:
            path.unlink(missing_ok=True)

    def workload(self, name, count):
        """A file of distinct terms, of which six in ten are names of the vocabulary, and those terms."""
        path = self.scratch / f"{name}-{count}.txt"
        if not path.exists():
            path.write_bytes(self.tool("workload.py", self.release(name), count))
        return path, path.read_text(encoding="utf-8").removesuffix("\n").split("\n")

    def batch(self, name, terms, *options):
        """The cost of mapping a file of terms to JSON Lines."""
        query = ("query", "--db", self.database(name), "--input", terms, *options)
        return command(*query, "--output", self.scratch / "results.jsonl")

    def tool(self, script, *arguments):
        done = subprocess.run(
            [sys.executable, self.tools / script, *map(str, arguments)], capture_output=True
        )
        if done.returncode:
            raise Failed(done.stderr.decode(errors="replace"))
        return done.stdout

    def _path(self, name):
        return self.work / f"{'trial' if self.trial else name}.duckdb"
