"""What gtpp refuses. In each case an @ marks where the caret must be."""

import pytest
from fragments import KERNEL, LAUNCH, PARAM, in_function, with_clauses

TEXTURE_KERNEL = "__global__ void read(int *out, cudaTextureObject_t from) { *out = tex1Dfetch<int>(from, 0); }"


CASES = [
    (
        in_function(
            f"{PARAM}\nfill<<<@blocks(TILE), 1>>>(out);", "int blocks(int t) { if (t > 16) exit(3); return t; }"
        ),
        "no side effect",
    ),
    (
        in_function(f"{PARAM}\nfill<<<@blocks(TILE), 1>>>(out);", "int all; int blocks(int t) { return all += t; }"),
        "no side effect",
    ),
    (in_function(f"auto f = [&](int t) {{ return n += t; }};\n{PARAM}\nfill<<<@f(TILE), 1>>>(out);"), "no side effect"),
    (in_function(f"dim3 grid;\nchoose(n, TILE, @grid);\n{PARAM}\nfill<<<grid, 1>>>(out);"), "cannot recompute it"),
    (
        in_function(f"int (*rows)[TILE];\ncudaMalloc(&@rows, n);\n{PARAM}\nfill<<<1, 1>>>(*rows);"),
        "cast it in the launch",
    ),
    (in_function(f"{PARAM}\nset<<<1, TILE>>>(*out);", "__global__ void set(int @&out) {}"), "takes a reference"),
    (with_clauses("param(TILE: 8) @blok(64)"), "unknown clause 'blok'; did you mean 'block'?"),
    (with_clauses("param(TILE: 8) \\\n\t@blok(64)"), "unknown clause 'blok'"),
    (with_clauses("param@(TILE: 8, 16"), "is never closed"),
    (with_clauses("param(TILE: 8@,)"), "nothing follows this comma"),
    (with_clauses("param(TILE: 8@..)"), "a range needs its last value"),
    (with_clauses("param(TILE: 8) param(@TILE: 16)"), "given twice"),
    (with_clauses("param(TILE: 8) grid(1) @grid(2)"), "given twice"),
    (with_clauses("param(@TIEL: 8)"), "never uses param 'TIEL'; did you mean 'TILE'?"),
    (with_clauses("param(TILE: @1..2000000000)"), "at most 4096 values"),
    (with_clauses("param(TILE: @1..8 by 0)"), "step must be 1 or more"),
    (with_clauses("param(TILE: @0..8 by *2)"), ""),
    (with_clauses("param(TILE: 8) require(@n++ > 0)"), "no side effect"),
    (with_clauses("param(TILE: 8) tolerance(@loose)"), "tolerance"),
    (with_clauses("param(@fill: 8)"), "a param must be a macro, a constant, an integer variable or a new name"),
    (in_function(PARAM.replace("gputune", "@gputune")), "no launch or other statement follows"),
    (
        in_function(f"int blocks = n / TILE;\n@blocks += 1;\n{PARAM}\nfill<<<blocks, TILE>>>(out);"),
        "cannot recompute it",
    ),
    (in_function(f"auto pointer = fill;\n{PARAM}\n@pointer<<<1, TILE>>>(out);"), "function pointer"),
    (in_function(f"{PARAM}\n@GO;", f"#define GO {LAUNCH}"), "inside a macro's definition"),
    (in_function(f"{PARAM}\n@other<<<1, TILE>>>(out);"), "no declaration of a kernel"),
    (in_function(f"{PARAM}\n@read<<<1, TILE>>>(out, 0);", TEXTURE_KERNEL), "put braces around the launch"),
    (in_function(f"{PARAM}\n{LAUNCH}\nint deep = {'(' * 255}@{'(' * 100000}"), "nest more than 256 deep"),
]


def in_region(code, before="", setup=""):
    return in_function(f"{setup}\n{PARAM}\n{{ {LAUNCH} {code} }}", before)


def in_kernel(lines):
    launch = "void run(int *out) {\n#pragma gputune\ncount<<<1, 32>>>(out);\n}"
    return f"__global__ void count(int *out) {{\n{lines}\n}}\n{launch}"


LOOP = "for (int i = 0; i < 9; i++) ++*out;"
CASES += [
    (in_region("@delete out; out = new int;"), "cannot release what was made outside"),
    (in_region("step();", setup="auto step = [=] { fill<<<n, TILE>>>(out); }; @n++;"), "'n' changes after 'step' has"),
    (in_region("step();", setup="auto step = [&, n] { fill<<<n, TILE>>>(out); }; @n = 2;"), "'n' changes after"),
    (in_region("step(); }", setup="int @k; auto step = [&] { k++; }; { int k;"), "hides it there"),
    (
        in_function(f"{PARAM}\nWITH(fill<<<1, TILE>>>(@out));", "#define WITH(...) { int *out = 0; __VA_ARGS__; }"),
        "declared inside the macro call",
    ),
    (
        in_function("#pragma gputune param(@N: 8)\nset<4><<<1, 1>>>();", "template <int N> __global__ void set() {}"),
        "name what is passed there",
    ),
    (in_region("if (n) @return;"), "jumps out of the region"),
    (in_region("@break;", setup="while (n)"), "jumps out of the region"),
    (in_region("switch (n) { case 1: @continue; }", setup="while (n)"), "jumps out of the region"),
    (in_region("@goto end;", setup="end:;"), "jumps out of the region"),
    (in_region("@LEAVE(n);", "#define LEAVE(x) if (x) return"), "jumps out of the region"),
    (in_region("@case 1:;", setup="switch (n)"), "jumps in here"),
    (in_region("@MPI_Barrier(0);"), "cannot call MPI or NCCL"),
    (in_region("share();", "void share() { @ncclAllReduce(0); }"), "cannot call MPI or NCCL"),
    (in_region("paint<<<1, 1>>>(0);", "__global__ void paint(int s) { @surf1Dwrite(1, s, 0); }"), "restore a surface"),
    (in_region("@static int calls;"), "cannot share this static variable"),
    (in_region("@cudaFree(out);"), "cannot release what was made outside"),
    (in_region("@size++;", setup="int size = TILE;"), "must not assign to it"),
    (in_region("*part = 0;", setup="int *part; cudaMalloc((void **)&@part, TILE);"), "could overrun it"),
    (in_region("\n@#include <math.h>\n"), "cannot hold an #include"),
    (in_region(f"\n#pragma @gputune param(n: 1)\n{LAUNCH}"), "inside a region"),
    (in_function(f"{PARAM} @block(TILE)\n{{ {LAUNCH} }}"), "this is a region"),
    (in_function(f"#pragma @gputune\n{{ {LAUNCH} }}"), "a region needs a param"),
    (in_function(f"#pragma gputune param(@TIEL: 8)\n{{ {LAUNCH} }}"), "region never uses param 'TIEL'; did you mean"),
    (in_function(f"{PARAM}\n@int size = TILE;"), "a declaration cannot be a region"),
    (in_function(f"if (n) {{}}\n{PARAM}\n@else {LAUNCH}"), "a region cannot begin here"),
    (in_function(f"{PARAM}\n#pragma omp parallel for\n@for (;;) {LAUNCH}"), "and the pragma above it"),
    (in_function(f"RUN({{\n{PARAM}\n@{{ {LAUNCH} }} }});"), "inside a macro's argument"),
    (
        in_function(f"{PARAM}\nEACH(fill<<<@n, TILE>>>(out));", "#define EACH(...) for (int n : {1}) __VA_ARGS__"),
        "declared inside the macro call",
    ),
    (f"{KERNEL}{PARAM}\nint @main() {{ return TILE; }}", "the whole program"),
    (f"{KERNEL}{PARAM}\n@auto size() {{ return TILE; }}", "state its return type"),
    (f"{KERNEL}{PARAM}\n__device__ int size() @{{ return TILE; }}", "this is device code"),
    (f"{KERNEL}{PARAM}\n@struct sizes {{ int all[TILE]; }};", "must stand above a launch, a statement"),
    ("#pragma @gputune\n__global__ void idle() {}", "has no launch idle<<<"),
    ("#pragma gputune\n__global__ void idle() {}\n#define GO @idle<<<1, 1>>>()", "inside a macro's definition"),
    (with_clauses("block(64)").replace("gputune", "@gputune"), "need a param to vary"),
    (with_clauses("param(TILE: 8) key(@n++)"), "no side effect"),
    (with_clauses("param(TILE: 8) minimize(@time + 1)"), "expected a metric's name"),
    (in_function(f"#pragma gputune @unroll(2)\n{LOOP}"), "this is host code"),
    (in_kernel("#pragma gputune @unroll(2)\n++*out;"), "directly above a for, while or do loop"),
    (in_kernel(f"#pragma gputune @unroll(2) name(x)\n{LOOP}"), "stands alone"),
    (in_kernel(f"#pragma gputune @unroll(0, 2)\n{LOOP}"), "an integer from 1 up"),
    (in_kernel(f"#pragma gputune @unroll(2)\n{LOOP}").replace("#pragma gputune\n", ""), "no site reaches this loop"),
    (
        in_function(f"{PARAM}\nwide<<<1, 1>>>(0);", "__global__ void @wide(int (*rows)[TILE]);"),
        "defined in another file",
    ),
]


@pytest.mark.parametrize("source, message", CASES, ids=range(len(CASES)))
def test_error_has_file_line_column_and_caret(project, source, message):
    lines_before = source[: source.index("@")].split("\n")
    project.write("app.cu", source.replace("@", ""))
    first, shown, caret = project.call("gtpp", "-c", "app.cu", status=1).stderr.splitlines()[:3]
    assert first.startswith(f"app.cu:{len(lines_before)}:") and ": error: " in first and message in first
    if len(lines_before[-1]) < 100 and "\t" not in lines_before[-1]:
        assert first.startswith(f"app.cu:{len(lines_before)}:{len(lines_before[-1]) + 1}: ")
        assert shown[: caret.index("^")] == lines_before[-1]
    assert "^" in caret and not (project.folder / "app.o").exists()


def test_several_errors_are_told_at_once(project):
    project.write(
        "app.cu", in_function(f"#pragma gputune parm(TILE: 8)\n{LAUNCH}\n#pragma gputune param(X: 1)\n{LAUNCH}")
    )
    assert project.call("gtpp", "-c", "app.cu", status=1).stderr.count(": error: ") == 2


def test_nvcc_points_at_the_users_lines(project):
    source = in_function(f"{PARAM}\n{LAUNCH}\nmissing_function();").replace("= TILE;", "= TILE + missing_variable;")
    messages = project.build(source, "-c", status=None).stderr
    assert 'app.cu(2): error: identifier "missing_variable"' in messages
    assert 'app.cu(7): error: identifier "missing_function"' in messages
    assert messages.count('missing_variable" is undefined') == 1 and "gtpp-" not in messages


def test_mistake_in_a_clause_points_at_the_directive(project):
    done = project.build(with_clauses("param(TILE: 8) require(size > TILE)"), "-c", status=1)
    assert done.stderr.startswith('app.cu:5:1: error: in this directive: identifier "size" is undefined\n#pragma')


def test_section_must_be_a_pointer(project):
    messages = project.build(with_clauses("param(TILE: 8) out(n)"), "-c", status=None).stderr
    assert "out and scratch take pointers or arrays" in messages and "at line 5 of app.cu" in messages
