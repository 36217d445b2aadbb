import pytest
import yaml
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")
pytest_plugins = ["tests.support.browser", "tests.support.calls", "tests.support.file_users"]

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


@pytest.fixture
def files_space():
    with Space(files=True) as namespace:
        yield namespace


@pytest.fixture
def saved(tmp_path):
    def save(*documents):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.yaml"
        path.write_text(yaml.safe_dump_all(documents))
        return path

    return save
