#!/usr/bin/env python3
"""Measures a site's model on the twelve kernels of programs/sizes.cu, each at twelve sizes. The parts are:

search    tries every variant on this GPU, into the store in --work; take that folder to a second GPU and repeat it
evaluate  predicts each stored size and GPU from the others; needs no GPU
live      runs the kernels at new sizes, with a copy of that store and with an empty one
speed     times `gputune predict` on a made-up store with more than a model reads; needs that store, and no GPU

The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bench import Result, find_device, judge
from program import GTPP, ROOT, TREE

SOURCE = ROOT / "tests/benchmarks/programs/sizes.cu"
MOST_SIZE_ERROR, MOST_LOSS, LEAST_HELD, MOST_DEVICE_ERROR = 0.1, 0.03, 0.9, 0.2
NEW_SIZE_FACTOR = "0.85"


def output_of(store: Path, *words: str | Path, **settings: str) -> str:
    environment = os.environ | {"GPUTUNE_DIR": str(store), "GPUTUNE_BUDGET": "60", "GPUTUNE_COUNTERS": "off"} | settings
    return subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(work: Path) -> Path:
    """Once, since other flags would make it other code to the store."""
    device = find_device()
    if not device:
        sys.exit("there is no GPU")
    if not (work / "sizes").exists():
        output_of(work / "store", GTPP, "-O2", f"-arch={device.architecture}", SOURCE, "-o", work / "sizes")
    return work / "sizes"


def run_kernels(program: Path, store: Path, *arguments: str, **settings: str) -> list[Result]:
    entries: list[Result] = []
    for kernel in output_of(store, program).split():
        if output_of(store, program, kernel, *arguments, GPUTUNE_LOG="quiet", **settings).split() != ["PASS"]:
            sys.exit(f"{kernel} did not print PASS")
        entries += json.loads(output_of(store, TREE / "bin/gputune", "log", "--json"))["sites"]
    return entries


def search(work: Path) -> bool:
    entries = run_kernels(build(work), work / "store", GPUTUNE_SEARCH="exhaustive")
    return judge(all(entry["complete"] for entry in entries), f"{len(entries)} shapes are searched to the end")


def evaluate(work: Path) -> bool:
    command = [str(TREE / "bin/gputune"), "predict", "--evaluate"]
    print(output_of(work / "store", *command))
    tables = json.loads(output_of(work / "store", *command, "--json"))
    sizes, devices = tables["sizes"]["all"], tables["devices"]["all"]
    is_ahead = sizes["time_error"] < sizes["nearest_time_error"] and sizes["loss"] < sizes["nearest_loss"]
    verdicts = [
        judge(sizes["time_error"] <= MOST_SIZE_ERROR, f"a size's time error, target {MOST_SIZE_ERROR:.0%}"),
        judge(sizes["loss"] <= MOST_LOSS, f"the choice's loss, target {MOST_LOSS:.0%}"),
        judge(sizes["held"] >= LEAST_HELD, f"intervals that hold, target {LEAST_HELD:.0%}"),
        judge(is_ahead, "ahead of the nearest size in both"),
        judge(
            devices["shapes"] and devices["time_error"] <= MOST_DEVICE_ERROR,
            f"a GPU's time error, target {MOST_DEVICE_ERROR:.0%}; it takes a search on two",
        ),
    ]
    return all(verdicts)


def loss_of(entry: Result, searched: Result) -> float:
    """By the times of the run that has tried all."""
    times = {str(variant["config"]): variant["time_us"] for variant in searched["variants"] if variant["time_us"]}
    return float(times.get(str(entry["best"]["config"]), searched["original"]["time_us"]) / min(times.values()))


def live(work: Path) -> bool:
    program = build(work)
    with tempfile.TemporaryDirectory() as scratch:
        warm = run_kernels(program, shutil.copytree(work / "store", Path(scratch, "warm")), NEW_SIZE_FACTOR)
        cold = run_kernels(program, Path(scratch, "cold"), NEW_SIZE_FACTOR, GPUTUNE_PREDICT="off")
    pairs = [pair for pair in zip(warm, cold, strict=True) if pair[0]["decision"] == "predicted"]
    if not pairs:
        return judge(False, "no decision was predicted")
    print(f"{len(pairs)} of {len(warm)} shapes were predicted. For those, in all:")
    for field in "trials_run", "tuning_s":
        predicted, searched = (sum(pair[side][field] for pair in pairs) for side in (0, 1))
        print(f"  {field}: {predicted:.4g}, against {searched:.4g} in a search")
    loss = statistics.geometric_mean(loss_of(*pair) for pair in pairs) - 1
    return judge(loss <= MOST_LOSS, f"the choices are {loss:.1%} slower than the best, target {MOST_LOSS:.0%}")


def add_large_site(database: sqlite3.Connection) -> None:
    """300 searches of 1,500 trials each, in a space of 16 params."""
    draw = random.Random(0)
    params = {f"p{index}": [1, 2, 4] for index in range(16)}
    (text,) = database.execute("SELECT situation FROM lessons").fetchone()
    for lesson in range(300):
        context, size = draw.randbytes(16), 1000.0 * 1.02**lesson
        situation = json.dumps(json.loads(text) | {"sizes": [["n", size]]})
        row = (context, bytes(16), situation, json.dumps(params))
        database.execute("INSERT INTO lessons VALUES (?, ?, 'large', '', ?, ?, 1)", row)
        for _ in range(1500):
            config = {name: draw.choice(values) for name, values in params.items()}
            traits = json.dumps([draw.randrange(32, 256) for _ in range(16)])
            result = (context, json.dumps(config), size * sum(config.values()), traits)
            database.execute("INSERT OR IGNORE INTO results VALUES (?, ?, 'ok', ?, '', NULL, 1, 0, ?)", result)


def speed(work: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        store = shutil.copytree(work / "store", Path(scratch, "store"))
        with closing(sqlite3.connect(store / "store.sqlite")) as database, database:
            add_large_site(database)
        times_s = {}
        for site, size in ("matmul", "n=1000"), ("large", "n=20000"):
            began_s = time.monotonic()
            output_of(store, TREE / "bin/gputune", "predict", site, size)
            times_s[site] = time.monotonic() - began_s
    finding = ", ".join(f"{site} {time_s:.3f} s" for site, time_s in times_s.items())
    return judge(max(times_s.values()) < 1, f"reading, training and answering take {finding}; target 1 s")


def main() -> int:
    parts = {part.__name__: part for part in (search, evaluate, live, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--work", type=Path, default=ROOT / "build/prediction")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    verdicts = [parts[part](options.work.resolve()) for part in options.parts]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
