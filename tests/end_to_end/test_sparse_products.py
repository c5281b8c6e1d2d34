"""The sparse library's formats and its tuning, and the commands and the solver on top of them."""

import re

import pytest
from sparse_calls import BANNER, plans, report, sanitized

SHAPES = ["banded", "odd", "skewed", "gapped", "edges", "wide", "borderline", "crowded", "one-row"]
SHAPES += ["single", "empty", "no-rows"]
NEVER_PADDED = ("merge", "bmsparse", "csr", "adaptive", "coo", "cusparse-csr", "cusparse-coo")


def arrow(size):
    """One full row, and a diagonal."""
    places = [(1, column) for column in range(1, size + 1)] + [(row, row) for row in range(2, size + 1)]
    return BANNER + f"{size} {size} {len(places)}\n" + "".join(f"{row} {column} 1.5\n" for row, column in places)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_plan_gives_the_cpus_result(sparse_gpu, shape):
    outcomes = dict(line.split(": ", 1) for line in sparse_gpu.call("products", shape).stdout.splitlines())
    assert list(outcomes) == [f"{plan} in {kind}" for kind in ("double", "float") for plan in plans(sparse_gpu)]
    refused = [name for name, outcome in outcomes.items() if outcome != "right"]
    assert [name for name in refused if name.startswith(NEVER_PADDED)] == []
    if shape == "banded":
        assert [name for name in refused if not name.startswith("cusparse-bsr")] == []


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_kernels_are_clean_under_the_sanitizer(sparse_real_gpu, tool):
    for shape in ("odd", "skewed"):
        text = sanitized(sparse_real_gpu, tool, "products", shape)
        assert re.search(r"SUMMARY: .*\b0 errors", text)


def test_misuse_of_the_header_is_explained(sparse_gpu):
    assert sparse_gpu.call("products", "misuse").stdout.splitlines() == [
        "offsets[0] is 1, and must be 0",
        "offsets[2] is less than the one before it",
        "indices[1] is 1, in a matrix of 1 columns that count from 0",
        "the matrix would be -2 by 2, and each may be from 0 to 500000000",
        "the matrix's values are null",
        "offsets[2] is less than the one before it",
        "there is no such plan; sparse_plan_at gives those that exist",
        "x and y are the same vector",
        "x or y is null",
    ]


def test_decision_is_keyed_on_the_structure(sparse_gpu):
    first, other_values, _ = sparse_gpu.call("products", "tuning").stdout.splitlines()
    sites = sparse_gpu.log()["sites"]
    assert (first, [site["decision"] for site in sites]) == (other_values, ["tuned", "tuned"])
    assert [site["reference_runs"] for site in sites] == [1, 1]
    sparse_gpu.call("products", "tuning")
    assert [(site["decision"], site["trials_run"]) for site in sparse_gpu.log()["sites"]] == [("cached", 0)] * 2


@pytest.mark.parametrize("precision", [[], ["--float"]], ids=["double", "float"])
def test_directive_offers_every_plan(sparse_gpu, precision):
    result = report(sparse_gpu, "spmv", "stencil:6", *precision, GPUTUNE_SEARCH="exhaustive")
    (site,) = sparse_gpu.log()["sites"]
    assert (result["choice"]["decision"], len(site["variants"])) == ("tuned", len(plans(sparse_gpu)))
    failed = [each for each in site["variants"] if each["status"] not in ("ok", "duplicate")]
    assert [each for each in failed if "cuSPARSE answers" not in each["detail"]] == []


@pytest.mark.parametrize("matrix, winner", [("stencil:32:27", "dia"), ("fem:16:4", "bsr size=4")])
def test_regular_matrices_get_the_format_without_columns(sparse_real_gpu, matrix, winner):
    result = report(sparse_real_gpu, "spmv", matrix, "--repeat", "20")
    assert result["choice"]["plan"] == winner


def test_fastest_plan_wins_and_its_conversion_is_repaid(sparse_fake_gpu):
    """The fake's time is the bytes loaded, and BSR of the mesh's own blocks loads neither padding nor bitmaps."""
    result = report(sparse_fake_gpu, "spmv", "fem:3:3")
    product, baseline = result["product"], result["baseline"]
    assert (result["choice"]["plan"], baseline["plan"]) == ("bsr size=3", "merge size=7")
    assert 0 <= product["repaid_after"] - 1e6 * product["conversion_s"] / (baseline["time_us"] - product["time_us"]) < 1
    text = sparse_fake_gpu.call("sparse", "spmv", "fem:3:3").stdout
    assert f"Stored for this structure: {product['plan']}\n" in text
    assert re.search(r"and is repaid after \d+ products", text)


def test_cusparse_wins_only_where_it_may(sparse_fake_gpu):
    words = ["spmv", "stencil:4"]
    assert report(sparse_fake_gpu, *words, CUDA_FAKE_CUSPARSE_NS=0)["choice"]["plan"].startswith("cusparse")
    assert "cusparse" not in report(sparse_fake_gpu, *words, "--own-formats", CUDA_FAKE_CUSPARSE_NS=0)["choice"]["plan"]


def test_untuned_product_is_merge_path(sparse_gpu):
    text = sparse_gpu.call("sparse", "spmv", "rmat:6", GPUTUNE_MODE="use").stdout
    assert "Not tuned: merge size=7\n" in text and "agrees with the CPU's" in text


def test_padding_is_refused_before_it_is_allocated(sparse_gpu):
    sparse_gpu.write("arrow.mtx", arrow(20000))
    for plan, gigabytes in [("ell", 4.8), ("dia", 3.2)]:
        done = sparse_gpu.call("sparse", "spmv", "arrow.mtx", "--plan", plan, status=1)
        cause = f"padding would make 400000000 slots of 39999 entries ({gigabytes} GB)"
        assert done.stderr == f"sparse: {plan} is refused: {cause}\n"


def test_log_says_why_a_format_was_refused(sparse_gpu):
    sparse_gpu.write("arrow.mtx", arrow(320))
    sparse_gpu.call("sparse", "spmv", "arrow.mtx", "--own-formats")
    (dia,) = [each for each in sparse_gpu.log()["sites"][0]["variants"] if each["config"]["FORMAT"] == "SPARSE_DIA"]
    assert dia["status"] == "infeasible" and "padding would make 102400 slots of 639 entries" in dia["detail"]


def test_format_without_memory_is_reported(sparse_fake_gpu):
    done = sparse_fake_gpu.call("sparse", "spmv", "stencil:8", "--plan", "ell", status=1, CUDA_FAKE_CAPACITY=70000)
    assert "ell is refused: CUDA failed" in done.stderr


def test_rows_that_cancel_or_differ_in_scale_are_tuned(sparse_gpu):
    rows = [
        [(1 + (row + place) % 40, 10.0 ** (row - 20) * (-1.1) ** place) for place in range(30)] for row in range(40)
    ]
    lines = [f"{row + 1} {column} {value!r}\n" for row, entries in enumerate(rows) for column, value in entries]
    sparse_gpu.write("scales.mtx", BANNER + f"40 40 {len(lines)}\n" + "".join(lines))
    assert report(sparse_gpu, "spmv", "scales.mtx", "--float", "--own-formats")["choice"]["decision"] == "tuned"
    assert {each["status"] for each in sparse_gpu.log()["sites"][0]["variants"]} <= {"ok", "duplicate"}


def test_stored_winner_without_memory_gives_way_to_the_untuned_plan(sparse_fake_gpu):
    words = ["spmv", "stencil:8:27", "--own-formats"]
    assert report(sparse_fake_gpu, *words)["choice"]["plan"] != "merge size=7"
    choice = report(sparse_fake_gpu, *words, CUDA_FAKE_CAPACITY=170000)["choice"]
    assert (choice["plan"], choice["decision"], choice["reason"]) == (
        "merge size=7",
        "original",
        "the winner found no memory",
    )


def test_compare_says_when_cusparse_lacked_memory(sparse_fake_gpu):
    words = ["sparse", "compare", "stencil:6"]
    assert "found no memory, and might" in sparse_fake_gpu.call(*words, CUDA_FAKE_CAPACITY=60000).stdout
    assert "found no memory, and might" not in sparse_fake_gpu.call(*words, GPUTUNE_MODE="off").stdout


def test_rounding_and_overflow_are_not_taken_for_wrong_results(sparse_gpu):
    rows = [[2e7] + [0.6] * 999, [3e38, -3e38] * 2]
    lines = [f"{row} {column} {value}\n" for row, own in enumerate(rows, 1) for column, value in enumerate(own, 1)]
    sparse_gpu.write("hard.mtx", BANNER + f"2 1000 {len(lines)}\n" + "".join(lines))
    assert report(sparse_gpu, "spmv", "hard.mtx", "--float", "--own-formats")["choice"]["decision"] == "tuned"
    assert "wrong" not in {each["status"] for each in sparse_gpu.log()["sites"][0]["variants"]}


def test_value_beyond_float_is_refused(sparse_gpu):
    sparse_gpu.write("big.mtx", BANNER + "1 1 1\n1 1 1e39\n")
    assert "1e+39 is too large for a float" in sparse_gpu.call("sparse", "spmv", "--float", "big.mtx", status=1).stderr


def test_compare_ranks_each_formats_best(sparse_gpu):
    result = report(sparse_gpu, "compare", "stencil:6", "--no-counters")
    ran = [each for each in result["plans"] if "refusal" not in each]
    finalists = {each["plan"]: each for each in result["finalists"]}
    assert [each["plan"] for each in result["plans"]] == plans(sparse_gpu)
    assert {name.split()[0] for name in finalists} == {each["plan"].split()[0] for each in ran}
    assert result["choice"]["plan"] in finalists
    times = [each["time_us"] for each in result["finalists"]]
    assert times == sorted(times)
    for each in finalists.values():
        assert each["gflops"] == pytest.approx(2e-3 * result["matrix"]["nonzeros"] / each["time_us"])
        for name, other in finalists.items():
            if other is not each and abs(other["time_us"] / each["time_us"] - 1) < 0.009:
                assert name in each["within_noise_of"]


def test_compare_prints_times_counters_and_noise(sparse_fake_gpu):
    sparse_fake_gpu.write("arrow.mtx", arrow(320))
    text = sparse_fake_gpu.call("sparse", "compare", "arrow.mtx", GPUTUNE_COUNTERS="auto").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert re.search(r"^  cusparse-csr\d +=", text, re.MULTILINE) and not re.search(r"^\* .*= +\d", text, re.MULTILINE)
    assert "least: the values, x and y" in text and "dia is refused:\n      padding would make" in text
    assert re.search(r"times as fast as cuSPARSE's best, which is beyond the noise", text)
    text = sparse_fake_gpu.call("sparse", "compare", "arrow.mtx", "--all").stdout
    assert "No counters: GPUTUNE_COUNTERS is off." in text and all(plan in text for plan in plans(sparse_fake_gpu))


def test_counters_show_the_bytes_that_a_format_saves(sparse_real_gpu):
    result = report(sparse_real_gpu, "compare", "stencil:100:27", GPUTUNE_COUNTERS="auto")
    if "administrators" in (result["counters_note"] or ""):
        pytest.skip("this machine denies counters")
    counters = {each["plan"]: each["counters"] for each in result["finalists"]}
    moved = {plan: each["dram__bytes_read.sum"] + each["dram__bytes_write.sum"] for plan, each in counters.items()}
    assert moved["dia"] / result["matrix"]["least_bytes"] == pytest.approx(1, abs=0.1)
    assert moved["cusparse-csr1"] / result["matrix"]["least_bytes"] == pytest.approx(1.5, abs=0.15)
    assert all(0 <= each["lts__t_request_hit_rate.pct"] <= 100 for each in counters.values())


def test_solver_converges_alike_tuned_and_untuned(sparse_gpu):
    sparse_gpu.call("sparse", "write", "fem:3:2", "cube.mtx.gz")
    text = sparse_gpu.call("sparse-cg", "cube.mtx.gz").stdout
    tuned, untuned = re.findall(r"(\d+) iterations in .* residual (\S+)", text)
    assert abs(int(tuned[0]) - int(untuned[0])) <= 1 and float(tuned[1]) < 1e-9
    assert [site["decision"] for site in sparse_gpu.log()["sites"]] == ["tuned"]
    sparse_gpu.write("negative.mtx", BANNER + "1 1 1\n1 1 -1\n")
    assert "not positive definite" in sparse_gpu.call("sparse-cg", "negative.mtx", status=1, GPUTUNE_MODE="off").stderr
