import httpx
import pytest

from tests.page.launch import chromium, serving, settled


@pytest.fixture(scope="package")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, address):
    """Open a view. A script error, a breach of the page's policy or a foreign request fails."""
    contexts, faults = [], []

    def open_view(path="", browser=browser, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.on("request", lambda r: address in r.url or faults.append(r.url))
        page.goto(address + path)
        return settled(page)

    yield open_view
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def calculator(visit):
    return visit()


@pytest.fixture
def simulator(visit):
    return visit("simulator")
