"""Hard matrices, and the scaled residuals by which LAPACK's own tests judge a result."""

import numpy as np
import scipy.linalg

LAPACK_THRESHOLD = 30


def random_matrix(shape, dtype):
    real, imaginary = np.random.default_rng(sum(shape)).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def with_singular_values(rng, rows, columns, values):
    u, v = (np.linalg.qr(rng.standard_normal((n, len(values))))[0] for n in (rows, columns))
    return u * values @ v.T


def wilkinson(n):
    return np.diag(abs(np.arange(n) - (n - 1) / 2)) + np.eye(n, k=1) + np.eye(n, k=-1)


def general_matrices(rows, columns, dtype):
    """Pairs of a name and a matrix."""
    rng = np.random.default_rng(rows * columns)
    k, size, eps = min(rows, columns), max(rows, columns), np.finfo(dtype).eps
    huge = 1e150 if eps < 1e-10 else 1e18
    random = rng.standard_normal((rows, columns))
    i, j = np.ogrid[:rows, :columns]
    kinds = {
        "random": random,
        "huge": random * huge,
        "tiny": random / huge,
        "graded": random * np.geomspace(1, eps, rows)[:, None] * np.geomspace(1, eps, columns),
        "ill-conditioned": with_singular_values(rng, rows, columns, np.geomspace(1, eps, k)),
        "clustered": with_singular_values(rng, rows, columns, 1 + 10 * eps * rng.random(k)),
        "rank-deficient": with_singular_values(rng, rows, columns, np.ones(k // 2)),
        "ones": np.ones((rows, columns)),
        "zero": np.zeros((rows, columns)),
        "Hilbert": 1 / (i + j + 1),
        "Wilkinson": wilkinson(size)[:rows, :columns] if size < 1000 else np.eye(rows, columns),
    }
    # Unitary factors keep the singular values, and diagonal ones keep the grading too.
    if np.dtype(dtype).kind == "c":
        phases = np.exp(1j * i**2) * np.exp(1j * np.sqrt(j))
        kinds = {name: matrix * phases for name, matrix in kinds.items()}
        kinds["random"] = random_matrix((rows, columns), dtype)
    return [(name, matrix.astype(dtype)) for name, matrix in kinds.items()]


def symmetric_matrices(n, dtype):
    rng = np.random.default_rng(n)
    basis = np.linalg.qr(rng.standard_normal((n, n)))[0]
    clusters = rng.integers(-1, 2, n) + 10 * np.finfo(dtype).eps * rng.random(n)
    glued = scipy.linalg.block_diag(*[wilkinson(21)] * (n // 21 + 1))[:n, :n]
    kinds = [
        *general_matrices(n, n, dtype),
        ("three clusters", basis * clusters @ basis.T),
        ("glued Wilkinson", glued + 1e-7 * np.eye(n, k=1)),
        ("second difference", 2 * np.eye(n) - 2 * np.eye(n, k=1)),
    ]
    return [(name, ((a + a.conj().T) / 2).astype(dtype)) for name, a in kinds]


def wide(x):
    """In double precision, so that the check adds no error to a float result."""
    x = np.asarray(x)
    return x.astype("complex128" if x.dtype.kind == "c" else "float64")


def norm(a):
    return abs(wide(a)).sum(-2).max()


def assert_small(residual, scale, like, name):
    bound = LAPACK_THRESHOLD * max(like.shape[-2:]) * float(np.finfo(like.dtype).eps) * scale
    assert norm(residual) <= bound < np.inf, name


def assert_orthonormal(q, like, name):
    assert q.dtype == like.dtype
    assert_small(wide(q).conj().mT @ wide(q) - np.eye(q.shape[-1]), 1, like, name)
