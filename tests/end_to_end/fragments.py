"""The small program into which the tests of gtpp's messages put their mistakes."""

KERNEL = "#define TILE 16\n__global__ void fill(int *out) { out[threadIdx.x] = TILE; }\n"
LAUNCH = "fill<<<1, TILE>>>(out);"
PARAM = "#pragma gputune param(TILE: 8, 32)"


def in_function(body, before=""):
    return f"{KERNEL}{before}\nvoid run(int *out, int n) {{\n{body}\n}}\n"


def above_launch(lines, before=""):
    return in_function(f"{lines}\n{LAUNCH}", before)


def with_clauses(clauses, before=""):
    return above_launch(f"#pragma gputune {clauses}", before)
