"""Scans, sorts, selection and histograms, each beside the faster of CuPy and PyTorch.

python bench/primitives.py [WORD ...] times the rows whose names have every word.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from libraries import Library, gpula_library, peers_among
from timing import ON_GPU, Row, Timed, medians_in_turn

import gpula

LARGE = 2**27 if ON_GPU else 2**21
SIZES = (1000, 10**5, 10**6, LARGE // 16, LARGE)
Shape = tuple[int, ...]


@dataclass
class Case:
    name: str
    shape: Shape
    dtype: str
    spread: str
    # With NumPy's names, and with PyTorch's.
    work: Callable[[Any, Any], Any]
    in_torch: Callable[[Any, Any], Any]

    def __str__(self) -> str:
        return f"{self.name}, {' x '.join(map(str, self.shape))} {self.spread} {self.dtype}"


def data_for(case: Case) -> Any:
    x = gpula.random.default_rng(0).standard_normal(case.shape)
    if case.spread == "skewed":
        x = gpula.exp(3 * x)
    elif case.spread == "tied":
        x = gpula.round(3 * x)
    elif case.spread == "ascending":
        x = gpula.sort(x)
    elif case.spread.endswith("bins"):
        x = gpula.floor(abs(x) * 1e7) % int(case.spread.split()[0])
    elif case.dtype.startswith("int"):
        x = x * 2.0 ** (8 * np.dtype(case.dtype).itemsize - 5)
    return x.astype(case.dtype)


def along(name: str, axis: int) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    in_torch = {
        "cumsum": lambda torch, x: torch.cumsum(x, axis),
        "sort": lambda torch, x: torch.sort(x, dim=axis, stable=True).values,
        "argsort": lambda torch, x: torch.argsort(x, dim=axis, stable=True),
        # Of an even count this is the lower middle value, which is less work.
        "median": lambda torch, x: torch.median(x, axis).values if x.ndim > 1 else torch.median(x),
    }
    options = {"kind": "stable"} if name == "argsort" else {}
    return lambda xp, x: getattr(xp, name)(x, axis, **options), in_torch[name]


def top_ten(xp: Any, x: Any) -> Any:
    return xp.top_k(x, 10).values if xp is gpula else xp.sort(x)[..., :-11:-1]


def weighted_counts(xp: Any, x: Any) -> Any:
    return xp.bincount(x, weights=x.double() if xp.__name__ == "torch" else x.astype("float64"))


def cases() -> Iterator[Case]:
    unique = (lambda xp, x: xp.unique(x),) * 2
    for name in ("cumsum", "sort", "argsort", "unique", "median"):
        works = unique if name == "unique" else along(name, 0)
        for dtype in ("float64", "float32", "int64", "int32"):
            for size in SIZES:
                yield Case(name, (size,), dtype, "normal", *works)
            for spread in () if name == "cumsum" else ("skewed", "tied", "ascending"):
                yield Case(name, (LARGE,), dtype, spread, *works)
    for name in ("cumsum", "sort", "argsort", "median"):
        for dtype in ("float64", "float32"):
            for length in (8, 100, 1000, 20000):
                lines = LARGE // 4 // length
                yield Case(f"{name} of rows", (lines, length), dtype, "normal", *along(name, 1))
                yield Case(f"{name} of columns", (length, lines), dtype, "normal", *along(name, 0))
    for dtype in ("float64", "float32"):
        for shape in [(10**5,), (LARGE,), (LARGE // 4000, 1000), (LARGE // 400_000, 10**5)]:
            yield Case("top 10", shape, dtype, "normal", top_ten, lambda _, x: x.topk(10).values)
        for size in (10**5, LARGE):
            yield Case(
                "histogram", (size,), dtype, "normal",
                lambda xp, x: xp.histogram(x, 100)[0], lambda torch, x: torch.histc(x, 100),
            )  # fmt: skip
    for size in (10**5, LARGE):
        for spread in ("10 bins", "1000 bins", "1000000 bins"):
            yield Case("bincount", (size,), "int64", spread, *(lambda xp, x: xp.bincount(x),) * 2)
            yield Case("weighted bincount", (size,), "int64", spread, *(weighted_counts,) * 2)


def as_peers_array(peer: Library, x: Any) -> Any:
    return peer.upload(x.to_numpy())


def checked_sides(case: Case, peers: list[Library]) -> list[Timed]:
    """gpula and then each peer. The first peer's result is the check."""
    x = data_for(case)
    sides: list[Timed] = [(partial(case.work, gpula, x), gpula_library().wait)]
    for peer in peers:
        work = case.in_torch if peer.name == "torch" else case.work
        sides.append((partial(work, peer.module, as_peers_array(peer, x)), peer.wait))
    ours, theirs = sides[0][0](), sides[1][0]()
    assert ours.shape == theirs.shape
    step = ours.size // 10**5 | 1
    ours, theirs = (
        np.asarray(ours.reshape(-1)[::step]),
        peers[0].download(theirs.reshape(-1)[::step]),
    )
    rounding = {"float32": 1e-3, "float64": 1e-10}.get(ours.dtype.name, 0)
    is_exact = not case.name.startswith(("cumsum", "median", "weighted", "histogram"))
    slack = 0 if is_exact else max(rounding, 1e-5 * (case.name == "histogram")) * abs(theirs).max()
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=slack)
    return sides


def timed(case: Case, peers: list[Library], sides: list[Timed]) -> Row:
    seconds, *peer_seconds = medians_in_turn(*sides)
    best = int(np.argmin(peer_seconds))
    return Row(str(case), seconds, peers[best].name, peer_seconds[best])


def rows(*words: str) -> Iterator[Row]:
    peers = peers_among(["cupy", "torch"])
    for case in cases():
        if all(word in str(case) for word in words):
            yield timed(case, peers, checked_sides(case, peers))


if __name__ == "__main__":
    print("| work | gpula | peer | peer's time | ratio |\n|---|---|---|---|---|")
    for row in rows(*sys.argv[1:]):
        print(row, flush=True)
