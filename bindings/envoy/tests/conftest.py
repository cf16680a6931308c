import pytest
from upstream import Upstream

pytest.register_assert_rewrite("scenario")


@pytest.fixture(scope="session")
def upstream():
    with Upstream() as server:
        yield server
