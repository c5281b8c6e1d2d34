#!/usr/bin/env python3
"""Measures `gputune report` and its page at two sizes, the second with ten times the variants or entries.

Opening runs from the start of navigation, and an action from its event, to the end of the layout that follows.
The exit status is 1 if anything grows more than tenfold, with a margin for sorting and for noise.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bench import judge

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS / "end_to_end"))
from browser import MISSING, start_browser  # noqa: E402
from made_up_logs import many_entries, many_variants  # noqa: E402

GPUTUNE = Path(os.environ.get("GPUTUNE_TREE", TESTS.parent / "build")).resolve() / "bin/gputune"
GROWTH, MOST_GROWTH = 10, 15
SMALLER = {"variants": (many_variants, 2000, "#variants"), "entries": (many_entries, 500, "#sites")}
ON_LOAD = "addEventListener('load', () => { document.body.offsetHeight; window.openedMs = performance.now(); })"
ACTIONS = """
const card = document.querySelector(arguments[0]), field = card.querySelector('input');
const timed = act => {
    const began = performance.now();
    act();
    document.body.offsetHeight;
    return performance.now() - began;
};
return [openedMs, timed(() => card.querySelector('th button').click()), timed(() => {
    field.value = 'no such text';
    field.dispatchEvent(new Event('input'));
})];
"""
COSTS = ["ms to write", "MB", "ms to open", "ms to sort", "ms to filter"]


def costs_of(browser: Any, log: Path, card: str) -> list[float]:
    page = log.with_suffix(".html")
    began_s = time.perf_counter()
    subprocess.run([GPUTUNE, "report", "--run", log, "-o", page], check=True)
    writing_ms = 1e3 * (time.perf_counter() - began_s)
    browser.get("about:blank")
    browser.get(page.as_uri())
    return [writing_ms, page.stat().st_size / 1e6, *browser.execute_script(ACTIONS, card)]


def grows_in_step(browser: Any, folder: Path, dimension: str, runs: int) -> bool:
    make_log, count, card = SMALLER[dimension]
    print(f"{count:,} and {GROWTH * count:,} {dimension}", flush=True)
    logs = [folder / "small.json", folder / "large.json"]
    for log, size in zip(logs, (count, GROWTH * count)):
        log.write_text(json.dumps(make_log(size)))
    rounds = [[costs_of(browser, log, card) for log in logs] for _ in range(runs)]
    small, large = ([statistics.median(cost) for cost in zip(*size)] for size in zip(*rounds))
    verdicts = [
        judge(after <= MOST_GROWTH * before, f"{before:.1f} and {after:.1f} {unit}, {after / before:.1f} times")
        for before, after, unit in zip(small, large, COSTS)
    ]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=7, help="of each size, in turns; medians are reported")
    options = parser.parse_args()
    if MISSING:
        sys.exit(f"this benchmark needs {MISSING}")
    with tempfile.TemporaryDirectory() as scratch, start_browser() as browser:
        print(f"Chromium {browser.capabilities['browserVersion']}, {os.cpu_count()} cores")
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": ON_LOAD})
        verdicts = [grows_in_step(browser, Path(scratch), dimension, options.runs) for dimension in SMALLER]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
