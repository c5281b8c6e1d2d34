"""Malformed directives, files as editors save them, and input past the limits. An @ marks where the caret must be."""

import pytest
from fragments import KERNEL, LAUNCH, PARAM, above_launch, in_function, with_clauses

PARAM_EXAMPLE = "as in param(TILE: 8, 16, 32)"
IN_PARAM = f"in 'param', which is written {PARAM_EXAMPLE}"
IN_OUT = "in 'out', which is written as in out(c[0:n])"


def numbered(pattern, count):
    return "".join(pattern.format(this=index, next=index + 1) for index in range(count))


def emit(project, source, status=0):
    project.write("app.cu", source)
    return project.call("gtpp", "--gputune-emit", "app.cu", status=status)


def assert_only_error(project, source, message):
    lines_before = source[: source.index("@")].split("\n")
    line, start = len(lines_before), lines_before[-1]
    source = source.replace("@", "")
    done = emit(project, source, status=1)
    first, shown, caret = done.stderr.splitlines()[:3]
    assert first.startswith(f"app.cu:{line}:{len(start) + 1}: error: ") and message in first
    assert done.stderr.count(": error: ") == 1 and not done.stdout
    # A long line is shown only around the caret.
    column, whole = caret.index("^"), source.split("\n")[line - 1]
    assert start.endswith(shown[:column]) and whole[len(start) :].startswith(shown[column:])
    assert shown == whole or len(whole) > 160


def cases(table):
    return pytest.mark.parametrize("text, message", table, ids=[f"{at}-{row[1][:40]}" for at, row in enumerate(table)])


CLAUSE_NAMES = [
    ("@parm(TILE: 8)", "unknown clause 'parm'; did you mean 'param'?"),
    ("@PARAM(TILE: 8)", "did you mean 'param'?"),
    ("@params TILE: 8", "did you mean 'param'?"),
    ("param(TILE: 8) @minimise(time)", "did you mean 'minimize'?"),
    ("param(TILE: 8) @tol(1e-3)", "did you mean 'tolerance'?"),
    ("param(TILE: 8) @output(out)", "did you mean 'out'?"),
    ("param(TILE: 8) @gird()", "did you mean 'grid'?"),
    ("@TILE: 8, 16", "unknown clause 'TILE'; the clauses are block, grid, key, minimize, name, out, param, reference"),
    ("@(param(TILE: 8))", "expected a clause, such as param(TILE: 8, 16, 32), and not '('"),
    ("@: param(TILE: 8)", "expected a clause"),
    ("param(TILE: 8), @16", "expected a clause, such as param(TILE: 8, 16, 32), and not '16'"),
    ("param(TILE: 8) @&& require(n)", "and not '&&'"),
    ("param(TILE: 8) grid(1) @grid(2)", "'grid' is given twice"),
]

PUNCTUATION = [
    ("param @TILE: 8, 16", f"expected '(' after 'param', {PARAM_EXAMPLE}"),
    ("param@[TILE: 8]", "expected '(' after 'param'"),
    ("param(TILE: 8) block @= 64", "expected '(' after 'block', as in block(16, 16)"),
    ("param(TILE: 8) tolerance@", "expected '(' after 'tolerance'"),
    ("@param()", f"'param' needs an argument, {PARAM_EXAMPLE}"),
    ("param@(TILE: 8, 16", "this '(' is never closed; add its partner, or end the line with '\\' to continue it"),
    ("param@(TILE: 8 require(n > 0)", "this '(' is never closed"),
    ("param(TILE: 8)@)", "this ')' closes nothing"),
    ("param(TILE: 8@]", "this ']' does not match the '(' before it"),
    ("param(TILE: 8)@;", "a directive takes no semicolon; remove it"),
    ("param(TILE: 8)@; require(n > 0)", "a directive takes no semicolon"),
    ("param(TILE: 8@; 16)", "a comma separates arguments, not a semicolon"),
    ("param(TILE: 8@,)", "nothing follows this comma"),
    ("param(TILE: 8,@, 16)", f"nothing precedes this comma {IN_PARAM}"),
    ('param(TILE: 8) name(@"fill)', "this string is never closed"),
    ("param(TILE: @'a)", "this character literal is never closed"),
    ("param(TILE: 8) @/* the best so far", "this comment is never closed"),
    ('param(TILE: 8) name(@R"(fill)', "this string is never closed"),
    ("param(TILE:@\u00a08)", "this only looks like a space or like punctuation; type it again in plain ASCII"),
    ("param(TILE: 8 @\u2026 32)", "only looks like"),
    ("param(TILE@\uff1a 8)", "only looks like"),
    ("/* gr\u00f6\u00dfe \u2264 32 */ @parm(TILE: 8)", "unknown clause"),
    ("param(TILE: 8) require(n @>)", "expected an operand after '>'"),
    ("param(TILE: 8) require(n ? TILE@)", "a '?' lacks its ':' in 'require'"),
]

PARAMS = [
    ("param(TILE @= 8, 16)", f"a colon follows the param's name, not '=', {PARAM_EXAMPLE}"),
    ("param(TILE @8, 16)", f"expected ':' after the param's name, {PARAM_EXAMPLE}"),
    ("param(TILE@, 8, 16)", "expected ':' after the param's name"),
    ("param(TILE@:: 8)", "expected ':' after the param's name"),
    ("param(TILE :@= 8)", "expected an operand before '='"),
    ("param(TILE@)", "expected a colon and values after the param's name"),
    ("param(TILE@:)", "a value must follow this colon"),
    ("param(@8, 16)", "expected a name and a colon before the values"),
    ("param(@: 8)", f"nothing precedes this colon {IN_PARAM}"),
    ("param(@int TILE: 8)", "a param's name is one identifier, without a type or a qualifier"),
    ("param(TILE: 8, @n: 2)", "each param needs a clause of its own"),
    ("param(TILE: 8) param(@TILE: 16)", "param 'TILE' is given twice; list all its values in one clause"),
    ("param(TILE: @[8, 16])", "values are listed without brackets"),
    ("param(TILE: @{8, 16})", "values are listed without brackets"),
    ("param(TILE: @(8, 16))", "values are listed without brackets"),
    ("param(TILE: @8 16)", "expected a comma between values"),
    ("param(TILE: 8 @+)", "expected an operand after '+'"),
    ("param(TILE: @1.5)", "a param's values are integers of at most 64 bits"),
    ("param(TILE: @99999999999999999999)", "integers of at most 64 bits"),
    ('param(TILE: @"8")', "integers, not strings"),
    ("param(TILE: @n + 1)", "must be constants, and this uses a variable"),
    ("param(n: @float)", "only a macro can take identifiers"),
    ("param(@SQUARE: 8)", "macro 'SQUARE' takes arguments"),
]

RANGES = [
    ("param(TILE: 8@..)", "a range needs its last value, as in 1..8"),
    ("param(TILE: @..8)", f"a range needs its first value {IN_PARAM}"),
    ("param(TILE: @1...8)", "a range has two dots"),
    ("param(TILE: 1@:8)", f"a colon is out of place {IN_PARAM}"),
    ("param(TILE: 1..8@..2)", f"a range is out of place {IN_PARAM}"),
    ("param(TILE: 1 @to 8)", "a range is written with two dots, as in 32..256 by 32"),
    ("param(TILE: 8 @by 2)", "a range is written with two dots"),
    ("param(TILE: 1..8 @step 2)", "a range's step follows 'by'"),
    ("param(TILE: 1..8 @by)", "a step must follow 'by'"),
    ("param(TILE: 1..(8 @by 2))", f"'by' is out of place {IN_PARAM}"),
    ("param(TILE: 1..8 by @*)", "expected an operand after '*'"),
    ("param(TILE: 1..@n)", "cannot work this out as an integer"),
    ("param(TILE: 1..@8 / 0)", "cannot work this out as an integer"),
    ("param(TILE: @8..1)", "this range is empty"),
    ("param(TILE: @1..8 by -1)", "a range's step must be 1 or more"),
    ("param(TILE: @0..8 by *2)", "a range that multiplies must start at 1 or more"),
    ("param(TILE: @1..8 by *1)", "a range's factor must be 2 or more"),
    ("param(@TILE: 8) require(TILE > 8)", "no combination of these values meets the requirements"),
]

OTHER_CLAUSES = [
    ("block(1, 2, 3, @4)", "too many arguments in 'block', which is written as in block(16, 16)"),
    ("require(n > 0, @n < 9)", "too many arguments in 'require'"),
    ("block(x@: 16)", "a colon is out of place in 'block'"),
    ("block(32@..64)", "a range is out of place in 'block'"),
    ("out(out[0@..n])", f"a range is out of place {IN_OUT}"),
    ("out(@[0:n])", "a section needs a pointer"),
    ("out(out[0@, n])", "a section has a first element and a count, as in c[0:n]"),
    ("scratch(out[0:n@:2])", "a section has a first element and a count"),
    ("out(out[0:n @*])", "expected an operand after '*'"),
    ("reference(@fill_cpu)", "expected a call, as in reference(add_cpu(a, b, c, n))"),
    ('name(@"fill")', "a site's name is one identifier, without quotes"),
    ("name(@first-pass)", "a site's name is one identifier"),
    ('minimize(@"time")', "expected a metric's name, without quotes"),
    ("tolerance(@-1)", "a tolerance is a plain number that is not negative, or 'exact'"),
    ("tolerance(@1%)", "a tolerance is a plain number"),
    ("tolerance(@1e999)", "a tolerance is a plain number"),
    ("tolerance(@absolute: 1)", "expected 'abs' or 'rel'"),
    ("tolerance(abs @= 1)", "a colon follows a bound's name, not '='"),
    ("tolerance(1e-6, @1e-3)", "this bound is given twice; for two, write tolerance(abs: 1e-6, rel: 1e-3)"),
    ("tolerance(@exact, abs: 1)", "'exact' stands alone"),
]

LINES = [
    ("#pragma @gputun param(TILE: 8)", "unknown pragma 'gputun'; did you mean 'gputune'?"),
    ("#pragma @GPUtune param(TILE: 8)", "unknown pragma 'GPUtune'"),
    ("#pragma @gpu_tune param(TILE: 8)", "unknown pragma 'gpu_tune'"),
    ("#pragma @gpu tune param(TILE: 8)", "unknown pragma 'gpu tune'"),
    ("#pragma @gpu-tune param(TILE: 8)", "unknown pragma 'gpu-tune'"),
    ("#pragma @gputuneparam(TILE: 8)", "unknown pragma 'gputuneparam'"),
    ("#pragma @param(TILE: 8)", "expected 'gputune' before 'param'"),
    (f"{PARAM}\n#pragma @require(n > 0)", "expected 'gputune' before 'require'"),
    (f"{PARAM}\n    @require(n > 0)", "this clause is outside the directive; begin its line with '#pragma gputune'"),
    (f"{PARAM}\n    @block(TILE) grid(1)", "this clause is outside the directive"),
    (f"{PARAM} @\\ // more below\n    require(n > 0)", "a '\\' continues a line only at its very end"),
    (f"{PARAM} \\\n@#pragma gputune require(n > 0)", "the '\\' above already continues the directive"),
    (f"{PARAM} \\\n@{LAUNCH}", "the '\\' above makes this line part of the directive; remove it"),
    (f"{PARAM} @{LAUNCH}", "a directive takes its whole line; put this code on the line below"),
    (f"{PARAM} \\\n\trequire(n > 0) \\  \n\t@blok(64)", "unknown clause 'blok'"),
    ('_Pragma(@"gputune param(TILE: 8)")', "a directive cannot come from _Pragma or a macro"),
    ("#define PRAGMA(text) _Pragma(#text)\nPRAGMA(@gputune param(TILE: 8))", "cannot come from _Pragma or a macro"),
    (f"#@endif\n{PARAM}", "#endif without #if"),
    (f"@#ifdef FAST\n{PARAM}", "this conditional has no #endif"),
    (f"}}\nvoid other(int *out) @{{{{}}\n{{\n{PARAM}", "this '{' is never closed"),
    (f"n = (1@];\n{PARAM}", "this ']' closes nothing"),
    (f'puts(@"start);\n{PARAM}', "this string is never closed"),
    (f"#ifdef A\nif (n) {{\n#else\n@{PARAM}\n{LAUNCH}\nif (!n) {{\n#endif\n}}", "gtpp cannot read this branch"),
]


@cases(CLAUSE_NAMES + PUNCTUATION + PARAMS + RANGES)
def test_malformed_directive(project, text, message):
    assert_only_error(project, with_clauses(text, "#define SQUARE(x) ((x) * (x))"), message)


@cases(OTHER_CLAUSES)
def test_malformed_arguments(project, text, message):
    assert_only_error(project, with_clauses(f"param(TILE: 8) {text}"), message)


@cases(LINES)
def test_malformed_lines(project, text, message):
    assert_only_error(project, above_launch(text), message)


def test_errors_stop_after_twenty(project):
    messages = emit(project, in_function(f"#pragma gputune parm(TILE: 8)\n{LAUNCH}\n" * 30), status=1).stderr
    assert messages.count(": error: ") == 20 and messages.endswith("further errors are not shown\n")


@pytest.mark.parametrize(
    "lines",
    [
        "#pragma unroll(4)\n#pragma omp parallel shared(n)\n#pragma gpu\n#pragma autotune param(TILE: 8)",
        f'// {PARAM}\n/*\n{PARAM}\n*/ const char *text = R"(\n{PARAM}\n)";',
        "#if 0\n#pragma gputun it's off\n#endif",
    ],
)
def test_what_is_no_directive_is_left_alone(project, lines):
    source = above_launch(lines)
    assert emit(project, source).stdout == source


@pytest.mark.parametrize(
    "clauses",
    [
        "param(TILE: (8), -(-16), 1..by by by), require(*out > -1 && n > size<1, 2>) // isn't; \\ here",
        "param(TILE: 8 /* ) */, 'a') out(out[:n], out[n ? 1 : 0:], rows[pick(0, 1)]) name(out)",
    ],
)
def test_unusual_clauses_are_no_slips(project, clauses):
    assert "fill_gt" in emit(project, with_clauses(clauses, "const int by = 2;")).stdout


HEADER = """\
#pragma once
// 5 µs at ±1 °C, café
#define TILE \\
    16
__global__ void fill(int *out) {
    out[threadIdx.x] = TILE; /* µ */
}
inline void run_once(int *out) {
#pragma gputune param(TILE: 4) /* é */ \\
    /* ±° */ HEADER_CLAUSE(1)
    fill<<<1, TILE>>>(out);
}
"""
MAIN = """\
#include "fill.h" // größe
void run(int *out, int n) {
    #pragma gputune param(TILE: 8, /* µ */ \\
        32) /* ±° café */ MAIN_CLAUSE(1) // é
    fill<<<n, TILE>>>(out);
}
"""
WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\\\n", "\\\r\n").replace(";\n", ";\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "all": lambda text: b"\xef\xbb\xbf" + text.replace(" ", "\t").replace("\n", "\r\n").encode("latin-1"),
}


def output_when_saved(project, save, clause, status):
    """Tabs and comments are copied as they are, so they are compared as spaces and as characters."""
    project.write("fill.h", save(HEADER.replace("HEADER_CLAUSE", clause)))
    project.write("app.cu", save(MAIN.replace("MAIN_CLAUSE", clause)))
    project.call("sh", "-c", "gtpp --gputune-emit app.cu >output 2>&1", status=status)
    output = (project.folder / "output").read_bytes()
    return output.decode("latin-1" if b"caf\xe9" in save("café") else "utf-8").replace("\t", " ")


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_way_of_saving_changes_no_translation(project, way):
    clean = output_when_saved(project, str.encode, "grid", 0)
    assert "fill_gt" in clean and "#pragma gputune" not in clean
    assert output_when_saved(project, WAYS_TO_SAVE[way], "grid", 0) == clean


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_way_of_saving_changes_no_message(project, way):
    clean = output_when_saved(project, str.encode, "gird", 1)
    assert "fill.h:10:14: error: " in clean and "app.cu:4:27: error: " in clean
    assert output_when_saved(project, WAYS_TO_SAVE[way], "gird", 1) == clean


def test_caret_line_repeats_tabs(project):
    messages = emit(project, above_launch("\t#pragma\tgputune parm(TILE: 8)"), status=1).stderr
    assert messages.splitlines()[2] == "\t       \t        ^~~~"


def test_nvcc_counts_the_same_lines_where_they_end_in_cr(project):
    source = in_function(f'{PARAM}\n{LAUNCH}\nstatic_assert(__GPUTUNE__ && __LINE__ == 7, "");')
    project.build(source.replace("\n", "\r"), "-c")
    assert b"fill_gt" in (project.folder / "app").read_bytes()


def test_zero_byte_is_a_space(project):
    messages = emit(project, with_clauses("param(TILE:\0 8)\0blok(1)"), status=1).stderr
    assert messages.splitlines()[1:] == ["#pragma gputune param(TILE:  8) blok(1)", " " * 32 + "^~~~"]


MANY = 20_000
SIXTEEN_PARAMS = numbered("param(P{this}: 1) ", 16)
SIXTEEN_USES = f"grid({numbered('P{this} * ', 16)}1)"
MACRO_CYCLE = "#define A (A + B)\n#define B (A + B)"
VANISHING_MACROS = numbered("#define M{this}" + " M{next}" * 9 + "\n", 30) + "#define M30"
PAST_LIMITS = [
    (with_clauses(f"{SIXTEEN_PARAMS}param(@TILE: 8) {SIXTEEN_USES}"), "a site may have at most 16 params"),
    (with_clauses("param(N: @1..4097) grid(N)"), "a param may have at most 4096 values"),
    (with_clauses("param(N: @0..9223372036854775807) grid(N)"), "at most 4096 values"),
    (with_clauses("param(N: 1..4096) param(M: 1..4096) param(@K: 1..65) grid(N, M, K)"), "limit is 1073741824"),
    (with_clauses("param(@TILE: 1..513) shared(sizeof(int[TILE]))"), "513 combinations, which must all be compiled in"),
    (with_clauses(f"param(TILE: {'(' * 255}@{'(' * MANY}8{')' * (255 + MANY)})"), "brackets nest more than 256 deep"),
    (above_launch(f"{'{' * 255}@{'{' * MANY}\n{PARAM}"), "brackets nest more than 256 deep"),
    (above_launch(PARAM, "#if A\n" * 256 + "@" + "#if A\n" * MANY + "#endif\n" * (256 + MANY)), "more than 256 deep"),
]


@cases(PAST_LIMITS)
def test_past_a_limit(project, text, message):
    assert_only_error(project, text, message)


ENDLESS = [
    (above_launch("if (n) " * MANY + f"\n{PARAM}"), "statements nest too deeply here"),
    (with_clauses(f"param(TILE: {'1 ? ' * MANY}8{' : 0' * MANY})"), "this expression nests too deeply"),
    (with_clauses("param(TILE: 1..A)", MACRO_CYCLE), "cannot work this out"),
    (with_clauses("param(TILE: 1..M0 2)", VANISHING_MACROS), "cannot work this out"),
]


@cases(ENDLESS)
def test_endless_depth_is_refused(project, text, message):
    assert message in emit(project, text, status=1).stderr


HANDLED = {
    "16 params": with_clauses(SIXTEEN_PARAMS + SIXTEEN_USES),
    "most values and points": with_clauses("param(N: 1..4096) param(M: 1..256) grid(N, M)"),
    "512 combinations": with_clauses("param(TILE: 1..4096) require(TILE <= 512)"),
    "256 brackets": above_launch(f"n = {'(' * 255}1{')' * 255};\n{PARAM}"),
    "256 conditionals": above_launch(PARAM, "#if A\n" * 256 + "#endif\n" * 256),
    "else if": above_launch("if (n) {}\n" + numbered("else if (n == {this}) n++;\n", MANY) + f"else\n{PARAM}"),
    "templates": above_launch(f"{'list<' * MANY}int{'>' * MANY} nested;\n{PARAM}"),
    "table": above_launch(PARAM, f"float2 points[] = {{{'{1, 2}, float2{3, 4}, ' * MANY}}};"),
    "macro cycle": with_clauses("param(TILE: 8) grid(A)", MACRO_CYCLE),
    "macro chain": with_clauses("param(TILE: 8) grid(M0)", numbered("#define M{this} M{next}\n", MANY)),
    "macro fan-out": with_clauses("param(TILE: 8) grid(M0)", numbered("#define M{this}" + " +M{next}" * 999 + "\n", 9)),
}


@pytest.mark.parametrize("name", HANDLED)
def test_at_a_limit_or_without_one(project, name):
    translation = emit(project, HANDLED[name]).stdout
    assert "GPUTUNE_THIS_MODULE" in translation and "#pragma gputune" not in translation


def test_include_cycle(project):
    project.write("first.h", '#pragma once\n#include "second.h"\n#include "first.h"\n')
    project.write("second.h", f'#pragma once\n#include "./first.h"\n{KERNEL}')
    assert "fill_gt" in emit(project, above_launch(PARAM).replace(KERNEL, '#include "first.h"\n')).stdout


@pytest.mark.parametrize("last_line", ["LIBRARY_END", "LIBRARY_END(tools)"])
def test_a_macro_that_ends_a_header_is_no_part_of_the_next_declaration(project, last_line):
    project.write("tools.h", f"#include <library.h>\nLIBRARY_BEGIN\nint unrelated();\n{last_line}\n")
    translation = emit(project, '#include "tools.h"\n' + above_launch(PARAM)).stdout
    assert "fill_gt" in translation and "LIBRARY_END" not in translation


def test_depth_of_includes(project):
    for depth in range(1, 257):
        project.write(f"{depth}.h", f'#include "{depth + 1}.h"\n')
    project.write("257.h", "")
    assert "fill_gt" in emit(project, above_launch(PARAM, '#include "2.h"')).stdout
    messages = emit(project, above_launch(PARAM, '#include "1.h"'), status=1).stderr
    assert messages.startswith("256.h:1:1: error: includes and conditionals nest more than 256 deep")


def test_size_of_a_source(project):
    with project.write("app.cu", above_launch(PARAM)).open("ab") as file:
        file.truncate((64 << 20) + 1)
    assert "cannot read app.cu: File too large" in project.call("gtpp", "-c", "app.cu", status=1).stderr


def build_with_arguments(project, parameters, arguments):
    before = f"struct Large {{ char bytes[4096]; }};\n__global__ void wide({parameters}int *out) {{}}"
    return project.build(in_function(f"{PARAM}\nwide<<<1, TILE>>>({arguments}out);", before), "-c", status=None)


def test_size_of_arguments(project):
    done = build_with_arguments(project, "Large large, ", "Large{}, ")
    assert done.returncode and "at most 256 arguments, of 4096 bytes" in done.stderr
