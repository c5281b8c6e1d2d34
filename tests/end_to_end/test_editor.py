"""The VS Code extension, as `make vsix` packs it, in code-server with the real gputune and the fake GPU.

With SCREENSHOTS=FOLDER, pictures of the window are left there.
"""

import json
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest
from browser import MISSING, start_browser
from code_server import BACKSPACE, CODE_SERVER, CONTROL, ENTER, ESCAPE, HOST, Server, Window, wait_for
from project import ROOT, TESTS, TREE, Project

LACKING = MISSING if CODE_SERVER else "code-server"
pytestmark = pytest.mark.skipif(bool(LACKING), reason=f"needs {LACKING}, which this machine lacks")

# The original takes 900 us, and TILE=32 takes 450. The site has two shapes.
PROGRAM = """\
#include "harness.h"
#define TILE 16
__global__ void fill(float *out, int n) {
    if (thread_index() == 0)
        spend_us(14400 / TILE);
    out[thread_index()] = n;
}
int main() {
    float *out = to_device(std::vector<float>(1024));
    for (int n = 64; n <= 1024; n *= 16) {
#pragma gputune param(TILE: 8, 16, 32)
        fill<<<n / TILE, TILE>>>(out, n);
    }
    printf("filled with %g\\n", to_host(out, 1)[0]);
}
"""
DIRECTIVE_LINE = 11

KERNELS = """\
#pragma gputune test size(n: 1000) expect(c: a[i] + b[i]) param(BLOCK: 64, 128, 256) block(BLOCK)
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

#pragma gputune test size(n: 1000) expect(c: -a[i]) param(BLOCK: 64, 128) block(BLOCK)
__global__ void negate(const float *a, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = -a[i];
}
"""

COLOURED = """\
#pragma gputune test array(x[n]: "x.npy") \\
    param(BLOCK: 32..256 by *2) block(BLOCK) // remark
__global__ void scale(float *x, int n) {
#pragma gputune unroll(4, \\
    8
    return;
}
#pragma other param(1)
/*
#pragma gputune param(1) */
"""
# The colours of the theme Dark Modern.
KEYWORD, STORAGE, FUNCTION = "rgb(197, 134, 192)", "rgb(86, 156, 214)", "rgb(220, 220, 170)"
TYPE, NUMBER, STRING, COMMENT = "rgb(78, 201, 176)", "rgb(181, 206, 168)", "rgb(206, 145, 120)", "rgb(106, 153, 85)"


class Editor(Window):
    """The gputune on its PATH notes each call, and then becomes the real one."""

    def __init__(self, browser, address, server):
        super().__init__(browser, address, server.password)
        self.server, self.project = server, None
        self.calls_file = server.folder / "calls.txt"

    def open_workspace(self, files, **settings):
        """A new one, so it is untrusted. Its path has a space."""
        folder = Path(tempfile.mkdtemp(dir=self.server.folder), "my kernels")
        self.project = Project(folder, self.server.environment)
        self.configure(**settings)
        for name, text in files.items():
            self.project.write(name, text).chmod(0o755)
        self.open_folder(folder, next(iter(files)))

    def calls(self):
        return self.calls_file.read_text().splitlines() if self.calls_file.exists() else []

    def configure(self, **settings):
        settings = {"nvccOptions": [f"-I{TESTS}/programs", "-Imy headers"], **settings}
        self.project.write(".vscode/settings.json", json.dumps({f"gputune.{key}": settings[key] for key in settings}))

    def show(self, name, text):
        self.open_file(self.project.write(name, text))

    def click_lens(self, title):
        self.click(".codelens-decoration a", title)

    def await_run(self, word):
        """Its end shows in the check that follows it."""
        wait_for(lambda: re.search(rf"^run .*{word}.*\n(.*\n)*check .*--results", "\n".join(self.calls()), re.M))

    def problems(self, word):
        return [text for text in self.texts(".markers-panel .marker-message-line") if word in text]

    def notifications(self):
        return self.texts(".notification-list-item-message")

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")


def expect(read, wanted):
    wait_for(read, lambda found: found == wanted)


def pack(folder):
    subprocess.run(["make", "-s", "-C", ROOT, "vsix", f"BUILD={folder}"], check=True)
    (package,) = folder.glob("gputune-*.vsix")
    return package


def with_noting_gputune(folder, environment):
    script = folder / "bin/gputune"
    script.parent.mkdir()
    calls, real = shlex.quote(f"{folder}/calls.txt"), shlex.quote(f"{TREE}/bin/gputune")
    script.write_text(f'#!/bin/sh\necho "$*" >>{calls}\nexec {real} "$@"\n')
    script.chmod(0o755)
    return environment | {"PATH": f"{script.parent}:{environment['PATH']}"}


@pytest.fixture(scope="module")
def started(tmp_path_factory, fake_environment):
    """One editor serves all tests, as it takes seconds to start."""
    folder = tmp_path_factory.mktemp("editor")
    server = Server(folder, with_noting_gputune(folder, Project(folder, fake_environment).environment))
    server.install(pack(folder))
    # Emulating a GPU, and logging each message to the server, would both slow the editor down.
    with server.running() as address, start_browser("--disable-gpu", reachable_host=HOST, keeps_logs=False) as browser:
        yield Editor(browser, address, server)


@pytest.fixture
def editor(started, request):
    """In the trusted workspace, with no file open."""
    if not started.project:
        started.open_workspace({"notes.txt": ""})
    if not started.is_trusted:
        started.trust()
    yield started
    started.photograph(request.node.name)
    started.close_all()


def test_an_untrusted_workspace_is_highlighted_and_starts_nothing_until_it_is_trusted(started):
    editor, activations, calls = started, started.server.activations("gputune.gputune"), started.calls()
    editor.open_workspace({"app.cu": PROGRAM, "own": '#!/bin/sh\ntouch own-ran\nexec gputune "$@"\n'}, path="./own")
    folder = editor.project.folder
    expect(lambda: editor.colours(DIRECTIVE_LINE).get("TILE"), TYPE)
    expect(lambda: editor.server.activations("gputune.gputune"), activations + 1)

    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(" ")
    editor.press(CONTROL, "s")
    wait_for(lambda: "32) \n" in (folder / "app.cu").read_text())
    assert editor.suggest() == []
    editor.photograph("untrusted")
    assert editor.lenses() == {} and editor.calls() == calls and not (folder / "own-ran").exists()

    editor.trust()
    expect(editor.lenses, {DIRECTIVE_LINE: ["3 variants", "Run"]})
    assert (folder / "own-ran").exists()
    editor.close_all()


@pytest.mark.parametrize("name", ["colours.cu", "colours.cpp"])
def test_directives_are_highlighted_to_their_ends(editor, name):
    editor.show(name, COLOURED)
    expect(lambda: editor.colours(2).get("BLOCK") and editor.colours(1).get("array"), FUNCTION)
    first = {"gputune": KEYWORD, "test": STORAGE, "npy": STRING}
    continued = {"param": FUNCTION, "32": NUMBER, "..": KEYWORD, "256": NUMBER, "by": KEYWORD, "remark": COMMENT}
    # The parenthesis that is left open takes no more than its directive.
    others = {4: {"unroll": FUNCTION}, 5: {"8": NUMBER}, 6: {"return": KEYWORD}, 10: {"param": COMMENT}}
    for line, wanted in {1: first, 2: continued, **others}.items():
        wait_for(lambda line=line: editor.colours(line), lambda found, wanted=wanted: wanted.items() <= found.items())
    assert editor.colours(8)["param"] != FUNCTION


def test_completion_offers_what_may_follow(editor):
    editor.show("complete.cu", PROGRAM)
    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(f"{ENTER}#pragma gp")
    assert editor.suggest() == ["gputune"]
    editor.type(f"{ENTER} te")
    assert editor.suggest()[0] == "test"
    editor.type(f"{ESCAPE}{BACKSPACE * 2}ex")
    assert "expect" not in editor.suggest()
    editor.type(f"{ESCAPE}{BACKSPACE * 2}\\{ENTER}req")
    assert editor.suggest() == ["require"]
    editor.type(f"{ENTER}n > re")
    expect(lambda: editor.lines()[DIRECTIVE_LINE + 1].strip(), "require(n > re)")
    assert editor.suggest() == []


def test_a_test_directive_has_more_clauses(editor):
    editor.show("clauses.cu", KERNELS)
    editor.go_to_end_of(1)
    editor.type(f"{ENTER}#pragma gputune ")
    assert {"array", "block", "expect", "param"} <= set(editor.suggest())
    editor.photograph("completion")
    editor.type(f"{ESCAPE}t")
    assert editor.suggest() == ["tolerance"]


def test_errors_come_and_go_as_one_types_and_the_lenses_stay(editor):
    # Each of these characters is one column for gputune, and two for the editor.
    source = PROGRAM.replace("32)\n", "32) /* \U0001d465\U0001d466 */\n")
    editor.show("typing.cu", source)
    expect(editor.lenses, {DIRECTIVE_LINE: ["3 variants", "Run"]})
    calls = len(editor.calls())
    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(" blok(TILE)")
    expect(editor.underlined, ["blok"])
    assert (editor.project.folder / "typing.cu").read_text() == source

    editor.go_to_end_of(1)
    editor.type(ENTER * 2)
    editor.click_lens("Run")
    assert len(wait_for(lambda: editor.problems("unknown clause 'blok'"))) == 1
    editor.photograph("error")
    assert editor.lenses() == {DIRECTIVE_LINE + 2: ["3 variants", "Run"]}
    assert not [call for call in editor.calls()[calls:] if call.startswith("run")]

    editor.go_to_end_of(DIRECTIVE_LINE + 2)
    editor.type(BACKSPACE * len("blok(TILE)") + "param(B: 1, 2) shared(B)")
    expect(editor.lenses, {DIRECTIVE_LINE + 2: ["6 variants", "Run"]})
    expect(lambda: editor.underlined() + editor.problems("blok"), [])


def test_a_program_is_run_retuned_and_reported(editor):
    editor.show("my app.cu", PROGRAM.replace("16, 32)", "16)"))
    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(f"{BACKSPACE}, 32)")
    expect(editor.lenses, {DIRECTIVE_LINE: ["3 variants", "Run"]})
    editor.click_lens("Run")
    result, *actions = wait_for(lambda: editor.lenses().get(DIRECTIVE_LINE, []), lambda titles: "Report" in titles)
    assert re.match(r"TILE=32, 2(\.0+)?x on ", result) and actions == ["Run", "Retune", "Report"]
    wait_for(editor.terminal, lambda text: "filled with 1024" in text)
    first = editor.project.log()
    editor.photograph("tuned")

    editor.click_lens("Retune")
    editor.await_run("--retune")
    second = editor.project.log()
    assert second != first and [site["decision"] for site in second["sites"]] == ["tuned", "tuned"]

    editor.click_lens("Report")
    with editor.in_webview():
        wait_for(lambda: editor.each(".charts svg circle", "it.getBoundingClientRect().width"), any)
        assert len(editor.texts("#variants tbody tr")) >= 3
        shown = editor.texts("main")
        editor.each("#sites a")[1].click()
        wait_for(lambda: editor.texts("main"), lambda now: now != shown)
        editor.photograph("report")
        editor.each(".charts", "it.scrollIntoView()")
        editor.photograph("charts")


def test_one_test_is_run_alone_and_keeps_its_result_while_one_types(editor):
    editor.show("kernels.cu", KERNELS)
    expect(editor.lenses, {1: ["4 sizes, 3 variants", "Run"], 8: ["4 sizes, 2 variants", "Run"]})
    editor.click_lens("Run")
    tuned = wait_for(lambda: editor.lenses().get(1, []), lambda titles: "Report" in titles)
    assert [site["name"] for site in editor.project.log()["sites"]] == ["add"]

    editor.go_to_end_of(8)
    editor.type(" param(PAD: 0, 4) shared(PAD)")
    expect(editor.lenses, {1: tuned, 8: ["4 sizes, 4 variants", "Run"]})
    assert "--results" not in editor.calls()[-1]


def test_the_compilers_errors_are_listed(editor):
    editor.show("broken.cu", PROGRAM.replace("= n;", "= unheard_of;"))
    editor.click_lens("Run")
    editor.await_run("broken.cu")
    editor.press(CONTROL, "m")
    wait_for(lambda: editor.problems("unheard_of"))


def test_a_header_has_the_errors_and_sites_that_its_includer_finds(editor):
    header, main = PROGRAM.replace("int main()", "inline void work()"), '#include "work.cuh"\nint main() { work(); }\n'
    path = editor.project.write("my headers/work.cuh", header.replace("32)", "32) blok(1)"))
    editor.show("main.cu", main)
    editor.press(CONTROL, "m")
    wait_for(lambda: editor.problems("blok"))
    editor.open_file(path)
    expect(editor.underlined, ["blok"])
    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(BACKSPACE * len("blok(1)"))
    expect(editor.underlined, [])
    editor.press(CONTROL, "s")
    expect(editor.lenses, {DIRECTIVE_LINE: ["3 variants", "Run"]})


def test_launches_that_share_a_directive_have_a_lens_each(editor):
    directive, launch = PROGRAM.splitlines(keepends=True)[DIRECTIVE_LINE - 1 :][:2]
    editor.show("twice.cu", PROGRAM.replace(directive, launch).replace("__global__", f"{directive}__global__"))
    expect(editor.lenses, {line: ["3 variants", "Run"] for line in (DIRECTIVE_LINE + 1, DIRECTIVE_LINE + 2)})


def test_a_missing_gputune_is_named_once(editor):
    editor.show("missing.cu", PROGRAM)
    wait_for(editor.lenses)
    editor.configure(path="no-such-gputune")
    (message,) = wait_for(editor.notifications)
    assert message.startswith("Cannot find 'no-such-gputune'") and "gputune.path" in message
    expect(editor.lenses, {})
    editor.photograph("missing")
    editor.press(CONTROL, "l")
    expect(editor.notifications, [])

    editor.go_to_end_of(DIRECTIVE_LINE)
    editor.type(" ")
    assert editor.suggest() == [] and editor.notifications() == []
    editor.configure()
    expect(editor.lenses, {DIRECTIVE_LINE: ["3 variants", "Run"]})
