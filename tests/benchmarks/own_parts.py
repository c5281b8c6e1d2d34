"""The parts of the tuning benchmark in which gputune tunes, from a cold build to the program's end."""

import math
import re
from collections import Counter
from pathlib import Path

from bench import Bench, Result
from comparison import (
    compare_counters,
    compare_exhaustive,
    compare_searches,
    describe_search,
    describe_searches,
    goal_us,
)
from kernels import Kernel, key_of
from program import GTPP, NVCC, Program
from stopwatch import Failure, Run

NOT_TRIED = ("infeasible", "duplicate", "skipped")


def build(bench: Bench, kernel: Kernel) -> Program:
    program = Program(bench, GTPP, kernel.path)
    print(f"  the build took {program.build.wall_s:.2f} s, CPU {program.build.cpu_s:.1f} s; the times below include it")
    return program


def totals(program: Program, run: Run, site: Result) -> Result:
    return {
        "wall_s": program.build.wall_s + run.wall_s,
        "cpu_s": program.build.cpu_s + run.cpu_s,
        "build_s": program.build.wall_s,
        "tuning_s": site["tuning_s"],
        "trials": site["trials_run"],
        "winner": key_of(site["best"]["config"]),
    }


def times_of(kernel: Kernel, site: Result) -> dict[str, float]:
    allowed = {key_of(config) for config in kernel.space}
    correct = [variant for variant in site["variants"] if variant["status"] in ("ok", "duplicate")]
    times_us = {key_of(variant["config"]): variant["time_us"] for variant in correct if variant["time_us"]}
    if not times_us or not times_us.keys() <= allowed:
        raise Failure("gputune timed nothing, or variants that the peer's space lacks")
    return times_us


def tune_all(bench: Bench, kernel: Kernel, program: Program, counters: str) -> tuple[Result, Result]:
    """The run's figures and its entry in the log."""
    program.forget_runs()
    run = program.run(search="exhaustive", budget=bench.options.exhaustive_budget, counters=counters)
    site = program.sites()[0]
    figures = totals(program, run, site)
    statuses = ", ".join(f"{count} {name}" for name, count in Counter(v["status"] for v in site["variants"]).items())
    print(f"  {figures['wall_s']:.2f} s, CPU {figures['cpu_s']:.1f} s, for {len(kernel.space)} variants: {statuses}")
    return figures, site


def exhaustive(bench: Bench, kernel: Kernel) -> bool:
    # The first call of nvcc on a machine waits for the disk, as the peer's first import does.
    Program(bench, NVCC, kernel.path)
    program = build(bench, kernel)
    runs = [tune_all(bench, kernel, program, "auto") for _ in range(bench.options.exhaustive_runs)]
    if not all(site["complete"] for _, site in runs):
        raise Failure("the budget ran out; raise --exhaustive-budget")
    bench.save("exhaustive", kernel.name, {"runs": [figures for figures, _ in runs]})
    return compare_exhaustive(bench, kernel)


def record_space(bench: Bench, kernel: Kernel, program: Program, device: str) -> None:
    name = f"{kernel.name}_{re.sub(r'[^a-z0-9]', '', device.lower().removeprefix('nvidia'))}_{kernel.n}.csv"
    program.export(Path(bench.options.work, name).resolve())


def survey(bench: Bench, kernel: Kernel) -> bool:
    program = build(bench, kernel)
    figures, site = tune_all(bench, kernel, program, "off")
    times_us = times_of(kernel, site)
    bench.save("survey", kernel.name, figures | {"times_us": times_us})
    record_space(bench, kernel, program, site["device"])
    ordered_us, goal = sorted(times_us.values()), goal_us(times_us)
    print(
        f"  best {ordered_us[0]:.1f} us, median {ordered_us[len(ordered_us) // 2]:.1f}, worst {ordered_us[-1]:.1f}; "
        f"{sum(time_us <= goal for time_us in ordered_us)} of {len(ordered_us)} timed variants are within 5%"
    )
    if not site["complete"]:
        raise Failure("the budget ran out, so the saved survey has gaps; raise --exhaustive-budget")
    return True


def first_hit(site: Result, times_us: dict[str, float], zero_at_s: float) -> Result:
    tried = [
        variant | {"tried_at_s": moment}
        for variant, moment in zip(site["variants"], site["tried_at_s"])
        if moment and variant["status"] not in NOT_TRIED
    ]
    if not tried:
        raise Failure("the log gives no `tried_at_s`")
    goal = goal_us(times_us)
    for count, variant in enumerate(sorted(tried, key=lambda variant: variant["tried_at_s"]), 1):
        if variant["status"] == "ok" and times_us.get(key_of(variant["config"]), math.inf) <= goal:
            return {"hit_s": variant["tried_at_s"] - zero_at_s, "hit_trials": count}
    return {}


def search_once(program: Program, times_us: dict[str, float], seed: int, counters: str) -> Result:
    program.forget_runs()
    run = program.run(seed=seed, counters=counters)
    site = program.sites()[0]
    return totals(program, run, site) | first_hit(site, times_us, run.started_at_s - program.build.wall_s)


def search(bench: Bench, kernel: Kernel) -> bool:
    times_us = bench.need("survey", kernel.name)["times_us"]
    program = build(bench, kernel)
    runs: dict[str, list[Result]] = {"auto": [], "off": []}
    # No seed is used twice, so that the winners are independent samples for `quality`.
    for seed, counters in enumerate(list(runs) * bench.options.runs, 1):
        runs[counters].append(search_once(program, times_us, seed, counters))
        print(f"  seed {seed:2}, counters {counters:4}: {describe_search(runs[counters][-1])}")
    bench.save("search", kernel.name, {"runs": runs})
    for counters in runs:
        print(f"  median, counters {counters:4}: {describe_searches(runs[counters])}")
    return all([compare_counters(runs), compare_searches(bench, kernel)])
