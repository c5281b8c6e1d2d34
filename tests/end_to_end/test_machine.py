"""Whatever stands in the way of tuning, the program runs, and the log says why."""

import fcntl
import os
import shutil
import signal

import pytest
from project import TESTS, TREE, eventually, processes_marked, statuses, twice

# Mode 2 hangs until the worker is ended.
HANGING = twice("out[i] = 2 * in[i]; if (MODE == 2 && i == 0) while (*(volatile float *)in) continue;")


def workers_of(project):
    return processes_marked(project.folder, "gputune-worker")


@pytest.mark.parametrize(
    "setting, reason, is_complete",
    [
        ({"CUDA_FAKE_MPS": 1}, "under MPS", True),
        ({"CUDA_FAKE_COMPUTE_MODE": 3}, "admits one process", True),
        ({"NV_SANITIZER_INJECTION_PORT_BASE": 1}, "sanitizer is attached", True),
        ({"CUDA_FAKE_FREE_BYTES": 1000}, "GPU memory", False),
        ({"CUDA_FAKE_WORKER_HAS_NO_MEMORY": 1}, "too little free memory", False),
        ({"CUDA_FAKE_STUCK_STREAM": 1, "GPUTUNE_BUDGET": 0.1}, "did not finish", False),
        ({"GPUTUNE_BUDGET": 0}, "budget", False),
    ],
)
def test_obstacle_is_no_verdict(fake_gpu, setting, reason, is_complete):
    output, site = fake_gpu.tune(twice(), **setting)
    assert (output, site["decision"], site["complete"], site["variants"]) == ("0", "original", is_complete, [])
    assert reason in site["reason"]
    assert fake_gpu.tune()[1]["decision"] == "tuned"
    assert fake_gpu.tune(**setting)[0] == "1"


def test_taken_address_starts_another_worker(fake_gpu):
    clash = fake_gpu.write("clash", "")
    assert fake_gpu.tune(twice(), CUDA_FAKE_CLASH=clash)[0] == "1"
    assert not clash.exists()


def test_one_process_at_a_time_tunes_on_a_gpu(fake_gpu):
    fake_gpu.tune(twice())
    (lock,) = fake_gpu.store.glob("locks/[0-9a-f]*")
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert fake_gpu.tune(N=10)[1]["reason"] == "another process is tuning on this GPU"
        assert fake_gpu.tune()[0] == "1"


def test_killed_program_keeps_its_trials_and_leaves_no_worker(gpu):
    gpu.build(HANGING)
    with gpu.start(GPUTUNE_LOG="trials", CUDA_TEST_MARK=gpu.folder) as program:
        assert "MODE=1: ok" in program.stderr.readline()
        assert workers_of(gpu)
        program.kill()
    assert eventually(lambda: not workers_of(gpu))
    output, site = gpu.tune()
    assert (output, statuses(site)) == ("1", {1: "ok", 2: "timeout", 3: "ok"})


def test_killed_worker_is_not_the_variants_fault(fake_gpu):
    fake_gpu.build(HANGING)
    with fake_gpu.start(GPUTUNE_LOG="trials", CUDA_TEST_MARK=fake_gpu.folder) as program:
        program.stderr.readline()
        os.kill(workers_of(fake_gpu)[0], signal.SIGKILL)
        assert program.communicate()[0] == "1\n"
    assert statuses(fake_gpu.log()["sites"][0])[2] == "timeout"


def test_variants_output_is_discarded(gpu):
    output, _ = gpu.tune(twice('out[i] = 2 * in[i]; if (i == 0 && MODE == 3) printf("from a trial\\n");'))
    assert output == "1"


def test_forked_child_runs_the_original(fake_gpu):
    source = twice(before="#include <unistd.h>\n#include <sys/wait.h>").replace("int main()", "int once()")
    source += 'int main() { once(); fflush(stdout); setenv("N", "7", 1); if (fork()) wait(nullptr); else once(); }'
    assert fake_gpu.tune(source.replace("ran, 1)[0]);", "ran, 1)[0]); return 0;"))[0] == "1\n0"


@pytest.mark.parametrize("lost, message", [("lib", "the library did not load"), ("libexec", "cannot start")])
def test_missing_part_leaves_the_original(fake_gpu, lost, message):
    tree = fake_gpu.folder / "tree"
    for part in ("bin", "lib", "libexec", "include"):
        shutil.copytree(TREE / part, tree / part)
    fake_gpu.write("app.cu", twice())
    fake_gpu.call(tree / "bin/gtpp", f"-I{TESTS}/programs", "app.cu", "-o", "app")
    shutil.rmtree(tree / lost)
    done = fake_gpu.call("./app")
    assert done.stdout == "0\n" and message in done.stderr


def test_counters_are_read_for_the_original_and_the_finalists(gpu):
    site = gpu.tune(twice(), GPUTUNE_COUNTERS="auto")[1]
    if "administrators" in site["counters_note"]:
        pytest.skip("this machine denies counters")
    assert [bool(variant["counters"]) for variant in site["variants"]] == [True, False, False]
    assert site["original"]["counters"]["smsp__inst_executed.sum"] > 0 and len(site["best"]["counters"]) >= 21
    assert gpu.tune()[1]["best"]["counters"] == site["best"]["counters"]


def test_metric_that_the_chip_lacks_is_left_out(fake_gpu):
    counters = fake_gpu.tune(twice(), GPUTUNE_COUNTERS="auto")[1]["best"]["counters"]
    assert [value for name, value in counters.items() if "static" not in name] == [
        *range(1, 34),
        *range(1, 9),
    ] and not any("fp64" in name for name in counters)


def test_l2_hit_rate_is_the_share_of_the_kernels_own_lookups(fake_gpu):
    counters = fake_gpu.tune(twice(), GPUTUNE_COUNTERS="auto")[1]["best"]["counters"]
    hits, misses = (counters[f"lts__t_requests_srcunit_tex_lookup_{kind}.sum"] for kind in ("hit", "miss"))
    text = " ".join(fake_gpu.call("gputune", "log").stdout.split())
    assert f"L2 hits {hits / (hits + misses):.1%}" in text


def test_operations_are_not_counted_where_that_would_eat_the_budget(fake_gpu):
    site = fake_gpu.tune(twice().replace(": 900", ": 90000"), GPUTUNE_COUNTERS="auto")[1]
    counted = [any("ffma" in name for name in site[role]["counters"]) for role in ("original", "best")]
    assert counted == [False, True] and site["original"]["counters"]


def test_denied_counters_do_not_stop_tuning(fake_gpu):
    output, site = fake_gpu.tune(twice(), GPUTUNE_COUNTERS="auto", CUDA_FAKE_DENIES_COUNTERS=1)
    assert (output, site["best"]["counters"]) == ("1", {})
    assert "NVreg_RestrictProfilingToAdminUsers" in site["counters_note"]
    assert "No counters: the driver allows" in fake_gpu.call("gputune", "log").stdout


def test_what_is_said_on_stderr(fake_gpu):
    def said(**settings):
        return fake_gpu.call("./app", **settings).stderr.splitlines()

    fake_gpu.build(twice())
    (line,) = said()
    assert line.startswith("gputune: twice (app.cu:21): MODE=1, 102.0 us, 8.84x as fast; 3 trials in ")
    assert said() == said(GPUTUNE_MODE="retune", GPUTUNE_LOG="quiet") == []
    assert said(GPUTUNE_MODE="retune", GPUTUNE_LOG="trials")[:3] == [
        f"gputune: twice: MODE={m}: ok, {m}02.0 us" for m in (1, 2, 3)
    ]
    assert said(GPUTUNE_MODE="fast") == [
        "gputune: GPUTUNE_MODE is 'fast', not tune, use, retune, off or capture; using tune"
    ]


def test_programs_pending_error_is_left_for_it(gpu):
    gpu.build(twice(prepare="void *all[] = {&in, &out, &ran, &n}; cudaLaunchKernel((void *)twice, 0, 1, all, 0, 0);"))
    assert gpu.call("./app", status=1).stdout.startswith("CUDA error")
    assert gpu.log()["sites"][0]["decision"] == "tuned"


def test_tuners_with_different_folders_take_turns_too(fake_gpu):
    pauses = 'if (MODE == 2 && n == 1000 && !mkdir("began", 0700)) pause();'
    fake_gpu.build(twice(f"out[i] = 2 * in[i]; {pauses}", before="#include <sys/stat.h>\n#include <unistd.h>"))
    same_gpu = {"GPUTUNE_TURNS": "", "CUDA_FAKE_SERIAL": os.getpid()}
    with fake_gpu.start(GPUTUNE_DIR="other", CUDA_TEST_MARK=fake_gpu.folder, **same_gpu) as first:
        assert eventually((fake_gpu.folder / "began").exists)
        first.send_signal(signal.SIGSTOP)
        sites = [fake_gpu.tune(N=10, **same_gpu | more)[1] for more in ({}, {"CUDA_FAKE_SERIAL": -os.getpid()})]
        first.kill()
    assert [site["reason"] for site in sites] == ["another process is tuning on this GPU", ""]
    assert fake_gpu.tune(N=11, **same_gpu)[0] == "1"


def test_variants_that_take_the_same_time_tie_while_the_gpu_warms_up(fake_gpu):
    source = twice().replace("MODE ? 100 * MODE : 900", "500 + 2e7 / (1e4 + fake_clock_us)")
    output, site = fake_gpu.tune(source)
    assert (output, site["decision"], set(statuses(site).values())) == ("0", "tuned", {"ok"})


@pytest.mark.parametrize("is_shared", [False, True], ids=["alone", "shared"])
def test_variants_that_take_the_same_time_tie(real_gpu, is_shared):
    source = twice(modes="1..8").replace("MODE ? 100 * MODE : 900", "200")
    real_gpu.build(
        twice(prepare='for (puts("on"), fflush(stdout);;) twice<<<1, 64>>>(in, out, ran, n), to_host(ran, 1);')
    )
    with real_gpu.start() as neighbour:
        try:
            neighbour.stdout.readline()
            if not is_shared:
                neighbour.kill()
            (real_gpu.folder / "app").unlink()
            real_gpu.build(source)
            assert [real_gpu.tune(GPUTUNE_MODE="retune")[0] for _ in range(5)] == ["0"] * 5
        finally:
            neighbour.kill()
