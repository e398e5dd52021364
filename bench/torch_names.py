"""The NumPy functions that the benchmarks call, each as a user of PyTorch would write it."""

import math
from typing import Any

import torch
from torch import abs, cos, exp, isnan, log, log1p, sign, sin, sqrt, tanh, where  # noqa: F401

pi, inf = math.pi, math.inf
float32, float64, int64 = torch.float32, torch.float64, torch.int64
linalg, concatenate, stack, diag = torch.linalg, torch.concatenate, torch.stack, torch.diag
nanmean, cumsum, argsort, clip = torch.nanmean, torch.cumsum, torch.argsort, torch.clip
bincount, zeros_like, ones_like = torch.bincount, torch.zeros_like, torch.ones_like


def max(x: Any, axis: Any = (), keepdims: bool = False) -> Any:
    return x.amax(axis, keepdims)


def min(x: Any, axis: Any = (), keepdims: bool = False) -> Any:
    return x.amin(axis, keepdims)


def maximum(x: Any, y: Any) -> Any:
    return x.clamp(min=y)


def minimum(x: Any, y: Any) -> Any:
    return x.clamp(max=y)


def std(x: Any, axis: Any = None, keepdims: bool = False, ddof: int = 0) -> Any:
    return x.std(axis, correction=ddof, keepdim=keepdims)


def var(x: Any, axis: Any = None, keepdims: bool = False, ddof: int = 0) -> Any:
    return x.var(axis, correction=ddof, keepdim=keepdims)


def mean(x: Any, axis: Any = None) -> Any:
    return x.mean(axis, dtype=x.dtype if x.is_floating_point() else float64)


def sort(x: Any, axis: int = -1) -> Any:
    return x.sort(axis).values


def quantile(x: Any, q: Any, axis: Any = None) -> Any:
    return x.quantile(asarray(q), axis)


def argpartition(x: Any, k: int, axis: int) -> Any:
    """Only the first k + 1 places, which is all that its callers read."""
    return x.topk(k + 1, axis, largest=False, sorted=False).indices


def roll(x: Any, shift: int, axis: int) -> Any:
    return x.roll(shift, axis)


def astype(x: Any, dtype: Any) -> Any:
    return x.to(dtype)


def copy(x: Any) -> Any:
    return x.clone()


def asarray(values: Any) -> Any:
    return torch.tensor(values, device="cuda")


def zeros(shape: Any, dtype: Any = None) -> Any:
    return torch.zeros(shape, dtype=dtype, device="cuda")


def ones(shape: Any, dtype: Any = None) -> Any:
    return torch.ones(shape, dtype=dtype, device="cuda")


def eye(n: int) -> Any:
    return torch.eye(n, device="cuda")


def arange(*limits: int) -> Any:
    return torch.arange(*limits, device="cuda")


def linspace(start: float, stop: float, count: int) -> Any:
    return torch.linspace(start, stop, count, device="cuda")


class random:
    """It stands for both the module and its generators."""

    @staticmethod
    def default_rng(seed: int) -> Any:
        torch.cuda.manual_seed(seed)
        return random

    @staticmethod
    def standard_normal(size: Any) -> Any:
        return torch.randn(size, device="cuda")

    @staticmethod
    def random(size: Any) -> Any:
        return torch.rand(size, device="cuda")

    @staticmethod
    def integers(low: int, high: int, size: Any) -> Any:
        return torch.randint(low, high, size, device="cuda")
