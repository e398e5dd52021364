"""Users' own OpenCL kernels."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from gpula import _core
from gpula._arguments import device_of, integers_of
from gpula._array import Array
from gpula._typing import DeviceLike, Scalar, ShapeLike

__all__ = ["Kernel"]


class Kernel:
    """An OpenCL C kernel, from source text or from a `pathlib.Path`.

    >>> twice = Kernel("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }")
    >>> x = gpula.ones(4, dtype="float32")
    >>> twice(x, global_size=4)

    `name` is needed only if the source has several kernels. `options` go to the compiler.
    """

    def __init__(self, source: str | PathLike[str], name: str = "", *, options: str = "") -> None:
        text = source if isinstance(source, str) else Path(source).read_text("utf-8")
        self._kernel = _core.UserKernel(text, name, options)

    @property
    def name(self) -> str:
        return self._kernel.name

    def build(self, device: DeviceLike = None) -> None:
        """Builds now, not at the first call. A failure is a DeviceError with the compiler's log."""
        self._kernel.build(device_of(device))

    def __call__(
        self, *arguments: Array | Scalar, global_size: ShapeLike, local_size: ShapeLike = ()
    ) -> None:
        """Runs the kernel. It sees each array as dense and row-major, and may write to it."""
        for argument in arguments:
            if not isinstance(argument, Array | Scalar):
                raise TypeError(
                    f"{self.name}: arguments are device arrays or numbers, "
                    f"not {type(argument).__name__}. Use gpula.asarray."
                )
        self._kernel.run(
            arguments, integers_of(global_size), integers_of(local_size), _core.Order.C
        )
