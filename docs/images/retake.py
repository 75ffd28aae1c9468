"""Retakes demo-report.png from the report that `mirtle demo` wrote.

Usage: python docs/images/retake.py mirtle-demo/report.html
Needs chromium on PATH, and the packages in tests/browser/requirements.txt.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1180, "height": 728})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    page.screenshot(path=Path(__file__).with_name("demo-report.png"))
