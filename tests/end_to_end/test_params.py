"""Each kind of param reaches the kernel, through whatever lies between."""

import pytest

# The kernel reports the value that it saw, and is faster the larger that is.
PROGRAM = """
#include "harness.h"
static __device__ void report(int *out, int *ran, int value) {{
    spend_us(1200 / value);
    *ran = value;
    *out = 42;
}}
{declarations}
int main() {{
    int *out = to_device(counting<int>(1)), *ran = to_device(counting<int>(1));
    {locals}
#pragma gputune {clauses} scratch(ran)
    {launch};
    printf("%d %d", to_host(ran, 1)[0], int({afterwards}));
}}
"""


def kernel(value, head=""):
    return f"\n{head} __global__ void work(int *out, int *ran) {{ report(out, ran, {value}); }}"


PLAIN = "work<<<1, 1>>>(out, ran)"
PASSED = "__global__ void work(int *out, int *ran, int value) { report(out, ran, value); }"
CASES = {
    "constructor": (
        "#define P 1\nstruct A { int v; __device__ A(); };\n__device__ A::A() : v(P) {}\n"
        "template <class T> struct B { T v; __device__ B(); };\ntemplate <class T> __device__ B<T>::B() : v(P) {}"
        + kernel("A().v * B<int>().v"),
        "",
        "param(P: 2)",
        PLAIN,
        "P",
    ),
    "after a macro call": (
        "#define P 1\n#define DEFINE(name) __device__ int name(int x) { return 2 * x; }\nDEFINE(doubled)"
        + kernel("doubled(P)"),
        "",
        "param(P: 2)",
        PLAIN,
        "P",
    ),
    "structured binding": (
        "struct Pair { int x, y; };\n" + PASSED,
        "int p = 1; auto [x, y] = Pair{p, p};",
        "param(p: 2)",
        "work<<<1, 1>>>(out, ran, x * y)",
        "x",
    ),
    "macro": ("#define P 1" + kernel("P"), "", "param(P: 2, 4)", PLAIN, "P"),
    "derived macro": ("#define P 1\n#define SQUARE (P * P)" + kernel("SQUARE"), "", "param(P: 2)", PLAIN, "SQUARE"),
    "helper": (
        "#define P 1\n__device__ int inner() { return P; }\n__device__ int outer() { return inner(); }"
        + kernel("outer()"),
        "",
        "param(P: 2..4)",
        PLAIN,
        "P",
    ),
    "identifier": ("#define T char" + kernel("sizeof(T)"), "", "param(T: short, float)", PLAIN, "sizeof(T)"),
    "constexpr": ("constexpr int p = 1, twice_p = 2 * p;" + kernel("twice_p"), "", "param(p: 2)", PLAIN, "p"),
    "const": ("const int p = 1;" + kernel("p"), "", "param(p: 1..4 by *2)", PLAIN, "p"),
    "enumerator": ("enum { P = 1 };" + kernel("P"), "", "param(P: 2..4 by 2)", PLAIN, "P"),
    "struct": (
        "#define P 1\nstruct Row { char cells[P]; };" + kernel("sizeof(Row)"),
        "",
        "param(P: 1 << 2)",
        PLAIN,
        "sizeof(Row)",
    ),
    "template": (
        kernel("N", "template <int N>"),
        "constexpr int n = 1;",
        "param(n: 2, 4)",
        "work<n><<<1, 1>>>(out, ran)",
        "n",
    ),
    "variable": (PASSED, "int p = 1, q = p * p;", "param(p: 2)", "work<<<1, 1>>>(out, ran, q)", "p * q"),
    "new name": (kernel("gridDim.y"), "", "param(ROWS: 2, 4) grid(1, ROWS)", PLAIN, "1"),
    "two params": (
        "#define P 1" + PASSED.replace("__global__", "\n__global__").replace("value);", "P * value);"),
        "int q = 1;",
        "param(P: 1..3)\n#pragma gputune param(q: 1..4) \\\n require(P * q < 5)",
        "work<<<1, 1>>>(out, ran, q)",
        "P * q",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_winner_sees_the_value_and_the_rest_of_the_program_does_not(gpu, kind):
    declarations, local_lines, clauses, launch, afterwards = CASES[kind]
    source = PROGRAM.format(
        declarations=declarations, locals=local_lines, clauses=clauses, launch=launch, afterwards=afterwards
    )
    if kind == "new name":
        source = source.replace("1200 / value", "blockIdx.y ? 0 : 1200 / value")
    output, site = gpu.tune(source)
    assert (output, site["decision"]) == ("4 1", "tuned")


def test_name_clause_and_template_instances(gpu):
    gpu.build("""
    #include "harness.h"
    template <class T> __global__ void set(T *out) { *out = 1; }
    template <class T> void run(int threads) {
        T *out = to_device(std::vector<T>(1));
    #pragma gputune param(threads: 2, 4) name(setter)
        set<<<1, threads>>>(out);
    }
    int main() { run<float>(1); run<int>(1); }""")
    sites = gpu.run()[1]
    assert [(site["name"], site["shape"].split(", ")[-1], site["trials_run"]) for site in sites] == [
        ("setter", "T = float", 2),
        ("setter", "T = int", 2),
    ]
