"""Whole programs on a real GPU."""

import sys

import pytest
from project import ROOT, TESTS, TREE


@pytest.mark.parametrize("case", sorted(TESTS.glob("cases/*/*.cu")), ids=lambda path: path.stem)
def test_case(real_gpu, case):
    done = real_gpu.call(
        sys.executable, TESTS / "cases/check", "--arch", "native", case, GPUTUNE_COUNTERS="", GPUTUNE_BUDGET=""
    )
    assert done.stdout.endswith("1 passed, 0 failed\n")


@pytest.mark.parametrize("sample", sorted((ROOT / "samples").glob("*.cu")), ids=lambda path: path.stem)
def test_sample_is_tuned_once_correct_and_clean(real_gpu, sample):
    libraries = ["-lcublas"] if "cublas_v2.h" in sample.read_text() else []
    real_gpu.call("gtpp", "-O2", "-arch=native", sample, "-o", "app", *libraries)
    output, first = real_gpu.tune(GPUTUNE_COUNTERS="", GPUTUNE_BUDGET="")
    assert (output, first["decision"], first["complete"]) == ("PASS", "tuned", True)
    assert {variant["status"] for variant in first["variants"]} <= {"ok", "infeasible"}
    output, second = real_gpu.tune()
    assert (output, second["decision"], second["trials_run"], second["best"]) == ("PASS", "cached", 0, first["best"])
    checked = real_gpu.call("compute-sanitizer", "--error-exitcode", "1", "./app").stdout
    assert "PASS" in checked and "ERROR SUMMARY: 0 errors" in checked
    assert real_gpu.log()["sites"][0]["best"] == first["best"]


def test_demo_tunes_a_sample(real_gpu):
    shown = real_gpu.call("sh", ROOT / "samples/demo.sh", TREE).stdout
    assert "PASS" in shown and "  winner     " in shown and "replay" not in shown


@pytest.mark.parametrize("flags", [[], ["-G"], ["-rdc=true", "--default-stream", "per-thread"]], ids=str)
def test_each_kind_of_memory_is_copied(real_gpu, flags):
    real_gpu.build((TESTS / "programs/memory_kinds.cu").read_text(), *flags)
    output, sites = real_gpu.run()
    assert (output, [site["decision"] for site in sites]) == ("4", ["tuned"] * 4)
    assert {variant["status"] for site in sites for variant in site["variants"]} == {"ok"}
    assert [site["decision"] for site in real_gpu.run()[1]] == ["cached"] * 4


def test_counters_are_the_kernels_own(real_gpu):
    real_gpu.call("gtpp", "-O2", "-arch=native", ROOT / "samples/transpose.cu", "-o", "app")
    site = real_gpu.tune(GPUTUNE_COUNTERS="auto")[1]
    if "administrators" in site["counters_note"]:
        pytest.skip("this machine denies counters")
    counters, elements = site["original"]["counters"], 4096 * 4000
    assert counters["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"] == elements * 4 / 32
    # Each warp reads one column of an unpadded tile: 32 accesses to one bank.
    conflicts = counters["l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"]
    assert conflicts == pytest.approx(elements / 32 * 31, rel=0.05)


def test_source_and_launches_as_they_are_found(real_gpu):
    real_gpu.build((TESTS / "programs/real_source.cu").read_text(), "--extended-lambda")
    output, sites = real_gpu.run()
    assert (output, [(site["decision"], site["reason"]) for site in sites]) == ("6", [("tuned", "")] * 6)
    left_out = [(v["config"], v["status"]) for site in sites for v in site["variants"] if v["status"] != "ok"]
    assert left_out == [({"threads": 2048}, "infeasible"), ({"blocks": 1000000}, "infeasible")]
    output, sites = real_gpu.run()
    assert (output, [site["decision"] for site in sites]) == ("6", ["cached"] * 6)
