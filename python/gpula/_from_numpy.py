"""What is left to NumPy: types, settings, single numbers and labels."""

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

from gpula._fetching import leaving_labels_to_numpy, refusal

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
# The functions that notebooks use on names and dates too, and how many arguments may hold those.
_FOR_LABELS = {
    "append": 2, "arange": 1, "argsort": 1, "array": 1, "array_equal": 2, "concatenate": 1,
    "diff": 1, "full": 2, "isin": 2, "repeat": 1, "select": 2, "setdiff1d": 2, "sort": 1, "tile": 1,
    "unique": 1, "where": 3,
}  # fmt: skip


def allow_labels(namespace: dict[str, Any]) -> None:
    """Only the public names change, so gpula's own calls never get a host array back."""
    for name, data_count in _FOR_LABELS.items():
        namespace[name] = leaving_labels_to_numpy(namespace[name], data_count)
        namespace[name].__module__, namespace[name].__qualname__ = "gpula", name


def missing_name(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(_MODULES[name])
    if name in ("float16", "half", "longdouble", "clongdouble", "float128"):
        raise AttributeError(f"gpula has no {name}: its real types are float32 and float64")
    advice = f". {refusal('numpy.' + name)}" if name in np.__all__ else ""
    raise AttributeError(f"module 'gpula' has no attribute {name!r}{advice}")
