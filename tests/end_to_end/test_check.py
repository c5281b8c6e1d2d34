"""gputune check, and the errors of test directives. An @ marks where the caret must be."""

import json
import re
import subprocess

import pytest
from fragments import above_launch
from kernel_files import SAMPLES, kernel
from project import ROOT, TESTS, twice

USUAL = "const float *x, float *y, int n"


def above(clauses, parameters=USUAL, head="", body=""):
    return f"#pragma gputune {clauses}\n{head}__global__ void k({parameters}) {{{body}}}\n"


MISTAKES = [
    (above("test@(n: 4)"), "'test' takes no parentheses"),
    (above("@tset size(n: 4)"), "unknown clause 'tset'; did you mean 'test'?"),
    (above("test @length(n)"), "unknown clause 'length'; the clauses are array, block, expect,"),
    (above("@size(n: 4)"), "'size' belongs to a test"),
    (above("test size(n: 4)@;"), "a directive takes no semicolon"),
    ("#pragma gputune @test\nvoid f() {}", "a test stands directly above a __global__ function"),
    (above("test size(@4)"), "expected a name and a colon first, as in size(n: 1000, 1 << 20)"),
    (above("test size(n: 4, @m: 5)"), "each size needs a clause of its own"),
    (above("test size(n: @1e6)"), "a size is an integer"),
    (above("test size(n: @0)"), "a size is 1 or more"),
    (above("test size(n: @3000000000)"), "does not fit in the kernel's parameter"),
    (above("test size(n: @1..1000000000)"), "at most 64 sizes"),
    (above("test size(n: 1, 2) size(@m: 1, 2, 3)"), "sizes go together by position, so 'm' needs 2 values"),
    (above("test size(n: 1) value(@n: 2)"), "'n' is given twice"),
    (above("test size(@n: 1) param(n: 2)"), "a size cannot also be a param"),
    ("#define N 4\n" + above("test size(@N: 1)"), "'N' is a macro"),
    (above("test value(@x: 1)"), "'x' is an array"),
    (above("test array(@z[n])"), "kernel 'k' has no pointer named 'z'"),
    (above("test array(x@[n][n])"), "an array has one length"),
    (above("test array(x@[0:n])"), "an array has one length"),
    (above("test array(x, @x)"), "this array is given twice"),
    (above("test array(x: @random(1))"), "expected 'random' alone or with two bounds"),
    (above('test array(x: @"x.csv")'), "a file is one string that ends in .npy"),
    (above('test array(x: @"x{m}.npy")'), "braces in a file's name hold the name of a size"),
    (above("test expect(@x: 1)"), "this array is const"),
    (above("test expect(y: @random)"), "cannot be random"),
    (above("test reference(@f(x, n))"), "the reference must be given an array that the kernel can write"),
    (above("test out(@*y)"), "a section is of one of the kernel's pointers"),
    (above("test", "float *y, int n, float @alpha"), "add value(alpha: ...); a whole line to start from: #pragma"),
    (above("test size(m: 4) size(n: 4)", "float *@y, int m, int n"), "the test gives 'y' no length"),
    (above("@test array(y[4])", "float *y"), "this test needs grid()"),
    (above("@test size(n: 4) array(y[n])", "float *y", body="y[threadIdx.y] = 0;"), "this test needs block()"),
    (above("@test", body="extern __shared__ int a[];"), "this test needs shared()"),
    (above("test", "@float **y, int n"), "only values and pointers to flat arrays"),
    (above("test", "@void *y, int n"), "cannot fill an array of void"),
    (above("test", "@float *, int n"), "this parameter needs one"),
    (above("test param(@T: 1)", "T *y, int n", "template <class T> "), "cannot vary an array or a template's type"),
    (above("test param(@B: 8) block(B)", body="const int B = 8;"), "move it above the kernel"),
    (above("test param(@TILE: 8, 16)"), "the launch never uses param 'TILE'"),
    (above("test param(B: @8..4) block(B)"), "this range is empty"),
    (above("test size(n: @70000)", "float *y, unsigned short n"), "does not fit in the kernel's parameter"),
    (above("test param(@B: 64, 128)", body="__shared__ float s[B];"), "nothing defines; add '#define B 64' above it"),
    (above("test expect(y: 1) scratch(@y)"), "cannot also have an expectation"),
    (above("test value(i: 1) expect(y: @i + 1)", "float *y, int n, int i"), "hides the kernel's 'i'"),
    (above("test") + above("@test", "int n"), "a kernel named 'k' has a test already"),
]
PROPOSALS = {
    "(const float *a, const float *b, float *c, index_t n) {}": "size(n: 1 << 20)",
    "(int step, bool flag, float *y, size_t count) {}": "size(count: 1 << 20) value(step: 2) value(flag: true)",
    "(float *y, int n) { extern __shared__ float part[]; }": "size(n: 1 << 20) shared(256 * sizeof(float))",
    "(float *y) { if (threadIdx.x < FIXED) y[0] = 0; }": "array(y[FIXED]) grid(ceil_div(FIXED, block.x))",
    "(float *y, int n) {}\nvoid k_cpu(float *out, int n) {}": "size(n: 1 << 20) reference(k_cpu(y, n))",
    "(float *y, int width, int height) { y[blockIdx.y] = 0; }": "size(width: 512) size(height: 512) "
    "array(y[width * height]) block(16, 16) grid(ceil_div(width, block.x), ceil_div(height, block.y))",
    "(int M, int N, int K, float *A, float *B, float *C) { C[blockIdx.y] = 0; }": "size(M: 512) size(N: 512) "
    "size(K: 512) array(A[M * K], B[K * N], C[M * N]) block(16, 16) grid(ceil_div(N, block.x), ceil_div(M, block.y))",
    "(float *y, int n) { y[blockIdx.z] = 0; }": "size(n: 32) array(y[n * n * n]) block(8, 8, 8) "
    "grid(ceil_div(n, block.x), ceil_div(n, block.y), ceil_div(n, block.z))",
}


def check(project, *words, status=0):
    return json.loads(project.call("gputune", "check", "--json", *words, status=status).stdout)


@pytest.mark.parametrize("source, message", MISTAKES, ids=[message[:40] for _, message in MISTAKES])
def test_mistake_in_a_test_is_pointed_at(project, source, message):
    before = source[: source.index("@")].split("\n")
    project.write("k.cu", source.replace("@", ""))
    first, _, caret = project.call("gputune", "check", "k.cu", status=1).stderr.splitlines()
    assert first.startswith(f"k.cu:{len(before)}:{len(before[-1]) + 1}: error: ") and message in first
    assert caret.index("^") == len(before[-1])


@pytest.mark.parametrize("rest, clauses", PROPOSALS.items())
def test_kernel_without_a_test_gets_a_line_that_is_accepted(project, rest, clauses):
    project.write("k.cu", f"#define FIXED 100\n__global__ void k{rest}")
    assert check(project, "k.cu")["can_run"] is False
    error = project.call("gputune", "run", "k.cu", status=1).stderr.splitlines()[0]
    assert error.startswith("k.cu:2:17: error: kernel 'k' has no test") and error.endswith(
        f": #pragma gputune test {clauses}"
    )
    project.write("k.cu", f"#define FIXED 100\n#pragma gputune test {clauses}\n__global__ void k{rest}")
    assert check(project, "k.cu")["can_run"] is True


def test_only_the_branches_that_are_compiled_have_tests(project):
    fast, slow = above("test size(n: 5)"), above("test size(n: 5, 6)", "double *y, int n")
    project.write("k.cu", f"#ifdef FAST\n{fast}#else\n{slow}#endif\n#if DEBUG\n__global__ void dump() {{}}\n#endif\n")
    assert [site["summary"] for site in check(project, "k.cu")["sites"]] == ["5 sizes"]
    assert "add_array<double>" in project.call("gputune", "run", "k.cu", "--emit").stdout
    assert "add_array<double>" not in project.call("gputune", "run", "k.cu", "--emit", "-DFAST").stdout
    assert "'dump' has no test" in project.call("gputune", "run", "k.cu", "-DDEBUG", status=1).stderr


def test_header_on_its_own_needs_no_launch(project):
    for name, status in ("k.cuh", 0), ("k.cu", 1):
        project.write(name, "#define TILE 8\n" + above("param(TILE: 8, 16)", body="y[TILE] = 0;"))
        assert len(check(project, name, status=status)["diagnostics"]) == status


def test_overload_of_a_tested_kernel_is_not_passed_over(project):
    project.write("k.cu", above("test") + "__global__ void k(int n) {}")
    assert "k.cu:3:17: error: kernel 'k' has no test" in project.call("gputune", "run", "k.cu", status=1).stderr


def test_file_with_nothing_to_run_is_refused(project):
    project.write("k.cu", kernel("k", "", ""))
    assert "no kernel named 'j'" in project.call("gputune", "run", "k.cu", "--kernel", "j", status=1).stderr
    assert "cannot read j.cu: No such" in project.call("gputune", "check", "--json", "j.cu", status=1).stderr


def test_unpaired_brace_matters_without_a_directive_only_to_a_run(project):
    project.write("k.cu", "__global__ void k() {")
    assert check(project, "k.cu")["diagnostics"] == []
    assert "k.cu:1:21: error: this '{' is never closed" in project.call("gputune", "run", "k.cu", status=1).stderr


def test_sites_are_listed_with_their_variants_and_no_compiler_is_needed(project):
    project.environment["GPUTUNE_NVCC"] = "/no/nvcc"
    lines = project.call("gputune", "check", SAMPLES / "correct.cu").stdout.splitlines()
    assert [line.split(": ", 1)[1] for line in lines] == [
        "test add: 4 sizes",
        "test sum: 4 sizes, 16 variants",
        "test transpose: 4 sizes, 3 variants",
    ]
    (site,) = check(project, ROOT / "samples/gemv.cu")["sites"]
    assert (site["kind"], site["variants"], site["line"] - site["directive_line"]) == ("region", 3, 1)


def test_each_test_keeps_its_own_variants_and_namespaces(project):
    def tested(name, blocks=""):
        return kernel(name, blocks and f"param(B: {blocks}) block(B)", "y[i] = x[i];")

    project.write(
        "k.cu",
        tested("first")
        + f"namespace closed {{ namespace empty {{}}\n{tested('second', '32, 64')}}}\n"
        + "namespace alias = closed;\nusing namespace alias;\n"
        + f"namespace a::b {{ inline namespace c {{ namespace {{\n{tested('third')}}} }}\n"
        + f'extern "C" {{\n{tested("fourth", "32, 64, 128")}}} }}\n'
        + tested("fifth", "32, 64, 128, 256"),
    )
    summaries = [site["summary"].partition(", ")[2] for site in check(project, "k.cu")["sites"]]
    assert summaries == ["", "2 variants", "", "3 variants", "4 variants"]
    host = project.call("gputune", "run", "k.cu", "--emit").stdout
    called = set(re.findall(r'", ([\w:]*)test_(\w+)', host))
    assert called == {
        ("", "first"),
        ("closed::", "second"),
        ("a::b::c::", "third"),
        ("a::b::", "fourth"),
        ("", "fifth"),
    }


@pytest.mark.parametrize(
    "block, summary", [("64", "6"), ("flat", "6"), ("dim3(8, 8)", "36"), ("cube", "64"), ("given", "up to 64")]
)
def test_variants_of_a_bare_directive_follow_from_the_block(project, block, summary):
    locals_ = "dim3 flat(64, 1), cube{4, 4, 4};"
    project.write(
        "k.cu", f"__global__ void k() {{}}\nvoid f(dim3 given) {{\n{locals_}\n#pragma gputune\nk<<<1, {block}>>>();\n}}"
    )
    assert check(project, "k.cu")["sites"][0]["summary"] == f"{summary} variants"


def test_diagnostics_are_gtpps_own_and_count_characters(project):
    source = above_launch("#pragma gputune /* gr\u00f6\u00dfe */ parm(TILE: 8)")
    project.write("app.cu", source)
    expected = project.call("gtpp", "--gputune-emit", "app.cu", status=1).stderr
    assert project.call("gputune", "check", "app.cu", status=1).stderr == expected
    findings = check(project, "app.cu", status=1)
    (error,) = findings["diagnostics"]
    assert source.splitlines()[error["line"] - 1][error["column"] - 1 : error["end_column"] - 1] == "parm"
    assert error["message"] in expected and findings["sites"] == []
    assert {clause["name"] for clause in findings["clauses"] if clause["is_for_tests"]} == {
        "array",
        "expect",
        "size",
        "value",
    }


def test_unsaved_text_is_checked_with_the_files_headers_and_options(project):
    project.write("src/own.h", "#define MOST (2 * LEAST)\n")
    project.write("src/app.cu", "#pragma gputune broken")
    text = b'// \xf6\n#include "own.h"\n' + above_launch("#pragma gputune param(TILE: LEAST..MOST)").encode()
    words = ["gputune", "check", "src/app.cu", "--stdin", "--json", "-DLEAST=4"]
    done = subprocess.run(
        words, input=text, cwd=project.folder, env=project.environment, capture_output=True, check=True
    )
    assert json.loads(done.stdout)["sites"][0]["params"] == {"TILE": ["4", "5", "6", "7", "8"]}


def test_last_result_follows_a_site_as_lines_move_and_stays_with_its_file(fake_gpu):
    options = ["--results", f"-I{TESTS}/programs"]
    fake_gpu.build(twice())
    assert check(fake_gpu, "app.cu", *options)["sites"][0]["last"] is None
    fake_gpu.run()
    fake_gpu.write("app.cu", "\n\n" + twice())
    last = check(fake_gpu, "app.cu", *options)["sites"][0]["last"]
    assert last["summary"] == "MODE=1, 8.8x on Fake GPU 1"
    assert "twice" in fake_gpu.call("gputune", "report", last["site"], "--run", last["run"], "-o", "-").stdout
    fake_gpu.write("other_app.cu", twice())
    assert check(fake_gpu, "other_app.cu", *options)["sites"][0]["last"] is None


def test_log_names_a_site_as_a_line_directive_does(fake_gpu):
    source = twice().replace("#pragma gputune", '#line 70 "made.template"\n#pragma gputune')
    site = fake_gpu.tune(source)[1]
    assert (site["file"], site["line"]) == ("made.template", 71)
