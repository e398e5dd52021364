"""A few eigenvalues, singular values or principal components."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np

from gpula import _core
from gpula._arguments import integer_of, limit_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._host import warn
from gpula.sparse.linalg._operators import (
    Preconditioner,
    core_operator,
    device_of_any,
    preconditioning,
    sparse_on,
)


def _restarts(maxiter: int | None) -> int:
    return 1000 if maxiter is None else limit_of(maxiter)


def _array_if_any(data: Data | None, device: _core.Device) -> Array | None:
    return None if data is None else asarray(data, device=device)


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: Literal["LM", "SM", "LA", "SA", "BE"] = "LM",
    v0: Data | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """`k` eigenvalues of a Hermitian matrix or operator, ascending, and their vectors.

    They are those of largest or smallest magnitude, the largest, the smallest, or both ends. With
    `sigma`, that is said of `1 / (value - sigma)`, so the default gives those nearest `sigma`. `M`
    is a positive definite matrix, for `A x = value M x`. `ncv`, `Minv` and `rng` have no effect.
    """
    if mode != "normal":
        raise NotImplementedError(f"eigsh: the only mode is 'normal', not {mode!r}")
    device = device_of_any(A, M, v0)
    values, vectors = _core.leading_eigensystem(
        core_operator(A, device),
        integer_of(k, "eigsh: k"),
        which,
        float(tol),
        _restarts(maxiter),
        _array_if_any(v0, device),
        None if sigma is None else float(sigma),
        None if OPinv is None else core_operator(OPinv, device),
        None if M is None else sparse_on(M, device, "eigsh: M")._matrix,
    )
    order = asarray(np.argsort(values.to_numpy(), stable=True), device=device)
    return (values[order], vectors[:, order]) if return_eigenvectors else values[order]


def svds(
    A: Any,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: Literal["LM", "SM"] = "LM",
    v0: Data | None = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | Literal["u", "vh"] = True,
    solver: str = "arpack",
    rng: Any = None,
    options: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """`u, s, vh` for the `k` largest or smallest singular values, which ascend, as in SciPy.

    `ncv`, `solver`, `options` and the seeds have no effect: results are the same from run to run.
    """
    device = device_of_any(A, v0)
    u, s, v = _core.leading_svd(
        core_operator(A, device),
        integer_of(k, "svds: k"),
        which,
        float(tol),
        _restarts(maxiter),
        _array_if_any(v0, device),
    )
    if not return_singular_vectors:
        return s[::-1]
    return (
        None if return_singular_vectors == "vh" else u[:, ::-1],
        s[::-1],
        None if return_singular_vectors == "u" else v[:, ::-1].T.conj(),
    )


def lobpcg(
    A: Any,
    X: Data,
    B: Any = None,
    M: Any = None,
    Y: Data | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """The largest or smallest eigenpairs, the most wanted first, from the columns of `X`.

    `M` is a preconditioner as for `cg`, and the vectors found are orthogonal to those of `Y`. `A`,
    `B` and `M` may be functions of a block of columns. `tol` bounds each residual's norm, by
    default to 1.5e-8 of its own value. If `maxiter` (500) iterations do not reach it, this warns.
    """
    device = device_of_any(A, X)
    start = asarray(X, device=device)

    def operator_of(given: Any) -> _core.LinearOperator:
        if not callable(given) or hasattr(given, "shape"):
            return core_operator(given, device)
        product = preconditioning(given, device)
        return _core.LinearOperator(start.shape[:1] * 2, start.dtype, device, product, None)

    if isinstance(M, str):
        M = Preconditioner(sparse_on(A, device, f"the preconditioner {M!r}"), M)  # type: ignore[arg-type]
    values, vectors, converged, history, residuals = _core.lobpcg(
        operator_of(A),
        start,
        bool(largest),
        float(tol) if tol else None,
        500 if maxiter is None else limit_of(maxiter),
        None if B is None else operator_of(B),
        preconditioning(M, device),
        _array_if_any(Y, device),
    )
    if not converged:
        warn(
            f"lobpcg: no convergence: a residual of {max(residuals[-1]):.3g} is left after "
            f"{len(residuals) - 1} iterations. Allow more, or give a preconditioner.",
            UserWarning,
        )
    records = ((retLambdaHistory, history), (retResidualNormsHistory, residuals))
    return values, vectors, *(list(np.array(rows)) for wanted, rows in records if wanted)


class PrincipalComponents(NamedTuple):
    """`scores` is `(A - mean) / scale @ components.T`. The other names are scikit-learn's."""

    scores: Array
    components: Array
    explained_variance: Array
    explained_variance_ratio: Array
    mean: Array
    scale: Array


def pca(
    A: Any,
    k: int = 6,
    *,
    center: bool = True,
    scale: bool = False,
    tol: float = 0,
    maxiter: int | None = None,
) -> PrincipalComponents:
    """The first `k` principal components of the rows of `A`, which is never made dense.

    `scale` divides each column by its standard deviation, with `ddof=1`, unless it is constant.
    """
    matrix = sparse_on(A, device_of_any(A), "pca")._matrix
    deviations, rotation, scores, means, scales, total = _core.principal_components(
        matrix, integer_of(k, "pca: k"), bool(center), bool(scale), float(tol), _restarts(maxiter)
    )
    variances = deviations**2
    return PrincipalComponents(scores, rotation.T, variances, variances / total, means, scales)
