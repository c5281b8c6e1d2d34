"""Programs and workers that are killed or suspended, and a store that many write at once."""

import fcntl
import os
import random
import re
import signal
import sqlite3
import time
from contextlib import closing, suppress

import pytest
from project import ON_DEMAND, eventually, processes_marked, query, statuses, twice

KILLS_IN_A_BATCH = 20


def kill_at_random(project, randomness, duration_s, size):
    """Returns the modes whose trials the program has reported."""
    victims = randomness.choice([["app"], ["gputune-worker"], ["gputune-worker", "app"]])
    with project.start(N=size, GPUTUNE_LOG="trials", CUDA_TEST_MARK=project.folder) as program:
        time.sleep(randomness.uniform(0, duration_s))
        for process in (process for name in victims for process in processes_marked(project.folder, name)):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        output, messages = program.communicate()
    assert program.returncode in (0, -signal.SIGKILL) and re.fullmatch(r"(\d+\n)?", output), output + messages
    assert program.returncode == 0 or "app" in victims
    return {int(mode) for mode in re.findall(r"MODE=(\d+): ok", messages)}


def survive_kills(project, seed, count, modes, *flags):
    temporary = project.folder / "temporary"
    temporary.mkdir()
    project.build(twice("out[i] = 2 * in[i];", modes=modes), *flags)
    project.environment["TMPDIR"] = str(temporary)
    began_s = time.monotonic()
    project.call("./app")
    duration_s, randomness = time.monotonic() - began_s, random.Random(seed)
    for size in range(1, count + 1):
        project.call("gputune", "clean", "--code")
        finished = kill_at_random(project, randomness, duration_s, size)
        assert eventually(lambda: not processes_marked(project.folder))
        assert [*temporary.iterdir(), *project.store.rglob("*.part*")] == []
        # A run that may not write finds them, whatever the killed one was in the middle of.
        site = project.tune(N=size, GPUTUNE_MODE="use")[1]
        assert project.log()["notes"] == [] and finished <= set(statuses(site))
    assert query(project.store, "PRAGMA integrity_check") == [("ok",)]
    assert query(project.store, "SELECT * FROM results WHERE status NOT IN ('ok', 'skipped')") == []
    site = project.tune(N=count)[1]
    assert site["complete"] and set(statuses(site).values()) == {"ok"}


@pytest.mark.parametrize("batch", range(10))
def test_kills_at_random_moments_lose_nothing_and_leave_nothing(gpu, batch):
    survive_kills(gpu, batch, KILLS_IN_A_BATCH, "1..12")


def test_kills_while_compiling_lose_nothing_and_leave_nothing(fake_gpu):
    survive_kills(fake_gpu, 0, 6, "1..3", ON_DEMAND)


def test_suspended_job_blames_no_variant(fake_gpu):
    # Mode 2 says that it has begun, and takes a third of its deadline.
    slow = 'if (MODE == 2 && i == 0 && !mkdir("began", 0700)) for (int step = 0; step < 300; step++) usleep(1000);'
    fake_gpu.build(twice(f"out[i] = 2 * in[i]; {slow}", before="#include <sys/stat.h>\n#include <unistd.h>"))
    with fake_gpu.start(CUDA_TEST_MARK=fake_gpu.folder) as program:
        assert eventually((fake_gpu.folder / "began").exists)
        job = processes_marked(fake_gpu.folder)
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for process in job:
                os.kill(process, number)
            time.sleep(1.5 if number == signal.SIGSTOP else 0)
        program.communicate()
    assert statuses(fake_gpu.log()["sites"][0]) == {1: "ok", 2: "ok", 3: "ok"}


def test_ctrl_c_keeps_finished_trials_and_the_next_run_resumes(fake_gpu):
    pauses = 'if (MODE == 3 && !mkdir("began", 0700)) pause();'
    fake_gpu.build(twice(f"out[i] = 2 * in[i]; {pauses}", "1..4", before="#include <sys/stat.h>\n#include <unistd.h>"))
    with fake_gpu.start() as program:
        assert eventually((fake_gpu.folder / "began").exists)
        program.terminate()
    site = fake_gpu.tune()[1]
    assert (set(statuses(site).values()), site["saved"]["trials"]) == ({"ok"}, 1)


def test_64_writers_of_which_some_are_killed_share_one_store(fake_gpu):
    fake_gpu.build(twice())
    writers = [fake_gpu.start(N=100 + number, CUDA_FAKE_SERIAL=number) for number in range(64)]
    for writer in writers[::4]:
        time.sleep(0.01)
        writer.kill()
    outputs = [writer.communicate()[0] for writer in writers]
    survivors = [number for number in range(64) if number % 4]
    assert {outputs[number] for number in survivors} == {"1\n"}
    assert query(fake_gpu.store, "PRAGMA integrity_check") == [("ok",)]
    assert query(fake_gpu.store, "PRAGMA journal_mode") == [("delete",)]
    assert {fake_gpu.tune(N=100 + number)[1]["decision"] for number in survivors} == {"cached"}


def test_store_that_a_writer_left_in_the_middle_serves_a_reader(fake_gpu):
    fake_gpu.tune(twice())
    writer = """import os, sqlite3
store = sqlite3.connect("store/store.sqlite")
store.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM decisions; CREATE TABLE t AS SELECT zeroblob(999999)")
os._exit(0)"""
    fake_gpu.call("python3", "-c", writer)
    assert (fake_gpu.store / "store.sqlite-journal").stat().st_size
    assert fake_gpu.tune(GPUTUNE_MODE="use")[0] == "1"


def test_store_that_stays_locked_costs_one_wait(fake_gpu):
    fake_gpu.tune(twice(modes="1..20"))
    with closing(sqlite3.connect(fake_gpu.store / "store.sqlite")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        # A wait for each of the twenty trials would take a minute.
        done = fake_gpu.call("timeout", "30", "./app", N=7)
    assert done.stdout == "1\n" and "database is locked" in done.stderr


def test_processes_that_find_the_same_damage_set_one_store_aside(fake_gpu):
    fake_gpu.build(twice())
    fake_gpu.write("store/store.sqlite", b"not a database" * 100)
    for program in [fake_gpu.start(N=100 + number, CUDA_FAKE_SERIAL=number) for number in range(16)]:
        assert program.communicate()[0] in ("0\n", "1\n")
    assert [path.stat().st_size for path in fake_gpu.store.glob("*.damaged-*")] == [1400]


def test_process_waits_for_another_that_is_setting_the_store_aside(fake_gpu):
    fake_gpu.build(twice())
    path = fake_gpu.write("store/store.sqlite", b"not a database" * 100)
    with path.open("r+b") as damaged:
        fcntl.lockf(damaged, fcntl.LOCK_EX, 1)
        program = fake_gpu.start()
        time.sleep(0.5)
        assert path.stat().st_size == 1400
        path.rename(f"{path}.damaged-first")
    assert program.communicate()[0] == "1\n"
    assert [path.name for path in fake_gpu.store.glob("*.damaged-*")] == ["store.sqlite.damaged-first"]


@pytest.mark.parametrize("version", [0, -1])
def test_store_whose_format_number_is_damaged_is_set_aside(fake_gpu, version):
    fake_gpu.tune(twice())
    query(fake_gpu.store, f"PRAGMA user_version = {version}")
    assert fake_gpu.tune()[1]["decision"] == "tuned" and len(list(fake_gpu.store.glob("*.damaged-*"))) == 1


def test_read_only_folder_serves_its_winners(fake_gpu):
    fake_gpu.tune(twice())
    fake_gpu.call("chmod", "-R", "a-w", fake_gpu.store)
    obeying = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    known, new = fake_gpu.call(*obeying, "./app"), fake_gpu.call(*obeying, "./app", N=7)
    fake_gpu.call("chmod", "-R", "u+w", fake_gpu.store)
    assert (known.stdout, new.stdout) == ("1\n", "0\n") and "cannot write to" in new.stderr
