"""Decisions as a text file: gputune export --decisions, gtpp --gputune-decisions, and what the program then runs."""

import json
import shutil
import zlib

import pytest
from project import ON_DEMAND, TESTS, Project, query, twice

OPTION = "--gputune-decisions=app.decisions"
USE = {"GPUTUNE_MODE": "use", "GPUTUNE_NVCC": "/no/nvcc"}


def export(project, *words, **settings):
    return project.call("gputune", "export", "--decisions", *words, **settings).stdout


def hand_over(project):
    """Leaves the file, and nothing else that tuning made."""
    export(project, "-o", "app.decisions")
    shutil.rmtree(project.store)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, fake_environment):
    project = Project(tmp_path_factory.mktemp("tuned"), fake_environment)
    project.tune(twice())
    project.tune(N=64, GPUTUNE_PREDICT="off")
    export(project, "-o", "app.decisions")
    project.build(twice(), OPTION)
    return project


@pytest.fixture
def checkout(fake_gpu, tuned):
    """Another folder, with the file and the program but no store."""
    shutil.copy(tuned.folder / "app.decisions", fake_gpu.folder)
    shutil.copy(tuned.folder / "app", fake_gpu.folder)
    return fake_gpu


def test_winners_of_a_large_space_run_in_another_checkout_without_store_or_nvcc(gpu):
    source = twice(modes="sizeof(char), 2")
    gpu.tune(source, ON_DEMAND)
    hand_over(gpu)
    other = Project(gpu.folder / "elsewhere", gpu.environment, gpu.flags)
    other.write("app.decisions", (gpu.folder / "app.decisions").read_text())
    other.build(source, ON_DEMAND, OPTION)
    output, site = other.tune(**USE)
    assert (output, site["decision"], site["built_in"], site["trials_run"]) == ("1", "cached", True, 0)
    assert not {"store.sqlite", "code", "winners"} & {path.name for path in gpu.store.iterdir()}


def test_the_same_decisions_give_the_same_bytes(checkout):
    for size in (64, 1000):
        checkout.tune(N=size, GPUTUNE_PREDICT="off")
    query(checkout.store, "UPDATE results SET time_us = 1.01 * time_us")
    text = export(checkout)
    assert text == (checkout.folder / "app.decisions").read_text() == export(checkout, "twice")
    lines = [json.loads(line) for line in text.split("format 1\n")[1].splitlines()]
    assert [(line["site"], line["gpu"], line["winner"]) for line in lines] == [("twice", "Fake GPU 1", {"MODE": 1})] * 2


def test_an_export_without_decisions_leaves_the_file(checkout):
    before = (checkout.folder / "app.decisions").read_text()
    export(checkout, "-o", "app.decisions", status=1)
    checkout.tune()
    export(checkout, "thrice", "-o", "app.decisions", status=1)
    export(checkout, "--run", "1", status=2)
    assert (checkout.folder / "app.decisions").read_text() == before


def test_each_reader_of_the_log_names_the_built_in_winner(checkout):
    assert checkout.tune(**USE)[0] == "1"
    for command in (["log"], ["explain"], ["export", "--defines"]):
        said = " ".join(checkout.call("gputune", *command).stdout.split())
        assert ("MODE=1" in said and "built in" in said) or "#define MODE 1" in said
        assert not {"nan", "-nan", "nanx", "-nanx", "inf", "infx", "stays,", "stays;"} & set(said.split()), said
    assert '"hasWinner":true' in checkout.call("gputune", "report", "-o", "-").stdout


def test_the_modes_and_the_store(checkout):
    assert checkout.tune(GPUTUNE_MODE="off")[0] == "0"
    for hindrance in ({"CUDA_FAKE_MPS": 1}, {"GPUTUNE_BUDGET": 0}, {"CUDA_FAKE_WORKER_HAS_NO_MEMORY": 1}):
        output, site = checkout.tune(**hindrance)
        assert (output, site["built_in"]) == ("1", True)
    assert checkout.tune()[1]["decision"] == "tuned"
    query(checkout.store, """UPDATE decisions SET winner = '{"MODE":3}'""")
    assert (checkout.tune()[0], checkout.tune(**USE)[0]) == ("3", "1")
    query(checkout.store, """UPDATE results SET status = 'crashed' WHERE config = '{"MODE":1}'""")
    output, site = checkout.tune(**USE)
    assert (output, site["built_in"]) == ("3", False) and "has seen fail" in site["search_note"]


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"N": 65}, "other shapes"),
        ({"CUDA_FAKE_MODEL": 2}, "other kinds of GPU"),
        ({"CUDA_FAKE_DRIVER": 14000}, "stale"),
    ],
)
def test_a_decision_holds_only_where_it_was_validated(checkout, settings, cause):
    output, site = checkout.tune(**USE, **settings)
    assert (output, site["decision"]) == ("0", "original") and cause in site["reason"]


@pytest.mark.parametrize(
    "source, expected, cause",
    [
        (twice("out[i] = in[i] + in[i];"), "0", "stale"),
        (twice(modes="2, 3"), "0", "no longer among"),
        (twice(modes="4, 1", clauses="name(renamed)", before="// a comment\n"), "1", ""),
    ],
    ids=["code", "values", "harmless"],
)
def test_edits(checkout, source, expected, cause):
    output, site = checkout.tune(source, OPTION, **USE)
    assert output == expected and cause in site["reason"]


def test_the_log_says_when_a_host_variable_rules_the_winner_out(fake_gpu):
    source = twice(clauses="require(MODE >= least)", prepare='int least = setting("LEAST", 0);')
    fake_gpu.tune(source)
    hand_over(fake_gpu)
    fake_gpu.build(source, OPTION)
    assert (fake_gpu.tune(**USE)[0], fake_gpu.log()["notes"]) == ("1", [])
    assert fake_gpu.tune(LEAST=2, **USE)[0] == "0"
    assert fake_gpu.log()["notes"][0].endswith("they ruled the winner out: requires MODE >= least")


def test_a_site_gets_its_lines_under_both_of_its_names(fake_gpu):
    renamed = twice(clauses="name(renamed)")
    fake_gpu.tune(twice())
    fake_gpu.tune(renamed, N=64)
    hand_over(fake_gpu)
    fake_gpu.build(renamed, OPTION)
    assert [fake_gpu.tune(N=size, **USE)[0] for size in (1000, 64)] == ["1", "1"]


def test_a_region_and_a_block_shape_are_built_in_but_not_a_site_with_unseen_host_code(fake_gpu):
    launch = "twice<<<(n + 63) / 64, 64>>>(in, out, ran, n);"
    before = (
        "int elsewhere();\n__global__ void fill(float *out, int n) { if (thread_index() < n) out[thread_index()] = 1; }"
    )
    regions = [("seen", launch), ("unseen", f"elsewhere(); {launch}")]
    prepare = "\n#pragma gputune\nfill<<<(n + 63) / 64, 64>>>(out, n);" + "".join(
        f"\n#pragma gputune param(MODE: 1, 2) scratch(ran) name({name})\n{{ {code} }}" for name, code in regions
    )
    source = twice(before=before, prepare=prepare)
    fake_gpu.write("other.cpp", "int elsewhere() { return 0; }")
    fake_gpu.build(source, "other.cpp")
    fake_gpu.run()
    hand_over(fake_gpu)
    assert "warning: built-in decisions cannot hold for 'unseen'" in fake_gpu.build(source, "other.cpp", OPTION).stderr
    sites = {site["name"]: site for site in fake_gpu.run(**USE)[1]}
    assert [name for name, site in sites.items() if site["built_in"]] == ["fill", "seen", "twice"]
    assert sites["seen"]["best"]["config"] == {"MODE": 1} and "deploy the store" in sites["unseen"]["reason"]


def test_a_program_of_the_version_before_is_still_tuned(checkout):
    text = translate(checkout, (checkout.folder / "app.decisions").read_text()).stdout
    include = text.split('#include "')[1].split('"')[0].replace("dispatch.cuh", "abi.h")
    checkout.write(
        "older.cu", f'#include "{include}"\n#undef GPUTUNE_ABI_VERSION\n#define GPUTUNE_ABI_VERSION 5\n{text}'
    )
    checkout.call(checkout.environment["GPUTUNE_NVCC"], f"-I{TESTS}/programs", "older.cu", "-o", "app")
    assert (checkout.tune(**USE)[0], checkout.tune()[0]) == ("0", "1")


def translate(project, text, *options, status=0):
    project.write("app.cu", twice())
    project.write("app.decisions", text)
    return project.call("gtpp", "--gputune-emit", f"-I{TESTS}/programs", OPTION, *options, "app.cu", status=status)


def test_what_editors_and_git_do_to_the_file_is_harmless(checkout):
    text = (checkout.folder / "app.decisions").read_text()
    expected = translate(checkout, text).stdout
    assert expected.count('"Fake GPU 1"') == 2
    for changed in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text + "\n  # why\n" + text,
        text.replace(": ", ":").strip(),
    ):
        assert translate(checkout, changed).stdout == expected
    assert translate(checkout, text, OPTION).stdout == expected


def test_a_bad_line_is_shown_with_a_caret(checkout):
    line = (checkout.folder / "app.decisions").read_text().splitlines()[-1]
    rival = json.loads(line) | {"winner": {"MODE": 2}}
    del rival["check"]
    rival["check"] = f"{zlib.crc32(json.dumps(rival, sort_keys=True, separators=(',', ':')).encode()):08x}"
    for text, message in {
        "": "1:1: error: expected 'format 1'",
        line: "1:1: error: expected 'format 1'",
        "format 2\nanything": "1:1: error: this format is from a newer gputune",
        'format 1\n{"site" "twice"}': "2:15: error: ':' expected",
        'format 1\n {"site": "twice"}': "2:2: error: this is no decision",
        "format 1\n" + line.replace('"MODE": 1', '"MODE": 2'): "2:1: error: this line has been changed",
        f"format 1\n{line}\n{json.dumps(rival)}": "3:1: error: this launch has another winner",
        f"format 1\n<<<<<<< HEAD\n{line}\n=======\n{json.dumps(rival)}\n>>>>>>> x\n": "2:1: error: a merge conflict",
    }.items():
        said = translate(checkout, text, status=1).stderr
        assert said.startswith(f"app.decisions:{message}") and said.count("error:") == 1 and "^" in said, said
    assert (
        "cannot read the decisions in no" in translate(checkout, "format 1", "--gputune-decisions=no", status=1).stderr
    )
    assert "expected a file" in translate(checkout, "", "--gputune-decisions", status=1).stderr


def test_nvcc_compiles_the_decisions_and_the_depfile_names_them(project, tuned):
    project.write("our app.decisions", (tuned.folder / "app.decisions").read_text())
    project.build(
        twice(), "--gputune-decisions=our app.decisions", "-c", "-Werror=all-warnings", "-MD", "-MP", "-MF", "app.d"
    )
    rule, *phony = (project.folder / "app.d").read_text().replace("\\\n", " ").splitlines()
    assert " app.cu our\\ app.decisions " in rule and "our\\ app.decisions:" in phony
