import os

import pytest
from hypothesis import HealthCheck, settings

from tests.smoke import BROWSER_DIRECTORY, is_smoke_test

# The test processes already fill the cores, and idle BLAS and OpenMP threads would spin on them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(items):
    """Mark the browser tests that are not smoke tests as slow."""
    for item in items:
        if item.path.parent == BROWSER_DIRECTORY and not is_smoke_test(item):
            item.add_marker(pytest.mark.slow)
