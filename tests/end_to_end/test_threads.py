"""Many threads at the same sites, also under ThreadSanitizer."""

import pytest
from project import ON_DEMAND, TESTS, TREE

SOURCE = (TESTS / "programs/threads.cu").read_text()
SANITIZED = TREE / "threads"
# ThreadSanitizer does not see mremap, and would blame the new range for what an ended thread's stack did there. It does
# see the mmap that reserves the range.
VISIBLE_MREMAP = """
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
extern "C" void *mremap(void *old, size_t old_size, size_t size, int flags, ...) noexcept {
    void *place = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return place == MAP_FAILED ? place : (void *)syscall(SYS_mremap, old, old_size, size, flags | MREMAP_FIXED, place);
}
"""


def test_threads_get_right_results(gpu):
    gpu.build(SOURCE)
    output, sites = gpu.run()
    assert output == "PASS" and "tuned" in {site["decision"] for site in sites}


@pytest.mark.skipif(not SANITIZED.exists(), reason="needs the runtime that `make thread-sanitized` builds")
@pytest.mark.parametrize("flags", [[], [ON_DEMAND]], ids=str)
def test_thread_sanitizer_finds_nothing(fake_gpu, flags):
    # The fake's clock stands for the GPU's, and its lock is hidden on purpose.
    ignored = fake_gpu.write("ignored", "race:fake_clock_us\ncalled_from_lib:libcuda.so.1\n")
    options = f"suppressions={ignored} log_path={fake_gpu.folder}/report"
    fake_gpu.use_own_tree(SANITIZED, [f"TSAN_OPTIONS={options}"])
    fake_gpu.build(SOURCE + VISIBLE_MREMAP, "-g", "-fsanitize=thread", *flags)
    decisions = set()
    for mode in ("tune", "tune", "use"):
        settings = {"TSAN_OPTIONS": options, "GPUTUNE_COUNTERS": "auto", "GPUTUNE_MODE": mode}
        done = fake_gpu.call("setarch", "--addr-no-randomize", "./app", status=None, **settings)
        assert "".join(path.read_text() for path in fake_gpu.folder.glob("report.*")) == ""
        assert (done.returncode, done.stdout) == (0, "PASS\n"), done.stderr
        decisions |= {(site["name"], site["decision"]) for site in fake_gpu.log()["sites"]}
    assert {("lift", "tuned"), ("lift", "cached"), ("region", "tuned")} <= decisions
