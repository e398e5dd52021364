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
from gpula._labelled import leaving_frames_to_numpy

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
    "typing": "numpy.typing", "char": "numpy.char", "strings": "numpy.strings",
}  # fmt: skip
# The functions that notebooks use on names, dates and plots' axes too, by the number of arguments
# that may hold those.
_FOR_LABELS = {
    0: "empty ones zeros",
    1: """arange argmax argmin argsort array array_split atleast_1d atleast_2d column_stack
        concatenate copy delete diff empty_like expand_dims flip hstack lexsort max min ravel repeat
        reshape roll sort split squeeze stack take tile transpose unique vstack zeros_like""",
    2: "append array_equal full full_like intersect1d isin searchsorted select setdiff1d union1d",
    3: "insert where",
}
_FOR_FRAMES = ("flip", "repeat", "squeeze", "transpose", "trim_zeros")


def allow_labels(namespace: dict[str, Any]) -> None:
    """Only the public names change, so gpula's own calls never get a host array back."""

    def publish(name: str, function: Any) -> None:
        function.__module__, function.__qualname__ = "gpula", name
        namespace[name] = function

    for name in _FOR_FRAMES:
        publish(name, leaving_frames_to_numpy(namespace[name]))
    for data_count, names in _FOR_LABELS.items():
        for name in names.split():
            publish(name, leaving_labels_to_numpy(namespace[name], data_count))


def missing_name(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(_MODULES[name])
    if name in ("float16", "half", "longdouble", "clongdouble", "float128"):
        raise AttributeError(f"gpula has no {name}: its real types are float32 and float64")
    advice = f". {refusal('numpy.' + name)}" if name in np.__all__ else ""
    raise AttributeError(f"module 'gpula' has no attribute {name!r}{advice}")
