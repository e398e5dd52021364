"""NumPy's own names, for types, settings and single numbers. None makes a device array."""

import importlib
from typing import Any

import numpy as np
from numpy import (
    False_,
    True_,
    base_repr,
    binary_repr,
    bytes_,
    complexfloating,
    datetime64,
    dtype,
    dtypes,
    errstate,
    exceptions,
    floating,
    format_float_positional,
    format_float_scientific,
    generic,
    get_printoptions,
    geterr,
    geterrcall,
    index_exp,
    inexact,
    integer,
    isscalar,
    issubdtype,
    iterable,
    little_endian,
    mintypecode,
    ndindex,
    number,
    object_,
    printoptions,
    promote_types,
    s_,
    set_printoptions,
    seterr,
    seterrcall,
    signedinteger,
    str_,
    timedelta64,
    typecodes,
    unsignedinteger,
)  # fmt: skip

from gpula._fetching import refusal

__all__ = [
    "False_", "True_", "base_repr", "binary_repr", "bytes_", "complexfloating", "datetime64",
    "dtype", "dtypes", "errstate", "exceptions", "floating", "format_float_positional",
    "format_float_scientific", "generic", "get_printoptions", "geterr", "geterrcall", "index_exp",
    "inexact", "integer", "isscalar", "issubdtype", "iterable", "little_endian", "mintypecode",
    "ndindex", "number", "object_", "printoptions", "promote_types", "s_", "set_printoptions",
    "seterr", "seterrcall", "signedinteger", "str_", "timedelta64", "typecodes", "unsignedinteger",
]  # fmt: skip

# These are slow to import. NumPy's work on the host, and download any device array they are given.
_MODULES = {
    "testing": "gpula.testing", "ma": "numpy.ma", "polynomial": "numpy.polynomial",
    "typing": "numpy.typing",
}  # fmt: skip


def missing_name(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(_MODULES[name])
    if name in ("float16", "half", "longdouble", "clongdouble", "float128"):
        raise AttributeError(f"gpula has no {name}: its real types are float32 and float64")
    advice = f". {refusal('numpy.' + name)}" if name in np.__all__ else ""
    raise AttributeError(f"module 'gpula' has no attribute {name!r}{advice}")
