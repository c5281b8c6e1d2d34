"""The sparse library's programs: as make built them for a real GPU, and built here for the fake one."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from project import CUDA_HOME, ROOT, TESTS, TREE, Project

SOURCES = ROOT / "samples/sparse"
PROGRAMS = {
    "sparse": sorted(SOURCES.glob("command/**/*.c")),
    "sparse-cg": [SOURCES / "cg.c"],
    "tests/sparse/products": [TESTS / "sparse/products.c"],
    "tests/sparse/matrix-products": [TESTS / "sparse/matrix-products.c"],
}
LIBRARY = [*SOURCES.glob("*/*.cu"), *SOURCES.glob("host/*.c"), TESTS / "fake/libraries.c", TESTS / "fake/spgemm.c"]


def use_programs(project, folder):
    if not all((folder / name).exists() for name in PROGRAMS):
        pytest.skip("needs the sparse programs, which `make test` builds")
    project.environment["PATH"] = f"{folder}:{folder}/tests/sparse:{project.environment['PATH']}"
    return project


def compile_for_fake(project, source):
    output = project.folder / f"{source.parent.name}-{source.name}.o"
    flags = ["-O1", "-c", f"-I{TESTS}/fake/stand_ins", f"-I{SOURCES}", source, "-o", output]
    if source.suffix == ".c":
        headers = [f"-I{CUDA_HOME}/include", f"-I{TREE}/include"]
        subprocess.run(["gcc", "-fPIC", "-fopenmp", "-D_GNU_SOURCE", *headers, *flags], check=True)
    else:
        thrust = [f"-I{CUDA_HOME}/include/cccl", "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"]
        project.call("gtpp", "-std=c++17", "-include", TESTS / "fake/warps.h", *flags, *thrust)
    return f"-Wl,{output}"


def build_for_fake(folder, fake_environment):
    project = Project(folder, fake_environment)
    sources = [*LIBRARY, *(source for own in PROGRAMS.values() for source in own)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = dict(zip(sources, pool.map(lambda source: compile_for_fake(project, source), sources)))
    (folder / "tests/sparse").mkdir(parents=True)
    for name, own in PROGRAMS.items():
        inputs = [objects[source] for source in [*own, *LIBRARY]]
        project.call(fake_environment["GPUTUNE_NVCC"], *inputs, "-ljansson", "-lgomp", "-lz", "-lxxhash", "-o", name)
    return folder
