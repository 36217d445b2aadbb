import os

import pytest

# Each of these modules has tests that take a minute or more.
LONG = {"test_requirements", "test_mcp", "test_ui", "test_web"}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start each xdist worker's share with some of the long tests, so that none of them runs alone at the end."""
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    long = [item for item in items if item.path.stem in LONG or "the_tutorial" in item.name]
    rest, ordered = [item for item in items if item not in long], []
    for worker in range(workers):
        share, own = (len(items) - len(ordered)) // (workers - worker), long[worker::workers]
        taken = max(share - len(own), 0)
        ordered, rest = [*ordered, *own, *rest[:taken]], rest[taken:]
    items[:] = [*ordered, *rest]
