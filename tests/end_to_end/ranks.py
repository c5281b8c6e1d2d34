"""Real mpirun, on this machine alone."""

import json
import shutil
import sqlite3
import subprocess

import pytest
from project import TREE, query

needs_mpi = pytest.mark.skipif(
    not shutil.which("mpirun") or not (TREE / "lib/libgputune-mpi.so").exists(),
    reason="needs Open MPI, which make setup installs",
)


def mpirun(*groups):
    """Each group is a count of ranks, their variables, and their command."""
    words = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    words += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    for place, (count, variables, command) in enumerate(groups):
        words += [":"] if place else []
        words += ["-n", str(count), "env", *(f"{name}={value}" for name, value in variables.items()), *command]
    return [str(word) for word in words]


def start(project, words, **settings):
    pipe = subprocess.PIPE
    environment = project.environment | {name: str(value) for name, value in settings.items()}
    return subprocess.Popen(words, cwd=project.folder, env=environment, stdout=pipe, stderr=pipe, text=True)


def take_entries(project):
    """Of all logs since the previous call."""
    entries = []
    for path in sorted(project.store.glob("logs/*.json")):
        entries += json.loads(path.read_text())["sites"]
        path.unlink()
    return entries


def stored_trials(store):
    """Zero until the store has been made."""
    try:
        return query(store, "SELECT count(*) FROM results WHERE signature")[0][0]
    except sqlite3.OperationalError:
        return 0


def trials_by_rank(entry):
    return {rank["rank"]: rank["trials"] for rank in entry["ranks"]}
