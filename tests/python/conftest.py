import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from machines import Machine

# SciPy and scikit-learn read this when first imported.
os.environ["SCIPY_ARRAY_API"] = "1"
# A job that a script starts in the background ignores Ctrl-C, and passes that on.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=200 if os.environ.get("GPULA_TEST_ALL") else 20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
