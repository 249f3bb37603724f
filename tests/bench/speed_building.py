"""The rows of the speed benchmark that build databases."""

import math
import shutil

import duckdb
from measuring import GB, Row, command, compared, duration, mrconso, peak_memory, size
from umls_shape import generate

from cterm.db.session import literal

FULL_UMLS_NAMES = 10_000_000


def build(bench):
    """build-db on open-2m, against a plain load of its names"""
    cost, plain = bench.build("open-2m"), bench.plain_load(bench.release("open-2m"))
    yield compared("Build open-2m", cost.seconds, plain.seconds, "plain `read_csv`", at_most=40)
    yield peak_memory("Build open-2m", cost, 5 * GB)
    yield Row("Build open-2m: the file", size(bench.database("open-2m").stat().st_size))


def scaling(bench):
    """build-db on open-2m, against mesh-descriptors"""
    large, small = bench.build("open-2m"), bench.build("mesh-descriptors")
    yield compared("Build 11.8 times the names", large.seconds, small.seconds, "mesh-descriptors", at_most=18)


def full_size(bench):
    """build-db on 18 million rows, of which open-2m's are kept"""
    folder = bench.scratch / "full-size"
    if bench.trial:
        shutil.copytree(bench.trial, folder, copy_function=shutil.copyfile)
    else:
        bench.tool("full_size_release.py", folder)
    allowed = bench.build("open-2m").seconds + 2 * bench.plain_load(folder).seconds
    cost = command("build-db", folder, "--db", folder / "built.duckdb")
    shutil.rmtree(folder)
    work = "Build an 18M-row release"
    yield compared(work, cost.seconds, allowed, "open-2m plus two plain loads", at_most=1)
    yield peak_memory(work, cost, 6 * GB)


def relations(bench):
    """build-db on mesh-descriptors with a generated MRREL of 60 million rows, as many as a full UMLS has"""
    folder, rows = bench.scratch / "relations", 100_000 if bench.trial else 60_000_000
    shutil.copytree(bench.release("mesh-descriptors"), folder, copy_function=shutil.copyfile)
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        names = (
            f"read_csv({literal(mrconso(folder))}, sep = '|', header = false, quote = '', all_varchar = true)"
        )
        db.execute(
            f"CREATE TABLE ids AS SELECT row_number() OVER () - 1 AS n, id FROM (SELECT DISTINCT #1 "
            f"AS id FROM {names} ORDER BY 1)"
        )
        (count,) = db.sql("SELECT count(*) FROM ids").fetchone()
        # One row in 20 links loaded concepts. A parent has a smaller number, and one row in 500 names one.
        links = f"""SELECT printf('%s||CUI|%s|%s||CUI|%s|R%d||MSH|MSH|||N||', if(range % 20 = 0, a.id, 'X'
        || range),
                if(range % 500 = 0, 'PAR', ['RO', 'SIB', 'RQ'][1 + range % 3]), b.id, if(range % 3 = 0,
                'may_treat', ''), range)
            FROM (SELECT range, hash(range) % {count} AS own, own // (8 + hash(-range) % 2) AS above FROM
            range({rows}))
            JOIN ids a ON a.n = own JOIN ids b ON b.n = above"""
        db.execute(
            f"COPY ({links}) TO {literal(folder / 'MRREL.RRF.gz')} (FORMAT csv, HEADER false, QUOTE '')"
        )
    cost, usual = (
        command("build-db", folder, "--db", folder / "built.duckdb"),
        bench.build("mesh-descriptors"),
    )
    shutil.rmtree(folder)
    work = f"Build mesh-descriptors with {rows:,} rows of MRREL"
    yield Row(
        work,
        duration(cost.seconds),
        f"{duration(usual.seconds)}: with its own",
        f"{cost.seconds / usual.seconds:.2f}",
    )
    yield peak_memory(work, cost, 6 * GB)


def memory_limit(bench):
    """build-db --memory-limit 2GB on open-2m, and whether its tables are those of the usual build"""
    work, path = "Build open-2m with `--memory-limit 2GB`", bench.scratch / "limited.duckdb"
    cost = command("build-db", bench.release("open-2m"), "--db", path, "--memory-limit", "2GB")
    yield Row(work, duration(cost.seconds))
    yield peak_memory(work, cost, 3 * GB)
    limited, usual = table_hashes(path), table_hashes(bench.database("open-2m"))
    path.unlink()
    different = sorted(name for name in limited | usual if limited.get(name) != usual.get(name))
    found = f"{', '.join(different)} differ" if different else f"all {len(usual)} the same"
    yield Row(f"{work}: tables", found, "the usual build", target="the same", is_met=not different)


def table_hashes(path):
    """Each table's row count and a hash that ignores the order of rows. `meta` holds the time, so not it."""
    with duckdb.connect(str(path), read_only=True) as db:
        db.execute("SET enable_progress_bar = false")
        tables = db.sql("SELECT table_name FROM duckdb_tables() WHERE table_name <> 'meta'").fetchall()
        return {
            name: db.sql(f'SELECT count(*), sum(hash(whole_row)) FROM "{name}" AS whole_row').fetchone()
            for (name,) in tables
        }


def umls_shape(bench):
    """build-db on generated vocabularies of UMLS's shape at two sizes, extrapolated to 10 million names"""
    folders = {count: bench.scratch / f"shape-{count}" for count in (bench.names, 4 * bench.names)}
    shapes = generate(bench.release("open-2m"), folders)
    figures = []
    for folder, (names, concepts, crowded, most) in zip(folders.values(), shapes, strict=True):
        cost = command("build-db", folder, "--db", folder / "built.duckdb")
        figures.append((cost.seconds, cost.peak, (folder / "built.duckdb").stat().st_size))
        shutil.rmtree(folder)
        shape = f"{concepts:,} concepts, {crowded:,} with 100 names or more, the largest with {most:,}"
        yield Row(f"Build {names:,} generated names ({shape})", _costs(*figures[-1]))
    counts = [shape[0] for shape in shapes]
    kinds = {"time": duration, "peak memory": size, "the file": size}
    for (kind, show), small, large in zip(kinds.items(), *figures, strict=True):
        # The same allowance over linear growth as in the scaling row. Quadratic growth would be 16.
        work = f"Build 4 times the generated names: {kind}"
        yield compared(work, large, small, f"{counts[0]:,} names", at_most=6, show=show)
    # Memory stops growing at the build's limit, so it is not extrapolated.
    seconds, _, disk = (
        extrapolated(counts, values, FULL_UMLS_NAMES) for values in zip(*figures, strict=True)
    )
    yield Row(
        f"Build {FULL_UMLS_NAMES:,} such names: extrapolated", f"{duration(seconds)}, {size(disk)} on disk"
    )


def extrapolated(counts, values, count):
    """The higher of the straight line and the power law through two measurements."""
    (few, many), (small, large) = counts, values
    line = large + (large - small) / (many - few) * (count - many)
    power = large * (count / many) ** math.log(large / small, many / few)
    return max(line, power)


def _costs(seconds, peak, disk):
    return f"{duration(seconds)}, {size(peak)} of memory, {size(disk)} on disk"
