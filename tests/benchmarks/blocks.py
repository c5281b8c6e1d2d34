#!/usr/bin/env python3
"""Measures the training data of the model of blocks, and writes it as CSV. It needs a GPU and ncu.

What it has measured stays in --work, and is not measured again. `make block-model` then learns from the file.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path

from bench import find_device
from program import NVCC, ROOT, TREE

SOURCE = ROOT / "tests/benchmarks/programs/blocks.cu"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
CAPACITY = ["multiprocessors", "resident_threads", "resident_blocks", "resident_registers", "resident_shared_bytes"]


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(work: Path) -> None:
    device = find_device()
    if not device:
        sys.exit("there is no GPU")
    flags = [NVCC, "-O2", f"-arch={device.architecture}", str(SOURCE)]
    output_of(*flags, "-o", work / "blocks")
    output_of(*flags, "-cubin", "-o", work / "blocks.cubin")
    (work / "times.txt").write_text(output_of(work / "blocks"))
    profiler = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base"]
    profiler += ["--kernel-name", "regex:^(?!prepare)", "--metrics", OCCUPANCY]
    (work / "counts.txt").write_text(output_of(*profiler, work / "blocks", "count"))


def lines_with(label: str, text: str) -> list[list[str]]:
    if "PASS" not in text.split():
        sys.exit(f"the program did not print PASS:\n{text[-1500:]}")
    return [line.split()[1:] for line in text.splitlines() if line.startswith(f"{label} ")]


def occupancies(text: str) -> dict[tuple[str, ...], str]:
    rows = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    launches = zip(lines_with("counted", text), rows, strict=True)
    return {tuple(launch): f"{float(row['Metric Value']) / 100:.3f}" for launch, row in launches}


def tabulate(work: Path, path: Path) -> None:
    times, counted = (work / "times.txt").read_text(), occupancies((work / "counts.txt").read_text())
    kernels = json.loads(output_of(TREE / "bin/gputune", "predict", "--cubin", work / "blocks.cubin", "--json"))
    code = {kernel["name"]: kernel["code"] for kernel in kernels["kernels"]}
    (capacity,) = lines_with("device", times)
    rows = lines_with("time", times)
    square = {kernel for kernel, _, _, block_y, _, _ in rows if block_y != "1"}
    heading = ["kernel", "items", "dimensions", "block_x", "block_y", "is_api_choice", "time_us", "occupancy"]
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*heading, *CAPACITY, *code[rows[0][0]]])
        for kernel, items, block_x, block_y, is_api_choice, time_us in rows:
            occupancy = counted.get((kernel, items, block_x, block_y), "") if is_api_choice == "0" else ""
            launch = [kernel, items, 1 + (kernel in square), block_x, block_y, is_api_choice, time_us, occupancy]
            table.writerow([*launch, *capacity, *code[kernel].values()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build/blocks")
    parser.add_argument("--output", type=Path, default=ROOT / "runtime/trainer/blocks.csv")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "counts.txt").exists():
        measure(work)
    tabulate(work, options.output)


if __name__ == "__main__":
    main()
