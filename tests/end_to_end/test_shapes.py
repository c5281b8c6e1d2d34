"""A verdict holds for one shape of launch, and the winner's launch is worked out anew each time."""

from project import details, statuses, twice

# STEP is right only where it divides the depth. Each launch prints the step that ran.
SUMS = """
#include "harness.h"
#define STEP 1
__global__ void sums(const int *in, int *out, int *ran, int depth) {
    int sum = 0;
    for (int k = 0; k + STEP <= depth; k += STEP)
        for (int j = 0; j < STEP; j++)
            sum += in[k + j];
    spend_us(640 / STEP);
    *ran = STEP;
    *out = sum;
}
int main() {
    int *in = to_device(counting<int>(4096)), *out = to_device(counting<int>(1)), *ran = to_device(counting<int>(1));
    int limit = 100;
    std::vector<int> depths;
    DEPTHS
    for (int depth : depths) {
#pragma gputune param(STEP: 2, 4) scratch(ran) CLAUSES
        sums<<<1, 1>>>(in, out, ran, depth);
        if (to_host(out, 1)[0] != depth * (depth + 1) / 2)
            return 1;
        printf("%d ", to_host(ran, 1)[0]);
        limit = limit == 100 ? 3 : 100;
    }
}
"""

FILL = """
#include "harness.h"
__global__ void fill(const int *in, int *out, int *ran, int n) {
    if (thread_index() == 0)
        spend_us(64000 / blockDim.x), *ran = blockDim.x;
    if (thread_index() < n)
        out[thread_index()] = in[thread_index()] + 1;
}
static int blocks_for(int n, int threads) {
    assert(threads != 96);
    return (n + threads - 1) / threads;
}
int main() {
    int n = 1000, *in = to_device(counting<int>(2 * n)), *out = to_device(counting<int>(n));
    int threads = 32, *ran = to_device(counting<int>(1));
    LAUNCHES
}
"""
REPORT = 'printf("%d ", to_host(ran, 1)[0]);'


def sums(depths, clauses=""):
    return SUMS.replace("DEPTHS", depths).replace("CLAUSES", clauses)


def fill(launches):
    return FILL.replace("LAUNCHES", "\n" + launches)


def test_each_shape_has_its_own_winner(gpu):
    gpu.build(sums("depths = {8, 6, 7, 8, 6, 7};"))
    output, sites = gpu.run()
    assert output == "4 2 1 4 2 1"
    assert [site["shape"] for site in sites] == [f"grid 1, block 1, depth={depth}" for depth in (8, 6, 7)]
    assert list(statuses(sites[1])) == [4, 2], "the neighbour's winner is tried first"


def test_later_shapes_share_verdicts_by_class(gpu):
    gpu.build(sums("for (int depth = 1024; depth < 1200; depth++) depths.push_back(depth);"))
    output, sites = gpu.run()
    assert output.split() == ["4", "1", "2", "1"] * 44
    assert 16 < len(sites) <= 16 + 8 and all(site["shape"].startswith("any like") for site in sites[16:])
    assert not any(site["trials_run"] for site in gpu.run()[1])


def test_requirement_is_checked_at_every_launch(gpu):
    gpu.build(sums("depths = {8, 8, 8, 8};", "require(STEP < limit)"))
    assert gpu.run()[0] == "4 1 4 1"
    (note,) = gpu.log()["notes"]
    assert note.startswith("sums (") and "some launches ran the original" in note
    assert note.endswith("they ruled the winner out: requires STEP < limit")


def test_values_that_break_host_code_are_only_infeasible(gpu):
    output, site = gpu.tune(
        fill(f"""
    int blocks = blocks_for(n, threads);
#pragma gputune param(threads: 0, 96, 64, 2048, 32) scratch(ran)
    fill<<<blocks, threads>>>(in, out, ran, n); {REPORT}""")
    )
    assert output == "64"
    assert details(site)[0] in ("its host code divides by zero", "its grid is empty")
    assert details(site)[96] == "its host code fails assert(threads != 96)"
    assert details(site)[2048] == "block.x is 2048, and the device allows 1024"
    assert (details(site)[32], site["trials_run"]) == ("the same as the original", 1)


def test_equal_launches_are_tried_once(fake_gpu):
    output, site = fake_gpu.tune(
        fill(f"""
#pragma gputune param(WARPS: 2..5) block(WARPS / 2 * 64) grid(ceil_div(n, WARPS / 2 * 64)) scratch(ran)
    fill<<<blocks_for(n, 32), 32>>>(in, out, ran, n); {REPORT}""")
    )
    assert (output, statuses(site)) == ("128", {2: "ok", 3: "duplicate", 4: "ok", 5: "duplicate"})
    assert site["original"]["config"] == {"WARPS": None}


def test_aliasing_and_alignment_make_new_shapes(gpu):
    gpu.build(
        fill("""
    int *other = to_device(counting<int>(n));
    for (int *to : {out, other, in, in + n}) {
#pragma gputune param(threads: 64) scratch(ran)
        fill<<<blocks_for(n, threads), threads>>>(in, to, ran, n);
    }""")
    )
    assert [site["decision"] for site in gpu.run()[1]] == ["tuned"] * 3


def test_local_whose_input_has_changed_leaves_the_original(gpu):
    output, site = gpu.tune(
        fill(f"""
    int *count = &n, blocks = blocks_for(*count, threads);
    *count = 500;
#pragma gputune param(threads: 64) scratch(ran)
    fill<<<blocks, threads>>>(in, out, ran, 1000); {REPORT}""")
    )
    assert output == "32" and "inputs have changed" in site["reason"]


def test_shared_memory_past_48_kib_is_asked_for(gpu):
    output, site = gpu.tune(
        fill(f"""
    for (int launch = 0; launch < 2; launch++) {{
#pragma gputune param(threads: 64, 1024) shared(threads * 1024) scratch(ran)
        fill<<<blocks_for(n, threads), threads>>>(in, out, ran, n); {REPORT}
    }}""")
    )
    assert (output, statuses(site)) == ("64 64", {64: "ok", 1024: "infeasible"})


def test_argument_with_an_effect_is_evaluated_once(gpu):
    output, _ = gpu.tune(
        fill("""
    int calls = 0;
#pragma gputune param(threads: 64, 128) scratch(ran)
    fill<<<blocks_for(n, threads), threads>>>(in, out, ran, n + calls++);
    printf("%d %d", calls, to_host(ran, 1)[0]);""")
    )
    assert output == "1 128"


def test_launch_under_capture_waits_for_one_outside(gpu):
    gpu.build(
        fill(f"""
    cudaStream_t stream;
    cudaGraph_t graph;
    require_success(cudaStreamCreate(&stream));
    for (int launch = 0; launch < setting("LAUNCHES", 0); launch++) {{
        if (launch != 5)
            require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
#pragma gputune param(threads: 64) scratch(ran)
        fill<<<blocks_for(n, threads), threads, 0, stream>>>(in, out, ran, n);
        if (launch != 5)
            require_success(cudaStreamEndCapture(stream, &graph));
    }} {REPORT}""")
    )
    assert "captured into a graph" in gpu.tune(LAUNCHES=5)[1]["reason"]
    output, site = gpu.tune(LAUNCHES=7)
    assert (output, site["decision"]) == ("64", "tuned")
    assert gpu.tune(LAUNCHES=1)[1]["decision"] == "cached"


def test_invalid_launch_is_left_to_fail_as_written(gpu):
    gpu.build(twice())
    done = gpu.call("./app", N=0, status=1)
    assert (done.stdout.startswith("CUDA error"), done.stderr) == (True, "")
    assert gpu.log()["sites"][0]["reason"] == "the launch as written cannot run: its grid is empty"
