"""A real VS Code for the extension's tests: code-server on the loopback address, and its window in a browser."""

import importlib
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

HOST = "127.0.0.1"
# Where .ci/needs installs it.
CACHED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gputune-ci/code-server-4.114/bin")
CODE_SERVER = shutil.which("code-server", path=f"{CACHED}:{os.environ['PATH']}")
PATIENCE_S = 60
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.accessibilitySupport": "off",
    "editor.minimap.enabled": False,
    # A short file then always starts at the top of the window, so that its lines can be counted.
    "editor.scrollBeyondLastLine": False,
    # Suggestions then appear only when a test asks, and are only those of the extension.
    "editor.quickSuggestions": {"other": "off"},
    "editor.snippetSuggestions": "none",
    "editor.suggestOnTriggerCharacters": False,
    "editor.wordBasedSuggestions": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    # So that saving is up to the extension.
    "task.saveBeforeRun": "never",
    "telemetry.telemetryLevel": "off",
    # So that the terminal's text is in the page.
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.colorTheme": "Dark Modern",
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Keys are much faster than the command palette.
BINDINGS = [
    {"key": "ctrl+l", "command": "notifications.clearAll"},
    {"key": "ctrl+m", "command": "workbench.action.problems.focus"},
    {"key": "ctrl+q", "command": "workbench.action.revertAndCloseActiveEditor"},
]
# As WebDriver spells them.
CONTROL, ENTER, ESCAPE, BACKSPACE, END = "\ue009", "\ue007", "\ue00c", "\ue003", "\ue010"

Value = TypeVar("Value")


def wait_for(read: Callable[[], Value], is_ready: Callable[[Value], object] = bool) -> Value:
    """The first reading that is ready."""
    deadline = time.monotonic() + PATIENCE_S
    while not is_ready(value := read()):
        assert time.monotonic() < deadline, f"still {value!r} after {PATIENCE_S} s"
        time.sleep(0.05)
    return value


class Server:
    """Keeps all that it writes in `folder`, whose path can have no space: conda-forge's launcher splits arguments."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        assert CODE_SERVER
        self.folder, self.password = folder, secrets.token_hex()
        self.words = [CODE_SERVER, f"--config={folder}/config.yaml", f"--user-data-dir={folder}/data"]
        self.words.append(f"--extensions-dir={folder}/extensions")
        self.environment = {name: value for name, value in environment.items() if not name.startswith("VSCODE_")}
        # The launcher takes the first node on PATH, and needs its own.
        self.environment["PATH"] = f"{Path(CODE_SERVER).parent}:{environment['PATH']}"
        self.environment |= {"HOME": str(folder), "XDG_DATA_HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
        # Otherwise extensions get the environment of a login shell, with another PATH.
        self.environment["VSCODE_CLI"] = "1"
        (folder / "data/User").mkdir(parents=True)
        (folder / "data/User/settings.json").write_text(json.dumps(SETTINGS))
        (folder / "data/User/keybindings.json").write_text(json.dumps(BINDINGS))
        (folder / "config.yaml").write_text(f"bind-addr: {HOST}:0\nauth: password\npassword: '{self.password}'\n")

    def install(self, package: Path) -> None:
        subprocess.run([*self.words, f"--install-extension={package}"], env=self.environment, check=True)

    @contextmanager
    def running(self) -> Iterator[str]:
        """Gives its address."""
        log = self.folder / "output.txt"
        words = [*self.words, "--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        with log.open("w") as out:
            process = subprocess.Popen(words, env=self.environment, stdout=out, stderr=out, start_new_session=True)
        try:
            text = wait_for(log.read_text, lambda text: "listening on http" in text or process.poll() is not None)
            found = re.search(r"listening on (http\S+)", text)
            assert found, text
            yield found[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def activations(self, extension: str) -> int:
        logs = self.folder.glob("data/logs/*/exthost*/remoteexthost.log")
        return sum(log.read_text().count(f"_doActivateExtension {extension},") for log in logs)


class Window:
    """Acts through the keyboard and the mouse, and reads what is drawn."""

    def __init__(self, browser: Any, address: str, password: str) -> None:
        self.browser, self.address = browser, address
        self.errors = importlib.import_module("selenium.common.exceptions")
        browser.get(f"{address}login")
        # Submitting the form would load the whole editor, only for a test to load it again.
        script = "fetch('login', {method: 'POST', body: new URLSearchParams(arguments[0]), redirect: 'manual'})"
        browser.execute_script(script, {"password": password})
        wait_for(lambda: browser.get_cookie("code-server-session"))

    def each(self, selector: str, expression: str = "it") -> list[Any]:
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return list(self.browser.execute_script(script, selector))

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, r"it.textContent.replaceAll('\u00a0', ' ').trim()")

    def click(self, selector: str, text: str) -> None:
        def try_click() -> bool:
            # The editor may be drawing the element anew.
            with suppress(self.errors.WebDriverException):
                for element, found in self.each(selector, "[it, it.textContent.trim()]"):
                    if found == text:
                        element.click()
                        return True
            return False

        wait_for(try_click)

    def actions(self) -> Any:
        return importlib.import_module("selenium.webdriver").ActionChains(self.browser, duration=0)

    def type(self, text: str) -> None:
        self.actions().send_keys(text).perform()

    def press(self, modifier: str, key: str) -> None:
        self.actions().key_down(modifier).send_keys(key).key_up(modifier).perform()

    def pick(self, words: str, label: str) -> None:
        """Pastes into Quick Open, and takes the first row once it has this label."""
        self.press(CONTROL, "p")
        wait_for(lambda: self.each(".quick-input-box input:focus"))
        self.browser.execute_cdp_cmd("Input.insertText", {"text": words})
        wait_for(lambda: self.texts(".quick-input-list .focused .label-name"), lambda rows: label in "".join(rows))
        self.type(ENTER)

    def open_folder(self, folder: Path, file: str) -> None:
        uri = f"vscode-remote://{urlsplit(self.address).netloc}{quote(str(folder / file))}"
        payload = json.dumps([["openFile", uri]])
        self.browser.get(f"{self.address}?{urlencode({'folder': folder, 'payload': payload})}")
        self.is_trusted = False
        self.await_file(file)

    def open_file(self, path: Path) -> None:
        # A whole path is looked for on the disk, and not in a list of files that may be older than it.
        self.pick(str(path), path.name)
        self.await_file(path.name)

    def await_file(self, name: str) -> None:
        wait_for(lambda: self.each(f'.monaco-editor.focused[data-uri$="{quote(name)}"] .view-line'))

    def trust(self) -> None:
        self.click("#status\\.workspaceTrust a", "Restricted Mode")
        self.click(".workspace-trust-editor .monaco-button", "Trust")
        wait_for(lambda: self.each("#status\\.workspaceTrust"), lambda found: not found)
        self.is_trusted = True
        self.click(".monaco-modal-editor-block .codicon-close", "")
        wait_for(lambda: self.each(".workspace-trust-editor"), lambda found: not found)

    def go_to_end_of(self, line: int) -> None:
        self.pick(f":{line}", f"line {line}")
        self.type(END)

    def lines(self) -> list[str]:
        rows = self.each(".editor-instance .view-line", "[it.offsetTop, it.textContent]")
        return [text.replace("\u00a0", " ") for _, text in sorted(rows)]

    def colours(self, line: int) -> dict[str, str]:
        """From each word of a line to its colour."""
        pieces = "[...it.firstChild.children].map(piece => [piece.textContent, getComputedStyle(piece).color])"
        rows = sorted(self.each(".editor-instance .view-line", f"[it.offsetTop, {pieces}]"))
        return {word: colour for text, colour in rows[line - 1][1] for word in re.findall(r"\w+|\.\.", text)}

    def lenses(self) -> dict[int, list[str]]:
        """From the number of the line below each row of lenses to their titles."""
        number = """[...document.querySelectorAll('.editor-instance .view-line')]
            .filter(line => line.getBoundingClientRect().top < it.getBoundingClientRect().top).length + 1"""
        titles = "[...it.children].map(lens => lens.textContent.trim()).filter(title => title !== '|')"
        return dict(self.each(".codelens-decoration[monaco-visible-content-widget]", f"[{number}, {titles}]"))

    def underlined(self) -> list[str]:
        """The text above each squiggle."""
        return self.each(
            ".squiggly-error",
            """{
                const {left, right, top, height} = it.getBoundingClientRect(), range = new Range();
                const start = document.caretPositionFromPoint(left, top + height / 2);
                const end = document.caretPositionFromPoint(right, top + height / 2);
                range.setStart(start.offsetNode, start.offset);
                range.setEnd(end.offsetNode, end.offset);
                return range.toString();
            }""",
        )

    def suggestions(self) -> list[str]:
        return self.texts(".suggest-widget.visible .monaco-list-row .label-name")

    def suggest(self) -> list[str]:
        """Asks for completions, and waits for them or for the word that there are none."""
        self.press(CONTROL, " ")
        wait_for(lambda: self.suggestions() or "No suggestions." in self.texts(".suggest-widget.visible .message"))
        return self.suggestions()

    def terminal(self) -> str:
        return "\n".join(self.texts(".terminal-wrapper.active .xterm-rows > div"))

    @contextmanager
    def in_webview(self) -> Iterator[None]:
        try:
            for selector in ("iframe.webview.ready", "#active-frame"):
                self.browser.switch_to.frame(self.first(selector))
            yield
        finally:
            self.browser.switch_to.default_content()

    def first(self, selector: str) -> Any:
        return wait_for(lambda: self.each(selector))[0]

    def close_all(self) -> None:
        """Without saving."""
        self.type(ESCAPE)
        while tabs := self.each(".tabs-container .tab"):
            self.press(CONTROL, "q")
            wait_for(lambda: self.each(".tabs-container .tab"), lambda now: len(now) < len(tabs))
