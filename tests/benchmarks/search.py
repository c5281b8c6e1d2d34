#!/usr/bin/env python3
"""Counts the trials that the search needs on recorded spaces, with `gputune tune --replay`.

A count takes in the original, the failures, and the first variant within 5% of the fastest in the file. It measures the
tree in build/, or the one in GPUTUNE_TREE. The exit status is 1 if a target is missed.
"""

import argparse
import csv
import gzip
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TREE = Path(os.environ.get("GPUTUNE_TREE", Path(__file__).resolve().parents[2] / "build")).resolve()
NEAR, VERY_NEAR = 1.05, 1.02
FIRST_CAP, CAP = 60, 400
MOST_TRIALS, LEAST_SAVING, LEAST_SHARE_VERY_NEAR = 28, 0.2, 0.9
# Published spaces that stay out of the mean, since they cannot tell strategies apart.
HARD = ("convolution_a100", "convolution_w6600")
EASY = ("dedispersion_a4000", "ktt-coulomb_rtx2080ti")


@dataclass(frozen=True)
class Space:
    path: Path
    name: str
    rows: int
    best_us: float
    has_counters: bool


def read_space(path: Path) -> Space:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        rows = list(csv.DictReader(file))
    best_ms = min(float(row["time_ms"]) for row in rows if row["status"] == "ok")
    has_counters = any(column.startswith("counter:") for column in rows[0])
    return Space(path, path.name.rsplit("_", 1)[0], len(rows), 1000 * best_ms, has_counters)


def replay(space: Space, seed: int, cap: int | None, counters: str = "auto", after: Sequence[Path] = ()) -> list[float]:
    """Each trial's time over the best in the file, in the order tried."""
    command = [str(TREE / "bin/gputune"), "tune", "--replay", str(space.path), "--seed", str(seed)]
    command += ["--max-trials", str(cap)] if cap else []
    command += [f"--after={path}" for path in after]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"GPUTUNE_DIR": folder, "GPUTUNE_COUNTERS": counters}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"gputune ended with status {result.returncode}:\n{result.stderr}")
    variants = json.loads(result.stdout)["sites"][0]["variants"]
    return [variant["time_us"] / space.best_us if variant["status"] == "ok" else math.inf for variant in variants]


def trials_to_near(space: Space, seed: int, counters: str, after: Sequence[Path] = ()) -> float:
    """A longer run begins as a shorter one does, so only the seeds that need it get one."""
    for cap in FIRST_CAP, CAP:
        for trial, ratio in enumerate(replay(space, seed, cap, counters, after), 1):
            if ratio <= NEAR:
                return trial
    return math.inf


def verdict(text: str, is_met: bool) -> bool:
    print(f"{text}: {'met' if is_met else 'MISSED'}\n")
    return is_met


def finds_soon(trials: dict[Space, list[float]]) -> bool:
    print(f"{'trials to within 5%':<28}{'rows':>7}{'median':>8}{'most':>6}{f'within {CAP}':>12}")
    for space, counts in trials.items():
        hits = f"{sum(count <= CAP for count in counts)}/{len(counts)}"
        print(f"{space.name:<28}{space.rows:>7}{statistics.median(counts):>8g}{max(counts):>6g}{hits:>12}")
    medians = {space.name: statistics.median(counts) for space, counts in trials.items()}
    ranking = [median for name, median in medians.items() if name not in HARD + EASY] or list(medians.values())
    mean = statistics.geometric_mean(ranking)
    text = f"geometric mean of {len(ranking)} medians {mean:.1f}, target {MOST_TRIALS}; every median within {CAP}"
    return verdict(text, mean <= MOST_TRIALS and max(medians.values()) <= CAP)


def counters_pay(trials: dict[Space, list[float]], seeds: range) -> bool:
    spaces = [space for space in trials if space.has_counters and space.name not in EASY]
    if not spaces:
        return True
    print(f"{'median trials':<28}{'without counters':>17}{'with':>6}")
    ratios = []
    for space in spaces:
        without = statistics.median(trials_to_near(space, seed, "off") for seed in seeds)
        with_counters = statistics.median(trials[space])
        ratios.append(with_counters / min(without, CAP))
        print(f"{space.name:<28}{without:>17g}{with_counters:>6g}")
    saving = 1 - statistics.geometric_mean(ratios)
    text = f"{saving:.0%} fewer with counters, target {LEAST_SAVING:.0%}; never more"
    return verdict(text, saving >= LEAST_SAVING and max(ratios) <= 1)


def stops_well(spaces: list[Space], seeds: range) -> bool:
    print(f"{'left to stop by itself':<28}{'median trials':>14}{'within 2%':>11}{'worst':>8}")
    total = 0
    for space in spaces:
        runs = [replay(space, seed, None) for seed in seeds]
        hits = sum(min(run) <= VERY_NEAR for run in runs)
        total += hits
        length, worst = statistics.median(len(run) for run in runs), max(1, *(min(run) for run in runs)) - 1
        print(f"{space.name:<28}{length:>14g}{f'{hits}/{len(runs)}':>11}{worst:>8.1%}")
    share = total / (len(spaces) * len(seeds))
    return verdict(f"{share:.0%} of runs within 2%, target {LEAST_SHARE_VERY_NEAR:.0%}", share >= LEAST_SHARE_VERY_NEAR)


def read_paths_and_seeds(parser: argparse.ArgumentParser) -> tuple[list[Path], range]:
    parser.add_argument("folder", type=Path, help="of spaces named KERNEL_DEVICE_SIZE.csv or .csv.gz")
    parser.add_argument("--seeds", type=int, default=21, help="how many runs of each space")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    return sorted(options.folder.glob("*.csv*")), range(options.first_seed, options.first_seed + options.seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    paths, seeds = read_paths_and_seeds(parser)
    spaces = [read_space(path) for path in paths]
    if not spaces or not seeds:
        parser.error("there is nothing to run: no spaces in the folder, or no seeds")
    trials = {space: [trials_to_near(space, seed, "auto") for seed in seeds] for space in spaces}
    verdicts = [finds_soon(trials), counters_pay(trials, seeds), stops_well(spaces, seeds)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
