import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.cluster import Space  # noqa: E402
from tests.support.world import World  # noqa: E402

# The same examples on every run, and no limit on time: neither luck nor load may decide a test.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture
def world():
    return World()


@pytest.fixture
def space():
    with Space() as namespace:
        yield namespace
