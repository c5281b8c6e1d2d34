"""What gtpp puts into a program so that it can compile variants itself, for each form of source."""

import re
import shutil

import pytest
from project import ON_DEMAND, ROOT, SAME_CODE, statuses, twice

# A kernel that takes `cost` microseconds, and reports the WIDTH that ran. The original takes longer than any variant.
SCALE = """\
#include "harness.h"
{declarations}
{head} void scale({type} *in, {type} *out, int *ran, int n) {{
    int i = thread_index();
    if (i == 0) {{
        spend_us(WIDTH == 64 ? 900 : WIDTH == 128 ? 100 : 500);
        *ran = WIDTH;
    }}
    if (i < n)
        out[i] = {factor} * in[i];
}}

template <class Number> void run(int n) {{
    Number *in = to_device(counting<Number>(n)), *out = to_device(std::vector<Number>(n));
    int *ran = to_device(std::vector<int>(1));
    {locals}
#pragma gputune param(WIDTH: 32, 64, 128) scratch(ran) {clauses}
    {launch}(in, out, ran, n);
    printf("%d %g ", to_host(ran, 1)[0], double(to_host(out, n)[n - 1]));
}}

int main() {{
    {main}
}}
"""


def scale(**parts):
    usual = {
        "declarations": "#define WIDTH 64",
        "head": "__global__",
        "type": "float",
        "factor": "2",
        "locals": "",
        "clauses": "",
        "launch": "scale<<<(n + WIDTH - 1) / WIDTH, WIDTH>>>",
        "main": "run<float>(1000);",
    }
    return SCALE.format(**usual | parts)


def test_the_program_carries_its_source(gpu):
    gpu.write(
        "in clude/factor.h", "#pragma once\n__device__ inline float factor() { return MODE == 1 ? 3 : FACTOR; }\n"
    )
    gpu.write("forced.h", "#define FORCED 0\n")
    source = twice("out[i] = factor() * in[i] + FORCED;", before='#include "factor.h"')
    gpu.build(source, ON_DEMAND, "-Iin clude", "-DFACTOR=2", "-include", "forced.h")
    shutil.rmtree(gpu.folder / "in clude")
    for name in ("app.cu", "forced.h"):
        (gpu.folder / name).unlink()
    output, site = gpu.tune()
    assert (output, statuses(site)) == ("2", {1: "wrong", 2: "ok", 3: "ok"})


FORMS = {
    "derived macro": {
        "declarations": "#define WIDTH 64\n#define BLOCKS(n) (((n) + WIDTH - 1) / WIDTH)",
        "launch": "scale<<<BLOCKS(n), WIDTH>>>",
    },
    "constants": {
        "declarations": "constexpr int WIDTH = 64;\nstatic constexpr unsigned HALF = WIDTH / 2;\n"
        "enum { ALL = 2 * HALF };",
        "locals": "constexpr int threads = ALL; dim3 block{threads}, grid((n + threads - 1) / threads);",
        "launch": "scale<<<grid, block>>>",
        "clauses": "require(HALF >= 16)",
    },
    "template with a local constant": {
        "declarations": "",
        "head": "template <int WIDTH> __global__",
        "locals": "constexpr int WIDTH = 64;",
        "launch": "scale<WIDTH><<<(n + WIDTH - 1) / WIDTH, WIDTH>>>",
    },
    "host code that needs a constant": {
        "declarations": "#define WIDTH 64\ntemplate <int N> struct Shape { static const int threads = N; };\n"
        "int blocks(int n) { return (n + WIDTH - 1) / WIDTH; }",
        "launch": "scale<<<blocks(n), Shape<WIDTH>::threads>>>",
    },
    "constants behind macros and in a lambda": {
        "declarations": "#define WIDTH 64\ntemplate <int N> struct Room { char bytes[N]; };\n"
        "#define INNER(n) sizeof(Room<n>)\n#define OUTER(n) INNER(n)",
        "launch": "scale<<<(n + WIDTH - 1) / WIDTH, OUTER(WIDTH)>>>",
        "clauses": "require([] { return WIDTH > 0; }())",
    },
    "conditionals": {
        "declarations": "#define WIDTH 64\n#if WIDTH > 64\n#define FACTOR (1 + 1)\n#else\n#define FACTOR 2\n#endif",
        "factor": "FACTOR",
    },
    "static kernel with a header's function": {
        "declarations": "#define WIDTH 64\n#include <cstring>",
        "head": "static __global__",
        "factor": "ldexpf(1, 1)",
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_source(gpu, form):
    done = gpu.build(scale(**FORMS[form]), ON_DEMAND)
    output, site = gpu.tune()
    assert (done.stderr, output, site["compiles_run"]) == ("", "128 2000", 2)
    assert statuses(site) == {32: "ok", 64: "ok", 128: "ok"}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_source_build_without_a_warning(project, form):
    flags = ["-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror,-Wno-unknown-pragmas"]
    assert project.build(scale(**FORMS[form]), ON_DEMAND, *flags).stderr == ""


def test_each_instance_of_a_template_gets_its_own_kernel(real_gpu):
    source = scale(head="template <class T> __global__", type="T", main="run<float>(1000); run<double>(500);")
    real_gpu.build(source, ON_DEMAND)
    output, sites = real_gpu.run()
    assert output == "128 2000 128 1000"
    assert [set(statuses(site).values()) for site in sites] == [{"ok"}, {"ok"}]


CONSTANT = """{before}
void set(float value) {{ require_success(cudaMemcpyToSymbol(factor, &value, sizeof value)); }}"""


@pytest.mark.parametrize(
    ("before", "flags"),
    [
        ("__constant__ float factor;", []),
        ("namespace { __constant__ float factor; }", []),
        ("static __constant__ float factor;", ["-rdc=true"]),
    ],
)
def test_constant_memory_follows_the_program(gpu, before, flags):
    if "FAKE_GPU_FOLDER" in gpu.environment and not before.startswith("__constant__"):
        pytest.skip("the fake GPU does not rename variables")
    declarations = "#define WIDTH 64\n" + CONSTANT.format(before=before)
    main = "for (int value = 2; value < 5; value++) { set(value); run<float>(1000); }"
    gpu.build(scale(declarations=declarations, factor="factor", main=main), ON_DEMAND, *flags)
    assert gpu.tune()[0] == "128 2000 128 3000 128 4000"


def test_a_loaded_winner_outlives_a_reset_and_can_be_captured(real_gpu):
    declarations = "#define WIDTH 64\n" + CONSTANT.format(before="__constant__ float factor;")
    main = "set(2); run<float>(1000); cudaDeviceReset(); set(3); run<float>(1000);"
    locals_ = """cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t ready; cudaStreamCreate(&stream);
    for (int captures = 0; captures < 2; captures++) {
    if (captures) {
        cudaMemset(out, 0, 4 * n); cudaMemset(ran, 0, 4); cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    }"""
    launch = "scale<<<(n + WIDTH - 1) / WIDTH, WIDTH, 60000, stream>>>"
    allow = "cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);"
    source = scale(
        declarations=declarations, factor="factor", main=main, locals=allow + locals_, launch=launch
    ).replace(
        "    printf(",
        "} cudaStreamEndCapture(stream, &graph); cudaGraphInstantiate(&ready, graph);"
        "cudaGraphLaunch(ready, stream);\nprintf(",
    )
    assert real_gpu.tune(source, ON_DEMAND)[0] == "128 2000 128 3000"


def test_a_kernel_that_needs_no_header_is_compiled_without_them(gpu):
    call = "only<MODE == 3>::call(out + thread_index())"
    source = SAME_CODE % f'1 + 1e-6f * MODE;\n    static_assert(MODE != 2, "not two");\n    {call}'
    helper = "template <bool> struct only { template <class T> static __device__ void call(T) {} };\n"
    special = """template <> struct only<true> {
        template <class T> static __device__ void call(T p) { *p = ldexp(*p, 0); }
    };\n"""
    site = gpu.tune(source.replace("__global__", helper + special + "__global__"), ON_DEMAND, "-O2")[1]
    assert statuses(site) == {1: "ok", 2: "compile_error", 3: "ok", 4: "ok"}
    assert list(gpu.store.glob("code/*/lean-suffices")) and list(gpu.store.glob("code/*/*.lean"))


def test_a_header_that_changes_the_kernel_is_not_left_out(gpu):
    source = twice(
        "out[i] = FACTOR * in[i];", before="#ifdef EXIT_FAILURE\n#define FACTOR 2\n#else\n#define FACTOR 3\n#endif"
    )
    assert set(statuses(gpu.tune(source, ON_DEMAND)[1]).values()) == {"ok"}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"before": "__device__ int calls;", "body": "calls++;"}, "the kernel reaches the device variable 'calls'"),
        ({"before": "__device__ int far();", "body": "out[i] = far();"}, "the kernel calls code in another file"),
        ({"clauses": "shared(sizeof(char[MODE]))"}, "the launch's host code needs MODE as constants"),
    ],
)
def test_too_many_that_must_be_compiled_in_is_an_error(project, parts, cause):
    done = project.build(twice(modes="1..600", **parts), status=1)
    assert re.search(r"app\.cu:\d+:\d+: error: the macros and constants here make 600 combinations", done.stderr)
    assert cause in done.stderr


def test_a_site_that_reaches_a_device_variable_is_compiled_in(gpu):
    source = twice("out[i] = 2 * in[i]; if (!i) calls++;", before="__device__ int calls;")
    output, site = gpu.tune(source, ON_DEMAND, GPUTUNE_NVCC="/no/nvcc")
    assert (output, site["compiles_run"]) == ("1", 0)


def test_a_system_macro_that_only_a_variant_tests_is_not_left_out(gpu):
    source = twice("\n#if MODE == 1 && EXIT_FAILURE\nout[i] = 3;\n#else\nout[i] = 2 * in[i];\n#endif")
    assert statuses(gpu.tune(source, ON_DEMAND)[1])[1] == "wrong"
    for condition, has_lean_source in [("MODE == 1 && EXIT_FAILURE", False), ("MODE == 1 && __CUDA_ARCH__", True)]:
        gpu.write("app.cu", SAME_CODE % f"1\n#if {condition}\n+ 1\n#endif\n")
        emitted = gpu.call("gtpp", "--gputune-emit", ON_DEMAND, "app.cu").stdout
        assert ('gputune_lean[] = {\n{"0.cu"' in emitted) == has_lean_source


CLAMP = """\
#include "harness.h"
#define BM 32
#define BN 128
template <int M, int N, int CAP> __global__ void clamp(const int *in, int *out) {
    if (thread_index() == 0)
        spend_us(M > N ? 100 : 900);
    out[thread_index()] = in[thread_index()] < CAP ? in[thread_index()] : CAP;
}
template <int CAP> void run(int value) {
    int *in = to_device(std::vector<int>(64, value)), *out = to_device(std::vector<int>(64));
#pragma gputune param(BM: 32, 128) param(BN: 32, 128)
    clamp<%s><<<1, 64>>>(in, out);
    printf("%%d ", to_host(out, 1)[0]);
}
int main() {
    run<4>(2), run<32>(2), run<4>(10), run<32>(10);
}
"""


@pytest.mark.parametrize(("arguments", "compiles"), [("BM, BN, CAP", 3), ("BM * CAP, BN * CAP, CAP", 0)])
def test_instances_that_validation_cannot_tell_apart_are_not_confused(gpu, arguments, compiles):
    gpu.build(CLAMP % arguments, ON_DEMAND)
    output, sites = gpu.run()
    assert output == "2 2 4 10"
    assert [(site["best"]["config"], site["compiles_run"]) for site in sites] == [({"BM": 128, "BN": 32}, compiles)] * 2


MATHEMATICS = """
extern "C" __global__ void mixed(float *a, double *d, float4 *v, int n) {
    int i = min(n, (int)threadIdx.x);
    a[i] = fmaxf(a[i], abs(a[1])) + sqrt(a[2]) + __expf(a[3]) + __shfl_down_sync(~0u, a[4], 1) + pow(a[5], 2.f);
    __syncthreads();
    atomicAdd(a, __ldg(a + 6));
    d[i] = rsqrt(d[i]) + max(d[1], 1.);
    v[i] = make_float4(1, 2, 3, fma(a[7], a[8], a[9]));
}
"""


@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90"])
def test_the_lean_header_gives_the_same_instructions(project, architecture):
    project.write("kernel.cu", MATHEMATICS)
    lean = ["-D__CUDA_RUNTIME_H__", "-include", ROOT / "runtime/include/gputune/lean.cuh"]
    dumps = []
    for flags in ([], lean):
        project.call("nvcc", "-w", "-cubin", f"-arch={architecture}", *flags, "kernel.cu")
        dumps.append(project.call("readelf", "-x", ".text.mixed", "kernel.cubin").stdout)
    assert dumps[0] == dumps[1] and len(dumps[0]) > 1000


def test_a_unit_that_may_not_compile_alone_has_its_variants_compiled_in(project):
    project.write("app.cu", twice(modes="1..60"))
    has_recipe = [
        "gputune_site_recipe" in project.call("gtpp", "--gputune-emit", *flags, "app.cu").stdout
        for flags in ([], ["-rdc=true"], ["-dc"], ["-dc", "--gputune-compile-in=59"], ["--gputune-compile-in=60"])
    ]
    assert has_recipe == [True, False, False, True, False]
