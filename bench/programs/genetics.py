"""Programs from genetics."""

from typing import Any

import numpy
from catalogue import program


def genotypes(rng: Any, n: int, markers: int) -> tuple[Any, Any]:
    frequencies = rng.uniform(0.1, 0.5, markers)
    G = sum((rng.random((n, markers), "f") < frequencies) * 1.0 for _ in range(2))
    return G, G[:, :20].sum(axis=1) + rng.standard_normal(n)


def genotypes_with_gaps(rng: Any, n: int, markers: int) -> tuple[Any, Any, Any]:
    G, y = genotypes(rng, n, markers)
    G[rng.random(G.shape, "f") < 0.02] = numpy.nan
    return G, y, rng.standard_normal((n, 8))


@program(genotypes_with_gaps, (300, 1000), (2000, 5000), (5000, 15_000))
def association_scan(np: Any, G: Any, y: Any, covariates: Any) -> Any:
    means = np.nanmean(G, axis=0)
    G = np.where(np.isnan(G), 0.0, G - means)
    Q = np.linalg.qr(covariates)[0]
    G = G - Q @ (Q.T @ G)
    y = y - y.mean() - Q @ (Q.T @ y)
    squares = (G**2).sum(axis=0)
    beta = y @ G / squares
    residual = (y @ y - beta**2 * squares) / (len(y) - 10)
    return np.sort(beta / np.sqrt(residual / squares))


@program(genotypes, (200, 1000), (1500, 6000), (4000, 15_000))
def genomic_prediction(np: Any, G: Any, y: Any) -> Any:
    p = G.mean(axis=0) / 2
    Z = (G - 2 * p) / np.sqrt(2 * p * (1 - p))
    K = Z @ Z.T / G.shape[1]
    alpha = np.linalg.solve(K + np.eye(len(y)), y - y.mean())
    return K @ alpha, Z.T @ alpha


@program(genotypes, (200, 500), (1000, 3000), (2500, 8000))
def linkage_scores(np: Any, G: Any, y: Any) -> Any:
    n, markers = G.shape
    Z = (G - G.mean(axis=0)) / np.std(G, axis=0)
    r2 = (Z.T @ Z / n) ** 2
    position = np.arange(markers)
    is_near = np.abs(position[:, None] - position[None, :]) <= 200
    return ((r2 - (1 - r2) / (n - 2)) * is_near).sum(axis=1)


def counts(rng: Any, cells: int, genes: int) -> tuple[Any]:
    return (numpy.floor(rng.standard_exponential((cells, genes)) * rng.gamma(2, 1, genes) + 0.2),)


@program(counts, (500, 400), (5000, 2000), (20_000, 4000))
def single_cell(np: Any, counts: Any) -> Any:
    X = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4)
    dispersion = np.var(X, axis=0) / (X.mean(axis=0) + 1e-9)
    X = X[:, np.argsort(-dispersion)[: X.shape[1] // 4]]
    return np.clip((X - X.mean(axis=0)) / np.std(X, axis=0), -10, 10)
