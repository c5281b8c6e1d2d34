"""Headless Chromium, for the tests of the report and the editor, and the report's benchmark."""

import importlib
import importlib.util
import os
import shutil
from typing import Any

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
NEEDS = {"Chromium": CHROMIUM, "chromedriver": DRIVER, "Selenium": importlib.util.find_spec("selenium")}
MISSING = " and ".join(name for name, found in NEEDS.items() if not found)
FLAGS = ["--headless", "--window-size=1280,900", "--disable-dev-shm-usage"]


def start_browser(*flags: str, reachable_host: str = "", keeps_logs: bool = True) -> Any:
    """Neither a page nor the browser itself reaches any other host."""
    rules = "MAP * ~NOTFOUND" + (f", EXCLUDE {reachable_host}" if reachable_host else "")
    webdriver = importlib.import_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # As root, Chromium does not start with its sandbox.
    for flag in [*FLAGS, *flags, f"--host-resolver-rules={rules}"] + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    if keeps_logs:
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(DRIVER), options=options)
