"""NumPy's dispatch, DLPack, PyOpenCL, scikit-learn, matplotlib and notebooks."""

import ctypes
import io

import numpy as np
import pytest
from support import assert_matches, sample

import gpula


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.add(x, np.ones(4)),
        lambda x: np.ones(4) - x,
        lambda x: np.maximum.reduce(x),
        lambda x: np.add.accumulate(x, axis=1),
        lambda x: np.multiply.outer(x[0], x[1]),
        lambda x: np.sum(x, axis=0, keepdims=True),
        lambda x: np.concatenate([x, x]),
        lambda x: np.where(x > 0, x, 0),
        lambda x: np.einsum("ij,kj->ik", x, x),
        lambda x: np.negative(x, out=x),
    ],
)
def test_numpys_functions_run_on_the_device(call):
    assert_matches(call(gpula.asarray(sample((3, 4)))), call(sample((3, 4))))


def test_a_function_with_no_device_version_is_refused():
    x = gpula.ones(4)
    for call, says in [
        (np.isnat, r"numpy\.isnat has no device version.*to_numpy\(\)"),
        (np.datetime_as_string, r"numpy\.datetime_as_string has no device version.*to_numpy\(\)"),
    ]:
        with pytest.raises(TypeError, match=says):
            call(x)


def test_dlpack():
    host = sample((3, 4))
    x = gpula.from_dlpack(host)
    np.testing.assert_array_equal(np.from_dlpack(x.T, device="cpu"), host.T)
    pending = x + 1
    gpula.from_dlpack(x[1:, ::2])[...] = 99
    assert_matches(pending, host + 1)
    host[1:, ::2] = 99
    assert_matches(x, host)
    with pytest.raises(BufferError, match="copy is False"):
        gpula.from_dlpack(host, copy=False)


def test_dlpack_says_when_it_has_copied():
    def flags(**options):
        capsule = gpula.asarray(np.ones(3, "float32")).__dlpack__(max_version=(1, 0), **options)
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        record = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(
            capsule, b"dltensor_versioned"
        )
        return ctypes.c_uint64.from_address(record + 24).value

    is_copied = 2
    assert flags() == flags(copy=False) == 0
    assert flags(copy=True) == flags(dl_device=(1, 0)) == is_copied


def test_pyopencl_works_on_our_buffers():
    cl = pytest.importorskip("pyopencl")
    x = gpula.asarray(np.arange(8, dtype="float32"))
    handles = gpula.opencl_handles(x[4:])
    later = x + 1
    queue, buffer = (
        cl.CommandQueue.from_int_ptr(handles.queue),
        cl.Buffer.from_int_ptr(handles.buffer),
    )
    source = "kernel void negate(global float* x, int first) { x[first + get_global_id(0)] *= -1; }"
    program = cl.Program(cl.Context.from_int_ptr(handles.context), source).build()
    program.negate(queue, (4,), None, buffer, np.int32(handles.byte_offset // 4))
    assert x.tolist() == [0, 1, 2, 3, -4, -5, -6, -7]
    assert later.tolist() == list(range(1, 9))


def test_scikit_learns_scalers_and_scores():
    import sklearn
    from sklearn import datasets, metrics, preprocessing

    host = datasets.load_wine().data
    x = gpula.asarray(host)
    with sklearn.config_context(array_api_dispatch=True):
        for scaler in (preprocessing.StandardScaler, preprocessing.MinMaxScaler):
            assert_matches(scaler().fit_transform(x), scaler().fit_transform(host), atol=1e-12)
        score = metrics.r2_score(x[:, 5], x[:, 6])
    assert score == pytest.approx(metrics.r2_score(host[:, 5], host[:, 6]), rel=1e-12)


def test_scikit_learns_linear_models_keep_the_data_on_the_device():
    import sklearn
    from sklearn import datasets, decomposition, discriminant_analysis, linear_model

    cancer = datasets.load_breast_cancer()
    x, y = gpula.asarray(cancer.data), gpula.asarray(cancer.target)
    for model, method in [
        (decomposition.PCA(3, svd_solver="full"), "transform"),
        (decomposition.PCA(3, svd_solver="covariance_eigh"), "transform"),
        (linear_model.Ridge(solver="svd"), "predict"),
        (discriminant_analysis.LinearDiscriminantAnalysis(), "predict_proba"),
    ]:
        expected = getattr(sklearn.clone(model).fit(cancer.data, cancer.target), method)(
            cancer.data
        )
        before = gpula.stats()
        with sklearn.config_context(array_api_dispatch=True):
            found = getattr(model.fit(x, y), method)(x)
        assert gpula.stats()["bytes_downloaded"] - before["bytes_downloaded"] < x.nbytes / 10
        assert_matches(found, expected, rtol=1e-7, atol=1e-7)


def test_matplotlib_takes_arrays():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    axes, x = figure.subplots(), gpula.arange(6.0)
    (line,) = axes.plot(x, x * x)
    axes.scatter(x, x)
    axes.hist(x)
    image = axes.imshow(x.reshape(2, 3))
    figure.savefig(io.BytesIO())
    assert line.get_xydata()[:, 1].tolist() == [0, 1, 4, 9, 16, 25]
    assert image.get_array().tolist() == [[0, 1, 2], [3, 4, 5]]


def test_showing_a_large_array_downloads_its_corners():
    x = gpula.arange(10**6).reshape(1000, 1000)
    before = gpula.stats()["bytes_downloaded"]
    assert str(x) == str(np.arange(10**6).reshape(1000, 1000))
    assert "999999" in x._repr_html_() and x.device.id in repr(x)
    assert gpula.stats()["bytes_downloaded"] - before < 4000
