"""The scenarios of every adapter. A filter cannot resend, so those that need it expect what Envoy does instead."""

import contextlib

import pytest
from driver import Driver
from scenario import SCENARIOS, run

LEFT_TO_THE_CALLER = {"envelope": {"action": "retry"}}
KEYED = {"envelope": {"outcome": "indeterminate", "action": "retry_same_key"}}
# Envoy gives up a held reply without asking the filter.
CLOSED = {"envelope": {"code": "internal", "retryable": False}, "headers": {"x-should-retry": "false"}}
INSTEAD = {
    "a_read_is_retried": LEFT_TO_THE_CALLER,
    "a_read_gives_up_after_three_attempts": LEFT_TO_THE_CALLER,
    "a_put_is_retried_with_its_body": LEFT_TO_THE_CALLER,
    "a_stated_wait_is_kept": LEFT_TO_THE_CALLER | {"headers": {"retry-after": "1"}},
    "a_keyed_write_is_resent_with_its_key": KEYED,
    "doubt_outlasts_a_later_refusal": KEYED,
    "a_cut_off_read_is_retried": CLOSED,
    "a_deadline_ends_a_stalled_body": {"sent": [0, 1], "envelope": {}},
    "a_broken_stream_ends_with_a_verdict_and_is_not_resent": {"status": 200, "broken": True, "lacks": ["10.2.3.4"]},
}


@pytest.fixture(scope="module")
def driver():
    with contextlib.closing(Driver("envoy")) as started:
        yield started


@pytest.mark.parametrize("name", SCENARIOS | INSTEAD)
def test_scenario(name, upstream, driver):
    scenario = SCENARIOS[name]
    run(scenario | {"expect": INSTEAD.get(name, scenario["expect"])}, upstream, driver.send)
