"""What a user does on the page, and reads from it."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.launch import settled


def value(page, name):
    return float(settled(page).locator(f"output[name={name}]").get_attribute("data-value"))


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    return settled(page)


def calculate(page, text):
    page.get_by_label("Points").fill(text)
    return press(page, "Calculate")


def slide(page, name, to):
    page.get_by_role("slider", name=name).fill(str(to))
    return settled(page)


def choose(page, name, option):
    page.get_by_label(name, exact=True).select_option(label=option)
    return settled(page)


def centres(page):
    script = "dots => dots.map(dot => [dot.cx.baseVal.value, dot.cy.baseVal.value])"
    # A chart whose size has changed is drawn again just before the next frame.
    settled(page).evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    return page.locator("circle").evaluate_all(script)


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold_next_request(page):
    """Return a list that will hold the next request to the API, for the test to release."""
    held = []
    page.route("**/api/*", lambda route: route.continue_() if held else held.append(route))
    return held


def release(page, held):
    with page.expect_request_finished():
        held[0].continue_()
    page.evaluate("new Promise(done => setTimeout(done, 100))")


def unfold(page, *names):
    for name in names:
        page.locator("summary").get_by_text(name, exact=True).click()
    return settled(page)


def enter(page, name, text):
    page.get_by_label(name, exact=True).fill(text)
    page.keyboard.press("Enter")
    return settled(page)


def open_file(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("Open a file").set_input_files(file)
    return page


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_bytes()


def copied(page, name):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, name).get_by_text(re.compile("(is|are) copied")).wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def go(page, steps, title):
    """Press Back or Forward. Playwright's own way waits for a load that the cache skips."""
    page.evaluate(f"setTimeout(() => history.go({steps}))")
    expect(page).to_have_title(f"{title} · bestline")
    return settled(page)


def assert_agree(ours, theirs):
    """Numbers agree to 1e-12, of themselves or of the largest in their list. The rest is equal."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            read = float if key == "value" and isinstance(theirs[key], str) else lambda same: same
            assert_agree(read(ours[key]), read(theirs[key]))
    elif isinstance(theirs, list) and theirs and {type(each) for each in theirs} == {float}:
        assert ours == pytest.approx(theirs, rel=0, abs=1e-12 * max(map(abs, theirs)))
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_agree(*pair)
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=1e-12, abs=0, nan_ok=True)
    else:
        assert ours == theirs
