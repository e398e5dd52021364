"""The C interface, called as a package that was built against its version 1 calls it."""

import ctypes
import re
from contextlib import contextmanager
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int32, c_int64, c_size_t, c_void_p, py_object
from pathlib import Path

import numpy as np
import pytest
import support

import gpula

# These declarations stand for packages that are already built, so they must never change.
TYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
)
TYPE = {name: number for number, name in enumerate(TYPES.split(), 1)}
ANY, ROW_MAJOR, COLUMN_MAJOR = range(3)
READ, COPY, IN_PLACE = range(3)
OPENCL = """BuildProgram CreateBuffer CreateCommandQueue CreateContext CreateKernel
CreateKernelsInProgram CreateProgramWithBinary CreateProgramWithSource EnqueueCopyBuffer
EnqueueMapBuffer EnqueueMarker EnqueueNDRangeKernel EnqueueReadBuffer EnqueueTask
EnqueueWriteBuffer Finish Flush GetContextInfo GetDeviceIDs GetDeviceInfo GetEventInfo
GetKernelInfo GetKernelWorkGroupInfo GetPlatformInfo GetProgramBuildInfo GetProgramInfo
ReleaseCommandQueue ReleaseContext ReleaseEvent ReleaseKernel ReleaseMemObject ReleaseProgram
RetainCommandQueue RetainContext RetainKernel RetainMemObject RetainProgram SetKernelArg
WaitForEvents EnqueueBarrierWithWaitList"""


class View(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("buffer", "context", "device", "queue")),
        *((name, POINTER(c_int64)) for name in ("shape", "strides")),
        *((name, c_int64) for name in ("offset", "size")),
        *((name, c_int32) for name in ("rank", "type", "layout")),
    )


Loan = POINTER(View)


class Table(ctypes.Structure):
    _fields_ = (
        ("version", c_int32),
        ("borrow", PYFUNCTYPE(Loan, py_object, c_int32, c_int32, c_int32)),
        ("create", PYFUNCTYPE(Loan, c_int32, POINTER(c_int64), c_int32, c_int32, Loan)),
        ("finish", PYFUNCTYPE(py_object, Loan)),
        ("release", PYFUNCTYPE(None, Loan)),
        ("raise_error", PYFUNCTYPE(None)),
        ("opencl_function", PYFUNCTYPE(c_void_p, c_char_p)),
    )


import_capsule = PYFUNCTYPE(POINTER(Table), c_char_p, c_int32)(
    ("PyCapsule_Import", ctypes.pythonapi)
)
api = import_capsule(b"gpula._core.c_api", 0).contents
Transfer = ctypes.CFUNCTYPE(
    c_int32, c_void_p, c_void_p, c_int32, c_size_t, c_size_t, c_void_p, c_int32, c_void_p, c_void_p
)


def transfer(name, view, host, first):
    call = Transfer(api.opencl_function(name))
    place = first * host.itemsize, host.nbytes, host.ctypes.data
    assert call(view.queue, view.buffer, 1, *place, 0, None, None) == 0


def read(view):
    places = np.tensordot(view.strides[: view.rank], np.indices(view.shape[: view.rank]), 1)
    memory = np.empty(view.offset + places.max() + 1, TYPES.split()[view.type - 1])
    transfer(b"clEnqueueReadBuffer", view, memory, 0)
    return memory[view.offset + places]


def write(view, values):
    transfer(b"clEnqueueWriteBuffer", view, np.array(values, "float32"), view.offset)


def create(shape, dtype=0, layout=ANY, like=None):
    return api.create(len(shape), (c_int64 * len(shape))(*shape), dtype, layout, like)


@contextmanager
def borrowed(x, access=READ, dtype=0, layout=ANY):
    loan = api.borrow(x, access, dtype, layout)
    try:
        yield loan.contents
    finally:
        api.release(loan)


HOST = np.arange(12, dtype="float32").reshape(3, 4)


def test_the_installed_header_has_the_tables_version():
    header = Path(gpula.get_include(), "gpula.h").read_text()
    assert int(re.search(r"#define GPULA_API_VERSION (\d+)", header)[1]) == api.version >= 1


def test_opencl_functions_stay():
    assert all(api.opencl_function(f"cl{name}".encode()) for name in OPENCL.split())
    assert api.opencl_function(b"clUnknown") is None


@pytest.mark.parametrize("layout", [ANY, ROW_MAJOR, COLUMN_MAJOR])
@pytest.mark.parametrize(
    "part", [lambda x: x, lambda x: x.T, lambda x: x[1:], lambda x: x[::-1, ::2], lambda x: x + x]
)
def test_reading_views_and_pending_arrays(part, layout):
    with borrowed(part(gpula.asarray(HOST)), layout=layout) as view:
        np.testing.assert_array_equal(read(view), part(HOST), strict=True)
        assert view.size == part(HOST).size
        if layout != ANY:
            assert (view.layout, view.offset) == (layout, 0)
            assert view.strides[1 if layout == ROW_MAJOR else 0] == 1


def test_an_array_that_fits_is_not_copied():
    x = gpula.asarray(HOST)
    with borrowed(x.T, READ, TYPE["float32"], COLUMN_MAJOR) as view:
        handles = gpula.opencl_handles(x)
        assert view.buffer == handles.buffer
        assert (view.context, view.queue) == (handles.context, handles.queue)


def test_the_numbers_of_types():
    for name in TYPE.keys() & {support.usable(name) for name in TYPE}:
        with borrowed(gpula.asarray(np.ones(2, name))) as view:
            assert view.type == TYPE[name]
    with borrowed(gpula.asarray(HOST), dtype=TYPE["int32"]) as view:
        np.testing.assert_array_equal(read(view), HOST.astype("int32"), strict=True)


def test_a_loan_outlives_its_array():
    with borrowed(gpula.asarray(HOST)) as view:
        others = [gpula.asarray(-HOST) for _ in range(4)]
        np.testing.assert_array_equal(read(view), -others[0].to_numpy())


def test_results_see_the_values_of_their_moment():
    x = gpula.asarray(HOST[0])
    before = x + x
    with borrowed(x, IN_PLACE) as view:
        write(view, [1, 1, 1, 1])
        during = x + x
        x[...] = x[::-1] + x  # Would otherwise move x to new memory.
        assert read(view).tolist() == [2, 2, 2, 2]
        write(view, [5, 6, 7, 8])
    launches = gpula.stats()["kernels_launched"]
    after = x + x
    assert gpula.stats()["kernels_launched"] == launches
    assert [y.tolist() for y in (before, during, after)] == [
        [0, 2, 4, 6],
        [2] * 4,
        [10, 12, 14, 16],
    ]


def test_indices_are_checked_again_after_a_write():
    x, index = gpula.asarray(HOST[0]), gpula.asarray(np.array([0, 1], "int32"))
    assert x[index].tolist() == [0, 1]
    with borrowed(index, IN_PLACE) as view:
        transfer(b"clEnqueueWriteBuffer", view, np.array([9], "int32"), 0)
    with pytest.raises(IndexError, match="9"):
        x[index]


def test_new_arrays_share_nothing():
    x = gpula.asarray(HOST)
    copy = api.borrow(x, COPY, 0, ANY)
    zeros = create((2, 2), layout=COLUMN_MAJOR, like=copy)
    write(copy.contents, [-1])
    write(zeros.contents, [1, 2, 3])
    assert api.finish(copy)[0].tolist() == [-1, 1, 2, 3]
    assert api.finish(zeros).tolist() == [[1, 3], [2, 0]]
    assert x.tolist() == HOST.tolist()
    for shape in [(), (0, 3)]:
        assert api.finish(create(shape, TYPE["float32"])).shape == shape


def test_loans_give_their_memory_back():
    x = gpula.asarray(HOST)
    in_use = gpula.stats()["bytes_in_use"]
    api.release(api.borrow(x, COPY, 0, ANY))
    api.finish(api.borrow(x, COPY, 0, ANY))
    assert gpula.stats()["bytes_in_use"] <= in_use


def locked(x):
    x.setflags(write=False)
    return x


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: api.borrow(HOST, READ, 0, ANY), TypeError, "not numpy.ndarray"),
        (lambda x: api.borrow(x, 3, 0, ANY), ValueError, "no access 3"),
        (lambda x: api.borrow(x, READ, 99, ANY), TypeError, "no type 99"),
        (lambda x: api.borrow(x, READ, 14, ANY), TypeError, "Python has no"),
        (lambda x: api.borrow(x, READ, 0, -1), ValueError, "no layout -1"),
        (lambda x: api.borrow(x * 1j, READ, TYPE["float32"], ANY), TypeError, "real parts"),
        (lambda x: api.borrow(x, IN_PLACE, TYPE["int8"], ANY), TypeError, "int8, not of float32"),
        (lambda x: api.borrow(x.T, IN_PLACE, 0, ROW_MAJOR), ValueError, "order 'C'"),
        (lambda x: api.borrow(locked(x), IN_PLACE, 0, ANY), ValueError, "read-only"),
        (lambda x: api.borrow(x[0, 0], IN_PLACE, 0, ANY), TypeError, "scalar"),
        (lambda x: api.finish(api.borrow(x, READ, 0, ANY)), ValueError, "created or copied"),
        (lambda x: api.finish(None), ValueError, "created or copied"),
        (lambda x: create((2,)), TypeError, "no type 0"),
        (lambda x: create((-1,), TYPE["int8"]), ValueError, "negative"),
        (lambda x: create((1,) * 33, TYPE["int8"]), ValueError, "33"),
        (lambda x: create((2**50,), TYPE["int8"]), MemoryError, "does not fit"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(gpula.asarray(HOST))
