"""Whole programs on a real GPU."""

import sys

import pytest
from project import ROOT, TESTS, TREE


@pytest.mark.parametrize("case", sorted((TESTS / "cases/core").glob("*.cu")), ids=lambda path: path.stem)
def test_case(real_gpu, case):
    done = real_gpu.call(
        sys.executable, TESTS / "cases/check", "--arch", "native", case, GPUTUNE_COUNTERS="", GPUTUNE_BUDGET=""
    )
    assert done.stdout.endswith("1 passed, 0 failed\n")


@pytest.mark.parametrize("sample", sorted((ROOT / "samples").glob("*.cu")), ids=lambda path: path.stem)
def test_sample_is_tuned_once_correct_and_clean(real_gpu, sample):
    real_gpu.call("gtpp", "-O2", "-arch=native", sample, "-o", "app")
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
