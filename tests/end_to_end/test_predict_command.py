"""gputune predict, replays that learn from one another, and the trainer of the shipped model."""

import json

import pytest
from predicted_program import sums, teach
from project import NVCC, ROOT, TREE, Project, query

TRAINING_DATA = ROOT / "runtime/trainer/blocks.csv"


@pytest.fixture(scope="module")
def taught(tmp_path_factory, fake_environment):
    """Its commands find no driver."""
    project = teach(Project(tmp_path_factory.mktemp("taught"), fake_environment), sums(clauses="key(mode)"))
    project.call("./app", SIZES="4000 8000", CUDA_FAKE_MODEL=2, GPUTUNE_PREDICT="off")
    del project.environment["LD_LIBRARY_PATH"]
    return project


def predict(project, *words):
    (prediction,) = json.loads(project.call("gputune", "predict", "--json", *words).stdout)["predictions"]
    return prediction


def test_best_variant_and_its_time_between_stored_sizes(taught):
    prediction = predict(taught, "sums", "n=2.2e4", "--device", "gpu 1")
    best = prediction["best"]
    assert best["config"] == {"STEP": 4} and best["lowest_us"] < 22000 / 16 < best["highest_us"]
    assert best["time_us"] == pytest.approx(22000 / 16, rel=0.03)
    assert prediction["original"]["time_us"] == pytest.approx(22000 / 4, rel=0.03)
    assert (prediction["device"], prediction["extrapolation"], prediction["doubt"]) == ("Fake GPU 1", "", "")
    text = taught.call("gputune", "predict", "sums", "n=22000", "mode=0").stdout
    assert "best       STEP=4\n" in text and "extrapolating" not in text and max(map(len, text.splitlines())) <= 80


def test_param_can_be_held(taught):
    assert predict(taught, "sums", "n=22000", "STEP=6")["best"]["time_us"] == pytest.approx(3 * 22000 / 16, rel=0.03)


def test_no_confidence_is_claimed_without_a_size_that_varied(taught):
    prediction = predict(taught, "sums", "launch.threads=1")
    assert (prediction["not_given"], prediction["doubt"]) == (["n"], "not every size is given")


def test_extrapolation_is_said_and_widens_the_interval(taught):
    near, far = (predict(taught, "sums", f"n={size}")["best"] for size in (22000, 10**7))
    assert far["highest_us"] / far["lowest_us"] > near["highest_us"] / near["lowest_us"]
    text = " ".join(taught.call("gputune", "predict", "sums", "n=1e7", "--device", "H200").stdout.split())
    assert "extrapolating: n was searched from 4000 to 64000; the site was never searched on this GPU" in text


def test_described_gpu_of_half_the_clock_takes_twice_as_long(taught):
    usual, slow = (predict(taught, "sums", "n=22000", f"gpu.clock_mhz={clock}")["best"] for clock in (2000, 1000))
    assert slow["time_us"] / usual["time_us"] == pytest.approx(2, rel=0.03)


def test_evaluation_leaves_out_sizes_and_gpus(taught):
    tables = json.loads(taught.call("gputune", "predict", "--evaluate", "--json").stdout)
    sizes, devices = tables["sizes"]["all"], tables["devices"]["all"]
    assert (sizes["shapes"], devices["shapes"], sizes["loss"], sizes["held"]) == (7, 7, 0, 1)
    assert sizes["time_error"] < 0.03 and sizes["nearest_time_error"] > 0.45, "a size's twin on the other GPU is hidden"
    text = taught.call("gputune", "predict", "--evaluate", "sums", "--device", "GPU 2").stdout
    assert "Each GPU left out" in text and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("", 2, "expected a site's name"),
        ("sum n=5", 1, "no site 'sum', only sums"),
        ("sums", 2, "give one, such as n=8000"),
        ("sums m=5", 1, "nothing named 'm'; its sizes are launch.threads, launch.bytes, n; its params STEP"),
        ("sums n=big", 2, "n takes a number"),
        ("sums n=inf", 2, "n takes a number"),
        ("sums n=", 2, "expected NAME=VALUE"),
        ("sums n 5", 2, "expected NAME=VALUE"),
        ("sums n=5 n=6", 2, "n is given twice"),
        ("sums n=5 STEP=7", 1, "not among the values"),
        ("sums n=5 mode=1", 1, "never searched with these keys"),
        ("sums n=5 --device fake", 1, "could be any of Fake GPU 2, Fake GPU 1"),
        ("sums n=5 --device A100", 1, "no GPU is known as 'A100'"),
        ("sums n=5 gpu.cores=5", 2, "unknown name 'gpu.cores'"),
        ("sums n=5 gpu.l2_mib=0", 2, "takes a number from 1"),
        ("--evaluate n=5", 2, "--evaluate takes a site"),
        ("--evaluate --device H200", 1, "nothing can be left out"),
        ("--cubin app.cu", 1, "is no cubin"),
        ("--cubin none", 1, "cannot read none"),
    ],
)
def test_bad_question_gets_a_clear_error(taught, words, status, message):
    done = taught.call("gputune", "predict", *words.split(), status=status)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("column, text", [("situation", "{"), ("params", "[]"), ("params", '{"STEP":[]}')])
def test_damaged_lessons_harm_neither_the_command_nor_a_run(fake_gpu, column, text):
    query(teach(fake_gpu, sums()).store, f"UPDATE lessons SET {column} = '{text}'")
    assert "cannot be read" in fake_gpu.call("gputune", "predict", "sums", "n=5", status=1).stderr
    assert fake_gpu.tune(SIZES=11000)[0] == "4"


KERNELS = """
__device__ __noinline__ float helper(float x) { return x * x; }
extern "C" __global__ void copy(const float *in, float *out) { out[threadIdx.x] = helper(in[threadIdx.x]); }
extern "C" __global__ void __launch_bounds__(64) iterate(double *out, int *total, int n) {
    __shared__ double tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    double x = tile[63 - threadIdx.x];
#pragma unroll 1
    for (int k = 0; k < n; k++)
        x = x * x + 1;
    out[threadIdx.x] = x;
    atomicAdd(total + threadIdx.x, n);
}
"""


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90", "sm_120"])
def test_kernels_that_never_ran_get_a_block_from_their_code(project, architecture):
    project.call(NVCC, "-cubin", f"-arch={architecture}", project.write("k.cu", KERNELS), "-o", "my kernels.cubin")
    listing = json.loads(project.call("gputune", "predict", "--cubin", "my kernels.cubin", "--json").stdout)
    iterate, copy = sorted(listing["kernels"], key=lambda kernel: kernel["name"], reverse=True)
    kinds = ["loads", "stores", "doubles", "atomics", "shared_accesses", "barriers", "loops", "shared_bytes"]
    assert [copy["code"][kind] for kind in kinds] == [1, 1, 0, 0, 0, 0, 0, 0]
    assert [iterate["code"][kind] for kind in kinds] == [0, 1, 1, 1, 2, 1, 1, 512]
    assert iterate["threads"] <= 64 < copy["threads"] and 0.3 < copy["occupancy"] <= 1
    text = project.call("gputune", "predict", "--cubin", "my kernels.cubin", "copy", "launch.threads=4000").stdout
    assert "copy" in text and "iterate" not in text and not project.store.exists()


def recording(best_x):
    rows = (f"{x},{y},{1 + (abs(x - best_x) + abs(y - 43)) / 40},ok\n" for x in range(60) for y in range(60))
    return "x,y,time_ms,status\n" + "".join(rows)


def test_search_on_one_gpu_shortens_that_on_another(project):
    project.write("bowl_old_1.csv", recording(21))
    project.write("bowl_new_1.csv", recording(22))

    def finds_best(seed, *words):
        done = project.call("gputune", "tune", "--replay=bowl_new_1.csv", f"--seed={seed}", "--max-trials=12", *words)
        return json.loads(done.stdout)["sites"][0]["best"]["config"] == {"x": 22, "y": 43}

    cold, warm = (sum(finds_best(seed, *words) for seed in range(8)) for words in ([], ["--after=bowl_old_1.csv"]))
    assert cold <= 2 and warm >= 7 and not (project.store / "store.sqlite").exists()


@pytest.fixture
def trainer():
    path = TREE / "libexec/gputune-trainer"
    if not path.exists():
        pytest.skip("an installed tree has no trainer")
    return path


def test_shipped_model_is_what_its_data_teach(project, trainer):
    assert project.call(trainer, TRAINING_DATA).stdout == (ROOT / "runtime/predict/shipped_blocks.inc").read_text()


def test_trainer_reads_a_spreadsheets_copy_alike_and_points_at_a_bad_field(project, trainer):
    lines = TRAINING_DATA.read_text().splitlines()[:60]
    project.write("plain.csv", "\n".join(lines))
    project.write("saved.csv", "\ufeff" + "\r\n".join(lines).replace(",", ";").replace(".", ","))
    assert project.call(trainer, "plain.csv").stdout == project.call(trainer, "saved.csv").stdout
    project.write("bad.csv", "\n".join([*lines[:2], lines[2].replace(",16900,", ",-1,")]))
    assert project.call(trainer, "bad.csv", status=1).stderr.startswith("bad.csv:3:10: error: expected a number above")
