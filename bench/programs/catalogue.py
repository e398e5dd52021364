"""The list of programs. Each takes an array namespace and its data, and gives arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

SIZES = ("small", "middling", "large")

Function = Callable[..., Any]


@dataclass
class Program:
    run: Function
    # Takes a NumPy generator and one of the sizes, and gives the arguments.
    data: Function
    sizes: dict[str, tuple[int, ...]]
    # What torch.compile gets in place of the whole, whose loop it would unroll.
    step: Function | None
    tolerance: float


PROGRAMS: dict[str, Program] = {}


def program(
    data: Function, *sizes: tuple[int, ...], step: Function | None = None, tolerance: float = 1e-8
) -> Callable[[Function], Function]:
    def register(run: Function) -> Function:
        named_sizes = dict(zip(SIZES, sizes, strict=True))
        PROGRAMS[run.__name__] = Program(run, data, named_sizes, step, tolerance)
        return run

    return register
