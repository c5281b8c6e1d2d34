"""At a new shape or on a new GPU, a model's choice is validated and used, or else starts the search."""

import pytest
from predicted_program import SEARCHED, USUAL_COST, sums, teach
from project import ON_DEMAND, query, statuses


def test_new_size_takes_one_trial_and_is_then_cached(gpu):
    output, site = teach(gpu, sums()).tune(SIZES=11000, ASKS=1)
    assert (output, site["decision"], site["trials_run"], site["complete"]) == ("4 1", "predicted", 1, True)
    prediction = site["prediction"]
    assert prediction["config"] == site["best"]["config"] == {"STEP": 4} and not prediction["doubt"]
    assert prediction["lowest_us"] < site["best"]["time_us"] < prediction["highest_us"] < 1.5 * prediction["lowest_us"]
    assert "predicted  STEP=4, " in gpu.call("gputune", "log").stdout
    output, site = gpu.tune(SIZES=11000)
    assert (output, site["decision"], site["trials_run"]) == ("4", "cached", 0) and "a model" in site["search_note"]
    assert query(gpu.store, "SELECT count(*) FROM lessons") == [(5,)], "a prediction teaches nothing"


def test_choice_that_is_wrong_at_the_new_size_is_never_used(gpu):
    output, site = teach(gpu, sums(is_wrong="STEP == 4 && n == 11000")).tune(SIZES=11000)
    assert (site["decision"], statuses(site)[4], len(site["variants"])) == ("tuned", "wrong", 6)
    assert output in ("3", "5")


def test_choice_that_is_compiled_on_demand_is_the_only_one_compiled(gpu):
    teach(gpu, sums(), ON_DEMAND).call("gputune", "clean", "--code")
    output, site = gpu.tune(SIZES=11000)
    assert (output, site["decision"], site["compiles_run"]) == ("4", "predicted", 1)


def test_without_a_compiler_the_original_runs_and_the_work_is_left(fake_gpu):
    teach(fake_gpu, sums(), ON_DEMAND).call("gputune", "clean", "--code")
    output, site = fake_gpu.tune(SIZES=11000, GPUTUNE_NVCC="/no/nvcc")
    assert (output, site["decision"], site["complete"]) == ("1", "original", False)


def test_runner_up_that_is_as_good_stands_in_for_a_wrong_choice(fake_gpu):
    source = sums("n / 16 * (STEP == 4 ? 1 : STEP == 2 ? 1.005 : 2)", is_wrong="STEP == 4 && n == 11000")
    output, site = teach(fake_gpu, source).tune(SIZES=11000)
    assert (output, site["decision"], statuses(site)) == ("2", "predicted", {4: "wrong", 2: "ok"})


def test_variant_that_was_always_wrong_gets_its_chance(fake_gpu):
    source = sums(f"STEP == 6 ? n / 32 : {USUAL_COST}", is_wrong="STEP == 6 && n % 6")
    output, sites = teach(fake_gpu, source).run(SIZES="11000 12000")
    assert (output, [site["trials_run"] for site in sites]) == ("4 6", [2, 2])


def test_original_that_is_the_best_stays_without_a_trial(fake_gpu):
    output, site = teach(fake_gpu, sums("n / 16 * STEP")).tune(SIZES=11000)
    assert (output, site["decision"], site["trials_run"]) == ("1", "predicted", 0)


@pytest.mark.parametrize(
    "cost, searched, size, doubt, winner",
    [
        (USUAL_COST, "4000 8000 16000", 11000, "it takes 4 finished searches of this space, and the store has 3", "4"),
        (USUAL_COST, "4000 4100 4200 4300", 8000, "n is far outside what was searched", "4"),
        (USUAL_COST, "100 200 100000 200000", 5000, "no search was near enough", "4"),
        ("n / 16 * (1 + abs(STEP - (n < 11000 ? 3 : 5)))", SEARCHED, 12000, "another variant may well be", "5"),
        (f"n == 11000 && STEP == 4 ? n : {USUAL_COST}", SEARCHED, 11000, "another time than it foresaw", "3"),
        (f"n == 11000 && STEP < 3 ? n / 32 / STEP : {USUAL_COST}", SEARCHED, 11000, "slower than the original", "2"),
    ],
    ids=range(6),
)
def test_doubt_brings_a_search(fake_gpu, cost, searched, size, doubt, winner):
    output, site = teach(fake_gpu, sums(cost), sizes=searched).tune(SIZES=size)
    assert (output, site["decision"], site["trials_run"]) == (winner, "tuned", 5)
    assert doubt in site["prediction"]["doubt"]


def test_settings_that_ask_for_a_search_get_one(fake_gpu):
    teach(fake_gpu, sums())
    for size, settings in enumerate([{"PREDICT": "off"}, {"SEARCH": "exhaustive"}, {"MODE": "retune"}], 11000):
        site = fake_gpu.tune(SIZES=size, **{f"GPUTUNE_{name}": value for name, value in settings.items()})[1]
        assert (site["decision"], site["trials_run"]) == ("tuned", 5)
    assert fake_gpu.tune(SIZES=12000, GPUTUNE_MODE="use")[0] == "1", "nothing could validate the choice"
    assert fake_gpu.tune(SIZES=12000)[1]["decision"] == "predicted"
    assert fake_gpu.tune(SIZES=12000, GPUTUNE_SEARCH="exhaustive")[1]["trials_run"] >= 4


def test_like_gpu_and_new_driver_need_no_search(fake_gpu):
    teach(fake_gpu, sums())
    for change in {"CUDA_FAKE_MODEL": 2}, {"CUDA_FAKE_DRIVER": 99000}:
        output, site = fake_gpu.tune(SIZES=8000, **change)
        assert (output, site["decision"]) == ("4", "predicted")


def test_no_model_reaches_across_keys_or_an_edit(fake_gpu):
    teach(fake_gpu, sums(clauses="key(mode)"))
    assert fake_gpu.tune(SIZES=11000)[1]["decision"] == "predicted"
    assert fake_gpu.tune(SIZES=11000, MODE=1)[1]["prediction"] is None
    assert fake_gpu.tune(sums(USUAL_COST + " + 1", clauses="key(mode)"), SIZES=11000)[1]["prediction"] is None


def test_added_value_is_tried_beside_the_choice(fake_gpu):
    cost = f"STEP == 9 ? n / 32 : {USUAL_COST}"
    output, site = teach(fake_gpu, sums(cost)).tune(sums(cost, steps="1..6, 9"), SIZES=11000)
    assert (output, list(statuses(site))) == ("9", [4, 9])


def test_large_space_is_predicted_only_from_searches_of_the_same_values(fake_gpu):
    def source(last):
        return (
            sums("n / 16 * (STEP > 70 ? 0.25 : 1 + abs(STEP - 4))", steps=f"1..{last}")
            .replace("#define STEP 1", "")
            .replace("int n) {", "int n, int STEP) {")
            .replace("ran, n);", "ran, n, STEP);")
            .replace(", n;", ", n, STEP = 1;")
        )

    output, site = teach(fake_gpu, source(70)).tune(SIZES=11000)
    assert (output, site["decision"], site["trials_run"]) == ("4", "predicted", 1)
    output, site = fake_gpu.tune(source(140), SIZES=12000)
    assert int(output) > 70 and "searches of this space, and the store has 0" in site["prediction"]["doubt"]


CAPPED = """\
#include "harness.h"
__global__ void work(int *out, int *ran, int n) {
    if (!thread_index())
        spend_us(n / 100 + n / 10 / gridDim.x), *ran = gridDim.x, *out = n;
}
int main() {
    int *out = to_device(counting<int>(1)), *ran = to_device(counting<int>(1)), cap = 1, n = setting("N", 0);
#pragma gputune param(cap: 1, 8, 16) scratch(ran)
    work<<<cap < n / 1000 ? cap : n / 1000, 1>>>(out, ran, n);
    printf("%d", to_host(ran, 1)[0]);
}
"""


def test_duplicate_is_tried_where_it_becomes_another_launch(fake_gpu):
    fake_gpu.build(CAPPED)
    for size in 3000, 4000, 6000, 8000:
        fake_gpu.call("./app", N=size)
    output, site = fake_gpu.tune(N=7000)
    assert (output, site["decision"], site["trials_run"], statuses(site)[16]) == ("7", "predicted", 1, "duplicate")
    assert fake_gpu.tune(N=10000)[0] == "10"


def test_spent_budget_allows_one_trial(fake_gpu):
    source = sums("n / 16 * (STEP == 1 ? 2 : 1)", is_wrong="STEP > 1 && n == 11000", clauses="require(STEP != 6)")
    teach(fake_gpu, source)
    site = fake_gpu.tune(SIZES=12000, GPUTUNE_BUDGET=1e-6)[1]
    assert (site["decision"], site["complete"]) == ("predicted", True), "what cannot run needs no budget"
    site = fake_gpu.tune(SIZES=11000, GPUTUNE_BUDGET=1e-6)[1]
    assert (site["trials_run"], site["complete"], site["prediction"]["doubt"]) == (1, False, "the budget was spent")


def test_predicted_winner_whose_code_is_gone_is_compiled_again_alone(fake_gpu):
    teach(fake_gpu, sums(), ON_DEMAND).tune(SIZES=11000)
    fake_gpu.call("gputune", "clean", "--code")
    output, site = fake_gpu.tune(SIZES=11000)
    assert (output, site["decision"], site["compiles_run"]) == ("4", "predicted", 1)


def test_readers_of_the_log_say_that_there_was_no_search(fake_gpu):
    teach(fake_gpu, sums("n / 16 * STEP"))
    for decision in "predicted", "cached":
        assert fake_gpu.tune(SIZES=11000)[1]["decision"] == decision
        assert "no correct variant is expected to be faster" in fake_gpu.call("gputune", "log").stdout
        assert "There was no search" in " ".join(fake_gpu.call("gputune", "explain").stdout.split())
        assert "was predicted" in fake_gpu.call("gputune", "export", "--defines").stdout


def test_cleaning_takes_the_lessons_too(fake_gpu):
    teach(fake_gpu, sums()).call("gputune", "clean")
    assert query(fake_gpu.store, "SELECT count(*) FROM lessons") == [(0,)]


def test_store_of_format_4_still_knows_which_decisions_were_predicted(fake_gpu):
    teach(fake_gpu, sums()).tune(SIZES=11000)
    for statement in "ALTER TABLE decisions DROP COLUMN was_predicted", "PRAGMA user_version = 4":
        query(fake_gpu.store, statement)
    sites = fake_gpu.run(SIZES="8000 11000")[1]
    assert [(site["decision"], site["was_predicted"]) for site in sites] == [("cached", False), ("cached", True)]


def test_store_of_format_3_keeps_its_decisions_and_learns_from_then_on(fake_gpu):
    teach(fake_gpu, sums())
    query(fake_gpu.store, "ALTER TABLE decisions DROP COLUMN was_predicted")
    for statement in "DROP TABLE lessons", "ALTER TABLE results DROP COLUMN traits", "PRAGMA user_version = 3":
        query(fake_gpu.store, statement)
    assert "no search to learn from" in fake_gpu.call("gputune", "predict", "sums", "n=1", status=1).stderr
    assert fake_gpu.tune(SIZES=8000, GPUTUNE_MODE="use")[0] == "4"
    assert [site["decision"] for site in fake_gpu.run(SIZES="8000 9000")[1]] == ["cached", "tuned"]
    assert query(fake_gpu.store, "SELECT count(*) FROM lessons") == [(1,)]


BARE = """\
#include "harness.h"
__global__ void scale(const float *in, float *out, int n) {
    if (thread_index() < n)
        out[thread_index()] = 2 * in[thread_index()];
}
int main() {
    int n = 1 << 20;
    float *in = to_device(counting<float>(n)), *out = to_device(std::vector<float>(n));
#pragma gputune
    scale<<<n / 32, 32>>>(in, out, n);
    return to_host(out, n)[9] != 20;
}
"""


def test_directive_without_a_param_first_tries_the_shipped_models_block(gpu):
    site = gpu.tune(BARE)[1]
    assert site["variants"][0]["config"] == site["prediction"]["config"] != {"block_x": 32, "block_y": 1, "block_z": 1}
    assert 0 < site["prediction"]["occupancy"] <= 1 and (site["decision"], len(site["variants"])) == ("tuned", 6)
    assert gpu.tune(GPUTUNE_MODE="retune", GPUTUNE_PREDICT="off")[1]["prediction"] is None


def test_store_has_the_instruction_mix_and_the_hardware(real_gpu):
    real_gpu.tune(BARE)
    traits = query(real_gpu.store, "SELECT json_extract(traits, '$[10]', '$[11]') FROM results WHERE time_us > 0")
    assert traits == [("[1,1]",)] * 6, "one load and one store"
    ((bandwidth,),) = query(real_gpu.store, "SELECT json_extract(situation, '$.hardware.bytes_per_s') FROM lessons")
    assert 1e10 < bandwidth < 1e14
