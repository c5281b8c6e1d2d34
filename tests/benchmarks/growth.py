#!/usr/bin/env python3
"""Measures a tuned program at two sizes, the second with ten times the sites, shapes, stored results or data.

Time runs from the first site to the last result. Memory is the growth of the program's peak over that span.
The exit status is 1 if either grows more than tenfold, with a margin for noise.
"""

import argparse
import shutil
import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from bench import Bench, find_device, judge
from kernels import PROGRAMS
from program import GTPP, Program, numbers_after
from stopwatch import Failure

GROWTH, MOST_GROWTH = 10, 11
RESULTS_OF_A_SHAPE = 20
SITE = """\
__global__ void lift{number}(int *values, long count) {{
    lift(values, count, {number} + 1);
}}
static void site{number}(int *values, long count, long mode) {{
#pragma gputune param(ITEMS: 1, 2, 4) key(mode) name(site{number})
    lift{number}<<<(count + 256 * ITEMS - 1) / (256 * ITEMS), 256>>>(values, count);
}}
"""


@dataclass(frozen=True)
class Size:
    sites: int = 1
    shapes: int = 1
    results: int = 0
    elements: int = 4096


SMALLER = {
    "sites": Size(sites=10),
    "shapes": Size(shapes=30),
    "results": Size(shapes=10, results=100_000),
    "elements": Size(elements=50_000_000),
}


def build(bench: Bench, sites: int) -> Program:
    folder = bench.new_folder()
    for name in ("growth.cu", "clock.h"):
        shutil.copy(PROGRAMS / name, folder)
    table = ", ".join(f"site{number}" for number in range(sites))
    functions = "".join(SITE.format(number=number) for number in range(sites))
    (folder / "sites.h").write_text(f"{functions}static void (*const sites[])(int *, long, long) = {{{table}}};\n")
    return Program(bench, GTPP, folder / "growth.cu")


def fill_store(program: Program, results: int) -> None:
    """With other shapes of the same site, which is the worst case for finding a neighbour's winner."""
    program.run("1", "4096", "-1", counters="off")
    with closing(sqlite3.connect(program.store / "store.sqlite")) as store, store:
        store.executescript(f"""
            CREATE TEMP TABLE numbers AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n
                LIMIT {results // RESULTS_OF_A_SHAPE}) SELECT i, randomblob(16) AS context FROM n;
            INSERT INTO results SELECT context, '{{"ITEMS":' || j || '}}', 'ok', j, NULL, NULL, 1, 0, NULL
                FROM numbers, (SELECT i AS j FROM numbers LIMIT {RESULTS_OF_A_SHAPE});
            INSERT INTO decisions SELECT numbers.context, family, space, site, device, shape, '{{"ITEMS":2}}',
                1, '', '', decided_at, '', 0 FROM numbers, (SELECT * FROM decisions LIMIT 1);
            INSERT INTO uses SELECT context, strftime('%s') FROM numbers;""")


def run_once(program: Program, size: Size, first_key: int, decision: str) -> list[float]:
    run = program.run(str(size.shapes), str(size.elements), str(first_key), counters="off", budget=600)
    decisions = [site["decision"] for site in program.sites()]
    if decisions != [decision] * size.sites * size.shapes:
        raise Failure(f"expected {size.sites * size.shapes} entries that are {decision}, not {set(decisions)}")
    time_ns, kibibytes = numbers_after("cost", run)[0]
    return [time_ns / 1e6, kibibytes / 1024]


def costs_of(bench: Bench, size: Size) -> dict[str, list[float]]:
    program = build(bench, size.sites)
    if size.results:
        fill_store(program, size.results)
    rounds = [
        {decision: run_once(program, size, number * size.shapes, decision) for decision in ("tuned", "cached")}
        for number in range(bench.options.runs)
    ]
    return {
        decision: [statistics.median(column) for column in zip(*(each[decision] for each in rounds))]
        for decision in rounds[0]
    }


def grows_in_step(bench: Bench, dimension: str) -> bool:
    smaller = SMALLER[dimension]
    count = getattr(smaller, dimension)
    print(f"{count:,} and {GROWTH * count:,} {dimension}", flush=True)
    small, large = costs_of(bench, smaller), costs_of(bench, replace(smaller, **{dimension: GROWTH * count}))
    verdicts = [
        judge(
            after <= MOST_GROWTH * before,
            f"{decision}: {before:.1f} and {after:.1f} {unit}, {after / max(before, 0.1):.1f} times",
        )
        for decision in small
        for before, after, unit in zip(small[decision], large[decision], ("ms", "MiB"))
    ]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3, help="of each size; medians are reported")
    parser.add_argument("--only", choices=SMALLER, action="append")
    options, device = parser.parse_args(), find_device()
    if not device:
        sys.exit("this benchmark needs a GPU")
    print(device.name)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, device, Path(scratch))
        try:
            verdicts = [grows_in_step(bench, dimension) for dimension in options.only or SMALLER]
        except Failure as failure:
            sys.exit(str(failure))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
