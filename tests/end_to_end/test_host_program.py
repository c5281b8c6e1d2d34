"""The program's signals, children, descriptors, threads, captures and memory are its own."""

import os
import re
import signal
import subprocess

import pytest
from project import ON_DEMAND, eventually, processes_marked, statuses, twice

POSIX = "".join(f"#include <{name}>\n" for name in ["atomic", "csignal", "fcntl.h", "sys/wait.h", "thread", "unistd.h"])

# Another thread holds a capture open: from before the site, or with LATE from the region's third run for 50 ms.
CAPTURING = (
    POSIX
    + """\
std::atomic<int> phase;
void capture(unsigned flags) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreateWithFlags(&stream, flags);
    while (phase != 1)
        usleep(100);
    require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    phase = 2;
    for (int step = 0; phase != 3 && !(setting("LATE", 0) && step == 50); step++)
        usleep(1000);
    require_success(cudaStreamEndCapture(stream, &graph));
}
void let_capture_begin(int at_call) {
    static int calls;
    if (++calls == at_call)
        for (phase = 1; phase == 1;)
            usleep(100);
}
"""
)

TWO_GPUS = """\
#include "harness.h"
#define MODE 0
__global__ void fill(float *out, int *ran) {
    if (thread_index() == 0)
        spend_us(MODE == 1 + fake_device ? 100 : 900), *ran = MODE;
    out[thread_index()] = 1;
}
int main() {
    // Each launch has the same arguments, as with managed memory.
    float *target = to_device(std::vector<float>(32));
    int *mode = to_device(std::vector<int>(1));
    for (int device : {0, 1, 0, 1}) {
        cudaSetDevice(device);
#pragma gputune param(MODE: 1, 2) scratch(mode)
        %s
        printf("%%d ", to_host(mode, 1)[0]);
    }
}
"""

LAUNCH = "twice<<<(n + 63) / 64, 64>>>(in, out, ran, n);"


def as_region(source, before="", after=""):
    return source.replace(LAUNCH, f"{{\n{before}\n{LAUNCH}\n{after}\n}}")


def after_site(source, code):
    return source.replace("    std::vector<float> result =", f"    {code}\n    std::vector<float> result =")


@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=str)
def test_launch_is_tuned_beside_another_threads_capture(gpu, flags):
    prepare = "std::thread other(capture, cudaStreamNonBlocking); let_capture_begin(1);"
    source = after_site(twice(before=CAPTURING, prepare=prepare), "phase = 3; other.join();")
    assert (gpu.tune(source, *flags)[0], gpu.tune()[0]) == ("1", "1")


def test_region_waits_for_another_threads_capture(gpu):
    prepare = "std::thread other(capture, cudaStreamNonBlocking); let_capture_begin(1);"
    output, site = gpu.tune(after_site(as_region(twice(before=CAPTURING, prepare=prepare)), "phase = 3; other.join();"))
    assert output == "0" and "being captured" in site["reason"]


def test_capture_that_begins_during_a_regions_trials_is_not_ruined(gpu):
    # Through a pointer, or gtpp would restore what it counts.
    prepare = "std::thread other(capture, cudaStreamNonBlocking); void (*const tick)(int) = let_capture_begin;"
    source = as_region(twice(before=CAPTURING, prepare=prepare, clauses="out(out) scratch(phase)"), after="tick(3);")
    output, site = gpu.tune(after_site(source, "other.join();"), LATE=1)
    assert (output, statuses(site)) == ("1", {1: "ok", 2: "ok", 3: "ok"})


def test_stream_that_waits_for_the_host_does_not_hang_the_site(real_gpu):
    waiting = "__global__ void await(volatile int *flag) { while (!*flag) continue; }"
    prepare = f"""int *flag; cudaMallocHost(&flag, 4); *flag = !setting("WAITS", 0);
        {LAUNCH} await<<<1, 1>>>(flag);"""
    for flags in ([], [ON_DEMAND]):
        real_gpu.build(after_site(twice(before=waiting, prepare=prepare), "*flag = 1;"), *flags)
        output, site = real_gpu.tune(WAITS=1, GPUTUNE_BUDGET=3, GPUTUNE_MODE="retune")
        assert output == "0" and "did not finish" in site["reason"]
        assert real_gpu.tune()[0] == "1"
        assert real_gpu.call("timeout", "20", "./app", WAITS=1, GPUTUNE_BUDGET=1).stdout in ("0\n", "1\n")
        real_gpu.call("gputune", "clean")


@pytest.mark.parametrize("loading", ["LAZY", "EAGER"])
def test_stored_winner_is_loaded_only_once_its_stream_is_idle(fake_gpu, loading):
    source = twice(prepare='for (int round = 0; round < 2; round++, unsetenv("CUDA_FAKE_STUCK_STREAM")) {')
    fake_gpu.tune(after_site(source, 'printf("%d ", to_host(ran, 1)[0]); }'), ON_DEMAND)
    assert fake_gpu.tune(CUDA_FAKE_STUCK_STREAM=1, CUDA_MODULE_LOADING=loading)[0] == "0 1 1"


def test_eight_ranks_meet_one_site(gpu):
    gpu.build(twice())
    ranks = [gpu.start(OMPI_COMM_WORLD_RANK=rank) for rank in range(8)]
    assert {rank.communicate()[0] for rank in ranks} <= {"0\n", "1\n"}
    assert gpu.tune()[1]["trials_run"] == 0


@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=str)
def test_program_never_hears_of_a_child(gpu, flags):
    prepare = "signal(SIGCHLD, [](int) { _exit(7); });"
    source = after_site(twice(before=POSIX, prepare=prepare), "assert(wait(nullptr) == -1);")
    assert gpu.tune(source, *flags)[0] == "1"


def test_worker_outlives_the_thread_that_started_it_and_has_nothing_of_the_programs(fake_gpu):
    source = twice(before=POSIX).replace("int main()", "int once()").replace("ran, 1)[0]);", "ran, 1)[0]); return 0;")
    source += """int main() {
        signal(SIGTERM, SIG_IGN), open("app.cu", O_RDONLY), open("app.cu", O_RDONLY);
        std::thread(once).join(), fflush(stdout), pause();
    }"""
    fake_gpu.build(source)
    settings = {"CUDA_TEST_MARK": fake_gpu.folder, "LD_PRELOAD": "libm.so.6", "OMPI_COMM_WORLD_RANK": 0, "PMI_RANK": 0}
    with fake_gpu.start(**settings) as program:
        try:
            assert program.stdout.readline() == "1\n"
            (worker,) = processes_marked(fake_gpu.folder, "gputune-worker")
            os.kill(worker, signal.SIGSTOP)
            with open(f"/proc/{worker}/environ") as variables:
                assert not re.search("LD_PRELOAD|MPI_|PMI_", variables.read())
            assert sorted(os.listdir(f"/proc/{worker}/fd")) == ["0", "1", "2", "3"] and os.getsid(worker) == worker
            os.kill(worker, signal.SIGTERM)
            os.kill(worker, signal.SIGCONT)
            assert eventually(lambda: not processes_marked(fake_gpu.folder, "gputune-worker"))
        finally:
            program.kill()


def test_closed_pipe_on_stderr_does_not_end_the_program(fake_gpu):
    fake_gpu.build(twice())
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        ["./app"], cwd=fake_gpu.folder, env=fake_gpu.environment, stdout=subprocess.PIPE, stderr=writing, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stdout) == (0, b"1\n")


def test_closed_standard_streams_are_not_taken_over(fake_gpu):
    assert fake_gpu.tune(twice(before=POSIX, prepare="close(0), close(2);"), GPUTUNE_LOG="trials")[0] == "1"


@pytest.mark.parametrize("limit", [0, 100, 10000])
def test_limit_on_file_sizes_does_not_end_the_program(fake_gpu, limit):
    fake_gpu.build(twice())
    assert fake_gpu.call("prlimit", f"--fsize={limit}", "./app").stdout == "0\n"
    assert fake_gpu.tune()[0] == "1"


def test_child_forked_during_trials_does_not_keep_the_turn(fake_gpu):
    forks = 'if (!getenv("FORKED") && !setenv("FORKED", "", 1) && !fork()) close(1), close(2), pause();'
    fake_gpu.build(as_region(twice(before=POSIX), before=forks))
    settings = {"CUDA_TEST_MARK": fake_gpu.folder, "GPUTUNE_TURNS": "machine", "CUDA_FAKE_SERIAL": os.getpid()}
    try:
        assert fake_gpu.tune(**settings)[0] == fake_gpu.tune(N=7, FORKED=1, **settings)[0] == "1"
    finally:
        for child in processes_marked(fake_gpu.folder):
            os.kill(child, signal.SIGKILL)


def test_each_gpu_has_its_own_winner(fake_gpu):
    fake_gpu.build(TWO_GPUS % "fill<<<1, 32>>>(target, mode);")
    output, sites = fake_gpu.run(CUDA_FAKE_DEVICES=2)
    assert (output, [site["device"] for site in sites]) == ("1 2 1 2", ["Fake GPU 1", "Fake GPU 2"])


def test_region_does_not_touch_another_gpus_memory(fake_gpu):
    fake_gpu.build(TWO_GPUS % "{ fill<<<1, 32>>>(target, mode); }")
    output, sites = fake_gpu.run(CUDA_FAKE_DEVICES=2)
    assert output == "1 0 1 0" and "another GPU" in sites[1]["reason"]


@pytest.mark.parametrize("tool", [["compute-sanitizer"], ["ncu", "--metrics", "gpu__time_duration.sum"]], ids=str)
def test_program_under_a_tool_uses_what_is_stored(real_gpu, tool):
    real_gpu.build(twice())
    assert "0" in real_gpu.call(*tool, "./app", status=None).stdout.splitlines()
    assert "profiler or sanitizer" in real_gpu.log()["sites"][0]["reason"]
    real_gpu.tune()
    assert "1" in real_gpu.call(*tool, "./app", status=None).stdout.splitlines()


def test_worker_is_gone_before_the_program_goes_on_where_memory_is_scarce(fake_gpu):
    fake_gpu.build(after_site(twice(before=POSIX), 'puts("on"), fflush(stdout), pause();'))
    with fake_gpu.start(CUDA_FAKE_FREE_BYTES=100 << 20, CUDA_TEST_MARK=fake_gpu.folder) as program:
        line, workers = program.stdout.readline(), processes_marked(fake_gpu.folder, "gputune-worker")
        program.kill()
    assert (line, workers, fake_gpu.log()["sites"][0]["decision"]) == ("on\n", [], "tuned")


def test_gpu_that_is_nearly_full_leaves_the_original_and_all_its_memory(real_gpu):
    prepare = """size_t before, after, all; void *filler;
        cudaMemGetInfo(&before, &all);
        if (setting("FILLS", 0))
            require_success(cudaMalloc(&filler, before - (200 << 20)));
        cudaMemGetInfo(&before, &all);"""
    check = 'cudaMemGetInfo(&after, &all); assert(!setting("FILLS", 0) || after + (8 << 20) > before);'
    output, site = real_gpu.tune(after_site(twice(prepare=prepare), check), FILLS=1)
    assert (output, site["variants"], site["complete"]) == ("0", [], False) and "memory" in site["reason"]
    assert real_gpu.tune()[0] == "1"


def test_launch_that_lacks_memory_is_tried_again_in_the_next_run(fake_gpu):
    fake_gpu.build(twice(clauses="block(64 * MODE)"))
    output, site = fake_gpu.tune(CUDA_FAKE_STARVES_BLOCKS_OF=128)
    assert (output, statuses(site), site["complete"]) == ("1", {1: "ok", 2: "skipped", 3: "ok"}, False)
    output, site = fake_gpu.tune()
    assert (statuses(site)[2], site["complete"]) == ("ok", True)


def test_regions_own_allocation_does_not_fail_because_of_its_trials(fake_gpu):
    temporary = "void *temporary; require_success(cudaMalloc(&temporary, 1500000)); cudaFree(temporary);"
    output, site = fake_gpu.tune(as_region(twice(), before=temporary), N=50000, CUDA_FAKE_CAPACITY=2000000)
    assert (output, site["variants"]) == ("0", []) and "too little free memory" in site["reason"]
    assert fake_gpu.tune(N=50000)[0] == "1"


def test_variant_that_asks_for_more_than_the_gpu_has_is_infeasible(gpu):
    huge = "void *temporary = nullptr; cudaMalloc(&temporary, MODE == 1 ? 1L << 42 : 4); cudaFree(temporary);"
    site = gpu.tune(as_region(twice(), before=huge))[1]
    assert (statuses(site)[1], site["complete"]) == ("infeasible", True)


def test_regions_trials_have_the_programs_signal_mask(fake_gpu):
    check = "sigset_t mask; pthread_sigmask(0, nullptr, &mask); assert(!sigismember(&mask, SIGPIPE));"
    assert fake_gpu.tune(as_region(twice(before=POSIX), before=check))[0] == "1"


def test_floating_point_traps_and_flags_stay_the_programs_own(gpu):
    traps = "FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW"
    source = twice(before="#include <cfenv>", prepare=f"feenableexcept({traps});")
    check = f"if (fegetexcept() != ({traps}) || fetestexcept({traps})) return 1;"
    output, site = gpu.tune(source.replace("std::vector<float> result", f"{check} std::vector<float> result"))
    assert (output, site["decision"]) == ("1", "tuned")
