"""Runs a command and measures it, with the CPU time of every process that descends from it, detached or not."""

import ctypes
import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
LONGEST_LINGER_S = 3  # gputune's worker exits after 2 s without work


class Failure(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Run:
    started_at_s: float  # since the epoch
    wall_s: float
    cpu_s: float
    output: str


def descendants_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reap_orphans() -> None:
    """A process's CPU time is counted only once it has been waited for."""
    deadline_s = time.monotonic() + LONGEST_LINGER_S
    while time.monotonic() < deadline_s:
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.005)
        except ChildProcessError:
            return


def measure(words: Sequence[str | Path], folder: Path, environment: dict[str, str], limit_s: float = 60) -> Run:
    """Wall time ends when the command exits. The calling process must have no other children."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise Failure("cannot adopt orphans, so their CPU time would be missed")
    # A pipe would stay open for as long as any orphan holds it.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        cpu_s, started_at_s = descendants_cpu_s(), time.time()
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=output)
        status = wait_for(process, limit_s)
        wall_s = time.time() - started_at_s
        reap_orphans()
        output.seek(0)
        run = Run(started_at_s, wall_s, descendants_cpu_s() - cpu_s, output.read())
    if status:
        raise Failure(f"{Path(words[0]).name} ended with {status} after {wall_s:.1f} s:\n{run.output[-1500:]}")
    return run


def wait_for(process: subprocess.Popen[bytes], limit_s: float) -> int:
    """Waiting with a timeout would poll, and add up to 50 ms."""
    timer = threading.Timer(limit_s, process.kill)
    timer.start()
    try:
        return process.wait()
    finally:
        timer.cancel()
