"""GPUTUNE_MODE=capture, and gputune tune with the program gone."""

import shutil
import signal

import pytest
from project import ON_DEMAND, TESTS, details, eventually, statuses, twice
from ranks import mpirun, needs_mpi, start, stored_trials, take_entries, trials_by_rank

# The fastest variant is wrong, the next crashes, and the last fails a requirement on a host variable.
MIXED = twice(
    "out[i] = MODE == 1 ? 0 : 2 * in[i]; if (MODE == 2) out[i + (1L << 40)] = 1;", "1..6", "require(MODE * n < 5500)"
)
MIXED_STATUSES = {1: "wrong", 2: "crashed", 3: "ok", 4: "ok", 5: "ok", 6: "infeasible"}

STEPS = """\
#include "harness.h"
__global__ void add(const float *in, float *out, int n) {
    if (thread_index() < n)
        out[thread_index()] = 2 * in[thread_index()];
}
void run(const float *in, float *out, int n) {
    int threads = 32;
#pragma gputune param(threads: 64, 128)
    add<<<(n + threads - 1) / threads, threads>>>(in, out, n);
}
int main() {
    float *zeros = to_device(std::vector<float>(4096)), *in = to_device(counting<float>(4096));
    float *out = to_device(std::vector<float>(4096));
    run(zeros, out, 1000);
    run(in, out, 2000);
    run(in, out, 3000);
    int rounds = 1;
#pragma gputune param(rounds: 1, 2)
    for (int round = 0; round < rounds; round++)
        add<<<1, 32>>>(in, out, 32);
}
"""


def capture(gpu, source=None, *flags, **settings):
    """The program is then put aside, and its source deleted."""
    if source:
        gpu.build(source, *flags)
    gpu.captured = gpu.call("./app", GPUTUNE_MODE="capture", GPUTUNE_CAPTURE_DIR="my captures", **settings)
    (gpu.folder / "app").rename(gpu.folder / "aside")
    (gpu.folder / "app.cu").unlink(missing_ok=True)
    return sorted(gpu.folder.glob("my captures/*"))


def bring_back(gpu):
    (gpu.folder / "aside").rename(gpu.folder / "app")


def tune(gpu, *paths, **settings):
    gpu.call("gputune", "tune", *paths, **settings)
    return gpu.log()["sites"]


@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=["compiled_in", "on_demand"])
def test_a_capture_is_tuned_without_its_program_which_then_finds_the_decision(gpu, flags):
    (path,) = capture(gpu, MIXED, *flags)
    (noted,) = gpu.log()["sites"]
    assert (gpu.captured.stdout, noted["decision"], noted["trials_run"]) == ("0\n", "original", 0)
    assert str(path) in noted["reason"] and str(path) in gpu.captured.stderr
    assert not (gpu.store / "store.sqlite").exists() and path.stat().st_mode & 0o077 == 0

    (site,) = tune(gpu, path, GPUTUNE_MODE="capture")
    assert (site["decision"], site["best"]["config"], statuses(site)) == ("tuned", {"MODE": 3}, MIXED_STATUSES)
    assert "out[0]" in details(site)[1] and details(site)[6] == "requires MODE * n < 5500"
    assert all(site[field] == noted[field] for field in ("name", "file", "line", "shape", "source", "params"))
    (again,) = tune(gpu, path)
    assert (again["decision"], again["trials_run"], again["best"]) == ("cached", 0, site["best"])

    bring_back(gpu)
    for mode in ("use", "tune"):
        output, found = gpu.tune(GPUTUNE_MODE=mode, GPUTUNE_NVCC="/no/nvcc")
        assert (output, found["decision"], found["trials_run"]) == ("3", "cached", 0)
    assert len(list(gpu.store.glob("winners/*/*"))) == len(flags)


def test_the_references_result_and_constant_memory_come_along(gpu):
    # An unnamed namespace has another name in each compilation. The fake finds no variable in one.
    space = "inline namespace named" if "FAKE_GPU_FOLDER" in gpu.environment else "namespace"
    before = (
        space
        + """ { __constant__ float factor; } // caf\xe9
void expect(const float *in, float *out, int n) { for (int i = 0; i < n; i++) out[i] = 2.008f * in[i]; }"""
    )
    prepare = "float two = 2; cudaMemcpyToSymbol(factor, &two, sizeof two);"
    # Only beside the reference is the first variant wrong.
    body = "out[i] = (MODE == 1 ? 0.994f : 1) * factor * in[i];"
    source = twice(body, "1..3", "reference(expect(in, out, n)) tolerance(abs: 0, rel: 0.008)", before, prepare)
    (path,) = capture(gpu, source.encode("latin-1"), ON_DEMAND)
    assert gpu.log()["sites"][0]["reference_runs"] == 1
    (site,) = tune(gpu, path)
    assert (statuses(site), site["reference_runs"]) == ({1: "wrong", 2: "ok", 3: "ok"}, 0)
    bring_back(gpu)
    assert gpu.tune(GPUTUNE_MODE="use")[0] == "2"


def test_each_kind_of_memory_is_captured(real_gpu):
    paths = capture(real_gpu, (TESTS / "programs/memory_kinds.cu").read_text())
    sites = tune(real_gpu, *paths)
    assert [site["decision"] for site in sites] == ["tuned"] * 4
    assert {variant["status"] for site in sites for variant in site["variants"]} == {"ok"}
    bring_back(real_gpu)
    output, sites = real_gpu.run()
    assert (output, [site["decision"] for site in sites]) == ("4", ["cached"] * 4)


@pytest.mark.parametrize(
    "case",
    [f"core/{name}" for name in ("device_globals", "in_place", "macro_tile", "template_args", "unguarded_tail")]
    + [f"existing/{name}" for name in ("dynamic_shared", "header_kernel", "launch_syntax", "pointer_table")],
)
def test_whole_programs_pass_with_the_winners_from_their_captures(real_gpu, case):
    real_gpu.call("gtpp", "-O2", *real_gpu.flags, TESTS / f"cases/{case}.cu", "-o", "app")
    sites = tune(real_gpu, *capture(real_gpu))
    assert "PASS" in real_gpu.captured.stdout and {site["decision"] for site in sites} == {"tuned"}
    bring_back(real_gpu)
    output, found = real_gpu.run(GPUTUNE_MODE="use")
    winners = [(site["shape"], site["best"]["config"]) for site in found if site["decision"] == "cached"]
    assert "PASS" in output and all((site["shape"], site["best"]["config"]) in winners for site in sites)


def test_the_first_useful_launch_is_saved_and_a_region_is_not(gpu):
    (path,) = capture(gpu, STEPS)
    zeros, useful, later, region = (site["reason"] for site in gpu.log()["sites"])
    assert "only zeros" in zeros and path.name in useful and "an earlier launch" in later and "a region" in region
    assert "n=2000" in tune(gpu, path)[0]["shape"]


def test_a_capture_is_tuned_for_the_gpu_that_tunes_it(fake_gpu):
    (path,) = capture(fake_gpu, twice())
    assert tune(fake_gpu, path, CUDA_FAKE_MODEL=2)[0]["device"] == "Fake GPU 2"
    bring_back(fake_gpu)
    assert [fake_gpu.tune(GPUTUNE_MODE="use", CUDA_FAKE_MODEL=model)[0] for model in (1, 2)] == ["0", "1"]


def test_a_gpu_that_allows_no_trials_still_gives_a_capture(fake_gpu):
    before = "void expect(const float *in, float *out, int n) { for (int i = 0; i < n; i++) out[i] = 2 * in[i]; }"
    fake_gpu.build(twice(clauses="reference(expect(in, out, n))", before=before))
    for hindrance in ({"CUDA_FAKE_MPS": 1}, {"CUDA_FAKE_COMPUTE_MODE": 3}, {"CUDA_FAKE_FREE_BYTES": 1000}):
        (path,) = capture(fake_gpu, **hindrance)
        assert "untested" in fake_gpu.captured.stderr
        assert tune(fake_gpu, path, GPUTUNE_MODE="retune")[0]["best"]["config"] == {"MODE": 1}
        path.unlink()
        bring_back(fake_gpu)


def test_what_keeps_a_launch_from_being_saved_is_said(fake_gpu):
    assert not capture(fake_gpu, twice(), N=200_000, GPUTUNE_CAPTURE_MB=1)
    assert "reaches at least 1.6 MB, and GPUTUNE_CAPTURE_MB is 1" in fake_gpu.captured.stderr
    bring_back(fake_gpu)
    assert not capture(fake_gpu, N=124_900, GPUTUNE_CAPTURE_MB=1)
    assert "would take 1.0 MB" in fake_gpu.captured.stderr
    bring_back(fake_gpu)
    done = fake_gpu.call("./app", GPUTUNE_MODE="capture", GPUTUNE_CAPTURE_DIR="app/inside")
    assert done.stdout == "0\n" and "cannot make" in done.stderr


def test_a_damaged_capture_is_an_error_and_the_others_are_still_tuned(fake_gpu):
    (path,) = capture(fake_gpu, twice())
    whole = path.read_bytes()
    damage = {"empty": (b"", "empty"), "text": (b"x,time_ms\n", "not a capture"), "longer": (whole + b"\n", "damaged")}
    damage["newer"] = (whole[:16] + b"\x02" + whole[17:], "format 2, from a newer gputune")
    damage |= {f"cut{size}": (whole[:size], "cut short") for size in (1, 20, 60, len(whole) // 2, len(whole) - 1)}
    for place in [*range(40, len(whole), len(whole) // 20), len(whole) - 1]:
        damage[f"flip{place}"] = (whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :], "checksum")
    for name, (content, _) in damage.items():
        fake_gpu.write(name, content)
    damage |= {"absent": (None, "No such file"), "my captures": (None, "not a file")}
    lines = fake_gpu.call("gputune", "tune", *damage, path, status=1).stderr.splitlines()
    for line, (name, (_, cause)) in zip(lines[:-1], damage.items(), strict=True):
        assert line.startswith(f"gputune: error: {name}: ") and cause in line
    assert "MODE=1" in lines[-1]
    assert "no GPU" in fake_gpu.call("gputune", "tune", path, status=1, CUDA_FAKE_DEVICES=0).stderr


def test_tuning_goes_on_after_an_interruption(gpu):
    (path,) = capture(gpu, twice("while (MODE == 3 && *(volatile float *)in) continue; out[i] = 2 * in[i];", "1..4"))
    tuner = start(gpu, ["gputune", "tune", path])
    assert eventually(lambda: stored_trials(gpu.store) >= 2)
    tuner.send_signal(signal.SIGKILL)
    tuner.communicate()
    kept = stored_trials(gpu.store)
    (site,) = tune(gpu, path, GPUTUNE_LOG="trials")
    tried_now = [each["config"]["MODE"] for each, at in zip(site["variants"], site["tried_at_s"], strict=True) if at]
    assert (tried_now, statuses(site)) == ([1, 2, 3, 4][kept:], {1: "ok", 2: "ok", 3: "timeout", 4: "ok"})


@needs_mpi
@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=["compiled_in", "on_demand"])
def test_two_ranks_on_one_gpu_share_the_compiling_and_take_turns(gpu, flags):
    (path,) = capture(gpu, MIXED, *flags)
    take_entries(gpu)
    tune_path = ["gputune", "tune", path]
    gpu.call(*mpirun((1, {}, tune_path), (1, {"GPUTUNE_DIR": "other node"}, tune_path)), GPUTUNE_TURNS="machine")
    (site,) = take_entries(gpu)
    assert (site["best"]["config"], statuses(site), site["trials_run"]) == ({"MODE": 3}, MIXED_STATUSES, 5)
    assert sum(trials_by_rank(site).values()) == 5
    assert (site["compiles_run"] >= 5, (gpu.folder / "other node/code").exists()) == (bool(flags),) * 2
    bring_back(gpu)
    output, found = gpu.tune(GPUTUNE_NVCC="/no/nvcc")
    assert (output, found["decision"]) == ("3", "cached")
    if flags:
        gpu.call("gputune", "merge", "other node", gpu.store, GPUTUNE_DIR="joined")
        assert gpu.call("./app", GPUTUNE_DIR="joined", GPUTUNE_MODE="use").stdout.strip() == "3"


@needs_mpi
def test_points_with_the_same_code_go_to_one_rank(fake_gpu):
    source = twice(modes="1..4", clauses="param(threads: 32, 64, 128)", prepare="int threads = 16;")
    (path,) = capture(fake_gpu, source.replace("(n + 63) / 64, 64", "(n + threads - 1) / threads, threads"), ON_DEMAND)
    (alone,) = tune(fake_gpu, path)
    shutil.rmtree(fake_gpu.store)
    command = ["gputune", "tune", path]
    fake_gpu.call(*mpirun((1, {}, command), (1, {"GPUTUNE_DIR": "other", "CUDA_FAKE_SERIAL": 1}, command)))
    (shared,) = take_entries(fake_gpu)
    assert trials_by_rank(shared) == {0: 6, 1: 6}
    assert shared["compiles_run"] < 2 * alone["compiles_run"]


@needs_mpi
def test_ranks_that_stay_alone_take_the_gpus_in_turn(fake_gpu):
    (path,) = capture(fake_gpu, twice())
    take_entries(fake_gpu)
    fake_gpu.call(*mpirun((2, {"CUDA_FAKE_DEVICES": 2}, ["gputune", "tune", "--alone", path])))
    assert sorted(site["device"] for site in take_entries(fake_gpu)) == ["Fake GPU 1", "Fake GPU 2"]


@needs_mpi
def test_ranks_on_unlike_gpus_search_apart_and_one_without_takes_no_part(fake_gpu):
    capture(fake_gpu, MIXED)
    bring_back(fake_gpu)
    paths = capture(fake_gpu, N=500)
    take_entries(fake_gpu)
    command = ["gputune", "tune", *paths]
    groups = [(1, {"CUDA_FAKE_MODEL": 1 + rank % 2, "CUDA_FAKE_SERIAL": rank}, command) for rank in range(4)]
    done = fake_gpu.call(*mpirun((1, {"CUDA_FAKE_DEVICES": 0}, command), *groups), GPUTUNE_MODE="retune")
    found = sorted((site["device"], list(trials_by_rank(site)), site["complete"]) for site in take_entries(fake_gpu))
    assert found == [("Fake GPU 1", [1, 3], True)] * 2 + [("Fake GPU 2", [2, 4], True)] * 2
    assert "rank 0 takes no part" in done.stderr
    bring_back(fake_gpu)
    for model in (1, 2):
        output, site = fake_gpu.tune(CUDA_FAKE_MODEL=model)
        assert (output, site["decision"], statuses(site)) == ("3", "cached", MIXED_STATUSES)


@needs_mpi
def test_a_rank_that_cannot_work_leaves_its_points_to_the_others(fake_gpu):
    (path,) = capture(fake_gpu, twice())
    shutil.copy(path, fake_gpu.folder / "first")
    bring_back(fake_gpu)
    capture(fake_gpu, FIRST=7)
    command, starved = ["gputune", "tune", "first"], {"CUDA_FAKE_WORKER_HAS_NO_MEMORY": 1}
    done = fake_gpu.call(*mpirun((2, starved, command)), status=1)
    assert "first: not tuned: the GPU has too little free memory" in done.stderr
    done = fake_gpu.call(*mpirun((1, {}, command), (1, starved, command), (1, {}, ["gputune", "tune", path])))
    log = fake_gpu.log()
    assert trials_by_rank(log["sites"][0]) == {0: 3, 1: 0, 2: 0}
    assert "rank 1 gave up first: the GPU has too little free memory for trials" in log["notes"]
    assert "rank 2 gave up first: its file is not the same" in done.stderr
    done = fake_gpu.call(*mpirun((1, {}, command), (1, {}, [*command, "second"])), status=1)
    assert "those from second on are not tuned" in done.stderr
