"""Programs from statistics."""

from typing import Any

import numpy
from catalogue import program


def regression_data(rng: Any, n: int, p: int) -> tuple[Any, Any]:
    X = rng.standard_normal((n, p))
    return X, X @ rng.standard_normal(p) / p**0.5 + rng.standard_normal(n)


def binary_data(rng: Any, n: int, p: int) -> tuple[Any, Any]:
    X, score = regression_data(rng, n, p)
    return X, (score > 0) * 1.0


def newton_step(np: Any, X: Any, y: Any, beta: Any) -> Any:
    p = 1 / (1 + np.exp(-(X @ beta)))
    w = p * (1 - p)
    return beta + np.linalg.solve(X.T @ (X * w[:, None]), X.T @ (y - p))


@program(binary_data, (2000, 20), (100_000, 60), (300_000, 200), step=newton_step)
def logistic_regression(np: Any, X: Any, y: Any) -> Any:
    beta = np.zeros(X.shape[1])
    for _ in range(8):
        beta = newton_step(np, X, y, beta)
    return beta


def proximal_step(np: Any, X: Any, y: Any, beta: Any, rate: float) -> Any:
    moved = beta - rate * (X.T @ (X @ beta - y))
    return np.sign(moved) * np.maximum(np.abs(moved) - 0.01, 0)


@program(regression_data, (500, 100), (10_000, 700), (30_000, 2000), step=proximal_step)
def lasso(np: Any, X: Any, y: Any) -> Any:
    n, p = X.shape
    beta = np.zeros(p)
    for _ in range(50):
        beta = proximal_step(np, X, y, beta, 1 / (n**0.5 + p**0.5) ** 2)
    return beta


@program(regression_data, (1000, 50), (20_000, 300), (50_000, 1000))
def ridge_cross_validation(np: Any, X: Any, y: Any) -> Any:
    values, vectors = np.linalg.eigh(X.T @ X)
    rotated = X @ vectors
    shrinkage = 1 / (values[:, None] + np.exp(np.linspace(-2, 10, 40)))
    fitted = rotated @ (shrinkage * (rotated.T @ y)[:, None])
    leverage = rotated**2 @ shrinkage
    return (((y[:, None] - fitted) / (1 - leverage)) ** 2).mean(axis=0)


def factor_data(rng: Any, n: int, p: int) -> tuple[Any]:
    factors = rng.standard_normal((n, 5)) * numpy.arange(1, 6)
    return (factors @ rng.standard_normal((5, p)) + rng.standard_normal((n, p)) + 10,)


@program(factor_data, (1000, 30), (30_000, 250), (100_000, 600))
def principal_components(np: Any, X: Any) -> Any:
    Z = (X - X.mean(axis=0)) / np.std(X, axis=0)
    values, vectors = np.linalg.eigh(Z.T @ Z / len(Z))
    return values / values.sum(), np.abs(Z @ vectors[:, -3:])


def sample_data(rng: Any, n: int, count: int) -> tuple[Any, int]:
    return rng.standard_normal(n) + 5, count


@program(sample_data, (200, 1000), (3000, 3000), (20_000, 5000), tolerance=1e-2)
def bootstrap(np: Any, x: Any, resamples: int) -> Any:
    picks = np.random.default_rng(1).integers(0, len(x), (resamples, len(x)))
    return np.quantile(x[picks].mean(axis=1), [0.025, 0.975])


@program(sample_data, (100, 2000), (1500, 4000), (5000, 8000), tolerance=1e-1)
def permutation_test(np: Any, x: Any, permutations: int) -> Any:
    orders = np.argsort(np.random.default_rng(1).random((permutations, len(x))), axis=1)
    shuffled, half = x[orders], len(x) // 2
    differences = shuffled[:, :half].mean(axis=1) - shuffled[:, half:].mean(axis=1)
    return np.quantile(np.abs(differences), [0.5, 0.95])


@program(sample_data, (1000, 128), (20_000, 512), (100_000, 1024))
def kernel_density(np: Any, x: Any, points: int) -> Any:
    width = 1.06 * np.std(x) * len(x) ** -0.2
    grid = np.linspace(0, 10, points)
    kernels = np.exp(-0.5 * ((grid[:, None] - x[None, :]) / width) ** 2)
    return kernels.mean(axis=1) / (width * (2 * np.pi) ** 0.5)


def cluster_data(rng: Any, n: int, d: int, k: int) -> tuple[Any, Any]:
    centres = 3 * rng.standard_normal((k, d))
    X = centres[rng.integers(0, k, n)] + rng.standard_normal((n, d))
    return X, centres + rng.standard_normal((k, d))


def em_step(np: Any, X: Any, weights: Any, means: Any, variances: Any) -> Any:
    squares = ((X[:, None, :] - means) ** 2 / variances).sum(axis=2)
    log_joint = np.log(weights) - 0.5 * (squares + np.log(variances).sum(axis=1))
    shares = np.exp(log_joint - np.max(log_joint, axis=1, keepdims=True))
    shares = shares / shares.sum(axis=1, keepdims=True)
    counts = shares.sum(axis=0)
    means = shares.T @ X / counts[:, None]
    return counts / len(X), means, shares.T @ X**2 / counts[:, None] - means**2 + 1e-6


@program(cluster_data, (2000, 2, 3), (100_000, 8, 6), (500_000, 16, 12), step=em_step)
def gaussian_mixture(np: Any, X: Any, means: Any) -> Any:
    weights, variances = np.ones(len(means)) / len(means), np.ones_like(means)
    for _ in range(10):
        weights, means, variances = em_step(np, X, weights, means, variances)
    return weights, means, variances


@program(regression_data, (200, 3), (1500, 5), (5000, 8))
def gaussian_process(np: Any, X: Any, y: Any) -> Any:
    norms = (X**2).sum(axis=1)
    K = np.exp(-0.5 * (norms[:, None] + norms[None, :] - 2 * X @ X.T)) + 0.1 * np.eye(len(X))
    alpha = np.linalg.solve(K, y)
    log_likelihood = -0.5 * y @ alpha - np.log(np.diag(np.linalg.cholesky(K))).sum()
    return alpha, log_likelihood
