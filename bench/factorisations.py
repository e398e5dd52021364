"""Solvers, decompositions and statistics, in double. A CPU device gets smaller sizes."""

from collections.abc import Callable, Iterator
from typing import Any

from timing import ON_GPU, PEER, Row, compare, random_pair

import gpula

SIZES = (4096, 8192) if ON_GPU else (512,)


def with_peak(
    work: str, function: Callable[..., Any], *pairs: tuple[Any, Any], **options: Any
) -> Row:
    """Adds the most memory that gpula holds beyond the operands, in units of the first."""
    row = compare(work, function, *pairs, **options)
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    function(gpula, *(pair[0] for pair in pairs))
    row.work += f" (peak {(gpula.stats()['bytes_peak'] - before) / pairs[0][0].nbytes:.1f} x)"
    return row


def positive_definite(*shape: int) -> tuple[Any, Any]:
    x, _ = random_pair(shape)
    ours = x @ x.mT / shape[-1] + gpula.eye(shape[-1])
    return ours, PEER.asarray(ours.to_numpy())


def solvers() -> Iterator[Row]:
    for n in SIZES:
        yield with_peak(
            f"Cholesky, n = {n}", lambda xp, a: xp.linalg.cholesky(a), positive_definite(n, n)
        )
        a, b = random_pair((n, n)), random_pair(n, seed=1)
        yield with_peak(
            f"solve, n = {n}", lambda xp, a, b: xp.linalg.solve(a, b), a, b, tolerance=1e-7
        )
        yield with_peak(
            f"QR with Q, n = {n}",
            lambda xp, a: xp.linalg.qr(a),
            a,
            outcome=lambda qr: qr[0] @ qr[1],
        )
        yield with_peak(f"QR, R alone, n = {n}", lambda xp, a: xp.linalg.qr(a, mode="r"), a)
    rows = 10**6 if ON_GPU else 20_000
    yield with_peak(
        f"least squares, {rows} x 256",
        lambda xp, a, b: xp.linalg.lstsq(a, b, rcond=None)[0],
        random_pair((rows, 256)),
        random_pair(rows, seed=1),
    )
    small = positive_definite(10_000, 16, 16)
    yield compare("10,000 Choleskys of 16 x 16", lambda xp, a: xp.linalg.cholesky(a), small)
    yield compare("10,000 inverses of 16 x 16", lambda xp, a: xp.linalg.inv(a), small)


def spectra() -> Iterator[Row]:
    n = SIZES[0]
    yield with_peak(
        f"symmetric eigen, n = {n}",
        lambda xp, a: xp.linalg.eigh(a),
        positive_definite(n, n),
        outcome=lambda found: found[1] * found[0] @ found[1].T,
    )
    yield with_peak(
        f"SVD, n = {n}",
        lambda xp, a: xp.linalg.svd(a),
        random_pair((n, n)),
        outcome=lambda found: found[0] * found[1] @ found[2],
    )
    yield with_peak(
        f"covariance, {16 * n} x {n // 4}",
        lambda xp, x: xp.cov(x, rowvar=False),
        random_pair((16 * n, n // 4)),
    )
