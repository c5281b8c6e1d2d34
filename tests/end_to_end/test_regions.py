"""Regions: statements and host functions, whose trials run in the program and must leave no trace there."""

import pytest
from project import details, statuses

# `add` updates in place, so a trial that was not undone shows in the sum. Mode 0 is the slowest, then 3, 2 and 1.
PROGRAM = """
#include "harness.h"
#include <map>
#include <string>
#define MODE 0
__global__ void add(float *data, int n, int mode) {{
    int i = thread_index();
    if (i == 0)
        spend_us(mode ? 400 * mode : 2000);
    if (i < n)
        data[i] += 1;
}}
{before}
int main() {{
    int n = 100, ran = -1;
    float *data = to_device(counting<float>(n));
    {body}
    printf("%d %g", ran, to_host(data, n)[0]);
    {after}
}}
"""
ADD = "add<<<2, 64>>>(data, n, MODE);"


def program(body, before="", after=""):
    return PROGRAM.format(body=body, before=before, after=after)


def block(code, clauses="", setup="", **rest):
    directive = f"#pragma gputune param(MODE: 1..3) scratch(ran) {clauses}"
    return program(f"{setup}\n{directive}\n{{ ran = MODE; {code} }}", **rest)


STATEMENTS = {
    "loop": (f"for (int k = 0; k < 3; k++) {{ if (k == 1) continue; ran = MODE; {ADD} }}", "1 3"),
    "do": (f"do {{ ran = MODE; {ADD} break; }} while (n);", "1 2"),
    "switch": (f"switch (MODE) {{ case 0: {ADD} break; default: ran = MODE; {ADD} }}", "1 2"),
    "if": (f"if (MODE == 0) {ADD} else if (MODE == 1) {{ ran = 1; {ADD} }} else {ADD}", "1 2"),
    "try": (f"try {{ {ADD} throw MODE; }} catch (float) {{}} catch (int mode) {{ ran = mode; }}", "1 2"),
    "call": ("ran = step(data, n);", "1 2"),
}


@pytest.mark.parametrize("statement, expected", STATEMENTS.values(), ids=STATEMENTS)
def test_each_kind_of_statement(gpu, statement, expected):
    body = f"if (n)\n#pragma gputune param(MODE: 1..3) scratch(ran)\n{statement}\nelse return 1;"
    output, site = gpu.tune(program(body, f"int step(float *data, int n) {{ {ADD} return MODE; }}"))
    assert (output, site["name"], statuses(site)) == (expected, "main", {1: "ok", 2: "ok", 3: "ok"})
    output, site = gpu.tune()
    assert (output, site["decision"], site["trials_run"]) == (expected, "cached", 0)


def test_variant_that_throws_gives_its_reason(gpu):
    code = f'if (MODE == 1) throw std::runtime_error("too wide"); if (MODE == 2) throw 2; {ADD}'
    output, site = gpu.tune(block(code, before="#include <stdexcept>"))
    assert (output, statuses(site)) == ("3 2", {1: "infeasible", 2: "infeasible", 3: "ok"})
    assert details(site)[1].endswith("throws an exception: too wide") and details(site)[2].endswith("an exception")


def test_requirement_is_checked_at_every_pass_and_noted_once(gpu):
    # The bound comes from the environment, because each value of a variable would be a shape of its own.
    loop = 'for (const char *least : {"0", "2", "0", "2"}) if (!setenv("LEAST", least, 1))'
    output, _ = gpu.tune(block(ADD, 'require(MODE >= setting("LEAST", 0))', setup=loop))
    assert output == "0 5"
    (note,) = gpu.log()["notes"]
    assert "they ruled the winner out: requires MODE >= setting(" in note


def test_lambda_that_depends_on_a_param_may_have_effects(fake_gpu):
    before = f"int calls;\nvoid counted(float *data, int n) {{ calls++; {ADD} }}"
    setup = "auto step = [=] { counted(data, n); };"
    output, site = fake_gpu.tune(block("step();", setup=setup, before=before, after='printf(" %d", calls);'))
    assert (output, site["decision"]) == ("1 2 1", "tuned")


def test_host_variables_are_restored(gpu):
    before = """struct Tally { int calls; float weight; };
        namespace totals { int all; }
        void count() { totals::all += 5; }"""
    setup = """int calls = 0, list[2] = {}, through = 0, &alias = through;
        Tally tally = {}, *owned = new Tally();
        std::vector<int> history = {7}, sums(2);
        std::string text = "a";
        auto bump = [&] { through += 10; };"""
    code = f"""{ADD} calls++; list[1] += 2; alias++; bump(); tally.calls += 3; owned->calls += 4; count();
        history.push_back(calls); sums[1] += 6; text += std::string(40, 'b');"""
    after = """printf(" %d %d %d %d %d %d %zu %d %zu", calls, list[1], through, tally.calls, owned->calls, totals::all,
        history.size(), sums[1], text.size());"""
    output, site = gpu.tune(block(code, setup=setup, before=before, after=after))
    assert (output, site["decision"]) == ("1 2 1 2 11 3 4 5 2 6 41", "tuned")


def test_host_numbers_are_compared_within_the_tolerance(gpu):
    code = f"{ADD} count = MODE == 1 ? 4 : 5; sum = MODE == 2 ? 1.1f : 1 + 1e-6f * MODE;"
    output, site = gpu.tune(block(code, setup="int count; float sum;"))
    assert (output, statuses(site)) == ("3 2", {1: "wrong", 2: "wrong", 3: "ok"})
    assert details(site)[1] == "count is 4, not 5" and details(site)[2].startswith("sum is 1.1")


def test_function_with_its_return_value_and_a_param_declared_inside(gpu):
    before = """int last;
    #pragma gputune param(mode: 1..3) require(n > mode) scratch(last)
    static inline long step(float *data, int n) {
        const int mode = 0;
        last = mode;
        add<<<2, 64>>>(data, n, mode);
        if (mode == 1)
            return -1;
        n += __func__[0] == 's';
        return n;
    }"""
    source = program("long got = step(data, n) + step(data, n); ran = last;", before, 'printf(" %ld", got);')
    gpu.build(source)
    output, (site, *_) = gpu.run()
    assert (output, site["name"], site["original"]["config"]) == ("2 3 202", "step", {"mode": 0})
    assert details(site)[1] == "the return value is -1, not 101"


def test_member_function_reaches_its_object(gpu):
    before = """struct Base { float *values; int steps = 0; };
    struct Solver : Base {
        std::vector<int> sizes;
        int used = 0;
        template <class T> T &run(T &n, int mode);
    };
    #pragma gputune param(mode: 1..3) scratch(used)
    template <class T> T &Solver::run(T &n, int mode) {
        add<<<2, 64>>>(values, n, mode);
        sizes.push_back(n);
        used = mode;
        return n;
    }"""
    body = "Solver solver; solver.values = data; solver.run(n, 0) = 50; ran = solver.used;"
    output, site = gpu.tune(program(body, before, 'printf(" %zu %d", solver.sizes.size(), n);'))
    assert (output, site["name"], site["decision"]) == ("1 2 1 50", "run", "tuned")


def test_locals_are_recomputed_and_a_launch_that_fails_spares_the_programs_check(gpu):
    body = """int threads = 32;
    dim3 grid((n + threads - 1) / threads);
    #pragma gputune param(threads: 64, 128, 2048) scratch(ran)
    {
        add<<<grid, threads>>>(data, n, threads == 32 ? 0 : threads / 64);
        require_success(cudaGetLastError());
        assert(threads != 128);
        ran = grid.x;
    }"""
    output, site = gpu.tune(program(body))
    assert (output, statuses(site)) == ("2 2", {64: "ok", 128: "infeasible", 2048: "infeasible"})
    assert "fails assert(" in details(site)[128]


def test_launch_by_the_runtimes_own_call(gpu):
    setup = "int mode = MODE; void *arguments[] = {&data, &n, &mode};"
    code = "require_success(cudaLaunchKernel((void *)add, 2, MODE == 1 ? 4096 : 64, arguments, 0, 0));"
    output, site = gpu.tune(block(code, setup=setup))
    assert (output, statuses(site)) == ("2 2", {1: "infeasible", 2: "ok", 3: "ok"})


@pytest.mark.parametrize("stale", ["out", "temporary"])
def test_leftovers_do_not_hide_a_missing_write(gpu, stale):
    before = """__global__ void copy(float *to, float *from, int n) {
        if (thread_index() < n) to[thread_index()] = from[thread_index()];
    }"""
    setup = "float *from = to_device(counting<float>(n)), *to = to_device(counting<float>(n));"
    first, second = ("n", "n - (MODE == 1)") if stale == "out" else ("n - (MODE == 1)", "n")
    code = f"""{ADD} float *between; cudaMalloc(&between, 4 * n);
        copy<<<2, 64>>>(between, from, {first}); copy<<<2, 64>>>(to, between, {second}); cudaFree(between);"""
    output, site = gpu.tune(block(code, setup=setup, before=before, after='printf(" %g", to_host(to, n)[99]);'))
    assert (output, statuses(site)[1]) == ("2 2 100", "wrong") and details(site)[1].startswith("to[99] is ")


def test_host_memory_of_unknown_length_needs_a_section(gpu):
    setup = "float *copy = new float[n](), *source = new float[n]();"
    code = f"{ADD} copy[5] += 1 + source[0];"
    after = 'printf(" %g", copy[5]);'
    output, site = gpu.tune(block(code, setup=setup, after=after))
    assert (output, site["decision"]) == ("0 2 1", "original") and "'copy' leads to host memory" in site["reason"]
    output, site = gpu.tune(block(code, "out(data, copy[0:n])", setup=setup, after=after))
    assert (output, site["decision"]) == ("1 2 1", "tuned")


UNREPEATABLE = {
    "object": ("std::map<int, int> seen;", "seen[seen.size()] = 1;", "seen.size()", "changes 'seen'"),
    "allocation": ("float *made = nullptr;", "cudaMalloc(&made, 400);", "size_t(made != 0)", "leaves in 'made'"),
    "release": ("float *old = to_device(counting<float>(n));", "drop(old);", "size_t(1)", "frees old"),
}


@pytest.mark.parametrize("setup, code, shown, reason", UNREPEATABLE.values(), ids=UNREPEATABLE)
def test_region_that_cannot_be_undone_runs_once(gpu, setup, code, shown, reason):
    before = "void drop(float *memory) { cudaFree(memory); }"
    output, site = gpu.tune(block(ADD + code, setup=setup, before=before, after=f'printf(" %zu", {shown});'))
    assert (output, site["decision"], site["trials_run"]) == ("0 2 1", "original", 0) and reason in site["reason"]


def test_variant_that_faults_ends_one_run_only(gpu):
    gpu.build(block("add<<<2, 64>>>(MODE == 1 ? (float *)8 : data, n, MODE);"))
    done = gpu.call("./app", status=1)
    assert done.stdout.startswith("CUDA error") and "the next run goes on without it" in done.stderr
    output, site = gpu.tune()
    assert (output, statuses(site)) == ("2 2", {1: "crashed", 2: "ok", 3: "ok"})


@pytest.mark.parametrize("ending, runs", [("exit(3)", 1), ("_Exit(3)", 2)])
def test_variant_that_ends_the_program_is_not_repeated_for_ever(gpu, ending, runs):
    gpu.build(block(f"{ADD} if (MODE == 2) {ending};"))
    for _ in range(runs):
        gpu.call("./app", status=3)
    output, site = gpu.tune()
    assert (output, statuses(site)) == ("1 2", {1: "ok", 2: "crashed", 3: "ok"})


def test_region_under_capture_or_after_an_unread_error_waits(gpu):
    body = """cudaStream_t stream; cudaGraph_t graph;
    cudaStreamCreate(&stream);
    for (int round = 0; round < 4; round++) {
        if (round == 0) cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        if (round == 1) add<<<1, 4096>>>(data, n, 0);
    #pragma gputune param(MODE: 1..3) scratch(ran)
        { ran = MODE; add<<<2, 64, 0, stream>>>(data, n, MODE); }
        if (round == 0) require_success(cudaStreamEndCapture(stream, &graph));
        printf("%d:%d ", ran, cudaGetLastError() != cudaSuccess);
    }"""
    assert gpu.tune(program(body))[0].startswith("0:0 0:1 0:0 1:0 ")


def test_reference_judges_a_region(gpu):
    before = "void add_cpu(float *data, int n, float step) { for (int i = 0; i < n; i++) data[i] += step; }"
    output, site = gpu.tune(block(ADD, "reference(add_cpu(data, n, 1))", before=before))
    assert (output, site["reference_runs"]) == ("1 2", 1)
    output, site = gpu.tune(block(ADD, "reference(add_cpu(data, n, 2))", before=before))
    assert output == "0 2" and "does not match the reference" in site["reason"]


def test_region_is_tuned_where_a_second_process_cannot_be(fake_gpu):
    fake_gpu.build(block(ADD))
    assert "MPS" in fake_gpu.tune(CUDA_FAKE_MPS=1)[1]["reason"]
    assert fake_gpu.tune(CUDA_FAKE_COMPUTE_MODE=3)[0] == "1 2"


def test_editing_a_function_that_a_region_calls_retunes(fake_gpu):
    def source(step, comment=""):
        return block(f"{ADD} n += extra();", before=f"int extra() {{ return {step}; }} // {comment}")

    assert fake_gpu.tune(source("0"))[1]["decision"] == "tuned"
    assert fake_gpu.tune(source("0", "a note"))[1]["decision"] == "cached"
    assert fake_gpu.tune(source("1 - 1"))[1]["decision"] == "tuned"


def test_function_may_change_its_own_parameters(fake_gpu):
    before = """#pragma gputune param(mode: 2, 3) scratch(ran)
    void step(float *data, int n, int mode, int &ran) {
        ran = --mode;
        add<<<2, 64>>>(data, n--, mode);
    }"""
    output, site = fake_gpu.tune(program("step(data, n, 5, ran);", before))
    assert (output, statuses(site)) == ("1 2", {2: "ok", 3: "ok"})


HIDDEN_STATE = {
    "smart pointer": ("std::unique_ptr<int> state(new int());", "++*state.get();", "*state"),
    "map": ("std::map<int, int> state = {{0, 0}};", "state[0]++;", "state[0]"),
    "method": ("Counter state;", "state.step();", "state.counts[0]"),
    "virtual": ("Base *state = new Derived();", "state->step();", "((Derived *)state)->count"),
    "reference": ("int *state = new int();", "int &count = state[0]; count++;", "*state"),
    "bytes": ("char *state = new char();", "++*state;", "*state"),
    "pointer in a struct": ("View state = {new int()};", "state.count[0]++;", "*state.count"),
}
HIDING_TYPES = """#include <memory>
struct Counter { std::vector<int> counts = {0}; void step(); };
void Counter::step() { counts[0]++; }
struct View { int *count; };
struct Base { virtual void step() = 0; };
struct Derived : Base { int count = 0; void step() override { count++; } };"""


def test_state_that_trials_could_not_restore_keeps_them_from_running(fake_gpu):
    body = "".join(
        f'{{ {setup}\n#pragma gputune param(MODE: 1, 2)\n{{ {ADD} {code} }}\nprintf("%d ", int({shown})); }}\n'
        for setup, code, shown in HIDDEN_STATE.values()
    )
    fake_gpu.build(program(body, HIDING_TYPES))
    output, sites = fake_gpu.run()
    assert output == "1 " * len(HIDDEN_STATE) + f"-1 {1 + len(HIDDEN_STATE)}"
    assert ["leads to host memory" in site["reason"] for site in sites] == [True] * len(HIDDEN_STATE)


def test_region_without_a_visible_effect_runs_once(fake_gpu):
    before = "float *buffer() { static float *data = to_device(counting<float>(100)); return data; }"
    body = "#pragma gputune param(MODE: 1, 2)\n{ add<<<2, 64>>>(buffer(), n, MODE); }\ndata = buffer();"
    output, site = fake_gpu.tune(program(body, before))
    assert output == "-1 2" and "changes nothing that gputune can see" in site["reason"]


def test_names_that_no_declaration_in_scope_explains_are_restored(fake_gpu):
    before = """#define DECLARE(name) int name = 0
    #define FOR(k, end) for (int k = 0; k < end; k++)
    struct Base { std::vector<int> inherited = {0}; };
    struct Part { std::vector<int> items = {0}; };
    struct Solver : Base {
        std::vector<int> own = {0};
        Part part;
        Solver(float *data, int n) {
            DECLARE(made);
            [&, captured = 0]() mutable {
    #pragma gputune param(MODE: 1, 2)
                FOR(k, 2) {
                    if (k) continue;
                    add<<<2, 64>>>(data, n, MODE);
                    this->own[k]++; inherited[0]++; part.items[0]++; made++; captured++;
                }
                printf("%d %d %d %d %d ", own[0], inherited[0], part.items[0], made, captured);
            }();
        }
    };"""
    output, site = fake_gpu.tune(program("Solver solver(data, n);", before))
    assert (output, site["decision"]) == ("1 1 1 1 1 -1 2", "tuned")


def test_variant_cannot_free_what_the_program_goes_on_with(fake_gpu):
    code = "if (MODE == 1) { cudaFree(data); cudaMalloc(&data, 800); }" + ADD
    output, site = fake_gpu.tune(block(code))
    assert (output, details(site)[1]) == ("2 2", "it frees memory that the region was given")


def test_sizes_in_a_short_vector_are_part_of_the_shape(fake_gpu):
    before = """#pragma gputune param(MODE: 1, 2)
    void step(float *data, const std::vector<int> &sizes) { add<<<1, MODE == 1 ? 64 : 128>>>(data, sizes[0], MODE); }"""
    fake_gpu.build(program("step(data, {64}); step(data, {100});", before, 'printf(" %g", to_host(data, n)[99]);'))
    output, sites = fake_gpu.run()
    assert (output, [site["best"]["config"]["MODE"] for site in sites]) == ("-1 3 101", [1, 2])


def test_recursive_function_and_constructor_are_regions(fake_gpu):
    before = f"""#pragma gputune param(MODE: 1, 2)
    void descend(float *data, int n, int depth) {{ {ADD} if (depth) descend(data, n, depth - 1); }}
    struct Once {{
    #pragma gputune param(MODE: 1, 2)
        Once(float *data, int n) {{ {ADD} }}
    }};"""
    fake_gpu.build(program("descend(data, n, 1); Once once(data, n);", before))
    output, sites = fake_gpu.run()
    assert (output, [site["best"]["config"]["MODE"] for site in sites]) == ("-1 4", [1, 1, 1])


def test_host_pointer_of_a_program_at_a_fixed_address_is_no_part_of_the_shape(fake_gpu):
    source = """#include "harness.h"
#define MODE 0
__global__ void fill(float *out, float value) { spend_us(MODE ? 1 : 9); *out = value; }
int main() {
    float *out = to_device(std::vector<float>(1));
    const char *low = (const char *)(long)setting("ADDRESS", 0);
#pragma gputune param(MODE: 1)
    { fill<<<1, 1>>>(out, low ? 1 : 2); }
}"""
    fake_gpu.build(source)
    assert [fake_gpu.tune(ADDRESS=address)[1]["decision"] for address in (0x1230000, 0x1F40000)] == ["tuned", "cached"]
