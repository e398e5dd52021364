"""Leaving the device on purpose, and coming back: NumPy's files and text."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula._conversion import asarray
from gpula._fetching import fetched

__all__ = [
    "array2string", "array_repr", "array_str", "asnumpy", "frombuffer", "fromfile", "fromiter",
    "fromstring", "genfromtxt", "load", "loadtxt", "save", "savetxt", "savez", "savez_compressed",
]  # fmt: skip


def asnumpy(a: Any, order: Any = "K") -> NDArray[Any]:
    """Downloads an array. Host data is converted as by `numpy.asarray`."""
    return np.asarray(fetched(a), order=order)


def downloading(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__", "__qualname__"), ())
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return function(*fetched(args), **fetched(kwargs))

    call.__doc__ = f"NumPy's `{function.__name__}`, after downloading the arrays."
    return call


def _uploaded(found: Any) -> Any:
    """What a device cannot hold, such as text, records, halves or a memory map, stays NumPy's."""
    if type(found) is list:
        return list(map(_uploaded, found))
    if isinstance(found, np.lib.npyio.NpzFile):
        return _Archive(found)
    fits = type(found) is np.ndarray and found.dtype.char in "?bBhHiIlLqQfdFD"
    return asarray(found) if fits else found


class _Archive(Mapping[str, Any]):
    """An open .npz file, which uploads each array when it is asked for."""

    def __init__(self, archive: Any) -> None:
        self._archive, self.files, self.close = archive, archive.files, archive.close

    def __getitem__(self, name: str) -> Any:
        return _uploaded(self._archive[name])

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        yield from self.files

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> _Archive:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return repr(self._archive)


def _uploading(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__", "__qualname__"), ())
    def call(*args: Any, **kwargs: Any) -> Any:
        return _uploaded(function(*args, **kwargs))

    call.__doc__ = f"NumPy's `{function.__name__}`, with the numbers then put on the device."
    return call


save, savez, savez_compressed = map(downloading, (np.save, np.savez, np.savez_compressed))
savetxt, array2string = downloading(np.savetxt), downloading(np.array2string)
array_repr, array_str = downloading(np.array_repr), downloading(np.array_str)

load, loadtxt, genfromtxt = _uploading(np.load), _uploading(np.loadtxt), _uploading(np.genfromtxt)
frombuffer, fromfile = _uploading(np.frombuffer), _uploading(np.fromfile)
fromiter, fromstring = _uploading(np.fromiter), _uploading(np.fromstring)
