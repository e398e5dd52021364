from support import run_python
from test_builds import TERMINAL


def test_after_a_warm_up_the_usual_work_builds_nothing(tmp_path):
    code = """
        assert gpula.warm_up(dtypes=["float32"]) > 10
        assert gpula.warm_up(dtypes=["float32"]) == 0
        print(sys.stderr.getvalue())
    """
    shown = run_python(TERMINAL + code, GPULA_CACHE_DIR=tmp_path).stdout
    assert shown.count("100%") >= 2
    assert "warm_up()" not in shown
    code = """
        host = np.random.default_rng(0).standard_normal((96, 96), np.float32)
        a = gpula.asarray(host)
        np.testing.assert_allclose((a @ a).to_numpy(), host @ host, atol=1e-4)
        gpula.synchronize(gpula.linalg.solve(a, a[:, 0]), *gpula.linalg.qr(a))
        gpula.synchronize(*gpula.linalg.eigh(a))
        gpula.synchronize(*gpula.linalg.svd(a), a.sum(), a.mean(axis=0), gpula.sort(a.reshape(-1)))
        assert gpula.stats()["kernels_compiled"] == 0
    """
    run_python(code, GPULA_CACHE_DIR=tmp_path)
