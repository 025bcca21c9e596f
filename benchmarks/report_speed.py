"""Prints the size of a trace's report, and how soon it is usable: /usr/bin/python3 report_speed.py PLATFORM TRACE.

It needs the packages that scripts/test-browser.sh installs.
"""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import PROGRAM, measure


def main(platform: str, trace: str) -> None:
    browser_type = runpy.run_path(str(PROGRAM.parent.parent / "tests" / "browser" / "browser.py"))["Browser"]
    print("| Placement | Size | Writing, CPU | Usable after | CPU of the page's thread |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        page = folder / "report.html"
        for placement in ("first-fit", "random"):
            options = ["--placement", placement, "--quiet", "--out", name]
            subprocess.run([str(PROGRAM), "run", platform, trace, *options], check=True)
            writing = measure([PROGRAM, "report", folder, "--out", page], repeats=1)
            with browser_type(folder) as browser:
                browser.execute_cdp_cmd("Performance.enable", {})
                tries = []
                for _ in range(3):
                    usable = browser.open(page)
                    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
                    tries.append((usable, next(each["value"] for each in metrics if each["name"] == "ThreadTime")))
            usable, cpu = min(tries)
            size = page.stat().st_size / 1e6
            print(f"| `{placement}` | {size:.1f} MB | {writing.cpu_s:.1f} s | {usable:.1f} s | {cpu:.1f} s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
