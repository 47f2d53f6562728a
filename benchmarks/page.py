"""The page, from a user's action to the frame that shows it."""

import statistics
import tempfile

from benchmarks.harness import Figure, duration, sample
from tests.page.launch import chromium, paste, serving, settled

_MOVES = 40

# The clock starts at the event, and stops after the first frame that follows the answer.
_START_CLOCK = """kind => {
  const main = document.querySelector("main");
  window.elapsed = new Promise(done => addEventListener(kind, ({timeStamp}) => {
    const watcher = new MutationObserver(() => {
      if (main.ariaBusy !== "false") return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    });
    watcher.observe(main, {attributeFilter: ["aria-busy"]});
  }, {once: true, capture: true}));
}"""


def timed(page, event, act):
    page.evaluate(_START_CLOCK, event)
    act()
    return page.evaluate("window.elapsed") / 1000


def slider_figures(page, address):
    for tab, slider in ("fit", "noise"), ("sweep", "manual_slope"), ("sampling", "slope"):
        page.goto(f"{address}simulator?n=200&tab={tab}")
        settled(page).focus(f"#{slider}")
        times = [
            timed(page, "keydown", lambda: page.keyboard.press("ArrowRight")) for _ in range(_MOVES)
        ]
        first, median, slowest = times[0], statistics.median(times), max(times)
        value = f"first {duration(first)}, median {duration(median)}, slowest {duration(slowest)}"
        yield Figure(f"A slider at n = 200, {tab} tab (goal 50 ms)", value, slowest <= 0.05)


def paste_figure(page, address):
    page.goto(address)
    text = "\n".join(f"{x}\t{y}" for x, y in zip(*sample(100_000), strict=True))
    seconds = timed(page, "paste", paste(settled(page), text))
    assert "100,000" in page.inner_text("#sampled")
    return Figure("100,000 pasted points, first use (goal 2 s)", duration(seconds), seconds <= 2)


def click_figure(page, address):
    page.goto(address)
    paste(
        settled(page), "\n".join(f"{x:.2f}, {y:.2f}" for x, y in zip(*sample(200), strict=True))
    )()
    page.keyboard.press("ControlOrMeta+Enter")
    settled(page).get_by_label("Residuals").press("Shift+Tab")
    times = [timed(page, "keydown", lambda: page.keyboard.press("Enter")) for _ in range(_MOVES)]
    median = statistics.median(times)
    value = f"median {duration(median)}, slowest {duration(max(times))}"
    return Figure("Leaving out one of 200 points (goal 100 ms)", value, median <= 0.1)


def jobs():
    with (
        tempfile.TemporaryDirectory() as empty,
        serving(NUMBA_CACHE_DIR=empty) as (address, _),
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        yield from slider_figures(page, address)
        yield paste_figure(page, address)
        yield click_figure(browser.new_page(viewport=page.viewport_size), address)
