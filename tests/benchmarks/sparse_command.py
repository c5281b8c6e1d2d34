"""What the benchmarks of the sparse library share."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import Result, cold_environment

SPARSE = Path(os.environ.get("GPUTUNE_TREE", Path(__file__).resolve().parents[2] / "build")).resolve() / "sparse"


def read_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--matrices", type=Path, help="a folder of Matrix Market files")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="only matrices with one of these in their name")
    parser.add_argument("--results", type=Path, default=Path(os.devnull), help="gets each comparison as a JSON line")
    parser.add_argument("--counters", action="store_true", help="reads them too, for the results file")
    return parser.parse_args()


def is_wanted(name: str, options: argparse.Namespace) -> bool:
    return not options.only or any(text in name for text in options.only)


def real_matrices(folder: Path | None) -> Iterator[tuple[str, Path, Result]]:
    """Each one's name, path and `info`."""
    for path in sorted(folder.glob("*.mtx*")) if folder else []:
        done = subprocess.run([SPARSE, "info", path], capture_output=True, text=True, check=False)
        info = {"nonzeros": 0} if done.returncode else json.loads(done.stdout)
        name = path.name.split(".")[0]
        if info["nonzeros"] < 10_000:
            print(f"left out: {name} is complex, damaged or tiny")
        else:
            yield name, path, info


def compare(words: list[str], options: argparse.Namespace) -> Result:
    """From an empty store."""
    with tempfile.TemporaryDirectory() as folder:
        environment = cold_environment(Path(folder)) | {"GPUTUNE_LOG": "quiet"}
        command = [str(SPARSE), "compare", "--json", *([] if options.counters else ["--no-counters"]), *words]
        result: Result = json.loads(subprocess.check_output(command, env=environment))
    return result
