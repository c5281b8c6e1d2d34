#!/usr/bin/env python3
"""Times `gputune check --json` beside nvcc's preprocessor, which is the least that asking the compiler would cost.

Times are wall times, as medians. The exit status is 1 if a check takes 100 ms or more.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from translation import write_source

ROOT = Path(__file__).resolve().parents[2]
TREE = Path(os.environ.get("GPUTUNE_TREE", ROOT / "build")).resolve()
TARGET_S = 0.1


def median_s(words: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def meets_target(source: Path, *options: str) -> bool:
    check_s = median_s([str(TREE / "bin/gputune"), "check", "--json", str(source), *options], 21)
    nvcc_s = median_s([os.environ.get("GPUTUNE_NVCC", "nvcc"), "-E", str(source), *options], 3)
    print(f"{source.name:24} {1e3 * check_s:6.1f} ms   nvcc -E {1e3 * nvcc_s:6.0f} ms   {nvcc_s / check_s:5.0f} times")
    return check_s < TARGET_S


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        generated = Path(folder, "10000_lines_10_sites.cu")
        write_source(generated, 10_000, 10)
        sources = [ROOT / "samples/kernels/correct.cu", ROOT / "samples/matmul.cu", generated]
        results = [meets_target(source) for source in sources]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
