"""Runs Kernel Tuner as REQUEST.json says, live or in its simulation mode, and writes ANSWER.json.

usage: peer.py REQUEST.json ANSWER.json

In a search the peer is told each variant's surveyed time. It still compiles, checks and times the variant, but one
timed launch is enough, and neither noise nor another process on the GPU can mislead it.
"""

import contextlib
import json
import math
import random
import signal
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from kernels import KERNELS, Config, Kernel, key_of

# These end after 100 trials unless they are given a number.
SHORT_STRATEGIES = ("bayes_opt", "greedy_ils", "greedy_mls", "mls", "ordered_greedy_mls")
LONG_SEARCH_TRIALS = 400


@dataclass(frozen=True)
class Request:
    kernel: str
    space: list[Config]
    limit_s: float
    back_end: str = "nvcuda"
    compiler_options: list[str] = field(default_factory=list)
    strategy: str = "brute_force"
    seed: int = 0
    times_us: dict[str, float] = field(default_factory=dict)
    goal_us: float = 0
    simulated_seeds: int = 0  # none makes the run live
    simulated_trial_s: float = 0


class Finished(BaseException):
    """Passes through Kernel Tuner's handlers, which take an Exception for a failed variant."""


def finish(*_: object) -> None:
    raise Finished


class Watcher:
    """Sees each result as one of Kernel Tuner's metrics, and ends the search at the goal or the limit."""

    def __init__(self, request: Request, after_trial: Callable[[], None] = lambda: None) -> None:
        self.request, self.after_trial = request, after_trial
        self.tried_at_s: dict[str, float] = {}
        self.has_hit = False
        self.started_at_s = time.time()

    def elapsed_s(self) -> float:
        return time.time() - self.started_at_s + len(self.tried_at_s) * self.request.simulated_trial_s

    def see(self, result: dict[str, Any]) -> float:
        key = key_of({name: int(result[name]) for name in KERNELS[self.request.kernel].params})
        time_us = self.request.times_us.get(key, 1000 * float(result["time"]))
        if key not in self.tried_at_s:
            self.tried_at_s[key] = time.time()
            self.after_trial()
        self.has_hit = time_us <= self.request.goal_us
        if self.has_hit or self.elapsed_s() > self.request.limit_s:
            raise Finished
        return time_us / 1000


class Restarting:
    """A strategy that starts another again whenever it ends by itself. What was measured stays in the cache."""

    def __init__(self, name: str) -> None:
        self.strategy = import_module("kernel_tuner.interface").strategy_map[name]

    def tune(self, space: Any, runner: Any, options: Any) -> None:
        while True:
            options["budget"] = import_module("kernel_tuner.util").TuningBudget(None, space.size)
            self.strategy.tune(space, runner, options)


def with_block(kernel: Kernel, config: Config) -> Config:
    """Kernel Tuner takes the block's size from params, so a size that is computed becomes one."""
    return config | {name: kernel.evaluate(name, config) for name in kernel.block if name not in config}


def launch_options(kernel: Kernel) -> dict[str, Any]:
    code = kernel.device_code(without=[*kernel.params, *kernel.block])
    divisors = {f"grid_div_{axis}": [kernel.in_python(size)] for axis, size in zip("xy", kernel.block_extent)}
    return divisors | {
        "kernel_name": kernel.function,
        "kernel_source": code,
        "problem_size": [kernel.evaluate(size) for size in kernel.extent],
        "block_size_names": list(kernel.block),
        "quiet": True,
    }


def space_options(kernel: Kernel, space: list[Config]) -> dict[str, Any]:
    """The restriction is the list of variants itself, so that the space is surely the same as gputune's."""
    configs = [with_block(kernel, config) for config in space]
    allowed = {tuple(config.values()) for config in configs}
    return {
        "tune_params": {name: sorted({config[name] for config in configs}) for name in configs[0]},
        "restrictions": [import_module("constraint").FunctionConstraint(lambda *values: values in allowed)],
    }


def tune(request: Request, watcher: Watcher, **options: Any) -> None:
    kernel = KERNELS[request.kernel]
    options |= launch_options(kernel) | space_options(kernel, request.space)
    if request.strategy != "brute_force":
        options["strategy"] = Restarting(request.strategy)
    if request.strategy in SHORT_STRATEGIES:
        options["strategy_options"] = {"max_fevals": LONG_SEARCH_TRIALS}
    random.seed(request.seed)
    import_module("numpy").random.seed(request.seed)
    # For a strategy that spins without trying anything.
    signal.signal(signal.SIGALRM, finish)
    signal.setitimer(signal.ITIMER_REAL, request.limit_s)
    with contextlib.suppress(Finished):
        import_module("kernel_tuner").tune_kernel(
            metrics={"judged": watcher.see}, objective="judged", objective_higher_is_better=False, **options
        )
    signal.setitimer(signal.ITIMER_REAL, 0)


def prepare_back_end(name: str) -> None:
    if name == "cupy":
        # CuPy's UUID of a device need not have 16 bytes, which Kernel Tuner's report of its environment insists on.
        vars(import_module("kernel_tuner.backends.cupy"))["uuid"] = SimpleNamespace(UUID=dict)
    else:
        # It would import CuPy only to see whether an argument is one of its arrays.
        vars(import_module("kernel_tuner.util"))["_get_cupy"] = lambda: None


def run_live(request: Request) -> dict[str, Any]:
    prepare_back_end(request.back_end)
    kernel = KERNELS[request.kernel]
    data = import_module("peer_data").DeviceData(kernel)
    options = {
        "arguments": data.arguments,
        "cmem_args": data.constants or None,
        "lang": request.back_end,
        "compiler_options": request.compiler_options,
    }
    original = with_block(kernel, kernel.original)
    import_module("kernel_tuner").run_kernel(params=original, **options, **launch_options(kernel))
    data.keep_as_expected()
    watcher = Watcher(request, data.poison)
    tune(request, watcher, answer=[None] * len(data.arguments), verify=data.verify, iterations=1, **options)
    return {"tried_at_s": list(watcher.tried_at_s.values()), "has_hit": watcher.has_hit}


def write_cache(request: Request, path: Path) -> None:
    kernel, entries = KERNELS[request.kernel], {}
    for config in request.space:
        time_us = request.times_us.get(key_of(config))
        outcome = {"time": time_us / 1000 if time_us else "RuntimeFailedConfig"}
        entries[",".join(map(str, config.values()))] = {**config, **outcome}
    heading = {"device_name": "survey", "kernel_name": kernel.function, "tune_params_keys": list(kernel.params)}
    path.write_text(json.dumps({**heading, "cache": entries}))


def simulate(request: Request) -> dict[str, Any]:
    """A seed's time is the strategy's own, its imports included, plus a live trial's for each trial."""
    cache = Path("cache.json")
    write_cache(request, cache)
    strategy, started_at_s = Restarting(request.strategy).strategy, time.time()
    assert strategy.tune  # which imports it
    import_s = time.time() - started_at_s
    runs: list[dict[str, float]] = []
    for seed in range(request.simulated_seeds):
        watcher = Watcher(request)
        tune(replace(request, seed=seed), watcher, arguments=[], lang="nvcuda", cache=cache, simulation_mode=True)
        hit_s = import_s + watcher.elapsed_s() if watcher.has_hit else math.inf
        runs.append({"hit_s": hit_s, "trials": len(watcher.tried_at_s)})
        if 2 * sum(math.isinf(run["hit_s"]) for run in runs) > request.simulated_seeds:
            break
    return {"runs": runs}


def import_without_torch() -> None:
    """Kernel Tuner imports PyTorch wherever it is installed, which takes seconds and is of no use here."""
    sys.modules["torch"] = None  # type: ignore[assignment]
    import_module("kernel_tuner")
    del sys.modules["torch"]  # SciPy would take the entry for PyTorch


def main() -> None:
    import_without_torch()
    # It warns of each address that is passed as a number.
    warnings.simplefilter("ignore")
    request = Request(**json.loads(Path(sys.argv[1]).read_text()))
    answer = simulate(request) if request.simulated_seeds else run_live(request)
    Path(sys.argv[2]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
