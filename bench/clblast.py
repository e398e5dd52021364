"""CLBlast's product, on gpula's own queue and buffers."""

import ctypes
import ctypes.util
from ctypes import byref, c_size_t, c_void_p

import gpula

LIBRARY = ctypes.util.find_library("clblast")
ROW_MAJOR = 101
NO_TRANSPOSE = 111


def square_product(a: gpula.Array, b: gpula.Array, c: gpula.Array) -> gpula.Array:
    is_double = a.dtype == gpula.float64
    gemm = getattr(ctypes.CDLL(LIBRARY), "CLBlastDgemm" if is_double else "CLBlastSgemm")
    real = ctypes.c_double if is_double else ctypes.c_float
    n = c_size_t(len(a))
    first, second, result = (
        (c_void_p(gpula.opencl_handles(x).buffer), c_size_t(0), n) for x in (a, b, c)
    )
    queue = c_void_p(gpula.opencl_handles(a).queue)
    status = gemm(
        ROW_MAJOR,
        NO_TRANSPOSE,
        NO_TRANSPOSE,
        n,
        n,
        n,
        real(1),
        *first,
        *second,
        real(0),
        *result,
        byref(queue),
        None,
    )
    if status != 0:
        raise RuntimeError(f"CLBlast failed with status {status}")
    return c
