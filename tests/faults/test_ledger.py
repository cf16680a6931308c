import pytest
from campaign import DONE, run
from ledger import FAULTS

SEED = 1


@pytest.mark.parametrize(("adapter", "writes"), [("tower", 1500), ("js", 300), ("python", 300), ("go", 300)])
def test_an_adapter_repeats_no_effect_and_tells_the_truth(adapter, writes):
    report = run(adapter, writes, SEED)
    assert report.broken_promises() == {}
    assert set(report.told.values()) == {DONE, "failed", "indeterminate", "succeeded"}
    assert len(report.recovered) > len(report.troubled) / 4


def test_the_same_faults_trip_a_stock_client():
    report = run("urllib3-retrying-posts", 1500, SEED)
    assert report.duplicated
    assert report.done_but_missing
    assert {name for names in report.faults.values() for name in names if name} == set(FAULTS)
