"""Names for the kinds of argument that recur."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from gpula._core import Device

DType: TypeAlias = np.dtype[Any]
Scalar: TypeAlias = bool | int | float | complex | np.generic
DeviceLike: TypeAlias = Device | str | None
ShapeLike: TypeAlias = int | Sequence[int]
AxisLike: TypeAlias = int | Sequence[int] | None
OrderName: TypeAlias = Literal["C", "F"]
