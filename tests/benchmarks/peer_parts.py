"""The parts of the tuning benchmark that run Kernel Tuner, each time in a new process."""

import functools
import json
import math
import multiprocessing
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

from bench import Bench, Result, cold_environment
from comparison import compare_exhaustive, compare_searches, describe_search, goal_us
from kernels import Kernel
from peer import Request
from stopwatch import Failure, measure

PEER = Path(__file__).resolve().with_name("peer.py")
# PyCUDA is left out: it starts nvcc for each variant. `--minimal` spares NVRTC declarations that few kernels use.
SETTINGS = [(back_end, ["--no-cache", *more]) for back_end in ("nvcuda", "cupy") for more in ([], ["--minimal"])]
CALIBRATION_TRIALS = 7
TYPICAL_TRIALS = 100  # what a setting's start-up is weighed against
# Processes that create their CUDA contexts at the same moment wait for each other.
STAGGER_S = 0.6
# All that need no further package.
STRATEGIES = """
    adaptive_tabu_greywolf basinhopping bayes_opt diff_evo dual_annealing firefly_algorithm genetic_algorithm greedy_ils
    greedy_mls hybrid_vndx minimize mls ordered_greedy_mls pso random_sample simulated_annealing
""".split()  # noqa: SIM905


def ask(request: Request, folder: Path, delay_s: float = 0) -> Result:
    """The peer's answer and what it cost, or under "failure" why there is none."""
    (folder / "request.json").write_text(json.dumps(asdict(request)))
    # A strategy's idle BLAS threads would spin, and hold up the runs beside it.
    environment = cold_environment(folder) | {"CUPY_CACHE_IN_MEMORY": "1", "OMP_NUM_THREADS": "1"}
    limit_s = 60 + request.limit_s * max(1, request.simulated_seeds)
    time.sleep(delay_s)
    try:
        run = measure([sys.executable, PEER, "request.json", "answer.json"], folder, environment, limit_s)
    except Failure as failure:
        return {"failure": str(failure)}
    answer: Result = json.loads((folder / "answer.json").read_text())
    trials_s = [tried_at_s - run.started_at_s for tried_at_s in answer.pop("tried_at_s", [])]
    return answer | {"trials_s": trials_s, "wall_s": run.wall_s, "cpu_s": run.cpu_s}


def ask_all(bench: Bench, requests: list[Request], stagger_s: float = STAGGER_S) -> Iterator[Result]:
    """Each measurement has a parent of its own, which keeps their CPU times apart."""
    jobs = bench.options.peer_jobs
    delays_s = [stagger_s * number if number < jobs else 0 for number in range(len(requests))]
    # Any other way to start them leaves a child behind, for which each later measurement would wait.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        yield from pool.map(ask, requests, [bench.new_folder() for _ in requests], delays_s)


def answered(answer: Result) -> Result:
    if "failure" in answer:
        raise Failure(answer["failure"])
    return answer


@functools.cache
def import_once(module: str) -> None:
    """The first import on a machine waits for the disk and compiles bytecode, which is no part of tuning."""
    code = "import peer, sys; peer.import_without_torch(); __import__(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, f"kernel_tuner.{module}"], cwd=PEER.parent, capture_output=True)


def describe_setting(setting: Result) -> str:
    return " ".join([setting["back_end"], *setting["compiler_options"]])


def costs_of(request: Request, trials_s: list[float]) -> Result:
    trial_s = (trials_s[-1] - trials_s[0]) / (len(trials_s) - 1)
    setting = {"back_end": request.back_end, "compiler_options": request.compiler_options}
    return setting | {"trial_s": trial_s, "start_s": trials_s[0] - trial_s}


def calibrate(bench: Bench, kernel: Kernel) -> bool:
    sample = random.Random(0).sample(kernel.space, CALIBRATION_TRIALS)
    requests = [Request(kernel.name, sample, 30, back_end, options) for back_end, options in SETTINGS]
    for request in requests:
        import_once(f"backends.{request.back_end}")
    usable = []
    for request, answer in zip(requests, ask_all(bench, requests)):
        name = describe_setting(asdict(request))
        if len(answer.get("trials_s", [])) != len(sample):
            print(f"  {name}: unusable: {answer.get('failure', 'variants failed').strip()[-500:]}")
            continue
        usable.append(costs_of(request, answer["trials_s"]))
        print(f"  {name}: {usable[-1]['start_s']:.2f} s to start, {usable[-1]['trial_s']:.3f} s for each variant")
    if not usable:
        raise Failure("no back end works; this Python needs kernel-tuner and cuda-bindings")
    fastest = min(usable, key=lambda costs: costs["start_s"] + TYPICAL_TRIALS * costs["trial_s"])
    print(f"  fastest: {describe_setting(fastest)}")
    bench.save("calibrate", kernel.name, fastest | {"usable": usable})
    return True


def live_request(bench: Bench, kernel: Kernel, limit_s: float) -> Request:
    setting = bench.need("calibrate", kernel.name)
    import_once(f"backends.{setting['back_end']}")
    return Request(kernel.name, kernel.space, limit_s, setting["back_end"], setting["compiler_options"])


def exhaustive(bench: Bench, kernel: Kernel) -> bool:
    answer = answered(ask(live_request(bench, kernel, bench.options.peer_exhaustive_cap), bench.new_folder()))
    trials = len(answer["trials_s"])
    print(f"  {answer['wall_s']:.1f} s, CPU {answer['cpu_s']:.1f} s, for {trials} of {len(kernel.space)} variants")
    bench.save("peer-exhaustive", kernel.name, answer | {"is_complete": trials == len(kernel.space)})
    return compare_exhaustive(bench, kernel)


def choose(bench: Bench, kernel: Kernel) -> bool:
    times_us = bench.need("survey", kernel.name)["times_us"]
    simulation = Request(
        kernel.name,
        kernel.space,
        bench.options.simulated_cap,
        times_us=times_us,
        goal_us=goal_us(times_us),
        simulated_seeds=bench.options.simulated_seeds,
        simulated_trial_s=bench.need("calibrate", kernel.name)["trial_s"],
    )
    requests = [replace(simulation, strategy=strategy) for strategy in STRATEGIES]
    medians_s = {}
    for strategy, answer in zip(STRATEGIES, ask_all(bench, requests, stagger_s=0)):
        if "failure" in answer:
            print(f"  {strategy:24} fails: {answer['failure'].splitlines()[-1]}")
            continue
        hit_s, trials = (statistics.median(run[name] for run in answer["runs"]) for name in ("hit_s", "trials"))
        print(f"  {strategy:24} median {hit_s:5.1f} s, {trials:.0f} trials")
        medians_s[strategy] = hit_s
    if math.isinf(min(medians_s.values(), default=math.inf)):
        raise Failure("no strategy gets there with most seeds; raise --simulated-cap")
    best = min(medians_s, key=lambda strategy: medians_s[strategy])
    print(f"  best: {best}")
    bench.save("choose", kernel.name, {"strategy": best, "medians_s": medians_s})
    # The one that failed might have been the best.
    return len(medians_s) == len(STRATEGIES)


def search(bench: Bench, kernel: Kernel) -> bool:
    times_us = bench.need("survey", kernel.name)["times_us"]
    strategy = bench.need("choose", kernel.name)["strategy"]
    import_once("strategies.bayes_opt")  # which imports all that the other strategies do
    request = live_request(bench, kernel, bench.options.peer_search_cap)
    request = replace(request, strategy=strategy, times_us=times_us, goal_us=goal_us(times_us))
    runs = []
    for answer in ask_all(bench, [replace(request, seed=seed) for seed in range(bench.options.peer_runs)]):
        trials_s = answered(answer)["trials_s"]
        hit = {"hit_s": trials_s[-1], "hit_trials": len(trials_s)} if answer["has_hit"] else {}
        runs.append(hit | {"trials": len(trials_s), "wall_s": answer["wall_s"], "cpu_s": answer["cpu_s"]})
        print(f"  {strategy}: {describe_search(runs[-1])}")
    bench.save("peer-search", kernel.name, {"strategy": strategy, "jobs": bench.options.peer_jobs, "runs": runs})
    return compare_searches(bench, kernel)
