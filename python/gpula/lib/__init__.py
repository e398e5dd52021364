"""The part of `numpy.lib` that works on arrays."""

from gpula import emath as scimath
from gpula.lib import stride_tricks

__all__ = ["scimath", "stride_tricks"]
