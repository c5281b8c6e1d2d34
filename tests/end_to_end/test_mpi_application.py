"""A program that is tuned while its ranks wait for one another."""

from collections import Counter

import pytest
from project import ROOT
from ranks import mpirun, needs_mpi, take_entries

pytestmark = needs_mpi


def build_sample(gpu):
    flags = [word for word in gpu.call("mpicc", "-show").stdout.split() if word[:2] in ("-I", "-L", "-l")]
    gpu.call("gtpp", "-O2", *gpu.flags, ROOT / "samples/mpi/heat.cu", "-o", "heat", *flags)


def check_two_runs(gpu, words, ranks_by_device):
    ranks = sum(ranks_by_device)
    assert gpu.call(*words).stdout == "PASS\n" * ranks
    first = take_entries(gpu)
    tuned = {entry["device"]: entry for entry in first if entry["trials_run"]}
    assert Counter(entry["decision"] for entry in first) == {"tuned": len(tuned), "cached": ranks - len(tuned)}
    assert sorted(Counter(entry["device"] for entry in first).values()) == ranks_by_device
    assert len(tuned) == len(ranks_by_device)

    assert gpu.call(*words).stdout == "PASS\n" * ranks
    second = take_entries(gpu)
    assert [(entry["decision"], entry["trials_run"]) for entry in second] == [("cached", 0)] * ranks
    assert all(entry["best"] == tuned[entry["device"]]["best"] for entry in second)


def test_each_kind_of_gpu_is_tuned_once_and_every_rank_gets_the_winner(fake_gpu):
    build_sample(fake_gpu)
    groups = [(1, {"CUDA_FAKE_MODEL": 1 + (rank > 3), "CUDA_FAKE_SERIAL": rank}, ["./heat", 64]) for rank in range(6)]
    check_two_runs(fake_gpu, mpirun(*groups), [2, 4])


@pytest.mark.parametrize("setting", [{"GPUTUNE_BUDGET": 0.001}, {"GPUTUNE_MODE": "retune"}], ids=["budget", "retune"])
def test_ranks_do_not_take_turns_at_a_search_that_is_cut_short_or_repeated(fake_gpu, setting):
    build_sample(fake_gpu)
    words = mpirun(*[(1, {"CUDA_FAKE_SERIAL": rank}, ["./heat", 64]) for rank in range(4)])
    for _ in range(2):
        assert fake_gpu.call(*words, **setting).stdout == "PASS\n" * 4
        entries = take_entries(fake_gpu)
        assert sum(entry["trials_run"] > 0 for entry in entries) == 1


def test_two_ranks_on_one_gpu_tune_once(real_gpu):
    build_sample(real_gpu)
    check_two_runs(real_gpu, mpirun((2, {}, ["./heat"])), [2])
