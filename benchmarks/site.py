"""The static site, on a first visit, from a host on this machine."""

import gzip
import signal
import statistics
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.harness import Figure, duration, sample
from benchmarks.page import slider_figures, timed
from tests.page.launch import Files, build_site, chromium, hosting, paste, settled, started

_VISITS = 5
_SLICE_SECONDS = 0.001
_SCREEN = {"width": 1366, "height": 768}
_SPIN = """() => {
  const start = performance.now();
  let total = 0;
  for (let k = 0; k < 2e8; k++) total += Math.sqrt(k);
  return total && performance.now() - start;
}"""
# Once the opening picture is drawn, other points are sent, as a quick user would.
_FIRST_TIMES = """window.times = new Promise(done => {
  const times = [], frame = then => requestAnimationFrame(() => setTimeout(then));
  const shown = () => document.querySelector("main[aria-busy=false] output[name=slope]");
  const wait = (isDone, then) => {
    const watcher = new MutationObserver(() => {
      if (!isDone()) return;
      watcher.disconnect();
      frame(() => then(times.push(performance.now() / 1000)));
    });
    watcher.observe(document, {subtree: true, attributeFilter: ["aria-busy"]});
  };
  wait(shown, () => {
    const box = document.querySelector("#points");
    box.value = "1, 2\\n2, 4\\n3, 9";
    box.dispatchEvent(new Event("input", {bubbles: true}));
    box.form.requestSubmit();
    wait(() => shown()?.dataset.value === "3.5", () => done(times));
  });
})"""


@contextmanager
def slowed(times):
    """Let the browser run for only this share of each few milliseconds.

    Chromium's own throttle slows the page's thread and not its worker, where Python is.
    """
    stop = threading.Event()

    def send(processes, kind):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(kind)

    def pulse():
        while times > 1 and not stop.is_set():
            # The first descendant is Playwright's driver. The rest are the browser's.
            browser = psutil.Process().children(recursive=True)[1:]
            for _ in range(10):
                send(browser, signal.SIGSTOP)
                time.sleep(_SLICE_SECONDS * (times - 1))
                send(browser, signal.SIGCONT)
                time.sleep(_SLICE_SECONDS)

    (thread := threading.Thread(target=pulse)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def size_figure(browser, folder):
    paths = set()

    class Counting(Files):
        def send_head(self):
            paths.add(self.translate_path(self.path + "index.html" * self.path.endswith("/")))
            return super().send_head()

    with hosting(folder, Counting) as (address, _), browser.new_page() as page:
        page.goto(address)
        started(page)
    contents = [Path(path).read_bytes() for path in paths]
    stored, packed = sum(map(len, contents)), sum(len(gzip.compress(c)) for c in contents)
    value = f"{packed / 1e6:.1f} MB, or {stored / 1e6:.1f} MB from a host that does not compress"
    return Figure("Downloaded before a workbook is opened (goal 11 MB)", value, packed <= 11e6)


def start_figures(browser, address):
    visits = []
    for _ in range(_VISITS):
        with browser.new_page(viewport=_SCREEN) as page:
            page.add_init_script(_FIRST_TIMES)
            page.goto(address)
            visits.append(page.evaluate("times"))
    goals = {"The first picture": 0.5, "The first answer": 4}
    for (name, goal), times in zip(goals.items(), zip(*visits, strict=True), strict=True):
        median = statistics.median(times)
        value = f"median {duration(median)}, slowest {duration(max(times))}"
        yield Figure(f"{name} (goal {goal} s)", value, median <= goal)


def paste_figure(page, address):
    page.goto(address)
    page.wait_for_selector(".loading", state="hidden")
    text = "\n".join(f"{x}\t{y}" for x, y in zip(*sample(50_000), strict=True))
    seconds = timed(page, "paste", paste(settled(page), text))
    assert "50,000" in page.inner_text("#sampled")
    return Figure("50,000 pasted points", duration(seconds))


def figures(browser, address):
    yield from start_figures(browser, address)
    with browser.new_page(viewport=_SCREEN) as page:
        yield from slider_figures(page, address)
        yield paste_figure(page, address)


def slowdown_figure(browser, address):
    with browser.new_page() as page:
        page.goto(address)
        (worker,) = started(page).workers
        usual = min(worker.evaluate(_SPIN) for _ in range(3))
        with slowed(4):
            slow = min(worker.evaluate(_SPIN) for _ in range(3))
    return Figure("Slowed: a loop in Python's worker", f"{slow / usual:.1f} times as long")


def jobs():
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        folder = build_site(Path(home, "site"))
        with hosting(folder) as (address, _):
            yield size_figure(browser, folder)
            yield from figures(browser, address)
            yield slowdown_figure(browser, address)
            with slowed(4):
                for figure in figures(browser, address):
                    yield Figure(f"Slowed: {figure.name.partition(' (')[0]}", figure.value)
