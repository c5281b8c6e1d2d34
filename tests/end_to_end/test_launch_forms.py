"""Directives on kernels and without params, keys, unrolling, and launches in macros or of kernels elsewhere."""

import pytest
from project import TESTS, statuses

# It is faster the wider the block, and tells the width.
FILL = """
__global__ void fill(int *out, int *ran, int width, int height) {
    int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x + y == 0) {
        spend_us(blockDim.x == 256 && blockDim.y <= 2 ? 200 * blockDim.y : 1500);
        *ran = blockDim.x;
    }
    if (x < width && y < height)
        out[y * width + x] += x + y + 1;
}
"""


def program(before, body):
    return f"""#include "harness.h"
    {before}
    int main() {{
        int *out = to_device(std::vector<int>(1000)), *ran = to_device(std::vector<int>(1));
        {body}
        printf("%d %d", to_host(ran, 1)[0], to_host(out, 1000)[999]);
    }}"""


@pytest.mark.parametrize(
    "launch, points, expected",
    [
        ("<<<32, 32>>>(out, ran, 1000, 1)", 6, "256 1000"),
        ("<<<dim3(7, 2), dim3(16, 8)>>>(out, ran, 100, 10)", 36, "256 109"),
    ],
)
def test_directive_without_a_param_tunes_the_block(gpu, launch, points, expected):
    output, site = gpu.tune(program(FILL, f"#pragma gputune scratch(ran)\nfill{launch};"))
    assert (output, site["space_size"]) == (expected, points)
    assert site["best"]["config"] == {"block_x": 256, "block_y": 1, "block_z": 1}
    assert {variant["status"] for variant in site["variants"]} <= {"ok", "infeasible"}


def test_directive_on_a_kernel_in_a_header_holds_for_each_launch(gpu):
    directive = "#pragma gputune param(threads: 64, 256) scratch(ran)"
    gpu.write("fill.cuh", f"#ifndef FILL\n#define FILL\n{directive}{FILL}#endif\n")
    before = """#include "fill.cuh"
    void once(int *out, int *ran, int threads) { fill<<<1024 / threads, threads>>>(out, ran, 1000, 1); }"""
    body = """once(out, ran, 32);
    const int threads = 32;
    #pragma gputune name(second) require(threads < 100)
    fill<<<1024 / threads, threads>>>(out, ran, 1000, 1);"""
    gpu.build(program(before, body))
    output, (first, second) = gpu.run()
    assert output.endswith(" 2000") and (first["name"], first["best"]["config"]) == ("fill", {"threads": 256})
    assert (second["name"], statuses(second)) == ("second", {64: "ok", 256: "infeasible"})


DIRECTIVE = "#pragma gputune param(threads: 64, 256) scratch(ran)"
LAUNCH = "fill<<<1024 / threads, threads>>>(out, ran, 1000, 1)"
IN_MACROS = {
    "variadic": f"{DIRECTIVE}\nTWICE({LAUNCH});",
    "unbraced": f'if (threads)\n{DIRECTIVE}\nNAMED("a", (\n{LAUNCH}));\nelse return 1;',
    "directive inside": f"TWICE({{\n{DIRECTIVE}\n{LAUNCH};\n}});",
}


@pytest.mark.parametrize("statement", IN_MACROS.values(), ids=IN_MACROS)
def test_launch_in_a_macros_argument(gpu, statement):
    macros = """#define TWICE(...) for (int turn = 0; turn < 2; turn++) { __VA_ARGS__; }
    #define NAMED(name, launch) do { launch; launch; } while (0)"""
    output, site = gpu.tune(program(macros + FILL, f"int threads = 32;\n{statement}"))
    assert (output, site["name"], site["decision"]) == ("256 2000", "fill", "tuned")


def test_each_key_has_a_decision_of_its_own(gpu):
    body = f"""int threads = 32;
    for (int step = 0; step < 40; step++) {{
        std::vector<int> structure = {{step % 2}};
    {DIRECTIVE} key(1001 + step % 20 * 2, structure)
        {LAUNCH};
    }}"""
    gpu.build(program(FILL, body))
    output, sites = gpu.run()
    assert (output, len(sites), {site["decision"] for site in sites}) == ("256 40000", 20, {"tuned"})
    assert "key 1001 + step % 20 * 2=1003" in sites[1]["shape"]


def test_kernel_in_another_file_with_its_constants(gpu):
    kernel = FILL.replace("x + y + 1", "steps[1]")
    gpu.write(
        "fill.cu",
        f'#include "harness.h"\n__constant__ int steps[2];{kernel}'
        + """
    void set_steps(int *values) { cudaMemcpyToSymbol(steps, values, 8); }""",
    )
    before = """void set_steps(int *values);
    __global__ void fill(int *, int *, int, int);
    __global__ void fill(int *out, int *ran, int width, int height);"""
    source = program(before, f"int threads = 32, steps[] = {{0, 7}}; set_steps(steps);\n{DIRECTIVE}\n{LAUNCH};")
    output, site = gpu.tune(source, "fill.cu")
    assert (output, site["decision"]) == ("256 7", "tuned")


UNROLLED = """
__device__ int sum(const int *values, int n) {
    int total = 0;
#pragma gputune unroll(1, 8)
#pragma unroll 2
    for (int i = 0; i < n; i++)
        total += values[i] + 1;
    return total;
}
__global__ void add(int *out, int n) {
#pragma gputune unroll(1..2)
    for (int i = 0; i < n; i++)
        out[999] += sum(out, n);
}
__global__ void other(int *out) { *out += 1; }
"""
TWO_SITES = """#pragma gputune param(threads: 1) block(threads)
    add<<<1, 1>>>(out, 10);
    #pragma gputune param(threads: 1) block(threads)
    other<<<1, 1>>>(ran);"""


def test_unroll_is_a_dimension_of_the_sites_that_reach_the_loop(gpu):
    gpu.build(program(UNROLLED, TWO_SITES))
    output, (first, second) = gpu.run()
    configs = {(variant["config"]["unroll"], variant["config"]["unroll2"]) for variant in first["variants"]}
    assert (output, configs) == ("1 100", {(1, 1), (1, 2), (8, 1), (8, 2)})
    assert list(second["original"]["config"]) == ["threads"]


def test_unroll_changes_the_code(project):
    project.write("app.cu", program(UNROLLED, TWO_SITES))
    project.call("gtpp", f"-I{TESTS}/programs", "-ptx", "app.cu")
    variants = [code for code in (project.folder / "app.ptx").read_text().split(".entry ") if "add_gt" in code[:20]]
    assert len({code.count("ld.global") for code in variants}) == len(variants) == 4


def test_ceil_div_in_a_clause_is_the_built_in_one(fake_gpu):
    before = "template <class T> T ceil_div(T a, T b) { return (a + b - 1) / b; }"
    body = """#pragma gputune param(B: 256) block(B) grid(ceil_div(1000L, B)) scratch(ran)
    fill<<<ceil_div(1000, 32), 32>>>(out, ran, 1000, 1);"""
    assert fake_gpu.tune(program(before + FILL, body))[0] == "256 1000"


def test_launch_in_a_lambda_or_under_a_head_that_a_macro_writes(fake_gpu):
    before = f"""{FILL}
    #define STEP(name) void name(int *out, int *ran)
    STEP(first) {{
        int threads = 32;
    {DIRECTIVE}
        {LAUNCH};
    }}"""
    fake_gpu.build(program(before, f"first(out, ran);\n[&](int threads) {{\n{DIRECTIVE}\n{LAUNCH};\n}}(32);"))
    output, sites = fake_gpu.run()
    assert (output, len(sites)) == ("256 2000", 2)
