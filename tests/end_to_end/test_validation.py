"""No wrong variant produces the program's results, and no right one is refused."""

import pytest
from project import details, statuses, twice

REFERENCE = """
static void twice_cpu(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] = FACTOR * in[i];
}
"""


def with_reference(factor="2", **options):
    return twice(before=REFERENCE.replace("FACTOR", factor), clauses="reference(twice_cpu(in, out, n))", **options)


def test_fastest_correct_variant_runs_from_the_first_launch(gpu):
    output, site = gpu.tune(twice())
    assert (output, site["decision"], site["best"]["config"], site["trials_run"]) == ("1", "tuned", {"MODE": 1}, 3)
    assert site["original"]["config"] == {"MODE": 0}
    assert site["original"]["time_us"] > 5 * site["best"]["time_us"]


def test_each_kind_of_bad_variant_is_named(gpu):
    body = """
    out[i] = MODE == 1 && i == 77 ? nanf("") : 2 * in[i];
    if (MODE == 2 && i == 5) in[i] = -1;
    if (MODE == 3 && i == 0) out[n + 2] = 1;
    if (MODE == 4 && i == 0) *(volatile float *)16 = 1;
    if (MODE == 5 && i == 0) while (*(volatile float *)in) continue;
    if (MODE == 6 && i == 9) out[i] *= 1.1f;
    """
    output, site = gpu.tune(twice(body, "1..7"))
    assert output == "7"
    assert statuses(site) == {1: "wrong", 2: "wrong", 3: "wrong", 4: "crashed", 5: "timeout", 6: "wrong", 7: "ok"}
    assert details(site)[1] == "out[77] is nan, not 156; 1 of 1000 elements differ"
    assert (
        details(site)[2] == "changes in[5], which should stay as it is: in[5] is -1, not 6; 1 of 1000 elements differ"
    )
    assert details(site)[3] == "writes outside the allocation, at out[1002]"
    assert "illegal" in details(site)[4]


def test_leftover_answer_does_not_hide_a_missing_write_even_after_a_restart(gpu):
    body = "if (MODE == 1) *(volatile float *)16 = 1; if (MODE != 2 || i != 500) out[i] = 2 * in[i];"
    prepare = "auto right = counting<float>(n); for (float &x : right) x *= 2; out = to_device(right);"
    output, site = gpu.tune(twice(body, prepare=prepare))
    assert (output, statuses(site)) == ("3", {1: "crashed", 2: "wrong", 3: "ok"})


def test_update_in_place_is_applied_once(gpu):
    prepare = "out = to_device(counting<float>(n));"
    output, site = gpu.tune(twice("out[i] += in[i] + (MODE == 1);", prepare=prepare))
    assert (output, statuses(site)) == ("2", {1: "wrong", 2: "ok", 3: "ok"})


@pytest.mark.parametrize(
    "clause, winner", [("", 3), ("tolerance(exact)", 4), ("tolerance(2e-3)", 1), ("tolerance(abs: 0.5, rel: 0)", 2)]
)
def test_tolerance(gpu, clause, winner):
    body = "out[i] = 2 * in[i] * (MODE == 1 ? 1.001f : MODE == 3 ? 1.00001f : 1) + (MODE == 2 ? 0.4f * (i > 50) : 0);"
    assert gpu.tune(twice(body, "1..4", clause))[0] == str(winner)


def test_out_section_frees_what_the_original_writes_elsewhere(gpu):
    body = "out[i] = 2 * in[i] + (MODE == 1 && i == 3); in[i] = MODE;"
    output, site = gpu.tune(twice(body, clauses="out(out[0:n])"))
    assert (output, statuses(site)) == ("2", {1: "wrong", 2: "ok", 3: "ok"})


def test_section_past_its_allocation_is_explained(fake_gpu):
    output, site = fake_gpu.tune(twice(clauses="out(out[0:n + 1])"))
    assert (output, site["reason"]) == ("0", "out(out) runs 4 bytes past the end of its allocation")


def test_original_that_differs_from_itself_stays(gpu):
    output, site = gpu.tune(
        twice("out[i] = 2 * in[i]; if (i == 0) in[0] = noise() % 1000003;", clauses="tolerance(exact)")
    )
    assert (output, site["decision"], site["trials_run"]) == ("0", "original", 0)
    assert "two runs of the original differ (in[0] is" in site["reason"] and "scratch(" in site["reason"]


def test_original_that_varies_within_the_tolerance_is_tuned(gpu):
    body = "out[i] = 2 * in[i] * (1 + noise() % 97 * 2e-7f) + (MODE == 1);"
    output, site = gpu.tune(twice(body))
    assert (output, statuses(site)) == ("2", {1: "wrong", 2: "ok", 3: "ok"})


def test_all_zero_output_proves_nothing(gpu):
    output, site = gpu.tune(twice(), N=1, FIRST=0)
    assert (output, site["decision"], site["complete"]) == ("0", "original", True)
    assert "only zeros" in site["reason"]
    assert gpu.tune(N=1, FIRST=5)[0] == "1"


def test_original_that_disagrees_with_the_reference_stays(gpu):
    output, site = gpu.tune(with_reference("3"))
    assert (output, site["decision"]) == ("0", "original")
    assert (
        site["reason"] == "the original does not match the reference: out[0] is 2, not 3; 1000 of 1000 elements differ"
    )
    again = gpu.tune()[1]
    assert (again["reason"], again["reference_runs"]) == (site["reason"], 0)


@pytest.mark.parametrize(
    "factor, cause",
    [
        ("*(volatile float *)8", "touches memory"),
        ("(throw 1, 2)", "throws"),
        ("(assert(n < 0), 2)", "fails assert(n < 0)"),
    ],
)
def test_broken_reference_does_not_end_the_program(fake_gpu, factor, cause):
    output, site = fake_gpu.tune(with_reference(factor))
    assert output == "0" and site["reason"].startswith(f"the reference {cause}")


def test_integers_that_only_the_reference_sees_are_not_taken_for_a_pointer(gpu):
    before = """void twice_on_cpu(const float *in, float *out, const unsigned *halves, unsigned low_half, int n) {
        for (int i = 0; i < n; i++)
            out[i] = (halves[0] == low_half ? 2 : 3) * in[i];
    }"""
    prepare = """unsigned low_half = size_t(in), high_half = size_t(in) >> 32;
    unsigned *halves = to_device(std::vector<unsigned>{low_half, high_half});"""
    clauses = "reference(twice_on_cpu(in, out, halves, low_half, n))"
    output, site = gpu.tune(twice(before=before, prepare=prepare, clauses=clauses))
    assert (output, site["decision"], site["reference_runs"]) == ("1", "tuned", 1)


def test_only_unseen_digests_reach_the_cpu(gpu):
    site = gpu.tune(twice("out[i] = 2 * in[i] * (MODE <= 2 && MODE ? 1.00001f : 1);", "1..4"))[1]
    assert set(statuses(site).values()) == {"ok"}
    # One result that is not the original's, and the original's to compare it with.
    assert (site["comparisons_run"], site["bytes_transferred"]) == (1, 2 * 4000)
    assert site["saved"]["comparisons"] >= 4 and site["saved"]["bytes"] == 4000 * site["saved"]["comparisons"]
    again = gpu.tune(GPUTUNE_MODE="retune")[1]
    assert (again["trials_run"], again["comparisons_run"], again["bytes_transferred"]) == (4, 0, 0)


def test_reference_runs_again_only_when_its_code_or_input_changes(gpu):
    def runs(source=None, **settings):
        site = gpu.tune(source, **settings)[1]
        assert site["decision"] == "tuned"
        return site["reference_runs"], site["saved"]["reference_runs"]

    assert runs(with_reference()) == (1, 0)
    assert runs(with_reference(body="out[i] = in[i] + in[i];")) == (0, 1)
    assert runs(with_reference(modes="1..4")) == (0, 1)
    assert runs(with_reference(prepare="out = to_device(counting<float>(n, 7));"), GPUTUNE_MODE="retune") == (0, 1)
    assert runs(GPUTUNE_MODE="retune", FIRST=2) == (1, 0)
    assert runs(with_reference("(1 + 1)")) == (1, 0)


def test_stored_reference_that_depended_on_hidden_state_is_computed_again(fake_gpu):
    source = with_reference('setting("SEEN", 2)')
    assert fake_gpu.tune(source, SEEN=3)[1]["decision"] == "original"
    output, site = fake_gpu.tune(GPUTUNE_MODE="retune")
    assert (output, site["reference_runs"]) == ("1", 1)


def test_device_variables_and_stored_pointers_reach_the_worker_and_the_reference(gpu):
    before = """
    namespace tables { __constant__ float factor; }
    static __device__ float *source;
    __device__ int launches;
    static void twice_cpu(const float *from, float *to, int n, float factor) {
        for (int i = 0; i < n; i++) to[i] = factor * from[i];
    }"""
    body = "out[i] = tables::factor * source[i]; if (i == 0) launches += MODE == 1 ? 2 : 1;"
    prepare = """float two = 2, *other = to_device(counting<float>(n));
    cudaMemcpyToSymbol(tables::factor, &two, sizeof two);
    cudaMemcpyToSymbol(source, &other, sizeof other);"""
    output, site = gpu.tune(twice(body, "1..3", "reference(twice_cpu(other, out, n, tables::factor))", before, prepare))
    assert (output, details(site)[1]) == ("2", "launches[0] is 2, not 1; 1 of 1 elements differ")


@pytest.mark.parametrize(
    "before", ["#define DECLARE(name) __constant__ float name\nDECLARE(bias);", "#include <library.h>"]
)
def test_device_variable_that_gtpp_cannot_see_declared_is_copied(gpu, before):
    gpu.write("system/library.h", "__constant__ float bias;")
    source = twice(
        "out[i] = in[i] * (MODE == 1 ? 1 : 1 + bias);",
        before=before,
        prepare="float one = 1; cudaMemcpyToSymbol(bias, &one, sizeof one);",
    )
    output, site = gpu.tune(source, "-isystem", "system")
    assert (output, statuses(site)[1]) == ("2", "wrong")


def test_reference_on_host_arrays_is_refused_without_a_call(fake_gpu):
    source = twice(
        before=REFERENCE.replace("FACTOR", "2"),
        prepare="float host[1000] = {};",
        clauses="reference(twice_cpu(host, host, n))",
    )
    output, site = fake_gpu.tune(source)
    assert (output, site["reference_runs"]) == ("0", 0) and "pass it the device pointers" in site["reason"]


def test_scratch_section_ends_where_the_originals_does(gpu):
    body = "out[i] = 2 * in[i]; if (i < (MODE == 1 ? 9 : 8)) ran[1 + i] = 5;"
    source = twice(body, prepare="ran = to_device(std::vector<int>(100));")
    output, site = gpu.tune(source.replace("scratch(ran)", "scratch(ran[0:MODE == 1 ? 10 : 9])"))
    assert output == "2"
    assert details(site)[1] == "changes ran[9], which should stay as it is: ran[9] is 5, not 0; 1 of 91 elements differ"


@pytest.mark.parametrize("clause", ["scratch(ran)", "out(out)"])
def test_verdict_holds_only_with_as_much_scratch(fake_gpu, clause):
    body = "out[i] = 2 * in[i]; if (MODE == 1) ran[50] = 5;"
    source = twice(body, prepare='ran = to_device(std::vector<int>(setting("ROOM", 0)));').replace(
        "scratch(ran)", clause
    )
    assert (fake_gpu.tune(source, ROOM=100)[0], fake_gpu.tune(ROOM=10)[0]) == ("1", "2")


def test_failed_assert_in_a_section_does_not_end_the_program(fake_gpu):
    before = "static int length(int n) { assert(n < 0); return n; }"
    output, site = fake_gpu.tune(twice(before=before, clauses="out(out[0:length(n)])"))
    assert (output, site["reason"]) == ("0", "an expression in the directive fails assert(n < 0)")


@pytest.mark.parametrize("kind", ["char", "short"])
def test_leftover_answer_in_memory_of_unknown_type_does_not_hide_a_missing_write(gpu, kind):
    source = f"""#include "harness.h"
#define MODE 0
__global__ void fill(void *out) {{
    if (MODE != 1 || threadIdx.x != 5)
        (({kind} *)out)[threadIdx.x] = 7;
    spend_us(MODE);
}}
int main() {{
    void *out = to_device(std::vector<{kind}>(64, 7));
#pragma gputune param(MODE: 1, 2)
    fill<<<1, 64>>>(out);
}}"""
    assert statuses(gpu.tune(source)[1]) == {1: "wrong", 2: "ok"}


@pytest.mark.parametrize("kind", ["float", "double"])
def test_small_addition_past_the_end_shows(gpu, kind):
    source = f"""#include "harness.h"
__global__ void lift({kind} *values) {{
    values[thread_index()] += 0.125;
}}
int main() {{
    {kind} *values = to_device(counting<{kind}>(128));
    int threads = 32;
#pragma gputune param(threads: 64, 256)
    lift<<<(128 + threads - 1) / threads, threads>>>(values);
}}"""
    assert statuses(gpu.tune(source)[1]) == {64: "ok", 256: "wrong"}
