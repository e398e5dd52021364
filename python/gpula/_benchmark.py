"""Measures and checks a device's tiers."""

from __future__ import annotations

from dataclasses import dataclass

from gpula import _core
from gpula._arguments import device_of
from gpula._typing import DeviceLike

__all__ = ["Benchmark", "benchmark"]


@dataclass(frozen=True, repr=False)
class Benchmark:
    """A report in Markdown, which is how it prints, and whether every result was right."""

    report: str
    passed: bool

    def __repr__(self) -> str:
        return self.report.rstrip()


def benchmark(device: DeviceLike = None, *, seconds: float = 60) -> Benchmark:
    """Times and checks each tier of products, solves and transfers, in about `seconds` at most."""
    return Benchmark(*_core.benchmark(device_of(device), seconds))
