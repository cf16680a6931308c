import contextlib
import os

import pytest
from driver import Driver
from scenario import SCENARIOS, run
from upstream import Upstream


@pytest.fixture(scope="module")
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture(scope="module")
def driver():
    with contextlib.closing(Driver(os.environ["ERRWARDEN_DRIVER"])) as started:
        yield started


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, upstream, driver):
    run(SCENARIOS[name], upstream, driver.send)
