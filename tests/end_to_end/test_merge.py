"""gputune merge: what it brings, who wins a disagreement, and that order does not matter."""

import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from project import ON_DEMAND, Project, query, statuses, twice

KEYS = {
    "results": 2,
    "decisions": 3,
    "lessons": 1,
    "verdicts": 1,
    "reference_results": 1,
    "reference_uses": 1,
    "journal": 1,
    "uses": 1,
}
READ_IN_ORDER = {"decisions", "lessons", "reference_uses"}
DOWNGRADES = {
    4: ["ALTER TABLE decisions DROP COLUMN was_predicted"],
    3: ["DROP TABLE lessons", "ALTER TABLE results DROP COLUMN traits"],
    2: ["DROP TABLE uses"],
    1: ["ALTER TABLE decisions DROP COLUMN search_note"],
}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, fake_environment):
    """A program whose MODE=1 is wrong if FIRST is 7, which is no part of its shape; and a store of each kind."""
    project = Project(tmp_path_factory.mktemp("tuned"), fake_environment)
    project.build(twice("out[i] = MODE == 1 && in[0] == 7 ? 0 : 2 * in[i];"))
    for name, settings in {"wary": {"FIRST": 7}, "plain": {}, "small": {"N": 64}}.items():
        project.call("./app", GPUTUNE_DIR=project.folder / name, **settings)
    return project


@pytest.fixture
def team(fake_gpu, tuned):
    for name in ("plain", "wary", "small"):
        shutil.copytree(tuned.folder / name, fake_gpu.folder / name)
    (fake_gpu.folder / "app").symlink_to(tuned.folder / "app")
    return fake_gpu


def merge(project, *sources, into="store", status=0):
    done = project.call("gputune", "merge", *sources, status=status, GPUTUNE_DIR=project.folder / into)
    return " ".join((done.stdout + done.stderr).split())


def contents(store):
    tables = {table: query(store, f"SELECT * FROM {table}") for table in KEYS}
    return {table: rows if table in READ_IN_ORDER else sorted(rows, key=repr) for table, rows in tables.items()}


def files(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_each_store_brings_its_shapes(team):
    before = files(team.folder / "plain")
    assert "added 8 results, 2 decisions, 2 lessons" in merge(team, "plain", "small/store.sqlite")
    for size in (1000, 64):
        output, site = team.tune(N=size)
        assert (output, site["decision"], site["trials_run"]) == ("1", "cached", 0)
    assert merge(team, "small", "plain", "store").startswith("Found nothing new")
    assert files(team.folder / "plain") == before


@pytest.mark.parametrize("sources", [("plain", "wary"), ("wary", "plain")])
def test_a_winner_that_anybody_saw_fail_does_not_run(team, sources):
    query(team.folder / "wary", "UPDATE decisions SET decided_at = decided_at - 60")
    assert "barred 1 winner" in [merge(team, source) for source in sources][-1]
    output, site = team.tune(GPUTUNE_MODE="use")
    assert (output, site["complete"], statuses(site)[1]) == ("2", False, "wrong")
    assert "1 decision still to complete" in team.call("gputune", "export", "--decisions", status=1).stderr
    output, site = team.tune()
    assert (output, site["complete"], statuses(site)[1]) == ("2", True, "wrong")
    assert "barred" not in merge(team, "wary")


@pytest.mark.parametrize("lack", ["is_complete = 0", "was_predicted = 1", "search_note = 'it stopped early'"])
def test_a_complete_search_beats_a_newer_decision(team, lack):
    shutil.copytree(team.folder / "plain", team.store)
    query(team.store, f"""UPDATE decisions SET winner = '{{"MODE":3}}', decided_at = decided_at + 60, {lack}""")
    assert "replaced 1 decision" in merge(team, "plain")
    assert team.tune(GPUTUNE_MODE="use")[0] == "1"


def test_a_result_of_another_launch_does_not_vouch_for_the_winner(team):
    shutil.copytree(team.folder / "plain", team.store)
    query(team.folder / "plain", "UPDATE results SET signature = 3, time_us = time_us / 2 WHERE config LIKE '%1}'")
    merge(team, "plain")
    assert team.tune(GPUTUNE_MODE="use")[0] == "0"
    output, site = team.tune()
    assert (output, site["decision"]) == ("1", "tuned")


def fill_at_random(store, chance):
    """With so few values that keys meet and ranks tie."""
    values = {"BLOB": [b"a" * 16, b"b" * 16, b"c" * 16], "TEXT": ["", "x"], "INTEGER": [0, 1], "REAL": [0, 1.5]}
    all_statuses = ["ok", "ok", "ok", "wrong", "crashed", "timeout", "infeasible", "duplicate", "skipped"]
    with closing(sqlite3.connect(store / "store.sqlite")) as database, database:
        for table in KEYS:
            database.execute(f"DELETE FROM {table}")
            choices = [
                all_statuses if name == "status" else values[kind] + [None] * (not is_needed and not is_key)
                for _, name, kind, is_needed, _, is_key in database.execute(f"PRAGMA table_info({table})")
            ]
            rows = [[chance.choice(each) for each in choices] for _ in range(chance.randrange(12))]
            database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(choices))})", rows)


@pytest.mark.parametrize("seed", range(6))
def test_order_grouping_and_repetition_do_not_matter(team, seed):
    chance, names = random.Random(seed), ["plain", "wary", "small"]
    for name in names:
        fill_at_random(team.folder / name, chance)
    merge(team, *names)
    expected = contents(team.store)
    for name in names:
        for table, rows in contents(team.folder / name).items():
            columns = [0, 2] if table == "decisions" else range(KEYS[table])
            kept = [[row[column] for column in columns] for row in expected[table]]
            assert all([row[column] for column in columns] in kept for row in rows)

    for name in chance.sample(names * 2, 6):
        merge(team, name, into="singly")
    first, second, third = chance.sample(names, 3)
    merge(team, third, into=second)
    merge(team, second, into=first)
    assert contents(team.folder / "singly") == contents(team.folder / first) == expected


def test_every_table_is_merged(tuned):
    tables = query(tuned.folder / "plain", "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert {name for (name,) in tables} == set(KEYS)


@pytest.mark.parametrize("version", DOWNGRADES)
def test_an_older_store_is_read_and_stays_as_it_is(team, version):
    old = team.folder / "plain"
    for statement in [statement for each in range(4, version - 1, -1) for statement in DOWNGRADES[each]]:
        query(old, statement)
    query(old, f"PRAGMA user_version = {version}")
    before = files(old)
    merge(team, "plain")
    assert team.tune(GPUTUNE_MODE="use")[0] == "1" and files(old) == before


def test_the_store_of_a_job_that_was_killed_while_it_wrote(team):
    writer = """import os, sqlite3
database = sqlite3.connect("plain/store.sqlite", isolation_level=None)
database.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM decisions;"
                       "INSERT INTO reference_results VALUES ('x', zeroblob(1000000))")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", writer], cwd=team.folder, check=True)
    before = files(team.folder / "plain")
    assert team.folder / "plain/store.sqlite-journal" in before
    assert "1 decision" in merge(team, "plain") and files(team.folder / "plain") == before


def test_a_bad_source_is_an_error_and_nothing_is_merged(team):
    merge(team, "plain")
    sound = (team.folder / "wary/store.sqlite").read_bytes()
    for name, content in {"text": b"hello" * 99, "empty": b"", "cut": sound[:9000], "part/store.sqlite": sound}.items():
        team.write(name, content)
    team.write("holed", sound[:4096] + b"\xff" * 4096 + sound[8192:])
    query(team.folder / "wary", "PRAGMA user_version = 99")
    query(team.folder / "part", "DROP TABLE journal")
    before = files(team.folder)
    causes = {"absent": "No such file", ".": "No such file", "empty": "not a store", "wary": "newer gputune"}
    for source, cause in (causes | dict.fromkeys(["text", "cut", "holed", "part"], "damaged")).items():
        for sources in (["small", source], [source, "small"], [source]):
            said = merge(team, *sources, status=1)
            assert cause in said and source in said and "nothing was merged" in said
    assert files(team.folder) == before
    assert "expected a store" in merge(team, status=2)
    assert "newer gputune" in merge(team, "plain", into="wary", status=1)
    team.store.chmod(0o777)
    assert "chmod go-w" in merge(team, "small", status=1)


def test_a_winner_that_was_compiled_on_demand_brings_its_code(gpu):
    gpu.tune(twice(modes="1, 2"), ON_DEMAND)
    node = gpu.store.rename(gpu.folder / "node")
    gpu.write(next(node.glob("code/*")) / "0123456789abcdef.cubin", "cut short")
    merge(gpu, "node/store.sqlite")
    output, site = gpu.tune(GPUTUNE_MODE="use")
    assert output == "0" and "lacks the stored winner's code" in site["reason"]
    said = merge(gpu, "node")
    assert "compiled variants, 1 winner's note" in said and "left out 1 file" in said
    assert "Found nothing new" in merge(gpu, "node")
    output, site = gpu.tune(GPUTUNE_MODE="use", GPUTUNE_NVCC="/no/nvcc")
    assert (output, site["decision"]) == ("1", "cached")
    assert [path.name for path in gpu.store.glob("winners/*/*")] == [path.name for path in node.glob("winners/*/*")]
