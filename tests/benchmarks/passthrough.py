#!/usr/bin/env python3
"""What gtpp costs on files without directives: at most 1.03 times nvcc's time, for the same device code.

Each round compiles a file with both commands, in alternating order, and the ratio is the median over the rounds. On a
busy machine that scatters by more than the limit, so gtpp's own time is also measured alone, with `true` for nvcc.
It measures the tree in build/, or the one in GPUTUNE_TREE, and fails if the code differs or gtpp is surely too slow.
"""

import argparse
import math
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LIMIT = 1.03
FEWEST_ROUNDS = 6  # with fewer, not even their whole range bounds the median
ROUNDS_ALONE = 41
TREE = Path(os.environ.get("GPUTUNE_TREE", Path(__file__).resolve().parents[2] / "build")).resolve()
MODULES, HEADERS_IN_MODULE, FUNCTIONS_IN_HEADER = 20, 15, 25

KERNEL = """
__global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}
void start(const float *x, float *y, int n) { saxpy<<<(n + 255) / 256, 256>>>(2, x, y, n); }
"""
FUNCTION = """
/* Blends two samples, and keeps the result within its bounds. */
template <class T> __host__ __device__ inline T blend_{name}(T left, T right, T weight) {{
    T mixed = left * (T(1) - weight) + right * weight;
    return mixed < T(0) ? T(0) : mixed > T({bound}) ? T({bound}) : mixed;
}}
"""


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[str]


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float


def write_small(folder: Path) -> Case:
    (folder / "small.cu").write_text(KERNEL)
    return Case("small file", ["small.cu"])


def write_module(folder: Path, module: int) -> list[str]:
    """Returns the headers' names. Each includes the one before it, and its like in the module before."""
    folder.mkdir()
    names = [f"part_{module}_{header}.cuh" for header in range(HEADERS_IN_MODULE)]
    for header, name in enumerate(names):
        lines = ["#pragma once", "#include <cuda_runtime.h>", "#include <cstdint>", "#include <vector>"]
        lines += [f'#include "{names[header - 1]}"'] if header else []
        lines += [f"#include <part_{module - 1}_{header}.cuh>"] if module else []
        lines += [FUNCTION.format(name=f"{module}_{header}_{n}", bound=n + 1) for n in range(FUNCTIONS_IN_HEADER)]
        (folder / name).write_text("\n".join(lines))
    return names


def write_project(folder: Path, toolkit: Path) -> Case:
    names = [name for module in range(MODULES) for name in write_module(folder / f"module{module}", module)]
    (folder / "project.cu").write_text("".join(f'#include "{name}"\n' for name in names) + KERNEL)
    folders = [f"-Imodule{module}" for module in range(MODULES)]
    return Case(f"{len(names)} headers", [*folders, f"-I{toolkit}/include", "project.cu"])


def write_library_user(folder: Path, toolkit: Path) -> Case:
    """A template library that a project keeps among its own headers."""
    cccl = toolkit / "include/cccl"
    for library in ("cub", "cuda", "thrust"):
        shutil.copytree((cccl if cccl.exists() else cccl.parent) / library, folder / "third_party" / library)
    reduction = "void sum(void *room, size_t &bytes, float *x) { cub::DeviceReduce::Sum(room, bytes, x, x, 9); }\n"
    (folder / "library.cu").write_text("#include <cub/cub.cuh>\n" + KERNEL + reduction)
    return Case("a copy of CUB", ["-Ithird_party", "library.cu"])


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(words: list[str], folder: Path, nvcc: str) -> Cost:
    environment = os.environ | {"GPUTUNE_NVCC": nvcc}
    wall_s, cpu_s = time.perf_counter(), children_cpu_s()
    subprocess.run(words, cwd=folder, env=environment, check=True)
    return Cost(time.perf_counter() - wall_s, children_cpu_s() - cpu_s)


def measure_pairs(case: Case, folder: Path, nvcc: str, rounds: int) -> list[tuple[Cost, Cost]]:
    """The cost of nvcc and of gtpp in each round, after one round that fills the file cache."""
    programs = {"nvcc": nvcc, "gtpp": str(TREE / "bin/gtpp")}
    pairs = []
    for number in range(rounds + 1):
        costs = {}
        for name in sorted(programs, reverse=number % 2 == 1):
            words = [programs[name], "-O2", "-arch=sm_80", "-c", *case.arguments, "-o", f"{name}.o"]
            costs[name] = measure(words, folder, nvcc)
        pairs.append((costs["nvcc"], costs["gtpp"]))
    return pairs[1:]


def device_code(folder: Path, name: str) -> bytes:
    """The whole objects differ even between two runs of nvcc, which puts its process number into a symbol."""
    words = ["objcopy", "--output-target=binary", "--only-section=.nv_fatbin", f"{name}.o", f"{name}.fatbin"]
    subprocess.run(words, cwd=folder, check=True)
    return (folder / f"{name}.fatbin").read_bytes()


def median_bounds(values: list[float]) -> tuple[float, float]:
    """An interval that holds the true median 19 times out of 20, whatever the distribution."""
    rank = max(0, math.floor((len(values) - 1.96 * math.sqrt(len(values))) / 2) - 1)
    return sorted(values)[rank], sorted(values)[-1 - rank]


def report(clock: str, pairs: list[tuple[float, float]], pairs_alone: list[tuple[float, float]]) -> bool:
    """Prints one row, and returns whether it keeps the limit."""
    nvcc_s = statistics.median(nvcc for nvcc, _ in pairs)
    gtpp_s = statistics.median(gtpp for _, gtpp in pairs)
    ratios = [gtpp / nvcc for nvcc, gtpp in pairs]
    low, high = median_bounds(ratios)
    own_s = statistics.median(gtpp - bare for bare, gtpp in pairs_alone)
    print(
        f"  {clock:4}  nvcc {nvcc_s:6.3f} s  gtpp {gtpp_s:6.3f} s  "
        f"ratio {statistics.median(ratios):.3f} ({low:.3f} to {high:.3f})  "
        f"gtpp alone {1000 * own_s:5.1f} ms, for a ratio of {1 + own_s / nvcc_s:.4f}",
        flush=True,
    )
    return max(low, 1 + own_s / nvcc_s) <= LIMIT


def run_case(case: Case, folder: Path, nvcc: str, rounds: int) -> bool:
    pairs = measure_pairs(case, folder, nvcc, rounds)
    code = device_code(folder, "nvcc")
    is_same = bool(code) and code == device_code(folder, "gtpp")
    alone = measure_pairs(case, folder, shutil.which("true") or "/bin/true", ROUNDS_ALONE)
    print(f"{case.name}: {'the same' if is_same else 'DIFFERENT'} device code, {len(code)} bytes")
    keeps_wall = report("wall", *([(plain.wall_s, own.wall_s) for plain, own in side] for side in (pairs, alone)))
    keeps_cpu = report("CPU", *([(plain.cpu_s, own.cpu_s) for plain, own in side] for side in (pairs, alone)))
    return is_same and keeps_wall and keeps_cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=20, help="pairs of compiles for each file (default: 20)")
    rounds = parser.parse_args().rounds
    nvcc = shutil.which(os.environ.get("GPUTUNE_NVCC") or "nvcc")
    if rounds < FEWEST_ROUNDS or not nvcc or not (TREE / "bin/gtpp").exists():
        parser.error(f"needs {FEWEST_ROUNDS} rounds, nvcc on PATH or in GPUTUNE_NVCC, and a tree that make has built")
    toolkit = Path(nvcc).resolve().parent.parent
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [write_small(folder), write_project(folder, toolkit), write_library_user(folder, toolkit)]
        results = [run_case(case, folder, os.path.abspath(nvcc), rounds) for case in cases]
    print(f"within {LIMIT} times nvcc's time, with the same code" if all(results) else "MISSED")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
