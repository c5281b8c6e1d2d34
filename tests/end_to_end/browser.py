"""Headless Chromium, for the report's tests and its benchmark."""

import importlib
import importlib.util
import os
import shutil
from typing import Any

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
NEEDS = {"Chromium": CHROMIUM, "chromedriver": DRIVER, "Selenium": importlib.util.find_spec("selenium")}
MISSING = " and ".join(name for name, found in NEEDS.items() if not found)
FLAGS = [
    "--headless",
    "--window-size=1280,900",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # so that neither a page nor the browser itself reaches a host
]


def start_browser() -> Any:
    webdriver = importlib.import_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # As root, Chromium does not start with its sandbox.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(DRIVER), options=options)
