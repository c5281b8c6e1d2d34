"""Holds the two tuners' saved results against the targets. Either side may have run first, or in another call."""

import math
import statistics

from bench import Bench, Result, judge
from kernels import Kernel

SPEEDUP = 10
NEAR_BEST = 1.05
NOISE = 1.1  # what the median of a few runs may differ by without counting as slower


def goal_us(times_us: dict[str, float]) -> float:
    return NEAR_BEST * min(times_us.values())


def median_of(runs: list[Result], name: str) -> float:
    """A run that never came near the best lacks the figures for that, and counts as endless."""
    return float(statistics.median(run.get(name, math.inf) for run in runs))


def describe_search(run: Result) -> str:
    hit = f"after {run['hit_s']:.2f} s and {run['hit_trials']:.0f} trials" if "hit_s" in run else "never"
    whole = f"{run['wall_s']:.2f} s, CPU {run['cpu_s']:.1f} s, {run['trials']:.0f} trials"
    return f"within 5% {hit}; in all {whole}"


def describe_searches(runs: list[Result]) -> str:
    medians = {name: median_of(runs, name) for name in ("hit_s", "hit_trials", "wall_s", "cpu_s", "trials")}
    finite = {name: value for name, value in medians.items() if math.isfinite(value)}
    return f"{describe_search(finite)} ({sum('hit_s' in run for run in runs)} of {len(runs)} runs got there)"


def judge_speedup(own_s: float, peer_s: float, is_peer_capped: bool) -> bool:
    ratio = f"{'over ' if is_peer_capped else ''}{peer_s / own_s:.1f}"
    times = f"{own_s:.2f} s against {peer_s:.2f} s{', where the peer was stopped' if is_peer_capped else ''}"
    return judge(peer_s >= SPEEDUP * own_s, f"{ratio} times sooner, {times}; the target is {SPEEDUP}")


def compare_exhaustive(bench: Bench, kernel: Kernel) -> bool:
    own, peer = (bench.find(part, kernel.name) for part in ("exhaustive", "peer-exhaustive"))
    if not own or not peer:
        print("  not compared: the other tuner has no result yet")
        return True
    print(f"  CPU {median_of(own['runs'], 'cpu_s'):.1f} s against {peer['cpu_s']:.1f} s")
    return judge_speedup(median_of(own["runs"], "wall_s"), peer["wall_s"], not peer["is_complete"])


def compare_searches(bench: Bench, kernel: Kernel) -> bool:
    own, peer = (bench.find(part, kernel.name) for part in ("search", "peer-search"))
    if peer:
        print(f"  median, {peer['strategy']}: {describe_searches(peer['runs'])}")
    if not own or not peer:
        print("  not compared: the other tuner has no result yet")
        return True
    # A run that was stopped would have needed longer than it ran.
    peer_s = statistics.median(run.get("hit_s", run["wall_s"]) for run in peer["runs"])
    return judge_speedup(median_of(own["runs"]["auto"], "hit_s"), peer_s, peer_s < median_of(peer["runs"], "hit_s"))


def compare_counters(runs: dict[str, list[Result]]) -> bool:
    with_s, without_s = (median_of(runs[counters], "hit_s") for counters in ("auto", "off"))
    finding = f"{with_s:.2f} s with counters, {without_s:.2f} s without; the target is no slower, give or take 10%"
    return judge(math.isfinite(with_s) and with_s <= NOISE * without_s, finding)
