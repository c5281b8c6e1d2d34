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
TUNED_TEST = """\
#pragma gputune test size(n: 1000) param(BLOCK: 64, 128, 256) block(BLOCK)
__global__ void add{number}(const float *a, const float *b, float *c, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}}
"""


def write_tests(folder: str, count: int) -> Path:
    path = Path(folder, f"{count}_tuned_tests.cu")
    path.write_text("\n".join(TUNED_TEST.format(number=number) for number in range(count)))
    return path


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
    print(f"{source.name:24} {1e3 * check_s:6.1f} ms   nvcc -E {1e3 * nvcc_s:6.0f} ms   {nvcc_s / check_s:5.1f} times")
    return check_s < TARGET_S


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        generated = Path(folder, "10000_lines_10_sites.cu")
        write_source(generated, 10_000, 10)
        sources = [ROOT / "samples/kernels/correct.cu", ROOT / "samples/matmul.cu", generated]
        sources += [write_tests(folder, count) for count in (100, 1000)]
        results = [meets_target(source) for source in sources]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
