"""One running Python for many of the site's pages, as the server is one for many of its own.

Starting it takes seconds. So one page starts it, and the others' messages to their workers are
carried there by way of the host. test_site.py's pages start their own.
"""

from contextlib import contextmanager
from queue import Queue

from tests.page.launch import ROOT, Files, hosting, new_page, settled, started

BORROW = """window.Worker = class {
  async postMessage(message, [port]) {
    const asked = {method: "POST", body: JSON.stringify(message)};
    const reply = message.start ? "{}" : await (await fetch("api/ask", asked)).text();
    port.postMessage(JSON.parse(reply));
  }
};
delete Navigator.prototype.serviceWorker;
delete window.caches"""
_WATCH = """window.Worker = class extends Worker {
  constructor(...given) { window.worker = super(...given); }
}"""
_LEND = """() => {
  const next = async ({data}) => {
    const question = await fetch("api/reply", {method: "POST", body: JSON.stringify(data)});
    const {port1, port2} = new MessageChannel();
    port1.onmessage = next;
    worker.postMessage(await question.json(), [port2]);
  };
  next({data: null});
}"""


@contextmanager
def sharing(folder, browser):
    """Yield the address of a site whose pages can run `BORROW` first."""
    questions, askers = Queue(), Queue()

    class Relay(Files):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if self.path.endswith("/ask"):
                questions.put((body, asker := Queue()))
                body = asker.get()
            else:
                if not askers.empty():
                    askers.get().put(body)
                body, asker = questions.get()
                askers.put(asker)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with hosting(folder, Relay) as (address, _), new_page(browser) as lender:
        lender.add_init_script(_WATCH)
        lender.goto(address)
        started(lender)
        lender.get_by_label("Open a file").set_input_files(ROOT / "examples/metals.xlsx")
        settled(lender).evaluate(_LEND)
        yield address
