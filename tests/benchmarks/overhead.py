"""What a tuned program pays once tuning is over: for each launch, and for the first launch of a process."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from bench import Bench, judge
from kernels import CONVOLUTION, PROGRAMS
from program import GTPP, NVCC, Program, numbers_after
from stopwatch import Failure

LAUNCH_SOURCES = (PROGRAMS / "launch.cu", PROGRAMS / "counting.c")
START_UP_SOURCES = {"small": LAUNCH_SOURCES, "large": (CONVOLUTION.path,)}
LAUNCH_ROUNDS, WARM_UP_ROUNDS = 320, 20
LAUNCH_SHARE, LAUNCH_LIMIT_NS = 0.03, 100
CALLS_NOISE = 0.05  # for each launch; the driver does some work only once in many launches
START_UP_LIMIT_MS = 10
MOST_TUNING_RUNS = 4


def tuned_program(bench: Bench, sources: tuple[Path, ...], *arguments: str) -> Program:
    """It is built only once, so the winner of a large space is still one that was compiled on demand."""
    program = Program(bench, GTPP, *sources)
    for _ in range(MOST_TUNING_RUNS):
        program.run(*arguments, budget=30)
        if all(site["complete"] for site in program.sites()):
            return program
    raise Failure(f"tuning is not complete after {MOST_TUNING_RUNS} runs")


def check_winners_ran(program: Program) -> None:
    for site in program.sites():
        if site["decision"] != "cached" or site["best"]["config"] == site["original"]["config"]:
            raise Failure(f"{site['name']} did not run a stored winner: {site['decision']}, {site['best']['config']}")


def judge_launch(way: str, extra: list[float], plain_ns: float) -> bool:
    extra_ns, allocations, locks = extra
    cost = f"{way}: {extra_ns:+.0f} ns, {extra_ns / plain_ns:+.1%}; the target is 3% or {LAUNCH_LIMIT_NS} ns"
    calls = f"{way}: {allocations:+.2f} allocations and {locks:+.2f} locks; the target is none"
    is_cheap = judge(extra_ns <= max(LAUNCH_SHARE * plain_ns, LAUNCH_LIMIT_NS), cost)
    return judge(max(allocations, locks) <= CALLS_NOISE, calls) and is_cheap


def launch(bench: Bench, subject: str) -> bool:
    program = tuned_program(bench, LAUNCH_SOURCES, "1")
    run = program.run(str(LAUNCH_ROUNDS))
    check_winners_ran(program)
    # Each way's times, allocations and locks, by round.
    columns = {
        way: list(zip(*numbers_after(way, run)[WARM_UP_ROUNDS:])) for way in ("plain", "compiled_in", "on_demand")
    }
    plain = columns.pop("plain")
    plain_ns, allocations, locks = map(statistics.median, plain)
    print(f"  plain: {plain_ns:.0f} ns, {allocations:.2f} allocations and {locks:.2f} locks for each launch")
    extras = {way: [median_excess(*pair) for pair in zip(columns[way], plain)] for way in columns}
    bench.save("launch", subject, {"plain": [plain_ns, allocations, locks], "extra": extras})
    return all([judge_launch(way, extra, plain_ns) for way, extra in extras.items()])


def median_excess(values: Sequence[float], baseline: Sequence[float]) -> float:
    """Pairs from the same round share the machine's drift."""
    return statistics.median(value - base for value, base in zip(values, baseline, strict=True))


def start_up(bench: Bench, size: str) -> bool:
    sources = START_UP_SOURCES[size]
    programs = {"plain": Program(bench, NVCC, *sources), "tuned": tuned_program(bench, sources)}
    times_ms: dict[str, list[float]] = {name: [] for name in programs}
    for number in range(bench.options.start_up_runs):
        for name in sorted(programs, reverse=number % 2 == 1):
            times_ms[name].append(numbers_after("first_launch_ns", programs[name].run())[0][0] / 1e6)
    check_winners_ran(programs["tuned"])
    bench.save("start-up", size, {"times_ms": times_ms})
    for name, times in times_ms.items():
        print(
            f"  {name}: the first launch takes {statistics.median(times):.2f} ms ({min(times):.2f} to {max(times):.2f})"
        )
    extra_ms = median_excess(times_ms["tuned"], times_ms["plain"])
    return judge(extra_ms <= START_UP_LIMIT_MS, f"{extra_ms:+.2f} ms; the target is {START_UP_LIMIT_MS} ms")
