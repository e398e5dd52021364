"""Names for the kinds of argument that recur."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from gpula._array import Array
    from gpula._core import Device

DType: TypeAlias = np.dtype[Any]
Scalar: TypeAlias = bool | int | float | complex | np.generic
Data: TypeAlias = "Array | ArrayLike"
DeviceLike: TypeAlias = "Device | str | None"
ShapeLike: TypeAlias = int | Sequence[int]
AxisLike: TypeAlias = int | Sequence[int] | None
OrderName: TypeAlias = Literal["C", "F"]
