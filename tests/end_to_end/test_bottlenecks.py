"""On a real GPU, explain names planted bottlenecks, from counters that agree with Nsight Compute's."""

import csv
import re
import shutil

import pytest
from project import NVCC, TESTS

SOURCE = TESTS / "programs/bottlenecks.cu"
# In the order of their launches.
PLANTED = {
    "dram": "DRAM bandwidth, at",
    "l2": "L2 bandwidth, at",
    "conflicts": "shared-memory bank conflicts:",
    "uncoalesced": "uncoalesced loads: a warp's load touches 32 sectors",
    "latency": "latency: its warps wait for global memory",
    "occupancy": "low occupancy:",
    "spills": "spills to local memory:",
    "divergence": "divergence:",
    "fp32": "arithmetic: the FP32 pipe",
    "fp64": "arithmetic: the FP64 pipe",
    "few_blocks": "low occupancy, with multiprocessors idle:",
    "structs": "uncoalesced loads: a warp's load touches 16 sectors",
}
CURED = ["conflicts", "uncoalesced", "occupancy", "spills", "divergence", "few_blocks"]
DRAM_PEAK = "dram__bytes.sum.peak_sustained_elapsed.per_second"
L2_LOOKUPS = ["lts__t_requests_srcunit_tex_lookup_hit.sum", "lts__t_requests_srcunit_tex_lookup_miss.sum"]
FLUSH = """\
__global__ void read_filler(int *filler) {
    if (filler[blockIdx.x * blockDim.x + threadIdx.x])
        *filler = 1;
}
void flush_cache() {
    static int *filler;
    if (!filler)
        cudaMalloc(&filler, 1 << 28), cudaMemset(filler, 0, 1 << 28);
    read_filler<<<1 << 18, 256>>>(filler);
}
"""


def explanation(project, site):
    return " ".join(project.call("gputune", "explain", site).stdout.split())


def ncu_readings(project, metrics):
    """From the same state of L2 as gputune's: full of other data, where ncu by itself would empty it."""
    project.write("plain.cu", FLUSH + re.sub(r"#pragma gputune.*", "flush_cache();", SOURCE.read_text()))
    project.call(NVCC, "-O2", "-arch=native", f"-I{SOURCE.parent}", "plain.cu", "-o", "plain")
    options = ["--clock-control", "none", "--cache-control", "none", "--replay-mode", "application"]
    options += ["--kernel-name", "regex:^(?!read_filler)", "--csv", "--print-units", "base"]
    lines = project.call("ncu", *options, "--metrics", ",".join(metrics), "./plain").stdout.splitlines()
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        yield list(PLANTED)[int(row["ID"])], row["Metric Name"], float(row["Metric Value"].replace(",", ""))


def yardstick(metric, theirs, measured):
    """What a difference is a share of. Stray events dominate small values, so it has a floor."""
    counters = measured["counters"]
    if "pct" in metric:
        return max(theirs, 20)
    if metric in L2_LOOKUPS:
        return max(theirs, 0.2 * sum(counters[name] for name in L2_LOOKUPS))
    if metric in ("dram__bytes_read.sum", "dram__bytes_write.sum", "lts__t_bytes.sum"):
        return max(theirs, 0.2 * counters[DRAM_PEAK] * measured["time_us"] / 1e6)
    return max(theirs, 0.2 * counters["smsp__inst_executed.sum"] if "conflicts" in metric else 1)


def disagreements(project, originals):
    metrics = [name for name in originals["dram"]["counters"] if not name.startswith("static.")]
    readings = list(ncu_readings(project, metrics))
    assert len(readings) == len(PLANTED) * len(metrics)
    compared = [
        (abs(ours - theirs) / yardstick(metric, theirs, originals[site]), site, metric, ours, theirs)
        for site, metric, theirs in readings
        for ours in [originals[site]["counters"][metric]]
    ]
    print(f"The furthest apart of {len(compared)} readings:", *sorted(compared)[-8:], sep="\n")
    return [row for row in compared if row[0] > 0.05]


def test_planted_bottlenecks_are_named_from_counters_that_agree_with_ncu(real_gpu):
    real_gpu.build(SOURCE.read_text(), "-O2")
    sites = {site["name"]: site for site in real_gpu.run(GPUTUNE_COUNTERS="auto")[1]}
    if "administrators" in sites["dram"]["counters_note"]:
        pytest.skip("this machine denies counters")
    texts = {name: explanation(real_gpu, name) for name in PLANTED}
    assert [texts[name] for name in PLANTED if f"The original is limited by {PLANTED[name]}" not in texts[name]] == []
    for name in CURED:
        assert "The winner is limited by " in texts[name]
        assert f"The winner is limited by {PLANTED[name]}" not in texts[name]
    assert "of shared memory" in texts["occupancy"] and "only 8 blocks" in texts["few_blocks"]
    flops = 2**20 * 2052 / sites["fp64"]["original"]["time_us"] / 1e6
    assert f"({flops:.3g} TFLOP/s)" in texts["fp64"]
    if not shutil.which("ncu", path=real_gpu.environment["PATH"]):
        pytest.skip("the bottlenecks are named, but comparing the counters needs ncu")
    assert disagreements(real_gpu, {name: site["original"] for name, site in sites.items()}) == []
