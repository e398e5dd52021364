"""Choosing among arrays, and writing at positions or under masks."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._arguments import integers_of, order_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of
from gpula._creation import arange, zeros_like
from gpula._dtypes import result_type
from gpula._elementwise import logical_or
from gpula._fetching import writing_in_place
from gpula._flat import repeated_to, write_flat
from gpula._manipulation import along_axis, broadcast_arrays, stack
from gpula._output import require_castable, store
from gpula._reduction import chosen, mask_for
from gpula._scalars import as_result
from gpula._searching import take, within
from gpula._typing import ShapeLike

__all__ = [
    "argwhere", "choose", "compress", "copyto", "extract", "flatnonzero", "packbits", "piecewise",
    "place", "put", "put_along_axis", "putmask", "ravel_multi_index", "select", "unpackbits",
    "unravel_index",
]  # fmt: skip


def argwhere(a: Data) -> Array:
    """The coordinates of the elements that are not zero, one row for each."""
    x = asarray(a)
    return stack(x.nonzero(), 1) if x.ndim else argwhere(x[None])[:, :0]


def flatnonzero(a: Data) -> Array:
    """The positions in the flattened array of the elements that are not zero."""
    return asarray(a).reshape(-1).nonzero()[0]


def _integers(name: str, x: Array) -> Array:
    if x.dtype.kind not in "biu":
        raise TypeError(f"{name}: indices must be integers, not {x.dtype}")
    return x.astype(int, copy=False)


def _steps(extents: list[int], order: str) -> list[int]:
    is_row_major = order_of(order) == _core.Order.C
    return [
        math.prod(extents[i + 1 :] if is_row_major else extents[:i]) for i in range(len(extents))
    ]


def unravel_index(indices: Data, shape: ShapeLike, order: str = "C") -> tuple[Array, ...]:
    """The coordinates of positions in the flattened array."""
    flat, extents = _integers("unravel_index", arrays_of(indices)[0]), integers_of(shape)
    within("unravel_index", flat, math.prod(extents), "raise")
    return tuple(flat // step % n for step, n in zip(_steps(extents, order), extents, strict=True))


def ravel_multi_index(
    multi_index: Any, dims: ShapeLike, mode: Any = "raise", order: str = "C"
) -> Array:
    """The positions in the flattened array of coordinates."""
    name, extents, coordinates = "ravel_multi_index", integers_of(dims), arrays_of(*multi_index)
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    if not 0 < len(extents) == len(coordinates) == len(modes) or math.prod(extents) >= 2**63:
        raise ValueError(
            f"{name}: {len(coordinates)} coordinates do not fit shape {tuple(extents)}"
        )
    terms = (
        within(name, _integers(name, x), n, how) * step
        for x, n, how, step in zip(coordinates, extents, modes, _steps(extents, order), strict=True)
    )
    return functools.reduce(Array.__add__, terms)


def compress(condition: Data, a: Data, axis: int | None = None, out: Any = None) -> Array:
    """The slices along an axis at which a vector is true. It may be shorter than the axis."""
    mask, x = arrays_of(condition, a)
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not shape {mask.shape}")
    return take(x, mask.nonzero()[0], axis, out)


def extract(condition: Data, arr: Data) -> Array:
    """The elements at which the flattened condition is true."""
    mask, x = arrays_of(condition, arr)
    return take(x, flatnonzero(mask))


def choose(a: Data, choices: Any, out: Any = None, mode: str = "raise") -> Array:
    """For each element `i` of `a`, the element of `choices[i]` at the same place."""
    if len(choices) == 0:
        raise ValueError("choose: there are no choices")
    if isinstance(choices, (Array, np.ndarray)):
        picks, table = arrays_of(a, choices)
    else:
        picks, *parts = arrays_of(a, *choices)
        dtype = result_type(*operands_of((picks, *choices))[1:])
        table = stack(broadcast_arrays(*parts)).astype(_core.default_dtype(dtype, picks.device))
    picks = within("choose", _integers("choose", picks), len(table), mode)
    picks = broadcast_arrays(picks, table[0, ...])[0]
    table = table.reshape((len(table),) + (1,) * (picks.ndim + 1 - table.ndim) + table.shape[1:])
    table = _core.broadcast_to(table, (len(table), *picks.shape))
    return store(as_result(_core.take_along_axis(table, picks[None], 0)[0]), out, "unsafe")


def select(condlist: Sequence[Data], choicelist: Sequence[Data], default: Any = 0) -> Array:
    """For each element, the choice of the first condition that holds."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(f"select: {len(condlist)} conditions do not fit {len(choicelist)} choices")
    given = operands_of((*arrays_of(*condlist, *choicelist)[: len(condlist)], *choicelist, default))
    conditions, (*choices, result) = given[: len(condlist)], given[len(condlist) :]
    dtype = _core.default_dtype(result_type(*choices, result), arrays_of(conditions[0])[0].device)
    result = result if isinstance(result, Array) else dtype.type(result)
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        if result_type(condition).kind != "b":
            raise TypeError(f"select: conditions must be booleans, not {result_type(condition)}")
        result = chosen(condition, choice, result)
    return asarray(result, dtype)


def piecewise(x: Data, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Each function, or number, where its condition holds. One more serves where none does."""
    x = asarray(x)
    if np.isscalar(condlist) or (x.ndim and np.ndim(condlist[0]) == 0):
        condlist = [condlist]
    masks = [asarray(each, bool, device=x.device) for each in condlist]
    if len(funclist) == len(masks) + 1:
        masks.append(~functools.reduce(logical_or, masks))
    if len(funclist) != len(masks):
        raise ValueError(f"piecewise: {len(masks)} conditions do not fit {len(funclist)} functions")
    result = zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        if isinstance(piece, Array) or not callable(piece):
            result[mask] = piece
        elif (inside := x[mask]).size:
            result[mask] = piece(inside, *args, **kw)
    return result


def _values_for(target: Array, values: Data) -> Array:
    return asarray(values, target.dtype, device=target.device)


def _mask_like(name: str, target: Array, mask: Data) -> Array:
    found = asarray(mask, bool, device=target.device)
    if found.size != target.size:
        raise ValueError(f"{name}: a mask of shape {found.shape} does not fit shape {target.shape}")
    return found.reshape(target.shape)


@writing_in_place
def put(a: Array, ind: Data, v: Data, mode: str = "raise") -> None:
    """Writes at positions of the flattened array, repeating the values if they are too few."""
    places = asarray(ind, device=a.device).reshape(-1)
    places = _integers("put", places) if places.size else places.astype(int)
    write_flat(
        a, places if mode == "raise" else within("put", places, a.size, mode), _values_for(a, v)
    )


@writing_in_place
def putmask(a: Array, /, mask: Data, values: Data) -> None:
    """Where the mask holds, writes the element of `values`, repeated, at the same position."""
    mask, values = _mask_like("putmask", a, mask), _values_for(a, values)
    if values.size == 1:
        a[mask] = values.reshape(())
    elif values.size:
        a[...] = chosen(mask, repeated_to(values, a.size).reshape(a.shape), a)


@writing_in_place
def place(arr: Array, mask: Data, vals: Data) -> None:
    """Where the mask holds, writes the values in turn, repeated if they are too few."""
    mask, values = _mask_like("place", arr, mask), _values_for(arr, vals)
    if values.size == 0 and mask.any():
        raise ValueError("place: there are no values to write")
    write_flat(arr, mask.reshape(-1), values)


@writing_in_place
def put_along_axis(arr: Array, indices: Data, values: Data, axis: int | None) -> None:
    """Writes the elements that `take_along_axis` would read."""
    places = asarray(indices, device=arr.device)
    if places.dtype.kind not in "iu":
        raise IndexError(f"put_along_axis: indices must be integers, not {places.dtype}")
    if places.ndim != (1 if axis is None else arr.ndim):
        raise ValueError(f"put_along_axis: indices of shape {places.shape} do not fit {arr.shape}")
    if axis is None:
        write_flat(arr, places, _core.broadcast_to(_values_for(arr, values), places.shape))
        return
    key = [
        arange(n, device=arr.device).reshape((n,) + (1,) * (arr.ndim - 1 - each))
        for each, n in enumerate(arr.shape)
    ]
    key[normalize_axis_index(axis, arr.ndim)] = places
    arr[tuple(key)] = values


@writing_in_place
def copyto(dst: Array, src: Data, casting: str = "same_kind", where: Any = True) -> None:
    """Writes `src`, broadcast, into `dst` where a mask holds."""
    source = operands_of((dst, src))[1]
    is_weak = type(source) in (int, float, complex)
    require_castable(
        result_type(dst, source) if is_weak else result_type(source), dst.dtype, casting
    )
    if where is not True:
        source = chosen(mask_for(dst, where), _values_for(dst, source), dst)
    dst[...] = source


def _bit_shifts(name: str, bitorder: str, x: Array) -> Array:
    if bitorder not in ("big", "little"):
        raise ValueError(f"{name}: bitorder must be 'big' or 'little', not {bitorder!r}")
    shifts = arange(8, dtype="uint8", device=x.device)
    return shifts if bitorder == "little" else shifts[::-1]


def _resized_lines(x: Array, length: int) -> Array:
    if length <= x.shape[-1]:
        return x[..., :length]
    longer = zeros_like(x, shape=(*x.shape[:-1], length))
    longer[..., : x.shape[-1]] = x
    return longer


def packbits(a: Data, /, axis: int | None = None, bitorder: str = "big") -> Array:
    """Each eight truth values along an axis as the bits of a byte."""
    x, axis = along_axis(a, axis)
    if x.dtype.kind not in "biu":
        raise TypeError(f"packbits takes booleans or integers, not {x.dtype}")
    bits = _core.move_axis(x != 0, axis, -1)
    count = -(-bits.shape[-1] // 8)
    octets = _resized_lines(bits, 8 * count).reshape((*bits.shape[:-1], count, 8))
    packed = (octets << _bit_shifts("packbits", bitorder, x)).sum(-1, "uint8")
    return _core.move_axis(packed, -1, axis)


def unpackbits(
    a: Data, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Array:
    """The bits of each byte, along an axis. `count` keeps so many, or if negative drops them."""
    x, axis = along_axis(a, axis)
    if x.dtype != "uint8":
        raise TypeError(f"unpackbits takes uint8 elements, not {x.dtype}")
    octets = _core.move_axis(x, axis, -1)
    bits = (octets[..., None] >> _bit_shifts("unpackbits", bitorder, x)) & 1
    bits = bits.reshape((*octets.shape[:-1], 8 * octets.shape[-1]))
    if count is not None and -count > bits.shape[-1]:
        raise ValueError(f"unpackbits: {-count} bits cannot be dropped from {bits.shape[-1]}")
    return _core.move_axis(bits if count is None else _resized_lines(bits, count), -1, axis)
