"""One search among the ranks of an MPI job, on recorded spaces."""

import os
import shutil
import signal

import pytest
from project import TREE, eventually, processes_marked
from ranks import mpirun, needs_mpi, start, stored_trials, take_entries, trials_by_rank

pytestmark = needs_mpi
BEST = {"x": 11, "y": 3}


def write_space(project, name="valley_gpu_1.csv", best=BEST):
    """Of 160 points, those with x = 5 are wrong, however fast."""
    rows = ["x,y,time_ms,status"]
    for x in range(1, 21):
        for y in range(1, 9):
            time_ms = 1 + 0.1 * abs(x - best["x"]) + 0.2 * abs(y - best["y"])
            rows.append(f"{x},{y},,wrong" if x == 5 else f"{x},{y},{time_ms},ok")
    project.write(name, "\n".join(rows) + "\n")
    project.environment["GPUTUNE_SEARCH"] = "exhaustive"


def replay(*options, name="valley_gpu_1.csv"):
    return ["gputune", "tune", "--replay", name, *options]


def outcomes(entry):
    return {tuple(each["config"].values()): (each["status"], each["time_us"]) for each in entry["variants"]}


@pytest.mark.parametrize("ranks", [1, 4, 16])
def test_ranks_share_one_search_and_find_what_one_process_does(project, ranks):
    write_space(project)
    project.call(*replay())
    (alone,) = take_entries(project)
    project.call(*mpirun((ranks, {}, replay("--trial-ms", 2 * ranks))))
    (shared,) = take_entries(project)
    assert (shared["best"], shared["trials_run"], shared["complete"]) == (alone["best"], 160, True)
    assert shared["best"]["config"] == BEST and outcomes(shared) == outcomes(alone)
    if ranks > 1:
        trials = trials_by_rank(shared)
        assert list(trials) == list(range(ranks)) and sum(trials.values()) == 159 and min(trials.values()) > 0


def test_a_model_steers_the_ranks_and_a_limit_of_trials_holds(project):
    write_space(project)
    project.call(*mpirun((4, {}, replay("--trial-ms", 5))), GPUTUNE_SEARCH="auto")
    project.call(*mpirun((4, {}, replay("--max-trials", 21))), GPUTUNE_SEARCH="auto")
    steered, limited = take_entries(project)
    assert steered["best"]["config"] == BEST and steered["trials_run"] < 160 and steered["search_note"]
    assert limited["trials_run"] == 21


@pytest.mark.parametrize("victim", [0, 2])
def test_the_next_job_goes_on_from_one_whose_rank_was_killed(project, victim):
    write_space(project)
    command = replay("--store", "kept", "--trial-ms", 100)
    groups = [(1, {"CUDA_TEST_MARK": f"{project.folder}{rank}"}, command) for rank in range(4)]
    job = start(project, mpirun(*groups))
    assert eventually(lambda: stored_trials(project.folder / "kept") >= 20)
    (process,) = processes_marked(f"{project.folder}{victim}")
    os.kill(process, signal.SIGKILL)
    job.communicate(timeout=60)
    kept = stored_trials(project.folder / "kept")
    assert job.returncode != 0 and 20 <= kept < 159 and not take_entries(project)

    project.call(*mpirun((4, {}, replay("--store", "kept"))))
    (entry,) = take_entries(project)
    assert (entry["best"]["config"], len(entry["variants"]), entry["complete"]) == (BEST, 160, True)
    assert sum(trials_by_rank(entry).values()) == 159 - kept


def test_a_rank_whose_trial_takes_an_hour_holds_nobody_up(project):
    write_space(project)
    project.call(*mpirun((3, {}, replay("--trial-ms", 2)), (1, {}, replay("--trial-ms", 3_600_000))))
    (entry,) = take_entries(project)
    assert (entry["best"]["config"], len(entry["variants"]), entry["complete"]) == (BEST, 160, True)
    assert trials_by_rank(entry)[3] == 0


def test_ranks_with_the_recordings_of_other_gpus_search_apart(project):
    write_space(project)
    write_space(project, "valley_other_1.csv", {"x": 17, "y": 7})
    first, second = (1, {}, replay()), (1, {}, replay(name="valley_other_1.csv"))
    project.call(*mpirun(first, second, first, second))
    found = {entry["device"]: (entry["best"]["config"], list(trials_by_rank(entry))) for entry in take_entries(project)}
    assert found == {"gpu": (BEST, [0, 2]), "other": ({"x": 17, "y": 7}, [1, 3])}


def test_ranks_can_stay_alone(project):
    write_space(project)
    project.call(*mpirun((2, {}, replay("--alone"))))
    assert [(entry["trials_run"], "ranks" in entry) for entry in take_entries(project)] == [(160, False)] * 2


def test_only_one_library_links_to_mpi_and_its_absence_is_explained(project):
    programs = [path for part in ("bin", "lib", "libexec") for path in (TREE / part).iterdir()]
    linked = [path.name for path in programs if "libmpi" in project.call("ldd", path).stdout]
    assert linked == ["libgputune-mpi.so"]
    write_space(project)
    shutil.copytree(TREE / "bin", project.folder / "tree/bin")
    project.call("tree/bin/gputune", *replay()[1:])
    done = project.call("tree/bin/gputune", *replay()[1:], status=1, SLURM_STEP_NUM_TASKS=4)
    assert "several ranks need MPI" in done.stderr
