#!/usr/bin/env python3
"""Measures gputune beside Kernel Tuner, with cold caches, and exits 1 if a target is missed or a part fails.

  calibrate        picks the peer's fastest back end and settings
  peer-exhaustive  the peer's brute force on SGEMM; after calibrate
  exhaustive       gputune on the same
  survey           times every variant of the large spaces, and records them as CSV
  choose           picks the peer's best strategy in its simulation mode, without a GPU; after calibrate and survey
  peer-search      that strategy live, until a variant's surveyed time is within 5% of the best; after choose
  search           gputune's search, with and without counters; after survey
  quality          its winners against the survey's best, timed again; after search
  launch           the host's cost of a tuned launch
  start-up         the first launch of a process with a warm store

Results are appended to results.jsonl in the work folder, where later parts and later calls find them. It measures
the tree in build/, or the one in GPUTUNE_TREE. The peer comes from the Python that runs this, which needs
kernel-tuner and cuda-bindings, and CuPy for that back end.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import overhead
import own_parts
import peer_parts
import quality
from bench import Bench, find_device
from kernels import KERNELS, LARGE, SGEMM
from program import TREE
from stopwatch import Failure

# Each part's function, and by name the subjects that it is called for.
PARTS: dict[str, tuple[Callable[[Bench, Any], bool], Mapping[str, object]]] = {
    "calibrate": (peer_parts.calibrate, KERNELS),
    "peer-exhaustive": (peer_parts.exhaustive, {SGEMM.name: SGEMM}),
    "exhaustive": (own_parts.exhaustive, {SGEMM.name: SGEMM}),
    "survey": (own_parts.survey, LARGE),
    "choose": (peer_parts.choose, LARGE),
    "peer-search": (peer_parts.search, LARGE),
    "search": (own_parts.search, LARGE),
    "quality": (quality.quality, LARGE),
    "launch": (overhead.launch, {"host": "host"}),
    "start-up": (overhead.start_up, {size: size for size in overhead.START_UP_SOURCES}),
}
NUMBERS = [
    ("--runs", 5, "gputune's searches of each space with counters, and as many without"),
    ("--exhaustive-runs", 2, "gputune's exhaustive runs of SGEMM"),
    ("--exhaustive-budget", 180, "seconds for one exhaustive run or survey"),
    ("--start-up-runs", 7, "runs of each program, plain and tuned"),
    ("--peer-runs", 7, "the peer's live searches of each space"),
    ("--peer-jobs", min(7, max(1, (os.cpu_count() or 1) // 2)), "the peer's processes at a time"),
    ("--peer-exhaustive-cap", 150, "seconds after which its brute force is stopped"),
    ("--peer-search-cap", 40, "seconds after which a live search is stopped"),
    ("--simulated-seeds", 11, "simulated searches with each strategy"),
    ("--simulated-cap", 90, "simulated seconds after which one is stopped"),
]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="in the order to run them (default: all)")
    parser.add_argument("--work", type=Path, default=TREE / "bench", help="the work folder (default: %(default)s)")
    parser.add_argument("--only", choices=[*KERNELS, *overhead.START_UP_SOURCES], help="skip the parts' other subjects")
    for name, default, meaning in NUMBERS:
        parser.add_argument(name, type=positive, default=default, metavar="N", help=f"{meaning} (default: {default})")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]}")
    return options


def run_part(bench: Bench, part: str, subject: str) -> bool:
    """A failure spares the other parts, since time on a GPU may be scarce."""
    function, subjects = PARTS[part]
    print(f"{part}, {subject}:")
    started_s = time.monotonic()
    try:
        return function(bench, subjects[subject])
    except Exception as error:
        print(f"  FAILED: {error if isinstance(error, Failure) else traceback.format_exc()}")
        return False
    finally:
        print(f"  ({time.monotonic() - started_s:.0f} s)")


def main() -> int:
    options, device = parse_options(), find_device()
    parts = options.parts or list(PARTS)
    if not device and parts != ["choose"]:
        print("SKIPPED: this benchmark needs a GPU, and this machine has none; only `choose` runs without, by itself")
        return 0
    options.work.mkdir(parents=True, exist_ok=True)
    steps = [(part, subject) for part in parts for subject in PARTS[part][1] if options.only in (None, subject)]
    print(f"{device.name if device else 'no GPU'}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, device, Path(scratch))
        missed = [f"{part}, {subject}" for part, subject in steps if not run_part(bench, part, subject)]
    print(f"MISSED or failed: {'; '.join(missed)}" if missed else "no target was missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.exit(main())
