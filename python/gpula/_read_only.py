"""Arrays that should not be written. The glue gives a view the class of its parent."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gpula._array import Array
from gpula._host import warn
from gpula._typing import IN_PLACE_OPERATORS


class ReadOnlyView(Array):
    """A view that NumPy makes read-only, such as a diagonal. A write goes through, but warns."""

    __slots__ = ()

    def _before_write(self) -> None:
        warn(
            "writing to a view that is read-only in NumPy: this changes the array that it was "
            "taken from. Write to a copy(), or use fill_diagonal for a diagonal."
        )


class LockedArray(ReadOnlyView):
    """An array after `setflags(write=False)`."""

    __slots__ = ()

    def _before_write(self) -> None:
        raise ValueError("assignment destination is read-only. Write to a copy().")


def _guarded(name: str) -> Callable[..., Any]:
    def write(self: Array, *args: Any) -> Any:
        self._before_write()
        return getattr(Array, name)(self, *args)

    return write


for _name in (*IN_PLACE_OPERATORS, "__setitem__"):
    setattr(ReadOnlyView, _name, _guarded(_name))


def read_only(view: Array) -> Array:
    """Marks a view that nothing else refers to yet."""
    if type(view) is Array:
        view.__class__ = ReadOnlyView
    return view
