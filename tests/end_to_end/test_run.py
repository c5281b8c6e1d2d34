"""gputune run on kernels that are right: arguments of each kind, timing, tuning, and the host program."""

import json
import re
import signal
import subprocess

import pytest
from kernel_files import QUICKLY, SAMPLES, kernel, npy, run
from project import NVCC, ON_DEMAND, TESTS, eventually, processes_marked, twice

ADD = kernel("add", "expect(c: a[i] + b[i])", "c[i] = a[i] + b[i];", "const float *a, const float *b, float *c, int n")
FORMS = (
    """\
struct Pair { float weight; int label; };
template <class T> void axpy_cpu(T alpha, const T *x, T *y, size_t n) {
    for (size_t i = 0; i < n; i++)
        y[i] += alpha * x[i];
}
namespace outer { namespace {
#pragma gputune test size(n: 10..1000 by *10) value(T: double, alpha: 2.5) reference(axpy_cpu<T>(alpha, x, y, n))
template <class T, int SIGN = 1> __global__ void axpy(T alpha, T const *__restrict__ x, T y[], size_t n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += SIGN * alpha * x[i];
}
} }
#define COUNT 64
#pragma gputune test array(y[COUNT]) grid(1) block(COUNT) expect(y: i)
__global__ void fixed(unsigned char *y) {
    y[threadIdx.x] = threadIdx.x;
}
"""
    + kernel("plain_inputs", "size(n: 500)", "y[i] = x[i] < 50;", "int *x, bool *y, int n")
    + kernel("in_place", "size(n: 500)", "if (y[i] > 0.5f) y[i] = 0.5f;", "float *y, int n")
    + kernel("signs", "size(n: 500) array(x: random(-3, -1)) expect(y: 1)", "y[i] = x[i] >= -3 && x[i] <= -1;")
    + kernel("interior", "size(n: 500) out(y[1:n - 2])", "if (i > 0 && i < n - 1) y[i] = x[i - 1] + x[i + 1];")
    + kernel("evens", "size(n: 500) array(y: -7) expect(y: i % 2 ? -7 : x[i])", "if (i % 2 == 0) y[i] = x[i];")
    + kernel("partial", "size(n: 500) array(y[grid.x])", "if (!threadIdx.x) y[blockIdx.x] = x[i];")
    + kernel("scratched", "size(n: 500) scratch(t)", "y[i] = 1; if (i == 1) t[i] = 2;", "float *y, float *t, int n")
    + kernel("tiled", "size(n: 512) require(n % 256 == 0)", "y[i] = x[i];")
    + kernel("loosely", "size(n: 500) tolerance(1e-2) expect(y: x[i])", "y[i] = x[i] * 1.005f;")
    + kernel(
        "vectors", "size(n: 500) array(x: 2) expect(y: 8)", "y[i] = x[i].x * x[i].w * 2;", "float4 *x, int *y, int n"
    )
    + kernel(
        "structs",
        "size(n: 500) array(x: Pair{0.5f, int(i)}) expect(y: Pair{1.5f, int(i)})",
        "y[i] = {x[i].weight + 1, x[i].label};",
        "const Pair *x, Pair *y, int n",
    )
    + kernel(
        "clashing",
        "size(n: 500) value(grid: 2, test: grid + 1) expect(block: 5 + end[i])",
        "block[i] = grid + test + end[i];",
        "long long *block, const short *end, int grid, int test, int n",
    )
    + kernel("scale", "size(n: 500) value(scale: 3) expect(y: 3)", "y[i] = scale;", "float *y, int n, float scale")
    + kernel("odd_to_zero", "size(n: 500)", "if (y[i] % 2) y[i] = 0;", "int *y, int n")
    + kernel("clamped", "size(n: 500) expect(y: x[std::min(i + 1, n - 1)])", "y[i] = x[i + (i < n - 1)];")
    + "__constant__ float signal[2];\n__device__ int ceil_div(int a, int b) { return (a + b - 1) / b; }\n"
    + kernel("weighted", "size(n: 500) array(signal: i + 2) expect(y: 3 * x[i])", "y[i] = signal[1] * x[i];")
    + kernel(
        "batch",
        "size(a: 2) size(b: 3) size(c: 4) size(d: 5) value(n: a * b * c * d) array(y[n]) grid(ceil_div(n, 256))",
        "y[i] = 1;",
        "float *y, int n",
    )
    + kernel("earlier", "size(n: 500) block(COUNT) expect(y: 64)", "y[i] = blockDim.x;", "float *y, int n")
    + "#undef COUNT\n#define COUNT 32\n"
    + kernel("later", "size(n: 500) block(dim3(COUNT)) expect(y: 32)", "y[i] = blockDim.x;", "float *y, int n")
    + "int main() {}\n"
)
# The lowest correct mode wins, and mode 1 is wrong.
TUNED = '#include "harness.h"\n#define MODE 0\n' + kernel(
    "twice",
    "size(n: 1000) expect(y: 2 * x[i]) param(MODE: 1..3)",
    "if (i == 0) spend_us(MODE ? 100 * MODE : 900); y[i] = (MODE == 1 ? 3 : 2) * x[i];",
)


def test_vector_addition_needs_one_line(gpu):
    gpu.write("my kernels/add.cu", b"\xef\xbb\xbf// gr\xf6\xdfe\r\n" + ADD.replace("\n", "\r\n").encode())
    temporary = gpu.folder / "temporary"
    temporary.mkdir()
    done = run(gpu, "my kernels/add.cu", TMPDIR=temporary, CUDA_FAKE_MEMORY_KHZ=10**6, CUDA_FAKE_BUS_BITS=1 << 16)
    assert done.verdicts("add") == dict.fromkeys(["n=1048576", "n=1", "n=77", "n=257"], "ok")
    peak = float(re.search(r"^add on .*, whose peak is (\d+) GB/s$", done.output, re.MULTILINE)[1])
    time_us, speed, share = map(
        float, re.search(r"n=1048576 +ok +(\S+) us +(\S+) GB/s +(\S+)% of peak\n", done.output).groups()
    )
    assert speed == pytest.approx(3 * 4 * 2**20 / time_us / 1e3, rel=0.03)
    assert share == pytest.approx(100 * speed / peak, abs=0.1) and share < 100
    assert done.output.endswith("4 passed, 0 failed\n") and not done.errors and not list(temporary.iterdir())


def test_each_form_of_argument_and_clause_passes(gpu):
    gpu.write("forms.cu", FORMS)
    done = run(gpu, "forms.cu", *QUICKLY)
    assert len({name for name, _ in done.cases}) == FORMS.count("gputune test")
    assert list(done.of("axpy")) == ["n=10", "n=100", "n=1000", "n=1", "n=77", "n=257"]
    assert list(done.of("batch"))[2:] == ["a=3 b=5 c=7 d=9", "a=2 b=3 c=4 d=257"]
    assert done.verdicts("fixed") == {"as written": "ok"}
    assert done.verdicts("tiled") == {"n=512": "ok", "n=1": "skipped", "n=77": "skipped", "n=257": "skipped"}
    assert (done.totals["skipped"], done.totals["tests"]) == ("3", str(len(done.cases)))
    assert "values unchecked" in done.of("in_place")["n=500"].message
    assert "values unchecked" not in done.of("evens")["n=500"].message


def test_contents_and_results_come_from_npy_files(gpu):
    files = {
        "x_3": npy("<f8", [1, 2, 3.5]),
        "x_4": npy("<i8", [1, 2, 3, 4], (2, 2)),
        "y_3": npy("<f4", [2, 4, 7]),
        "y_4": npy("<f4", [2, 4, 6, 9]),
        "bad_1": b"1, 2, 3, 4, 5, 6, 7",
        "bad_2": npy("<f4", [1, 2, 3]),
        "bad_3": npy("<f4", [1, 2, 3])[:-1],
        "bad_4": npy("<f4", [1, 2, 3, 4], (2, 2), is_fortran=True),
        "bad_5": npy("<f2", [1] * 5),
        "bad_6": npy("<f4", [0.5] * 6),
    }
    for name, content in files.items():
        gpu.write(f"work/data/{name}.npy", content)
    source = kernel("twice", 'size(n: 3, 4) array(x: "data/x_{n}.npy") expect(y: "data/y_{n}.npy")', "y[i] = 2 * x[i];")
    source += kernel("bad", 'size(n: 1..7) array(y: "data/bad_{n}.npy")', "y[i]++;", "int *y, int n")
    gpu.write("work/files.cu", source)
    done = run(gpu, "work/files.cu", *QUICKLY, status=1)
    assert done.verdicts("twice") == {"n=3": "ok", "n=4": "failure"}
    assert "y[3] is 8 and should be 9" in done.failure("twice")
    reasons = [
        "not a file that numpy",
        "holds 3 numbers",
        "cut short",
        "Fortran",
        "astype",
        "holds 0.5",
        "No such file",
    ]
    for size, reason in enumerate(reasons, 1):
        assert f"bad_{size}.npy" in done.failure("bad", f"n={size}") and reason in done.failure("bad", f"n={size}")


def test_params_are_tuned_and_the_log_names_the_kernels_own_line(gpu):
    path = gpu.write("twice.cu", TUNED)
    assert re.match(r"MODE=2: .* times as fast$", run(gpu, "twice.cu", *QUICKLY).of("twice")["tuning n=1000"].message)
    (site,) = gpu.log()["sites"]
    assert (site["name"], site["file"], site["line"]) == ("twice", str(path), 4)
    assert run(gpu, "twice.cu", *QUICKLY).of("twice")["tuning n=1000"].message.endswith("(stored)")
    checked = gpu.call("gputune", "check", "twice.cu", "--json", "--results", *QUICKLY).stdout
    assert re.fullmatch(r"MODE=2, \d\.\dx on (H\d00|Fake GPU 1)", json.loads(checked)["sites"][0]["last"]["summary"])
    run(gpu, "twice.cu", "--retune", *QUICKLY)
    assert gpu.log()["sites"][0]["trials_run"] == 3


def test_template_params_and_loops_are_tuned_on_demand_too(gpu):
    gpu.write(
        "steps.cu",
        '#include "harness.h"\n'
        "#pragma gputune test size(n: 64) param(STEP: 3, 2, 1) param(cost: 200, 100) name(stepping)\n"
        "template <int STEP> __global__ void steps(float *y, int n, int cost) {\n"
        "    if (thread_index() == 0) spend_us(STEP * cost);\n"
        "#pragma gputune unroll(1, 2)\n"
        "    for (int i = thread_index(); i < n; i += 1 << 20) y[i] = i;\n"
        "}\n",
    )
    done = run(gpu, "steps.cu", *QUICKLY, ON_DEMAND)
    assert done.of("steps")["tuning n=64"].message.startswith("STEP=1 cost=100 unroll=")
    (site,) = gpu.log()["sites"]
    assert (site["name"], site["original"]["config"]["STEP"], site["space_size"]) == ("stepping", 3, 12)
    assert site["compiles_run"] > 0


def test_out_leaves_the_other_results_to_be_compared_in_tuning(gpu):
    body = "if (i == 0) spend_us(MODE ? 100 * MODE : 900); y[i] = 1; sum[i] = MODE == 1;"
    source = kernel("sum", "size(n: 64) param(MODE: 1, 2) out(y[0:n])", body, "float *y, float *sum, int n")
    gpu.write("sum.cu", '#include "harness.h"\n#define MODE 0\n' + source)
    assert run(gpu, "sum.cu", *QUICKLY).of("sum")["tuning n=64"].message.startswith("MODE=2: ")


def test_scratch_leaves_the_rest_of_its_array_to_be_compared_in_tuning(gpu):
    body = "if (i == 0) spend_us(MODE ? 100 * MODE : 900); y[i] = 1; t[i] = i < 8 ? MODE : MODE == 1;"
    source = kernel("part", "size(n: 64) param(MODE: 1, 2) out(y) scratch(t[0:8])", body, "float *y, float *t, int n")
    gpu.write("part.cu", '#include "harness.h"\n#define MODE 0\n' + source)
    assert run(gpu, "part.cu", *QUICKLY).of("part")["tuning n=64"].message.startswith("MODE=2: ")


def test_one_kernel_can_be_chosen_and_left_untuned(fake_gpu):
    fake_gpu.write("three.cu", TUNED + ADD + "__global__ void untested() {}\n")
    done = run(fake_gpu, "three.cu", "--kernel", "twice", "--no-tune", "--device", "1", *QUICKLY, CUDA_FAKE_DEVICES=2)
    assert list(done.cases) == [("twice", size) for size in ("n=1000", "n=1", "n=77", "n=257")]
    assert "twice on Fake GPU 2" in done.output and not fake_gpu.store.exists()


def test_program_with_its_own_main_is_built_and_run_as_it_is(gpu):
    gpu.write("app.cu", twice())
    done = run(gpu, "app.cu", "-I", TESTS / "programs")
    assert (done.output, done.verdicts("main")) == ("1\n", {"as written": "ok"})
    gpu.write("app.cu", "int main() { return STATUS; }")
    assert "status 3" in run(gpu, "app.cu", "-DSTATUS=3", status=1).failure("main")


def test_a_test_changes_nothing_in_a_program_that_launches_the_kernel(fake_gpu):
    fake_gpu.build(TUNED + "int main() { twice<<<1, 1>>>(nullptr, nullptr, 0); }")
    fake_gpu.call("./app")
    assert not fake_gpu.store.exists()


def test_emitted_program_builds_with_plain_nvcc_without_a_warning(project):
    source = FORMS + TUNED + kernel("stored", 'array(x: "x.npy")', "y[i] = x[i];")
    project.write("forms.cu", source)
    host = project.call("gputune", "run", "forms.cu", "--emit", *QUICKLY).stdout
    assert "#line" not in host and "cudaMalloc" in host and str(project.folder) not in host
    project.write("host.cu", host)
    strict = ["-Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas,-Wno-sign-compare,-Werror", "-Werror=all-warnings"]
    assert not project.call(NVCC, *project.flags, *strict, *QUICKLY[1:], "-c", "host.cu").stderr


def test_compiler_error_in_a_clause_names_the_users_line(project):
    project.write(
        "typo.cu", b"\n\n" + kernel("typo", "expect(y: sine(x[i])) /* \xf6 */", "y[i] = x[i];").encode("latin-1")
    )
    done = run(project, "typo.cu", "--", *project.flags, status=1)
    assert 'typo.cu(3): error: identifier "sine" is undefined' in done.errors
    assert done.cases["build", "typo.cu"].verdict == "error" and "sine" in done.cases["build", "typo.cu"].message


def test_lack_of_a_gpu_is_said_once_in_plain_words(fake_gpu):
    fake_gpu.write("two.cu", ADD + TUNED)
    done = run(fake_gpu, "two.cu", *QUICKLY, status=1, CUDA_FAKE_DEVICES=0)
    assert " ".join(done.errors.split()).count("has no NVIDIA GPU") == 1 and done.totals["errors"] == "1"


def test_interruption_leaves_no_process_and_no_file(fake_gpu):
    fake_gpu.write("loop.cu", kernel("loop", "", "while (*(volatile float *)x < 2) {}"))
    temporary = fake_gpu.folder / "temporary"
    temporary.mkdir()
    environment = fake_gpu.environment | {"TMPDIR": str(temporary), "CUDA_TEST_MARK": str(temporary)}
    with subprocess.Popen(
        ["gputune", "run", "loop.cu", *QUICKLY], cwd=fake_gpu.folder, env=environment, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"loop on")
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert eventually(lambda: not processes_marked(temporary)) and not list(temporary.iterdir())


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "expected one .cu file"),
        (["a.cu", "--timeout", "0"], "a whole number from 1 up"),
        (["a.cu", "-arch=sm_90"], "unknown option '-arch=sm_90'; options of nvcc go after --"),
        (["a.cu", "--emit", "--sanitize"], "--emit runs nothing"),
    ],
)
def test_misuse_is_refused(project, words, message):
    assert message in project.call("gputune", "run", *words, status=2).stderr


def test_correct_samples_pass_the_sanitizer_and_are_tuned(real_gpu):
    done = run(real_gpu, SAMPLES / "correct.cu", "--sanitize")
    for name in "add", "sum", "transpose":
        assert set(done.verdicts(name).values()) == {"ok"}
        assert {"memcheck", "racecheck", "synccheck"} <= set(done.of(name))
    assert "times as fast" in done.of("sum")["tuning n=16777216"].message
    assert re.match(r"TILE=(16|32): ", done.of("transpose")["tuning n=2048"].message)


def test_half_precision_launch_bounds_and_much_shared_memory(real_gpu):
    source = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
    source += kernel(
        "narrow", "expect(y: 2 * float(x[i]))", "y[i] = 2 * float(x[i]);", "const half *x, __nv_bfloat16 *y, int n"
    )
    body = "extern __shared__ float far[]; far[15000 + threadIdx.x] = x[i]; y[i] = far[15000 + threadIdx.x];"
    source += kernel("bounded", "expect(y: 128)", "y[i] = blockDim.x;").replace("void", "void __launch_bounds__(128)")
    real_gpu.write("kinds.cu", source + kernel("roomy", "shared(64 << 10) expect(y: x[i])", body))
    assert run(real_gpu, "kinds.cu").totals["tests"] == "12"
