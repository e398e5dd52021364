import os
import signal
import sys

import pytest
import support
from hypothesis import HealthCheck, settings
from machines import Machine

import gpula

# SciPy and scikit-learn read this when first imported.
os.environ["SCIPY_ARRAY_API"] = "1"
# On a CPU device, NumPy's LAPACK would otherwise be compared with itself.
os.environ.setdefault("GPULA_HOST_LAPACK", "0")
# Each test with a cache of its own would otherwise start dozens of builds on a GPU.
os.environ.setdefault("GPULA_WARM_UP", "0")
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
    if sys.platform != "linux":
        pytest.skip("pretends to be a Linux machine")
    return Machine(tmp_path)


@pytest.fixture
def vkfft(monkeypatch):
    monkeypatch.setenv("GPULA_FFT", "vkfft")
    try:
        gpula.fft.tier()
    except gpula.DeviceError:
        pytest.skip("built without VkFFT")


def pytest_configure(config):
    config.addinivalue_line("markers", "may_be_empty: comparisons of no elements are meant")


@pytest.fixture(autouse=True)
def allow_empty_comparisons_if_marked(request, monkeypatch):
    marked = request.node.get_closest_marker("may_be_empty") is not None
    monkeypatch.setattr(support, "empty_is_expected", marked)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Without doubles, a test is skipped when it asks for them or hands the device any."""
    if support.HAS_DOUBLE:
        return (yield)

    def skipping_doubles(send):
        def checked(host, *arguments):
            if host.dtype.name != support.usable(host.dtype.name):
                pytest.skip("needs doubles")
            return send(host, *arguments)

        return checked

    with pytest.MonkeyPatch.context() as patch:
        for name in ("upload", "HostMatrix"):
            patch.setattr(gpula._core, name, skipping_doubles(getattr(gpula._core, name)))
        try:
            return (yield)
        except TypeError as error:
            if "no double precision" in str(error):
                pytest.skip("needs doubles")
            raise
