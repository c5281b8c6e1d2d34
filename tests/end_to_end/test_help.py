"""--help and the man pages."""

import re
import shutil

import pytest
from project import ROOT

PAGES = ROOT / "docs/man"


def page(name):
    return (PAGES / name).read_text().replace("\\-", "-")


def check_help(text, manual):
    assert "\nexample: " in text and max(map(len, text.splitlines())) <= 80
    options = re.findall(r"(?<!gputune log )(?<!gputune export )--[a-z][a-z0-9-]+", text)
    assert [option for option in options if option not in manual + "--help"] == []


def test_each_command_has_help_with_an_example_and_a_part_in_the_man_page(project):
    overview = project.call("gputune", "--help").stdout
    check_help(overview, page("gputune.1"))
    commands = re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE)
    assert {"log", "explain", "report", "export", "tune", "doctor", "clean"} <= set(commands)
    for command in commands:
        text = project.call("gputune", command, "--help").stdout
        assert text == project.call("gputune", "help", command).stdout == project.call("gputune", command, "-h").stdout
        check_help(text, page("gputune.1").split(f".SS gputune {command}")[1].split("\n.S")[0])
    check_help(project.call("gtpp", "--gputune-help").stdout, page("gtpp.1"))


def test_man_pages_name_each_setting_and_function():
    settings = re.findall(r"^\| `(GPUTUNE_\w+)`", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert len(settings) > 10 and [name for name in settings if name not in page("gtpp.1")] == []
    declared = (ROOT / "runtime/include/gputune.h").read_text().split("/* The rest is")[0]
    functions = re.findall(r"^GPUTUNE_INLINE .*?(gputune_\w+)\(", declared, re.MULTILINE)
    assert len(functions) == 8 and [name for name in functions if name not in page("gputune.h.3")] == []


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
@pytest.mark.parametrize("path", sorted(PAGES.iterdir()), ids=lambda path: path.name)
def test_man_page_renders_without_a_warning(project, path):
    done = project.call("groff", "-man", "-ww", "-Tascii", "-P-cbou", path)
    assert not done.stderr and "EXAMPLES" in done.stdout
