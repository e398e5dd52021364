"""Patterns that fuse, beside torch.compile and their unfused forms: python bench/fusion.py.

The unfused form is gpula's own, with every intermediate result stored.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import Library, best_seconds, gpula_library, require_agreement, torch_library

import gpula

Pattern = Callable[..., Any]


def softmax(xp: Any, x: Any, step: Pattern) -> Any:
    e = step(xp.exp(step(x - step(xp.max(x, axis=1, keepdims=True)))))
    return e / step(e.sum(axis=1, keepdims=True))


def log_sum_exp(xp: Any, x: Any, step: Pattern) -> Any:
    top = step(xp.max(x, axis=1, keepdims=True))
    return xp.log(step(step(xp.exp(step(x - top))).sum(axis=1, keepdims=True))) + top


def standardised_columns(xp: Any, x: Any, step: Pattern) -> Any:
    return step(x - step(x.mean(axis=0))) / step(xp.std(x, axis=0))


def standardised_rows(xp: Any, x: Any, step: Pattern) -> Any:
    centred = step(x - step(x.mean(axis=1, keepdims=True)))
    return centred / step(xp.std(x, axis=1, keepdims=True))


def unit_rows(xp: Any, x: Any, step: Pattern) -> Any:
    return x / step(xp.sqrt(step(step(x * x).sum(axis=1, keepdims=True))))


def column_variances(xp: Any, x: Any, step: Pattern) -> Any:
    return xp.var(x, axis=0)


def range_of_all(xp: Any, x: Any, step: Pattern) -> Any:
    return step(xp.max(x)) - step(xp.min(x))


def two_results(xp: Any, x: Any, step: Pattern) -> Any:
    e = step(xp.exp(x))
    return step(e + x), e * x


def resampled_means(xp: Any, x: Any, step: Pattern, picks: Any) -> Any:
    return step(x[:, 0][picks]).mean(axis=1)


def weighted_gram(xp: Any, x: Any, step: Pattern, w: Any) -> Any:
    return x.T @ step(x * w[:, None])


def dense_layer(xp: Any, x: Any, step: Pattern, weights: Any) -> Any:
    return xp.maximum(step(x @ weights + weights[0]), 0)


PATTERNS: list[Pattern] = [
    softmax, log_sum_exp, standardised_columns, standardised_rows, unit_rows, column_variances,
    range_of_all, two_results, resampled_means, weighted_gram, dense_layer,
]  # fmt: skip


def further_operands(pattern: Pattern, x: Any) -> list[Any]:
    rng = np.random.default_rng(1)
    rows, columns = x.shape
    if pattern is resampled_means:
        return [rng.integers(0, rows, (columns, rows))]
    if pattern is weighted_gram:
        return [rng.random(rows, x.dtype)]
    return [rng.standard_normal((columns, 256), x.dtype)] if pattern is dense_layer else []


def unchanged(x: Any) -> Any:
    return x


def stored(x: Any) -> Any:
    gpula.synchronize(x)
    return x


def row(pattern: Pattern, ours: Library, torch: Library, x: Any, peer_x: Any, more: Any) -> str:
    operands, peer_operands = list(map(ours.upload, more)), list(map(torch.upload, more))
    compiled = torch.compile(pattern)
    runs = [
        (ours, lambda: pattern(gpula, x, unchanged, *operands)),
        (torch, lambda: compiled(torch.namespace, peer_x, unchanged, *peer_operands)),
        (ours, lambda: pattern(gpula, x, stored, *operands)),
    ]
    results = [library.sample(work()) for library, work in runs]
    require_agreement(results, 1e-11 if x.dtype == np.float64 else 1e-4)
    before = gpula.stats()["kernels_launched"]
    ours.wait(runs[0][1]())
    launches = gpula.stats()["kernels_launched"] - before
    fused, peer, unfused = best_seconds(runs)
    name = pattern.__name__.replace("_", " ")
    return (
        f"| {name} | {fused * 1e3:.3f} | {launches} | {peer / fused:.2f} | {unfused / fused:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="patterns; all by default")
    parser.add_argument("--shape", type=int, nargs=2, default=(100_000, 1000))
    parser.add_argument("--dtype", default="float64")
    arguments = parser.parse_args()
    ours, torch = gpula_library(), torch_library()
    host = np.random.default_rng(0).standard_normal(arguments.shape, arguments.dtype)
    x, torch_x = ours.upload(host), torch.upload(host)
    print("| pattern | gpula, ms | launches | torch.compile | unfused |\n|---|---|---|---|---|")
    for pattern in PATTERNS:
        if arguments.names and pattern.__name__ not in arguments.names:
            continue
        more = further_operands(pattern, host)
        print(row(pattern, ours, torch, x, torch_x, more), flush=True)


if __name__ == "__main__":
    main()
