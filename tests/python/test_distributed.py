import numpy as np
import pytest
from machines import AMD, INTEL, NVIDIA, POCL, RUSTICL, RUSTICL_AS_GPU, card, needs_mesa, posing_as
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


def test_dask_knows_a_chunks_size():
    from dask.sizeof import sizeof

    host = np.zeros((1000, 1000), "float32")
    x = gpula.asarray(host)
    row = np.broadcast_to(host[0], host.shape)
    for ours, numpys in [(x, host), (x[:10], host[:10]), (gpula.broadcast_to(x[0], x.shape), row)]:
        assert 0 <= sizeof(ours) - sizeof(numpys) < 200
    sparse = gpula.sparse.csr_array((np.ones(1000, "float32"), np.arange(1000), [0, 1000]))
    assert sizeof(sparse) >= 8000


@needs_mesa
def test_a_default_cluster_takes_each_card_once(machine):
    machine.register(POCL, RUSTICL)
    machine.allow_posing()
    machine.variables.update(RUSTICL_AS_GPU, POCL_DEVICES="basic basic")
    nvidia = {"nv_major": 8, "nv_domain": 1, "nv_bus": 0x41, "nv_slot": 2 << 3}
    for vendor, by_mesa, first, second, expected in [
        (AMD, {"pci": (0, 3, 0, 0)}, {"amd_topology": (1, 3, 0, 0)}, {"pci": (0, 4, 0, 0)}, "ab"),
        (AMD, {"pci": (0, 5, 0, 0)}, {"amd_topology": (1, 3, 0, 0)}, {"pci": (1, 5, 0, 0)}, "mab"),
        # Two partitions of one card.
        (NVIDIA, {"pci": (1, 0x41, 2, 0), "uuid": b"1"}, {**nvidia, "uuid": b"2"}, nvidia, "ab"),
        (INTEL, {"uuid": b"1"}, {"uuid": b"2"}, {"uuid": b"1"}, "ab"),
        (INTEL, {"uuid": b"1"}, {"uuid": b"2"}, {"uuid": b"3"}, "mab"),
        (AMD, {}, {}, {}, "ab"),
    ]:
        cards = posing_as(
            card("m", vendor, clock=1, **by_mesa),
            card("a", vendor, **first),
            card("b", vendor, **second),
        )
        names = machine.evaluate("[each.name for each in gpula._core.cluster_devices()]", **cards)
        assert "".join(names) == expected


def test_a_default_cluster_never_mixes_precisions(machine):
    machine.add_cards(card("gfx1102", AMD), card("Arc", INTEL, doubles=False))
    machine.run("""
        import dask.array as da, distributed, pytest
        from gpula.distributed import local_cluster, to_device

        distributed.SpecCluster = lambda workers, *_, **__: workers
        with pytest.warns(RuntimeWarning, match="leaves out pocl:gpu:1, with no double precision"):
            workers = local_cluster()
        (worker,) = workers.values()
        assert worker["options"]["env"] == {"GPULA_DEVICE": "pocl:gpu:0"}

        doubles = to_device(da.from_array(np.full(4, 0.1), chunks=2))
        with gpula.use_device("arc"), pytest.raises(TypeError, match="no double precision"):
            doubles.compute(scheduler="synchronous")
    """)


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
