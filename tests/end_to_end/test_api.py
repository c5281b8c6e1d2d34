"""gputune.h."""

import shutil

import pytest
from project import NVCC, ON_DEMAND, ROOT, TESTS, TREE

# `step` returns the mode that ran. The original takes 900 us and MODE=m takes 100 m.
SITE = """\
#include "harness.h"
#define MODE 0
__global__ void mark(float *out, int *ran, int n) {
    if (thread_index() == 0) {
        spend_us(MODE ? 100 * MODE : 900);
        *ran = MODE;
    }
    if (thread_index() < n)
        out[thread_index()] = 1 + thread_index();
}
extern "C" int step(int n) {
    static float *out = to_device(std::vector<float>(4096));
    static int *ran = to_device(std::vector<int>(1));
#pragma gputune param(MODE: 2, 3) scratch(ran)
    mark<<<(n + 63) / 64, 64>>>(out, ran, n);
    return to_host(ran, 1)[0];
}
"""
PROGRAM = (
    "#include <gputune.h>\n#include <thread>\n"
    + SITE
    + """\
#define SHOW(value) printf("%%lld ", (long long)(value))
const char *metrics[] = {"smsp__inst_executed.sum", "smsp__warps_launched.sum"};
double values[2] = {-1, -1};
int main() {
%s
}
"""
)
PAUSES = """
gputune_resume(); gputune_pause(); gputune_pause();
for (int i = 0; i < 1000; i++) step(100);
gputune_resume(); SHOW(step(100));
gputune_resume(); SHOW(step(100));
gputune_pause(); SHOW(step(100)); SHOW(step(200));
"""
COUNT = """
gputune_counting outcome;
do { gputune_counters_begin(metrics, 2); %s; outcome = gputune_counters_end(values); }
while (outcome == GPUTUNE_COUNT_AGAIN);
"""


def said(project, body, *flags, **settings):
    project.build(PROGRAM % body, *flags)
    return project.call("./app", **{"GPUTUNE_COUNTERS": "auto"} | settings).stdout.strip()


@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=str)
def test_pause_holds_trials_back_but_not_winners(gpu, flags):
    assert said(gpu, PAUSES, *flags, GPUTUNE_COUNTERS="off") == "0 2 2 0"
    first, second = gpu.log()["sites"]
    assert (first["decision"], second["decision"], second["trials_run"]) == ("tuned", "original", 0)
    assert "paused" in second["reason"]
    assert gpu.run()[0] == "2 2 2 0"
    assert gpu.run(GPUTUNE_MODE="retune")[1][0]["decision"] == "tuned"


def test_pause_holds_for_other_threads(fake_gpu):
    assert said(fake_gpu, "gputune_pause(); std::thread([] { SHOW(step(100)); }).join();") == "0"


def test_decision_is_that_of_the_log(gpu):
    body = """
    SHOW(gputune_decision_of("mark", 0).outcome);
    step(100), gputune_pause(), step(200);
    gputune_decision first = gputune_decision_of("mark", 0), last = gputune_decision_of("mark", -1);
    SHOW(first.outcome), SHOW(first.shape_count), SHOW(first.is_complete), SHOW(last.outcome);
    SHOW(gputune_param_of(&first, "MODE", -1)), SHOW(gputune_param_of(&last, "MODE", -1));
    SHOW(gputune_param_of(&first, "MOD", -1));
    for (int shape : {2, -3}) SHOW(gputune_decision_of("mark", shape).outcome);
    SHOW(gputune_decision_of("other", 0).shape_count), SHOW(gputune_decision_of(nullptr, 0).outcome);
    printf("|%s|%s|%s|%.4f|%.4f", first.config, first.shape, last.reason, first.original_us, first.best_us);
    """
    numbers, *texts, original_us, best_us = said(gpu, body, GPUTUNE_COUNTERS="off").split("|")
    first, last = gpu.log()["sites"]
    assert numbers == "0 3 2 1 1 2 0 -1 0 0 0 0 "
    assert texts == ["MODE=2", first["shape"], last["reason"]]
    assert (float(original_us), float(best_us)) == (first["original"]["time_us"], first["best"]["time_us"])
    assert gpu.run()[0].startswith("0 2 ")


def test_count_repeats_until_done_with_tuning_paused(fake_gpu):
    body = COUNT % "SHOW(step(100))" + "SHOW(outcome), SHOW(values[0]), SHOW(values[1]), SHOW(step(100));"
    assert said(fake_gpu, body) == "0 0 0 1 1 2 2"


@pytest.mark.parametrize(
    "body, settings, cause",
    [
        (COUNT % "", {"CUDA_FAKE_DENIES_COUNTERS": 1}, "administrators"),
        (COUNT % "", {"GPUTUNE_COUNTERS": "off"}, "GPUTUNE_COUNTERS is off"),
        ('metrics[1] = "no_fp64";' + COUNT % "", {}, "no_fp64: this GPU has no such metric"),
        ("metrics[0] = nullptr;" + COUNT % "", {}, "metrics[0] is no metric's name"),
        (COUNT.replace("2)", "33)") % "", {}, "from 1 to 32"),
        (COUNT % "gputune_counters_begin(metrics, 1); gputune_counters_end(values)", {}, "inside another"),
        (COUNT % "cudaDeviceReset()", {}, "context ended"),
        ("int outcome = gputune_counters_end(values);", {}, "has begun no count"),
    ],
    ids=range(8),
)
def test_count_that_fails_says_why_and_lets_tuning_go_on(fake_gpu, body, settings, cause):
    ending = "SHOW(outcome), SHOW(values[0]), SHOW(step(100)), puts(gputune_counters_error());"
    output = said(fake_gpu, body + ending, **settings)
    assert output.startswith("0 -1 2 ") and cause in output


def test_other_thread_neither_joins_nor_ends_a_count(fake_gpu):
    other = "std::thread([] { SHOW(gputune_counters_begin(metrics, 1)), SHOW(gputune_counters_end(values)); }).join()"
    assert said(fake_gpu, COUNT % other + "SHOW(values[1]);") == "0 0 0 0 0 0 2"


def test_unfinished_count_keeps_other_threads_out_but_not_the_tuner(fake_gpu):
    body = """
    auto join_in = [] { SHOW(gputune_counters_begin(metrics, 2)), gputune_counters_cancel(); };
    gputune_counters_begin(metrics, 2), SHOW(gputune_counters_end(values)), SHOW(step(100));
    printf("%s| ", gputune_counters_error());
    std::thread(join_in).join(), std::thread(join_in).join();
    """
    output = said(fake_gpu, body + COUNT % "SHOW(7)")
    assert output.startswith("2 2 these metrics need another pass") and output.endswith("| 0 1 7 7 7")


def test_trials_neither_wait_for_their_own_count_nor_repeat_a_pause(fake_gpu):
    body = """
    int us = 5000;
    float *out = to_device(std::vector<float>(1));
#pragma gputune param(us: 100, 5000)
    {
        fill<<<1, 1>>>(out, us);
        std::thread(count).join();
        gputune_pause();
    }
    gputune_resume();
    SHOW(step(100));
    """
    before = "__global__ void fill(float *out, int us) { spend_us(us), *out = 1; }\n"
    before += 'void count() { const char *name = "x"; gputune_counters_begin(&name, 1), gputune_counters_cancel(); }\n'
    fake_gpu.build((PROGRAM % body).replace("int main", before + "int main"))
    output, sites = fake_gpu.run(GPUTUNE_COUNTERS="auto")
    assert (output, [site["decision"] for site in sites]) == ("2", ["tuned", "tuned"])


def test_header_adds_no_warning_to_a_file_with_a_directive(project):
    assert project.build(PROGRAM % PAUSES, "-O2", "-rdc=true", "-Xcompiler=-Wall,-Wextra,-Werror").stderr == ""


def test_count_covers_exactly_its_stretch(real_gpu):
    many = """
    const char *many[] = {"smsp__warps_launched.sum", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"};
    int passes = 0;
    do { gputune_counters_begin(many, 2); step(640); passes++; }
    while (gputune_counters_end(values) == GPUTUNE_COUNT_AGAIN);
    SHOW(passes > 1), SHOW(values[0]), SHOW(values[1] > 0), SHOW(step(640)), SHOW(cudaGetLastError());
    gputune_counters_begin(many, 2), gputune_counters_end(values), gputune_counters_cancel();
    SHOW(step(1000)), SHOW(strstr(gputune_counters_error(), "another pass") != nullptr);
    """
    first = COUNT % "for (int i = 0; i < 5; i++) step(640)" + "SHOW(outcome), SHOW(values[1]), SHOW(step(100));"
    first += 'printf("%s", gputune_counters_error());'
    output = said(real_gpu, first + many)
    if "administrators" in output:
        pytest.skip("this machine denies counters")
    assert output == "1 100 2 1 20 1 2 0 2 1"
    assert all(site["best"]["counters"] for site in real_gpu.log()["sites"])


def test_reset_during_a_count_is_survived(real_gpu):
    body = "{" + COUNT % "cudaDeviceReset()" + "SHOW(outcome); }" + COUNT % "step(64)" + "SHOW(step(64));"
    assert said(real_gpu, body) == "0 2"


def test_region_may_call_the_api(gpu):
    source = """\
#include "harness.h"
#include <gputune.h>
__global__ void fill(float *out, int us) { spend_us(us), *out = 1; }
int main() {
    float *out = to_device(std::vector<float>(1));
    int us = 5000;
#pragma gputune param(us: 100, 5000)
    {
        const char *metric = "smsp__warps_launched.sum";
        double value;
        gputune_pause();
        gputune_counters_begin(&metric, 1);
        fill<<<1, 1>>>(out, us);
        gputune_counters_end(&value);
        gputune_resume();
    }
    puts(gputune_decision_of("main", 0).config);
}
"""
    assert (
        gpu.tune(source.replace("5000)", "5000) name(main)"), f"-I{TREE}/include", GPUTUNE_COUNTERS="auto")[0]
        == "us=100"
    )


def test_file_of_another_compiler_reaches_the_library(fake_gpu):
    main = '#include "gputune.h"\n#include <stdio.h>\nint step(int n);\n'
    main += 'int main(void) { gputune_pause(); int a = step(9); gputune_resume(); printf("%d %d", a, step(9)); }\n'
    fake_gpu.write("main.c", main)
    fake_gpu.write("site.cu", SITE)
    shutil.copy(TREE / "include/gputune.h", fake_gpu.folder)
    fake_gpu.call("gtpp", f"-I{TESTS}/programs", "-shared", "site.cu", "-o", "libsite")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wl,--allow-shlib-undefined"]
    fake_gpu.call("gcc", *strict, "main.c", fake_gpu.folder / "libsite.so", "-o", "app")
    assert fake_gpu.run()[0] == "0 2"


ASKS = """\
#include <gputune.h>
#include <stdio.h>
int main() {
    gputune_pause(), gputune_resume();
    int has_begun = gputune_counters_begin(NULL, 0), outcome = gputune_counters_end(NULL);
    printf("%d %d %d %s", has_begun, outcome, gputune_decision_of("any", 0).outcome, gputune_counters_error());
}
"""


@pytest.mark.parametrize("name", ["app.cu", "app.cpp"])
def test_gtpp_provides_header_and_library_without_a_directive(project, name):
    tree = shutil.copytree(TREE, project.folder / "my, own linux tree", ignore=shutil.ignore_patterns("*.[oad]"))
    project.write(name, ASKS)
    project.call(tree / "bin/gtpp", name, "-o", "app")
    assert project.call("./app").stdout == "0 0 0 GPUTUNE_COUNTERS is off"


def test_plain_nvcc_builds_a_program_that_does_nothing(project):
    project.write("app.cu", ASKS)
    project.call(NVCC, f"-I{TREE}/include", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror", "app.cu")
    assert project.call("./a.out").stdout.startswith("0 0 0 the program was built without gtpp")
    assert not project.store.exists()


def test_sample_runs_with_and_without_gtpp(real_gpu):
    real_gpu.call(NVCC, "-arch=native", f"-I{TREE}/include", ROOT / "samples/phases.cu", "-o", "plain")
    done = real_gpu.call("./plain")
    assert done.stdout == "PASS\n" and "blocks have 32 threads\nno counters: " in done.stderr
    real_gpu.call("gtpp", "-arch=native", ROOT / "samples/phases.cu", "-o", "app")
    done = real_gpu.call("./app", GPUTUNE_COUNTERS="auto")
    block = real_gpu.log()["sites"][0]["best"]["config"]["BLOCK"]
    assert done.stdout == "PASS\n" and block > 32 and f"blocks have {block} threads" in done.stderr
    if "administrators" not in done.stderr:
        megabytes = float(done.stderr.split("rounds read ")[1].split()[0])
        assert megabytes == pytest.approx(8 * 2 * 4 * 2**25 / 1e6, rel=0.05)
