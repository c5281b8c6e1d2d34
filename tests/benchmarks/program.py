"""Builds a CUDA program in a folder of its own, with a store of its own, and runs it."""

import json
import os
import re
import shutil
from pathlib import Path

from bench import Bench, Result, cold_environment
from stopwatch import Failure, Run, measure

ROOT = Path(__file__).resolve().parents[2]
TREE = Path(os.environ.get("GPUTUNE_TREE", ROOT / "build")).resolve()
GTPP = str(TREE / "bin/gtpp")
NVCC = os.environ.get("GPUTUNE_NVCC") or "nvcc"


def numbers_after(label: str, run: Run) -> list[list[float]]:
    """The numbers on each line of the output that begins with the label."""
    lines = re.findall(rf"^{label} ([-\d. ]+)$", run.output, re.MULTILINE)
    return [[float(word) for word in line.split()] for line in lines]


class Program:
    def __init__(self, bench: Bench, compiler: str, *sources: Path) -> None:
        assert bench.device
        self.folder = bench.new_folder()
        self.environment = cold_environment(self.folder)
        self.store = Path(self.environment["GPUTUNE_DIR"])
        words: list[str | Path] = [compiler, "-O2", f"-arch={bench.device.architecture}", *sources, "-o", "program"]
        self.build = measure(words, self.folder, self.environment, limit_s=120)
        self.store.mkdir(mode=0o700, exist_ok=True)
        shutil.copytree(self.store, self.folder / "store_as_built")

    def forget_runs(self) -> None:
        """Leaves the store as a cold build does, which spares repeating the build."""
        shutil.rmtree(self.store)
        shutil.copytree(self.folder / "store_as_built", self.store)

    def run(self, *arguments: str, **settings: object) -> Run:
        """Each keyword is one of gputune's settings: `budget=5` sets GPUTUNE_BUDGET."""
        environment = self.environment | {f"GPUTUNE_{name.upper()}": str(value) for name, value in settings.items()}
        limit_s = 60 + float(environment.get("GPUTUNE_BUDGET", 0))
        run = measure([self.folder / "program", *arguments], self.folder, environment, limit_s)
        if "PASS" not in run.output.split():
            raise Failure(f"the program did not print PASS:\n{run.output[-1500:]}")
        return run

    def log(self) -> str:
        return measure([TREE / "bin/gputune", "log", "--json"], self.folder, self.environment).output

    def export(self, path: Path) -> None:
        measure([TREE / "bin/gputune", "export", "--csv", "-o", path], self.folder, self.environment)

    def sites(self) -> list[Result]:
        """The entries of the last run's log."""
        sites: list[Result] = json.loads(self.log())["sites"]
        for site in sites:
            if site["decision"] == "original":
                raise Failure(f"{site['name']} was not tuned: {site['reason']}")
        return sites
