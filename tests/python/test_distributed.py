import numpy as np
import pytest
from machines import POCL, RUSTICL, RUSTICL_AS_GPU, needs_mesa
from support import assert_matches, sample

import gpula

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("gpula.distributed")


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x - x.mean(0)) / x.std(0),
        lambda x: np.exp(x / 9).sum(1),
        lambda x: x.T @ x,
        lambda x: np.cov(x, rowvar=False),
        lambda x: np.concatenate([x[3:9], x[::-2]]).max(0),
    ],
)
def test_chunks_stay_on_the_device(function):
    host = sample((23, 5))
    before = gpula.stats()["bytes_downloaded"]
    found = function(da.from_array(gpula.asarray(host), chunks=(7, 3))).compute()
    assert gpula.stats()["bytes_downloaded"] == before
    assert_matches(found, function(host), rtol=1e-12, atol=1e-12)


def test_a_cluster_needs_devices_that_exist():
    with pytest.raises(ValueError, match="devices is empty"):
        distributed.local_cluster([])
    with pytest.raises(ValueError, match="no-such-device"):
        distributed.local_cluster(["no-such-device"])


@needs_mesa
def test_a_covariance_on_two_devices_outlives_a_worker(machine):
    machine.register(POCL, RUSTICL)
    machine.run(
        """
        import os, signal
        import dask.array as da
        from distributed import Client, wait
        from gpula.distributed import local_cluster, to_device, to_host

        host = np.random.default_rng(0).standard_normal((4000, 6), np.float32)
        def covariance(x):
            scores = x - x.mean(0)
            return to_host(scores.T @ scores / (len(x) - 1)).compute()

        with local_cluster(["pocl", "rusticl"]) as cluster, Client(cluster) as client:
            x = to_device(da.from_array(host, chunks=(500, 6))).persist()
            wait(x)
            for killed in (False, True):
                if killed:
                    os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
                np.testing.assert_allclose(covariance(x), np.cov(host.T), atol=1e-5)
                if not killed:
                    used = client.run(
                        lambda: (gpula.current_device().id, gpula.stats()["kernels_launched"] > 0)
                    )
                    assert dict(used.values()) == {"pocl:cpu:0": True, "rusticl:gpu:0": True}
        """,
        **RUSTICL_AS_GPU,
    )
