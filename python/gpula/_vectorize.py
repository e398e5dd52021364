"""`vectorize`: a function of numbers, run on whole arrays.

The function gets stand-ins that hold every element. At an `if`, it goes the way that one element
would, and the elements that would go the other way are left for another run.
"""

from __future__ import annotations

import functools
import math
import operator
import types
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from gpula import _elementwise, _more_ufuncs, special
from gpula._array import Array
from gpula._conversion import arrays_of
from gpula._creation import ones_like, zeros_like
from gpula._dtypes import astype
from gpula._fetching import fetched, has_labels
from gpula._manipulation import broadcast_arrays
from gpula._reduction import chosen

__all__ = ["vectorize"]

_MOST_RUNS = 1024
_ADVICE = "Write it with array operations, or use numpy.vectorize on to_numpy()."


class _Labels(Exception):
    """The function takes or gives text, dates or objects, which only NumPy can hold."""


class _Run:
    """`live` marks the elements that have so far gone the same way as the first of them."""

    def __init__(self, live: Array) -> None:
        self.live, self.leader = live, int(live.argmax())

    def leading_value(self, values: Array) -> Any:
        value = values[self.leader]
        self.live = self.live & ((values == value) | ((values != values) & (value != value)))
        return value.item()


class _Traced:
    """A Python number, as far as the function can tell."""

    __slots__ = ("run", "traced")

    def __init__(self, values: Array, run: _Run) -> None:
        self.traced, self.run = values, run

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if (
            method != "__call__"
            or options
            or any(np.ndim(x) for x in inputs if type(x) is not _Traced)
        ):
            plain = [x._number() if type(x) is _Traced else x for x in inputs]
            return getattr(function, method)(*plain, **options)
        found = function(*(x.traced if type(x) is _Traced else x for x in inputs))
        if type(found) is tuple:
            return tuple(_Traced(part, self.run) for part in found)
        return _Traced(found, self.run)

    def _number(self) -> Any:
        return self.run.leading_value(self.traced)

    def _with(self, function: Callable[[Array], Array]) -> _Traced:
        return _Traced(function(self.traced), self.run)

    def __bool__(self) -> bool:
        return bool(self.run.leading_value(self.traced != 0))

    def __int__(self) -> int:
        return int(self.run.leading_value(self.traced.astype(int)))

    def __index__(self) -> int:
        return int(self._number().__index__())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __hash__(self) -> int:
        return hash(self._number())

    def __format__(self, specification: str) -> str:
        return format(self._number(), specification)

    def __repr__(self) -> str:
        return repr(self._number())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self._number(), dtype)

    def __floor__(self) -> _Traced:
        return self._with(lambda x: _elementwise.floor(x).astype(int))

    def __ceil__(self) -> _Traced:
        return self._with(lambda x: _elementwise.ceil(x).astype(int))

    def __round__(self, ndigits: int | None = None) -> _Traced:
        return self._with(lambda x: x.round().astype(int) if ndigits is None else x.round(ndigits))

    def conjugate(self) -> _Traced:
        return self._with(_elementwise.conj)

    real = property(lambda self: self._with(_elementwise.real))
    imag = property(lambda self: self._with(_elementwise.imag))

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self.traced.dtype.type().item())


def _operator(row: str, counts_booleans: bool, is_reflected: bool = False) -> Callable[..., Any]:
    def apply(self: _Traced, *others: Any) -> Any:
        if not all(
            isinstance(other, (int, float, complex, np.number, np.bool_)) for other in others
        ):
            operands = (*others, self._number()) if is_reflected else (self._number(), *others)
            return _PYTHONS[row](*operands)
        if counts_booleans and self.traced.dtype.kind == "b":  # In Python, True + True is 2.
            self = self._with(lambda x: x.astype(int))
        operands = (*others, self) if is_reflected else (self, *others)
        return self.__array_ufunc__(getattr(_elementwise, row), "__call__", *operands)

    return apply


_ARITHMETIC = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "mod": "remainder",
    "floordiv": "floor_divide", "pow": "pow", "lshift": "left_shift", "rshift": "right_shift",
    "neg": "negative", "pos": "positive", "abs": "abs", "invert": "invert",
}  # fmt: skip
_LOGIC = {
    "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor", "eq": "equal", "lt": "less",
    "ne": "not_equal", "le": "less_equal", "gt": "greater", "ge": "greater_equal",
}  # fmt: skip
_PYTHONS = {row: getattr(operator, f"__{name}__") for name, row in (_ARITHMETIC | _LOGIC).items()}
for _name, _row in (_ARITHMETIC | _LOGIC).items():
    setattr(_Traced, f"__{_name}__", _operator(_row, _name in _ARITHMETIC))
    if hasattr(int, f"__r{_name}__"):
        setattr(_Traced, f"__r{_name}__", _operator(_row, _name in _ARITHMETIC, True))


def _either(host: Callable[..., Any], device: Any) -> Callable[..., Any]:
    """One of `math`'s functions that gives a stand-in for a stand-in."""

    def apply(*args: Any) -> Any:
        is_traced = len(args) == device.nin and _Traced in map(type, args)
        return device(*args) if is_traced else host(*args)

    return apply


_MATH = {
    getattr(math, name): _either(getattr(math, name), getattr(_elementwise, name))
    for name in (
        "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "copysign", "cos", "cosh",
        "exp", "expm1", "hypot", "isfinite", "isinf", "isnan", "log", "log10", "log1p", "log2",
        "sin", "sinh", "sqrt", "tan", "tanh",
    )
}  # fmt: skip
_MATH |= {
    host: _either(host, device)
    for host, device in (
        (math.erf, special.erf), (math.erfc, special.erfc), (math.gamma, special.gamma),
        (math.lgamma, special.gammaln), (math.fabs, _more_ufuncs.fabs),
        (math.pow, _more_ufuncs.float_power),
    )
}  # fmt: skip


def _with_device_math(function: Any, depth: int = 0) -> Any:
    """`math` would ask each element for its value, so the function is given ours in its place."""

    def replaced(value: Any) -> Any:
        if value is math:
            return types.SimpleNamespace(**{name: replaced(x) for name, x in vars(math).items()})
        is_helper = type(value) is types.FunctionType and value is not function and depth < 3
        if is_helper and value.__globals__ is getattr(function, "__globals__", None):
            return _with_device_math(value, depth + 1)
        return _MATH.get(value, value) if type(value) is types.BuiltinFunctionType else value

    if type(function) is not types.FunctionType:
        return replaced(function)
    code, known = function.__code__, function.__globals__
    changed = {n: replaced(known[n]) for n in code.co_names if n in known}
    if all(value is known[name] for name, value in changed.items()):
        return function
    made = types.FunctionType(
        code, known | changed, None, function.__defaults__, function.__closure__
    )
    made.__kwdefaults__ = function.__kwdefaults__
    return made


def _as_pythons(x: Array) -> Array:
    return astype(x, {"b": bool, "f": float, "c": complex}.get(x.dtype.kind, int), copy=False)


class vectorize:
    """Makes a function of numbers into one of arrays, which runs on the device.

    It is called once for each path that some element takes through it, so it must have no side
    effects. As in NumPy, the first element's result gives the type, unless `otypes` does.
    """

    def __init__(
        self, pyfunc: Any = None, otypes: Sequence[Any] | None = None, doc: str | None = None,
        excluded: Collection[int | str] | None = None, cache: bool = False,
        signature: str | None = None,
    ) -> None:  # fmt: skip
        if signature is not None:
            raise TypeError(f"vectorize: a signature has no device version. {_ADVICE}")
        self.pyfunc, self.otypes, self.excluded = pyfunc, otypes, set(excluded or ())
        if pyfunc is not None:
            functools.update_wrapper(self, pyfunc, updated=())
        self.__doc__ = doc or self.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.pyfunc is None:
            return vectorize(args[0], self.otypes, None, self.excluded)
        try:
            return self._on_device(args, kwargs)
        except _Labels:
            on_host = np.vectorize(self.pyfunc, self.otypes, excluded=self.excluded)
            return on_host(*fetched(args), **fetched(kwargs))

    def _on_device(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        varying = [
            key for key, value in given.items()
            if key not in self.excluded
            and (isinstance(value, (Array, int, float, complex, np.number)) or np.ndim(value) > 0)
        ]  # fmt: skip
        if not varying:
            return self.pyfunc(*args, **kwargs)
        if any(has_labels(given[key]) for key in varying):
            raise _Labels
        arrays = broadcast_arrays(*(given[key] for key in varying))
        columns = [_as_pythons(x.reshape(-1)) for x in arrays]
        function = _with_device_math(self.pyfunc)

        def run_for(live: Array) -> tuple[Array, list[Array]]:
            run = _Run(live)
            passed = given | {key: _Traced(x, run) for key, x in zip(varying, columns, strict=True)}
            found = function(*[passed.pop(i) for i in range(len(args))], **passed)
            parts = found if type(found) is tuple else (found,)
            if has_labels([x for x in parts if type(x) is not _Traced]):
                raise _Labels
            values = arrays_of(live, *(x.traced if type(x) is _Traced else x for x in parts))[1:]
            return run.live, values

        results = [x.reshape(arrays[0].shape) for x in self._over_all_paths(run_for, columns[0])]
        return results[0] if len(results) == 1 else tuple(results)

    def _over_all_paths(
        self, run_for: Callable[[Array], tuple[Array, list[Array]]], like: Array
    ) -> list[Array]:
        if like.size == 0:
            if self.otypes is None:
                raise ValueError("vectorize: with no elements, the result's type needs otypes")
            return [zeros_like(like, dtype) for dtype in self.otypes]
        remaining = ones_like(like, bool)
        live, values = run_for(remaining)
        _require_same(live, values, *run_for(remaining))
        dtypes = self.otypes or [x.dtype for x in values]
        results = [zeros_like(like, dtype) for dtype in dtypes]
        for _ in range(_MOST_RUNS):
            for result, found in zip(results, values, strict=True):
                result[...] = chosen(live, found.astype(result.dtype), result)
            remaining = remaining & ~live
            if not remaining.any():
                return results
            live, values = run_for(remaining)
        raise TypeError(f"vectorize: the elements take more than {_MOST_RUNS} paths. {_ADVICE}")


def _require_same(live: Array, values: list[Array], live_again: Array, again: list[Array]) -> None:
    differs = live != live_again
    for first, second in zip(values, again, strict=True):
        if first.shape not in ((), live.shape):
            raise ValueError(f"vectorize: the function gave shape {first.shape}, not a number")
        differs = differs | (live & (first != second) & (first == first))
    if differs.any():
        raise TypeError(f"vectorize: the function gave two results for one input. {_ADVICE}")
