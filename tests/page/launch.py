"""Start the real server and a real Chromium. The benchmarks use these too."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

SERVE = (sys.executable, "-m", "bestline", "serve", "--no-browser")
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")


@contextmanager
def serving(**settings):
    """Yield the address of a new server, and its process."""
    command, environment = [*SERVE, "--port", "0"], os.environ | settings
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the server did not start"
            yield address, process
        finally:
            process.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield launch(playwright.chromium)


def launch(browser_type, back_forward_cache=False):
    """Start BESTLINE_CHROMIUM, or else a browser on the PATH, or else Playwright's own."""
    on_path = next(filter(None, map(shutil.which, _NAMES)), None)
    return browser_type.launch(
        executable_path=os.environ.get("BESTLINE_CHROMIUM") or on_path,
        args=_QUIET,
        ignore_default_args=["--disable-back-forward-cache"] * back_forward_cache,
    )


def settled(page):
    """Wait until the page has drawn the answer to the last thing that was done."""
    page.wait_for_selector("main[aria-busy=false]", state="attached")
    return page


def paste(page, text):
    """Paste over the calculator's text, through the real clipboard."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label("Points", exact=True).select_text()
    return lambda: page.keyboard.press("ControlOrMeta+v")
