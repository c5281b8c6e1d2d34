#!/usr/bin/env python3
"""Times one exhaustive search on 1, 4 and 16 MPI ranks. The trials are simulated: each sleeps, and needs no GPU.

Times are wall times of the whole mpirun, with results stored as they arrive. The exit status is 1 unless 16 ranks
finish 13 times sooner than one. Then it finds how many reports a coordinator can take, with trials that take no time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TREE = Path(os.environ.get("GPUTUNE_TREE", ROOT / "build")).resolve()
TRIAL_MS = 50
TARGET = 13


def write_space(path: Path, side: int) -> None:
    rows = (f"{x},{y},{1 + abs(x - 9) / side + abs(y - 20) / side},ok\n" for x in range(side) for y in range(side))
    path.write_text("x,y,time_ms,status\n" + "".join(rows))


def search(space: Path, ranks: int, strategy: str, *options: str) -> tuple[float, dict[str, Any]]:
    """Returns the wall time, and the log's entry."""
    words = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    words += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", str(TREE / "bin/gputune"), "tune"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"GPUTUNE_DIR": folder, "GPUTUNE_SEARCH": strategy}
        began = time.perf_counter()
        log = subprocess.check_output([*words, "--replay", str(space), "--store", folder, *options], env=environment)
        return time.perf_counter() - began, json.loads(log)["sites"][0]


def measure_speedup(space: Path) -> float:
    times: dict[int, float] = {}
    for ranks in (1, 4, 16):
        times[ranks], entry = search(space, ranks, "exhaustive", "--trial-ms", str(TRIAL_MS))
        print(f"{ranks:2} ranks: {entry['trials_run']} trials in {times[ranks]:6.1f} s", end="")
        print(f" ({entry['tuning_s']:.1f} s after start-up), {times[1] / times[ranks]:.2f} times", flush=True)
    return times[1] / times[16]


def measure_coordinator(space: Path) -> None:
    for strategy, options in [("exhaustive", []), ("auto", ["--max-trials", "512"])]:
        entry = search(space, 16, strategy, *options)[1]
        rate = entry["trials_run"] / entry["tuning_s"]
        print(f"{strategy}: {rate:.0f} reports a second, enough for {rate * TRIAL_MS / 1e3:.0f} ranks at {TRIAL_MS} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=64, help="the space has its square of points (default 64)")
    with tempfile.TemporaryDirectory() as folder:
        space = Path(folder, "valley_simulated_1.csv")
        write_space(space, parser.parse_args().side)
        speedup = measure_speedup(space)
        measure_coordinator(space)
    return int(speedup < TARGET)


if __name__ == "__main__":
    sys.exit(main())
