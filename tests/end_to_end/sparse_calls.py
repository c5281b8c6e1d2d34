"""How the tests call the sparse library's programs."""

import json
import shutil

import pytest

BANNER = "%%MatrixMarket matrix coordinate real general\n"


def plans(project, *options):
    return project.call("sparse", "plans", *options).stdout.splitlines()


def report(project, *words, **settings):
    return json.loads(project.call("sparse", *words, "--json", **settings).stdout)


def sanitized(project, tool, *words):
    """What a program prints with the library's own kernels under compute-sanitizer."""
    if not shutil.which("compute-sanitizer", path=project.environment["PATH"]):
        pytest.skip("needs compute-sanitizer")
    options = ["--tool", tool, "--error-exitcode", "9", "--kernel-name", "kns=N6sparse"]
    return project.call("compute-sanitizer", *options, *words).stdout
