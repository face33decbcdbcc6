import importlib.util
import sys

import pytest
from hypothesis import settings
from measures import PROJECT

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")

# The checkout is the package, whatever its folder is called.
spec = importlib.util.spec_from_file_location("muster", PROJECT / "__init__.py")
sys.modules["muster"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["muster"])


@pytest.fixture(autouse=True)
def _empty_caches():
    """No test may lean on what another has left."""
    from muster.core.base.cache import SHAPES, SOLUTIONS

    SHAPES.clear(), SOLUTIONS.clear()
