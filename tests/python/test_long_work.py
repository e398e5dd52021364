"""Long work is cut into launches, which changes no result, and Ctrl-C ends it between two."""

import pytest
from machines import POCL, posing_as
from support import REAL, check, sample, sweep

# gpula's first guess of a device's speed goes by its clock, so one of these cuts and one does not.
CLOCKS = posing_as({"clock": 1, "units": 1}, {"clock": 2 * 10**9, "units": 1})


def test_a_symmetric_product_of_several_bands_of_tiles():
    check(lambda xp, a: a @ a.T, sample((2400, 9)))


@pytest.mark.parametrize("dtype", sweep([REAL], [REAL, "int32", "int64"]))
def test_a_product_too_deep_for_one_launch(dtype):
    # With a result this small, its depth is first shared among several parts.
    scale = 1 if dtype == REAL else 2**14 + 1
    check(lambda xp, a: a.T @ a, sample((2**21 + 77, 2), dtype) // 4 * scale)


@pytest.mark.parametrize("kind", sweep(["cpu"], ["cpu", "gpu"]))
def test_cut_work_gives_the_same_bits(machine, kind):
    machine.register(POCL)
    machine.allow_posing()
    machine.variables.update(CLOCKS, POCL_DEVICES="pthread pthread")
    if kind == "gpu":
        machine.variables.update(posing_as({"type": 4}, {"type": 4}))
    machine.run("""
        from scipy.spatial.distance import cdist
        rng = np.random.default_rng(0)
        tall = rng.random((2400, 9))
        long = rng.random((5, 1_100_000 if gpula.current_device().type == "cpu" else 9000))
        for host, work, reference in [
            (tall, lambda x: x @ x.T, None),
            (long, lambda x: gpula.cdist(x, x), lambda a: cdist(a, a)),
            (tall, lambda x: (x[:, None] * x[:50]).sum(2), None),
        ]:
            results, launches = [], []
            for device in gpula.devices():
                gpula.set_device(device)
                before = gpula.stats()["kernels_launched"]
                results.append(work(gpula.asarray(host)).to_numpy())
                launches.append(gpula.stats()["kernels_launched"] - before)
            assert launches[0] > launches[1], (host.shape, launches)
            np.testing.assert_array_equal(*results)
            np.testing.assert_allclose(results[0], (reference or work)(host), 1e-11)
    """)


def test_an_interrupt_leaves_nothing_half_done(machine):
    machine.register(POCL)
    machine.add_layer()
    layer = machine.variables["OPENCL_LAYERS"]
    machine.allow_posing()
    machine.variables["OPENCL_LAYERS"] = f"{layer}:{machine.variables['OPENCL_LAYERS']}"
    code = """
        import os, pytest

        def interrupted(work):
            before = gpula.stats()["kernels_launched"]
            with pytest.raises(KeyboardInterrupt):
                os.environ["FAULT_INTERRUPT"] = "1"
                work()
                gpula.synchronize()
            return gpula.stats()["kernels_launched"] - before

        x = gpula.asarray(np.ones(2**21, "float32"))
        pending = x * 3
        assert interrupted(pending.to_numpy) == 1
        assert (pending.to_numpy() == 3).all()
        assert interrupted(lambda: x.__iadd__(1)) > 1
        assert (x.to_numpy() == 2).all()
        assert x.sum() == 2**22
        totals = []
        assert interrupted(lambda: totals.append(x.sum())) == 1
        assert totals[0] == 2**22
    """
    machine.run(code, **CLOCKS)
