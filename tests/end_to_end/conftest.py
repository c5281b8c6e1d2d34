"""Fixtures. A test that takes `gpu` runs twice: on the fake GPU, and on a real one where there is one."""

import ctypes
import functools
import re
import subprocess

import pytest
from project import CUDA_HOME, NVCC, ROOT, TESTS, TREE, Project
from sparse_build import build_for_fake, use_programs


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """So that `-k real_gpu` selects all that need one."""
    for item in items:
        if "real_gpu" in item.fixturenames:
            item.extra_keyword_matches.add("real_gpu")


@functools.cache
def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


@pytest.fixture(scope="session")
def fake_environment(tmp_path_factory):
    folder, fake = tmp_path_factory.mktemp("fake"), TESTS / "fake"
    major = re.search(r"release (\d+)", subprocess.check_output([NVCC, "--version"], text=True))[1]
    headers = [CUDA_HOME / "include", CUDA_HOME / "extras/CUPTI/include", ROOT / "runtime/gpu/shim"]
    shared = ["gcc", "-O1", "-g", "-shared", "-fPIC", "-D_GNU_SOURCE", *(f"-I{path}" for path in headers)]
    driver = [fake / f"{part}.c" for part in ("device", "streams", "memory", "code")]
    driver.append(f'-DWORKER_KERNELS="{folder}/kernels.so"')
    subprocess.run([*shared, *driver, "-Wl,-soname,libcuda.so.1", "-o", folder / "libcuda.so.1"], check=True)
    subprocess.run(
        [*shared, fake / "cupti.c", folder / "libcuda.so.1", "-o", folder / f"libcupti.so.{major}"], check=True
    )
    environment = {
        "GPUTUNE_NVCC": str(fake / "nvcc"),
        "LD_LIBRARY_PATH": str(folder),
        "FAKE_GPU_FOLDER": str(folder),
        "FAKE_GPU_HEADERS": str(headers[0]),
    }
    # Without C linkage the kernels' names tell their parameters; the list then gets their plain names back.
    (folder / "kernels.cu").write_text((ROOT / "runtime/bench/kernels.cu").read_text().replace('extern "C" ', ""))
    words = [fake / "nvcc", "-O2", "-shared", f"-I{ROOT}/runtime/bench", "kernels.cu", "-o", "kernels"]
    Project(folder, environment).call(*words)
    symbols = folder / "kernels.so.symbols"
    symbols.write_text(re.sub(r" _Z\d+([a-z_]+)P\w+ ", r" \1 ", symbols.read_text()))
    return environment


@pytest.fixture
def project(tmp_path):
    """Builds with the real nvcc, and needs no GPU."""
    return Project(tmp_path, {}, ["-arch=sm_80"])


@pytest.fixture
def fake_gpu(tmp_path, fake_environment):
    return Project(tmp_path, fake_environment)


@pytest.fixture
def real_gpu(tmp_path):
    if not has_gpu():
        pytest.skip("needs a GPU, and this machine has none")
    return Project(tmp_path, {}, ["-arch=native"])


@pytest.fixture(params=["fake_gpu", "real_gpu"])
def gpu(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def sparse_for_fake(tmp_path_factory, fake_environment):
    return build_for_fake(tmp_path_factory.mktemp("sparse"), fake_environment)


@pytest.fixture
def sparse_host(project):
    """Has the sparse library's programs on its PATH, as the next three do."""
    return use_programs(project, TREE)


@pytest.fixture
def sparse_fake_gpu(fake_gpu, sparse_for_fake):
    return use_programs(fake_gpu, sparse_for_fake)


@pytest.fixture
def sparse_real_gpu(real_gpu):
    # A tree that was built elsewhere names its library by the path that it had there.
    real_gpu.environment["LD_LIBRARY_PATH"] = (
        f"{TREE}/lib:{real_gpu.environment.get('LD_LIBRARY_PATH', CUDA_HOME / 'lib64')}"
    )
    return use_programs(real_gpu, TREE)


@pytest.fixture(params=["sparse_fake_gpu", "sparse_real_gpu"])
def sparse_gpu(request):
    return request.getfixturevalue(request.param)
