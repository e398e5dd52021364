"""The class of element-wise functions."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core, _float_errors, _ufunc_methods
from gpula._arguments import axis_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, device_among, operands_of
from gpula._fetching import fetched
from gpula._float_errors import error_state, errors_raise
from gpula._labelled import aligned, is_labelled, labelled_like
from gpula._neighbours import as_cell
from gpula._output import require_castable, store
from gpula._reduction import chosen
from gpula._scalars import SCALAR_CLASSES
from gpula._typing import AxisLike

__all__ = ["ufunc"]

_ON_DEVICE = SCALAR_CLASSES | {Array}
_READY = _ON_DEVICE | {float, int}
_OPTIONS = {"where": True, "casting": "same_kind", "order": "K", "dtype": None, "subok": True}


def _only_where(mask: Data, result: Array, out: Any, casting: str) -> Array:
    if out is None:
        return chosen(mask, result, False)
    require_castable(result.dtype, out.dtype, casting)
    return chosen(mask, result.astype(out.dtype, copy=False), out)


class ufunc:
    """An element-wise function, with the arguments and methods of NumPy's ufuncs."""

    signature = None

    def __init__(
        self,
        name: str,
        nin: int,
        function: Callable[..., Any],
        doc: str,
        *,
        nout: int = 1,
        identity: Any = None,
        module: str = "gpula",
    ) -> None:
        """`function` gets device arrays and numbers, of which at least one is an array."""
        self.__name__ = self.__qualname__ = name
        self.__doc__, self.__module__ = doc, module
        self.nin, self.nout, self.nargs, self.identity = nin, nout, nin + nout, identity
        self._apply: Callable[[Sequence[Any]], Any] = lambda operands: function(*operands)
        self._quick_count = nin if nin <= 2 else None

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """pandas hands a whole column to what passes for a ufunc, and to the rest each element."""
        return np.ufunc

    def __repr__(self) -> str:
        return f"<gpula ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    @property
    def __signature__(self) -> inspect.Signature:
        kind = inspect.Parameter
        names = ["x"] if self.nin == 1 else [f"x{i + 1}" for i in range(self.nin)]
        return inspect.Signature(
            [kind(name, kind.POSITIONAL_ONLY) for name in names]
            + [kind("out", kind.POSITIONAL_OR_KEYWORD, default=None)]
            + [kind(name, kind.KEYWORD_ONLY, default=value) for name, value in _OPTIONS.items()]
        )

    def __call__(self, *args: Any, **options: Any) -> Array:
        if (
            not options
            and len(args) == self._quick_count
            and type(args[0]) in _ON_DEVICE
            and type(args[-1]) in _READY
            and (error_state(None) is None or not errors_raise())
        ):
            try:
                return self._apply(args)  # type: ignore[no-any-return]
            except OverflowError:  # An integer past 64 bits may yet serve as a float.
                pass
        if not self.nin <= len(args) <= self.nargs:
            raise TypeError(f"{self.__name__} takes {self.nin} operands, not {len(args)}")
        if len(args) > self.nin:
            if "out" in options:
                raise TypeError(f"{self.__name__}: out is given by position and by name")
            options["out"] = args[self.nin :] + (None,) * (self.nargs - len(args))
        if unknown := options.keys() - _OPTIONS.keys() - {"out"}:
            raise TypeError(f"{self.__name__} got an unexpected keyword argument {min(unknown)!r}")
        return self._on_any_data(args[: self.nin], options)  # type: ignore[no-any-return]

    def _on_any_data(self, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
        for each in inputs:
            if type(each) in _READY:
                continue
            if hasattr(type(each), "dims") or hasattr(type(each), "traced"):  # xarray; vectorize
                return each.__array_ufunc__(self, "__call__", *inputs, **options)
            if is_labelled(each) and options.get("out") is None:
                inputs = aligned(inputs)
                result = self._with_options(inputs, **options)
                if self.nout == 1:
                    return labelled_like(result, *inputs)
                return tuple(labelled_like(part, *inputs) for part in result)
        result = self._with_options(inputs, **options)
        return result if device_among(inputs) else as_cell(result)

    def _with_options(
        self,
        inputs: Sequence[Any],
        out: Any = None,
        where: Any = True,
        casting: str = "same_kind",
        order: str = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
    ) -> Any:
        operands = operands_of(inputs)
        if dtype is not None and np.dtype(dtype) != bool:
            for given, each in zip(inputs, operands, strict=True):
                if type(given) not in (int, float):
                    require_castable(np.result_type(getattr(each, "dtype", each)), dtype, casting)
            operands = [asarray(each, dtype) for each in arrays_of(*operands)]
        outs = out if type(out) is tuple else (out,) * self.nout
        if len(outs) != self.nout or (self.nout > 1 and isinstance(out, Array)):
            raise ValueError(f"{self.__name__}: out must be a tuple of {self.nout} arrays")
        results = [self._apply(operands)] if self.nout == 1 else list(self._apply(operands))
        if errors_raise():
            live = results[0] if where is True else chosen(where, results[0], 0)
            _float_errors.check(self.__name__, live, operands)
            del live
        if where is not True:
            results = [
                _only_where(where, result, place, casting)
                for result, place in zip(results, outs, strict=True)
            ]
        if order in ("C", "F") and results[0].ndim > 1:
            results = [asarray(result, order=order) for result in results]
        stored = [store(results.pop(0), place, casting) for place in outs]
        return stored[0] if self.nout == 1 else tuple(stored)

    def _operation(self, method: str) -> _ufunc_methods.Operation:
        if self.nout != 1 or (self.nin != 2 and (method, self.nin) != ("at", 1)):
            raise ValueError(f"{self.__name__}.{method} needs two operands and one result")
        return _ufunc_methods.Operation(self.__name__, self, self.identity)

    def reduce(
        self,
        array: Data,
        axis: AxisLike = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """Combines the elements along some axes."""
        operation, x = self._operation("reduce"), asarray(array)
        result = _ufunc_methods.reduce(operation, x, axis, dtype, keepdims, initial, where)
        return store(result, out, "unsafe")

    def accumulate(
        self, array: Data, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None
    ) -> Array:
        """The running results along an axis."""
        operation = self._operation("accumulate")
        result = _ufunc_methods.accumulate(operation, asarray(array), axis_of(axis), dtype)
        return labelled_like(store(result, out, "unsafe"), array)

    def reduceat(
        self,
        array: Data,
        indices: Data,
        axis: int = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Array:
        """Reduces the slices from each of `indices` to the next."""
        operation = self._operation("reduceat")
        result = _ufunc_methods.reduceat(operation, asarray(array), indices, axis_of(axis), dtype)
        return store(result, out, "unsafe")

    def outer(self, A: Data, B: Data, /, **options: Any) -> Array:
        """The result for each pair of an element of `A` and one of `B`."""
        if self.nin != 2:
            raise ValueError(f"{self.__name__}.outer needs a function of two operands")
        first, second = arrays_of(A, B)
        return self(first.reshape(first.shape + (1,) * second.ndim), second, **options)

    def at(self, a: Array, indices: Any, b: Data | None = None, /) -> None:
        """Updates `a[indices]` in place, once for each time that an element is named."""
        operation = self._operation("at")
        if not isinstance(a, Array):  # A write to a host array is NumPy's to make.
            getattr(np, self.__name__).at(a, *fetched((indices,) if b is None else (indices, b)))
            return
        if (b is None) != (self.nin == 1):
            raise ValueError(f"{self.__name__}.at takes {self.nin + 1} arguments")
        operands = [] if b is None else arrays_of(a, b)[1:]
        _ufunc_methods.at(operation, a, indices, operands)


def row_ufunc(name: str, row: str, nin: int, doc: str, **details: Any) -> ufunc:
    """The ufunc for a row of the core's operation table."""
    made = ufunc(name, nin, _core.elementwise, doc, **details)
    made._apply = functools.partial(_core.elementwise, row)
    return made
