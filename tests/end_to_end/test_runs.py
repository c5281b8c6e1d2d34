"""Listing, choosing and comparing runs, and how a log looks on a terminal."""

import json
import os
import pty
import subprocess

import pytest
from project import twice

# On the second model of GPU, mode 1 is wrong.
SOURCE = twice('out[i] = 2 * in[i] + (MODE == 1 && getenv("CUDA_FAKE_MODEL"));')


def entry(name, shape="", device="GPU", file="src/app.cu", line=1, **fields):
    return {"name": name, "shape": shape, "device": device, "file": file, "line": line, **fields}


def write_log(project, name, *entries):
    return project.write(name, json.dumps({"format": 1, "sites": entries})).name


def shown(project, *words, **how):
    return project.call("gputune", "log", *words, **how).stdout


@pytest.fixture
def three_runs(fake_gpu):
    fake_gpu.tune(SOURCE)
    fake_gpu.tune(CUDA_FAKE_MODEL=7)
    fake_gpu.tune()
    return fake_gpu


def test_runs_are_listed_and_chosen(three_runs):
    rows = [line.split() for line in shown(three_runs, "--list").splitlines()[1:]]
    assert [[row[0], *row[2:]] for row in rows] == [
        [number, "app", "1", tuned, "Fake", "GPU", model] for number, tuned, model in ["101", "217", "311"]
    ]
    listed = json.loads(shown(three_runs, "--list", "--json"))
    for run in ("2", "gpu:gpu 7", listed[1]["file"]):
        assert "on Fake GPU 7" in shown(three_runs, "--run", run)
    for run, message in [("4", "shows 1 to 3"), ("0", "no run 0"), ("gpu:A100", "no run was on a GPU with 'A100'")]:
        assert message in three_runs.call("gputune", "log", "--run", run, status=1).stderr


def test_damaged_log_keeps_its_number_and_a_long_list_is_cut(three_runs):
    for number in range(20):
        (three_runs.store / f"logs/9{number:019}-1.json").write_text("{")
    lines = shown(three_runs, "--list").splitlines()
    assert "(unreadable)" in lines[1] and lines[-1] == "and 3 earlier (--all lists them)"
    assert len(shown(three_runs, "--list", "--all").splitlines()) == 24
    assert shown(three_runs, "--run", "gpu:7") == shown(three_runs, "--run", "22")


def test_two_devices_are_compared(three_runs):
    text = shown(three_runs, "--compare", "3", "2")
    assert text.split("\n\n")[1].splitlines() == [
        "twice (app.cu:21)",
        "                 A                          B",
        "  device         Fake GPU 1                 Fake GPU 7",
        "  shape          grid 16, block 64, n=1000  grid 16, block 64, n=1000",
        "  decision       tuned                      tuned",
        "  winner         MODE=1                     MODE=2",
        "  original       902.0 us                   902.0 us     1.00x as fast as A",
        "  best           102.0 us                   202.0 us     0.50x as fast as A",
        "  gain           8.84x                      4.47x",
        "  A's best in B  wrong",
        "  B's best in A  202.0 us, which is 1.98x the best there",
        "  status differs MODE=1: ok in A, wrong in B",
    ]
    assert shown(three_runs, "--compare") == shown(three_runs, "--compare", "gpu:7", "gpu:1")


def test_entries_pair_up_by_shape_before_name(project):
    first = write_log(project, "a.json", entry("k", "n=1"), entry("k", "n=2"), entry("gone"))
    second = write_log(project, "b.json", entry("new"), entry("k", "n=3"), entry("k", "n=1", line=9))
    lines = [" ".join(line.split()) for line in shown(project, "--compare", first, second).splitlines()]
    assert [line for line in lines if line.startswith(("shape", "Only"))] == [
        "shape n=1 n=1",
        "shape n=2 n=3",
        "Only in A: gone (src/app.cu:1)",
        "Only in B: new (src/app.cu:1)",
    ]


def test_site_is_chosen_by_name_place_or_shape(project):
    log = write_log(project, "a.json", entry("k", "1"), entry("other", "2", line=11), entry("k", "3"))
    for site, shapes in [("k", "13"), ("k/2", "3"), ("app.cu:11", "2"), ("src/app.cu:1/1", "1")]:
        assert (
            "".join(each["shape"] for each in json.loads(shown(project, log, "--json", "--site", site))["sites"])
            == shapes
        )
    for site, message in [("pp.cu:1", "it has k, other"), ("k/3", "has 2 shapes")]:
        assert message in project.call("gputune", "log", log, "--site", site, status=1).stderr


@pytest.mark.parametrize(
    "words", [["--list", "--site", "k"], ["--compare", "--json"], ["--compare", "1", "2", "3"], ["--run", "1", "a"]]
)
def test_options_that_do_not_go_together_are_refused(project, words):
    assert "--help" in project.call("gputune", "log", *words, status=2).stderr


def test_long_names_fit_80_columns(project):
    long = "é" * 70 + "x" * 70
    measured = {"config": {long: long}, "time_us": 1e30, "status": "ok"}
    texts = dict.fromkeys(["name", "shape", "device", "file", "reason", "bottleneck"], long + "\u009b")
    log = write_log(project, "a.json", texts | {"original": measured, "best": measured, "variants": [measured]})
    project.write(f"store/logs/{'1' * 20}-1.json", (project.folder / log).read_text())
    project.store.chmod(0o700)
    for words in (["log", log], ["log", "--compare", log, log], ["log", "--list"], ["explain", "--run", log]):
        text = project.call("gputune", *words).stdout
        assert max(map(len, text.splitlines())) <= 80 and "\u009b" not in text and "\ufffd" not in text


def on_terminal(project, **settings):
    reader, writer = pty.openpty()
    environment = {name: value for name, value in project.environment.items() if name != "NO_COLOR"}
    subprocess.run(["gputune", "log"], stdout=writer, env=environment | {"TERM": "xterm"} | settings, check=True)
    text = os.read(reader, 4096)
    os.close(reader), os.close(writer)
    return text


def test_colour_is_for_terminals_that_want_it(fake_gpu):
    fake_gpu.tune(twice())
    assert b"\x1b[32mMODE=1" in on_terminal(fake_gpu) and b"\x1b" in on_terminal(fake_gpu, NO_COLOR="")
    assert b"\x1b" not in on_terminal(fake_gpu, NO_COLOR="1") + on_terminal(fake_gpu, TERM="dumb")
    assert "\x1b" not in shown(fake_gpu, TERM="xterm")
