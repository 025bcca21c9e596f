"""Headless Chromium that can reach no host, for the tests and the benchmark of reports."""

import json
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

ARGUMENTS = [
    "--headless=new",
    "--no-sandbox",  # Its sandbox refuses root, as in a container. It opens only pages that were just written.
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,1500",
]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the page did not get there")
        time.sleep(0.05)
    return result


class Browser(webdriver.Chrome):
    def __init__(self, downloads: Path):
        options = webdriver.ChromeOptions()
        for argument in ARGUMENTS:
            options.add_argument(argument)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(service=Service("/usr/bin/chromedriver"), options=options)

    def open(self, page: Path) -> float:
        """Returns the seconds from the start of loading until the page is drawn and answers."""
        self.get("about:blank")
        self.requests()
        self.get(page.as_uri())

        def ready():
            if messages := self.get_log("browser"):
                raise AssertionError(messages)
            return self.execute_script("return document.body.dataset.readyMs")

        return float(wait_for(ready)) / 1000

    def settle(self) -> None:
        """Waits until what was asked for is drawn."""
        self.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def requests(self) -> list[str]:
        """The addresses asked for since the last call, other than those that hold their own content."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("data:", "blob:"))]
