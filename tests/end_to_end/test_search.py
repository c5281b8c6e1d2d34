"""How far a search goes, what it minimizes, and what it says of both."""

import json
import sqlite3

import pytest
from project import ROOT, statuses

# Of 40 * 40 points that need no compiler, those near (29, 11) are the fastest.
VALLEY = """\
#include "harness.h"
__global__ void fill(float *out, int x, int y) {
    if (thread_index() == 0)
        spend_us(2000 + 9 * (x - 29) * (x - 29) + 7 * (y - 11) * (y - 11));
    out[thread_index()] = 1;
}
int main() {
    float *out = to_device(std::vector<float>(64));
    int x = 1, y = 1;
#pragma gputune param(x: 1..40) param(y: 1..40)
    fill<<<1, 64>>>(out, x, y);
}
"""

# More passes read more memory, and the second takes the least time.
PASSES = """\
#include "harness.h"
__global__ void add(const volatile float *in, float *out, int passes) {
    float value = 0;
    for (int pass = 0; pass < passes; pass++)
        value = in[thread_index()];
    if (thread_index() == 0)
        spend_us(passes == 2 ? 100 : 100 + 100 * passes);
    out[thread_index()] = value;
}
int main() {
    float *in = to_device(counting<float>(4096)), *out = to_device(std::vector<float>(4096));
    int passes = 4;
#pragma gputune param(passes: 1..3) minimize(%s)
    add<<<64, 64>>>(in, out, passes);
}
"""
LOADS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"


def write_space(project, counters):
    rows = [
        f"{x},{y},{1 + 0.004 * (x - 29) ** 2 + 0.003 * (y - 11) ** 2},ok,{counters(x, y)}"
        for x in range(1, 41)
        for y in range(1, 41)
    ]
    header = "x,y,time_ms,status,counter:dram__throughput.avg.pct_of_peak_sustained_elapsed"
    return project.write("valley_gpu_1.csv", "\n".join([header, *rows]))


def replay(project, *words, **settings):
    done = project.call("gputune", "tune", "--replay", "valley_gpu_1.csv", *words, **settings)
    return json.loads(done.stdout)["sites"][0]


def test_a_replay_tries_as_many_as_it_is_told_and_repeats_with_its_seed(project):
    write_space(project, lambda x, y: 10)
    first, again, other = (replay(project, "--seed", seed, "--max-trials", "300") for seed in "112")
    assert (first["trials_run"], len({str(v["config"]) for v in first["variants"]})) == (300, 300)
    assert first["variants"] == again["variants"] != other["variants"]
    assert (first["variants"][0]["config"], first["best"]["config"]) == ({"x": 1, "y": 1}, {"x": 29, "y": 11})


def test_a_replay_stops_by_itself_and_says_why(project):
    write_space(project, lambda x, y: 10)
    site = replay(project)
    assert site["complete"] and site["search_note"] and site["trials_run"] < 800
    assert site["best"]["time_us"] <= 1020
    assert site["search_note"][:40] in " ".join(project.call("gputune", "log").stdout.split())
    assert replay(project, GPUTUNE_SEARCH="exhaustive")["trials_run"] == 1600


def test_a_replay_ends_early_at_a_limit_of_the_hardware(project):
    write_space(project, lambda x, y: 92 / (1 + 0.004 * (x - 29) ** 2 + 0.003 * (y - 11) ** 2))
    steered, blind = replay(project, GPUTUNE_COUNTERS="auto"), replay(project)
    assert "DRAM" in steered["search_note"] and "DRAM" in steered["bottleneck"]
    assert steered["trials_run"] < blind["trials_run"] and steered["best"]["time_us"] <= 1050


def test_the_model_finds_the_valley_and_an_exhaustive_run_goes_on_from_there(gpu):
    site = gpu.tune(VALLEY)[1]
    assert site["complete"] and site["best"]["time_us"] < 1.05 * site["original"]["time_us"] * 2000 / 9756
    if "FAKE_GPU_FOLDER" in gpu.environment:
        return  # its trials take no time, so trying all is cheap
    assert site["search_note"] and site["trials_run"] < 800
    cached = gpu.tune()[1]
    assert (cached["trials_run"], cached["search_note"]) == (0, site["search_note"])
    resumed = gpu.tune(GPUTUNE_SEARCH="exhaustive", GPUTUNE_BUDGET=1)[1]
    assert len(resumed["variants"]) > len(site["variants"])


def test_a_stream_at_the_memorys_limit_ends_the_search(real_gpu):
    source = """#include "harness.h"
__global__ void copy(const float4 *in, float4 *out, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}
int main() {
    int n = 1 << 26, threads = 32, blocks = 100;
    float *in = to_device(std::vector<float>(4 * n, 1)), *out = to_device(std::vector<float>(4 * n));
#pragma gputune param(threads: 32..1024 by 32) param(blocks: 1024..262144 by 1024)
    copy<<<blocks, threads>>>((float4 *)in, (float4 *)out, n);
}
"""
    site = real_gpu.tune(source, GPUTUNE_COUNTERS="auto")[1]
    assert "DRAM" in site["search_note"] and "DRAM" in site["bottleneck"], (site["trials_run"], site["best"])


def test_minimize_chooses_by_the_metric(real_gpu):
    site = real_gpu.tune(PASSES % LOADS, GPUTUNE_COUNTERS="auto")[1]
    assert (site["minimized"], site["best"]["config"]) == (LOADS, {"passes": 1})
    assert site["best"]["counters"][LOADS] * 4 == site["original"]["counters"][LOADS]
    site = real_gpu.tune(GPUTUNE_COUNTERS="auto")[1]
    assert (site["minimized"], site["decision"], site["best"]["config"]) == (LOADS, "cached", {"passes": 1})


def test_among_equal_values_of_the_metric_time_decides(gpu):
    site = gpu.tune(PASSES % "smsp__warps_launched.sum", GPUTUNE_COUNTERS="auto")[1]
    assert (site["minimized"], site["best"]["config"]) == ("smsp__warps_launched.sum", {"passes": 2})
    assert "minimized  smsp__warps_launched.sum" in gpu.call("gputune", "log").stdout


def test_without_the_metric_time_is_minimized_and_the_log_says_so(gpu):
    gpu.build(PASSES % "no_fp64_such.sum")
    for counters, cause in [("auto", "no such metric"), ("off", "GPUTUNE_COUNTERS is off")]:
        site = gpu.tune(GPUTUNE_COUNTERS=counters)[1]
        assert (site["minimized"], site["best"]["config"]) == ("time", {"passes": 2})
        assert "time was minimized" in site["counters_note"] and cause in site["counters_note"]


def test_a_store_of_the_first_format_opens_whole(fake_gpu):
    first = fake_gpu.tune(PASSES % "time")[1]
    with sqlite3.connect(fake_gpu.store / "store.sqlite") as store:
        store.executescript("DROP TABLE lessons; ALTER TABLE results DROP COLUMN traits")
        store.executescript("ALTER TABLE decisions DROP COLUMN was_predicted")
        store.executescript("ALTER TABLE decisions DROP COLUMN search_note; DROP TABLE uses; PRAGMA user_version = 1")
    for mode, format_after in [("use", 1), ("tune", 5)]:
        site = fake_gpu.tune(GPUTUNE_MODE=mode)[1]
        assert (site["decision"], site["best"], statuses(site)) == ("cached", first["best"], statuses(first))
        assert store.execute("PRAGMA user_version").fetchone() == (format_after,)
    store.close()


def test_a_program_of_the_first_version_is_still_tuned(fake_gpu):
    text = fake_gpu.call(
        "gtpp", "--gputune-emit", f"-I{ROOT}/tests/programs", fake_gpu.write("app.cu", PASSES % LOADS)
    ).stdout
    include = text.split('#include "')[1].split('"')[0].replace("dispatch.cuh", "abi.h")
    older = f'#include "{include}"\n#undef GPUTUNE_ABI_VERSION\n#define GPUTUNE_ABI_VERSION 1\n'
    fake_gpu.write("older.cu", older + text)
    fake_gpu.call(fake_gpu.environment["GPUTUNE_NVCC"], "older.cu", "-o", "app")
    site = fake_gpu.tune(GPUTUNE_COUNTERS="auto")[1]
    assert (site["minimized"], site["best"]["config"]) == ("time", {"passes": 2})  # that version has no metric


METHODS = """\
#include "harness.h"
#include <unistd.h>
enum { PLAIN, BLOCKED, SORTED, HASHED };
#define METHOD PLAIN
__global__ void work(int *out, int time_us) {
    spend_us(time_us);
    *out = 1;
}
int main() {
    int *out = to_device(std::vector<int>(1)), size = 1;
#pragma gputune param(METHOD: %s) param(size: 1..40)
    {
        usleep(10000);
        work<<<1, 1>>>(out, 100 + 50 * METHOD + size);
    }
}
"""


@pytest.mark.parametrize("values, tries_all", [("PLAIN, BLOCKED, SORTED, HASHED", True), ("0..3", False)])
def test_region_that_chooses_among_names_is_searched_to_the_end(fake_gpu, values, tries_all):
    site = fake_gpu.tune(METHODS % values)[1]
    assert (len(site["variants"]) == 160, site["search_note"] == "", site["complete"]) == (tries_all, tries_all, True)
