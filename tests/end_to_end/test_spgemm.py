"""Products of two sparse matrices: the library's plans and tuning, and the commands on top of them."""

import re

import pytest
from sparse_calls import BANNER, plans, report, sanitized

SHAPES = ["square", "rectangular", "dense", "thin", "gapped", "untidy", "untidy-square", "deep", "wide", "outer"]
SHAPES += ["single", "no-meeting", "no-inner", "no-rows"]


def write_matrix(project, name, rows, columns, entries):
    lines = "".join(f"{row + 1} {column + 1} {value!r}\n" for (row, column), value in entries.items())
    project.write(name, BANNER + f"{rows} {columns} {len(entries)}\n" + lines)
    return name


def column_and_row(project, size):
    """Their product is full."""
    column = write_matrix(project, "column.mtx", size, 1, {(row, 0): 1 for row in range(size)})
    return column, write_matrix(project, "row.mtx", 1, size, {(0, column): 1 for column in range(size)})


def candidates(site):
    return [each for each in site["variants"] if not each["detail"].startswith("requires is_candidate")]


def statuses(project):
    (site,) = project.log()["sites"]
    found = {}
    for variant in candidates(site):
        found.setdefault(variant["config"]["METHOD"].removeprefix("SPGEMM_"), set()).add(variant["status"])
    return found


@pytest.mark.parametrize("shape", SHAPES)
def test_every_plan_gives_the_dense_product_and_takes_new_values(sparse_gpu, shape):
    ran = sparse_gpu.call("matrix-products", shape).stdout.splitlines()
    assert ran == [f"{plan} in {kind}" for kind in ("double", "float") for plan in plans(sparse_gpu, "--spgemm")]


def test_seeded_shapes(sparse_gpu):
    ran = sparse_gpu.call("matrix-products", "random").stdout.splitlines()
    assert len(ran) == 300 and {line.split(" in ")[0] for line in ran} == set(plans(sparse_gpu, "--spgemm"))


def test_values_that_are_not_finite_spread_no_further_than_on_the_cpu(sparse_gpu):
    assert len(sparse_gpu.call("matrix-products", "non-finite").stdout.splitlines()) == 12


def test_half_is_refused_where_values_would_overflow_or_vanish(sparse_gpu):
    causes = [("65520", "overflow"), ("-100000", "overflow"), ("6e-05", "vanish or lose digits")]
    causes += [("-1e-300", "vanish or lose digits"), ("inf", "overflow"), ("nan", "overflow")]
    refusals = [
        f"the value {value} would {fate} in FP16, which holds sizes from 6.1e-05 to 65504" for value, fate in causes
    ]
    assert sparse_gpu.call("matrix-products", "half-range").stdout.splitlines() == ["right", "right", *refusals]


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_kernels_are_clean_under_the_sanitizer(sparse_real_gpu, tool):
    cases = ["gapped", "untidy", "deep", "wide", "non-finite"]
    text = sanitized(sparse_real_gpu, tool, "matrix-products", *cases)
    assert re.search(r"SUMMARY: .*\b0 errors", text)


def test_misuse_of_the_header_is_explained(sparse_gpu):
    assert sparse_gpu.call("matrix-products", "misuse").stdout.splitlines() == [
        "A has 4 columns and B has 3 rows, so there is no product",
        "one of A and B is in float, and the other in double",
        "the workspace, A or B is null",
        "4 is no sum of options",
        "there is no such plan; spgemm_plan_at gives those that exist",
        "the new values of B are not in the GPU's memory",
    ]


def test_decision_is_keyed_on_the_structure_and_on_finiteness(sparse_gpu):
    first, other_values, _ = sparse_gpu.call("matrix-products", "tuning").stdout.splitlines()
    sites = sparse_gpu.log()["sites"]
    assert (first, [site["decision"] for site in sites]) == (other_values, ["tuned", "tuned"])
    assert {each["status"] for site in sites for each in candidates(site)} <= {"ok", "duplicate"}
    sparse_gpu.call("matrix-products", "tuning")
    assert [(site["decision"], site["trials_run"]) for site in sparse_gpu.log()["sites"]] == [("cached", 0)] * 2


@pytest.mark.parametrize("precision", [[], ["--float"]], ids=["double", "float"])
def test_directive_offers_every_plan(sparse_gpu, precision):
    result = report(sparse_gpu, "spgemm", "stencil:3", "--half", *precision, GPUTUNE_SEARCH="exhaustive")
    (site,) = sparse_gpu.log()["sites"]
    assert (result["choice"]["decision"], len(candidates(site))) == ("tuned", len(plans(sparse_gpu, "--spgemm")))
    assert {each["status"] for each in candidates(site)} <= {"ok", "duplicate"}


def test_half_is_a_candidate_only_on_request_and_its_refusal_is_told(sparse_gpu):
    name = write_matrix(sparse_gpu, "large.mtx", 2, 2, {(0, 0): 1e6, (1, 0): 1})
    sparse_gpu.call("sparse", "spgemm", name)
    assert "TENSOR_FP16" not in statuses(sparse_gpu)
    done = sparse_gpu.call("sparse", "spgemm", name, "--half")
    assert statuses(sparse_gpu)["TENSOR_FP16"] == {"infeasible"}
    assert "sparse: FP16 is refused: the value 1e+06 would overflow" in done.stderr


def test_cusparse_wins_only_where_it_may(sparse_fake_gpu):
    words = ["spgemm", "stencil:3"]
    assert report(sparse_fake_gpu, *words, CUDA_FAKE_CUSPARSE_NS=0)["choice"]["plan"].startswith("cusparse")
    assert "cusparse" not in report(sparse_fake_gpu, *words, "--own-formats", CUDA_FAKE_CUSPARSE_NS=0)["choice"]["plan"]


@pytest.mark.parametrize("fault, complaint", [(1, "row 1, column 1: it gives"), (2, "the column is out of order")])
def test_wrong_product_neither_wins_nor_passes(sparse_fake_gpu, fault, complaint):
    settings = {"CUDA_FAKE_CUSPARSE_NS": 0, "CUDA_FAKE_SPGEMM_FAULT": fault}
    assert "cusparse" not in report(sparse_fake_gpu, "spgemm", "stencil:3", **settings)["choice"]["plan"]
    assert statuses(sparse_fake_gpu)["CUSPARSE_1"] == {"wrong"}
    done = sparse_fake_gpu.call("sparse", "spgemm", "stencil:3", "--plan", "cusparse-alg1", status=1, **settings)
    assert "cusparse-alg1 differs from the CPU" in done.stderr and complaint in done.stderr


def test_misplaced_zero_is_wrong_too(sparse_fake_gpu):
    name = write_matrix(sparse_fake_gpu, "zero.mtx", 2, 2, {(0, 0): 0.0, (1, 1): 2})
    sparse_fake_gpu.call("sparse", "spgemm", name, CUDA_FAKE_SPGEMM_FAULT=2)
    assert statuses(sparse_fake_gpu)["CUSPARSE_1"] == {"wrong"}
    done = sparse_fake_gpu.call("sparse", "spgemm", name, "--plan", "cusparse-alg1", status=1, CUDA_FAKE_SPGEMM_FAULT=2)
    assert "row 1, column 1: the entry is missing" in done.stderr


def test_command_writes_c_with_its_cancelled_entries(sparse_gpu):
    a = write_matrix(sparse_gpu, "my a.mtx", 3, 2, {(0, 0): 1, (0, 1): 2, (2, 1): 0.0})
    b = write_matrix(sparse_gpu, "b.mtx", 2, 9, {(0, 8): 2, (1, 8): -1, (1, 0): 0.25})
    text = sparse_gpu.call("sparse", "spgemm", a, b, "-o", "c.mtx").stdout
    assert "C is 3 by 9, with 4 entries\n5 multiplications" in text and "It agrees with the CPU's." in text
    banner, sizes, *lines = (sparse_gpu.folder / "c.mtx").read_text().splitlines(keepends=True)
    assert (banner, sizes) == (BANNER, "3 9 4\n")
    assert [list(map(float, line.split())) for line in lines] == [[1, 1, 0.5], [1, 9, 0], [3, 1, 0], [3, 9, 0]]


def test_blocks_and_filtered_pairs_are_counted(sparse_gpu):
    """Of the three pairs, the one of columns 8 to 15 has no column of A at a row of B."""
    a = write_matrix(sparse_gpu, "a.mtx", 8, 16, {(0, 0): 1, (7, 9): 1})
    b = write_matrix(sparse_gpu, "b.mtx", 16, 16, {(0, 0): 1, (0, 15): 1, (10, 3): 1})
    product = report(sparse_gpu, "spgemm", a, b, "--plan", "tensor-fp64")["product"]
    assert [product[name] for name in ("a_blocks", "b_blocks", "pairs", "c_blocks")] == [2, 3, 2, 2]


def test_tensor_cores_give_way_for_an_infinity(sparse_gpu):
    name = write_matrix(sparse_gpu, "a.mtx", 2, 2, {(0, 0): float("inf"), (1, 1): 3})
    assert "so it ran on the CUDA cores" in sparse_gpu.call("sparse", "spgemm", name, "--plan", "tensor-fp64").stdout


@pytest.mark.parametrize("plan", ["cuda-cores", "tensor-fp64"])
def test_sum_that_overflows_in_some_order_is_not_taken_for_a_wrong_one(sparse_gpu, plan):
    a = write_matrix(sparse_gpu, "a.mtx", 1, 3, {(0, 0): 1e308, (0, 1): 1e308, (0, 2): -1e308})
    result = report(sparse_gpu, "spgemm", a, column_and_row(sparse_gpu, 3)[0], "--plan", plan)
    assert result["matrices"]["c"]["nonzeros"] == 1


def test_build_for_an_older_gpu_refuses_tensor_cores(sparse_fake_gpu):
    sparse_fake_gpu.call("sparse", "spgemm", "stencil:3", CUDA_FAKE_PTX_VERSION=75)
    assert statuses(sparse_fake_gpu)["TENSOR_FP64"] == {"infeasible"}


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["spgemm", "row.mtx"], 1, "row.mtx is 1 by 3, so it has no square; name a second matrix"),
        (["compare", "row.mtx", "row.mtx"], 1, "row.mtx has 3 columns and row.mtx has 1 rows"),
        (["spgemm", "row.mtx", "--plan", "dia"], 2, "'sparse plans --spgemm' lists them"),
        (["spgemm", "row.mtx", "--plan", "cuda-cores", "--half"], 2, "the plan in FP16 is tensor-fp16"),
        (["spgemm", "a", "b", "c"], 2, "spgemm takes one matrix or two"),
        (["compare", "row.mtx", "--half"], 2, "add --spgemm"),
        (["spmv", "row.mtx", "-o", "c.mtx"], 2, "spmv takes no --output"),
    ],
)
def test_mistakes_are_told_before_a_gpu_is_needed(sparse_host, words, status, message):
    column_and_row(sparse_host, 3)
    assert message in sparse_host.call("sparse", *words, status=status).stderr


def test_product_beyond_the_free_memory_is_a_clear_error(sparse_fake_gpu):
    words = ["sparse", "spgemm", *column_and_row(sparse_fake_gpu, 300), "-o", "c.mtx"]
    done = sparse_fake_gpu.call(*words, status=1, CUDA_FAKE_CAPACITY=600000)
    assert re.search(r"the product needs at least \S+ GB, and less .* is free", done.stderr)
    assert not (sparse_fake_gpu.folder / "c.mtx").exists()


def test_cusparse_takes_over_where_the_blocks_find_no_memory(sparse_fake_gpu):
    words = ["spgemm", *column_and_row(sparse_fake_gpu, 300)]
    settings = {"CUDA_FAKE_CAPACITY": 1400000, "CUDA_FAKE_SPGEMM_BYTES": 10**10}
    choice = report(sparse_fake_gpu, *words, **settings)["choice"]
    assert choice["plan"].startswith("cusparse") and choice["decision"] == "tuned"
    assert report(sparse_fake_gpu, *words, **settings)["choice"]["plan"] == choice["plan"]
    assert "the product needs" in sparse_fake_gpu.call("sparse", *words, "--own-formats", status=1, **settings).stderr


def test_product_with_too_many_entries_is_refused_before_cusparse_sees_it(sparse_gpu):
    done = sparse_gpu.call("sparse", "spgemm", *column_and_row(sparse_gpu, 50000), "--plan", "cusparse-alg1", status=1)
    assert "the product is too large: it would have at least 2500000000 entries" in done.stderr


@pytest.mark.parametrize("size, cause", [(50000, "it would have 2500000000 entries"), (400000, "160000000000 entries")])
def test_product_beyond_any_memory_is_a_clear_error(sparse_real_gpu, size, cause):
    done = sparse_real_gpu.call("sparse", "spgemm", *column_and_row(sparse_real_gpu, size), status=1)
    assert "sparse: the product is too large" in done.stderr and cause in done.stderr


def test_compare_ranks_each_methods_best_with_its_stages(sparse_gpu):
    result = report(sparse_gpu, "compare", "--spgemm", "--half", "stencil:3", "--no-counters")
    assert [each["plan"] for each in result["plans"]] == plans(sparse_gpu, "--spgemm")
    assert {each["plan"].split()[0] for each in result["finalists"]} == {
        plan.split()[0] for plan in plans(sparse_gpu, "--spgemm")
    }
    times = [each["time_us"] for each in result["finalists"]]
    assert times == sorted(times) and result["choice"]["plan"] in [each["plan"] for each in result["finalists"]]
    own = [each for each in result["finalists"] if "cusparse" not in each["plan"]]
    assert all(len(each["stage_us"]) == 6 and each["without_conversion_us"] < each["time_us"] for each in own)


def test_compare_prints_stages_and_counters(sparse_fake_gpu):
    words = ["sparse", "compare", "stencil:3", "stencil:3:27", "--all"]
    text = sparse_fake_gpu.call(*words, GPUTUNE_COUNTERS="auto", CUDA_FAKE_SPGEMM_BYTES=10**10).stdout
    assert max(map(len, text.splitlines())) <= 80 and "tensor-fp16" not in text
    assert re.search(r"stages, in ms +from_csr +pair +sort +symbolic +numeric +to_csr", text)
    assert "FP64 Tensor FLOP" in text and "cusparse-alg1 is refused:" in text
    assert re.search(r"times as fast as cuSPARSE's best \(\S+ without conversion\)", text)


def test_counters_show_that_tensor_cores_ran(sparse_real_gpu):
    result = report(sparse_real_gpu, "compare", "--spgemm", "--half", "fem:8", GPUTUNE_COUNTERS="auto")
    if "administrators" in (result["counters_note"] or ""):
        pytest.skip("this machine denies counters")
    methods = {each["plan"].split()[0]: each for each in result["finalists"]}
    counts = {
        name: tuple(value for metric, value in each["counters"].items() if "tensor" in metric)
        for name, each in methods.items()
    }
    pairs, blocks = methods["cuda-cores"]["pairs"], methods["cuda-cores"]["c_blocks"]
    assert (counts["cuda-cores"], counts["tensor-fp64"][1], counts["tensor-fp16"][0]) == ((0, 0), 0, 0)
    # A pair takes 1,024 operations, and twice that in FP16, where half of the instruction is idle. A block's last pair
    # may have no partner.
    assert 1024 * pairs <= counts["tensor-fp64"][0] <= 1024 * (pairs + blocks)
    assert 2048 * pairs <= counts["tensor-fp16"][1] <= 2048 * (pairs + blocks)
