"""One JupyterLab, started by `regcourse start`, and one Chromium, for all browser tests."""

import pytest
from playwright.sync_api import expect

from tools import lab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    if not lab.find_chromium():
        pytest.skip("there is no Chromium on PATH")
    with lab.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with lab.serve() as server:
        yield server
