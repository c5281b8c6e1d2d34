"""The product works from wherever it is put, with the checkout gone."""

import re
import shutil
import tarfile

import pytest
from project import ROOT, TESTS, TREE, twice

needs_build_tree = pytest.mark.skipif(
    not (TREE / "runtime.a").exists(), reason="needs a build tree, not an installed one"
)


def make(project, *words, **settings):
    return project.call("make", "-s", "-C", ROOT, f"BUILD={TREE.relative_to(ROOT)}", *words, MAKEFLAGS="", **settings)


def check_tree(project, tree):
    project.write("app.cu", twice())
    project.call(tree / "bin/gtpp", f"-I{TESTS}/programs", "app.cu", "-o", "app")
    assert f"{tree}/lib/libgputune.so".encode() in (project.folder / "app.so").read_bytes()
    assert project.call("./app").stdout == "1\n"
    assert "MODE=1" in project.call(tree / "bin/gputune", "log").stdout


@needs_build_tree
def test_installed_tree_can_be_moved(fake_gpu):
    make(fake_gpu, "install", f"PREFIX={fake_gpu.folder}/first place", GPUTUNE_NVCC="")
    check_tree(fake_gpu, (fake_gpu.folder / "first place").rename(fake_gpu.folder / "second place"))


@needs_build_tree
def test_packed_tree_works(fake_gpu):
    make(fake_gpu, "dist")
    with tarfile.open(max(TREE.glob("gputune-*.tar.gz"))) as archive:
        assert any(name.endswith("share/gputune/samples/matmul.cu") for name in archive.getnames())
        assert any(name.endswith("share/man/man1/gputune.1") for name in archive.getnames())
        fake_gpu.call("tar", "-xf", archive.name)
    check_tree(fake_gpu, next(fake_gpu.folder.glob("gputune-*")))


def test_missing_package_is_named_and_not_installed(project):
    for tool in ("sh", "cc", "g++", "nvcc"):
        (project.folder / tool).symlink_to(shutil.which(tool, path=project.environment["PATH"]))
    done = project.call(
        "./sh", ROOT / ".ci/needs", "check", "build", PATH=project.folder, CC=shutil.which("cc"), status=1
    )
    assert re.search(r"missing: flex bison\b", done.stderr) and "make setup" in done.stderr


def test_demo_without_a_gpu_says_that_it_replays(project):
    shown = project.call("sh", ROOT / "samples/demo.sh", TREE, CUDA_VISIBLE_DEVICES="").stdout
    assert "__global__ void matmul_gt" in shown and "replay of recorded measurements" in shown
    assert re.search(r"gain +\d\.\d\dx as fast as the original \(TILE=16 ROWS=1 COLS=1", shown)
